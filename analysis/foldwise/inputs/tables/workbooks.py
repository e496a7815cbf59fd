"""From a sheet of an Excel or OpenDocument workbook to a grid."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile
from zlib import error as InflateError

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from foldwise.errors import FoldwiseError, did_you_mean
from foldwise.inputs.tables.extents import check_loaded_sheet, check_sheet, check_workbook
from foldwise.inputs.tables.grid import HEAD_LINES, Grid, Rows, lay_out
from foldwise.inputs.tables.names import name_key

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def workbook_grid(path: Path, sheet: str | None, column: str | None) -> Grid:
    has_merges = path.suffix.lower() != ".ods"  # The reader cannot tell those of OpenDocument.
    try:
        check_workbook(path)
        with CalamineWorkbook.from_path(path) as book:

            @cache
            def load(name: str) -> CalamineSheet:
                check_sheet(path, name)
                loaded = book.get_sheet_by_name(name, load_merged_cells=has_merges)
                check_loaded_sheet(path, name, loaded.end)
                return loaded

            chosen = load(_choose_sheet(book.sheet_names, load, path.name, sheet, column))
            rows = chosen.to_python(skip_empty_area=False)
            merged = chosen.merged_cell_ranges if has_merges else ()
    except (CalamineError, BadZipFile, InflateError, ParseError) as error:
        raise FoldwiseError(
            f"{path.name} cannot be opened as a workbook ({error}). It may be truncated, protected by a "
            "password, or another kind of file with this ending. Open it and save it again."
        ) from error
    # A subject's name is often merged down over its rows, and stored only in the first.
    for (top, left), (bottom, _) in merged or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    # A workbook stores every number as a float, class labels and identifiers too.
    texts = (
        [repr(cell).removesuffix(".0") if type(cell) is float else str(cell) for cell in row] for row in rows
    )
    return Grid(*lay_out(Rows.pack(texts, path.name), np.arange(1, len(rows) + 1)))


def _choose_sheet(
    names: list[str], load: Callable[[str], CalamineSheet], file: str, sheet: str | None, column: str | None
) -> str:
    if sheet is not None:
        if sheet not in names:
            raise FoldwiseError(f"{file} has no sheet '{sheet}'. {did_you_mean(sheet, names)}")
        return sheet
    if len(names) == 1:
        return names[0]
    heads = {name: load(name).to_python(nrows=HEAD_LINES) for name in names}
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
