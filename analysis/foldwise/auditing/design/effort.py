"""How much work the defaults do, which depends on the size of the data and never on the clock."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from foldwise.auditing.data.dataset import Dataset, Rows
from foldwise.auditing.design import ladder

FULL_PERMUTATIONS = 499
FULL_SPLITS = 200
SAMPLE_ROWS = 5000
SAMPLE_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Effort:
    repeats: int
    splits: int
    permutations: int
    sample: Rows
    """The rows, in order, on which the checks with hundreds of fits run."""
    notes: list[str]

    @classmethod
    def for_data(cls, data: Dataset) -> Self:
        width = ladder.width(data)
        sample = _sample(data, min(SAMPLE_ROWS, max(500, SAMPLE_CELLS // width)))
        fit_cost = width * max(1, len(data.classes) // 2)
        splits = next(
            n for n, most in ((FULL_SPLITS, 3e5), (60, 2e6), (20, np.inf)) if data.rows * fit_cost <= most
        )
        permutations = next(
            n
            for n, most in ((FULL_PERMUTATIONS, 1.5e5), (199, 6e5), (99, np.inf))
            if len(sample) * fit_cost <= most
        )
        less = [f"{splits} single splits are drawn instead of {FULL_SPLITS}"] * (splits < FULL_SPLITS)
        less += [f"the targets are shuffled {permutations} times instead of {FULL_PERMUTATIONS}"] * (
            permutations < FULL_PERMUTATIONS
        )
        less += [f"the shuffles and the checks of order and of single features use {len(sample):,} rows"] * (
            len(sample) < data.rows
        )
        # One partition of few rows or few people is itself a lottery.
        repeats = 3 if data.rows <= (300 if data.source == "table" else 2000) else 1
        notes = [f"To stay quick on data of this size, {'; '.join(less)}."] if less else []
        return cls(repeats, splits, permutations, sample, notes)


def _sample(data: Dataset, size: int) -> Rows:
    """Random rows, or whole groups where they are small, with enough of every class to score it."""
    if data.rows <= size:
        return np.arange(data.rows)
    small_groups = data.group is not None and data.group.levels > size / 10
    units = data.group.codes if data.group and small_groups else np.arange(data.rows)
    luck = np.random.RandomState(0).random_sample(units.max() + 1)[units]
    kept = luck <= np.partition(luck, size - 1)[size - 1]
    for code in range(len(data.classes)):
        members = np.flatnonzero(data.y == code)
        kept[members[np.argsort(luck[members], kind="stable")[:100]]] = True
    return np.flatnonzero(kept)
