"""Arrays as scikit-learn takes them, turned into one table whose columns the options can name."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from foldwise.errors import FoldwiseError

# The options that may hold a value for each row, and what their column is then called.
COLUMNS = {"target": "y", "groups": "groups", "fold": "fold", "by": "subgroup", "predictions": "prediction"}


def holds_values(option: str, value: Any) -> bool:
    if option == "predictions" and isinstance(value, list | tuple):
        return not all(isinstance(each, str) for each in value)
    return option in COLUMNS and not isinstance(value, str | int)


def is_matrix(data: Any) -> bool:
    return isinstance(data, np.ndarray | list) or sparse.issparse(data)


def as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    values = X.toarray() if sparse.issparse(X) else np.asarray(X)
    if values.ndim != 2:
        raise FoldwiseError(
            f"X has the shape {values.shape}. Give a row for each sample and a column for each feature, or "
            "give trials of a signal as (X, y, metadata)."
        )
    return pd.DataFrame(values).infer_objects().add_prefix("x")


def as_column(y: Any, X: Any) -> Any:
    if np.shape(y) != np.shape(X)[:1]:
        raise FoldwiseError(
            f"The test pair has X of the shape {np.shape(X)}, but y of the shape {np.shape(y)}."
        )
    return np.asarray(y)


def with_values(frame: pd.DataFrame, options: dict[str, Any]) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The frame with a column for each option that holds values, and the options that name those columns."""
    frame, named = frame.copy(deep=False), dict(options)
    for option in (each for each, value in options.items() if holds_values(each, value)):
        values, names = np.asarray(options[option]), []
        most = np.inf if option == "predictions" else 1
        if values.ndim not in (1, 2) or len(values) != len(frame) or values.size > most * len(frame):
            raise FoldwiseError(
                f"{option} has the shape {values.shape}, but there are {len(frame):,} rows. Give one value "
                "for each row."
            )
        own_name = getattr(options[option], "name", None)
        for place, column in enumerate(values.reshape(len(frame), -1).T):
            name = own_name if isinstance(own_name, str) else COLUMNS[option]
            name += f" {chr(ord('a') + place % 26) * (1 + place // 26)}" * (values.size > len(frame))
            while name in frame and not (option != "target" and frame[name].tolist() == column.tolist()):
                name += " given"
            frame[name] = column
            names.append(name)
        named[option] = tuple(names) if option == "predictions" else names[0]
    return frame, named
