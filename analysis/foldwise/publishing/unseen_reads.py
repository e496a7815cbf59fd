"""What a study may have read without Python seeing it: readers in C or Rust raise no audit event."""

import ast
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from foldwise.publishing.storage import files_in

_NATIVE_READERS = (
    *("pyarrow.parquet", "pyarrow.dataset", "pyarrow.csv", "pyarrow.feather", "pyarrow.json", "pyarrow.orc"),
    *("polars", "duckdb", "h5py", "tables", "netCDF4", "pyreadstat", "pyreadr", "pyogrio", "rasterio", "cv2"),
)
_DATA_FILE = re.compile(
    r"[\w ./-]+\.(csv|tsv|txt|json|parquet|feather|xlsx?|np[yz]|ya?ml|toml|pkl|h5|db|sqlite)"
)


def possible_inputs(sources: Iterable[Path], root: Path) -> list[Path]:
    """Files that the sources name, even if they are absent yet; and folders, if a native reader is in use."""
    nodes = [node for path in sources for node in ast.walk(ast.parse(path.read_bytes()))]
    texts = {text for node in nodes if (text := _text(node)) and text.isprintable() and len(text) < 250}
    data = root / "data"
    found = [root / text for text in texts if os.path.isfile(root / text)]  # noqa: PTH113 - never raises
    found += [folder / text for text in texts if _DATA_FILE.fullmatch(text) for folder in (root, data)]
    found += [path for path in files_in(data) if any(text.endswith(path.name) for text in texts)]
    if any(name in sys.modules for name in _NATIVE_READERS):
        # For a path that is put together, as in f"runs/{year}.parquet", its folder stands in.
        starts = (_text(node.values[0]) for node in nodes if isinstance(node, ast.JoinedStr) and node.values)
        folders = {(root / text).resolve() for text in texts | {start.rpartition("/")[0] for start in starts}}
        code_and_pages = (root / "analysis", root / "posts")
        found += [
            data,
            *(
                each
                for each in folders
                if each.is_dir() and not root.is_relative_to(each) and each not in code_and_pages
            ),
        ]
    return found


def _text(node: ast.AST) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
