"""A text file or a sheet as a grid of text cells, before anyone knows where its table is."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute

from foldwise.inputs.tables.limits import check_size

HEAD_LINES = 200
_BATCH_CELLS = 200_000

Counts = NDArray[np.int64]


class Rows(NamedTuple):
    """Rows of any lengths, stored by column. A row that ends early has empty cells."""

    columns: list[pa.Array]
    fields: Counts

    @classmethod
    def pack(cls, rows: Iterable[list[str]], file: str) -> "Rows":
        """Packs a batch at a time, since a Python string for each cell takes five times the memory."""
        batches, waiting, lengths, width = [], [], [], 0
        for row in rows:
            waiting += row
            lengths.append(len(row))
            width = max(width, len(row))
            if len(waiting) > _BATCH_CELLS:
                check_size(file, rows=len(lengths) - HEAD_LINES, columns=width)
                batches.append(pa.array(waiting, pa.large_string()))
                waiting = []
        check_size(file, rows=len(lengths) - HEAD_LINES, columns=width)
        cells = pa.concat_arrays([*batches, pa.array([*waiting, ""], pa.large_string())])
        fields = np.array(lengths, dtype=np.int64)
        starts = np.cumsum(fields) - fields
        places = (np.where(place < fields, starts + place, len(cells) - 1) for place in range(width))
        return cls([cells.take(each) for each in places], fields)

    def with_rows(self, other: "Rows", places: Counts, file: str) -> "Rows":
        """The other's rows are put among these, so that they end up at `places`."""
        count, width = len(self.fields), max(len(self.columns), len(other.columns))
        check_size(file, rows=count + len(places) - HEAD_LINES, columns=width)
        order = np.insert(np.arange(count), places - np.arange(len(places)), count + np.arange(len(places)))
        pairs = zip(self._widened(width), other._widened(width), strict=True)
        columns = [pa.concat_arrays(pair).take(order) for pair in pairs]
        return Rows(columns, np.concatenate([self.fields, other.fields])[order])

    def _widened(self, width: int) -> list[pa.Array]:
        empty = pa.repeat(pa.scalar("", pa.large_string()), len(self.fields))
        return self.columns + [empty] * (width - len(self.columns))


@dataclass(frozen=True)
class Grid:
    cells: pd.DataFrame
    """Indexed by line number."""
    counts: pd.DataFrame
    """For each line, how many `fields` it has and how many of them are `filled`."""
    separator: str | None = None
    ends_abruptly: bool = False
    notes: list[str] = field(default_factory=list)


def lay_out(rows: Rows, lines: Counts) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A grid's cells and counts."""
    columns, filled = {}, np.zeros(len(lines), dtype=np.int64)
    for place, column in enumerate(rows.columns):
        # As signed bytes, white space and all that is not ASCII lie at or below a space.
        may_have_spaces = np.frombuffer(column.buffers()[2], np.int8).min(initial=127) <= ord(" ")
        columns[str(place)] = trimmed = compute.utf8_trim_whitespace(column) if may_have_spaces else column
        filled += np.asarray(compute.binary_length(trimmed)) > 0
    grid = pa.table(columns).to_pandas().set_axis(lines) if columns else pd.DataFrame(index=lines)
    return grid, pd.DataFrame({"fields": rows.fields, "filled": filled}, index=lines)
