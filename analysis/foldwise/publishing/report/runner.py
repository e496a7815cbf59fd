"""Gives each study a process of its own, so that none can affect another's numbers.

Usage: python -m foldwise.publishing.report.runner ROOT WORKSPACE MODE POST...
"""

import ast
import gc
import os
import subprocess
import sys
import warnings
from contextlib import suppress
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path

from foldwise.cache.files import compact_json, write
from foldwise.cache.reads import is_library
from foldwise.publishing.project import Post, cache_of
from foldwise.publishing.report.outcome import outcome_of
from foldwise.publishing.workspace import Workspace

_MOST_AT_ONCE = 4


def main(root: str, workspace: str, mode: str, *names: str) -> None:
    posts = [Post(Path(root), name) for name in names]
    if len(posts) > 1 and sys.platform != "linux":  # forking is not safe elsewhere
        for name in names:
            subprocess.run([sys.executable, *sys.orig_argv[1 : -len(names)], name], check=False)
    elif post := posts[0] if len(posts) == 1 else _fork_for_each(posts, mode):
        write(Workspace(Path(workspace)).outcome(post), compact_json(outcome_of(post, mode)))


def _fork_for_each(posts: list[Post], mode: str) -> Post | None:
    """Returns its post in each child, and None in the parent once they have all ended."""
    if mode == "render":  # provenance lists the libraries that one study imported
        for post in posts:
            _import_libraries(post)
    # Until fits are remembered, each study fills the cores with workers of its own.
    is_warm = mode == "render" and (cache_of(posts[0].root) / "fits").is_dir()
    room = min(len(os.sched_getaffinity(0)), _MOST_AT_ONCE) if is_warm else 1
    gc.freeze()
    for number, post in enumerate(sorted(posts, key=_size, reverse=True)):
        if number >= room:
            os.wait()
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of BLAS's idle threads
            if os.fork() == 0:
                return post
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return None


def _size(post: Post) -> int:
    return post.study.stat().st_size if post.study.is_file() else 0


def _import_libraries(post: Post) -> None:
    """Import the libraries that a study starts with, once for all. The study itself reports any error."""
    with suppress(Exception):
        body = ast.parse(post.study.read_bytes()).body
        statements = (node for node in body if not isinstance(getattr(node, "value", None), ast.Constant))
        for node in takewhile(lambda node: isinstance(node, ast.Import | ast.ImportFrom), statements):
            names = [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]  # type: ignore[attr-defined]
            if all(_is_installed(str(name).partition(".")[0], post) for name in names):
                exec(compile(ast.Module([node], []), post.study, "exec"), {})


def _is_installed(module: str, post: Post) -> bool:
    hidden = module != "foldwise" and any(post.study.parent.glob(f"{module}*"))
    return not hidden and bool(spec := find_spec(module)) and is_library(spec.origin or "")  # type: ignore[union-attr]


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
