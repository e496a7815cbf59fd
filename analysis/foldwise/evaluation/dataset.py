"""Features, labels and groups, checked and converted once for all the fits that follow."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import is_classifier, is_regressor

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
    groups: Array | None
    """Codes into `group_names`."""
    group_names: Array | None

    def __len__(self) -> int:
        return len(self.y)

    @property
    def n_classes(self) -> int:
        return 0 if self.classes is None else len(self.classes)

    def without_groups(self) -> Self:
        return replace(self, groups=None, group_names=None)


def dataset_for(model: Any, X: Any, y: Any, groups: Any = None) -> Dataset:
    """Check the data. The model says whether `y` holds classes or quantities."""
    if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise FoldwiseError(f"{model!r} is no model. Pass a scikit-learn estimator, such as Ridge().")
    if sparse.issparse(X):
        X = X.tocsr()
    elif not isinstance(X, pd.DataFrame | pd.Series):
        X = np.asarray(X)
    labels = _column(y, "y", X.shape[0])
    classes, truth = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise FoldwiseError("y has fewer than two different values, so there is nothing to predict.")
    names, codes = (None, None) if groups is None else encode(groups, "groups", len(labels))
    if _classifies(model, labels):
        return Dataset(X, labels, truth, classes, codes, names)
    if labels.dtype.kind not in "biuf":
        raise FoldwiseError(f"y holds text such as '{labels[0]}', but the model is no classifier.")
    if not np.isfinite(labels).all():
        raise FoldwiseError("y holds infinite values. Leave those rows out.")
    return Dataset(X, labels, labels.astype(float), None, codes, names)


def encode(values: Any, name: str, n_rows: int) -> tuple[Array, Array]:
    """The sorted distinct values, and each row's index into them."""
    return np.unique(_column(values, name, n_rows), return_inverse=True)


def rows_of(X: Any, rows: Array) -> Any:
    return X[rows] if sparse.issparse(X) else X.take(rows, axis=0)


def _classifies(model: Any, labels: Array) -> bool:
    if hasattr(model, "__sklearn_tags__") and (is_classifier(model) or is_regressor(model)):
        return is_classifier(model)
    return labels.dtype.kind in "bU" or len(np.unique(labels)) == 2


def _column(values: Any, name: str, n_rows: int) -> Array:
    column = np.asarray(values)
    if column.ndim == 2 and column.shape[1] == 1:
        column = column[:, 0]
    if column.shape != (n_rows,):
        raise FoldwiseError(
            f"{name} has shape {column.shape}, but X has {n_rows} rows. Give one value a row."
        )
    if missing := int(pd.isna(column).sum()):
        raise FoldwiseError(f"{name} is missing in {missing} of {n_rows} rows. Fill or drop those rows.")
    # Python objects sort slowly, and every classifier sorts its labels on every fit.
    return np.array(column.tolist()) if column.dtype == object else column
