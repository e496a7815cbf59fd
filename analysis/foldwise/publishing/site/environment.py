"""What a new site's workflow installs: the Python and the libraries that its author has."""

import json
import sys
from importlib import metadata
from urllib.parse import urlsplit

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from foldwise.publishing.report import plotly_js
from foldwise.publishing.templating import render

# foldwise needs none of these, but `report` takes their figures and tables, or prints with them.
_COMPANIONS = ("seaborn", "plotnine", "statsmodels", "kaleido")


def with_versions(starter_file: str) -> str:
    python = "{}.{}".format(*sys.version_info)
    return starter_file.replace("PYTHON_VERSION", python).replace("PLOTLY_JS_VERSION", plotly_js.version())


def requirements() -> str:
    """The versions in use now, so that a build elsewhere gives the same numbers."""
    origin = json.loads(metadata.distribution("foldwise").read_text("direct_url.json") or "{}")
    address = urlsplit(origin.get("url", ""))
    public = "vcs_info" in origin and address.scheme == "https" and "@" not in address.netloc
    source = f"git+{origin['url']}@{origin['vcs_info']['commit_id']}" if public else None
    return render("requirements.txt", pins=_installed(["foldwise", *_COMPANIONS]), source=source)


def _installed(waiting: list[str]) -> dict[str, str]:
    """Those of these libraries that are installed, and all that they need on the workflow's Linux."""
    linux = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix", "extra": ""}
    pins: dict[str, str] = {}
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name in pins or not (library := next(iter(metadata.distributions(name=name)), None)):
            continue
        pins[name] = library.version.partition("+")[0]  # a local build's suffix is in no registry
        needs = map(Requirement, library.requires or ())
        waiting += [each.name for each in needs if not each.marker or each.marker.evaluate(linux)]
    return {name: pins[name] for name in sorted(pins) if name != "foldwise"}
