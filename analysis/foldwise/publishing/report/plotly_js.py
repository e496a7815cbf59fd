"""Which build of plotly.js a page loads. The site serves it; no page asks another host."""

import re
from importlib.util import find_spec
from pathlib import Path

from foldwise.cache.files import Json, write_if_changed
from foldwise.publishing.report.specs import picture_of

FOLDER = "site_libs/plotly"
_PARTIAL, _FULL = "plotly-basic.min.js", "plotly.min.js"
_PARTIAL_KINDS = {"scatter", "bar", "pie"}
# Chrome then compiles the whole script on another thread as it arrives, and not piece by piece as it runs.
_COMPILE_AT_ONCE = b"//# allFunctionsCalledOnLoad\n"
_FIRST_FIGURE = re.compile(r'<div [^>]*data-spec="([^"]+)" data-plotly="([^"]+)"')
# Letters of text: a screen or two.
_NEAR_THE_TOP = 3000


def has_partial(root: Path) -> bool:
    """Whether npm has installed the partial build of the very plotly.js that plotly.py writes figures for.

    An older one would silently ignore the attributes that it does not know.
    """
    partial = _source(_PARTIAL, root)
    return partial.is_file() and _version(partial)[:2] == _version(_source(_FULL, root))[:2]


def version() -> str:
    """That of the plotly.js in plotly.py."""
    return ".".join(_version(_source(_FULL, Path())))


def _version(bundle: Path) -> tuple[str, ...]:
    with bundle.open("rb") as file:
        banner = re.search(r" v(\d+)\.(\d+)\.(\d+)", file.read(200).decode("latin-1"))
    return banner.groups() if banner else ()


def bundle_for(figures: Json, root: Path) -> str | None:
    """The partial build where npm has installed it and it can draw every figure; else plotly.py's own."""
    specs = [figure["spec"] for figure in figures.values() if not picture_of(figure["spec"])]
    parts = [part for spec in specs for part in (spec, *spec.get("frames", ()))]
    kinds = {trace.get("type", "scatter") for part in parts for trace in part.get("data", ())}
    if not specs:
        return None
    return _PARTIAL if kinds <= _PARTIAL_KINDS and has_partial(root) else _FULL


def publish(bundle: str, root: Path, output: Path) -> None:
    hint = _COMPILE_AT_ONCE if bundle == _PARTIAL else b""
    write_if_changed(output / FOLDER / bundle, hint + script(bundle, root))


def script(bundle: str, root: Path) -> bytes:
    return _source(bundle, root).read_bytes()


def with_head_start(page: str) -> str:
    """If a figure lies near the top, the page asks for what draws it before any of its own scripts."""
    figure = _FIRST_FIGURE.search(page)
    if not figure:
        return page
    above = page[max(page.find("<main"), 0) : figure.start()]
    if len(re.sub(r"<[^<>]*>", "", above)) > _NEAR_THE_TOP:
        return page
    # figures.js waits for this script for as long as it is in the page.
    early = f'<script async src="{figure[2]}" id="fw-plotly" onload="this.remove()" onerror="this.remove()">'
    return page.replace(
        "<script", f'{early}</script>\n<link rel="preload" as="script" href="{figure[1]}">\n<script', 1
    )


def _source(bundle: str, root: Path) -> Path:
    if bundle == _PARTIAL:
        return root / "node_modules" / "plotly.js-basic-dist-min" / bundle
    spec = find_spec("plotly")
    assert spec and spec.origin
    return Path(spec.origin).parent / "package_data" / bundle
