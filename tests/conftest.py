import os
import shutil
import sysconfig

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


@pytest.fixture(scope="module")
def browser():
    installed = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        if not installed and not os.path.exists(playwright.chromium.executable_path):  # noqa: PTH110
            pytest.skip("needs Chromium: put it on PATH, or run `playwright install chromium`")
        yield playwright.chromium.launch(executable_path=installed, args=CHROMIUM_FLAGS)


@pytest.fixture
def visitor(browser):
    with Visitor(browser) as visitor:
        yield visitor


@pytest.fixture
def site(tmp_path):
    """A site with one post, `heights`, whose study is quick and imports no numerical library."""
    return Site.small(tmp_path / "site")
