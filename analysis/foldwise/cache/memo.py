"""Keeps the results of pure work on disk, each under the key of what went in."""

import pickle
import time
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, TypeVar

from foldwise.cache.files import read_sealed, write_sealed
from foldwise.cache.keys import Key
from foldwise.cache.reads import Reads, recording

Result = TypeVar("Result")
_KEPT_SECONDS = 30 * 24 * 3600
_UNPICKLABLE = (pickle.PicklingError, AttributeError, TypeError, ValueError, RecursionError, OSError)


class DiskMemo:
    """Use it as `with foldwise.cache.memory.remembering(DiskMemo(folder)): ...`.

    Make it before importing the author's code: a file that is saved after that is not what is running.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.reused = self.computed = 0
        self.started = time.time()
        self.refusals: set[str] = set()
        """Why some results were not kept."""

    def recall(self, job: Any, compute: Callable[[], Result]) -> Result:
        asked = time.time()
        try:
            key = Key(job)
        except _UNPICKLABLE as error:
            self.refusals.add(str(error))
            self.computed += 1
            return compute()
        path = self.folder / key.name
        if content := read_sealed(path):
            with suppress(pickle.UnpicklingError, AttributeError, ImportError, OSError):
                result: Result = pickle.loads(content)
                path.touch()
                self.reused += 1
                return result
        # A job that is text is a checksum, which its caller made of the files that it reads.
        with nullcontext(Reads()) if isinstance(job, str) else recording() as reads:
            result = compute()
        self.computed += 1
        if unkeyed := self._unkeyed(key, reads):
            self.refusals.add(f"it reads {min(unkeyed).name}, which it should be given as a Path")
        elif not (_saved_since(key.code_files, self.started) or _saved_since(key.data_files, asked)):
            try:
                write_sealed(path, pickle.dumps(result))
            except _UNPICKLABLE as error:
                self.refusals.add(str(error))
        return result

    def _unkeyed(self, key: Key, reads: Reads) -> set[Path]:
        """The files and folders that the result may depend on, though the key does not."""
        files = (reads.files | (key.named_files - reads.written)) - key.data_files
        keyed_folders = {folder for path in key.data_files for folder in path.parents}
        folders = {
            path for path in reads.listed - keyed_folders if path.is_dir() and path.is_relative_to(Path.cwd())
        }
        return {path for path in files if path.parent != self.folder} | folders

    def forget_unused(self) -> None:
        for path in self.folder.glob("*"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                    path.unlink()


def _saved_since(paths: Iterable[Path], moment: float) -> bool:
    """A time in the future is another machine's clock, and no sign of an edit."""
    found = [path.stat() for path in paths if path.exists()]
    return any(
        moment < each <= time.time() for status in found for each in (status.st_mtime, status.st_ctime)
    )
