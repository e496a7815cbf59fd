"""Ways to cut rows into folds. The same seed gives the same folds on every machine."""

from copy import deepcopy
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold

from foldwise.errors import FoldwiseError
from foldwise.evaluation.dataset import Array, Dataset, Split, encode


@dataclass(frozen=True)
class Folds:
    """Shuffled k-fold partitions that keep groups whole and spread each class over the folds.

    Partition i uses the seed `seed + i`. Where no class is rare it is scikit-learn's shuffled `KFold`,
    `StratifiedKFold` or `GroupKFold` with that seed. With fewer groups than folds, each group is a fold.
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
        strata = np.zeros(n_units, dtype=int) if classes is None else _rarest_class(classes, units, n_units)
        members = np.unique(strata, return_counts=True)[1]
        splits: list[Split] = []
        for seed in range(self.seed, self.seed + self.n_repeats):
            if len(members) == 1:
                splitter = (KFold if groups is None else GroupKFold)(n_folds, shuffle=True, random_state=seed)
                splits += splitter.split(units, groups=groups)
            elif groups is None and members.min() >= n_folds:
                splits += StratifiedKFold(n_folds, shuffle=True, random_state=seed).split(units, classes)
            else:
                splits += _held_out(_deal(strata, n_folds, seed)[units], n_folds)
        return splits


def splits_of(cv: Any, data: Dataset) -> list[Split]:
    """The splits that `cv` means: a number of folds, `Folds`, a scikit-learn splitter, or pairs of rows."""
    if isinstance(cv, Integral):
        cv = Folds(int(cv))
    if isinstance(cv, Folds):
        return cv.of(data)
    try:
        if hasattr(cv, "split"):
            splitter = deepcopy(cv)
            if getattr(splitter, "random_state", 0) is None:
                splitter.random_state = 0
            wants_groups = (
                "groups" in splitter.get_metadata_routing().split.requests if _is_stock(cv) else True
            )
            cv = splitter.split(data.X, data.y, data.groups if wants_groups else None)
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


def _is_stock(splitter: Any) -> bool:
    return type(splitter).__module__.startswith("sklearn.")


def _overlap(codes: Array, split: Split) -> bool:
    trained = np.zeros(codes.max() + 1, dtype=bool)
    trained[codes[split[0]]] = True
    return bool(trained[codes[split[1]]].any())


def _rarest_class(classes: Array, units: Array, n_units: int) -> Array:
    """For each unit, the rank of the class in it that the fewest units hold."""
    holders = np.bincount(np.unique(classes * n_units + units) // n_units)
    rank = np.argsort(np.argsort(holders, kind="stable"))
    rarest = np.full(n_units, len(rank))
    np.minimum.at(rarest, units, rank[classes])
    return rarest


def _deal(strata: Array, n_folds: int, seed: int) -> Array:
    """Each unit's fold: shuffle the units, then deal one stratum after another, like cards."""
    shuffled = np.random.RandomState(seed).permutation(len(strata))
    fold = np.empty(len(strata), dtype=int)
    fold[shuffled[np.argsort(strata[shuffled], kind="stable")]] = np.arange(len(strata)) % n_folds
    return fold


def _held_out(fold: Array, n_folds: int) -> list[Split]:
    return [(np.flatnonzero(fold != each), np.flatnonzero(fold == each)) for each in range(n_folds)]
