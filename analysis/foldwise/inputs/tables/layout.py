"""Finds the table in a grid: its header, and the titles, units, totals and notes around its rows."""

import re

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from foldwise.errors import FoldwiseError
from foldwise.inputs.tables.dates import DATE
from foldwise.inputs.tables.grid import HEAD_LINES, Grid
from foldwise.inputs.tables.names import name_key
from foldwise.inputs.tables.values import MISSING, NO_NUMBER, Spelling, plain_numbers

NUMBER = re.compile(r"[-+−]?[\d.,\s']*\d([eE][-+]?\d+)?")
MOST_TITLE_LINES = 30
MOST_EXTRA_HEADERS = 4
_NOTHING = re.compile(f"{MISSING}|{NO_NUMBER}", re.IGNORECASE)
_NUMBER_OR_DATE = re.compile(f"{NUMBER.pattern}|{DATE}", re.IGNORECASE)
SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|mean|average|avg|median|sd|std|count|summe|gesamt|somme|totale?|totaal):?",
    re.IGNORECASE,
)


def find_table(grid: Grid, file: str, column: str | None) -> tuple[pd.DataFrame, dict[str, list[int]]]:
    """The data rows under the header as it is written, and the lines that are no data, by reason."""
    fields, filled = grid.counts["fields"], grid.counts["filled"]
    if not filled.any():
        raise FoldwiseError(f"{file} is empty. Export the table again.")
    used = filled.index[filled > 0]
    header_line = _header_line(grid.cells, filled[used[:HEAD_LINES]], file, column)
    header = grid.cells.loc[header_line].tolist()[: fields[header_line]]
    body = _rows(grid.cells, (filled > 0) & (filled.index > header_line))
    skipped = {
        "above the header": used[used < header_line].tolist(),
        "empty": filled.index[(filled == 0) & (filled.index > header_line)].tolist(),
    }
    if body.empty:
        raise FoldwiseError(f"{file} has a header but no rows. Export the table again.")
    if (filled[body.index] > len(header)).any() and (fields[body.index] == len(header) + 1).all():
        header = ["", *header]  # R writes no name above its row names.
    _check_last_line(grid, len(header), file)
    for reason, find in (
        ("a note below the table", lambda rows: _notes(rows, filled)),
        ("a repeat of the header", lambda rows: _repeats(rows, header)),
        ("units or other text below the header", _extra_headers),
        ("a total or other summary", _summaries),
    ):
        if len(body) > 1 and (lines := find(body)):
            skipped[reason], body = lines, _rows(body, ~body.index.isin(lines))
    _check_widths(body, fields[body.index], header, file)
    body = body.iloc[:, : len(header)].set_axis(header, axis=1)
    real = [bool(name) or (body.iloc[:, place] != "").any() for place, name in enumerate(header)]
    return body.loc[:, real], {reason: lines for reason, lines in skipped.items() if lines}


def _rows(cells: pd.DataFrame, wanted: ArrayLike) -> pd.DataFrame:
    """Without a copy, where the rows are adjacent."""
    places = np.flatnonzero(wanted)
    adjacent = len(places) and places[-1] - places[0] == len(places) - 1
    return cells.iloc[places[0] : places[-1] + 1] if adjacent else cells.iloc[places]


def _header_line(cells: pd.DataFrame, filled: pd.Series, file: str, column: str | None) -> int:
    wide = filled.index[filled > filled.median() / 2]
    for line in wide[:MOST_TITLE_LINES]:
        if column is not None and name_key(column) in map(name_key, cells.loc[line]):
            return int(line)
    first = [cell for cell in cells.loc[wide[0]] if cell]
    if sum(bool(NUMBER.fullmatch(cell)) for cell in first) > len(first) / 2:
        raise FoldwiseError(
            f"{file} seems to have no header: line {wide[0]} holds numbers"
            + (f", and no line names '{column}'" if column else "")
            + ". Add a first line that names the columns."
        )
    return int(wide[0])


def _check_last_line(grid: Grid, width: int, file: str) -> None:
    before, last = grid.counts["fields"].iloc[-2:]
    if grid.ends_abruptly and grid.counts["filled"].iloc[-2:].all() and last < width <= before:
        raise FoldwiseError(
            f"{file} ends in the middle of line {grid.counts.index[-1]}, after {last} of {width} fields. "
            "It looks truncated: copy or export it again."
        )


def _check_widths(body: pd.DataFrame, fields: pd.Series, header: list[str], file: str) -> None:
    named = max(place for place, name in enumerate(header, 1) if name)
    overflows = (body.iloc[:, len(header) :] != "").any(axis=1)
    if len(odd := body.index[(fields < named) | overflows]):
        raise FoldwiseError(
            f"{file}, line {odd[0]}: {fields[odd[0]]} fields, but the header has {len(header)}. Look there "
            "for a missing separator, a stray quotation mark, or a separator inside an unquoted value."
        )


def _notes(body: pd.DataFrame, counts: pd.Series) -> list[int]:
    """Lone cells in the first column, after the last real row."""
    lone = (counts[body.index] == 1) & (body.iloc[:, 0] != "")
    return [] if lone.all() else body.index[lone[::-1].cummin()[::-1]].tolist()


def _repeats(body: pd.DataFrame, header: list[str]) -> list[int]:
    place = header.index(max(header))
    alike = body.index[body.iloc[:, place] == header[place]]
    return [line for line in alike if body.loc[line].tolist()[: len(header)] == header]


def _extra_headers(body: pd.DataFrame) -> list[int]:
    """First rows that fit no column: units, or a survey's questions and import codes.

    A cell fits if it is a number or a date above others, or a level that its column repeats.
    """
    head = body.iloc[:100, :200].to_numpy()
    depth = min(MOST_EXTRA_HEADERS, len(head) // 2)
    fits, strangeness = np.zeros(depth, dtype=bool), np.zeros(depth)
    for column in head.T:
        rest = [cell for cell in column[depth:] if not _NOTHING.fullmatch(cell)]
        if not rest:
            continue
        is_measured = all(map(_NUMBER_OR_DATE.fullmatch, rest[:20]))
        has_levels = len(set(rest)) <= len(rest) / 4
        for row, cell in enumerate(column[:depth]):
            if (is_measured or has_levels) and not _NOTHING.fullmatch(cell):
                fits[row] |= bool(_NUMBER_OR_DATE.fullmatch(cell)) if is_measured else cell in rest
                # A level that occurs only once is far less strange than a word above numbers.
                strangeness[row] += 3 if is_measured else 1
    # A row of dashes gives the units of columns that have none.
    ruled = np.array([not "".join(row).strip("-–—") for row in head[:depth]], dtype=bool)
    return body.index[: int(np.cumprod(ruled | (~fits & (strangeness >= 3))).sum())].tolist()


def _summaries(body: pd.DataFrame) -> list[int]:
    """Last rows that open with a word such as "Total", which no row above them holds in that column."""
    lines: list[int] = []
    for line in body.index[:0:-1][:5]:
        row = body.loc[line]
        place = row.index[row != ""][0]
        named = SUMMARY.fullmatch(row[place]) and (body[place] == row[place]).sum() == 1
        if not named and not (line == body.index[-1] and _adds_up(body)):
            break
        lines.insert(0, line)
    return lines


def _adds_up(body: pd.DataFrame) -> bool:
    """Whether the last row is an unlabelled sum of the others."""
    last = pd.to_numeric(body.iloc[-1], errors="coerce").dropna().head(20)
    sums = (_sum(body[place].iloc[:-1]) for place in last.index)
    matches = (np.isclose(total, cell, rtol=1e-4) for total, cell in zip(sums, last, strict=True))
    return len(body) > 10 and bool((last.abs() > 1).any()) and all(matches)


def _sum(cells: pd.Series) -> float:
    numbers = plain_numbers(cells, Spelling("."))
    return float((pd.to_numeric(cells, errors="coerce") if numbers is None else numbers).sum())
