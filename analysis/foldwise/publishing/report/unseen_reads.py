"""What a study may have read unseen: in another process, or with a reader in C or Rust."""

import ast
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from foldwise.cache.files import files_in
from foldwise.publishing.project import PACKAGE

_NATIVE_READERS = (
    *("pyarrow.parquet", "pyarrow.dataset", "pyarrow.csv", "pyarrow.feather", "pyarrow.json", "pyarrow.orc"),
    *("polars", "duckdb", "h5py", "tables", "netCDF4", "pyreadstat", "pyreadr", "pyogrio", "rasterio", "cv2"),
)
_OTHER_PROCESSES = {
    *("Parallel", "ProcessPoolExecutor", "multiprocessing", "loky", "subprocess", "popen", "system"),
    *("dask", "distributed", "ray"),
}
_DATA_FILE = re.compile(
    r"[\w ./-]+\.(csv|tsv|txt|json|parquet|feather|xlsx?|np[yz]|ya?ml|toml|pkl|h5|db|sqlite)"
)


def possible_inputs(sources: Iterable[Path], root: Path) -> list[Path]:
    """Files that the sources name, even if they are absent yet; and folders, if reads can go unseen."""
    code = {path: _nodes(path) for path in sources}
    words = {word for nodes in code.values() for node in nodes for word in _imported_or_called(node)}
    in_other_processes = not words.isdisjoint(_OTHER_PROCESSES)
    modules = _add_imported_modules(code, root / "analysis") if in_other_processes else []
    nodes = [node for nodes in code.values() for node in nodes]
    texts = {text for node in nodes if (text := _text(node)) and text.isprintable() and len(text) < 250}
    data = root / "data"
    found = [root / text for text in texts if os.path.isfile(root / text)]  # noqa: PTH113 - never raises
    found += [folder / text for text in texts if _DATA_FILE.fullmatch(text) for folder in (root, data)]
    found += [path for path in files_in(data) if any(text.endswith(path.name) for text in texts)]
    if in_other_processes or any(name in sys.modules for name in _NATIVE_READERS):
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
    return [*found, *modules]


def _nodes(path: Path) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(path.read_bytes())))
    except (SyntaxError, OSError):  # saved half written: its checksum still has the study run again
        return []


def _imported_or_called(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return [node.func.attr]
    return [word for name in _imported(node) for word in name.split(".")]


def _imported(node: ast.AST) -> list[str]:
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return []
    base = f"{node.module}." if isinstance(node, ast.ImportFrom) and node.module else ""
    return [base + alias.name for alias in node.names]


def _add_imported_modules(code: dict[Path, list[ast.AST]], folder: Path) -> list[Path]:
    """The site's modules that only another process may have imported. They join `code`."""
    waiting, added = list(code), []
    while waiting:
        source = waiting.pop()
        for node in code[source]:
            level = node.level if isinstance(node, ast.ImportFrom) else 0
            for name in _imported(node):
                place = source.parents[level - 1] if level else folder
                for part in name.split("."):
                    place /= part
                    for path in (place.with_suffix(".py"), place / "__init__.py"):
                        if path.is_file() and path not in code and not path.is_relative_to(PACKAGE):
                            code[path] = _nodes(path)
                            waiting.append(path)
                            added.append(path)
    return added


def _text(node: ast.AST) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
