"""How often a test rejects with no effect, and how often with one."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor

import foldwise
from foldwise.evaluation.folds import Folds, forward_folds
from foldwise.evaluation.permutation import PermutationTest
from simulations.populations import FEATURES, ROWS_EACH, Population

PERMUTATIONS, LEVEL = 19, 0.05
WRONG_NULL = "rows, when blocks carry the label"


@dataclass(frozen=True)
class Recordings:
    """Twelve groups of two blocks. Groups and blocks shift the features, and the labels mean nothing."""

    null: str

    @property
    def described(self) -> dict[str, Any]:
        return {"null": self.null}

    def __call__(self, seed: int) -> dict[str, float]:
        random, null = np.random.default_rng(seed), self.null
        groups, blocks = np.arange(12).repeat(ROWS_EACH), np.arange(24).repeat(ROWS_EACH // 2)
        X = random.normal(size=(len(groups), FEATURES)) + random.normal(size=(12, FEATURES))[groups]
        if null in ("blocks within groups", WRONG_NULL):
            X += random.normal(size=(24, FEATURES))[blocks]
            y = random.permuted(np.tile([0, 1], (12, 1)), axis=1).ravel()[blocks]
        else:
            y = random.permutation(np.arange(12) % 2)[groups]
        told = blocks if null == "blocks within groups" else None
        return _kept(foldwise.permutation_test(GaussianNB(), X, y, groups, told, **_options(seed)))


@dataclass(frozen=True)
class Null:
    null: str
    population: Population
    metric: str | None = None
    twist: str = ""

    @property
    def described(self) -> dict[str, Any]:
        return {"null": self.null}

    def __call__(self, seed: int) -> dict[str, float]:
        with_effect = self._test(replace(self.population, effect=True), seed)
        return _kept(self._test(self.population, seed)) | {"p with effect": with_effect.p_value}

    def _test(self, population: Population, seed: int) -> PermutationTest:
        random = np.random.default_rng(seed)
        cv: Any = None
        X, y, groups, times = population.sample(random)
        model = RidgeClassifier() if population.classes else Ridge()
        if self.twist == "copies":
            rows = np.arange(len(y)).repeat(random.integers(1, 5, len(y)))
            X, y = X[rows], y[rows]
        elif self.twist == "nearly constant":
            y = y + 0.1 * random.normal(size=len(y))
        elif self.twist == "few periods" and times is not None:
            times = times // (len(y) // 6)
        elif self.twist == "known groups":
            cv = forward_folds(times)
        elif self.twist == "any time":
            cv = Folds()
        return foldwise.permutation_test(
            model, X, y, groups, cv=cv, times=times, metric=self.metric, **_options(seed)
        )


@dataclass(frozen=True)
class NoGap:
    """Independent rows with a real effect, under groups or times that mean nothing."""

    null: str

    @property
    def described(self) -> dict[str, Any]:
        return {"null": self.null}

    def __call__(self, seed: int) -> dict[str, float]:
        X, y, *_ = Population("independent rows", 240, False, True).sample(np.random.default_rng(seed))
        rows, model = np.arange(len(y)), KNeighborsRegressor(algorithm="kd_tree")
        if "time" in self.null:
            gap = foldwise.time_gap(model, X, y, rows, seed=seed, n_jobs=1)
        else:
            gap = foldwise.group_gap(model, X, y, rows // ROWS_EACH, n_repeats=1, seed=seed, n_jobs=1)
        return {"p": gap.p_value, "gap": gap.gap}


def summary(trials: pd.DataFrame) -> list[dict[str, Any]]:
    power = (trials["p with effect"] <= LEVEL).mean() if "p with effect" in trials else np.nan
    return [{"permutations": PERMUTATIONS, "rejected": (trials["p"] <= LEVEL).mean(), "power": power}]


def _options(seed: int) -> dict[str, Any]:
    return {"n_permutations": PERMUTATIONS, "seed": seed, "n_jobs": 1}


def _kept(test: PermutationTest) -> dict[str, float]:
    return {"p": test.p_value, "score": test.score, "null mean": test.null_mean}


def _none(design: str, size: int, classes: bool, features: str = "Gaussian") -> Population:
    return Population(design, size, classes, effect=False, features=features)


CONSTANT_FEATURES = (
    "features constant within groups, classes",
    "features constant within groups, quantities",
)
NULLS = [
    Null("rows", _none("independent rows", 100, True)),
    Null("rows, categorical features", _none("independent rows", 100, True, "categorical")),
    Null("rows, skewed features", _none("independent rows", 100, False, "skewed"), "mae"),
    Null("rows, correlated features", _none("independent rows", 100, False, "correlated")),
    Null("rows, AUC of a rare outcome", _none("rare outcome", 400, True), "roc_auc"),
    Null("rows with copies", _none("independent rows", 100, False), twist="copies"),
    Null("rows within groups", _none("labels by row", 20, True)),
    Recordings("blocks within groups"),
    Recordings("groups"),
    Null("groups of uneven size, categorical features", _none("uneven groups", 30, True, "categorical")),
    Null("groups of uneven size, skewed features", _none("uneven groups", 30, False, "skewed")),
    Null("groups of uneven size, correlated features", _none("uneven groups", 30, False, "correlated")),
    Null(
        "target nearly constant within groups", _none("labels by group", 36, False), twist="nearly constant"
    ),
    Null(CONSTANT_FEATURES[0], _none("constant features", 60, True)),
    Null(CONSTANT_FEATURES[1], _none("constant features", 60, False)),
    Null("series with a short memory", _none("short memory", 400, False)),
    Null("series with a long memory", _none("long memory", 400, False)),
    Null("series with a long memory, classes", _none("long memory", 400, True)),
    Null(
        "series with a long memory, six distinct times", _none("long memory", 396, False), twist="few periods"
    ),
    Null("panel, new groups", _none("panel", 30, False), twist="any time"),
    Null("panel, later times", _none("panel", 30, False), twist="known groups"),
    Null("panel, new groups at later times", _none("panel", 30, False)),
    NoGap("gap from groups that mean nothing"),
    NoGap("gap from times that mean nothing"),
    Recordings(WRONG_NULL),
]
