"""Gives each study a process of its own, so that none can affect another's numbers.

Usage: python -m foldwise.publishing.report.runner ROOT WORKSPACE MODE POST...
"""

import ast
import gc
import os
import subprocess
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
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
    else:
        post = posts[0] if len(posts) == 1 else _fork_for_each(posts, mode)
        write(Workspace(Path(workspace)).outcome(post), compact_json(outcome_of(post, mode)))
        gc.freeze()  # or Python spends a tenth of a second on tidying up


def _fork_for_each(posts: list[Post], mode: str) -> Post:
    """Returns its post in each child. The parent exits once they have all ended."""
    if mode == "render":  # provenance lists the libraries that one study imported
        _import_shared_libraries(posts)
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
    os._exit(0)


def _size(post: Post) -> int:
    return post.study.stat().st_size if post.study.is_file() else 0


def _import_shared_libraries(posts: list[Post]) -> None:
    """Once for all, what several studies import from one library. A study itself reports any error."""
    imports = {post: list(_first_imports(post)) for post in posts}
    users = Counter(library for each in imports.values() for library in {library for library, _ in each})
    for post, each in imports.items():
        for library, statement in each:
            with suppress(Exception):
                if users[library] > 1 and _is_installed(library, post):
                    exec(statement, {})


def _first_imports(post: Post) -> Iterator[tuple[str, str]]:
    """Each import's library and text, up to the first other statement, which may set a library up."""
    with suppress(OSError, SyntaxError, ValueError):
        for node in ast.parse(post.study.read_bytes()).body:
            if isinstance(node, ast.Import):
                yield from ((each.name.partition(".")[0], f"import {each.name}") for each in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield (node.module or "").partition(".")[0], ast.unparse(node)
            elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
                return


def _is_installed(library: str, post: Post) -> bool:
    if library != "foldwise" and any(post.study.parent.glob(f"{library}*")):
        return False
    spec = find_spec(library)
    return spec is not None and is_library(spec.origin or "")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
