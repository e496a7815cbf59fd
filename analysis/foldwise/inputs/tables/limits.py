"""The largest table that is read."""

from foldwise.errors import FoldwiseError

MAX_BYTES = 1_000_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 25_000
MAX_CELLS = 50_000_000


def check_size(name: str, *, rows: int = 0, columns: int = 0, size: int = 0, unpacked: int = 0) -> None:
    fewer_rows, fewer_columns = "Save a sample of its rows", "Save only the columns that the model uses"
    for count, limit, unit, remedy in (
        (size, MAX_BYTES, "bytes", fewer_rows),
        (
            unpacked,
            MAX_BYTES,
            "bytes once it is unpacked",
            f"{fewer_rows}, or leave out columns of long text",
        ),
        (rows, MAX_ROWS, "rows", fewer_rows),
        (columns, MAX_COLUMNS, "columns", fewer_columns),
        (rows * columns, MAX_CELLS, "cells", fewer_rows),
    ):
        if count > limit:
            raise FoldwiseError(f"{name} has more than the limit of {limit:,} {unit}. {remedy}.")
