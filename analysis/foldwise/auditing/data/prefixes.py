"""A unit that hides at the start of each row's own name, as in sub07_trial3.wav."""

import pandas as pd

from foldwise.auditing.data.dataset import Column
from foldwise.auditing.data.units import FEW

SEPARATOR = r"[-_/ .]"


def shared_prefix(names: pd.Series) -> Column | None:
    """The shortest start of the names that marks out several groups of rows."""
    if names.isna().any():
        return None
    parts = names.str.split(SEPARATOR, regex=True, n=5)
    for count in range(1, min(5, parts.str.len().min())):
        prefix = parts.str[:count].str.join("_")
        if prefix.nunique() >= FEW:
            numbered = (parts.str[count - 1].str.contains(r"\d") & prefix.str.contains(r"[^\W\d_]")).all()
            if not numbered or prefix.value_counts().median() < 2:
                return None
            name = f"first {f'{count} parts' if count > 1 else 'part'} of {names.name}"
            column = Column.of(name, prefix, evidence="several rows' names start alike")
            return column._replace(start_of=(str(names.name), count))
    return None
