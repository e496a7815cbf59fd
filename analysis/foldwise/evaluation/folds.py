"""Ways to cut rows into folds. The same seed gives the same folds on every machine."""

from copy import deepcopy
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from foldwise.errors import FoldwiseError
from foldwise.evaluation.balancing import balanced
from foldwise.evaluation.dataset import Array, Dataset, Split, encode, time_ranks
from foldwise.evaluation.jackknife import periods_of

_GROUP_FOLDS_IN_TIME = 3


@dataclass(frozen=True)
class Folds:
    """Shuffled k-fold partitions that keep groups whole and spread each class over the folds.

    Partition i uses the seed `seed + i`. It is scikit-learn's shuffled `KFold`, `StratifiedKFold` or
    `GroupKFold` with that seed, unless a class is rare or the groups differ in their mix of classes.
    With fewer groups than folds, each group is a fold.
    """

    n_folds: int = 5
    n_repeats: int = 1
    seed: int = 0
    stratify: bool = True

    def __post_init__(self) -> None:
        if self.n_folds < 2 or self.n_repeats < 1:
            raise FoldwiseError(f"{self} cannot be cut. Use at least 2 folds and 1 repeat.")

    def of(self, data: Dataset) -> list[Split]:
        return self.cut(len(data), data.truth if data.n_classes and self.stratify else None, data.groups)

    def cut(self, n_rows: int, classes: Array | None, groups: Array | None) -> list[Split]:
        units = np.arange(n_rows) if groups is None else np.unique(groups, return_inverse=True)[1]
        n_units = int(units.max()) + 1
        if n_units < 2:
            raise FoldwiseError("All rows are in one group, so none can be held out. Give at least 2 groups.")
        n_folds = min(self.n_folds, n_units)
        strata = np.zeros(n_units, dtype=int) if classes is None else rarest_class(classes, units, n_units)
        members = np.unique(strata, return_counts=True)[1]
        splits: list[Split] = []
        for seed in range(self.seed, self.seed + self.n_repeats):
            if len(members) == 1:
                fold = _in_turn(n_units, n_folds, seed)
            elif groups is None and members.min() >= n_folds:
                splits += StratifiedKFold(n_folds, shuffle=True, random_state=seed).split(units, classes)
                continue
            else:
                fold = _deal(strata, n_folds, seed)
            if groups is not None and classes is not None and n_folds < n_units:
                n_classes = int(classes.max()) + 1
                counts = np.bincount(units * n_classes + classes, minlength=n_units * n_classes)
                fold = balanced(fold, counts.reshape(n_units, n_classes), n_folds, seed)
            splits += _held_out(fold[units], n_folds)
        return splits


def splits_of(cv: Any, data: Dataset) -> list[Split]:
    """The splits that `cv` means: a number of folds, `Folds`, a scikit-learn splitter, or pairs of rows."""
    if isinstance(cv, Integral):
        if data.times is not None:
            return forward_folds(data.times, int(cv), data.groups)
        cv = Folds(int(cv))
    if isinstance(cv, Folds):
        return cv.of(data)
    try:
        if hasattr(cv, "split"):
            splitter = deepcopy(cv)
            if getattr(splitter, "random_state", 0) is None:
                splitter.random_state = 0
            cv = splitter.split(data.X, data.y, data.groups if takes_groups(splitter) else None)
        rows = np.arange(len(data))
        splits = [(rows[train], rows[test]) for train, test in cv]
    except (ValueError, TypeError, IndexError) as error:
        raise FoldwiseError(f"cv cannot split these {len(data)} rows: {error}") from error
    if not splits or any(len(train) == 0 or len(test) == 0 for train, test in splits):
        raise FoldwiseError("cv gave no splits, or one with an empty side. Every split needs both.")
    if any(_overlap(rows, split) for split in splits):
        raise FoldwiseError("cv puts a row on both sides of a split. Test rows must stay out of training.")
    return splits


def mixes_groups(splits: list[Split], data: Dataset) -> bool:
    return data.groups is not None and any(_overlap(data.groups, split) for split in splits)


def forward_folds(times: Any, n_folds: int = 5, groups: Any = None) -> list[Split]:
    """Cut the rows into `n_folds` + 1 periods, and test each but the first after training on those before it.

    Rows with the same time stay together. With `groups`, the test rows also come from groups that the
    training rows do not: each period is then tested in three parts.
    """
    period = periods_of(time_ranks(times, len(times)), n_folds + 1)
    splits = [
        (np.flatnonzero(period < each), np.flatnonzero(period == each)) for each in range(1, period.max() + 1)
    ]
    if groups is not None:
        codes = encode(groups, "groups", len(period))[1]
        parts = [
            np.isin(codes, codes[new]) for _, new in Folds(_GROUP_FOLDS_IN_TIME).cut(len(codes), None, codes)
        ]
        splits = [(past[~new[past]], future[new[future]]) for past, future in splits for new in parts]
    if not (splits := [(train, test) for train, test in splits if len(train) > 1 and len(test)]):
        raise FoldwiseError("No split can go forward in time, because too few rows are earlier than others.")
    return splits


def with_implied_times(data: Dataset, splits: list[Split]) -> Dataset:
    """Where several splits all go forward in the order of the rows, that order is the time."""
    rows = np.arange(len(data))
    if data.times is None and len(splits) > 1 and go_forward(splits, rows):
        return replace(data, times=rows)
    return data


def go_forward(splits: list[Split], times: Array) -> bool:
    return all(len(train) and times[train].max() < times[test].min() for train, test in splits)


def without_copies(splits: list[Split], copies: Any) -> list[Split]:
    """The splits, less each training row that has the same value in `copies` as a test row."""
    codes = encode(copies, "copies", len(copies))[1]
    purged = [(train[~np.isin(codes[train], codes[test])], test) for train, test in splits]
    if not (purged := [(train, test) for train, test in purged if len(train)]):
        raise FoldwiseError("Every training row is a copy of a test row, so nothing is left to learn from.")
    return purged


def linked(groups: Any, copies: Any) -> Array:
    """Codes for the groups, in which any two that share a copy are one."""
    from scipy.sparse import coo_array, csgraph

    names, group = encode(groups, "groups", len(groups))
    copy = len(names) + encode(copies, "copies", len(group))[1]
    edges = coo_array((np.ones(len(group)), (group, copy)), shape=(copy.max() + 1,) * 2)
    return csgraph.connected_components(edges, directed=False)[1][group]


def stretch_folds(blocks: Any, n_folds: int = 5, buffer: int = 1) -> list[Split]:
    """Hold out one contiguous stretch of every block, and train on none of the `buffer` rows beside it.

    Rows must be in time order within each block.
    """
    codes = pd.Series(encode(blocks, "blocks", len(blocks))[1])
    position = codes.groupby(codes).cumcount().to_numpy()
    length = codes.groupby(codes).transform("size").to_numpy()
    splits = []
    for fold in range(n_folds):
        start, stop = (np.ceil(length * edge / n_folds) for edge in (fold, fold + 1))
        far = (position < start - buffer) | (position >= stop + buffer) | (start == stop)
        splits.append((np.flatnonzero(far), np.flatnonzero((position >= start) & (position < stop))))
    return splits


def takes_groups(splitter: Any) -> bool:
    is_stock = type(splitter).__module__.startswith("sklearn.")
    return not is_stock or "groups" in splitter.get_metadata_routing().split.requests


def _overlap(codes: Array, split: Split) -> bool:
    trained = np.zeros(codes.max() + 1, dtype=bool)
    trained[codes[split[0]]] = True
    return bool(trained[codes[split[1]]].any())


def rarest_class(classes: Array, units: Array, n_units: int) -> Array:
    """For each unit, the rank of the class in it that the fewest units hold."""
    holders = np.bincount(np.unique(classes * n_units + units) // n_units)
    rank = np.argsort(np.argsort(holders, kind="stable"))
    rarest = np.full(n_units, len(rank))
    np.minimum.at(rarest, units, rank[classes])
    return rarest


def _in_turn(n_units: int, n_folds: int, seed: int) -> Array:
    """Each unit's fold, as scikit-learn's shuffled `KFold` and `GroupKFold` give it."""
    fold = np.empty(n_units, dtype=int)
    fold[np.random.RandomState(seed).permutation(n_units)] = np.sort(np.arange(n_units) % n_folds)
    return fold


def _deal(strata: Array, n_folds: int, seed: int) -> Array:
    """Each unit's fold: shuffle the units, then deal one stratum after another, like cards."""
    shuffled = np.random.RandomState(seed).permutation(len(strata))
    fold = np.empty(len(strata), dtype=int)
    fold[shuffled[np.argsort(strata[shuffled], kind="stable")]] = np.arange(len(strata)) % n_folds
    return fold


def _held_out(fold: Array, n_folds: int) -> list[Split]:
    return [(np.flatnonzero(fold != each), np.flatnonzero(fold == each)) for each in range(n_folds)]
