"""The default models, simplest first. Everything that is learnt from data is inside them."""

import re
from typing import Any

import numpy as np
import pandas as pd
from sklearn import compose, ensemble, impute, linear_model, model_selection, pipeline, preprocessing
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from foldwise.auditing.data.dataset import Dataset
from foldwise.auditing.design.classifiers import BALANCED

ONE_HOT_LEVELS = 30
FOREST_ROWS = 20_000
FOREST_CELLS = 300_000
FOREST_BESIDE_BOOSTING = 600_000
BOOSTING_ROWS = 500
BOOSTING_WIDTH = 500
# Beyond this many weights, Newton's method and a thousand logistic fits both become slow.
FEW_WEIGHTS = 300


def width(data: Dataset) -> int:
    """The number of columns that a linear model sees."""
    return sum(
        min(len(dtype.categories), ONE_HOT_LEVELS) if isinstance(dtype, pd.CategoricalDtype) else 1
        for dtype in data.features.dtypes
    )


def preparation(features: pd.DataFrame) -> list[Any]:
    """Steps that turn `Dataset.matrix` into complete, standardised numbers."""
    categorical = np.array([isinstance(dtype, pd.CategoricalDtype) for dtype in features.dtypes])
    numeric = [StandardScaler()]
    if features.loc[:, ~categorical].isna().to_numpy().any():
        numeric.insert(0, SimpleImputer(add_indicator=True, keep_empty_features=True))
    if not categorical.any():
        return numeric
    one_hot = OneHotEncoder(handle_unknown="ignore", max_categories=ONE_HOT_LEVELS, sparse_output=False)
    steps = ((make_pipeline(*numeric), ~categorical), (one_hot, categorical))
    return [make_column_transformer(*((step, np.flatnonzero(mask)) for step, mask in steps if mask.any()))]


def for_trees(data: Dataset, model: Any) -> Any:
    """Trees cannot split values as close as powers in V², and boosting fails on a column with no value."""
    missing = np.isnan(data.matrix).any()
    filling = [SimpleImputer(add_indicator=True, keep_empty_features=True)] if missing else []
    return make_pipeline(*filling, StandardScaler(), model)


def fixed_linear(data: Dataset) -> tuple[str, Any]:
    """The quick model of the lottery and the order check. Only the data's shape picks it."""
    columns = width(data)
    if not data.classifies:
        name, model = "ridge regression", _ridge(data)
    elif _few_weights(data):
        name, model = (
            "logistic regression",
            linear_model.LogisticRegression(class_weight="balanced", **_logistic(data)),
        )
    else:
        name, model = (
            "a ridge classifier",
            linear_model.RidgeClassifier(columns / 10, class_weight="balanced"),
        )
    return name, make_pipeline(*preparation(data.features), model)


def linear_for_metric(data: Dataset) -> tuple[str, Any]:
    """`fixed_linear`, unless the metric or the threshold may need true probabilities."""
    if not data.classifies or (data.metric == "balanced_accuracy" and data.threshold is None):
        return fixed_linear(data)
    model = _classifier(data, linear_model.LogisticRegression, **_logistic(data))
    return "logistic regression", make_pipeline(*preparation(data.features), model)


def least_squares(data: Dataset) -> tuple[str, Any]:
    """The model of the null, which fits all permutations at once. AUC needs no class weights."""
    if not data.classifies:
        return fixed_linear(data)
    model = linear_model.RidgeClassifier(_ridge(data).alpha)
    return "a ridge classifier", make_pipeline(*preparation(data.features), model)


def default_models(data: Dataset) -> tuple[dict[str, Any], list[str]]:
    """The ladder, and a note for a rung that data of this size goes without."""
    if data.classifies:
        linear = _classifier(data, linear_model.LogisticRegression, **_logistic(data))
    elif _tall(data) or data.group:
        linear = _ridge(data)
    else:
        linear = linear_model.RidgeCV((0.01, 0.1, 1, 10, 100, 1000, 10_000))
    models = {"linear": make_pipeline(*preparation(data.features), linear)}
    notes = []
    boosts = data.features.shape[1] * max(1, len(data.classes) // 2) <= BOOSTING_WIDTH
    if (
        not boosts
        or (data.rows <= FOREST_ROWS and data.matrix.size <= FOREST_BESIDE_BOOSTING)
        or data.source != "table"
    ):
        models["forest"] = for_trees(data, _forest(data))
    else:
        notes.append("To stay quick on data of this size, boosting stands in for the forest.")
    if data.rows > FOREST_ROWS and "forest" in models:
        notes.append(f"To stay quick, each tree of the forest sees {FOREST_ROWS // 4:,} rows.")
    if not boosts:
        notes.append("To stay quick with so many features or classes, boosting is not tried.")
    elif data.rows >= BOOSTING_ROWS and data.source == "table":
        models["boosting"] = for_trees(data, _boosting(data))
    return models, notes


def as_code(model: Any, data: Dataset, *imports: str) -> str:
    """Plain scikit-learn for this rung, on a data frame of the features."""
    last = " ".join(repr(in_scikit_learn(model, data)[-1]).split())
    filling = "SimpleImputer(add_indicator=True, keep_empty_features=True), "
    scaling = filling * bool(np.isnan(data.matrix).any()) + "StandardScaler()"
    if data.features.select_dtypes("category").columns.empty:
        lines = [f"model = make_pipeline({scaling}, {last})"]
    elif hasattr(getattr(model[-1], "estimator", model[-1]), "fit_intercept"):
        lines = [
            f"numbers = make_pipeline({scaling}), make_column_selector(dtype_include='number')",
            f"categories = OneHotEncoder(handle_unknown='ignore', max_categories={ONE_HOT_LEVELS}, "
            "sparse_output=False)",
            f"model = make_pipeline(make_column_transformer(numbers, remainder=categories), {last})",
        ]
    else:
        lines = [
            "numbers = 'passthrough', make_column_selector(dtype_include='number')",
            "categories = OrdinalEncoder(handle_unknown='use_encoded_value', unknown_value=-1, "
            "encoded_missing_value=-1)",
            f"model = make_pipeline(make_column_transformer(numbers, remainder=categories), {scaling}, "
            f"{last})",
        ]
    called = set(re.findall(r"(\w+)\(", " ".join(lines)))
    homes = (compose, ensemble, impute, linear_model, model_selection, pipeline, preprocessing)
    needed = [f"from {home.__name__} import {name}" for home in homes for name in called & set(home.__all__)]
    return "\n".join([*merged_imports([*needed, *imports]), "", *lines])


def in_scikit_learn(rung: Any, data: Dataset) -> str:
    """Of two classes, to go by their shares is to set a threshold. Of more, class weights come close."""
    model = rung[-1]
    plain = next((base for base, balanced in BALANCED.items() if type(model) is balanced), None)
    if plain and len(data.classes) == 2:
        model = FixedThresholdClassifier(plain(**model.get_params()), threshold=float(f"{data.y.mean():.3g}"))
    elif plain:
        weights = None if data.metric in ("roc_auc", "average_precision", "brier", "log_loss") else "balanced"
        model = plain(**model.get_params() | {"class_weight": weights})
    return make_pipeline(*rung[:-1].named_steps.values(), model)


def merged_imports(lines: list[str]) -> list[str]:
    """One line for each module, in a fixed order."""
    names: dict[str, list[str]] = {}
    for line in sorted(lines, key=lambda line: (line.startswith("from"), "foldwise" in line, line)):
        start, _, name = line.partition("import ")
        names.setdefault(start or line, []).append(name)
    return [
        f"{start}import {', '.join(each)}" if start.startswith("from") else start
        for start, each in names.items()
    ]


def _tall(data: Dataset) -> bool:
    return data.rows >= 20 * width(data)


def _few_weights(data: Dataset) -> bool:
    return width(data) * (len(data.classes) if len(data.classes) > 2 else 1) <= FEW_WEIGHTS


def _ridge(data: Dataset) -> Any:
    """With few rows, a penalty of one for each standardised column: the prior that half is explained."""
    return linear_model.Ridge(alpha=1 if _tall(data) else width(data))


def _classifier(data: Dataset, kind: Any, **settings: Any) -> Any:
    if data.threshold is not None:
        return FixedThresholdClassifier(kind(**settings), threshold=data.threshold)
    # Plain accuracy is highest where the likeliest class is predicted.
    return (kind if data.metric == "accuracy" else BALANCED[kind])(**settings)


def _logistic(data: Dataset) -> dict[str, Any]:
    return {"solver": "newton-cholesky" if _few_weights(data) else "lbfgs", "max_iter": 1000}


def _forest(data: Dataset) -> Any:
    shared = {"n_estimators": 50, "random_state": 0}
    if data.rows > FOREST_ROWS:
        shared["max_samples"] = FOREST_ROWS // 4
    if data.classifies:
        return _classifier(data, ensemble.RandomForestClassifier, min_samples_leaf=2, **shared)
    columns = data.features.shape[1]
    # A tree's cost is its rows times the features that each split tries.
    is_large = columns > 100 or data.rows * columns > FOREST_CELLS
    share = 1.0 if columns < 6 else "sqrt" if is_large else 0.33
    return ensemble.RandomForestRegressor(min_samples_leaf=2, max_features=share, **shared)


def _boosting(data: Dataset) -> Any:
    small = data.rows <= 5000
    # Early stopping would hold out random rows, which leak where rows come in groups.
    shared = {"early_stopping": False, "random_state": 0}
    if small:
        shared |= {"max_iter": 60, "max_leaf_nodes": 8, "max_bins": 63}
    elif data.matrix.size > FOREST_BESIDE_BOOSTING:
        shared["max_bins"] = 63
    if data.classifies:
        return _classifier(data, ensemble.HistGradientBoostingClassifier, learning_rate=0.15, **shared)
    return ensemble.HistGradientBoostingRegressor(learning_rate=0.15, **shared)
