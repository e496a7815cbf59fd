"""Features, labels, groups and times, checked once for all the fits that follow."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import is_classifier, is_regressor
from sklearn.utils import _safe_indexing

from foldwise.errors import FoldwiseError

Array = NDArray[Any]
Split = tuple[Array, Array]


@dataclass(frozen=True)
class Dataset:
    X: Any
    y: Array
    """The labels as the model sees them."""
    truth: Array
    """The labels as metrics see them: class codes, or floats."""
    classes: Array | None
    groups: Array | None = None
    """Codes into `group_names`."""
    group_names: Array | None = None
    times: Array | None = None
    """Each row's rank among the distinct times."""
    series: "pd.Series | None" = None
    """The labels with their index, if they came with one."""

    def __len__(self) -> int:
        return len(self.y)

    @property
    def n_classes(self) -> int:
        return 0 if self.classes is None else len(self.classes)

    def with_units(self, groups: Any = None, times: Any = None) -> Self:
        names, codes = (None, None) if groups is None else encode(groups, "groups", len(self))
        ranks = None if times is None else time_ranks(times, len(self))
        return replace(self, groups=codes, group_names=names, times=ranks)

    def without_groups(self) -> Self:
        return replace(self, groups=None, group_names=None)


def dataset_for(model: Any, X: Any, y: Any, groups: Any = None, times: Any = None) -> Dataset:
    """Check the data. The model says whether `y` holds classes or quantities."""
    # Some models, such as stacking, have no `predict` until they are fitted, but their class has.
    predicts = hasattr(model, "predict") or hasattr(type(model), "predict")
    if isinstance(model, type) or not (hasattr(model, "fit") and predicts):
        raise FoldwiseError(f"{model!r} is no model. Pass a scikit-learn estimator, such as Ridge().")
    if sparse.issparse(X):
        X = X.tocsr()
    elif not hasattr(X, "shape"):
        X = list(X) if np.iterable(X) else np.asarray(X)
    if not isinstance(X, list) and not X.shape:
        raise FoldwiseError(f"X is {X}, which has no rows. Pass an array or a data frame of features.")
    labels = column(y, "y", len(X) if isinstance(X, list) else X.shape[0])
    data = labelled(X, labels, _classifies(model, labels)).with_units(groups, times)
    return replace(data, series=y) if isinstance(y, pd.Series) else data


def labelled(X: Any, labels: Array, classifies: bool) -> Dataset:
    if not len(labels) or (labels == labels[0]).all():
        raise FoldwiseError("y has fewer than two different values, so there is nothing to predict.")
    if classifies:
        classes, truth = encode(labels, "y", len(labels))
        return Dataset(X, labels, truth, classes)
    if labels.dtype.kind not in "biuf":
        raise FoldwiseError(f"y holds text such as '{labels[0]}', but a quantity is being predicted.")
    if not np.isfinite(labels).all():
        raise FoldwiseError("y holds infinite values. Leave those rows out.")
    return Dataset(X, labels, labels.astype(float), None)


def encode(values: Any, name: str, n_rows: int) -> tuple[Array, Array]:
    """The sorted distinct values, and each row's index into them."""
    return np.unique(column(values, name, n_rows), return_inverse=True)


def time_ranks(times: Any, n_rows: int) -> Array:
    if isinstance(dtype := getattr(times, "dtype", None), pd.CategoricalDtype) and dtype.ordered:
        times = pd.Series(pd.Categorical(times).codes).where(lambda codes: codes >= 0)
    distinct, ranks = encode(times, "times", n_rows)
    if distinct.dtype.kind not in "US":
        return ranks
    try:
        moments = pd.to_datetime(distinct, format="ISO8601", utc=True)
    except ValueError as error:
        raise FoldwiseError(
            f"times holds text such as '{distinct[0]}', whose order in time is not certain. "
            "Pass numbers, or convert it with pandas.to_datetime."
        ) from error
    return pd.factorize(moments, sort=True)[0][ranks]


def rows_of(X: Any, rows: Array) -> Any:
    if isinstance(X, np.ndarray | pd.DataFrame | pd.Series):
        return X.take(rows, axis=0)
    return _safe_indexing(X, rows)


def column(values: Any, name: str, n_rows: int) -> Array:
    """One value for each row, with none missing."""
    found = np.asarray(values)
    if found.ndim == 2 and found.shape[1] == 1:
        found = found[:, 0]
    if found.shape != (n_rows,):
        raise FoldwiseError(
            f"{name} has shape {found.shape}, but there are {n_rows} rows. Give one value for each row."
        )
    if missing := int(pd.isna(found).sum()):
        raise FoldwiseError(f"{name} is missing in {missing} of {n_rows} rows. Fill or drop those rows.")
    # Python objects sort slowly, and every classifier sorts its labels on every fit.
    return np.array(found.tolist()) if found.dtype == object else found


def _classifies(model: Any, labels: Array) -> bool:
    if hasattr(model, "__sklearn_tags__") and (is_classifier(model) or is_regressor(model)):
        return is_classifier(model)
    return labels.dtype.kind in "bU" or len(np.unique(labels)) == 2
