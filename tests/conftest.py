import os
import shlex
import shutil
import sysconfig
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from sites import Site, Visitor

# The hooks and the tests' commands must be this environment's, whether or not it is activated.
os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
os.environ["no_proxy"] = "127.0.0.1,localhost"
# Commands keep their bytecode, as on a user's machine: it is quicker, and stale bytecode can then be tested.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# The tests already fill the cores, so only those that ask for them start workers or threads.
os.environ |= {"LOKY_MAX_CPU_COUNT": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Skipped under --no-skips: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def chromium():
    """The browser's program."""
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not found:
        with sync_playwright() as playwright:
            found = playwright.chromium.executable_path
    if not Path(found).exists():
        pytest.skip("needs Chromium: put it on PATH, or run `playwright install chromium`")
    return found


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture
def printer(chromium, tmp_path, monkeypatch):
    """Gives Kaleido a browser that stays off the network."""
    if os.name == "posix":
        script = tmp_path / "offline-chromium"
        script.write_text(f'#!/bin/sh\nexec {shlex.join([chromium, *CHROMIUM_FLAGS])} "$@"\n')
        script.chmod(0o755)
        chromium = script
    monkeypatch.setenv("BROWSER_PATH", str(chromium))


@pytest.fixture
def visitor(browser):
    with Visitor(browser) as visitor:
        yield visitor


@pytest.fixture
def site(tmp_path):
    """A site with one post, `heights`, whose study is quick and imports no numerical library."""
    return Site.small(tmp_path / "site")
