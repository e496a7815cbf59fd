"""Runs one study, in a process of its own so that what it imports is known.

Usage: python -m foldwise.publishing.report.runner ROOT POST OUTPUT cached|fresh|raw
"""

import os
import sys
import traceback
from importlib import import_module
from pathlib import Path

from foldwise.cache.files import Json, write_cached
from foldwise.cache.memo import DiskMemo
from foldwise.cache.memory import remembering
from foldwise.errors import FoldwiseError
from foldwise.evaluation.cluster import on_cluster
from foldwise.publishing.project import PACKAGE, Post, cache_of, is_generated, shown
from foldwise.publishing.report.report import Report
from foldwise.publishing.report.tracking import Tracker


def run(post: Post, mode: str) -> Json:
    tracker, report = Tracker(post.root), Report(post.root, raw=mode == "raw")
    memo = DiskMemo(cache_of(post.root) / "fits", tracker.data_read)
    try:
        scheduler = os.environ.get("FOLDWISE_SCHEDULER") or None
        with remembering(memo if mode == "cached" else None), on_cluster(scheduler):
            module = import_module(post.study.stem)
            if not callable(getattr(module, "study", None)):
                raise FoldwiseError("There is no study in this file. Add `def study(report):`.")
            module.study(report)
    except (Exception, SystemExit) as error:
        return {"error": _at_authors_line(error, post)}
    inputs = tracker.inputs(report.declared_inputs)
    memo.forget_unused()
    return {"inputs": inputs, "results": report.results, "computed": memo.computed, "reused": memo.reused}


def _at_authors_line(error: BaseException, post: Post) -> str:
    """The error at the innermost line that the author wrote, with the lines that led there."""
    steps: list[tuple[str, int | None, str | None]] = []
    cause: BaseException | None = error
    while cause is not None:
        steps += [
            (step.filename, step.lineno, step.line) for step in traceback.extract_tb(cause.__traceback__)
        ]
        cause = cause.__cause__
    if isinstance(error, SyntaxError):
        steps.append((error.filename or "", error.lineno, error.text))
    own = [
        (f"{shown(path, post.root)}:{line}", (text or "").strip())
        for name, line, text in steps
        if (path := Path(name)).is_relative_to(post.root)
        and not (path.is_relative_to(PACKAGE) or is_generated(path, post.root))
    ] or [(f"{shown(post.study, post.root)}:1", "")]
    (place, text), callers = own[-1], own[-2:-7:-1]
    detail = error.msg if isinstance(error, SyntaxError) else error
    problem = (
        str(error)
        if isinstance(error, FoldwiseError)
        else f"The study raised {type(error).__name__}: {detail}"
    )
    trail = [f"    {text}"] * bool(text) + [f"  called from {where}: {call}" for where, call in callers]
    return "\n".join([f"{place}: {problem}", *trail, "  Mend this, then render again."])


if __name__ == "__main__":
    root, name, output, mode = sys.argv[1:]
    try:
        write_cached(Path(output), run(Post(Path(root), name), mode))
    except KeyboardInterrupt:
        sys.exit(130)
