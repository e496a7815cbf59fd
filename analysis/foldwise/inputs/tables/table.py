"""A table from a file or a data frame, whose columns are typed when they are asked for."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api import types

from foldwise.errors import FoldwiseError
from foldwise.inputs.tables import parquet, statistical, workbooks
from foldwise.inputs.tables.dates import counted_dates, placeholders
from foldwise.inputs.tables.delimited import text_grid
from foldwise.inputs.tables.layout import find_table
from foldwise.inputs.tables.limits import check_size
from foldwise.inputs.tables.names import find_column, tidy_names
from foldwise.inputs.tables.values import (
    LARGEST,
    Spelling,
    are_plain_words,
    check_magnitude,
    decimal_mark,
    merge_spellings,
    plain_numbers,
    plain_text,
    read_values,
)

DECIMAL_MARKS = {"point": ".", "comma": ","}


@dataclass(frozen=True)
class Table:
    """Cells as they were saved, indexed by their line or row, counted from 1.

    A column is typed when it is asked for, so that a slip in a column that nobody uses stops nothing.

    Attributes:
        skipped: The lines that hold no data, by reason.
        notes: What the user should know of how the table was read. Reading a column can add to them.
            They name no file and quote no cell, so they are safe to publish.
        codes: The numbers behind each column of value labels.
    """

    name: str
    cells: pd.DataFrame
    spelling: Spelling = field(default_factory=Spelling)
    row_word: str = "row"
    skipped: dict[str, list[int]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    codes: dict[str, pd.Series] = field(default_factory=dict)

    def find(self, name: str) -> str:
        return find_column(name, self.cells.columns)

    def text(self, name: str) -> pd.Series:
        """The column as categories, whatever it holds: right for identifiers."""
        return self._by_distinct_cell(name, lambda text, counts: text)

    def values(self, name: str) -> pd.Series:
        """The column as floats, dates or categories. Infinities count as missing."""
        values = self._typed(name)
        if values.dtype == float and (dates := counted_dates(values, name)) is not None:
            self._note(f"The numbers in '{name}' were read as dates.")
            values = dates
        if values.dtype == float:
            if (
                np.fmax.reduce(values.to_numpy(), initial=0) > LARGEST
                and self.text(name).dropna().str.isdigit().all()
            ):
                return self.text(name)  # Only an identifier is written out in so many digits.
            check_magnitude(values, f"{self.name}, {self.row_word}")
        elif types.is_datetime64_any_dtype(values) and (far := placeholders(values)).any():
            self._note(
                f"In '{name}', dates such as 9999-12-31 that stand for no date count as missing values."
            )
            return values.mask(far)
        return values

    def quantity(self, name: str) -> pd.Series:
        """As `values`, for a column that must have an order: value labels give way to their codes."""
        return self.codes[name].astype(float) if name in self.codes else self.values(name)

    def _typed(self, name: str) -> pd.Series:
        cells = self.cells[name]
        if types.is_datetime64_any_dtype(cells):
            return (
                cells
                if cells.dtype.kind == "M" and isinstance(cells.dtype, np.dtype)
                else pd.to_datetime(cells, utc=True).dt.tz_localize(None)
            )
        if types.is_timedelta64_dtype(cells):
            return cells.dt.total_seconds()
        if types.is_numeric_dtype(cells) and not types.is_bool_dtype(cells):
            numbers = cells.astype(float)
            return numbers.mask(infinite) if (infinite := np.isinf(numbers.to_numpy())).any() else numbers
        if isinstance(cells.dtype, pd.CategoricalDtype):
            return self.text(name)
        if are_plain_words(cells):
            return cells
        if (numbers := plain_numbers(cells, self.spelling)) is not None:
            return numbers
        where = f"{self.name}, {self.row_word}"
        return self._by_distinct_cell(
            name, lambda text, counts: read_values(text, counts, self.spelling, where)
        )

    def _by_distinct_cell(self, name: str, read: Callable[[pd.Series, pd.Series], pd.Series]) -> pd.Series:
        """Reads each distinct cell once, since a long column of text seldom has many."""
        cells = self.cells[name]
        if cells.dtype == object:
            cells = plain_text(cells)
        codes = pd.factorize(cells, use_na_sentinel=False)[0]
        # Codes are given in the order of first appearance.
        distinct = cells.iloc[np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))]
        counts = pd.Series(np.bincount(codes), distinct.index)
        values = read(plain_text(distinct), counts)
        if types.is_string_dtype(values):
            merged = merge_spellings(values, counts)
            if merged is not values and merged.nunique() < values.nunique():
                self._note(f"In '{name}', values that differ only in case or a final full stop are merged.")
            values = merged
        return pd.Series(values.array.take(codes), cells.index, name=name)

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)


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
    suffix = path.suffix.lower()
    try:
        check_size(path.name, size=path.stat().st_size)
        if not path.stat().st_size:
            raise FoldwiseError(f"{path.name} is empty. Export the table again.")
        if suffix in parquet.SUFFIXES or suffix in statistical.PROGRAMS:
            return _typed_table(path, encoding, decimal, dates)
        is_workbook = suffix in workbooks.SUFFIXES
        grid = workbooks.workbook_grid(path, sheet, column) if is_workbook else text_grid(path, encoding)
    except OSError as error:
        raise FoldwiseError(f"Cannot read {path}: {error.strerror or error}.") from error
    cells, skipped = find_table(grid, path.name, column)
    check_size(path.name, rows=len(cells))
    names, notes = tidy_names(cells.columns)
    sample = pd.concat([cells.iloc[:300, place] for place in range(min(len(names), 200))], ignore_index=True)
    mark = DECIMAL_MARKS[decimal] if decimal else decimal_mark(sample)
    spelling = Spelling(mark, dates, usually_points=grid.separator != ";")
    row_word = "row" if is_workbook else "line"
    return Table(path.name, cells.set_axis(names, axis=1), spelling, row_word, skipped, grid.notes + notes)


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
    names, notes = tidy_names(frame.columns)
    cells = frame.set_axis(names, axis=1).set_axis(range(1, len(frame) + 1))
    return Table(name, cells, Spelling(DECIMAL_MARKS.get(decimal or ""), dates), notes=notes)


def _typed_table(path: Path, encoding: str | None, decimal: str | None, dates: str | None) -> Table:
    """From a format that stores each column's type, and so has nothing around its table."""
    codes: dict[str, pd.Series] = {}
    if path.suffix.lower() in parquet.SUFFIXES:
        frame, notes = parquet.parquet_frame(path)
    else:
        frame, codes, notes = statistical.statistical_frame(path, encoding)
    table = frame_table(frame, path.name, decimal=decimal, dates=dates)
    codes = {name: numbers.set_axis(table.cells.index) for name, numbers in codes.items()}
    return replace(table, notes=notes + table.notes, codes=codes)
