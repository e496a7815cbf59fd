"""`quarto preview`, in a real browser."""

import socket
import time
import urllib.request

import psutil
import pytest

PAGE, STUDY = "posts/heights/index.qmd", "analysis/heights.py"


def test_preview_follows_each_save_runs_studies_only_for_their_inputs_and_shows_problems(site, visitor):
    site.append(STUDY, '    with open("data/runs.log", "a") as log:\n        log.write("x")')
    site.write("posts/twin/index.qmd", '---\ntitle: "Twin of {{< val mean >}}"\ndate: 2020-01-01\n---\n')
    site.write("analysis/twin.py", "def study(report):\n    report.value('mean', 7)\n")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = ["quarto", "preview", "--no-browser", "--host", "127.0.0.1", "--port", str(port)]
    preview = psutil.Popen(command, cwd=site.root)
    try:
        address = f"http://127.0.0.1:{port}/posts/heights/index.html"
        for _ in range(600):
            try:
                urllib.request.urlopen(address).close()
                break
            except OSError:
                time.sleep(0.2)
        page = visitor.visit(address)

        def expect(text):
            page.locator("main", has_text=text).wait_for(timeout=90_000)
            page.wait_for_timeout(500)  # the page reconnects to preview

        expect("is 170.0 cm")
        site.replace("data/heights.txt", "180", "210")
        expect("is 180.0 cm")
        site.replace("analysis/arithmetic.py", "+ 0", "+ __import__('shoes').lift()")
        expect("analysis/arithmetic.py:2: The study raised ModuleNotFoundError")
        site.write("analysis/shoes.py", "def lift():\n    return float(open('data/new/lift.txt').read())\n")
        expect("analysis/shoes.py:2: The study raised FileNotFoundError")
        site.write("data/new/lift.txt", "2")
        expect("is 182.0 cm")
        runs = site.read("data/runs.log")
        site.replace(PAGE, "they are tall", "they are giants")
        expect("182.0 cm, so they are giants")
        site.append(PAGE, "\nSee @fig-gone.")
        expect("The cross-reference @fig-gone is left unresolved")
        site.replace(PAGE, "See @fig-gone.", "Mended.")
        expect("Mended.")
        assert site.read("data/runs.log") == runs
        site.foldwise("release", "heights", "-m", "First")
        expect("Version 1, released")
        (site.root / STUDY).rename(site.root / "analysis/moved.py")
        expect("No study made the value 'mean': this page has none")
        assert "The mean is 7" not in page.content()
        (site.root / "analysis/moved.py").rename(site.root / STUDY)
        expect("182.0 cm")
        page.close()
        page = visitor.visit(f"http://127.0.0.1:{port}/index.html")
        expect("The mean is 182.0.")
        site.write("posts/fresh/index.qmd", "---\ntitle: A fresh post\ndate: 2020-01-01\n---\n")
        expect("A fresh post")
        site.append("index.qmd", "\nOf 12 posts.")
        expect("The number 12 is typed")
        [watcher] = [
            each
            for each in psutil.process_iter(["cmdline"])
            if str(site.root) in (each.info["cmdline"] or [])
        ]
    finally:
        for process in (*preview.children(recursive=True), preview):
            process.kill()
        preview.wait()
    for _ in range(100):
        if not watcher.is_running() or watcher.status() == psutil.STATUS_ZOMBIE:
            return
        time.sleep(0.1)
    pytest.fail("the watcher outlived preview")
