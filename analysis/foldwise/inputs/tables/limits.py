"""The largest table that is read."""

from foldwise.errors import FoldwiseError

MAX_BYTES = 1_000_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 25_000
MAX_CELLS = 50_000_000


def check_size(name: str, *, rows: int = 0, columns: int = 0, size: int = 0) -> None:
    for count, limit, unit, remedy in (
        (size, MAX_BYTES, "bytes", "Audit a sample of its rows"),
        (rows, MAX_ROWS, "rows", "Audit a sample of its rows"),
        (columns, MAX_COLUMNS, "columns", "Save only the columns that the model uses"),
        (rows * columns, MAX_CELLS, "cells", "Audit a sample of its rows"),
    ):
        if count > limit:
            raise FoldwiseError(f"{name} has more than the limit of {limit:,} {unit}. {remedy}.")
