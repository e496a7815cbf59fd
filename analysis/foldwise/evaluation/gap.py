"""What a careless way of splitting adds to a score."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import stdtr

from foldwise.errors import FoldwiseError
from foldwise.evaluation.dataset import Array, Dataset, Split, dataset_for
from foldwise.evaluation.folds import Folds, forward_folds, without_copies
from foldwise.evaluation.intervals import Interval, judged, no_interval, t_interval
from foldwise.evaluation.jackknife import Spread, Units, in_words, spread_of, units_of
from foldwise.evaluation.metrics import Metric, metric_for
from foldwise.evaluation.predictions import Predictions, predict_splits
from foldwise.evaluation.uncertainty import left_out_scores, undefined_resample


class Gap:
    """How much better `easy` predictions look than `hard` ones. Intervals resample the units of `hard`."""

    def __init__(self, easy: Predictions, hard: Predictions, metric: Any = None) -> None:
        self.metric: Metric = hard.metric_of(metric)
        self.easy, self.hard = easy, hard

    def __repr__(self) -> str:
        return f"Gap(easy={self.easy_score:.3f}, hard={self.hard_score:.3f}, gap={self.gap:.3f})"

    @cached_property
    def easy_score(self) -> float:
        return self.easy.score(self.metric)

    @cached_property
    def hard_score(self) -> float:
        return self.hard.score(self.metric)

    @property
    def gap(self) -> float:
        """What the model gains, beyond `featureless`. It is positive for a leak, whatever the metric."""
        return self._difference - self.featureless

    @cached_property
    def featureless(self) -> float:
        """The part of the difference in scores that a model that ignores the features also shows.

        Such a model loses under `hard` because the test folds differ in their mean label. Only the share of
        those differences that the real model leaves unexplained counts, or a trend in the labels would excuse
        any leak.
        """
        if abs(self._featureless_difference) < 1e-12:
            return 0.0
        own, all_of_it = (_between_folds(side, self.hard) for side in (self.easy, self.easy.featureless))
        share = own / all_of_it if own < all_of_it else 1
        low, high = sorted((0.0, self._difference))
        return float(np.clip(share * self._featureless_difference, low, high))

    def interval(self, *, widened: bool = True) -> Interval:
        """The gap with a 95% interval. Each unit is left out of both scores at once."""
        spread, ways = self._spread(self.hard.data, widened)
        if np.isnan(spread.error):
            return no_interval(self.gap, undefined_resample(self.metric, ways))
        scale, (gap, low, high, error) = self.metric.scale(self.hard.tested), t_interval(self.gap, *spread)
        if not scale.is_share:
            # A study that misses the rare large errors understates both the gap and its standard error.
            high += high - gap
        span = scale.span(self.metric.chance(self.hard.data))
        return judged(Interval(gap, low, high, error), span, in_words(ways))

    @property
    def p_value(self) -> float:
        """One-sided, against no gap. It resamples rows, which are independent if nothing leaks."""
        error, freedom = self.row_spread
        return (
            1.0
            if np.isnan(error) or self.gap <= 1e-12
            else float(stdtr(freedom, -self.gap / max(error, 1e-12)))
        )

    @cached_property
    def row_spread(self) -> Spread:
        """The gap's standard error if rows are independent."""
        return self._spread(self.hard.data.with_units(), widened=True)[0]

    @cached_property
    def _difference(self) -> float:
        return self.metric.sign * (self.easy_score - self.hard_score)

    @cached_property
    def _featureless_difference(self) -> float:
        easy, hard = (self.metric.score(side.featureless.tested) for side in (self.easy, self.hard))
        return float(np.nan_to_num(self.metric.sign * (easy - hard)))

    def _spread(self, data: Dataset, widened: bool) -> tuple[Spread, list[Units]]:
        widening = self.hard.widening if widened else 1
        if not np.array_equal(self.easy.data.truth, data.truth):
            # Other rows, as after oversampling, so the two errors cannot be paired.
            ways = units_of(data, self.hard.rows, self.metric)
            own = units_of(self.easy.data, self.easy.rows, self.metric)
            return spread_of(self._left_out(self.easy, own) + self._left_out(self.hard, ways), widening), ways
        ways = units_of(data, np.concatenate([self.easy.rows, self.hard.rows]), self.metric)
        pairs = zip(self._left_out(self.easy, ways), self._left_out(self.hard, ways), strict=True)
        return spread_of([easy - hard for easy, hard in pairs], widening), ways

    def _left_out(self, side: Predictions, ways: list[Units]) -> list[Array]:
        scores = left_out_scores(side, self.metric, ways)
        if abs(self.featureless) < 1e-12:
            return scores
        share = self.featureless / self._featureless_difference
        guesses = left_out_scores(side.featureless, self.metric, ways)
        return [own - share * guess for own, guess in zip(scores, guesses, strict=True)]


def _between_folds(easy: Predictions, hard: Predictions) -> float:
    """How much the mean error of `easy` varies between the test folds of `hard`."""
    if not np.array_equal(easy.data.truth, hard.data.truth):
        return 0.0
    truth, answers = easy.tested.truth, easy.tested.answers
    errors = [truth - answers.predicted]
    if easy.data.n_classes:
        given = answers.probabilities
        errors = [
            1.0 * (truth == each) - (answers.predicted == each if given is None else given[:, each])
            for each in easy.tested.events
        ]
    by_row = np.array([np.bincount(easy.rows, each, len(easy.data)) for each in (None, *errors)])
    by_fold = np.array([by_row[:, test].sum(axis=1) for _, test in hard.splits])
    by_fold = by_fold[by_fold[:, 0] > 0]
    if len(by_fold) < 2:
        return 0.0
    sizes, sums = by_fold[:, :1], by_fold[:, 1:]
    return float((sizes * (sums / sizes - sums.sum(axis=0) / sizes.sum()) ** 2).sum())


class GroupGap(Gap):
    """A gap whose easy side is a random split, and whose hard side holds out whole groups."""

    def __repr__(self) -> str:
        return (
            f"GroupGap(random={self.random_score:.3f}, grouped={self.grouped_score:.3f}, gap={self.gap:.3f})"
        )

    @property
    def random(self) -> Predictions:
        return self.easy

    @property
    def grouped(self) -> Predictions:
        return self.hard

    @property
    def random_score(self) -> float:
        return self.easy_score

    @property
    def grouped_score(self) -> float:
        return self.hard_score


def group_gap(
    model: Any,
    X: Any,
    y: Any,
    groups: Any,
    *,
    n_folds: int = 5,
    n_repeats: int = 10,
    metric: Any = None,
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
    random = replace(predict_splits(model, rows, random_splits, n_jobs), data=data)
    return GroupGap(random, predict_splits(model, data, grouped_splits, n_jobs), scorer)


def time_gap(
    model: Any,
    X: Any,
    y: Any,
    times: Any,
    groups: Any = None,
    *,
    copies: Any = None,
    n_folds: int = 5,
    metric: Any = None,
    seed: int = 0,
    n_jobs: int | None = -1,
) -> Gap:
    """Score `model` on the same test rows, trained on as many rows from any time, and on earlier rows only.

    With `groups` or `copies`, neither side trains on a test row's group or on its copies.
    """
    if times is None:
        raise FoldwiseError("time_gap needs times: the date or the position in time of each row.")
    data = dataset_for(model, X, y, groups, times)
    scorer, forward = metric_for(data, metric), forward_folds(data.times, n_folds, data.groups)
    if copies is not None:
        forward = without_copies(forward, copies)
    sides = (_at_any_time(forward, data, copies, seed), forward)
    easy, hard = (predict_splits(model, data, splits, n_jobs) for splits in sides)
    return Gap(easy, hard, scorer)


def _at_any_time(forward: list[Split], data: Dataset, copies: Any, seed: int) -> list[Split]:
    """The same test rows and training sizes. That early folds have little to train on is no leak."""
    random, rows = np.random.RandomState(seed), np.arange(len(data))
    units = rows if data.groups is None else data.groups
    splits = []
    for train, test in forward:
        # A period is tested in halves, so that each can be trained on for the other, as in a random split.
        for part in np.array_split(random.permutation(test), min(len(test), 2 if data.groups is None else 1)):
            allowed = rows[~np.isin(units, units[part])]
            if copies is not None:
                allowed = without_copies([(allowed, part)], copies)[0][0]
            splits.append((np.sort(random.permutation(allowed)[: len(train)]), part))
    return splits
