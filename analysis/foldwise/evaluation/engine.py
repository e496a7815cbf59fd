"""The one place where models are fitted."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn import config_context

from foldwise.cache import memory
from foldwise.errors import FoldwiseError
from foldwise.evaluation import estimators, workers
from foldwise.evaluation.dataset import Array, Dataset, Split, rows_of
from foldwise.evaluation.folds import Folds

Predict = Callable[[Array | None], Array]


@dataclass(frozen=True)
class Engine:
    """A model and its data, made ready once for many fits."""

    name: str
    head: Any
    """Leading steps that ignore the labels: fitted once for a split, however many labellings follow."""
    rest: Any
    data: Dataset
    tunes_on_groups: bool
    is_single: bool
    """Whether `rest` is one of scikit-learn's estimators, with no inner step that could produce NaN."""

    @classmethod
    def of(cls, model: Any, data: Dataset, name: str | None = None) -> Self:
        model = estimators.seeded(model)
        data = replace(data, X=estimators.on_arrays(model, data.X))
        head, rest = estimators.label_free_head(model)
        tunes = data.groups is not None and any(True for _ in estimators.self_tuning_parts(rest))
        single = type(rest).__module__.startswith("sklearn.") and len(list(estimators.parts(rest))) == 1
        return cls(name or type(rest).__name__, head, rest, data, tunes, single)

    def predict(self, split: Split, check: bool) -> Array:
        return self.predictor(split, check)(None)

    def predictor(self, split: Split, check: bool) -> Predict:
        """A function from a labelling to the predictions for the test rows, as class codes or floats.

        A labelling gives each row the label of another row; None keeps the real labels.
        `check` has scikit-learn validate the parameters, which is needed once and not for every fit.
        """
        train, test = split
        X_train, X_test = rows_of(self.data.X, train), rows_of(self.data.X, test)
        if self.head is not None:
            with _Fitting(self.name, check):
                head = deepcopy(self.head)
                X_train, X_test = head.fit_transform(X_train), head.transform(X_test)
        # Looked at once here, or scikit-learn would look several times in every fit.
        finite = self.is_single and _is_finite(X_train) and _is_finite(X_test)

        def predict(labelling: Array | None) -> Array:
            donors = train if labelling is None else labelling[train]
            truth = self.data.truth[donors]
            if self.data.n_classes and truth.min() == truth.max():
                return np.full(len(test), truth[0])  # all that can be learnt from one class
            with _Fitting(self.name, check, finite):
                model = deepcopy(self.rest)
                if self.tunes_on_groups:
                    self._group_inner_folds(model, train, truth)
                # A step may change its input in place, and the next labelling needs it as it was.
                fit_on, predict_on = (X_train, X_test) if labelling is None else deepcopy((X_train, X_test))
                model.fit(fit_on, self.data.y[donors])
                return self._encoded(np.asarray(model.predict(predict_on)).reshape(len(test)))

        return predict

    def _group_inner_folds(self, model: Any, train: Array, truth: Array) -> None:
        assert self.data.groups is not None
        for part in estimators.self_tuning_parts(model):
            n_folds = part.cv if isinstance(part.cv, Integral) else getattr(part.cv, "n_splits", 5)
            classes = truth if self.data.n_classes else None
            part.cv = Folds(int(n_folds)).cut(len(train), classes, self.data.groups[train])

    def _encoded(self, predicted: Array) -> Array:
        classes = self.data.classes
        if classes is None:
            if not np.isfinite(predicted).all():
                raise ValueError("it predicted NaN or infinity")
            return predicted.astype(float, copy=False)
        codes = np.searchsorted(classes, predicted).clip(max=len(classes) - 1)
        if (classes[codes] != predicted).any():
            raise ValueError("it predicted values that are not among the classes of y")
        return codes


def _is_finite(X: Any) -> bool:
    """Also once cast to single precision, as trees do."""
    return (
        isinstance(X, np.ndarray) and X.dtype.kind == "f" and X.size > 0 and -1e38 < X.min() <= X.max() < 1e38
    )


class _Fitting:
    """Turns whatever a model raises into an error that names the model."""

    def __init__(self, name: str, check: bool, finite: bool = False) -> None:
        self.name = name
        self.config = config_context(skip_parameter_validation=not check, assume_finite=finite or None)

    def __enter__(self) -> None:
        self.config.__enter__()

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self.config.__exit__(None, None, None)
        if isinstance(error, Exception):
            raise FoldwiseError(f"The model {self.name} failed: {type(error).__name__}: {error}") from error


def execute(
    job: workers.Job[workers.Result], count: int, n_jobs: int | None, label: str
) -> list[workers.Result]:
    """Run a job's items, or recall their results."""
    return memory.recall((job, count), lambda: workers.run(job, count, n_jobs, label))
