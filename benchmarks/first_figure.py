"""Opening a post: the time until its first figure is drawn."""

import shutil
import threading
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.case import Case, Peer, Timed
from benchmarks.site import _SITE, POST, render
from benchmarks.usual_site import on_jupyter

_WATCH_FOR_FIGURE = """
addEventListener("DOMContentLoaded", () => document.querySelector(".quarto-figure").scrollIntoView());
new MutationObserver(() => {
  if (document.querySelector(".js-plotly-plot .point")) window.drawnAt ??= performance.now();
}).observe(document, { childList: true, subtree: true });
"""


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def _first_figure(site: Path) -> Timed:
    """In a new browser that can reach only this machine. The answer is the number of points to draw."""
    from playwright.sync_api import sync_playwright

    handler = partial(_QuietHandler, directory=str(site / "_site"))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        installed = (
            shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
        )
        only_here = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=installed, args=[only_here, "--no-proxy-server"])
        page = browser.new_page()
        page.add_init_script(_WATCH_FOR_FIGURE)
        page.goto(f"http://127.0.0.1:{server.server_port}/{POST}/", wait_until="commit")
        milliseconds = page.wait_for_function("window.drawnAt").json_value()
        points = page.evaluate(
            "document.querySelector('.js-plotly-plot').data.flatMap((each) => each.x).length"
        )
        browser.close()
        server.shutdown()
    return Timed(milliseconds / 1000, points)


@cache
def _rendered_on_jupyter(site: Path) -> Path:
    on_jupyter(site)
    render(site)
    return site


CASE = Case(
    "first-figure",
    "Time to the first drawn figure",
    _SITE,
    _first_figure,
    (Peer("the Jupyter engine", lambda site, _: _first_figure(_rendered_on_jupyter(site)), 2, (1,)),),
    rounds=5,
    is_command=True,
)
