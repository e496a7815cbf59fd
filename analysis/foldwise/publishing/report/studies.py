"""A study's results: from the cache while its inputs are unchanged, else from running it."""

import os
import sys
import time
from pathlib import Path
from typing import Literal

from foldwise.cache.files import Json, compact_json, digest, files_digest, read_cached, write_cached
from foldwise.errors import FoldwiseError
from foldwise.publishing.project import Post, shown
from foldwise.publishing.report.fingerprint import why_stale


def current(post: Post) -> Json:
    """The study's `inputs` and `results`. A hit imports no numerical library."""
    path = post.cache("reports")
    entry = read_cached(path)
    if _why_run(entry, post) is None:
        return entry
    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True)
    # A second render waits here for the first, and then finds its result.
    with FileLock(path.with_suffix(".lock")):
        entry = read_cached(path)
        if reason := _why_run(entry, post):
            entry = run(post, "cached", reason)
            entry |= {"checksum": digest(compact_json(entry["results"])), "keeper": _keeper()}
            write_cached(path, entry)
    return entry


def run(post: Post, mode: Literal["cached", "fresh", "raw"], reason: str) -> Json:
    import subprocess
    import tempfile

    study = shown(post.study, post.root)
    if post.study.stem in sys.stdlib_module_names:
        raise FoldwiseError(
            f"{study}:1: This name hides a module of Python's own. Rename the post and its study."
        )
    say(f"running {study}: {reason}")
    started = time.monotonic()
    # Python trusts bytecode by its source's size and second, which a quick one-byte edit keeps.
    for bytecode in post.study.parent.rglob("__pycache__/*.pyc"):
        bytecode.unlink(missing_ok=True)
    search_path = os.pathsep.join(filter(None, [str(post.study.parent), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"PYTHONPATH": search_path, "PYTHONHASHSEED": "0"}
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "outcome"
        command = [
            sys.executable,
            "-P",
            "-m",
            "foldwise.publishing.report.runner",
            str(post.root),
            post.name,
            str(output),
            mode,
        ]
        status = subprocess.run(
            command, cwd=post.root, env=environment, stdout=sys.stderr, check=False
        ).returncode
        outcome = read_cached(output)
    if not outcome:
        raise FoldwiseError(f"{study}:1: The study stopped with status {status} before it finished.", 1)
    if "error" in outcome:
        raise FoldwiseError(outcome["error"], 1)
    fits = (
        f"; {outcome['computed']} model runs computed, {outcome['reused']} reused" if mode == "cached" else ""
    )
    say(f"finished {study} in {time.monotonic() - started:.1f} s{fits}")
    return outcome


def say(message: str) -> None:
    print(f"foldwise: {message}", file=sys.stderr, flush=True)


def _why_run(entry: Json, post: Post) -> str | None:
    if not entry:
        return "no stored results"
    return why_stale(entry["inputs"], post.root) if entry.get("keeper") == _keeper() else "foldwise changed"


def _keeper() -> str:
    """Names this installation and its form of cache entry, so that no other's entry is read."""
    here = Path(__file__).resolve()
    return digest(str(here), files_digest([here, here.with_name("fingerprint.py")]))
