"""With groups, the splits that a model makes for itself keep them whole, or the user is told."""

import numpy as np
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as with_samplers
from imblearn.under_sampling import RandomUnderSampler
from sklearn import ensemble, model_selection
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.feature_selection import RFECV, SelectFromModel, SequentialFeatureSelector
from sklearn.linear_model import (
    LassoCV,
    LogisticRegression,
    LogisticRegressionCV,
    Ridge,
    RidgeCV,
    SGDClassifier,
)
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, TimeSeriesSplit
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, TargetEncoder

from foldwise import FoldwiseError, cross_predict, permutation_test
from foldwise.evaluation.engine import UngroupedSplitWarning
from foldwise.evaluation.inner import InnerSplits

pytestmark = pytest.mark.filterwarnings(
    "ignore::FutureWarning", "error::foldwise.evaluation.engine.UngroupedSplitWarning"
)
GROUPS = np.tile(np.arange(24), 4)
# The first feature tells each row's group even after scaling, and the second its position.
X = np.column_stack([GROUPS, np.arange(96), np.random.default_rng(0).normal(size=96)]) / [24, 96, 1]
Y = (GROUPS % 3 == 0).astype(int)


@pytest.fixture
def seen(monkeypatch):
    """The features on each side of every inner split."""
    sides, split = [], InnerSplits.split

    def watched(self, X, y=None, groups=None):
        splits = list(split(self, X, y, groups))
        sides.extend((np.asarray(X)[train], np.asarray(X)[test]) for train, test in splits)
        return iter(splits)

    monkeypatch.setattr(InnerSplits, "split", watched)
    return sides


def search(model=None, **options):
    return GridSearchCV(model or Ridge(), {}, **options)


def logistic_cv():
    return LogisticRegressionCV(Cs=1, cv=2)


TUNERS = {
    "a selector": (make_pipeline(SelectFromModel(LassoCV(alphas=2, cv=2), threshold=0), Ridge()), 2),
    "one against the rest": (OneVsRestClassifier(logistic_cv()), 2),
    "a tuner in a tuner": (search(make_pipeline(StandardScaler(), LassoCV(alphas=2, cv=2)), cv=2), 8),
    "stored results": (RidgeCV(store_cv_results=True), 5),
    "a transformed target": (TransformedTargetRegressor(RidgeCV(cv=2)), 2),
    "bagging": (ensemble.BaggingClassifier(logistic_cv(), 2), 4),
    "voting": (ensemble.VotingClassifier([("a", logistic_cv())]), 2),
    "stacking": (ensemble.StackingClassifier([("a", LogisticRegression())], cv=2), 2),
    "calibration": (CalibratedClassifierCV(logistic_cv(), cv=2), 6),
    "elimination": (RFECV(Ridge(), cv=2), 2),
    "forward selection": (make_pipeline(SequentialFeatureSelector(Ridge(), cv=2), Ridge()), 2),
    "target encoding": (make_pipeline(TargetEncoder(cv=2), Ridge()), 2),
    "a threshold": (model_selection.TunedThresholdClassifierCV(LogisticRegression(), cv=0.4), 1),
    "one row at a time": (search(cv=model_selection.LeaveOneOut(), scoring="neg_max_error"), 12),
    "one random split": (search(cv=model_selection.ShuffleSplit(1, test_size=0.3)), 1),
    "a sampler inside": (search(with_samplers(SMOTE(k_neighbors=2), LogisticRegression()), cv=2), 2),
}


@pytest.mark.parametrize("name", TUNERS)
def test_no_inner_split_has_a_group_on_both_sides(name, seen):
    model, splits_in_a_fit = TUNERS[name]
    assert cross_predict(model, X, Y, 2, groups=GROUPS, n_jobs=1).notes == ()
    assert len(seen) >= 2 * splits_in_a_fit
    if name != "forward selection":  # it hands its splitter one feature at a time
        assert not any(set(train[:, 0]) & set(test[:, 0]) for train, test in seen)


def test_a_splitter_that_goes_forward_still_does(seen):
    cross_predict(search(cv=TimeSeriesSplit(2)), X, X[:, 2], 2, groups=GROUPS, n_jobs=1)
    assert len(seen) >= 4
    for train, test in seen:
        assert train[:, 1].max() < test[:, 1].min()
        assert not set(train[:, 0]) & set(test[:, 0])


def test_a_splitter_that_knows_groups_gives_what_scikit_learn_gives():
    model, cv = GridSearchCV(Ridge(), {"alpha": [0.01, 1, 100]}, cv=GroupKFold(3)), GroupKFold(2)
    ours = cross_predict(model, X, Y, cv, groups=GROUPS)
    theirs = model_selection.cross_val_predict(model, X, Y, groups=GROUPS, cv=cv, params={"groups": GROUPS})
    np.testing.assert_allclose(np.concatenate(ours.predicted), theirs[ours.rows], rtol=0, atol=1e-9)


@pytest.mark.parametrize("wrap", [lambda model: model, lambda model: search(model, cv=2)])
def test_boosting_stops_early_on_whole_groups(monkeypatch, wrap):
    kind, overlaps = ensemble.HistGradientBoostingClassifier, []
    fit = kind.fit

    def watched(self, X, y, sample_weight=None, *, X_val=None, y_val=None, sample_weight_val=None):
        overlaps.append(set(X[:, 0]) & set(X_val[:, 0]))
        return fit(self, X, y, X_val=X_val, y_val=y_val)

    monkeypatch.setattr(kind, "fit", watched)
    model = wrap(kind(max_iter=3, early_stopping=True, validation_fraction=0.5))
    cross_predict(model, X, Y, 2, groups=GROUPS, n_jobs=1)
    assert len(overlaps) >= 2 and not any(overlaps)


@pytest.mark.parametrize("sampler", [SMOTE(k_neighbors=2), RandomUnderSampler()])
def test_a_sampler_before_a_tuner_is_refused_with_the_remedy(sampler):
    model = with_samplers(sampler, search(LogisticRegression(), cv=2))
    with pytest.raises(FoldwiseError, match=f"{type(sampler).__name__} changes the rows.*inside the search"):
        cross_predict(model, X, Y, groups=GROUPS)
    assert cross_predict(model, X, Y, 2).notes == ()


@pytest.mark.parametrize(
    ("model", "part"),
    [
        (SGDClassifier(early_stopping=True), "SGDClassifier"),
        (
            ensemble.GradientBoostingClassifier(n_estimators=3, n_iter_no_change=2),
            "GradientBoostingClassifier",
        ),
        (ensemble.AdaBoostClassifier(logistic_cv(), n_estimators=1), "LogisticRegressionCV"),
        (
            GridSearchCV(make_pipeline(Ridge()), {"ridge": [Ridge(), LassoCV(alphas=2)]}, cv=KFold(2)),
            "LassoCV",
        ),
    ],
)
def test_a_split_that_cannot_be_grouped_is_named(model, part):
    with pytest.warns(UngroupedSplitWarning, match=f"{part} splits its own training rows"):
        [note] = cross_predict(model, X, Y, 2, groups=GROUPS).notes
    assert part in note
    with pytest.warns(UngroupedSplitWarning, match=part):
        permutation_test(model, X, Y, GROUPS, cv=2, n_permutations=1)
