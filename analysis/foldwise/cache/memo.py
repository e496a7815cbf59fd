"""Keeps the engine's results on disk, keyed on estimator, data, splits and all the code involved."""

import ast
import hashlib
import pickle
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeVar

from foldwise.cache.files import digest, files_digest, files_in, write
from foldwise.publishing.project import PACKAGE
from foldwise.publishing.report import fingerprint
from foldwise.publishing.report.tracking import is_library, libraries_of, module_file

Result = TypeVar("Result")
_KEPT_SECONDS = 30 * 24 * 3600
_NUMERICAL = ("numpy", "scipy", "sklearn", "pandas")


class DiskMemo:
    """Use it as `with foldwise.cache.memory.remembering(DiskMemo(folder)): ...`.

    Make it before importing the models' code: a file that is saved after that is not trusted.
    `data_read` gives the checksums of files read so far, on which an author's own estimator may depend.
    """

    def __init__(self, folder: Path, data_read: Callable[[], Any] = dict) -> None:
        self.folder, self.data_read = folder, data_read
        self.reused = self.computed = 0
        self.started = time.time()

    def recall(self, job: Any, compute: Callable[[], Result]) -> Result:
        key, code = self._key(job)
        if key is not None and not self._saved_meanwhile(code):
            with suppress(OSError):
                checksum, _, content = (self.folder / key).read_bytes().partition(b"\n")
                if checksum == digest(content).encode():
                    (self.folder / key).touch()
                    self.reused += 1
                    return pickle.loads(content)
        read_before = self.data_read()
        result = compute()
        self.computed += 1
        # A model that reads a file while it fits depends on something that the key does not hold.
        if key is not None and self.data_read() == read_before and not self._saved_meanwhile(code):
            content = pickle.dumps(result)
            write(self.folder / key, digest(content).encode() + b"\n" + content)
        return result

    def forget_unused(self) -> None:
        for path in self.folder.glob("*"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                    path.unlink()

    def _saved_meanwhile(self, code: list[Path]) -> bool:
        """The key holds the code that is on disk, which after a save is not the code that is running."""
        return any(fingerprint.changed_since(path, self.started) for path in code)

    def _key(self, job: Any) -> tuple[str | None, list[Path]]:
        """The key, and the code in it. A job that has none, as with a lambda, is always computed."""
        code = list(_engine_files())
        try:
            hasher = _Hasher()
            hasher.dump(job)
            own, foreign = _with_imports(hasher.modules)
            hasher.dump((_engine_code(), libraries_of([*_NUMERICAL, *foreign])))
            for name in sorted(own):
                if (path := module_file(name)) is None:
                    return None, []
                code.append(path)
                hasher.dump((path.read_bytes(), _constants(name), self.data_read()))
        except (pickle.PicklingError, AttributeError, TypeError, ValueError, RecursionError, OSError):
            return None, []
        return hasher.checksum.hexdigest(), code


class _Hasher(pickle.Pickler):
    """A checksum of all that is dumped, and the modules of the classes and functions in it."""

    def __init__(self) -> None:
        self.checksum = hashlib.sha256()
        self.modules: set[str] = set()
        super().__init__(self, protocol=5)
        self.fast = True  # equal objects then give equal bytes, whether or not they are shared

    def write(self, content: Any) -> None:
        self.checksum.update(content.raw() if isinstance(content, pickle.PickleBuffer) else content)

    def reducer_override(self, item: Any) -> Any:
        if isinstance(item, type | FunctionType):
            self.modules.add(item.__module__)
        return NotImplemented


@cache
def _engine_files() -> list[Path]:
    return files_in(PACKAGE / "evaluation")


@cache
def _engine_code() -> str:
    return digest(fingerprint.python_version(), files_digest(_engine_files()))


def _with_imports(modules: set[str]) -> tuple[set[str], set[str]]:
    """The author's modules among these and all that they import, and the libraries."""
    own: set[str] = set()
    foreign: set[str] = set()
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        if (
            name in own
            or name.startswith("foldwise.evaluation")
            or name.partition(".")[0] in sys.stdlib_module_names
        ):
            continue
        path = module_file(name)
        if name == "__main__" or (path and (path.is_relative_to(PACKAGE) or not is_library(path))):
            own.add(name)
            waiting += _imports(name, path) if path and path.suffix == ".py" else []
        elif name not in sys.modules and _is_unloaded_own_module(name):
            raise OSError(f"{name} is imported only while fitting")
        else:
            foreign.add(name)
    return own, foreign


def _is_unloaded_own_module(name: str) -> bool:
    folders = [Path(entry) for entry in sys.path if not is_library(Path(entry).resolve())]
    relative = name.replace(".", "/")
    return not name.startswith("foldwise") and any(
        (folder / f"{relative}.py").is_file() or (folder / relative / "__init__.py").is_file()
        for folder in folders
    )


def _imports(name: str, path: Path) -> list[str]:
    found = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), sys.modules[name].__package__)
            found += [base, *(f"{base}.{alias.name}" for alias in node.names)]
    # The author's use of foldwise's figures and reports is no part of a fit.
    return [each for each in found if name.startswith("foldwise") or not each.startswith("foldwise")]


def _constants(name: str) -> dict[str, Any]:
    """A module's settings as they are now, which another module may have changed."""
    if name.startswith("foldwise"):
        return {}
    items = vars(sys.modules[name]).items()
    return {
        key: value
        for key, value in items
        if key[:2] != "__" and not (callable(value) or isinstance(value, ModuleType))
    }
