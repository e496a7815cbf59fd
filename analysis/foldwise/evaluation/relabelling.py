"""Which unit carries the label, and how to permute it (Winkler et al., 2015)."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from foldwise.evaluation.dataset import Array, Dataset, encode

Unit = Literal["rows", "rows within groups", "blocks within groups", "groups"]


@dataclass(frozen=True)
class Relabelling:
    """Units trade labels with other units of the same stratum."""

    name: Unit
    unit_of_row: Array
    first_row: Array
    stratum: Array

    @classmethod
    def chosen_from(cls, data: Dataset, blocks: Array | None) -> Self:
        rows = np.arange(len(data))
        everything = np.zeros_like(rows)
        if data.groups is None:
            return cls._of("rows", rows, everything)
        name: Unit = "rows within groups"
        units, strata = rows, data.groups if blocks is None else blocks
        if blocks is not None and _in_one_label_unit(data.truth, blocks).all():
            name, units, strata = "blocks within groups", blocks, data.groups
        whole = _in_one_label_unit(data.truth, data.groups)
        if whole.mean() > 0.5 and np.ptp(data.truth[whole]):
            # One patient who changes diagnosis must not pin every other patient's label in place.
            name, strata = "groups", np.where(whole, -1, strata)
            units = np.unique(np.where(whole, data.groups, len(data) + units), return_inverse=True)[1]
        return cls._of(name, units, strata)

    @classmethod
    def _of(cls, name: Unit, units: Array, strata: Array) -> Self:
        first_row = np.unique(units, return_index=True)[1]
        return cls(name, units, first_row, strata[first_row])

    def draw(self, seed: int, index: int) -> Array:
        """Permutation number `index`: for each row, the row whose label it takes."""
        shuffled = np.random.RandomState([seed, index]).permutation(len(self.stratum))
        donor = np.empty_like(shuffled)
        donor[np.argsort(self.stratum, kind="stable")] = shuffled[
            np.argsort(self.stratum[shuffled], kind="stable")
        ]
        return self.first_row[donor][self.unit_of_row]

    def exchangeable_rows(self, data: Dataset) -> Array:
        """A mask of the rows to use: all, unless a block's length betrays its label.

        Then trading labels would also change each group's mix of labels, so blocks are cut to equal length.
        """
        if self.name != "blocks within groups":
            return np.ones(len(data), dtype=bool)
        from scipy import stats  # slow to import, and needed only here

        lengths, labels = np.bincount(self.unit_of_row), data.truth[self.first_row]
        surplus = lengths - pd.Series(lengths).groupby(self.stratum).transform("mean").to_numpy()
        if not surplus.any():
            return np.ones(len(data), dtype=bool)
        by_class = (surplus[labels == label] for label in range(data.n_classes))
        test = stats.kruskal(*by_class) if data.n_classes else stats.spearmanr(surplus, labels)
        if test.pvalue > 0.05:
            return np.ones(len(data), dtype=bool)
        return equal_length_rows(self.unit_of_row, self.stratum[self.unit_of_row])


def nested_blocks(blocks: Any, groups: Array | None, n_rows: int) -> Array:
    """Codes for blocks, so that "run 1" of one group is not "run 1" of another."""
    names, codes = encode(blocks, "blocks", n_rows)
    return codes if groups is None else np.unique(groups * len(names) + codes, return_inverse=True)[1]


def equal_length_rows(blocks: Any, groups: Any = None) -> Array:
    """A mask that keeps the first rows of each block: as many as the shortest block of its group has."""
    n_rows = len(blocks)
    group = np.zeros(n_rows, dtype=int) if groups is None else encode(groups, "groups", n_rows)[1]
    block = pd.Series(nested_blocks(blocks, group, n_rows))
    shortest = block.groupby(block).transform("size").groupby(group).transform("min")
    return (block.groupby(block).cumcount() < shortest).to_numpy()


def _in_one_label_unit(truth: Array, units: Array) -> Array:
    """A mask of the rows whose unit has a single label."""
    differs = truth[np.unique(units, return_index=True)[1]][units] != truth
    return np.bincount(units, differs)[units] == 0
