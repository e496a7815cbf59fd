"""A subject that hides at the start of each row's own name, as in sub07_trial3.wav."""

import re

import pandas as pd
from pandas.api import types

from foldwise.auditing.data.identifiers import MIN_LEVELS
from foldwise.auditing.finding import literal

_DERIVED = re.compile(r"first (?:part|(\d) parts) of (.*)", re.S)
_SEPARATOR = r"[-_/ .]"


def shared_prefix(names: pd.Series) -> pd.Series | None:
    """The shortest start of the names that marks out several groups of rows, named for how it was cut."""
    if not types.is_string_dtype(names.dtype) or names.isna().any():
        return None
    parts = names.str.split(_SEPARATOR, regex=True, n=5)
    for count in range(1, min(5, parts.str.len().min())):
        prefix = parts.str[:count].str.join("_")
        if prefix.nunique() >= MIN_LEVELS:
            numbered = parts.str[count - 1].str.contains(r"\d").all()
            cut = f"{count} parts" if count > 1 else "part"
            repeats = prefix.value_counts().median() >= 2
            return prefix.rename(f"first {cut} of {names.name}") if numbered and repeats else None
    return None


def group_code(name: str) -> str:
    """Python that gives the groups from the user's `table`."""
    if derived := _DERIVED.fullmatch(name):
        return f'table[{literal(derived[2])}].str.split("{_SEPARATOR}").str[:{derived[1] or 1}].str.join("_")'
    return f"table[{literal(name)}]"
