"""Tables as people save them: CSV, TSV, Excel and Parquet, or a data frame."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types
from pyarrow import parquet

from foldwise.errors import FoldwiseError
from foldwise.inputs.tables.cells import text_grid, workbook_grid
from foldwise.inputs.tables.layout import find_table
from foldwise.inputs.tables.limits import check_size
from foldwise.inputs.tables.names import find_column, tidy_names
from foldwise.inputs.tables.values import (
    Spelling,
    decimal_mark,
    merge_spellings,
    plain_numbers,
    plain_text,
    read_values,
)

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
DECIMAL_MARKS = {"point": ".", "comma": ","}


@dataclass(frozen=True)
class Table:
    """Cells as they were saved, indexed by their line or row, counted from 1.

    A column is typed when it is asked for, so that a slip in a column that nobody uses stops nothing.
    """

    name: str
    cells: pd.DataFrame
    spelling: Spelling = field(default_factory=Spelling)
    row_word: str = "row"
    skipped: dict[str, list[int]] = field(default_factory=dict)

    def find(self, name: str) -> str:
        return find_column(name, self.cells.columns)

    def text(self, name: str) -> pd.Series:
        """The column as categories, whatever it holds: right for identifiers."""
        return merge_spellings(plain_text(self.cells[name]))

    def values(self, name: str) -> pd.Series:
        """The column as floats, dates or categories. Infinities count as missing."""
        cells = self.cells[name]
        if types.is_datetime64_any_dtype(cells):
            return pd.to_datetime(cells, utc=True).dt.tz_localize(None)
        if types.is_timedelta64_dtype(cells):
            return cells.dt.total_seconds()
        if types.is_numeric_dtype(cells) and not types.is_bool_dtype(cells):
            numbers = cells.astype(float)
            return numbers.mask(np.isinf(numbers))
        if isinstance(cells.dtype, pd.CategoricalDtype):
            return self.text(name)
        if (numbers := plain_numbers(cells, self.spelling)) is not None:
            return numbers
        values = read_values(plain_text(cells), self.spelling, f"{self.name}, {self.row_word}")
        return merge_spellings(values) if types.is_string_dtype(values) else values


def read_table(
    path: Path,
    *,
    column: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Reads a table. `column` is a name that the header must hold, which tells it from a title above it."""
    try:
        check_size(path.name, size=path.stat().st_size)
        if path.suffix.lower() in PARQUET:
            return frame_table(_read_parquet(path), path.name, decimal=decimal, dates=dates)
        grid = (
            workbook_grid(path, sheet, column)
            if path.suffix.lower() in WORKBOOKS
            else text_grid(path, encoding)
        )
    except OSError as error:
        raise FoldwiseError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from error
    cells, skipped = find_table(grid, path.name, column)
    check_size(path.name, rows=len(cells))
    sample = pd.Series(cells.iloc[:1000, :200].to_numpy().ravel(), dtype="str")
    mark = DECIMAL_MARKS[decimal] if decimal else decimal_mark(sample)
    spelling = Spelling(mark, dates, usually_points=grid.separator != ";")
    return Table(path.name, cells, spelling, "line" if grid.separator else "row", skipped)


def frame_table(
    frame: pd.DataFrame, name: str, *, decimal: str | None = None, dates: str | None = None
) -> Table:
    check_size(name, rows=len(frame), columns=frame.shape[1])
    # A named index often holds the subject or the date.
    if levels := [level for level in frame.index.names if level is not None and level not in frame.columns]:
        frame = frame.reset_index(levels)
    elif isinstance(frame.index, pd.DatetimeIndex):
        frame = frame.reset_index(names="time index")
    if frame.empty:
        raise FoldwiseError(f"{name} is empty. Give a table with rows and columns.")
    cells = frame.set_axis(tidy_names(frame.columns, name), axis=1).set_axis(range(1, len(frame) + 1))
    return Table(name, cells, Spelling(DECIMAL_MARKS.get(decimal or ""), dates))


def _read_parquet(path: Path) -> pd.DataFrame:
    try:
        shape = parquet.read_metadata(path)
        check_size(path.name, rows=shape.num_rows, columns=shape.num_columns)
        return pd.read_parquet(path)
    except pa.ArrowException as error:
        raise FoldwiseError(
            f"{path.name} is not a whole Parquet file. It may be empty or truncated: copy or export it again."
        ) from error
