"""The jobs of the brain-weight post."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.model_selection import RepeatedKFold, cross_validate, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler

from benchmarks.case import ROOT, Case, Peer
from foldwise import compare_models, split_lottery

SIZE = ["head_size_cm3"]
CV = RepeatedKFold(n_splits=10, n_repeats=5, random_state=0)


def load(_folder: Path | None = None) -> tuple[pd.DataFrame, pd.Series]:
    table = pd.read_csv(ROOT / "data" / "gladstone-1905.csv")
    return table.drop(columns="brain_weight_g"), table["brain_weight_g"]


def _everything(size: Any) -> Any:
    return make_column_transformer((size, SIZE), (OneHotEncoder(drop="first"), ["sex", "age_group"]))


LINEAR = {
    "linear": make_pipeline(make_column_transformer(("passthrough", SIZE)), LinearRegression()),
    "linear_all": make_pipeline(_everything("passthrough"), LinearRegression()),
    "quadratic": make_pipeline(
        make_column_transformer((StandardScaler(), SIZE)), PolynomialFeatures(2), LinearRegression()
    ),
    "ridge": make_pipeline(_everything(StandardScaler()), RidgeCV(np.logspace(-3, 3, 13))),
}
FOREST = {
    "forest": make_pipeline(
        _everything("passthrough"), RandomForestRegressor(300, min_samples_leaf=5, random_state=0)
    )
}
ALL_MODELS = LINEAR | FOREST | {"baseline": DummyRegressor()}


def lottery_loop(model: Any, X: Any, y: Any, n_splits: int, n_jobs: int) -> list[float]:
    def score(seed: int) -> float:
        X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=seed)
        return clone(model).fit(X_train, y_train).score(X_test, y_test)

    return Parallel(n_jobs)(delayed(score)(seed) for seed in range(n_splits))


def our_errors(models: dict[str, Any], X: Any, y: Any, cv: Any) -> list[Any]:
    return list(compare_models(models, X, y, cv=cv).scores.values())


def usual_errors(models: dict[str, Any], X: Any, y: Any, cv: Any, n_jobs: int) -> list[Any]:
    return [
        -cross_validate(model, X, y, cv=cv, scoring="neg_mean_absolute_error", n_jobs=n_jobs)["test_score"]
        for model in models.values()
    ]


def _skore_errors(data: Any, n_jobs: int) -> list[Any]:
    from skore import CrossValidationReport, configuration

    configuration.show_progress = False
    reports = (CrossValidationReport(model, *data, splitter=CV, n_jobs=n_jobs) for model in LINEAR.values())
    return [report.metrics.mae(aggregate=None).to_numpy().ravel() for report in reports]


CASES = [
    Case(
        "lottery",
        "`split_lottery`, 1,000 splits of a data frame",
        load,
        lambda data: split_lottery(LinearRegression(), data[0][SIZE], data[1]).scores,
        (
            Peer(
                "`train_test_split`, fit and score",
                lambda data, n_jobs: lottery_loop(LinearRegression(), data[0][SIZE], data[1], 1000, n_jobs),
                target=2,
            ),
        ),
        rounds=5,
    ),
    Case(
        "compare-linear",
        "`compare_models`, four linear pipelines with categories, on 50 splits",
        load,
        lambda data: our_errors(LINEAR, data[0], data[1], CV),
        (
            Peer("`cross_validate`", lambda data, n_jobs: usual_errors(LINEAR, data[0], data[1], CV, n_jobs)),
            Peer("skore", _skore_errors, 2),
        ),
    ),
    Case(
        "compare-forest",
        "`compare_models`, 300 trees on 50 splits",
        load,
        lambda data: our_errors(FOREST, data[0], data[1], CV),
        (Peer("`cross_validate`", lambda data, n_jobs: usual_errors(FOREST, data[0], data[1], CV, n_jobs)),),
    ),
]
