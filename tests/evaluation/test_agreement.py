"""The library gives scikit-learn's numbers on the same splits."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    RepeatedKFold,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
    train_test_split,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from foldwise import compare_models, cross_predict, group_gap, permutation_test, split_lottery
from foldwise.evaluation.line import fit_line

quick = settings(max_examples=12, deadline=None, derandomize=True)
seeds = st.integers(0, 2**31 - 1)
close = {"rtol": 0, "atol": 1e-9}


def table(seed, rows=60):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 2)), columns=["a", "b"])
    frame["kind"] = random.permutation(np.resize(["x", "y", "z"], rows))
    return frame, 1000 + frame["a"] + (frame["kind"] == "x") + random.normal(size=rows)


@quick
@given(seeds, st.integers(20, 90), st.floats(0.15, 0.6))
def test_lottery_equals_a_loop_over_train_test_split(seed, rows, test_size):
    frame, y = table(seed, rows)
    X = frame[["a", "b"]]
    lottery = split_lottery(Ridge(), X, y, n_splits=5, test_size=test_size)
    for state, score in enumerate(lottery.scores):
        X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=test_size, random_state=state)
        assert score == pytest.approx(Ridge().fit(X_train, y_train).score(X_test, y_test), abs=1e-9)
        assert list(lottery.test_rows(state)) == list(X_test.index)


@quick
@given(seeds)
def test_comparison_equals_cross_val_score_for_pipelines_that_pick_columns(seed):
    X, y = table(seed)
    encode = make_column_transformer(
        (StandardScaler(), ["b"]), (OneHotEncoder(), ["kind"]), remainder="passthrough"
    )
    models = {
        "by function": make_pipeline(FunctionTransformer(lambda frame: frame[["a"]]), LinearRegression()),
        "ridge": make_pipeline(encode, Ridge()),
        "forest": make_pipeline(encode, RandomForestRegressor(3, random_state=1)),
    }
    cv = RepeatedKFold(n_splits=3, n_repeats=2, random_state=seed)
    comparison = compare_models(models, X, y, cv=cv)
    for name, model in models.items():
        mae = -cross_val_score(model, X, y, cv=cv, scoring="neg_mean_absolute_error")
        np.testing.assert_allclose(comparison.scores[name], mae, **close)
        r2 = cross_val_score(model, X, y, cv=cv)
        np.testing.assert_allclose(comparison.predictions[name].fold_scores("r2"), r2, **close)


@quick
@given(seeds)
def test_pooled_scores_equal_metrics_of_cross_val_predict(seed):
    frame, y = table(seed)
    X, cv = frame[["a", "b"]], KFold(4, shuffle=True, random_state=seed)
    labels = pd.qcut(y, [0, 0.2, 0.5, 1], labels=["low", "mid", "top"])
    for model, target, name, metric in [
        (Ridge(), y, "r2", metrics.r2_score),
        (Ridge(), y, "rmse", metrics.root_mean_squared_error),
        (LogisticRegression(), labels, "accuracy", metrics.accuracy_score),
        (LogisticRegression(), labels, "balanced_accuracy", metrics.balanced_accuracy_score),
    ]:
        expected = metric(target, cross_val_predict(model, X, target, cv=cv))
        assert cross_predict(model, X, target, cv).pooled(name) == pytest.approx(expected, abs=1e-9)
        test = permutation_test(model, X, target, cv=cv, n_permutations=1, metric=name)
        assert test.score == pytest.approx(expected, abs=1e-9)


@quick
@given(seeds)
def test_gap_equals_stratified_minus_grouped_folds(seed):
    X = table(seed)[0][["a", "b"]]
    y, groups = np.tile([0, 1, 1], 20), np.repeat(np.arange(10), 6)
    model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))

    def score(splitter, **by):
        cvs = (splitter(5, shuffle=True, random_state=state) for state in (0, 1))
        return np.mean(
            [metrics.balanced_accuracy_score(y, cross_val_predict(model, X, y, cv=cv, **by)) for cv in cvs]
        )

    expected = score(StratifiedKFold) - score(GroupKFold, groups=groups)
    assert group_gap(model, X, y, groups, n_repeats=2).gap == pytest.approx(expected, abs=1e-9)


def test_prediction_intervals_hold_95_percent_of_new_observations():
    random = np.random.default_rng(0)
    hits = []
    for _ in range(1500):
        x = np.append(random.normal(size=8), 3)
        y = 2 * x + random.normal(size=9)
        band = fit_line(x[:-1], y[:-1]).predict(x[-1:]).iloc[0]
        hits.append(band.low <= y[-1] <= band.high)
    assert np.mean(hits) == pytest.approx(0.95, abs=0.02)
