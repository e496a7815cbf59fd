"""Any model gives what `cross_val_predict` gives on the same folds."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as with_samplers
from imblearn.under_sampling import RandomUnderSampler
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy import sparse
from sklearn import preprocessing as pre
from sklearn.base import BaseEstimator, TransformerMixin, clone, is_classifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, StackingClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import all_estimators
from xgboost import XGBClassifier, XGBRegressor

from foldwise import FoldwiseError, cross_predict
from foldwise.evaluation import estimators

pytestmark = pytest.mark.filterwarnings("ignore")
CV = KFold(2, shuffle=True, random_state=0)
CLASSES = dict(all_estimators())
ROWS = 60
NUMBERS = pd.DataFrame(np.random.default_rng(0).uniform(1, 5, (ROWS, 3)), columns=list("abc")).assign(
    d=np.arange(ROWS) % 4
)
QUANTITY = NUMBERS["a"] + np.random.default_rng(1).uniform(0, 2, ROWS)
# Settings that keep each fit short, or without which a model cannot be built.
SMALL = {"n_estimators": 4, "max_iter": 15, "random_state": 0, "cv": 2, "radius": 9, "n_components": 1}
SMALL |= {"max_subpopulation": 20, "alphas": [0.1, 1], "Cs": 2}
# These take only a target of several columns or a single feature, so scikit-learn refuses them too.
UNFIT = ("ClassifierChain", "RegressorChain", "MultiOutput", "MultiTask", "IsotonicRegression")


def in_row_order(predictions, arrays):
    return np.concatenate(arrays)[np.argsort(predictions.rows)]


def assert_same(model, X, y):
    ours = cross_predict(model, X, y, CV, n_jobs=1)
    predicted, theirs = in_row_order(ours, ours.predicted), cross_val_predict(model, X, y, cv=CV).ravel()
    if not is_classifier(model):
        np.testing.assert_allclose(predicted, theirs, rtol=0, atol=1e-9)
        return
    assert ours.data.classes[predicted].tolist() == theirs.tolist()
    for method, kept in (("predict_proba", ours.probabilities), ("decision_function", ours.decisions)):
        if hasattr(model, method):
            theirs, values = cross_val_predict(model, X, y, cv=CV, method=method), in_row_order(ours, kept)
            np.testing.assert_allclose(
                values if theirs.ndim == 2 else values[:, 1], theirs, rtol=0, atol=1e-9
            )


def built(kind, inner):
    for needed in ({}, {"estimator": inner}, {"estimators": [("a", inner), ("b", clone(inner))]}):
        with suppress(TypeError):
            model = kind(**needed)
            if "estimator" in model.get_params() and kind.__name__ == "SelfTrainingClassifier":
                model.set_params(estimator=inner)
            small = (
                SMALL | {"final_estimator": inner} | ({"max_iter": 2} if "Pursuit" in kind.__name__ else {})
            )
            return model.set_params(**{k: v for k, v in small.items() if k in model.get_params(deep=False)})
    raise AssertionError(f"{kind} cannot be built")


def stock(kind):
    return [name for name, _ in all_estimators(kind) if not name.startswith(UNFIT)]


@pytest.mark.parametrize("name", stock("regressor"))
def test_every_regressor(name):
    assert_same(built(CLASSES[name], Ridge()), NUMBERS, QUANTITY)


@pytest.mark.parametrize("name", stock("classifier"))
def test_every_classifier(name):
    model = built(CLASSES[name], LogisticRegression())
    assert_same(model, NUMBERS, (QUANTITY > 4).astype(int))
    if "Threshold" not in name:
        assert_same(model, NUMBERS, pd.qcut(QUANTITY, 3, labels=False))


@pytest.mark.parametrize(
    "name", sorted(estimators.IGNORE_LABELS - {"ColumnTransformer", "FeatureUnion", "Pipeline"})
)
def test_every_step_that_is_fitted_without_labels(name):
    options = {"OneHotEncoder": {"handle_unknown": "ignore"}}
    options["OrdinalEncoder"] = {"handle_unknown": "use_encoded_value", "unknown_value": -1}
    step = CLASSES[name](**options.get(name, {}))
    assert_same(make_pipeline(step, Ridge()), NUMBERS, QUANTITY)
    assert_same(make_pipeline(make_union(step, clone(step)), LogisticRegression()), NUMBERS, QUANTITY > 4)


def mixed_frame(seed):
    random = np.random.default_rng(seed)

    def with_holes(values, dtype):
        return pd.Series(values).astype(dtype).mask(random.random(ROWS) < 0.1)

    frame = pd.DataFrame(
        {
            "float": random.lognormal(size=ROWS),
            "holes": with_holes(random.normal(size=ROWS), float),
            "nullable": with_holes(random.integers(0, 9, ROWS), "Int64"),
            "single": random.uniform(size=ROWS).astype("float32"),
            "flag": random.random(ROWS) < 0.5,
            "category": pd.Categorical(random.integers(0, 4, ROWS)),
            "word": with_holes(random.choice(list("pqr"), ROWS), "str"),
            "text": [" ".join(random.choice(["red", "green", "blue", "grey"], 3)) for _ in range(ROWS)],
        }
    ).set_axis(random.permutation(ROWS) + 100)
    return frame, frame["category"].cat.codes % 2 + np.log(frame["float"]) + random.normal(size=ROWS)


BRANCHES = {
    "log": (pre.FunctionTransformer(np.log1p), ["float"]),
    "fill": (SimpleImputer(strategy="constant"), ["holes", "single"]),
    "nullable": (make_pipeline(SimpleImputer(), pre.StandardScaler()), ["nullable"]),
    "one-hot": (pre.OneHotEncoder(sparse_output=False, handle_unknown="ignore"), ["word", "flag"]),
    "by dtype": (pre.RobustScaler(), make_column_selector(dtype_include="float32")),
    "category": ("passthrough", ["category"]),
    "target": (pre.TargetEncoder(cv=KFold(2)), ["word"]),
    "text": (TfidfVectorizer(), "text"),
}
FINALS = {
    "logistic": LogisticRegression(),
    "ridge": Ridge(),
    "boosting": HistGradientBoostingClassifier(max_iter=4, min_samples_leaf=3, random_state=0),
    "stacking": StackingClassifier([("a", DecisionTreeClassifier(random_state=0))], GaussianNB(), cv=2),
    "lightgbm": LGBMClassifier(n_estimators=4, min_child_samples=3, random_state=0, verbose=-1, n_jobs=1),
    "lightgbm, quantity": LGBMRegressor(
        n_estimators=4, min_child_samples=3, random_state=0, verbose=-1, n_jobs=1
    ),
    "xgboost": XGBClassifier(n_estimators=4, enable_categorical=True, random_state=0, n_jobs=1),
    "xgboost, quantity": XGBRegressor(n_estimators=4, enable_categorical=True, random_state=0, n_jobs=1),
}


@pytest.mark.parametrize("final", FINALS)
@settings(max_examples=4, deadline=None, derandomize=True, phases=[Phase.generate])
@given(
    seed=st.integers(0, 999),
    branches=st.lists(st.sampled_from(list(BRANCHES)), min_size=2, unique=True),
    as_frame=st.booleans(),
    sampler=st.sampled_from([None, RandomUnderSampler(random_state=0), SMOTE(k_neighbors=2, random_state=0)]),
)
def test_generated_pipelines_over_a_mixed_frame(final, seed, branches, as_frame, sampler):
    X, y = mixed_frame(seed)
    head = clone(make_column_transformer(*(BRANCHES[name] for name in branches), sparse_threshold=0))
    if as_frame and "text" not in branches:
        head.set_output(transform="pandas")
    if not is_classifier(FINALS[final]):
        assert_same(make_pipeline(head, FINALS[final]), X, y)
    elif sampler is None or (as_frame and isinstance(sampler, SMOTE)):
        assert_same(make_pipeline(head, FINALS[final]), X, (y > 0.8).astype(int))
    else:
        assert_same(with_samplers(head, sampler, FINALS[final]), X, (y > 0.8).astype(int))


@pytest.mark.parametrize("final", ["boosting", "lightgbm", "xgboost"])
def test_boosters_get_the_frame_with_its_dtypes(final):
    X, y = mixed_frame(0)
    assert_same(FINALS[final], X.drop(columns=["word", "text"]), (y > 0.8).astype(int))


def test_a_category_that_passes_through_a_column_transformer_stays_a_category():
    random = np.random.default_rng(0)
    kind = random.integers(0, 20, 600)
    X = pd.DataFrame({"a": random.normal(size=600), "kind": pd.Categorical(kind)})
    head = make_column_transformer((pre.StandardScaler(), ["a"]), ("passthrough", ["kind"]))
    model = make_pipeline(
        head.set_output(transform="pandas"), HistGradientBoostingClassifier(max_iter=20, max_depth=2)
    )
    assert cross_predict(model, X, kind % 2, CV).score("accuracy") == 1


@pytest.mark.parametrize("branch", ["log", "fill"])
def test_a_numeric_step_runs_beside_a_one_hot_encoder(branch):
    X, y = mixed_frame(1)
    head = make_column_transformer(BRANCHES[branch], (pre.OneHotEncoder(), ["category"]))
    assert_same(make_pipeline(head, LogisticRegression()), X, y > 0.8)


def test_stacking_runs_though_it_cannot_predict_until_it_is_fitted():
    model = StackingClassifier([("a", LogisticRegression())])
    assert not hasattr(model, "predict")
    assert cross_predict(model, NUMBERS, QUANTITY > 4, metric="roc_auc").score() > 0.7


class MeanByLevel(TransformerMixin, BaseEstimator):
    def fit(self, X, y):
        self.means_ = y.groupby(X["d"]).mean()
        return self

    def transform(self, X):
        return X["d"].map(self.means_).to_frame()


def test_other_kinds_of_input():
    labels = QUANTITY > 4
    assert_same(make_pipeline(MeanByLevel(), Ridge()), NUMBERS, QUANTITY)
    assert_same(SVC(kernel="precomputed"), NUMBERS.to_numpy() @ NUMBERS.to_numpy().T, labels)
    assert_same(make_pipeline(pre.MaxAbsScaler(), Ridge()), sparse.coo_matrix(NUMBERS), QUANTITY)
    assert_same(make_pipeline(DictVectorizer(), Ridge()), NUMBERS.to_dict("records"), QUANTITY)
    assert_same(
        make_pipeline(TfidfVectorizer(), LogisticRegression()), list(mixed_frame(0)[0]["text"]), labels
    )
    assert_same(
        make_pipeline("passthrough", pre.StandardScaler(), GaussianNB()), NUMBERS.to_numpy().tolist(), labels
    )


def test_the_model_that_was_passed_is_left_as_it_was():
    tree = DecisionTreeClassifier().fit(NUMBERS, QUANTITY > 4)
    assert cross_predict(FrozenEstimator(tree), NUMBERS, QUANTITY > 4).score() == 1
    assert tree.random_state is None


def test_probabilities_have_a_column_for_a_class_that_training_lacked():
    y = np.array(list("bc") * 29 + ["a", "a"])
    predictions = cross_predict(LogisticRegression(), NUMBERS, y, KFold(2))
    theirs = cross_val_predict(LogisticRegression(), NUMBERS, y, cv=KFold(2), method="predict_proba")
    np.testing.assert_allclose(np.concatenate(predictions.probabilities), theirs, rtol=0, atol=1e-9)
    assert not predictions.probabilities[1][:, 0].any()


class Moody(GaussianNB):
    def predict_proba(self, X):
        raise RuntimeError("not today")


def test_a_models_own_error_reaches_the_user():
    with pytest.raises(FoldwiseError, match="could not convert string to float") as caught:
        cross_predict(make_pipeline(pre.StandardScaler(), Ridge()), *mixed_frame(0))
    assert type(caught.value.__cause__) is ValueError
    predictions = cross_predict(Moody(), NUMBERS, QUANTITY > 4)
    assert predictions.score() > 0.7
    with pytest.raises(FoldwiseError, match="predict_proba failed: RuntimeError: not today"):
        predictions.score("brier")
