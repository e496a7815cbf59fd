"""The Quarto extension and theme live in the package; a render copies them into the site."""

from functools import cache
from pathlib import Path

from foldwise.cache.files import files_digest, files_in, write_if_changed
from foldwise.publishing.project import PACKAGE

_SOURCE = PACKAGE / "publishing" / "site" / "extension"


def extension_of(root: Path) -> Path:
    return root / "_extensions" / "foldwise"


def install_extension(root: Path) -> None:
    for path in files_in(_SOURCE):
        write_if_changed(extension_of(root) / path.relative_to(_SOURCE), path.read_bytes())


@cache
def publishing_digest() -> str:
    """Changes with the code, templates and theme that turn results into pages."""
    return files_digest(files_in(PACKAGE / "publishing"))
