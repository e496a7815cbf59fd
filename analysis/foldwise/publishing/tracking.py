"""Records what a study imports and reads, by listening to Python's audit events."""

import ast
import os
import site
import sys
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path
from typing import Any

from foldwise.publishing import fingerprint
from foldwise.publishing.site import PACKAGE, is_generated, shown
from foldwise.publishing.storage import Json, file_digest, files_in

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


class Tracker:
    """Checksums are taken as a file is opened, so an edit during the run is seen by the next one."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: dict[Path, str | None] = {}
        self.stamps: dict[Path, str | None] = {}
        self.folders: dict[Path, str] = {}
        self.written: set[Path] = set()
        self.listening = True
        sys.addaudithook(self._on_event)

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
        for path in (*code, *self._named_in(code)):
            self._read(path)
        for path in declared:
            for each in (path, *path.rglob("*")):
                (self._listed if each.is_dir() else self._read)(each)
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
            path = Path(os.path.abspath(os.fsdecode(target)))  # noqa: PTH100 - a link may be pointed elsewhere
            if not self._matters(path):
                return
            if event.startswith("os."):
                if "importlib" not in sys._getframe(1).f_code.co_filename and str(path) not in sys.path:
                    self._listed(path)
            elif event == "open" and arguments[2] & _WRITING:
                self.written.add(path)
            elif path.is_file() or not path.exists():
                self._read(path)
        finally:
            self.listening = True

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

    def _named_in(self, code: set[Path]) -> list[Path]:
        """Files that the site's own code names, since readers written in C or Rust raise no event."""
        own = [path for path in code if path.is_relative_to(self.root) and not path.is_relative_to(PACKAGE)]
        nodes = (
            node for path in own if path.suffix == ".py" for node in ast.walk(ast.parse(path.read_bytes()))
        )
        texts = {
            node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)
        }
        named = [self.root / text for text in texts if os.path.isfile(self.root / text)]  # noqa: PTH113 - never raises
        return named + [
            path for path in files_in(self.root / "data") if any(text.endswith(path.name) for text in texts)
        ]
