"""Predictions that were made elsewhere, ready to be scored like the engine's own."""

from typing import Any

import numpy as np
import pandas as pd

from foldwise.errors import FoldwiseError
from foldwise.evaluation.answers import Answers
from foldwise.evaluation.dataset import Array, Dataset, column, encode, labelled
from foldwise.evaluation.metrics import metric_for
from foldwise.evaluation.predictions import Predictions

# Probabilities that were saved with two decimals may be off by this much each.
_ROUNDING = 0.005
# Each fold lists its training rows, and this many take 1 GB.
_MOST_FOLDS_TIMES_ROWS = 250_000_000


def held_out(
    y: Any,
    *,
    labels: Any = None,
    quantities: Any = None,
    probabilities: Any = None,
    classes: Any = None,
    groups: Any = None,
    times: Any = None,
    folds: Any = None,
    metric: Any = None,
) -> Predictions:
    """Score your own held-out `labels`, `quantities` or `probabilities` against `y`. Nothing is fitted.

    `probabilities` has a column for each of `classes`, which are by default the sorted values of `y`.
    One column is the probability of the last of two classes. `folds` gives each row's fold, if the
    predictions were cross-validated; without it, they are taken to come from one fitted model.

    >>> held_out([0, 0, 1, 1], probabilities=[0.1, 0.6, 0.4, 0.9]).score("roc_auc")
    0.75
    """
    if (quantities is None) == (labels is None and probabilities is None):
        raise FoldwiseError("Pass the predictions either as quantities=, or as labels= or probabilities=.")
    data = labelled(None, column(y, "y", len(y)), quantities is None).with_units(groups, times)
    if quantities is not None:
        answers = Answers(_numbers(column(quantities, "quantities", len(data)), "quantities"))
    else:
        chances = None if probabilities is None else _probabilities(probabilities, classes, data)
        if labels is not None:
            answers = Answers(_codes(column(labels, "labels", len(data)), "labels", data), chances)
        else:
            assert chances is not None
            answers = Answers(chances.argmax(axis=1), chances)
    rows = np.arange(len(data))
    if folds is None:
        return Predictions(data, [(rows[:0], rows)], [answers], metric_for(data, metric))
    names, fold = encode(folds, "folds", len(data))
    if len(names) > (most := _MOST_FOLDS_TIMES_ROWS // len(data)):
        raise FoldwiseError(
            f"folds has {len(names):,} different values, but for {len(data):,} rows the limit is {most:,}."
        )
    rows = rows.astype(np.int32)
    splits = [(rows[fold != each], np.flatnonzero(fold == each)) for each in range(len(names))]
    return Predictions(data, splits, [answers.take(test) for _, test in splits], metric_for(data, metric))


def _probabilities(given: Any, classes: Any, data: Dataset) -> Array:
    values = _numbers(given, "probabilities")
    values = values[:, None] if values.ndim == 1 else values
    if values.ndim != 2 or len(values) != len(data):
        raise FoldwiseError(f"probabilities has shape {values.shape}, but y has {len(data)} rows.")
    if outside := int(((values < 0) | (values > 1)).any(axis=1).sum()):
        raise FoldwiseError(
            f"Probabilities lie between 0 and 1, but in {outside:,} rows these do not: they run from "
            f"{values.min():g} to {values.max():g}. Convert percentages or log-odds first."
        )
    if values.shape[1] == 1 and data.n_classes == 2:
        values = np.hstack([1 - values, values])
    if values.shape[1] != data.n_classes:
        raise FoldwiseError(
            f"y has {data.n_classes} classes, but there are probabilities for {values.shape[1]}. "
            "Give one column for each class."
        )
    if off := int((np.abs(values.sum(axis=1) - 1) > _ROUNDING * data.n_classes + 1e-9).sum()):
        raise FoldwiseError(f"The probabilities of the classes do not add up to 1 in {off:,} rows.")
    if classes is None:
        return values
    order = _codes(np.asarray(classes), "classes", data)
    if sorted(order) != list(range(data.n_classes)):
        raise FoldwiseError(f"classes must name each of the {data.n_classes} classes of y once.")
    return values[:, np.argsort(order)]


def _numbers(given: Any, name: str) -> Array:
    try:
        values = np.asarray(given, dtype=float)
    except (ValueError, TypeError) as error:
        raise FoldwiseError(f"{name} must all be numbers: {error}") from error
    if bad := int((~np.isfinite(values)).sum()):
        raise FoldwiseError(f"{name} holds {bad:,} missing or infinite values. Leave those rows out.")
    return values


def _codes(values: Array, name: str, data: Dataset) -> Array:
    assert data.classes is not None
    codes = pd.Index(data.classes.tolist(), dtype=object).get_indexer(pd.Index(values.tolist(), dtype=object))
    if (codes < 0).any() and values.dtype.kind in "biuf" and data.classes.dtype.kind in "biuf":
        codes = pd.Index(data.classes.astype(float)).get_indexer(values.astype(float))
    if (codes < 0).any():
        raise FoldwiseError(f"{name} holds '{values[codes < 0][0]}', which is not one of the classes in y.")
    return codes
