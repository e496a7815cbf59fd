"""Rendering sites. Only a copy is ever edited."""

import os
import secrets
import shutil
import string
import sys
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from time import perf_counter

from benchmarks.case import ROOT, Case, Peer, Timed
from benchmarks.commands import run
from benchmarks.usual_site import as_plain_prose, computing_on_jupyter
from foldwise.publishing.markup import Tree
from foldwise.publishing.project import Post
from foldwise.publishing.site.scaffold import add_post, init_site
from foldwise.publishing.versions.passages import changed_passages
from foldwise.publishing.versions.store import store, versions_of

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
    return shutil.copytree(shared / "site", folder / "site")


def _this_site(folder: Path) -> Path:
    site = _fresh(folder)
    if (ROOT / ".foldwise" / "fits").is_dir():
        shutil.copytree(ROOT / ".foldwise" / "fits", site / ".foldwise" / "fits")
    return site


def _hundred_posts(folder: Path) -> Path:
    site = init_site(folder / "site")
    for first, second in list(product(string.ascii_lowercase, repeat=2))[:99]:
        add_post(site, f"post-{first}{second}")
    return site


@cache
def _converted(convert: Callable[[Path], None], site: Path) -> Path:
    convert(site)
    return site


def _new_word() -> str:
    return "".join(secrets.choice(string.ascii_lowercase) for _ in range(12))


def _published(site: Path, post: str = POST) -> Timed:
    """A whole render. The answer: a post's count of figures and tables, and its first paragraph."""
    seconds = render(site)
    page = Tree((site / "_site" / post / "index.html").read_text("utf-8"))
    opening = " ".join(page.css("main > p")[0].text().split())
    return Timed(seconds, [len(page.css("figcaption")), zlib.crc32(opening.encode())])


def _edit_figure(site: Path) -> Timed:
    """The answer: whether the new axis label reached the figure, and how many fits were not reused."""
    word, fits, study = _new_word(), site / ".foldwise" / "fits", site / "analysis" / "cross_validation.py"
    study.write_text(f'{study.read_text("utf-8")}\nHEAD_LABEL = "{word}"\n', "utf-8")
    before = set(fits.iterdir())
    seconds = render(site)
    figure = (site / "_site" / POST / "figures" / "data.js").read_text("utf-8")
    return Timed(seconds, [word in figure, len(set(fits.iterdir()) - before)])


@cache
def _with_versions(count: int, site: Path) -> Path:
    """Give the first post `count` versions, each with its own text, and the second post none."""
    for folder in site.glob("posts/*/versions"):
        shutil.rmtree(folder)
    post = Post(site, POST)
    if count:
        run(site, "foldwise", "release", post.slug, "-m", "A word")
        [first] = versions_of(post)
        about = {name: first.manifest[name] for name in ("address", "date", "message", "provenance")}
        for number in range(2, count + 1):
            html = first.snapshot().html.replace("</main>", f"<p>{_new_word()}</p></main>")
            store(
                post.versions / f"v{number}",
                replace(first.snapshot(), html=html),
                about | {"version": number},
            )
    render(site)
    return site


def _quarto_alone(post: str) -> Peer:
    return Peer(
        "Quarto alone, on the same prose",
        lambda site, _: _published(_converted(as_plain_prose, site), post),
        0.5,
        (1,),
    )


def _text_diff(sentences: int) -> Case:
    """The worst case for a diff: like sentences in one paragraph, each with one word replaced."""
    old = "The model scores well on this split. " * sentences
    return Case(
        f"text-diff-{sentences}",
        f"The history's text diff, {sentences:,} changed sentences",
        lambda _: ([old], [old.replace("well", "poorly")]),
        lambda texts: len(next(changed_passages(*texts))),
    )


_SITE = partial(_rendered, _this_site)
_WARM = "`quarto render` in this checkout; every study runs, and fits are remembered"
CASES = [
    Case(
        "render", _WARM, _SITE, lambda _: _published(ROOT), (_quarto_alone(POST),), rounds=7, is_command=True
    ),
    Case(
        "render-jupyter",
        _WARM,
        _SITE,
        lambda _: _published(ROOT),
        (
            Peer(
                "the Jupyter engine, computing the same tables",
                lambda site, _: _published(_converted(computing_on_jupyter, site)),
                5,
                (1,),
            ),
        ),
        rounds=1,
        is_command=True,
    ),
]
COMMANDS = [
    Case(
        "render-cold",
        "`quarto render`, nothing remembered",
        _fresh,
        render,
        most_seconds=60,
        rounds=1,
        is_command=True,
    ),
    Case("render-figure", "`quarto render` after editing a figure", _SITE, _edit_figure, is_command=True),
    Case(
        "render-20-versions",
        "`quarto render`, 20 versions",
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
        "render-100-posts",
        "`quarto render`, 100 posts as `foldwise new` writes them",
        partial(_rendered, _hundred_posts),
        partial(_published, post="posts/first-post"),
        (_quarto_alone("posts/first-post"),),
        rounds=1,
        is_command=True,
    ),
    *map(_text_diff, (1000, 4000)),
]
