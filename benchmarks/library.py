"""Where the library takes a shorter way than a loop of fits, and where such a loop is its limit."""

from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, RepeatedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.brains import our_errors, usual_errors
from benchmarks.case import Case, Peer, Timed
from benchmarks.untuned import Problem, Shape, our_null, problem, usual_null
from foldwise import cross_predict, held_out, split_lottery

SMALL, LARGE = Shape("1,000 × 20", 1000, 20, 0, 10), Shape("5,000 × 100", 5000, 100, 0, 10)
CV = RepeatedKFold(n_splits=10, n_repeats=5, random_state=0)
LINEAR = {
    "mean": DummyRegressor(),
    "line": LinearRegression(),
    "ridge": make_pipeline(StandardScaler(), Ridge()),
}


def _bare_loop(p: Problem, _n_jobs: int) -> Timed:
    """Only `fit` and `predict` are on the clock, on arrays."""
    X, model, seconds, scores = p.X.to_numpy(), Ridge(), 0.0, []
    for seed in range(1000):
        test, train = np.split(np.random.RandomState(seed).permutation(len(X)), [300])
        X_train, y_train, X_test, y_test = X[train], p.y[train], X[test], p.y[test]
        started = perf_counter()
        predicted = model.fit(X_train, y_train).predict(X_test)
        seconds += perf_counter() - started
        scores.append(1 - np.mean((y_test - predicted) ** 2) / y_test.var())
    return Timed(seconds, scores)


def _patients(rows: int, count: int, _folder: Path | None = None) -> Problem:
    random = np.random.default_rng(0)
    groups = random.integers(0, count, rows)
    X: Any = random.normal(size=(rows, 10)) + random.normal(size=(count, 10))[groups]
    return Problem(LogisticRegression(), X, X[:, 0] + random.logistic(size=rows) > 1, groups)


def _our_auc(p: Problem) -> Timed:
    predictions = cross_predict(p.model, p.X, p.y, GroupKFold(5), groups=p.groups, n_jobs=1)
    started = perf_counter()
    interval = predictions.interval("roc_auc")
    return Timed(perf_counter() - started, interval.estimate)


def _fits(p: Problem, _n_jobs: int) -> Timed:
    seconds, scores = 0.0, []
    for train, test in GroupKFold(5).split(p.X, p.y, p.groups):
        X, y, started = p.X.take(train, axis=0), p.y[train], perf_counter()
        p.model.fit(X, y)
        seconds += perf_counter() - started
        scores.append(roc_auc_score(p.y[test], p.model.decision_function(p.X.take(test, axis=0))))
    return Timed(seconds, np.mean(scores))


def _every_interval(p: Problem) -> list[float]:
    risk = 1 / (1 + np.exp(1 - np.asarray(p.X)[:, 0]))
    given = held_out(p.y, probabilities=risk, groups=p.groups)
    names = ("balanced_accuracy", "sensitivity", "specificity", "roc_auc", "average_precision", "brier")
    return [given.interval(name).estimate for name in names]


CASES = [
    *(
        Case(
            f"least-squares-{shape.rows}",
            f"`permutation_test`, 499 of scaler and ridge on {shape.title}",
            partial(problem, shape),
            partial(our_null, 499),
            (Peer("`permutation_test_score`", partial(usual_null, 499), 20, n_jobs=(-1,)),),
            rounds=2,
        )
        for shape in (SMALL, LARGE)
    ),
    Case(
        "lottery-bare",
        f"`split_lottery`, 1,000 splits of {SMALL.title}",
        partial(problem, SMALL),
        lambda p: split_lottery(Ridge(), p.X, p.y).scores,
        (Peer("`fit` and `predict` alone", _bare_loop, 1 / 1.15, n_jobs=(1,)),),
    ),
    Case(
        "compare-numeric",
        f"`compare_models`, three linear models on 50 splits of {SMALL.title}",
        partial(problem, SMALL),
        lambda p: our_errors(LINEAR, p.X, p.y, CV),
        (Peer("`cross_validate`", lambda p, n_jobs: usual_errors(LINEAR, p.X, p.y, CV, n_jobs), 2),),
    ),
    Case(
        "auc-interval",
        "An AUC interval over 100,000 rows in 8,000 groups",
        partial(_patients, 100_000, 8000),
        _our_auc,
        (Peer("the five fits of its logistic regression", _fits, n_jobs=(1,)),),
    ),
    Case(
        "held-out-million",
        "`held_out`, six intervals over a million rows in 50,000 groups",
        partial(_patients, 1_000_000, 50_000),
        _every_interval,
        most_seconds=30,
        rounds=1,
    ),
]
