"""How labels may move without breaking the structure of the rows (Winkler et al., 2015).

Rows sit in blocks, and blocks in groups. A permutation works from the outside in: each group is given
another group, each of its blocks one of that group's blocks, and each row one of that block's rows.
"""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from foldwise.evaluation.dataset import Array, Dataset, encode

Unit = Literal["rows", "rows within groups", "blocks within groups", "groups", "stretches of time"]

# Labels are nearly constant within units if less than this share of their variance lies within them.
_NEARLY_CONSTANT = 0.25
# Units whose mixes of labels differ by less than this F ratio were balanced by design: trading adds nothing.
_BALANCED = 0.5
# With fewer distinct times, too few shifts are whole periods to give a small p-value.
_ENOUGH_PERIODS = 40


@dataclass(frozen=True)
class _Level:
    """The groups, the blocks or the rows, each with its place among those of the same parent."""

    parent: Array
    lined_up: Array
    """The members, parent by parent."""
    place: Array
    sizes: Array
    move: Literal["stay", "shuffle", "shift", "shift together"]
    strata: Array | None = None
    """Members are shuffled only with those of the same stratum."""
    shifts: Array | None = None
    """The only shifts allowed, if not all are."""

    @classmethod
    def of(cls, parent: Array, move: Any, order: Array | None = None, **options: Any) -> Self:
        lined_up = np.argsort(parent, kind="stable") if order is None else np.lexsort((order, parent))
        sizes, place = np.bincount(parent), np.empty_like(parent)
        place[lined_up] = np.arange(len(parent)) - (sizes.cumsum() - sizes)[parent[lined_up]]
        return cls(parent, lined_up, place, sizes, move, **options)

    def donors(self, of_parents: Array, random: np.random.RandomState) -> Array:
        """For each member, a member of its parent's donor. A smaller donor's members serve more than once."""
        lined_up, place, parent = self.lined_up, self.place, of_parents[self.parent]
        if self.move == "shuffle":
            lined_up = random.permutation(len(place))
            if self.strata is not None:
                lined_up = lined_up[np.argsort(self.strata[lined_up], kind="stable")]
            elif len(self.sizes) > 1:
                lined_up = lined_up[np.argsort(self.parent[lined_up], kind="stable")]
        elif self.shifts is not None:
            place = place + random.choice(self.shifts)
        elif self.move != "stay":
            turn = random.random_sample(len(self.sizes) if self.move == "shift" else 1)
            place = place + (turn * self.sizes).astype(int)[parent]
        if len(self.sizes) == 1:
            return lined_up[place if self.move == "shuffle" else place % len(place)]
        return lined_up[(self.sizes.cumsum() - self.sizes)[parent] + place % self.sizes[parent]]


@dataclass(frozen=True)
class Relabelling:
    name: Unit
    description: str
    levels: tuple[_Level, ...]
    labelled_blocks: Array | None = None
    """Each row's block, if each block has one label and a group's blocks differ in it."""

    @classmethod
    def chosen_from(cls, data: Dataset, blocks: Array | None, forward: bool = False) -> Self:
        """`blocks` are nested in the groups. `forward` says that the splits go forward in time."""
        if data.groups is None:
            return cls._of_ungrouped(data)
        groups, timed = data.groups, data.times is not None
        if blocks is not None and blocks.max() == groups.max():
            blocks = None
        one_label_each = blocks is not None and _variation(data, blocks)[0] < 1e-12
        first = np.arange(len(data)) if blocks is None else np.unique(blocks, return_index=True)[1]
        within, ratio = _variation(data, groups, first if one_label_each else None)
        belong, trades = within < _NEARLY_CONSTANT, ratio > _BALANCED or (timed and not one_label_each)
        strata = None if belong else _of_like_size(np.bincount(groups[first] if one_label_each else groups))
        everyone = np.zeros(groups.max() + 1, dtype=int)
        levels = [_Level.of(everyone, "shuffle" if trades else "stay", strata, strata=strata)]

        blocks_trade = blocks is not None and (
            one_label_each or _variation(data, blocks, None, groups)[1] > _BALANCED
        )
        if blocks is not None:
            levels.append(_Level.of(groups[first], "shuffle" if blocks_trade else "stay"))
        # Later times are a new sample only once, for all groups; so under forward splits all shift alike.
        move = (
            "stay" if one_label_each else ("shift together" if forward else "shift") if timed else "shuffle"
        )
        levels.append(_Level.of(groups if blocks is None else blocks, move, data.times))

        inner: Unit = "blocks within groups" if blocks_trade else "rows within groups"
        words: str = "stretches of time within groups" if timed and not blocks_trade else inner
        if trades:
            words = "whole groups" if within < 1e-12 else f"whole groups, and {words}"
        labelled = blocks if one_label_each and not belong else None
        return cls("groups" if trades else inner, words, tuple(levels), labelled)

    @classmethod
    def _of_ungrouped(cls, data: Dataset) -> Self:
        everyone = np.zeros(len(data), dtype=int)
        if data.times is None:
            return cls("rows", "rows", (_Level.of(everyone, "shuffle"),))
        sizes = np.bincount(data.times)
        shifts = sizes.cumsum() - sizes if len(sizes) >= _ENOUGH_PERIODS else None
        level = _Level.of(everyone, "shift", data.times, shifts=shifts)
        return cls("stretches of time", "stretches of time", (level,))

    def draw(self, seed: int, index: int, random: np.random.RandomState | None = None) -> Array:
        """Permutation number `index`: for each row, the row whose label it takes.

        A generator that is passed in is seeded again, which is ten times quicker than making one.
        """
        random = random or np.random.RandomState()
        random.seed([seed, index])
        return self.draw_next(random)

    def draw_next(self, random: np.random.RandomState) -> Array:
        donors = np.zeros(1, dtype=int)
        for level in self.levels:
            donors = level.donors(donors, random)
        return donors

    def exchangeable_rows(self, data: Dataset) -> Array:
        """A mask of the rows to use: all, unless a block's length betrays its label.

        Then trading labels would also change each group's mix of labels, so blocks are cut to equal length.
        """
        everything = np.ones(len(data), dtype=bool)
        if self.labelled_blocks is None or data.groups is None:
            return everything
        from scipy import stats

        _, first, lengths = np.unique(self.labelled_blocks, return_index=True, return_counts=True)
        labels = data.truth[first]
        surplus = lengths - pd.Series(lengths).groupby(data.groups[first]).transform("mean").to_numpy()
        if not surplus.any():
            return everything
        by_class = (surplus[labels == label] for label in range(data.n_classes))
        test = stats.kruskal(*by_class) if data.n_classes else stats.spearmanr(surplus, labels)
        return everything if test.pvalue > 0.05 else equal_length_rows(self.labelled_blocks, data.groups)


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


def _variation(
    data: Dataset, units: Array, rows: Array | None = None, parents: Array | None = None
) -> tuple[float, float]:
    """The share of the labels' variance that lies within units, and the F ratio of units within parents."""
    rows = np.arange(len(data)) if rows is None else rows
    truth, units = data.truth[rows], units[rows]
    parents = np.zeros_like(units) if parents is None else parents[rows]

    def squares_within(codes: Array) -> float:
        sizes = np.bincount(codes)
        if not data.n_classes:
            return float(((truth - (np.bincount(codes, truth) / sizes)[codes]) ** 2).sum())
        cells, counts = np.unique(codes * data.n_classes + truth, return_counts=True)
        return float((counts * (1 - counts / sizes[cells // data.n_classes])).sum())

    within, total = squares_within(units), squares_within(parents)
    if within <= 1e-12 * total or total == 0:
        return 0.0, np.inf
    between = (total - within) / max(1, units.max() - parents.max())
    return within / total, between / (within / (len(rows) - units.max() - 1))


def _of_like_size(sizes: Array) -> Array:
    """Strata in which no group is over twice the size of another, so that few labels must serve twice."""
    starts = [sizes.min()]
    while (larger := sizes[sizes > 2 * starts[-1]]).size:
        starts.append(larger.min())
    return np.searchsorted(starts, sizes, side="right")
