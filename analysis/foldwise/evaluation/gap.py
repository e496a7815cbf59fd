"""What a random split adds to a score when rows come in groups."""

from dataclasses import dataclass, replace
from typing import Any

from foldwise.errors import FoldwiseError
from foldwise.evaluation.dataset import dataset_for
from foldwise.evaluation.folds import Folds
from foldwise.evaluation.intervals import Interval, jackknife_error, t_interval
from foldwise.evaluation.metrics import Metric, metric_for
from foldwise.evaluation.predictions import Predictions, predict_splits


@dataclass(frozen=True, repr=False)
class GroupGap:
    random: Predictions
    grouped: Predictions
    metric: Metric

    def __repr__(self) -> str:
        return (
            f"GroupGap(random={self.random_score:.3f}, grouped={self.grouped_score:.3f}, gap={self.gap:.3f})"
        )

    @property
    def random_score(self) -> float:
        return self.random.pooled(self.metric.name)

    @property
    def grouped_score(self) -> float:
        return self.grouped.pooled(self.metric.name)

    @property
    def gap(self) -> float:
        """By how much the random split looks better; positive for a leak, whatever the metric."""
        return self.metric.sign * (self.random_score - self.grouped_score)

    def interval(self, *, widened: bool = True) -> Interval:
        """The gap with a 95% interval. Each group is left out of both scores at once."""
        name = self.metric.name
        gaps = self.random.left_out_scores(name) - self.grouped.left_out_scores(name)
        error = jackknife_error(gaps) * (self.grouped.widening if widened else 1)
        return t_interval(self.gap, error, len(gaps) - 1)


def group_gap(
    model: Any,
    X: Any,
    y: Any,
    groups: Any,
    *,
    n_folds: int = 5,
    n_repeats: int = 10,
    metric: str | None = None,
    seed: int = 0,
    n_jobs: int | None = -1,
) -> GroupGap:
    """Score `model` with rows split at random and with whole groups held out, over repeated partitions.

    >>> import numpy as np
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> person = np.repeat(np.arange(20), 10)
    >>> group_gap(KNeighborsClassifier(), person[:, None], person % 2, person).gap > 0.4
    True
    """
    if groups is None:
        raise FoldwiseError("group_gap needs groups: the person, patient or site that each row belongs to.")
    data = dataset_for(model, X, y, groups)
    scorer = metric_for(data, metric)
    grouped_splits = Folds(n_folds, n_repeats, seed).of(data)
    # The same number of folds on both sides, so that both train on as many rows.
    rows = data.without_groups()
    random_splits = Folds(len(grouped_splits) // n_repeats, n_repeats, seed).of(rows)
    random = predict_splits(model, rows, random_splits, n_jobs)
    return GroupGap(replace(random, data=data), predict_splits(model, data, grouped_splits, n_jobs), scorer)
