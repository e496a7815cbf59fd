"""What can be known about an estimator through scikit-learn's public interface, and used safely.

Each shortcut holds for a list of scikit-learn's own classes, and never for their subclasses. The tests
compare every listed class with `cross_val_predict`. Classes are named, since importing them all is slow.
"""

from collections.abc import Collection, Iterator
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import clone

_SCALERS = {"MaxAbsScaler", "MinMaxScaler", "PolynomialFeatures", "RobustScaler", "StandardScaler"}
IGNORE_LABELS = _SCALERS | {
    *("ColumnTransformer", "FeatureUnion", "FunctionTransformer", "Normalizer", "OneHotEncoder"),
    *("OrdinalEncoder", "PCA", "Pipeline", "PowerTransformer", "QuantileTransformer", "SimpleImputer"),
    *("SplineTransformer", "VarianceThreshold"),
}
# The first thing that these do with a frame of numbers is to make an array of floats of it.
READ_ARRAYS = _SCALERS | {
    *("DummyClassifier", "DummyRegressor", "LinearRegression", "LogisticRegression", "Pipeline"),
    *("Ridge", "RidgeClassifier", "RidgeCV"),
}
# Predicting is costly for these, and their label is the likeliest class, so it is not asked for again.
PREDICT_THE_LIKELIEST = {"ExtraTreesClassifier", "KNeighborsClassifier", "RandomForestClassifier"}


def is_one_of(model: Any, names: Collection[str]) -> bool:
    return is_stock(model) and type(model).__name__ in names


def is_stock(model: Any) -> bool:
    return type(model).__module__.startswith("sklearn.")


def parts(model: Any) -> Iterator[Any]:
    """The model and every estimator inside it, including the candidates in a search's grid."""
    if hasattr(model, "fit") and not isinstance(model, type):
        yield model
        model = own_settings(model)
    if isinstance(model, dict | list | tuple):
        for value in model.values() if isinstance(model, dict) else model:
            if not isinstance(value, str | int | float | None):
                yield from parts(value)


def own_settings(model: Any) -> dict[str, Any]:
    """Those of a frozen model do not count, since it is never fitted again."""
    is_frozen = is_one_of(model, {"FrozenEstimator"})
    return model.get_params(deep=False) if hasattr(model, "get_params") and not is_frozen else {}


def seeded(model: Any) -> Any:
    """An unfitted copy whose unset seeds are 0, so that no result depends on the run or the worker."""
    copy = deepcopy(clone(model, safe=False))
    for part in parts(copy):
        for holder in (part, getattr(part, "cv", None)):
            if getattr(holder, "random_state", 0) is None:
                setattr(holder, "random_state", 0)  # noqa: B010
    return copy


def name_of(model: Any) -> str:
    return name_of(model.steps[-1][1]) if hasattr(model, "steps") else type(model).__name__


def label_free_head(model: Any) -> tuple[list[Any], Any]:
    """The leading steps that are known to ignore the labels, and the rest of the model."""
    if not is_one_of(model, {"Pipeline"}):
        return [], model
    steps = [step for _, step in model.steps[:-1]]
    blind = [
        hasattr(step, "fit") and all(is_one_of(part, IGNORE_LABELS) for part in parts(step)) for step in steps
    ]
    length = [*blind, False].index(False)
    return steps[:length], model[-1] if length == len(steps) else model[length:]


def as_it_will_be_read(every_part: list[Any], X: Any) -> Any:
    """`X` itself; or the array that the model would make of it, at a cost, in each of its calls."""
    if (
        isinstance(X, pd.DataFrame)
        and get_config()["transform_output"] == "default"
        and all(is_one_of(part, READ_ARRAYS) for part in every_part)
        and not any(hasattr(part, "_sklearn_output_config") for part in every_part)
        and all(dtype in (np.float64, np.int64) for dtype in set(X.dtypes))
        and X.columns.is_unique
    ):
        return np.ascontiguousarray(X.to_numpy(float))
    return X
