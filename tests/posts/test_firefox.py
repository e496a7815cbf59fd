"""The posts in Debian's Firefox. Playwright cannot drive it, so a page of ours does the scrolling."""

import json
import queue
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

pytestmark = pytest.mark.xdist_group("blog")

READER = b"""<!doctype html><iframe width="1200" height="800"></iframe><script type="module">
const frame = document.querySelector("iframe"), found = {};
for (const post of ["cross-validation", "eeg-leakage"]) {
  await new Promise((onload) => Object.assign(frame, { onload, src: `/posts/${post}/` }));
  for (const figure of frame.contentDocument.querySelectorAll(".fw-figure")) {
    figure.scrollIntoView({ behavior: "instant" });
    while (!figure.matches(".fw-drawn, :has(.fw-failure:not([hidden]))")) {
      await new Promise((resume) => setTimeout(resume, 20));
    }
    const picture = () => figure.querySelector(".main-svg")?.innerHTML, before = picture();
    const control = [...figure.querySelectorAll("[type=radio], [type=range]")].at(-1);
    if (control?.type === "range") {
      control.stepUp();
      control.dispatchEvent(new Event("input", { bubbles: true }));
    } else control?.click();
    const marks = figure.querySelectorAll(".trace").length;
    found[figure.dataset.figure] = marks > 0 && (!control || picture() !== before);
  }
}
fetch("/", { method: "POST", body: JSON.stringify(found) });
</script>"""
# With no names to look up, Firefox can reach nothing but the address that it is given.
SETTINGS = 'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n'


def test_every_figure_draws_in_firefox_and_follows_its_control(blog, tmp_path):
    firefox = shutil.which("firefox-esr") or shutil.which("firefox")
    if not firefox:
        pytest.skip("needs Firefox on PATH")
    reports = queue.Queue()

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.path != "/reader":
                return super().do_GET()
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            return self.wfile.write(READER)

        def do_POST(self):
            reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    (tmp_path / "user.js").write_text(SETTINGS)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=blog.output)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/reader"
        with subprocess.Popen(
            [firefox, "--headless", "--no-remote", "--profile", tmp_path, address]
        ) as browser:
            try:
                found = reports.get(timeout=240)
            finally:
                browser.terminate()
                server.shutdown()
    assert found == {path.stem: True for path in blog.output.glob("posts/*/figures/*.js")}
