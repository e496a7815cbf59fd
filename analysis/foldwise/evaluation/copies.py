"""Finds rows that are copies of one another, as oversampling or a careless join leaves them."""

from typing import Any

import numpy as np
import pandas as pd

from foldwise.evaluation.dataset import Array, Dataset

_FEWEST_COPIES = 0.02
# With fewer distinct rows than this share, rows repeat because the features have few values.
_FEWEST_DISTINCT = 0.1
# Of how often rows with the same features would differ in their label by chance.
_MOST_DISAGREEING = 0.1


def copies_in(data: Dataset) -> Array | None:
    """A code for each row, if enough rows repeat another's features, and nearly all of them its label."""
    codes = _same_features(data)
    if codes is None:
        return None
    if data.groups is not None:
        # A person's repeated rows must not vouch for two people who merely look alike.
        within = _refined(codes, data.groups)
        first = np.unique(within, return_index=True)[1]
        if _are_copies(codes[first], data.truth[first]):
            return codes
        codes = within
    return codes if _are_copies(codes, data.truth) else None


def _same_features(data: Dataset) -> Array | None:
    X: Any = data.X.reshape(len(data), -1) if isinstance(data.X, np.ndarray) else data.X
    if not isinstance(X, np.ndarray | pd.DataFrame):
        return None
    codes = np.zeros(len(data), dtype=np.intp)
    for index in range(X.shape[1]):
        try:
            codes = _refined(codes, X[:, index] if isinstance(X, np.ndarray) else X.iloc[:, index])
        except TypeError:
            return None  # cells that cannot be compared, such as lists
        if not _repeats(codes):
            return None
    return codes


def _are_copies(codes: Array, truth: Array) -> bool:
    if not (repeats := _repeats(codes)) or codes.max() < _FEWEST_DISTINCT * len(codes):
        return False
    shares = np.unique(truth, return_counts=True)[1] / len(truth)
    disagreeing = _refined(codes, truth).max() - codes.max()
    return bool(disagreeing <= _MOST_DISAGREEING * repeats * (1 - (shares**2).sum()))


def _repeats(codes: Array) -> int:
    """How many rows repeat an earlier one; 0 if too few do to matter."""
    repeats = len(codes) - int(codes.max()) - 1
    return repeats if repeats >= max(2, _FEWEST_COPIES * len(codes)) else 0


def _refined(codes: Array, values: Any) -> Array:
    return pd.factorize(codes * len(codes) + pd.factorize(values, use_na_sentinel=False)[0])[0]
