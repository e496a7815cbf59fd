"""Metrics as sums over rows.

Sums add up, so one pass over the predictions scores each fold, each group, all of them pooled, and every
resample of the groups. A score that is undefined comes out as NaN; callers refuse it by name.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from foldwise.errors import FoldwiseError, did_you_mean
from foldwise.evaluation.dataset import Array, Dataset


def totals(
    truth: Array, predicted: Array, n_classes: int, unit: Array | None = None, n_units: int = 1
) -> Array:
    """The sums of each unit, shaped (units, sums). Without units, all rows are one.

    Classes: the rows of each class, then the hits of each class.
    Quantities: rows, Σy, Σy², Σ|error|, Σerror², with y centred to keep its variance exact.
    """
    if unit is None:
        unit = np.zeros(len(truth), dtype=np.intp)
    if n_classes:
        cell, size = unit * n_classes + truth, n_units * n_classes
        counts = [np.bincount(cell, weights, size) for weights in (None, truth == predicted)]
        return np.hstack([count.reshape(n_units, n_classes) for count in counts])
    error, centred = truth - predicted, truth - truth.mean()
    terms = (None, centred, centred**2, np.abs(error), error**2)
    return np.array([np.bincount(unit, term, n_units) for term in terms]).T


def _r2(sums: Array) -> Array:
    spread = sums[..., 2] - sums[..., 1] ** 2 / sums[..., 0]
    return np.where(spread > 1e-12 * sums[..., 2], 1 - sums[..., 4] / spread, np.nan)


def _mae(sums: Array) -> Array:
    return sums[..., 3] / sums[..., 0]


def _rmse(sums: Array) -> Array:
    return np.sqrt(sums[..., 4] / sums[..., 0])


def _accuracy(sums: Array) -> Array:
    rows, hits = np.split(sums, 2, axis=-1)
    return hits.sum(axis=-1) / rows.sum(axis=-1)


def _balanced_accuracy(sums: Array) -> Array:
    rows, hits = np.split(sums, 2, axis=-1)
    return (hits / rows).mean(axis=-1)


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    formula: Callable[[Array], Array]
    for_classes: bool
    sign: int
    """1 where higher is better, -1 where lower is."""

    def score(self, sums: Array) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(self.formula(sums))

    def defined(self, scores: Array, unit: str, remedy: str) -> Array:
        """The scores, or an error that says in how many units they do not exist."""
        if undefined := int(np.isnan(scores).sum()):
            cause = "a class is absent" if self.for_classes else "the target does not vary"
            raise FoldwiseError(
                f"{self.label} is undefined in {undefined} of {scores.size} {unit}, where {cause}. {remedy}"
            )
        return scores


METRICS = {
    metric.name: metric
    for metric in (
        Metric("r2", "R²", _r2, for_classes=False, sign=1),
        Metric("mae", "MAE", _mae, for_classes=False, sign=-1),
        Metric("rmse", "RMSE", _rmse, for_classes=False, sign=-1),
        Metric("accuracy", "Accuracy", _accuracy, for_classes=True, sign=1),
        Metric("balanced_accuracy", "Balanced accuracy", _balanced_accuracy, for_classes=True, sign=1),
    )
}


def metric_for(data: Dataset, name: str | None) -> Metric:
    """The named metric; by default balanced accuracy for classes and R² for quantities."""
    classifies = data.classes is not None
    suited = {key: metric for key, metric in METRICS.items() if metric.for_classes == classifies}
    name = name or ("balanced_accuracy" if classifies else "r2")
    if name not in suited:
        task = "classification" if classifies else "regression"
        raise FoldwiseError(f"'{name}' is no metric for {task}. {did_you_mean(name, suited)}")
    return suited[name]
