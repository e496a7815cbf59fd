"""Runs one study in this process: its results, or its error at the author's line, and what it read."""

import os
import sys
import time
import traceback
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from foldwise.cache.files import Json, files_in
from foldwise.cache.memo import DiskMemo
from foldwise.cache.memory import remembering
from foldwise.cache.reads import is_library, recording
from foldwise.errors import FoldwiseError
from foldwise.evaluation.cluster import on_cluster
from foldwise.publishing.project import Post, cache_of, shown
from foldwise.publishing.report.provenance import authors_modules, provenance_of
from foldwise.publishing.report.report import Report
from foldwise.publishing.templating import counted, say


def outcome_of(post: Post, mode: str) -> Json:
    study = shown(post.study, post.root)
    say(f"running {study}")
    report = Report(post.root, raw=mode == "raw", study=post.study)
    memo = DiskMemo(cache_of(post.root) / "fits")
    scheduler = os.environ.get("FOLDWISE_SCHEDULER") or None
    with recording() as reads:
        try:
            with remembering(None if mode in ("fresh", "raw") else memo), on_cluster(scheduler):
                _study_of(post)(report)
            outcome: Json = {"results": report.results}
        except (Exception, SystemExit) as error:
            outcome = {"error": _at_authors_line(error, post)}
    for path in report.declared_inputs:
        reads.opened |= set(files_in(path) if path.is_dir() else [path])
        reads.listed |= {path} if path.is_dir() else set()
    if "results" in outcome:
        work = f"; {counted(memo.computed, 'step')} computed, {memo.reused} remembered"
        seconds = time.time() - memo.started
        say(f"finished {study} in {seconds:.1f} s{work if memo.computed or memo.reused else ''}")
        for reason in sorted(memo.refusals):
            say(f"a step of {study} cannot be remembered: {reason}.")
        if mode != "render":
            outcome["provenance"] = provenance_of(reads, post.root)
    memo.forget_unused()
    read = (reads.opened | reads.listed | authors_modules() | {post.study}) - reads.written
    return outcome | {
        "study": str(post.study),
        "read": sorted(map(str, read)),
        "ran": [memo.started, time.time()],
    }


def _study_of(post: Post) -> Any:
    name = post.study.stem.replace(".", "_")
    if name in sys.stdlib_module_names or name in sys.modules:
        raise FoldwiseError("This file's name hides another Python module. Rename it.")
    if not post.study.is_file():
        raise FoldwiseError(
            f"There is no such file, though {shown(post.page, post.root)} names it as its study."
        )
    folders = list(dict.fromkeys([str(post.study.parent), str(post.root / "analysis")]))
    sys.path[:0] = folders
    # For the processes that the study starts.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [*folders, os.environ.get("PYTHONPATH")]))
    spec = spec_from_file_location(name, post.study)
    assert spec and spec.loader
    module = sys.modules[name] = module_from_spec(spec)
    if name != post.study.stem:  # workers cannot import it
        import cloudpickle

        cloudpickle.register_pickle_by_value(module)
    spec.loader.exec_module(module)
    if not callable(getattr(module, "study", None)):
        raise FoldwiseError("There is no study in this file. Add `def study(report):`.")
    return module.study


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
        if (path := Path(name)).is_relative_to(post.root) and not is_library(path)
    ] or [(f"{shown(post.study, post.root)}:1", "")]
    (place, text), callers = own[-1], own[-2:-7:-1]
    detail = error.msg if isinstance(error, SyntaxError) else error
    expected = isinstance(error, FoldwiseError)
    problem = str(error) if expected else f"The study raised {type(error).__name__}: {detail}"
    trail = [f"    {text}"] * bool(text) + [f"  called from {where}: {call}" for where, call in callers]
    return "\n".join([f"{place}: {problem}", *trail])
