"""The one place where models are fitted."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.utils import get_tags

from foldwise.cache import memory
from foldwise.errors import FoldwiseError
from foldwise.evaluation import estimators, workers
from foldwise.evaluation.answers import Answers
from foldwise.evaluation.asking import ask
from foldwise.evaluation.dataset import Array, Dataset, Split, rows_of
from foldwise.evaluation.inner import GroupedFit
from foldwise.evaluation.metric import DECISIONS, PROBABILITIES

Predict = Callable[[Array | None], Answers]
_CELLS_FOR_THREADS = 200_000


class UngroupedSplitWarning(UserWarning):
    """A part of a model splits its training rows without regard to their groups."""


@dataclass(frozen=True)
class Engine:
    """A model and its data, made ready once for many fits."""

    name: str
    head: list[Any]
    """Leading steps that ignore the labels: fitted once for a split, however many labellings follow."""
    rest: Any
    data: Dataset
    wanted: tuple[str, ...]
    """What to ask a classifier for, beside its labels."""
    grouped_fit: GroupedFit | None
    is_single: bool
    """Whether `rest` is one of scikit-learn's estimators, with no inner step that could produce NaN."""
    is_pairwise: bool
    """Whether X holds a kernel or distances, with a column for each row."""
    suits_threads: bool
    """Whether its fits spend their time in NumPy, which lets other threads run meanwhile."""

    @classmethod
    def of(
        cls,
        model: Any,
        data: Dataset,
        name: str | None = None,
        wanted: tuple[str, ...] = (PROBABILITIES, DECISIONS),
    ) -> Self:
        name = name or estimators.name_of(model)
        with fitting(name):
            model = estimators.seeded(model)
            parts = list(estimators.parts(model))
            head, rest = estimators.label_free_head(model)
            first = model.steps[0][1] if hasattr(model, "steps") else model
            pairwise = hasattr(first, "__sklearn_tags__") and get_tags(first).input_tags.pairwise
        series = None if all(map(estimators.is_stock, parts)) else data.series
        data = replace(data, X=estimators.as_it_will_be_read(parts, data.X), series=series)
        grouped_fit = None if data.groups is None else GroupedFit.of(rest, data, name)
        single = estimators.is_stock(rest) and parts[-1] is rest
        is_large = isinstance(data.X, np.ndarray) and data.X.size >= _CELLS_FOR_THREADS
        threads = is_large and all(estimators.is_one_of(part, estimators.READ_ARRAYS) for part in parts)
        return cls(name, head, rest, data, wanted, grouped_fit, single, pairwise, threads)

    def predict(self, split: Split, check: bool) -> Answers:
        return self.predictor(split, check)(None)

    def features(self, split: Split, check: bool) -> tuple[Any, Any]:
        """The training and test rows, as they leave the head."""
        X_train, X_test = (rows_of(self.data.X, rows) for rows in split)
        if self.is_pairwise:
            X_train, X_test = (rows_of(X.T, split[0]).T for X in (X_train, X_test))
        if self.head:
            with fitting(self.name, check):
                for step in deepcopy(self.head):
                    X_train, X_test = step.fit_transform(X_train), step.transform(X_test)
        return X_train, X_test

    def predictor(self, split: Split, check: bool) -> Predict:
        """A function from a labelling to the answers for the test rows.

        A labelling gives each row the label of another row; None keeps the real labels.
        `check` has scikit-learn validate the parameters, which is needed once and not for every fit.
        """
        (train, test), data = split, self.data
        X_train, X_test = self.features(split, check)
        # Looked at once here, or scikit-learn would look several times in every fit.
        finite = self.is_single and _is_finite(X_train) and _is_finite(X_test)

        def predict(labelling: Array | None) -> Answers:
            donors = train if labelling is None else labelling[train]
            if data.n_classes and not np.ptp(truth := data.truth[donors]):
                return Answers.featureless(data, truth, len(test))  # all that can be learnt from one class
            # A step may change its input in place, and the next labelling needs it as it was.
            fit_on, predict_on = (X_train, X_test) if labelling is None else deepcopy((X_train, X_test))
            with fitting(self.name, check, finite):
                model, notes = self._fitted(fit_on, donors, train)
                answers = ask(model, predict_on, len(test), data, donors, self.wanted)
            return replace(answers, notes=notes) if notes else answers

        return predict

    def _fitted(self, X: Any, donors: Array, train: Array) -> tuple[Any, tuple[str, ...]]:
        series = self.data.series
        if series is None:
            return self._fitted_to(X, self.data.y[donors], train)
        # Outside scikit-learn, some steps read the labels' index, and others accept only an array.
        try:
            return self._fitted_to(deepcopy(X), series.take(donors).set_axis(series.index[train]), train)
        except Exception:
            return self._fitted_to(X, self.data.y[donors], train)

    def _fitted_to(self, X: Any, y: Any, train: Array) -> tuple[Any, tuple[str, ...]]:
        if self.grouped_fit is not None and self.data.groups is not None:
            return self.grouped_fit(X, y, self.data.groups[train])
        model = deepcopy(self.rest)
        model.fit(X, y)
        return model, ()


def _is_finite(X: Any) -> bool:
    """Also once cast to single precision, as trees do."""
    return (
        isinstance(X, np.ndarray) and X.dtype.kind == "f" and X.size > 0 and -1e38 < X.min() <= X.max() < 1e38
    )


@contextmanager
def fitting(name: str, check: bool = True, finite: bool = False) -> Iterator[None]:
    """Whatever the model raises in this block reaches the user in full, under the model's name."""
    try:
        with config_context(skip_parameter_validation=not check, assume_finite=finite or None):
            yield
    except Exception as error:
        raise FoldwiseError(f"The model {name} failed: {type(error).__name__}: {error}") from error


def execute(
    job: workers.Job[workers.Result], count: int, n_jobs: int | None, label: str, threads: bool = False
) -> list[workers.Result]:
    """Run a job's items, or recall their results."""
    return memory.recall((job, count), lambda: workers.run(job, count, n_jobs, label, threads))


def warn_of(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        warnings.warn(note, UngroupedSplitWarning, stacklevel=3)
