"""Out-of-fold predictions, and every score that follows from them without another fit."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from foldwise.errors import FoldwiseError
from foldwise.evaluation.dataset import Array, Dataset, Split, dataset_for
from foldwise.evaluation.engine import Engine, execute
from foldwise.evaluation.folds import mixes_groups, splits_of
from foldwise.evaluation.intervals import Interval, jackknife_error, score_interval
from foldwise.evaluation.metrics import metric_for, totals


@dataclass(frozen=True, repr=False)
class Predictions:
    """What a model predicted for the test rows of each split.

    `metric` is r2, mae, rmse, accuracy or balanced_accuracy; by default R² or balanced accuracy.
    """

    data: Dataset
    splits: list[Split]
    predicted: list[Array]
    """For each split: floats, or codes into `data.classes`."""

    def __repr__(self) -> str:
        return f"Predictions({len(self.splits)} splits, pooled={self.pooled():.3f})"

    def pooled(self, metric: str | None = None) -> float:
        """One score over all the predictions together."""
        scorer = metric_for(self.data, metric)
        score = scorer.score(self._split_totals.sum(axis=0))
        return float(scorer.defined(score, "pooled test sets", "Use splits that test every row."))

    def fold_scores(self, metric: str | None = None) -> Array:
        """Each split's own score, as scikit-learn's `cross_val_score` gives it."""
        scorer = metric_for(self.data, metric)
        return scorer.defined(scorer.score(self._split_totals), "folds", "Use the pooled score.")

    def comparable_scores(self, metric: str | None = None) -> Array:
        """The fold scores or, where one is undefined, each fold's jackknife share of the pooled score."""
        scorer = metric_for(self.data, metric)
        scores = scorer.score(self._split_totals)
        if not np.isnan(scores).any():
            return scores
        without = self._left_out(self._split_totals, metric, "folds")
        return self.pooled(metric) + (len(without) - 1) * (without.mean() - without)

    def partition_scores(self, metric: str | None = None) -> Array:
        """The pooled score of each repeat of a repeated k-fold."""
        sums = self._split_totals.reshape(self.n_repeats, -1, self._split_totals.shape[1]).sum(axis=1)
        scorer = metric_for(self.data, metric)
        return scorer.defined(scorer.score(sums), "partitions", "Use splits that test every row.")

    def group_scores(self, metric: str | None = None) -> pd.Series:
        """Each group's own score. A group's balanced accuracy is over the classes that it holds."""
        if self.data.groups is None or self.data.group_names is None:
            raise FoldwiseError("These predictions have no groups. Pass groups= to score each one.")
        scorer, sums = metric_for(self.data, metric), self._unit_totals
        if scorer.name == "balanced_accuracy":
            rows, hits = np.split(sums, 2, axis=1)
            scores = (hits / rows.clip(min=1)).sum(axis=1) / (rows > 0).sum(axis=1)
        else:
            scores = scorer.defined(scorer.score(sums), "groups", "Score the groups by 'mae'.")
        names = self.data.group_names[np.unique(self.data.groups[self._tested])]
        return pd.Series(scores, index=names, name=scorer.name)

    def interval(self, metric: str | None = None, *, widened: bool = True) -> Interval:
        """The pooled score with a 95% interval that resamples groups, or rows where there are none."""
        left_out = self.left_out_scores(metric)
        error = jackknife_error(left_out) * (self.widening if widened else 1)
        return score_interval(metric_for(self.data, metric), self.pooled(metric), error, len(left_out))

    def left_out_scores(self, metric: str | None = None) -> Array:
        """The pooled score with each group (or row) left out in turn."""
        return self._left_out(self._unit_totals, metric, "rows" if self.data.groups is None else "groups")

    def fold_contents(self, kinds: Any = None) -> pd.DataFrame:
        """How many test rows of each kind (by default, of each label) every fold holds."""
        kind = np.asarray(self.data.y if kinds is None else kinds)[self._tested]
        counts = pd.crosstab(self._split_of_prediction + 1, kind, rownames=["fold"], colnames=[""])
        return counts[pd.unique(kind)]

    def fold_spreads(self) -> Array:
        """The standard deviation of the target in each test fold."""
        return np.array([self.data.truth[test].std() for _, test in self.splits])

    def first_splits(self, count: int) -> Self:
        return replace(self, splits=self.splits[:count], predicted=self.predicted[:count])

    @property
    def n_repeats(self) -> int:
        """How many whole partitions the splits make; 1 if they are not partitions."""
        times = np.bincount(self._tested)
        most = int(times.max())
        return most if times.min() == most and len(self.splits) % most == 0 else 1

    @property
    def test_to_train(self) -> float:
        return len(self._tested) / sum(len(train) for train, _ in self.splits)

    @property
    def widening(self) -> float:
        """Resampling fixed predictions misses that each group also trained the other folds' models.

        This is Nadeau and Bengio's factor for one partition: 1.5 for five folds.
        """
        trained = np.mean([len(train) for train, _ in self.splits])
        return float(np.sqrt(1 + np.count_nonzero(np.bincount(self._tested)) / trained))

    def _left_out(self, sums: Array, metric: str | None, unit: str) -> Array:
        scorer = metric_for(self.data, metric)
        remedy = f"The labels must vary across several {unit}, with each class in at least 2."
        return scorer.defined(scorer.score(sums.sum(axis=0) - sums), f"resamples of the {unit}", remedy)

    def _totals_by(self, unit: Array) -> Array:
        truth, predicted = self.data.truth[self._tested], np.concatenate(self.predicted)
        return totals(truth, predicted, self.data.n_classes, unit, int(unit.max()) + 1)

    @cached_property
    def _tested(self) -> Array:
        return np.concatenate([test for _, test in self.splits])

    @cached_property
    def _split_of_prediction(self) -> Array:
        return np.repeat(np.arange(len(self.splits)), [len(test) for _, test in self.splits])

    @cached_property
    def _split_totals(self) -> Array:
        return self._totals_by(self._split_of_prediction)

    @cached_property
    def _unit_totals(self) -> Array:
        units = self._tested if self.data.groups is None else self.data.groups[self._tested]
        return self._totals_by(np.unique(units, return_inverse=True)[1])


@dataclass(frozen=True)
class _PredictSplits:
    engine: Engine
    splits: list[Split]

    def __call__(self, items: range) -> list[Array]:
        return [self.engine.predict(self.splits[item], check=item == 0) for item in items]


def predict_splits(
    model: Any, data: Dataset, splits: list[Split], n_jobs: int | None, name: str | None = None
) -> Predictions:
    if mixes_groups(splits, data):
        raise FoldwiseError(
            "cv puts a group on both sides of a split. Pass a number of folds or a splitter that keeps "
            "groups whole, such as GroupKFold; or leave out groups= to split rows at random."
        )
    engine = Engine.of(model, data, name)
    predicted = execute(_PredictSplits(engine, splits), len(splits), n_jobs, f"Fitting {engine.name}")
    return Predictions(data, splits, predicted)


def cross_predict(
    model: Any, X: Any, y: Any, cv: Any = 5, *, groups: Any = None, n_jobs: int | None = -1
) -> Predictions:
    """Fit `model` on each split's training rows and keep what it predicts for the test rows.

    `cv` is a number of shuffled folds, `Folds`, a scikit-learn splitter, or pairs of row numbers.
    With `groups`, no group is ever on both sides, in the inner folds of a self-tuning model either.

    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> round(cross_predict(LinearRegression(), *load_diabetes(return_X_y=True)).pooled(), 1)
    0.5
    """
    data = dataset_for(model, X, y, groups)
    return predict_splits(model, data, splits_of(cv, data), n_jobs)
