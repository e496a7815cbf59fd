"""From a text file or a workbook to a grid of text cells, indexed by line number."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from foldwise.errors import FoldwiseError, did_you_mean
from foldwise.inputs.tables.limits import check_size
from foldwise.inputs.tables.names import name_key

# In order of preference: with decimal commas, a comma splits the rows as evenly as the real separator.
SEPARATORS = "\t;|, "
# A table holds too few letters to tell the other code pages apart.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
HEAD_LINES = 200
BATCH_CELLS = 200_000


@dataclass(frozen=True)
class Grid:
    cells: pd.DataFrame
    counts: pd.DataFrame
    """For each line, how many `fields` it has and how many of them are `filled`."""
    separator: str | None = None
    ends_abruptly: bool = False


def text_grid(path: Path, encoding: str | None = None) -> Grid:
    decoded = from_bytes(path.read_bytes(), cp_isolation=[encoding] if encoding else ENCODINGS).best()
    if decoded is None:
        raise FoldwiseError(
            f"{path.name} is not text in {encoding or 'Unicode or Windows-1252'}. Name its encoding, as in "
            "--encoding cp1251, or save the table as UTF-8 CSV, Excel or Parquet."
        )
    text = str(decoded)
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8")
    head = [line for line in islice(lines, HEAD_LINES) if line.strip()]
    separator = max(SEPARATORS, key=lambda each: _evenness(head, each))
    lines.seek(0)
    rows = _numbered_rows(lines, separator, path.name)
    return Grid(*_stack(rows, path.name), separator, not text.endswith(("\n", "\r")))


def workbook_grid(path: Path, sheet: str | None, column: str | None) -> Grid:
    try:
        with CalamineWorkbook.from_path(path) as book:
            chosen = book.get_sheet_by_name(
                _choose_sheet(book, path.name, sheet, column), load_merged_cells=True
            )
            rows = chosen.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise FoldwiseError(
            f"{path.name} cannot be opened as a workbook ({error}). It may be truncated or protected "
            "by a password: save it again."
        ) from error
    # A subject's name is often merged down over its rows, and stored only in the first.
    for (top, left), (bottom, _) in chosen.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    numbered = ((line, [_cell_text(cell) for cell in row]) for line, row in enumerate(rows, 1))
    return Grid(*_stack(numbered, path.name))


def _evenness(lines: list[str], separator: str) -> float:
    """How many lines this separator cuts into the same number of fields, more than one."""
    try:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return 0
    lines_alike = max((count for width, count in widths.items() if width > 1), default=0)
    # Titles and dates hold spaces too, so a space wins only where nothing else comes close.
    return lines_alike / 4 if separator == " " else lines_alike


def _numbered_rows(lines: Iterator[str], separator: str, file: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise FoldwiseError(
            f"{file}, line {line}: {error}. Look there for a quotation mark that is never closed."
        ) from error


def _stack(rows: Iterator[tuple[int, list[str]]], file: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Packs cells a batch at a time, since a Python string for each takes five times the memory."""
    packed: list[pa.Array] = []
    waiting: list[str] = []
    lines, width = [], 0
    for line, row in rows:
        cells = list(map(str.strip, row))
        waiting += cells
        width = max(width, len(cells))
        lines.append((line, len(cells), len(cells) - cells.count("")))
        if len(waiting) > BATCH_CELLS:
            check_size(file, rows=len(lines), columns=width)
            packed.append(pa.array(waiting, pa.large_string()))
            waiting = []
    check_size(file, rows=len(lines) - HEAD_LINES, columns=width)
    flat = pa.concat_arrays([*packed, pa.array([*waiting, ""], pa.large_string())])
    counts = pd.DataFrame(lines, columns=["line", "fields", "filled"]).set_index("line")
    fields = counts["fields"].to_numpy()
    starts = np.cumsum(fields) - fields
    # A line that ends early gets the empty cell at the very end.
    columns = [flat.take(np.where(place < fields, starts + place, len(flat) - 1)) for place in range(width)]
    grid = pa.table(columns, names=list(map(str, range(width)))).to_pandas()
    return grid.reindex(range(len(counts))).set_axis(counts.index), counts


def _choose_sheet(book: CalamineWorkbook, file: str, sheet: str | None, column: str | None) -> str:
    names = book.sheet_names
    if sheet is not None:
        if sheet not in names:
            raise FoldwiseError(f"{file} has no sheet '{sheet}'. {did_you_mean(sheet, names)}")
        return sheet
    if len(names) == 1:
        return names[0]
    heads = {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=HEAD_LINES)
        for name in names
    }
    filled = sorted((name for name in names if heads[name]), key=lambda name: -len(heads[name]))

    def naming_it(depth: int) -> list[str]:
        keys = {name: {name_key(str(cell)) for row in heads[name][:depth] for cell in row} for name in filled}
        return [name for name in filled if column is None or name_key(column) in keys[name]]

    # A codebook names the column too, but below its own header.
    holding = naming_it(1) or naming_it(HEAD_LINES)
    if len(holding) > 1:
        listed = ", ".join(f"'{name}'" for name in holding)
        raise FoldwiseError(
            f"{file} has several sheets that could be meant: {listed}. Name one with --sheet."
        )
    return (holding or filled or names)[0]


def _cell_text(cell: object) -> str:
    # A workbook stores every number as a float, class labels and identifiers too.
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
