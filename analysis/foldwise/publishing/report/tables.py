"""A pandas table as plain data, and as CSV that a spreadsheet will not run."""

import csv
import io
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from foldwise.cache.files import Json
from foldwise.errors import FoldwiseError, did_you_mean
from foldwise.publishing.report.cells import is_missing, published
from foldwise.publishing.report.summaries import from_summary

MOST_CELLS = 100_000


def table_record(table: Any, formats: str | Mapping[Any, str], missing: str | None, where: str) -> Json:
    """Columns, exact rows and written rows. The first `labels` columns come from the index."""
    frame, n_labels = _flat(from_summary(table, formats, where), where)
    if frame.size > MOST_CELLS:
        raise FoldwiseError(f"{where} has {frame.size:,} cells; a page holds {MOST_CELLS:,}. Summarise it.")
    names = list(frame.columns)
    if isinstance(formats, str):
        specs = ["s"] * n_labels + [formats] * (len(names) - n_labels)
    else:
        by_name = {_name(column): spec for column, spec in formats.items()}
        for unknown in by_name.keys() - set(names):
            raise FoldwiseError(
                f"{where} has no column '{unknown}' to format. {did_you_mean(unknown, names)}"
            )
        specs = [by_name.get(name, "s" * (at < n_labels)) for at, name in enumerate(names)]

    def cell(value: Any, row: int, column: int) -> tuple[Any, str]:
        if is_missing(value):
            if missing is None:
                raise FoldwiseError(
                    f"{where} has NaN in row {row + 1}, column '{names[column]}'. "
                    'Find its cause or, if the gap is meant, pass missing="–".'
                )
            return None, missing
        return published(value, specs[column], f"{where}, row {row + 1}, column '{names[column]}',")

    cells = [
        [cell(value, row, column) for column, value in enumerate(values)]
        for row, values in enumerate(_rows(frame))
    ]
    return {
        "columns": names,
        "labels": n_labels,
        "rows": [[exact for exact, _ in row] for row in cells],
        "text": [[text for _, text in row] for row in cells],
    }


def table_csv(table: Any, where: str) -> str:
    frame, _ = _flat(table, where)
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerows([_inert(value) for value in row] for row in (frame.columns, *_rows(frame)))
    return output.getvalue()


def _inert(value: Any) -> Any:
    if is_missing(value):
        return ""
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + value
    return value


def _rows(frame: pd.DataFrame) -> Iterable[tuple[Any, ...]]:
    return frame.itertuples(index=False, name=None)


def _flat(table: Any, where: str) -> tuple[pd.DataFrame, int]:
    if not isinstance(table, pd.DataFrame | pd.Series):
        raise FoldwiseError(f"{where} is a {type(table).__name__}. Pass a pandas DataFrame or Series.")
    counts_rows = _counts_rows(table)
    if isinstance(table, pd.Series):
        table = table.to_frame(name="value" if table.name is None else table.name)
    names = [_name(column) for column in table.columns]
    if counts_rows:
        return table.set_axis(names, axis=1), 0
    labels = pd.DataFrame(
        {level: table.index.get_level_values(level) for level in range(table.index.nlevels)}
    )
    frame = pd.concat([labels, table.set_axis(names, axis=1).reset_index(drop=True)], axis=1)
    return frame.set_axis([*map(_name, table.index.names), *names], axis=1), labels.shape[1]


def _counts_rows(table: pd.DataFrame | pd.Series) -> bool:
    """Whether the index is pandas' own row count, which says nothing, even once it is sorted or filtered."""
    index = table.index
    if index.names != [None] or not pd.api.types.is_integer_dtype(index):
        return index.empty
    if table.ndim == 1:  # the counts of classes 0 and 1 need their labels
        return index.equals(pd.RangeIndex(len(index)))
    # Where no column of text can name the rows, the numbers may be all that does. Years name them anyway.
    has_names = any(pd.api.types.is_string_dtype(kind) or kind == "category" for kind in table.dtypes)
    are_years = index.min() >= 1800 and index.max() <= 2100
    return (has_names and not are_years) or index.sort_values().equals(pd.RangeIndex(len(index)))


def _name(label: Any) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    return " · ".join(str(part) for part in parts if part is not None and part != "")
