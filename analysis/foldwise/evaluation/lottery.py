"""How far the score of a single train/test split can swing."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from sklearn.model_selection import train_test_split

from foldwise.errors import FoldwiseError
from foldwise.evaluation.dataset import Array, Split, dataset_for
from foldwise.evaluation.engine import Engine, execute
from foldwise.evaluation.metrics import Metric, metric_for, totals


@dataclass(frozen=True)
class _Draws:
    """The splits of `train_test_split(random_state=i)`, made on demand so that none is stored."""

    n_rows: int
    n_test: int
    strata: Array | None

    def split(self, seed: int, random: np.random.RandomState) -> Split:
        random.seed(seed)  # reseeding is ten times quicker than a new generator
        if self.strata is not None:
            rows = np.arange(self.n_rows)
            return tuple(
                train_test_split(rows, test_size=self.n_test, random_state=random, stratify=self.strata)
            )
        rows = random.permutation(self.n_rows)
        return rows[self.n_test :], rows[: self.n_test]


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

    def share_as_good_as(self, score: float) -> float:
        return float(np.mean(self.metric.sign * (self.scores - score) >= 0))

    def test_rows(self, split: int) -> Array:
        return self.draws.split(split, np.random.RandomState())[1]


@dataclass(frozen=True)
class _ScoreDraws:
    engine: Engine
    draws: _Draws

    def __call__(self, seeds: range) -> list[Array]:
        data, random = self.engine.data, np.random.RandomState()
        sums = []
        for seed in seeds:
            split = self.draws.split(seed, random)
            sums.append(totals(data.truth[split[1]], self.engine.predict(split, seed == 0), data.n_classes))
        return sums


def split_lottery(
    model: Any,
    X: Any,
    y: Any,
    n_splits: int = 1000,
    test_size: float = 0.3,
    *,
    metric: str | None = None,
    stratify: bool = False,
    n_jobs: int | None = -1,
) -> Lottery:
    """Score `model` on `n_splits` splits; split i is `train_test_split(..., random_state=i)`.

    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> lottery = split_lottery(LinearRegression(), *load_diabetes(return_X_y=True), n_splits=100)
    >>> lottery.percentile(95) - lottery.percentile(5) > 0.1
    True
    """
    data = dataset_for(model, X, y)
    scorer = metric_for(data, metric)
    n_test = ceil(test_size * len(data)) if test_size < 1 else int(test_size)
    if n_splits < 1 or not 0 < n_test < len(data):
        raise FoldwiseError(
            f"n_splits={n_splits} and test_size={test_size} give no split of {len(data)} rows. "
            "Use at least 1 split, and a test_size between 0 and 1."
        )
    if stratify and not (
        0 < data.n_classes <= min(n_test, len(data) - n_test) and np.bincount(data.truth).min() > 1
    ):
        raise FoldwiseError("stratify=True needs classes, each with enough rows for both sides of the split.")
    draws = _Draws(len(data), n_test, data.truth if stratify else None)
    sums = execute(_ScoreDraws(Engine.of(model, data), draws), n_splits, n_jobs, "Drawing splits")
    remedy = "Pass stratify=True, or a larger test_size." if data.n_classes else "Use a larger test_size."
    return Lottery(scorer.defined(scorer.score(np.vstack(sums)), "test sets", remedy), scorer, draws)
