"""The Quarto extension and theme live in the package; a render copies them into the site."""

from pathlib import Path

from foldwise.cache.files import files_in, write_if_changed
from foldwise.cache.reads import PACKAGE

_SOURCE = PACKAGE / "publishing" / "site" / "extension"


def extension_of(root: Path) -> Path:
    return root / "_extensions" / "foldwise"


def install_extension(root: Path) -> None:
    for path in files_in(_SOURCE):
        write_if_changed(extension_of(root) / path.relative_to(_SOURCE), path.read_bytes())
