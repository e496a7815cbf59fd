"""Finds rows that are copies of one another, as oversampling or a careless join leaves them."""

from typing import Any

import numpy as np
import pandas as pd

from foldwise.evaluation.dataset import Array, Dataset

_FEWEST_COPIES = 0.02
# With fewer distinct rows than this share, rows repeat because the features have few values.
_FEWEST_DISTINCT = 0.1
_MOST_DISAGREEING = 0.05


def copies_in(data: Dataset) -> Array | None:
    """A code for each row, if enough rows repeat another's features, and nearly all of them its label."""
    X: Any = data.X.reshape(len(data), -1) if isinstance(data.X, np.ndarray) else data.X
    if not isinstance(X, np.ndarray | pd.DataFrame):
        return None
    codes = np.zeros(len(data), dtype=np.intp)
    for index in range(X.shape[1]):
        try:
            codes = _refined(codes, X[:, index] if isinstance(X, np.ndarray) else X.iloc[:, index])
        except TypeError:
            return None  # cells that cannot be compared, such as lists
        if (repeats := len(data) - codes.max() - 1) < max(2, _FEWEST_COPIES * len(data)):
            return None
    if not X.shape[1] or codes.max() < _FEWEST_DISTINCT * len(data):
        return None
    return codes if _refined(codes, data.truth).max() - codes.max() <= _MOST_DISAGREEING * repeats else None


def _refined(codes: Array, values: Any) -> Array:
    return pd.factorize(codes * len(codes) + pd.factorize(values, use_na_sentinel=False)[0])[0]
