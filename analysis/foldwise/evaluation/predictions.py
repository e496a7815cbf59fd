"""Out-of-fold predictions, and every score that follows from them without another fit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from foldwise.errors import FoldwiseError
from foldwise.evaluation.answers import Answers, Tested
from foldwise.evaluation.dataset import Array, Dataset, Split, column, dataset_for, encode
from foldwise.evaluation.engine import Engine, execute, warn_of
from foldwise.evaluation.folds import mixes_groups, splits_of, with_implied_times
from foldwise.evaluation.intervals import Interval, no_interval
from foldwise.evaluation.metrics import METRICS, Metric, metric_for
from foldwise.evaluation.ranking import splits_to_rank
from foldwise.evaluation.uncertainty import score_interval


@dataclass(frozen=True, repr=False)
class Predictions:
    """What a model predicted for the test rows of each split.

    Each method's `metric` is a name or a scikit-learn scorer; by default, the one that `cross_predict`
    or `held_out` was given, or else balanced accuracy or R².
    """

    data: Dataset
    splits: list[Split]
    answers: list[Answers]
    metric: Metric
    kept: Array | None = None
    """A mask of the rows that count, if not all do."""

    def __repr__(self) -> str:
        return (
            f"Predictions({len(self.splits)} splits, {self.metric.name}={self.metric.score(self.tested):.3f})"
        )

    def score(self, metric: Any = None) -> float:
        """The score to report. It is the pooled one, but for AUC, which is averaged over the folds."""
        scorer = self.metric_of(metric)
        return self._defined(scorer, scorer.score(self.tested))

    def pooled(self, metric: Any = None) -> float:
        """One score over all the predictions together."""
        scorer = self.metric_of(metric)
        return self._defined(scorer, scorer.pooled(self.tested))

    def chance(self, metric: Any = None) -> float:
        """The score of guessing, on the rows that were tested.

        For sensitivity and the like, the guesses call an event as often as these predictions do.
        """
        tested = replace(self.data, y=self.data.y[self.rows], truth=self.tested.truth)
        return self.metric_of(metric).guessing(self.tested, tested)

    def interval(self, metric: Any = None, *, widened: bool = True) -> Interval:
        """The score with a 95% interval that resamples groups and stretches of time, or else rows."""
        return score_interval(self, self.metric_of(metric), widened)

    def lead(self, metric: Any = None) -> Interval:
        """By how much the score is better than chance."""
        score, chance, sign = self.interval(metric), self.chance(metric), self.metric_of(metric).sign
        if self.metric_of(metric).follows_threshold and self.data.n_classes == 2:
            # Chance moves with the score. What is left is a fixed multiple of balanced accuracy's lead.
            times = 2 * float(np.mean(~self.metric_of(metric).evidence(self.tested)))
            if times:
                both = self.lead("balanced_accuracy")
                scaled = (times * each for each in (both.low, both.high, both.standard_error))
                return Interval(score.estimate - chance, *scaled).doubted(both.doubt)
        low, high = sorted(sign * (end - chance) for end in (score.low, score.high))
        return Interval(sign * (score.estimate - chance), low, high, score.standard_error).doubted(
            score.doubt
        )

    def fold_scores(self, metric: Any = None) -> Array:
        """Each split's own score, as scikit-learn's `cross_val_score` gives it."""
        scorer = self.metric_of(metric)
        return scorer.defined(self._fold_scores(scorer), "folds", "Use the pooled score.")

    def comparable_scores(self, metric: Any = None) -> Array:
        """The fold scores or, where one is undefined, each fold's jackknife share of the pooled score."""
        scorer = self.metric_of(metric)
        if not np.isnan(scores := self._fold_scores(scorer)).any():
            return scores
        without = scorer.without_each(self.tested, self._split_of_entry, len(self.splits))
        scorer.defined(without, "resamples of the folds", "Each class must occur in at least 2 folds.")
        return self.pooled(scorer) + (len(without) - 1) * (without.mean() - without)

    def partition_scores(self, metric: Any = None) -> Array:
        """The score of each repeat of a repeated k-fold."""
        repeats = np.arange(len(self.splits)).reshape(self.n_repeats, -1)
        return np.array([self.only_splits(each).score(metric) for each in repeats])

    def group_scores(self, metric: Any = None) -> pd.Series:
        """Each group's own score. A group's balanced accuracy is over the classes that it holds."""
        if self.data.groups is None or self.data.group_names is None:
            raise FoldwiseError("These predictions have no groups. Pass groups= to score each one.")
        scorer = self.metric_of(metric)
        present, group = np.unique(self.data.groups[self.rows], return_inverse=True)
        if scorer is METRICS["balanced_accuracy"]:
            hits = pd.Series(self.tested.truth == self.tested.answers.predicted)
            scores = hits.groupby([group, self.tested.truth]).mean().groupby(level=0).mean().to_numpy()
        else:
            remedy = f"Score the groups by '{'accuracy' if self.data.n_classes else 'mae'}'."
            scores = scorer.defined(scorer.of_each(self.tested, group, len(present)), "groups", remedy)
        return pd.Series(scores, index=self.data.group_names[present], name=scorer.name)

    def by(self, levels: Any, metric: Any = None) -> pd.DataFrame:
        """For each level of a column, such as a site: its size, and its score with an interval."""
        scorer, data = self.metric_of(metric), self.data
        names, codes = encode(levels, "levels", len(data))
        table = {}
        for code in np.unique(codes[self.rows]):
            part = self.where(codes == code)
            rows = np.unique(part.rows)
            scorable = not np.isnan(scorer.score(part.tested))
            score = (
                part.interval(scorer) if scorable else no_interval(np.nan, f"no score, as {scorer.obstacle}")
            )
            units = len(rows if data.groups is None else np.unique(data.groups[rows]))
            events = int(data.truth[rows].sum()) if data.n_classes == 2 else None
            table[code] = (len(rows), units, events, *score[:3], score.doubt)
        columns = ["rows", "units", "events", "score", "low", "high", "doubt"]
        return pd.DataFrame(table.values(), pd.Index(names[list(table)], name="level"), columns)

    def fold_contents(self, kinds: Any = None) -> pd.DataFrame:
        """How many test rows of each kind (by default, of each label) every fold holds."""
        kind = np.asarray(self.data.y if kinds is None else kinds)[self.rows]
        counts = pd.crosstab(self._split_of_entry + 1, kind, rownames=["fold"], colnames=[""])
        return counts[pd.unique(kind)]

    def fold_spreads(self) -> Array:
        """The standard deviation of the target in each test fold."""
        return np.array([self.data.truth[test].std() for _, test in self.splits])

    def at_threshold(self, threshold: float) -> Self:
        """The same probabilities, with the positive class predicted wherever it reaches the threshold."""
        if self.data.n_classes != 2 or not self.has_probabilities:
            raise FoldwiseError("A threshold needs two classes, and a model that gives probabilities.")
        if not 0 <= threshold <= 1:
            raise FoldwiseError(f"The threshold is {threshold}, but a probability lies between 0 and 1.")
        answers = [
            replace(each, predicted=(given[:, 1] >= threshold).astype(np.intp))
            for each, given in zip(self.answers, self.probabilities or (), strict=True)
        ]
        return replace(self, answers=answers)

    def where(self, mask: Any) -> Self:
        """The same predictions, scored only on the rows for which `mask` is true."""
        kept = column(mask, "The mask", len(self.data)).astype(bool)
        if not kept[self.rows].any():
            raise FoldwiseError("The mask keeps none of the rows that were tested.")
        return replace(self, kept=kept if self.kept is None else kept & self.kept)

    def resampling(self, groups: Any = None, times: Any = None) -> Self:
        """The same predictions, with intervals that resample these units, whatever the splits did."""
        return replace(self, data=self.data.with_units(groups, times))

    def only_splits(self, numbers: Iterable[int]) -> Self:
        numbers = list(numbers)
        return replace(
            self, splits=[self.splits[i] for i in numbers], answers=[self.answers[i] for i in numbers]
        )

    @staticmethod
    def joined(parts: Sequence["Predictions"]) -> "Predictions":
        """All the splits of several sets of predictions for the same rows."""
        splits = [split for part in parts for split in part.splits]
        return replace(parts[0], splits=splits, answers=[each for part in parts for each in part.answers])

    @cached_property
    def featureless(self) -> Self:
        """What a model that ignores the features predicts on the same splits."""
        truth = self.data.truth
        answers = [
            Answers.featureless(self.data, truth[train] if len(train) else truth, len(test))
            for train, test in self.splits
        ]
        return replace(self, answers=answers)

    def metric_of(self, metric: Any) -> Metric:
        return self.metric if metric is None else metric_for(self.data, metric)

    def supports(self, metric: Any) -> bool:
        """Whether these predictions hold what the metric needs, such as probabilities."""
        suited = (
            not isinstance(metric, str)
            or metric not in METRICS
            or METRICS[metric].for_classes == bool(self.data.n_classes)
        )
        return suited and self.metric_of(metric).can_score(self.tested.answers)

    @property
    def predicted(self) -> list[Array]:
        """For each split: floats, or codes into `data.classes`."""
        return [each.predicted for each in self.answers]

    @property
    def probabilities(self) -> list[Array] | None:
        """For each split, with a column for each of `data.classes`."""
        return _if_all([each.probabilities for each in self.answers])

    @property
    def decisions(self) -> list[Array] | None:
        return _if_all([each.decisions for each in self.answers])

    @property
    def has_probabilities(self) -> bool:
        return self.probabilities is not None

    @property
    def notes(self) -> tuple[str, ...]:
        """A sentence for each part of the model whose inner splits could not keep groups whole."""
        return self.tested.answers.notes

    @property
    def n_repeats(self) -> int:
        """How many whole partitions the splits make; 1 if they are not partitions."""
        times = np.bincount(self._all_rows)
        most = int(times.max())
        return most if times.min() == most and len(self.splits) % most == 0 else 1

    @property
    def test_to_train(self) -> float:
        return len(self._all_rows) / sum(len(train) for train, _ in self.splits)

    @property
    def widening(self) -> float:
        """Resampling fixed predictions misses that each group also trained the other folds' models.

        This is Nadeau and Bengio's factor for one partition: 1.5 for five folds.
        """
        trained = np.mean([len(train) for train, _ in self.splits])
        return float(np.sqrt(1 + np.count_nonzero(np.bincount(self._all_rows)) / trained)) if trained else 1.0

    @cached_property
    def rows(self) -> Array:
        """The row of each entry of `tested`."""
        return np.concatenate(self._tests)

    @cached_property
    def tested(self) -> Tested:
        answers = Answers.joined(self.answers)
        if self.kept is not None:
            answers = answers.take(self.kept[self._all_rows])
        split = splits_to_rank(self.data, [test for test in self._tests if len(test)])
        return Tested(self.data.truth[self.rows], answers, self.data.classes, split)

    @cached_property
    def _tests(self) -> list[Array]:
        return [test if self.kept is None else test[self.kept[test]] for _, test in self.splits]

    @cached_property
    def _all_rows(self) -> Array:
        return np.concatenate([test for _, test in self.splits])

    @cached_property
    def _split_of_entry(self) -> Array:
        return np.repeat(np.arange(len(self.splits)), [len(test) for test in self._tests])

    def _fold_scores(self, scorer: Metric) -> Array:
        return scorer.of_each(self.tested, self._split_of_entry, len(self.splits))

    @staticmethod
    def _defined(scorer: Metric, score: float) -> float:
        if np.isnan(score):
            raise FoldwiseError(
                f"{scorer.label} is undefined for these test rows, because {scorer.obstacle}."
            )
        return score


def _if_all(arrays: list[Array | None]) -> list[Array] | None:
    present = [each for each in arrays if each is not None]
    return present if len(present) == len(arrays) else None


@dataclass(frozen=True)
class _PredictSplits:
    engine: Engine
    splits: list[Split]

    def __call__(self, items: range) -> list[Answers]:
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
    answers = execute(
        _PredictSplits(engine, splits), len(splits), n_jobs, f"Fitting {engine.name}", engine.suits_threads
    )
    warn_of(note for each in answers for note in each.notes)
    return Predictions(with_implied_times(data, splits), splits, answers, metric_for(data))


def cross_predict(
    model: Any,
    X: Any,
    y: Any,
    cv: Any = 5,
    *,
    groups: Any = None,
    times: Any = None,
    metric: Any = None,
    n_jobs: int | None = -1,
) -> Predictions:
    """Fit `model` on each split's training rows and keep what it predicts for the test rows.

    `cv` is a number of folds, `Folds`, a scikit-learn splitter, or pairs of row numbers. A number means
    shuffled folds or, with `times`, folds that go forward. With `groups`, no group is ever on both sides.

    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> round(cross_predict(LinearRegression(), *load_diabetes(return_X_y=True)).score(), 1)
    0.5
    """
    data = dataset_for(model, X, y, groups, times)
    scorer = metric_for(data, metric)
    return replace(predict_splits(model, data, splits_of(cv, data), n_jobs), metric=scorer)
