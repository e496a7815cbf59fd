"""Records what a study imports and reads, by listening to Python's audit events."""

import os
import site
import sys
import time
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from foldwise.cache.files import Json, file_digest
from foldwise.publishing.project import PACKAGE, is_generated, shown
from foldwise.publishing.report import fingerprint
from foldwise.publishing.report.probes import exists, listen_to_probes
from foldwise.publishing.report.unseen_reads import possible_inputs

_SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/usr/share", "/usr/lib")
_WRITING = os.O_WRONLY | os.O_TRUNC | os.O_CREAT


@cache
def _library_folders() -> tuple[str, ...]:
    folders = [*site.getsitepackages(), site.getusersitepackages(), str(Path(os.__file__).parent)]
    # On Windows the first is the whole environment, which may hold the site.
    own = [Path(folder).resolve() for folder in folders if folder != sys.prefix]
    return tuple(f"{folder}{os.sep}" for folder in (*own, *_SYSTEM))


def is_library(path: Path) -> bool:
    return f"{path}{os.sep}".startswith(_library_folders())


@cache
def _distributions() -> Any:
    return packages_distributions()


def libraries_of(modules: Any) -> dict[str, str | None]:
    """The versions of the installed distributions that hold these modules."""
    names = {name for module in modules for name in _distributions().get(module.partition(".")[0], ())}
    return {name: fingerprint.library_version(name) for name in sorted(names, key=str.lower)}


def module_file(name: str) -> Path | None:
    file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
    return Path(file).resolve() if isinstance(file, str) else None


@cache
def _is_authors(file: str) -> bool:
    return not (is_library(Path(file)) or Path(file).is_relative_to(PACKAGE))


def _absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - links stay links, since one may be pointed elsewhere


class Tracker:
    """Checksums are taken as a file is opened, so an edit during the run is seen by the next one."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: dict[Path, str | None] = {}
        self.stamps: dict[Path, str | None] = {}
        self.folders: dict[Path, str] = {}
        self.probed: dict[Path, bool] = {}
        self.written: set[Path] = set()
        self.listening, self.started = True, time.time()
        _library_folders()  # looks at paths itself, so it must be done before we listen
        sys.addaudithook(self._on_event)
        listen_to_probes(self._on_probe)

    def data_read(self) -> dict[str, str | None]:
        """The files other than code that have been read so far."""
        files = {
            path: checksum
            for path, checksum in self.files.items()
            if path.suffix != ".py" and (path.is_relative_to(self.root) or path.is_file())
        }
        return {
            shown(path, self.root): checksum for path, checksum in files.items() if path not in self.written
        }

    def inputs(self, declared: list[Path]) -> Json:
        self.listening = False
        loaded = {path for name in list(sys.modules) if (path := module_file(name))}
        code = {path for path in loaded if path.is_relative_to(PACKAGE) or self._matters(path)}
        own = [path for path in code if path.suffix == ".py" and path.is_relative_to(self.root)]
        unseen = possible_inputs((path for path in own if not path.is_relative_to(PACKAGE)), self.root)
        seen = set(self.files)
        for path in (*code, *declared, *filter(self._matters, map(_absolute, unseen))):
            for each in (path, *filter(self._matters, path.rglob("*"))):
                (self._listed if each.is_dir() else self._read)(each)
        for path in self.files.keys() - seen:
            # Read only now, so an edit during the run may have come after the study's own reading.
            if path.is_file() and fingerprint.changed_since(path, self.started):
                self.files[path], self.stamps[path] = "edited during the run", None
        code |= {path for path in self.files if path.is_relative_to(PACKAGE)}
        code |= {path for path in unseen if path.suffix == ".py"}
        for path in self.written & self.files.keys():
            self.files[path], self.stamps[path] = file_digest(path), None
        # Outside the site, a file that is not there is some library's probe or scratch file.
        kept = {
            path: self.files[path]
            for path in sorted(self.files)
            if path.is_relative_to(self.root) or path.is_file()
        }

        def named(records: dict[Path, Any]) -> Json:
            return {shown(path, self.root): record for path, record in records.items()}

        return {
            "python": fingerprint.python_version(),
            "code": named({path: checksum for path, checksum in kept.items() if path in code}),
            "data": named({path: checksum for path, checksum in kept.items() if path not in code}),
            "stamps": named({path: stamp for path in kept if (stamp := self.stamps[path])}),
            "folders": named({path: listing for path, listing in self.folders.items() if path.is_dir()}),
            "probed": named({path: was for path, was in self.probed.items() if path not in self.written}),
            "libraries": libraries_of(list(sys.modules)),
        }

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "sqlite3.connect", "os.listdir", "os.scandir") or not self.listening:
            return
        target = "." if arguments[0] is None else arguments[0]
        if not isinstance(target, str | bytes | os.PathLike) or os.fsdecode(target).startswith(
            _library_folders()
        ):
            return
        self.listening = False  # our own reads raise events too
        try:
            name = os.fsdecode(target)
            is_database = event == "sqlite3.connect"
            path = _absolute(unquote(urlsplit(name).path) if is_database and name[:5] == "file:" else name)
            if not self._matters(path):
                return
            if is_database:
                # While a writer has it open, the latest rows are only in this log.
                log = path.with_name(f"{path.name}-wal")
                self._read(log)
                self.probed.setdefault(log, exists(log))
            if event.startswith("os."):
                if "importlib" not in sys._getframe(1).f_code.co_filename and str(path) not in sys.path:
                    self._listed(path)
                    if not exists(path):
                        self.probed.setdefault(path, False)
            elif event == "open" and arguments[2] & _WRITING:
                self.written.add(path)
            elif path.is_file() or not path.exists():
                self._read(path)
        finally:
            self.listening = True

    def _on_probe(self, name: str, found: bool, asker: str) -> None:
        """Only the author's own questions count: libraries look for many files that never matter."""
        if self.listening and _is_authors(asker) and self._matters(path := _absolute(name)):
            self.probed.setdefault(path, found)

    def _matters(self, path: Path) -> bool:
        if (
            is_library(path)
            or "__pycache__" in path.parts
            or any(part.endswith("-info") for part in path.parts)
        ):
            return False
        return not (path.is_relative_to(self.root) and is_generated(path, self.root))

    def _read(self, path: Path) -> None:
        if path not in self.files:
            self.stamps[path] = fingerprint.stamp(path)
            self.files[path] = file_digest(path)

    def _listed(self, folder: Path) -> None:
        """The files of a listed folder count as read: they may be handed to other processes."""
        if folder not in self.folders:
            self.folders[folder] = fingerprint.listing_digest(folder, self.root)
            for path in fingerprint.entries(folder, self.root):
                if path.is_file():
                    self._read(path)
