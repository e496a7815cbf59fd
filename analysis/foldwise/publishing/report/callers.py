"""Which line of a study made a result."""

import inspect
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import FrameType

from foldwise.cache.reads import PACKAGE


def asking_line(key: str, study: Path | None) -> tuple[Path, int]:
    """The innermost line of the study's file that is not a helper's.

    A helper is a function that was told the key, or a part of it. So a study may be split into sections,
    and their own lines are named.
    """
    outside = [frame for frame in _callers() if not Path(frame.f_code.co_filename).is_relative_to(PACKAGE)]
    own = [frame for frame in outside if Path(frame.f_code.co_filename) == study]
    frame = next((frame for frame in own if not _was_told(frame, key)), own[-1] if own else outside[0])
    return Path(frame.f_code.co_filename), frame.f_lineno


def _callers() -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame:
        yield frame
        frame = frame.f_back


def _was_told(frame: FrameType, key: str) -> bool:
    if frame.f_code.co_name.endswith("comp>"):  # before Python 3.12, a comprehension has a frame
        return frame.f_back is not None and _was_told(frame.f_back, key)
    arguments = inspect.getargvalues(frame)
    given = [arguments.locals.get(name) for name in (*arguments.args, arguments.keywords) if name]
    names = (name for each in given for name in (each if isinstance(each, Mapping) else [each]))
    return any(isinstance(name, str) and name and name in key for name in names)
