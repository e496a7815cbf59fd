"""What the user's own split puts on both sides."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from foldwise.auditing.data.dataset import Dataset, OwnSplit, Rows
from foldwise.auditing.design.near_copies import near_copies
from foldwise.auditing.design.splits import Scheme

Flaw = Literal["units", "copies", "time", "made", "classes"]
Mask = NDArray[np.bool_]

# The search for near-copies sets each row against every other.
MOST_ROWS_SEARCHED = 30_000
# Fewer test rows than these shares cannot move a score.
MANY_COPIES, MANY_NEAR_COPIES = 0.02, 0.05


@dataclass(frozen=True, eq=False)
class Overlap:
    """Masks of the test rows that have something in their training set. None where it cannot be known."""

    tested: Mask
    seen: Mask | None
    copied: Mask | None
    nearly_copied: Mask | None
    early: Mask | None
    """Test rows that are earlier than some training row."""
    alike: Rows | None
    """A code for each row, which its copies and near-copies share."""
    flaws: tuple[Flaw, ...]

    @property
    def follows_groups(self) -> bool:
        """Whether it tests later rows of the groups that it trains on, as the user meant it to."""
        return self.seen is not None and bool(self.seen.any()) and "units" not in self.flaws


def overlap_of(data: Dataset, split: OwnSplit, scheme: Scheme, *, has_copies: bool) -> Overlap:
    """`has_copies` says that identical rows are copies, and do not just coincide."""
    tested = split.tested(data.rows)
    seen = _on_both_sides(data.group.codes, split) if data.group else None
    copied = nearly = alike = early = None
    is_copied = False
    if data.predicted is None:
        alike = pd.factorize(pd.util.hash_pandas_object(data.features, index=False))[0]
        copied = _on_both_sides(alike, split)
        # Among rows that are nearly all different, even a few copies are no coincidence.
        has_copies |= data.features.nunique().max() > data.rows / 2 and data.features.shape[1] > 2
        is_copied = has_copies and copied[tested].mean() >= MANY_COPIES
        if data.rows <= MOST_ROWS_SEARCHED:
            alike = near_copies(data.features)
            nearly = _on_both_sides(alike, split) & ~copied
            is_copied |= nearly.sum() >= max(5, MANY_NEAR_COPIES * tested.sum())
    if data.time:
        early, times = np.zeros(data.rows, dtype=bool), data.time.codes
        for train, test in split.splits:
            early[test] |= times[test] < times[train].max()
    # Someone who names the time and no group, and splits forward, asks about later rows of the same groups.
    is_forward = data.time and not data.time.guessed and early is not None and not early.any()
    is_forecast = is_forward and not split.guessed and data.group and data.group.guessed
    found: dict[Flaw, object] = {
        "units": seen is not None and seen.any() and not is_forecast,
        "copies": is_copied and not data.said.independent,
        "time": scheme.times is not None and early is not None and early.any(),
        "made": data.resampled and data.resampled.is_tested,
        "classes": data.classifies and any(_lacks_a_class(data, *each) for each in split.splits),
    }
    flaws = tuple(flaw for flaw, holds in found.items() if holds)
    return Overlap(tested, seen, copied, nearly, early, alike, flaws)


def _on_both_sides(codes: Rows, split: OwnSplit) -> Mask:
    found = np.zeros(len(codes), dtype=bool)
    for train, test in split.splits:
        found[test] |= np.bincount(codes[train], minlength=codes.max() + 1)[codes[test]] > 0
    return found


def _lacks_a_class(data: Dataset, train: Rows, test: Rows) -> bool:
    return not np.bincount(data.y[train], minlength=len(data.classes))[data.y[test]].all()
