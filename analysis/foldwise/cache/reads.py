"""A record of the data files that Python opens. It is never complete, so nothing is reused on its word."""

import os
import site
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parents[1]
_SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/usr/share", "/usr/lib")
_WRITING = os.O_WRONLY | os.O_TRUNC | os.O_CREAT


@dataclass(eq=False)
class Reads:
    opened: set[Path] = field(default_factory=set)
    listed: set[Path] = field(default_factory=set)
    written: set[Path] = field(default_factory=set)

    @property
    def files(self) -> set[Path]:
        """What was read and not made here."""
        return {path for path in self.opened - self.written if path.is_file()}


_records: list[Reads] = []


@contextmanager
def recording() -> Iterator[Reads]:
    _listen()
    _records.append(reads := Reads())
    try:
        yield reads
    finally:
        _records.remove(reads)


def is_library(path: str | Path) -> bool:
    """Whether a file was installed, foldwise included, and so is none of the author's."""
    return f"{path}{os.sep}".startswith(_library_folders())


def absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - a link stays a link, since it may be pointed elsewhere


@cache
def _library_folders() -> tuple[str, ...]:
    folders: list[str | Path] = [
        *site.getsitepackages(),
        site.getusersitepackages(),
        Path(os.__file__).parent,
        PACKAGE,
    ]
    # On Windows the first is the whole environment, which may hold the site.
    own = [form for folder in folders if folder != sys.prefix for form in (folder, Path(folder).resolve())]
    return tuple(f"{folder}{os.sep}" for folder in (*own, *_SYSTEM))


@cache
def _listen() -> None:
    _library_folders()
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if not _records or event not in ("open", "sqlite3.connect", "os.listdir", "os.scandir"):
        return
    if not isinstance(arguments[0], str | bytes | os.PathLike) or is_library(
        name := os.fsdecode(arguments[0])
    ):
        return
    path = absolute(name)
    if name in sys.path or path.suffix in (".py", ".pyc") or "__pycache__" in name or _is_hidden(path):
        return
    for reads in _records:
        if event.startswith("os."):
            reads.listed.add(path)
        else:
            (reads.written if event == "open" and arguments[2] & _WRITING else reads.opened).add(path)


def _is_hidden(path: Path) -> bool:
    """Libraries keep their settings and caches in hidden folders."""
    here = Path.cwd()
    return any(folder.name[:1] == "." for folder in path.parents if not here.is_relative_to(folder))
