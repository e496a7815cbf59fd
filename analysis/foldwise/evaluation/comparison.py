"""Several models on the same splits, and the simplest one that is about as good as the best."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from foldwise.errors import FoldwiseError, did_you_mean
from foldwise.evaluation.dataset import Array, dataset_for
from foldwise.evaluation.folds import Folds, splits_of
from foldwise.evaluation.intervals import Interval, corrected_error, judged, naive_error, t_interval
from foldwise.evaluation.jackknife import in_words, units_of
from foldwise.evaluation.metrics import Metric, metric_for
from foldwise.evaluation.predictions import Predictions, predict_splits


@dataclass(frozen=True, repr=False)
class Comparison:
    predictions: dict[str, Predictions]
    """By model, simplest first."""
    metric: Metric
    corrected: bool = True
    """Whether the rule uses Nadeau and Bengio's standard error, or SD / √splits."""

    def __repr__(self) -> str:
        return f"Comparison(best={self.best!r}, chosen={self.chosen!r})\n{self.table()}"

    @cached_property
    def scores(self) -> dict[str, Array]:
        """Each model's score on each split."""
        return {name: each.comparable_scores(self.metric) for name, each in self.predictions.items()}

    def mean(self, name: str) -> float:
        return float(self._scores_of(name).mean())

    @property
    def best(self) -> str:
        return max(self.scores, key=lambda name: self.metric.sign * self.mean(name))

    @property
    def standard_error(self) -> float:
        """Of the best model's mean score."""
        scores = self.scores[self.best]
        return corrected_error(scores, self._test_to_train) if self.corrected else naive_error(scores)

    @property
    def threshold(self) -> float:
        return self.mean(self.best) - self.metric.sign * self.standard_error

    @property
    def chosen(self) -> str:
        """The one-standard-error rule: the simplest model within one standard error of the best."""
        threshold = self.threshold
        return next(name for name in self.scores if self.metric.sign * (self.mean(name) - threshold) >= 0)

    @property
    def naive(self) -> Self:
        """The same comparison under the uncorrected standard error."""
        return replace(self, corrected=False)

    def interval(self, name: str) -> Interval:
        """A model's mean score with a corrected 95% interval."""
        return self._corrected_interval(self._scores_of(name))

    def paired(self, name: str, against: str | None = None) -> Interval:
        """`name` minus `against` (by default the best), split by split, with a corrected 95% interval."""
        return self._corrected_interval(self._scores_of(name) - self._scores_of(against or self.best))

    def _corrected_interval(self, scores: Array) -> Interval:
        error, first = corrected_error(scores, self._test_to_train), self._any
        interval = t_interval(float(scores.mean()), error, len(scores) - 1)
        if not error:
            return interval  # such as a model's difference from itself
        return judged(interval, self._span, in_words(units_of(first.data, first.rows)))

    @cached_property
    def _span(self) -> float:
        return self.metric.scale(self._any.tested).span(self.metric.chance(self._any.data))

    @property
    def n_repeats(self) -> int:
        return self._any.n_repeats

    def first_repeats(self, count: int) -> Self:
        """The comparison as it stood after `count` repeats of the k-fold."""
        n_splits = count * len(self._any.splits) // self.n_repeats
        kept = {name: each.only_splits(range(n_splits)) for name, each in self.predictions.items()}
        return replace(self, predictions=kept)

    def table(self) -> pd.DataFrame:
        """A row for each model: mean, SD and pooled score, and its paired difference from the best."""
        rows = {
            name: (
                scores.mean(),
                scores.std(),
                self.predictions[name].pooled(self.metric),
                *self.paired(name)[:3],
            )
            for name, scores in self.scores.items()
        }
        columns = ["mean", "sd", "pooled", "difference", "low", "high"]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("model")

    def _scores_of(self, name: str) -> Array:
        if name not in self.scores:
            raise FoldwiseError(f"No model is named '{name}'. {did_you_mean(name, self.scores)}")
        return self.scores[name]

    @property
    def _any(self) -> Predictions:
        return next(iter(self.predictions.values()))

    @property
    def _test_to_train(self) -> float:
        return self._any.test_to_train


def compare_models(
    models: Mapping[str, Any],
    X: Any,
    y: Any,
    cv: Any = None,
    *,
    groups: Any = None,
    times: Any = None,
    metric: Any = None,
    n_jobs: int | None = -1,
) -> Comparison:
    """Score `models`, given simplest first, on the same splits: by default 10 folds, repeated 5 times.

    With `times`, the default is 5 folds that go forward.
    The default metric is balanced accuracy or MAE, which unlike R² does not depend on a fold's spread.

    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.dummy import DummyRegressor
    >>> from sklearn.linear_model import LinearRegression
    >>> models = {"mean": DummyRegressor(), "line": LinearRegression()}
    >>> compare_models(models, *load_diabetes(return_X_y=True)).chosen
    'line'
    """
    if not isinstance(models, Mapping) or not models:
        raise FoldwiseError("Pass the models as a dictionary from name to estimator, simplest first.")
    data, *others = (dataset_for(model, X, y, groups, times) for model in models.values())
    if any(other.n_classes != data.n_classes for other in others):
        raise FoldwiseError("The models mix classifiers and regressors. Compare models of one kind.")
    scorer = metric_for(data, metric or (None if data.n_classes else "mae"))
    splits = splits_of((Folds(10, n_repeats=5) if times is None else 5) if cv is None else cv, data)
    if len(splits) < 2:
        raise FoldwiseError("One split gives no standard error. Use a cv with at least 2 splits.")
    predictions = {name: predict_splits(model, data, splits, n_jobs, name) for name, model in models.items()}
    return Comparison(predictions, scorer)
