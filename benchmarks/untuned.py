"""Each library function on shapes of data that the posts do not have."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict, permutation_test_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.brains import lottery_loop, our_errors, usual_errors
from benchmarks.case import Case, Peer
from foldwise import group_gap, permutation_test, split_lottery

CV = KFold(5, shuffle=True, random_state=0)


class Shape(NamedTuple):
    title: str
    rows: int
    numbers: int
    categories: int
    groups: int


SHAPES = {
    "tiny": Shape("20 × 2", 20, 2, 0, 5),
    "wide": Shape("200 × 5,000", 200, 5000, 0, 20),
    "groups": Shape("5,000 × 10 in 2,500 groups", 5000, 10, 0, 2500),
    "categorical": Shape("3,000 × 10, of which 8 categorical", 3000, 2, 8, 30),
    "long": Shape("10,000 × 100", 10_000, 100, 0, 360),
}


class Problem(NamedTuple):
    model: Any
    X: pd.DataFrame
    y: Any
    groups: Any


def problem(shape: Shape, _folder: Path | None = None) -> Problem:
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(shape.rows, shape.numbers))).add_prefix("x")
    numbers, categories = list(X.columns), [f"c{index}" for index in range(shape.categories)]
    for name in categories:
        X[name] = random.choice(list("abcdefghijkl"), shape.rows)
    head = StandardScaler()
    if categories:
        head = make_column_transformer((head, numbers), (OneHotEncoder(sparse_output=False), categories))
    y = X["x0"].to_numpy() + random.normal(size=shape.rows)
    return Problem(make_pipeline(head, Ridge()), X, y, np.arange(shape.rows) % shape.groups)


def _our_gap(p: Problem) -> float:
    gap = group_gap(p.model, p.X, p.y, p.groups, n_repeats=2)
    return gap.gap + gap.featureless


def _usual_gap(p: Problem, n_jobs: int) -> float:
    def pooled(folds: Any, groups: Any) -> float:
        cvs = (folds(5, shuffle=True, random_state=seed) for seed in range(2))
        predicted = [cross_val_predict(p.model, p.X, p.y, groups=groups, cv=cv, n_jobs=n_jobs) for cv in cvs]
        return r2_score(np.tile(p.y, 2), np.concatenate(predicted))

    return pooled(KFold, None) - pooled(GroupKFold, p.groups)


def our_null(count: int, p: Problem) -> float:
    return permutation_test(p.model, p.X, p.y, cv=CV, n_permutations=count, metric="mae").score


def usual_null(count: int, p: Problem, n_jobs: int) -> float:
    scoring = "neg_mean_absolute_error"
    return -permutation_test_score(
        p.model, p.X, p.y, cv=CV, n_permutations=count, scoring=scoring, n_jobs=n_jobs
    )[0]


def _ladder(p: Problem) -> dict[str, Any]:
    return {"mean": DummyRegressor(), "ridge": p.model}


_FUNCTIONS: dict[str, tuple[str, Callable[[Any], Any], Peer]] = {
    "lottery": (
        "20 splits",
        lambda p: split_lottery(p.model, p.X, p.y, 20).scores,
        Peer("a loop", lambda p, n_jobs: lottery_loop(p.model, p.X, p.y, 20, n_jobs)),
    ),
    "compare": (
        "2 models, 5 folds",
        lambda p: our_errors(_ladder(p), p.X, p.y, CV),
        Peer("`cross_validate`", lambda p, n_jobs: usual_errors(_ladder(p), p.X, p.y, CV, n_jobs)),
    ),
    "gap": (
        "2 partitions",
        _our_gap,
        Peer("`cross_val_predict`", _usual_gap),
    ),
    "permutation": (
        "9 permutations",
        partial(our_null, 9),
        Peer("`permutation_test_score`", partial(usual_null, 9)),
    ),
}
CASES = [
    Case(f"{function}-{name}", f"{shape.title}; {job}", partial(problem, shape), ours, (peer,))
    for function, (job, ours, peer) in _FUNCTIONS.items()
    for name, shape in SHAPES.items()
] + [
    Case(
        "permutation-4999",
        f"{SHAPES['tiny'].title}; 4,999 permutations",
        partial(problem, SHAPES["tiny"]),
        partial(our_null, 4999),
        (Peer("`permutation_test_score`", partial(usual_null, 4999), n_jobs=(-1,)),),
        rounds=1,
    )
]
