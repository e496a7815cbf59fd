"""Writes an audit's page and study into a site, and renders it. The user's edits are never replaced."""

import ast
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
from foldwise.auditing.output.page import RECORD, page_of
from foldwise.cache.files import portable_digest, write
from foldwise.errors import FoldwiseError
from foldwise.publishing import quarto
from foldwise.publishing.project import Post, cache_of, config_of, new_post, output_of
from foldwise.publishing.site.adoption import enlist, require_setup
from foldwise.publishing.site.scaffold import init_site
from foldwise.publishing.templating import render, say

# Audits that differ in these ask different questions. Other options only correct how one is answered.
SUBJECT = ("source", "sheet", "target", "pattern", "labels")
QUESTION = (
    *SUBJECT,
    "features",
    "models",
    "events",
    "channels",
    "bands",
    "waveform",
    "test",
    "fold",
    "predictions",
)


def place_for(root: Path, source: Path, options: Mapping[str, Any], slug: str | None) -> Post:
    """The post to write. Checks all that can fail before the long part of the work."""
    root = root.resolve()
    quarto.find_quarto()
    if root.is_file():
        raise FoldwiseError(f"{root.name} is a file. Give --site a new folder, or that of a site.")
    if config_of(root):
        require_setup(root)
    asked = {"source": _relative(source, root), **_arguments(root, options)}
    if slug:
        post = new_post(root, slug)
        if _record(post) and not _asks_the_same(post, asked, SUBJECT):
            raise FoldwiseError(
                f"{post.name} is the audit of other data or another target, and is not replaced. Give "
                "another --slug."
            )
        return post
    # The file's name may be a patient's, so it stays out of the address.
    letters = (
        unicodedata.normalize("NFKD", options.get("target", "recordings")).encode("ascii", "ignore").decode()
    )
    stem = "-".join(["audit", *re.findall(r"[a-z0-9]+", letters.lower()[:40])])
    posts = (new_post(root, stem if number == 1 else f"{stem}-{number}") for number in count(1))
    return next(
        post
        for post in posts
        if _asks_the_same(post, asked, QUESTION) or not (post.folder.exists() or post.study.exists())
    )


def _asks_the_same(post: Post, asked: Mapping[str, Any], names: tuple[str, ...]) -> bool:
    """By the options in the post's study, as far as they can be read without running it."""
    written = {"source": _record(post).get("source")}
    with suppress(OSError, SyntaxError):
        for node in ast.walk(ast.parse(post.study.read_bytes())):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "audit":
                written |= {str(each.arg): ast.unparse(each.value) for each in node.keywords}
    wanted = {name: value if name == "source" else repr(value) for name, value in asked.items()}
    compared = names if post.study.exists() else ("source",)
    return all(str(written.get(name)).casefold() == str(wanted.get(name)).casefold() for name in compared)


def renew(folder: Path) -> str:
    """Give a post today's page. Returns what to tell the user."""
    folder = folder.resolve()
    post = Post(folder.parent.parent, f"posts/{folder.name}")
    if "source" not in (record := _record(post)):
        raise FoldwiseError(
            "--renew takes the folder of a post that an audit wrote, such as posts/audit-price."
        )
    copies = (folder / f"_index-before-{number}.txt" for number in count(1))
    kept = next(path for path in copies if not path.exists())
    if existed := post.page.exists():
        shutil.copyfile(post.page, kept)
    page = page_of(record["date"], "window" if (post.root / record["source"]).is_dir() else "row")
    write(post.page, page)
    write(
        folder / RECORD,
        json.dumps(record | {post.page.name: portable_digest(page.encode())}, indent=1) + "\n",
    )
    copy = f" The page as it was is in {kept.name}: copy any text of your own from there." * existed
    return f"Wrote {post.name}/index.qmd.{copy} Now run `quarto render` in the site."


def publish(post: Post, noun: str, source: Path, options: Mapping[str, Any], fits: Path | None) -> str:
    """Write and render the post; returns what to tell the user."""
    record = _record(post)
    day = record.get("date", date.today().isoformat())
    files = {post.page: page_of(day, noun), post.study: _study(post, source, options)}
    edited = [
        path
        for path in files
        if path.exists() and portable_digest(path.read_bytes()) != record.get(path.name)
    ]
    if not config_of(post.root):
        init_site(post.root, first_post=None)
    if edited:
        # The page's sentences are tied to its study's results, so the two are kept or replaced together.
        files = {path: text for path, text in files.items() if not path.exists()}
    else:
        record = {"source": _relative(source, post.root), "date": day}
    record |= {path.name: portable_digest(text.encode()) for path, text in files.items()}
    for path, text in (files | {post.folder / RECORD: json.dumps(record, indent=1) + "\n"}).items():
        write(path, text)
    for change in enlist(post):
        say(change)
    if fits:
        shutil.copytree(fits, cache_of(post.root) / "fits", dirs_exist_ok=True)
    quarto.render(post.root)
    page, study, html = (
        os.path.relpath(path) for path in (post.page, post.study, output_of(post.root) / post.name)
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


def _arguments(root: Path, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options as a study gives them, with paths from the site's folder."""
    arguments = {name: value for name, value in options.items() if name != "n_jobs"}
    if "labels" in arguments and Path(arguments["labels"]).exists():
        arguments["labels"] = _relative(Path(arguments["labels"]), root)
    if "test" in arguments:
        arguments["test"] = _relative(Path(arguments["test"]), root)
    if "models" in arguments:
        arguments["models"] = [
            f"{_relative(Path(module), root) if module.endswith('.py') else module}:{name}"
            for module, name in map(split_spec, arguments["models"])
        ]
    return arguments


def _study(post: Post, source: Path, options: Mapping[str, Any]) -> str:
    modules = (
        module for module, _ in map(split_spec, options.get("models", ())) if not module.endswith(".py")
    )
    imports_here = any(
        PathFinder.find_spec(module.partition(".")[0], [str(Path.cwd())]) for module in modules
    )
    return render(
        "study.py.jinja",
        "foldwise.auditing",
        post=post,
        source=repr(_relative(source, post.root)),
        arguments={name: repr(value) for name, value in _arguments(post.root, options).items()},
        reads_labels="labels" in options and Path(options["labels"]).exists(),
        modules=imports_here and repr(_relative(Path.cwd(), post.root)),
    )
