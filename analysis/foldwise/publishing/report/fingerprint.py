"""Whether what a study read is still as it was."""

import sys
import time
from functools import cache
from pathlib import Path

from foldwise.cache.files import Json, digest, file_digest
from foldwise.publishing.project import is_generated
from foldwise.publishing.report.probes import exists

_LARGE_BYTES = 4_000_000


def python_version() -> str:
    return sys.version.split()[0]


@cache
def library_version(name: str) -> str | None:
    from importlib import metadata

    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def stamp(path: Path) -> str | None:
    """For a large file, a stand-in for reading it again. Its change time cannot be set back."""
    try:
        status = path.stat()
    except OSError:
        return None
    large = status.st_size > _LARGE_BYTES and sys.platform != "win32"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}" if large else None


def changed_since(path: Path, moment: float) -> bool:
    """A time in the future is another machine's clock, and no sign of an edit."""
    try:
        status = path.stat()
    except OSError:
        return True
    return any(moment < each <= time.time() for each in (status.st_mtime, status.st_ctime))


def entries(folder: Path, root: Path) -> list[Path]:
    found = sorted(folder.iterdir()) if folder.is_dir() else []
    return [path for path in found if not (path.is_relative_to(root) and is_generated(path, root))]


def listing_digest(folder: Path, root: Path) -> str:
    return digest(*(path.name for path in entries(folder, root)))


def why_stale(inputs: Json, root: Path) -> str | None:
    """The first input that has changed, in words; None if there is none."""
    if inputs["python"] != python_version():
        return f"Python is now {python_version()}"
    for name, checksum in (inputs["code"] | inputs["data"]).items():
        unchanged = name in inputs["stamps"] and inputs["stamps"][name] == stamp(root / name)
        if not unchanged and file_digest(root / name) != checksum:
            return f"{name} changed"
    for name, checksum in inputs["folders"].items():
        if listing_digest(root / name, root) != checksum:
            return f"the files in {name} changed"
    for name, existed in inputs["probed"].items():
        if exists(root / name) != existed:
            return f"{name} {'is gone' if existed else 'appeared'}"
    for name, version in inputs["libraries"].items():
        if library_version(name) != version:
            return f"{name} went from {version} to {library_version(name)}"
    return None
