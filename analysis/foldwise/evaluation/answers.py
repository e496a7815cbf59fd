"""What a model said about some rows, and those answers beside the truth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from foldwise.evaluation.dataset import Array, Dataset

_ARRAYS = ("predicted", "probabilities", "decisions")


@dataclass(frozen=True)
class Answers:
    predicted: Array
    """Class codes, or floats."""
    probabilities: Array | None = None
    """A column for each class of the whole data set, whichever of them the model was trained on."""
    decisions: Array | None = None
    """The values of `decision_function`, in the same columns."""
    fault: str = ""
    """The model's own error, if it has a method for either of those and that method failed."""
    notes: tuple[str, ...] = ()

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        def whole(name: str) -> Array | None:
            arrays = [getattr(part, name) for part in parts]
            return None if any(each is None for each in arrays) else np.concatenate(arrays)

        return cls(
            np.concatenate([part.predicted for part in parts]),
            whole("probabilities"),
            whole("decisions"),
            next((part.fault for part in parts if part.fault), ""),
            tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        )

    @classmethod
    def featureless(cls, data: Dataset, learnt: Array, n_rows: int) -> Self:
        """The answers of a model that sees only the labels `learnt`: their mean, or their class shares."""
        if not data.n_classes:
            return cls(np.full(n_rows, learnt.mean()))
        shares = np.bincount(learnt, minlength=data.n_classes) / len(learnt)
        each = np.tile(shares, (n_rows, 1))
        return cls(np.full(n_rows, shares.argmax()), each, each - 0.5)

    def take(self, rows: Array) -> Self:
        present = {name: getattr(self, name) for name in _ARRAYS if getattr(self, name) is not None}
        return replace(self, **{name: values[rows] for name, values in present.items()})


@dataclass(frozen=True)
class Tested:
    """What a metric scores: an entry for each time that a row was tested."""

    __test__ = False

    truth: Array
    answers: Answers
    classes: Array | None
    split: Array | None = None
    """The split of each entry, where the splits are large enough to be ranked each by itself."""

    @property
    def n_classes(self) -> int:
        return 0 if self.classes is None else len(self.classes)

    @property
    def events(self) -> range:
        """The classes that count as positive in turn: the last of two, or else each."""
        return range(1, 2) if self.n_classes == 2 else range(self.n_classes)

    def take(self, rows: Array) -> Self:
        return replace(self, truth=self.truth[rows], answers=self.answers.take(rows), split=None)
