"""Ways to split the rows, each of which can be applied again inside a training set."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.auditing.data.dataset import Rows
from foldwise.evaluation.dataset import Split
from foldwise.evaluation.folds import Folds

FOLDS = 5
INNER_FOLDS = 3
GROUP_FOLDS_IN_TIME = 3


@dataclass(frozen=True, eq=False)
class Scheme:
    """With nothing but `classes`, shuffled and stratified folds."""

    classes: NDArray[Any] | None
    units: Rows | None = None
    """Rows of one unit stay on one side."""
    copies: Rows | None = None
    """No copy of a test row is trained on."""
    times: Rows | None = None
    """Every training row is earlier than every test row."""

    @property
    def name(self) -> str:
        parts = ["grouped"] * (self.units is not None) + ["forward"] * (self.times is not None)
        return "-".join(parts) or "random"

    @property
    def random(self) -> "Scheme":
        return Scheme(self.classes)

    def cut(self, rows: Rows, n_folds: int = FOLDS, repeats: int = 1) -> list[Split]:
        splits = self._folds(rows, n_folds, repeats) if self.times is None else self._forward(rows, n_folds)
        if self.copies is not None:
            splits = [
                (train[~np.isin(self.copies[train], self.copies[test])], test) for train, test in splits
            ]
        return [(train, test) for train, test in splits if len(train) > 1 and len(test)]

    def inner(self, train: Rows) -> list[Split]:
        """Splits of a training set, for choosing a model without its test rows."""
        if self.units is not None and len(np.unique(self.units[train])) < 2:
            return []
        splits = self.cut(train, INNER_FOLDS)
        return splits[:: INNER_FOLDS + 1] if len(splits) == INNER_FOLDS * GROUP_FOLDS_IN_TIME else splits

    def _folds(self, rows: Rows, n_folds: int, repeats: int) -> list[Split]:
        classes, units = (None if each is None else each[rows] for each in (self.classes, self.units))
        if classes is not None:
            classes = np.unique(classes, return_inverse=True)[1]
        return [
            (rows[train], rows[test])
            for train, test in Folds(n_folds, repeats).cut(len(rows), classes, units)
        ]

    def _forward(self, rows: Rows, n_folds: int) -> list[Split]:
        assert self.times is not None
        times = self.times[rows]
        # Rows with the same time stay together, so a period ends only where the time changes.
        edges = np.quantile(times, np.linspace(0, 1, n_folds + 2)[1:-1], method="inverted_cdf")
        period = np.searchsorted(np.unique(edges), times)
        splits = [(rows[period < each], rows[period == each]) for each in range(1, period.max() + 1)]
        if self.units is None:
            return splits
        people = replace(self, times=None)._folds(rows, GROUP_FOLDS_IN_TIME, 1)
        return [
            (np.intersect1d(past, known), np.intersect1d(future, new))
            for past, future in splits
            for known, new in people
        ]
