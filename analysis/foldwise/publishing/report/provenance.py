"""What a study was run with: checksums of its code and data, and the versions of its libraries."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from foldwise.cache.files import Json, digest, file_digest, files_in, portable_digest
from foldwise.cache.keys import libraries_of
from foldwise.cache.reads import PACKAGE, Reads, is_library
from foldwise.publishing.project import shown

_LARGE_BYTES = 4_000_000


def authors_modules() -> set[Path]:
    files = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    return {Path(file) for file in files if isinstance(file, str) and not is_library(file)}


def provenance_of(reads: Reads, root: Path) -> Json:
    """A folder of data gets one checksum, as does all outside the site: file names can identify people."""
    folders = sorted(folder for folder in reads.listed if root in folder.parents)

    def name(path: Path) -> str:
        return shown(path, root) if path.is_relative_to(root) else "(outside the site)"

    def name_of_data(path: Path) -> str:
        return name(next((folder for folder in folders if path.is_relative_to(folder)), path))

    ours = _checksums((path for path in files_in(PACKAGE) if path.suffix == ".py"), lambda _: "foldwise")
    return {
        "code": _checksums(authors_modules(), name) | ours,
        "data": _checksums(reads.files, name_of_data),
        "libraries": {"Python": sys.version.split()[0]} | libraries_of(list(sys.modules)),
    }


def _checksums(paths: Iterable[Path], name: Callable[[Path], str]) -> dict[str, str]:
    found: dict[str, list[str]] = {}
    for path in sorted(path for path in paths if path.is_file()):
        is_large = path.stat().st_size > _LARGE_BYTES
        found.setdefault(name(path), []).append(
            str(file_digest(path)) if is_large else portable_digest(path.read_bytes())
        )
    return {key: each[0] if len(each) == 1 else digest(*sorted(each)) for key, each in found.items()}
