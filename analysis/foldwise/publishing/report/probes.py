"""Hears an author's code ask whether a path exists, for which Python raises no audit event."""

import os
import sys
from collections.abc import Callable
from functools import wraps
from types import FrameType
from typing import Any


def listen_to_probes(on_probe: Callable[[str, bool, str], None]) -> None:
    """For the rest of this process, call `on_probe` with each path, whether it exists, and who asked."""

    def heard(ask: Any) -> Any:
        @wraps(ask)
        def asking(path: Any, *arguments: Any, **options: Any) -> Any:
            if isinstance(path, str | os.PathLike) and options.get("dir_fd") is None:
                on_probe(os.fsdecode(path), exists(path), _asker(sys._getframe(1)))
            return ask(path, *arguments, **options)

        return asking

    stat = heard(os.stat)
    for functions in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if os.stat in functions:
            functions.add(stat)
    os.stat = stat
    # On Windows these do not go through os.stat.
    for name in ("exists", "isfile", "isdir") if sys.platform == "win32" else ():
        setattr(os.path, name, heard(getattr(os.path, name)))


def exists(path: Any) -> bool:
    try:
        return os.access(path, os.F_OK)
    except ValueError:
        return False


def _asker(frame: FrameType) -> str:
    """The file of the nearest caller outside the standard library."""
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in sys.stdlib_module_names:
        frame = frame.f_back
    return frame.f_code.co_filename
