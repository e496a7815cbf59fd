"""Gets a fitted model's labels, probabilities and decision values, in the classes of the whole data set."""

from copy import deepcopy
from typing import Any

import numpy as np

from foldwise.evaluation.answers import Answers
from foldwise.evaluation.dataset import Array, Dataset
from foldwise.evaluation.estimators import PREDICT_THE_LIKELIEST, is_one_of
from foldwise.evaluation.metric import DECISIONS, PROBABILITIES

_METHODS = {PROBABILITIES: "predict_proba", DECISIONS: "decision_function"}
# What a class gets from a model that never saw it.
_UNSEEN = {PROBABILITIES: 0.0, DECISIONS: float(np.finfo(np.float32).min)}


def ask(model: Any, X: Any, n_rows: int, data: Dataset, learnt: Array, wanted: tuple[str, ...]) -> Answers:
    """`learnt` are the rows whose labels the model was trained on."""
    if data.classes is None:
        predicted = np.asarray(model.predict(X)).reshape(n_rows)
        if not np.isfinite(predicted).all():
            raise ValueError("it predicted NaN or infinity")
        return Answers(predicted.astype(float, copy=False))
    found: dict[str, Array] = {}
    fault = ""
    for kind in wanted:
        if hasattr(model, method := _METHODS[kind]):
            try:
                # On a copy, since a step may change its input in place.
                found[kind] = _aligned(model, getattr(model, method)(deepcopy(X)), kind, data, learnt)
            except Exception as error:
                # The labels may be all that is needed. A metric that needs more shows this error.
                fault = fault or f"The model's {method} failed: {type(error).__name__}: {error}"
    if PROBABILITIES in found and is_one_of(model, PREDICT_THE_LIKELIEST):
        predicted = found[PROBABILITIES].argmax(axis=1)
    else:
        predicted = _codes(np.asarray(model.predict(X)).reshape(n_rows), data.classes)
    return Answers(predicted, found.get(PROBABILITIES), found.get(DECISIONS), fault)


def _aligned(model: Any, given: Any, kind: str, data: Dataset, learnt: Array) -> Array:
    assert data.classes is not None
    values = np.asarray(given)
    known = getattr(model, "classes_", None)
    seen = np.unique(data.truth[learnt]) if known is None else _codes(np.asarray(known), data.classes)
    if len(seen) == 2 and values.size == len(values):
        values = np.column_stack([(1 if kind == PROBABILITIES else 0) - values, values])
    by_pair = len(seen) > 2 and kind == DECISIONS and getattr(model, "decision_function_shape", "") == "ovo"
    if values.shape[1:] != seen.shape or by_pair:
        raise ValueError("it did not give one column for each class")
    if not np.isfinite(values).all():
        raise ValueError("it gave NaN or infinity")
    aligned = np.full((len(values), data.n_classes), _UNSEEN[kind], np.result_type(values, np.float32))
    aligned[:, seen] = values
    return aligned


def _codes(labels: Array, classes: Array) -> Array:
    codes = np.searchsorted(classes, labels).clip(max=len(classes) - 1)
    if (classes[codes] != labels).any():
        raise ValueError("it predicted values that are not among the classes of y")
    return codes
