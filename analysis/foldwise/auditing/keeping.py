"""Keeps an audit's finished fits until it ends, so that a run which is stopped can go on from there."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from foldwise.cache.files import digest
from foldwise.cache.memo import DiskMemo
from foldwise.cache.memory import remembering
from foldwise.errors import FoldwiseError


@contextmanager
def keeping_fits(request: str) -> Iterator[Path | None]:
    """Yields the folder of fits. They say much about the user's rows, so they go when the job ends."""
    folder = user_cache_path("foldwise") / "audits" / digest(ascii((Path.cwd(), request)))[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        yield None
        return
    try:
        with remembering(DiskMemo(folder)):
            yield folder
    except FoldwiseError:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    shutil.rmtree(folder, ignore_errors=True)
