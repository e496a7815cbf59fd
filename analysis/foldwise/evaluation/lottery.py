"""How far the score of a single train/test split can swing."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from sklearn.model_selection import train_test_split

from foldwise.errors import FoldwiseError
from foldwise.evaluation.answers import Tested
from foldwise.evaluation.dataset import Array, Dataset, Split, dataset_for
from foldwise.evaluation.engine import Engine, execute, warn_of
from foldwise.evaluation.folds import rarest_class
from foldwise.evaluation.metrics import Metric, metric_for


@dataclass(frozen=True)
class _Draws:
    """The splits of `train_test_split(random_state=i)`, made on demand so that none is stored."""

    n_units: int
    n_test: int
    strata: Array | None
    groups: Array | None
    """Then the units are the groups, and not the rows."""

    def split(self, seed: int, random: np.random.RandomState) -> Split:
        random.seed(seed)  # reseeding is ten times quicker than a new generator
        if self.strata is None:
            units = random.permutation(self.n_units)
            train, test = units[self.n_test :], units[: self.n_test]
        else:
            units = np.arange(self.n_units)
            train, test = train_test_split(
                units, test_size=self.n_test, random_state=random, stratify=self.strata
            )
        if self.groups is None:
            return train, test
        held = np.isin(self.groups, test)
        return np.flatnonzero(~held), np.flatnonzero(held)


@dataclass(frozen=True, repr=False)
class Lottery:
    """The scores of many splits of the same rows. Their spread is no confidence interval."""

    scores: Array
    metric: Metric
    draws: _Draws

    def __repr__(self) -> str:
        span = f"{self.scores.min():.3f} to {self.scores.max():.3f}"
        return f"Lottery({len(self.scores)} splits, {self.metric.name} {span})"

    @property
    def median(self) -> float:
        return self.percentile(50)

    def percentile(self, percent: float) -> float:
        return float(np.percentile(self.scores, percent))

    def swing(self) -> float:
        """The width of the range that holds nine splits in ten."""
        return self.percentile(95) - self.percentile(5)

    def share_as_good_as(self, score: float) -> float:
        return float(np.mean(self.metric.sign * (self.scores - score) >= 0))

    def test_rows(self, split: int) -> Array:
        return self.draws.split(split, np.random.RandomState())[1]


@dataclass(frozen=True)
class _ScoreDraws:
    engine: Engine
    draws: _Draws
    metric: Metric

    def __call__(self, seeds: range) -> list[tuple[float, tuple[str, ...]]]:
        data, random = self.engine.data, np.random.RandomState()
        results = []
        for seed in seeds:
            split = self.draws.split(seed, random)
            answers = self.engine.predict(split, seed == 0)
            results.append(
                (self.metric.pooled(Tested(data.truth[split[1]], answers, data.classes)), answers.notes)
            )
        return results


def split_lottery(
    model: Any,
    X: Any,
    y: Any,
    n_splits: int = 1000,
    test_size: float = 0.3,
    *,
    groups: Any = None,
    metric: Any = None,
    stratify: bool = False,
    n_jobs: int | None = -1,
) -> Lottery:
    """Score `model` on `n_splits` splits; split i is `train_test_split(..., random_state=i)`.

    With `groups`, it is the groups that are split, and `test_size` counts them.

    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> lottery = split_lottery(LinearRegression(), *load_diabetes(return_X_y=True), n_splits=100)
    >>> lottery.swing() > 0.1
    True
    """
    data = dataset_for(model, X, y, groups)
    scorer = metric_for(data, metric)
    n_units, kind = (len(data), "rows") if data.groups is None else (int(data.groups.max()) + 1, "groups")
    n_test = ceil(test_size * n_units) if test_size < 1 else int(test_size)
    if n_splits < 1 or not 0 < n_test < n_units:
        raise FoldwiseError(
            f"n_splits={n_splits} and test_size={test_size} give no split of {n_units} {kind}. "
            "Use at least 1 split, and a test_size between 0 and 1."
        )
    strata = _strata(data) if stratify and data.n_classes else None
    if stratify and (
        strata is None or strata.max() >= min(n_test, n_units - n_test) or np.bincount(strata).min() < 2
    ):
        raise FoldwiseError(
            f"stratify=True needs classes, each with enough {kind} for both sides of the split."
        )
    draws = _Draws(n_units, n_test, strata, data.groups)
    job = _ScoreDraws(Engine.of(model, data, None, scorer.needs), draws, scorer)
    results = execute(job, n_splits, n_jobs, "Drawing splits", job.engine.suits_threads)
    warn_of(note for _, notes in results for note in notes)
    remedy = "Pass stratify=True, or a larger test_size." if data.n_classes else "Use a larger test_size."
    scores = np.array([score for score, _ in results])
    return Lottery(scorer.defined(scores, "test sets", remedy), scorer, draws)


def _strata(data: Dataset) -> Array:
    if data.groups is None:
        return data.truth
    return np.unique(rarest_class(data.truth, data.groups, int(data.groups.max()) + 1), return_inverse=True)[
        1
    ]
