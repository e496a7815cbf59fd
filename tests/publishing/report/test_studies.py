"""Every render runs its studies, and only pure work is remembered."""

import os
import shutil
import sqlite3
import threading
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from sites import Site

PAGE, STUDY = "posts/heights/index.qmd", "analysis/heights.py"
WAYS = """
import os, sqlite3, subprocess, sys, time, urllib.request
from pathlib import Path

import arithmetic


def study(report):
    child = [sys.executable, "-c", "print(open('data/n.txt').read())"]
    ways = {
        "folder": Path("data/patient-info/n.csv").read_text(),
        "beside": Path("../visits.csv").read_text(),
        "link": Path("data/latest.csv").read_text(),
        "module": arithmetic.mean([1]),
        "profile": os.environ["N"],
        "address": urllib.request.urlopen(os.environ["ADDRESS"]).read(),
        "database": sqlite3.connect("data/rows.db").execute("select count(*) from t").fetchone()[0],
        "child": subprocess.check_output(child),
        "size": Path("data/sized.txt").stat().st_size,
    }
    for key, number in ways.items():
        report.value(key, int(number))
    report.value("clock", time.time())
"""


def test_a_number_that_comes_by_any_way_is_new_at_the_next_render_and_in_a_release(tmp_path):
    site = Site.small(tmp_path / "course-info" / "site")
    site.write(STUDY, WAYS)
    site.write(PAGE, "---\ntitle: Ways\ndate: 2020-01-01\n---\n\n{{< val folder >}}")
    for profile, number in (("pilot", 1), ("prod", 2)):
        site.write(f"_quarto-{profile}.yml", "toc: false\n")
        site.write(f"_environment-{profile}", f"N={number}\n")
        site.write(f"data/{number}.csv", str(number))

    def set_inputs(number):
        for name in ("data/patient-info/n.csv", "../visits.csv", "data/n.txt"):
            site.write(name, str(number))
        (tmp_path / "served.txt").write_text(str(number))
        site.write("data/sized.txt", "x" * number)
        (site.root / "data/latest.csv").unlink(missing_ok=True)
        (site.root / "data/latest.csv").symlink_to(f"{number}.csv")
        with closing(sqlite3.connect(site.root / "data/rows.db")) as database:
            database.executescript("create table if not exists t(x); insert into t values (1);")

    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/served.txt"
        set_inputs(1)
        site.render("--profile", "pilot", ADDRESS=address)
        first = site.values("posts/heights")

        site = Site(shutil.copytree(site.root.parent, tmp_path / "copy", symlinks=True) / "site")
        set_inputs(2)
        before = (site.root / "analysis/arithmetic.py").stat()
        site.replace("analysis/arithmetic.py", "+ 0", "+ 1")
        os.utime(site.root / "analysis/arithmetic.py", ns=(before.st_atime_ns, before.st_mtime_ns))
        site.foldwise("release", "heights", "-m", "First", ADDRESS=address, QUARTO_PROFILE="prod")
        site.render("--profile", "prod", ADDRESS=address)
        server.shutdown()
    live, released = site.values("posts/heights"), site.values("posts/heights/v1")
    assert first.pop("clock") < released.pop("clock") < live.pop("clock")
    assert (first, released, live) == tuple(dict.fromkeys(first, number) for number in (1, 2, 2))


def test_after_one_page_is_rendered_no_other_shows_its_old_value(site):
    site.write("about.qmd", "---\ntitle: About\n---\n\nThey average {{< val mean post=heights >}}.")
    site.write(
        "posts/twin/index.qmd", "---\ntitle: Twin\ndate: 2020-01-01\n---\n\nThe twin has {{< val mean >}}."
    )
    site.write("analysis/twin.py", "def study(report):\n    report.value('mean', 7)\n")
    site.write("posts/third/index.qmd", '---\ntitle: "Third {{< val mean >}}"\ndate: 2020-01-01\n---\n')
    site.write(
        "analysis/third.py", "def study(report):\n    report.value('mean', int(open('data/n').read()))\n"
    )
    site.write("data/n", "8")
    site.replace("index.qmd", "  template: _extensions/foldwise/listing.ejs.md\n", "")
    site.render()
    site.replace("data/heights.txt", "180", "210")
    site.write("data/n", "9")
    assert "twin.py" not in site.render(PAGE)
    assert "They average 180.0." in site.text("about.html")
    for expected in ("The mean is 180.0.", "The twin has 7.", "Third 9"):
        assert expected in site.text("index.html")


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "analysis/arithmetic.py",
            "+ 0",
            "/ 0",
            "analysis/arithmetic.py:2: The study raised ZeroDivisionError",
        ),
        ("analysis/arithmetic.py", "+ 0", "+ float('nan')", f"{STUDY}:8: The value 'mean' is NaN"),
        ("analysis/arithmetic.py", "+ 0", "+", "analysis/arithmetic.py:2: The study raised SyntaxError"),
        (STUDY, "heights.txt", "gone.txt", f"{STUDY}:7: The study raised FileNotFoundError"),
        (
            STUDY,
            "len(heights))",
            "f\"p = {float('nan'):.2f}\")",
            f"{STUDY}:9: The value 'people' is the text",
        ),
        (STUDY, "def study", "def main", "Add `def study(report):`"),
        (STUDY, "import arithmetic", "import os; os._exit(9)", "stopped before it finished"),
        (PAGE, "date:", "study: gone.py\ndate:", "gone.py:1: There is no such file"),
    ],
)
def test_a_failing_study_is_named_at_the_authors_line(site, file, old, new, message):
    site.replace(file, old, new)
    assert message in site.start_render(fails=True)


def test_studies_that_run_side_by_side_do_not_share_their_modules(site):
    site.write("posts/twin/index.qmd", "Twin")
    site.write(
        "analysis/twin.py",
        "import json, arithmetic\narithmetic.mean = json.mark = len\n\ndef study(report): pass\n" + "#" * 999,
    )
    site.append(STUDY, '    report.value("marked", hasattr(__import__("json"), "mark"))')
    assert site.computed() == {"mean": "170.0", "people": "3", "marked": "no"}


def test_fits_and_cached_steps_are_remembered_until_what_goes_in_changes(site):
    site.write("analysis/offsets.py", "OFFSET = 0\n")
    site.append(
        STUDY,
        """    from sklearn.dummy import DummyRegressor
    from sklearn.linear_model import Ridge
    from foldwise import cross_predict
    import offsets

    class Guess(DummyRegressor):
        def predict(self, X):
            return [offsets.OFFSET] * len(X)

    X = [[height] for height in heights]
    report.value("ridge", cross_predict(Ridge(), X, heights, 3).pooled("mae"))
    report.value("own", cross_predict(Guess(), X, heights, 3).pooled("mae"))
    report.value("size", report.cached(lambda path: len(path.read_text()), Path("data/heights.txt")))
    report.cached(lambda name: open(name).read(), "data/heights.txt")""",
    )
    assert "it reads heights.txt, which it should be given as a Path" in site.start_render()
    site.replace(STUDY, ".1f", ".2f")
    assert "1 step computed, 3 remembered" in site.start_render()
    site.write("analysis/offsets.py", "OFFSET = 9\n")
    site.write("data/heights.txt", "160  170  180")
    assert {"own": "161", "size": "13"}.items() <= site.computed().items()
