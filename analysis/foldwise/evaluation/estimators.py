"""What can be known about an estimator through scikit-learn's public interface, and used safely."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn import get_config, preprocessing
from sklearn.base import clone
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.decomposition import PCA
from sklearn.feature_selection import VarianceThreshold
from sklearn.impute import SimpleImputer
from sklearn.pipeline import FeatureUnion, Pipeline

# Exact types only: a subclass may read the labels.
_IGNORE_LABELS = {
    ColumnTransformer,
    FeatureUnion,
    PCA,
    Pipeline,
    SimpleImputer,
    VarianceThreshold,
    preprocessing.FunctionTransformer,
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.Normalizer,
    preprocessing.OneHotEncoder,
    preprocessing.OrdinalEncoder,
    preprocessing.PolynomialFeatures,
    preprocessing.PowerTransformer,
    preprocessing.QuantileTransformer,
    preprocessing.RobustScaler,
    preprocessing.SplineTransformer,
    preprocessing.StandardScaler,
}
# Beyond this, an array of Python objects is slower to slice and convert than the frame that it came from.
_MOST_OBJECT_CELLS = 200_000


def settings(model: Any) -> dict[str, Any]:
    """Every parameter by its path, with the model itself under the empty path."""
    return {"": model} | (model.get_params() if hasattr(model, "get_params") else {})


def parts(model: Any) -> Iterator[Any]:
    """The model and every estimator inside it."""
    return (value for value in settings(model).values() if hasattr(value, "fit"))


def seeded(model: Any) -> Any:
    """An unfitted copy whose unset seeds are 0, so that no result depends on the run or the worker."""
    copy = clone(model, safe=False)
    for part in parts(copy):
        for holder in (part, getattr(part, "cv", None)):
            if getattr(holder, "random_state", 0) is None:
                setattr(holder, "random_state", 0)  # noqa: B010
    return copy


def label_free_head(model: Any) -> tuple[Any, Any]:
    """The leading steps that are known to ignore the labels (or None), and the rest of the model."""
    if type(model) is not Pipeline:
        return None, model
    blind = [all(type(part) in _IGNORE_LABELS for part in parts(step)) for _, step in model.steps[:-1]]
    length = [*blind, False].index(False)
    rest = model[-1] if length == len(model) - 1 else model[length:]
    return (model[:length] if length else None), rest


def self_tuning_parts(model: Any) -> Iterator[Any]:
    """The outermost estimators that cross-validate on the very rows that the model is given."""
    own = model.get_params(deep=False) if hasattr(model, "get_params") else {}
    if "cv" in own:
        if not isinstance(own["cv"], str):
            yield model
    elif isinstance(model, TransformedTargetRegressor):
        yield from self_tuning_parts(model.regressor)
    else:
        for name in ("steps", "transformers", "transformer_list", "estimators"):
            for entry in own.get(name) or ():
                yield from self_tuning_parts(entry[1])


def on_arrays(model: Any, X: Any) -> Any:
    """`X` as an array where that cannot change a result, since scikit-learn rechecks a frame on every call.

    Columns that `model` picks by name are changed, in place, to positions.
    """
    if not isinstance(X, pd.DataFrame) or not X.columns.is_unique or not _ignores_names(model, X):
        return X
    pickers = [part for part in parts(model) if isinstance(part, ColumnTransformer)]
    numeric = [isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in X.dtypes]
    if not pickers:
        # A frame is stored by column, and splits take rows.
        return np.ascontiguousarray(X, np.result_type(np.float32, *set(X.dtypes))) if all(numeric) else X
    picker, position = pickers[0], {name: index for index, name in enumerate(X.columns)}
    by_name = all(
        isinstance(columns, list) and all(isinstance(name, str) and name in position for name in columns)
        for _, _, columns in picker.transformers
    )
    lossless = all(str(dtype) in ("float64", "int64", "str", "category") for dtype in X.dtypes)
    leads = len(pickers) == 1 and type(model) is Pipeline and model[0] is picker
    if not (leads and by_name and lossless and (all(numeric) or X.size <= _MOST_OBJECT_CELLS)):
        return X
    picker.transformers = [
        (label, step, [position[name] for name in columns]) for label, step, columns in picker.transformers
    ]
    return X.to_numpy(dtype=float if all(numeric) else object)


def _ignores_names(model: Any, X: pd.DataFrame) -> bool:
    if get_config()["transform_output"] != "default":
        return False
    for value in settings(model).values():
        if hasattr(value, "fit"):
            if not type(value).__module__.startswith("sklearn."):
                return False
        elif (
            callable(value) and not str(getattr(value, "__module__", "")).startswith(("sklearn.", "numpy"))
        ) or (
            isinstance(value, dict | list | tuple)
            and any(isinstance(item, str) and item in X.columns for item in value)
        ):
            return False
    return True
