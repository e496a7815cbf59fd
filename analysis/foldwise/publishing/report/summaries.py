"""A table of a statsmodels summary, as a DataFrame."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from foldwise.errors import FoldwiseError
from foldwise.publishing.report.cells import Cell

_NUMBER = re.compile(r"[-+]?\d+(?:\.(\d*))?(e[-+]?\d+)?")
# When the model was fitted is no result, and would differ at every render.
_CLOCK = ("Date", "Time")


def from_summary(table: Any, formats: str | Mapping[Any, str], where: str) -> Any:
    """Numbers with no format keep the digits that statsmodels shows. Other tables pass through."""
    if not type(table).__module__.startswith("statsmodels."):
        return table
    if not isinstance(table, list):
        path = "tables[1]" if hasattr(table, "tables") else "summary().tables[1]"
        raise FoldwiseError(
            f"{where} is a whole statsmodels {type(table).__name__}. "
            f"Pass one table of the summary, such as its .{path}, which holds the coefficients."
        )
    rows = [[cell.data.strip() if isinstance(cell.data, str) else cell.data for cell in row] for row in table]

    def read(value: Any, column: str) -> Any:
        has_format = bool(formats) if isinstance(formats, str) else column in formats
        return _value(value, keep_digits=not has_format)

    if any(cell.datatype == "header" for cell in table[0]):
        names, body = [str(name) for name in rows[0]], rows[1:]
        labelled = len(table) > 1 and table[1][0].datatype == "stub"
        cells = [[read(*each) for each in zip(row, names, strict=False)][labelled:] for row in body]
        index = pd.Index([str(row[0]) for row in body], name=names[0] or None) if labelled else None
        return pd.DataFrame(cells, index, names[labelled:], dtype=object)
    # The other tables set pairs of name and value side by side.
    pairs = [
        (str(row[start]).removesuffix(":"), row[start + 1])
        for start in range(0, len(rows[0]) - 1, 2)
        for row in rows
    ]
    pairs = [(name, read(value, "value")) for name, value in pairs if name not in _CLOCK and (name or value)]
    return pd.DataFrame({"value": [value for _, value in pairs]}, [name for name, _ in pairs], dtype=object)


def _value(value: Any, keep_digits: bool) -> Any:
    if not isinstance(value, str):
        return value
    if value.lstrip("-") in ("nan", "inf"):
        return float(value)
    if not (match := _NUMBER.fullmatch(value)):
        return value
    decimals, exponent = match.groups()
    if decimals is None and not exponent:
        return int(value)
    spec = f".{len(decimals or '')}{'e' if exponent else 'f'}"
    return Cell(float(value), spec) if keep_digits else float(value)
