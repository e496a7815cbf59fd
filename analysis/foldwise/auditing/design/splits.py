"""Ways to split the rows, each of which can be applied again inside a training set."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from foldwise.auditing.data.dataset import Rows
from foldwise.errors import FoldwiseError
from foldwise.evaluation.dataset import Split
from foldwise.evaluation.folds import Folds, forward_folds, without_copies

FOLDS = 5
INNER_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Scheme:
    """With nothing but `classes`, shuffled and stratified folds."""

    classes: NDArray[Any] | None
    groups: Rows | None = None
    """Rows of one group stay on one side."""
    copies: Rows | None = None
    """No copy of a test row is trained on."""
    times: Rows | None = None
    """Every training row is earlier than every test row."""
    near_copies: bool = False
    """Whether `copies` also joins rows that are nearly the same."""

    @property
    def units(self) -> Rows | None:
        """What is dealt to the folds, where that is not single rows."""
        return self.copies if self.groups is None else self.groups

    @property
    def name(self) -> str:
        parts = ["grouped"] * (self.units is not None) + ["forward"] * (self.times is not None)
        return "-".join(parts) or "random"

    @property
    def random(self) -> "Scheme":
        return Scheme(self.classes)

    def cut(self, rows: Rows, n_folds: int = FOLDS, repeats: int = 1) -> list[Split]:
        classes, units = (None if each is None else each[rows] for each in (self.classes, self.units))
        if self.times is not None:
            splits = forward_folds(self.times[rows], n_folds, None if self.groups is None else units)
        else:
            present = None if classes is None else np.unique(classes, return_inverse=True)[1]
            splits = Folds(n_folds, repeats).cut(len(rows), present, units)
        if self.copies is not None:
            splits = without_copies(splits, self.copies[rows])
        return [(rows[train], rows[test]) for train, test in splits if len(train) > 1 and len(test)]

    def inner(self, train: Rows) -> list[Split]:
        """Splits of a training set, for choosing a model without its test rows."""
        if any(each is not None and np.ptp(each[train]) == 0 for each in (self.units, self.times)):
            return []
        try:
            splits = self.cut(train, INNER_FOLDS)
        except FoldwiseError:
            return []
        # With groups and time there is a split for each pair of a period and a share of the groups.
        return splits[:: INNER_FOLDS + 1] if len(splits) == INNER_FOLDS**2 else splits


def folds_of_null(scheme: Scheme, rows: Rows) -> Folds | None:
    """Folds that ignore the classes, so that all permutations share one fit; None leaves it to the library.

    AUC within folds needs only that each fold holds each class, as it will if many groups do, or all.
    """
    if scheme.classes is None or scheme.groups is None or scheme.times is not None:
        return None
    holders = pd.Series(scheme.groups[rows]).groupby(scheme.classes[rows]).nunique().min()
    is_spread = holders >= min(3 * FOLDS, len(np.unique(scheme.groups[rows])))
    return Folds(FOLDS, stratify=False) if is_spread else None
