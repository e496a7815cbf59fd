"""Writes an audit's page and study into a site, and renders it. The user's edits are never replaced."""

import json
import os
import re
import shutil
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from importlib.machinery import PathFinder
from itertools import count
from pathlib import Path
from typing import Any

from foldwise.auditing.design.own_models import split_spec
from foldwise.auditing.output.page import page_of
from foldwise.auditing.result import Audit
from foldwise.cache.files import portable_digest, write
from foldwise.errors import FoldwiseError
from foldwise.publishing import quarto
from foldwise.publishing.project import Post, cache_of, new_post
from foldwise.publishing.site.scaffold import init_site
from foldwise.publishing.templating import render

# Checksums of the page and study as they were written, which tell an edit from an earlier run.
RECORD = ".audit.json"


def place_for(root: Path, source: Path, target: str | None, slug: str | None) -> Post:
    """The post to write. Checks all that can fail before the long part of the work."""
    root = root.resolve()
    quarto.find_quarto()
    config = root / "_quarto.yml"
    if root.is_file() or (config.is_file() and "foldwise" not in config.read_text(encoding="utf-8")):
        raise FoldwiseError(f"{root.name} is not a foldwise site. Give --site a new folder, or such a site.")
    if slug:
        return new_post(root, slug)
    # The file's name may be a patient's, so it stays out of the address.
    letters = unicodedata.normalize("NFKD", target or "recordings").encode("ascii", "ignore").decode()
    stem = "-".join(["audit", *re.findall(r"[a-z0-9]+", letters.lower()[:40])])
    posts = (new_post(root, stem if number == 1 else f"{stem}-{number}") for number in count(1))
    return next(
        post
        for post in posts
        if _record(post).get("source") == _relative(source, root)
        or not (post.folder.exists() or post.study.exists())
    )


def publish(audit: Audit, post: Post, source: Path, options: Mapping[str, Any], fits: Path | None) -> str:
    """Write and render the post; returns what to tell the user."""
    record = _record(post)
    day = record.get("date", date.today().isoformat())
    files = {post.page: page_of(audit, day), post.study: _study(post, source, options)}
    edited = [
        path
        for path in files
        if path.exists() and portable_digest(path.read_bytes()) != record.get(path.name)
    ]
    if not (post.root / "_quarto.yml").is_file():
        init_site(post.root, first_post=None)
    if edited:
        # The page's sentences are tied to its study's results, so the two are kept or replaced together.
        files = {path: text for path, text in files.items() if not path.exists()}
    else:
        record = {"source": _relative(source, post.root), "date": day}
    record |= {path.name: portable_digest(text.encode()) for path, text in files.items()}
    for path, text in (files | {post.folder / RECORD: json.dumps(record, indent=1) + "\n"}).items():
        write(path, text)
    if fits:
        shutil.copytree(fits, cache_of(post.root) / "fits", dirs_exist_ok=True)
    quarto.render(post.root)
    page, study, html = (
        os.path.relpath(path) for path in (post.page, post.study, post.root / "_site" / post.name)
    )
    if edited:
        return (
            f"Kept {page} and {study} as they are, since you edited them, and rendered {html}/index.html. "
            "The study holds the options that it uses; for a new post from this command, add --slug NAME."
        )
    return f"Rendered {html}/index.html. Edit {page} or {study}, then run `quarto render` in the site."


def _record(post: Post) -> dict[str, str]:
    with suppress(OSError, ValueError):
        return dict(json.loads((post.folder / RECORD).read_bytes()))
    return {}


def _relative(path: Path, root: Path) -> str:
    """Data is never copied into the site, which may well be a public repository."""
    with suppress(ValueError):  # another drive
        return Path(os.path.relpath(path.resolve(), root)).as_posix()
    return path.resolve().as_posix()


def _study(post: Post, source: Path, options: Mapping[str, Any]) -> str:
    arguments = {name: value for name, value in options.items() if name != "n_jobs"}
    if "labels" in arguments and Path(arguments["labels"]).exists():
        arguments["labels"] = _relative(Path(arguments["labels"]), post.root)
    models, imports_here = [], False
    for module, name in map(split_spec, arguments.get("models", ())):
        is_file = module.endswith(".py")
        imports_here |= (
            not is_file and PathFinder.find_spec(module.partition(".")[0], [str(Path.cwd())]) is not None
        )
        models.append(f"{_relative(Path(module), post.root) if is_file else module}:{name}")
    return render(
        "study.py.jinja",
        "foldwise.auditing",
        post=post,
        source=repr(_relative(source, post.root)),
        arguments={name: repr(models if name == "models" else value) for name, value in arguments.items()},
        reads_labels="labels" in arguments and Path(options["labels"]).exists(),
        modules=imports_here and repr(_relative(Path.cwd(), post.root)),
    )
