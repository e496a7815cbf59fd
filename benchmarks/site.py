"""Rendering the site, always in a copy."""

import os
import secrets
import shutil
import string
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from time import perf_counter

from benchmarks.case import ROOT, Case, Peer, Timed
from benchmarks.commands import run
from benchmarks.usual_site import on_jupyter, without_hooks
from foldwise.publishing.checks.prose import Prose
from foldwise.publishing.project import Post
from foldwise.publishing.report import studies
from foldwise.publishing.versions.snapshots import provenance_of, snapshot_of
from foldwise.publishing.versions.store import store

POST = "posts/cross-validation"
_NOT_COPIED = shutil.ignore_patterns(
    ".*", "_extensions", "_site", "__pycache__", "benchmarks", "foldwise", "tests"
)


def render(site: Path) -> float:
    os.environ["QUARTO_PYTHON"] = sys.executable
    started = perf_counter()
    run(site, "quarto", "render")
    return perf_counter() - started


def _fresh(folder: Path) -> Path:
    return shutil.copytree(ROOT, folder / "site", ignore=_NOT_COPIED)


def _rendered(make: Callable[[Path], Path], folder: Path) -> Path:
    """A copy of the site with a full cache. It is computed once for all cases."""
    shared = folder.parent / make.__name__
    if not shared.exists():
        render(make(shared))
    site = shutil.copytree(shared / "site", folder / "site")
    run(site, "foldwise", "compute")
    return site


def _this_site(folder: Path) -> Path:
    site = _fresh(folder)
    if (ROOT / ".foldwise" / "fits").is_dir():
        shutil.copytree(ROOT / ".foldwise" / "fits", site / ".foldwise" / "fits")
    return site


def _twenty_posts(folder: Path) -> Path:
    folder.mkdir()
    run(folder, "foldwise", "init", "site")
    for letter in string.ascii_lowercase[:19]:
        run(folder / "site", "foldwise", "new", f"post-{letter}")
    return folder / "site"


@cache
def _converted(convert: Callable[[Path], None], site: Path) -> Path:
    convert(site)
    return site


def _new_word() -> str:
    return "".join(secrets.choice(string.ascii_lowercase) for _ in range(12))


def _append(path: Path, text: str) -> None:
    path.write_text(f"{path.read_text('utf-8')}\n{text}\n", "utf-8")


def _edit_prose(site: Path, post: str = POST) -> Timed:
    """The answer: whether the edit reached the page, and how many figures and tables the page has."""
    word = _new_word()
    _append(site / post / "index.qmd", word)
    seconds = render(site)
    page = (site / "_site" / post / "index.html").read_text("utf-8")
    return Timed(seconds, [word in page, page.count("<figcaption")])


def _edit_figure(site: Path) -> Timed:
    """The answer: whether the new axis label reached the figure, and how many fits were not reused."""
    word, fits = _new_word(), site / ".foldwise" / "fits"
    _append(site / "analysis" / "cross_validation.py", f'HEAD_LABEL = "{word}"')
    before = set(fits.iterdir())
    seconds = render(site)
    figure = (site / "_site" / POST / "figures" / "data.js").read_text("utf-8")
    return Timed(seconds, [word in figure, len(set(fits.iterdir()) - before)])


def _edit_usual_figure(site: Path, _n_jobs: int) -> Timed:
    word, figure = _new_word(), _converted(on_jupyter, site) / POST / "data.json"
    figure.write_text(figure.read_text().replace("Head size", f"Head size {word}"))
    seconds = render(site)
    return Timed(seconds, [word in (site / "_site" / POST / "index.html").read_text("utf-8"), 0])


def _hooks(site: Path) -> Timed:
    """Both hooks, on the pages as Quarto hands them over."""
    pages = [page.relative_to(site) for page in site.glob("**/index.qmd")]
    outputs = [Path("_site") / page.with_suffix(".html") for page in pages]
    for side, paths in (("INPUT", pages), ("OUTPUT", outputs)):
        os.environ[f"QUARTO_PROJECT_{side}_FILES"] = "\n".join(map(str, paths))
    for output in outputs:
        _append(site / output, '<div data-foldwise-slot="top"></div>')
    started = perf_counter()
    for when in ("before", "after"):
        run(site, "foldwise", "hook", when)
    return Timed(perf_counter() - started, None)


@cache
def _with_versions(count: int, site: Path) -> Path:
    """Give the first post `count` versions, each with its own text, and the second post none."""
    for folder in site.glob("posts/*/versions"):
        shutil.rmtree(folder)
    post = Post(site, POST)
    report = studies.current(post)
    provenance = {"commit": None} | provenance_of(post, report["inputs"])
    for number in range(1, count + 1):
        _append(post.page, _new_word())
        snapshot = snapshot_of(post, Prose.read(post.page, site), report["results"])
        about = {"version": number, "date": "2020-01-01", "message": "A word", "provenance": provenance}
        store(post.versions / f"v{number}", snapshot, about)
    render(site)
    return site


def _no_hooks(post: str) -> Peer:
    return Peer(
        "Quarto with no hooks",
        lambda site, _: _edit_prose(_converted(without_hooks, site), post),
        1 / 1.15,
        (1,),
    )


_JUPYTER = "the Jupyter engine"
_SITE = partial(_rendered, _this_site)
CASES = [
    Case(
        "render-prose",
        "`quarto render` after a prose edit",
        _SITE,
        _edit_prose,
        (Peer(_JUPYTER, lambda site, _: _edit_prose(_converted(on_jupyter, site)), 2, (1,)), _no_hooks(POST)),
        rounds=7,
        is_command=True,
    ),
    Case(
        "render-figure",
        "`quarto render` after editing a figure",
        _SITE,
        _edit_figure,
        (Peer(_JUPYTER, _edit_usual_figure, 1.5, (1,)),),
        is_command=True,
    ),
]
COMMANDS = [
    Case(
        "render-cold",
        "`quarto render`, empty cache",
        _fresh,
        render,
        most_seconds=60,
        rounds=1,
        is_command=True,
    ),
    Case(
        "render-hooks", "Both hooks, full cache", _SITE, _hooks, most_seconds=0.3, rounds=5, is_command=True
    ),
    Case(
        "render-20-versions",
        "`quarto render`, full cache, 20 versions",
        _SITE,
        lambda site: Timed(render(_with_versions(20, site)), 0),
        (
            Peer(
                "the same with none", lambda site, _: Timed(render(_with_versions(0, site)), 0), 1 / 1.5, (1,)
            ),
        ),
        is_command=True,
    ),
    Case(
        "render-20-posts",
        "`quarto render` after a prose edit, 20 posts",
        partial(_rendered, _twenty_posts),
        partial(_edit_prose, post="posts/post-a"),
        (_no_hooks("posts/post-a"),),
        rounds=1,
        is_command=True,
    ),
]
