"""The area under the ROC curve, as a count of correctly ordered pairs.

Counts add up like sums, so a few sorts give the area with each of any number of groups left out.
"""

from dataclasses import replace

import numpy as np

from foldwise.evaluation.answers import Tested
from foldwise.evaluation.dataset import Array, Dataset, Split
from foldwise.evaluation.metric import Metric, Scale

# In a smaller fold, too many pairs of rows come from one group, and so say nothing about new groups.
_FEWEST_UNITS_TO_RANK = 4


def splits_to_rank(data: Dataset, tests: list[Array]) -> Array | None:
    """`Tested.split`: each entry's split, if every split holds all the classes and enough units."""
    if not data.n_classes or len(tests) < 2:
        return None
    for test in tests:
        units = len(test) if data.groups is None else np.count_nonzero(np.bincount(data.groups[test]))
        if units < _FEWEST_UNITS_TO_RANK or not np.bincount(data.truth[test], minlength=data.n_classes).all():
            return None
    return np.repeat(np.arange(len(tests)), [len(test) for test in tests])


class AreaUnderCurve(Metric):
    """The score to report is the mean over splits, since two models' probabilities need not be comparable."""

    def pooled(self, tested: Tested) -> float:
        return self.score(replace(tested, split=None))

    def score(self, tested: Tested) -> float:
        split = np.zeros_like(tested.truth) if tested.split is None else tested.split
        return float(self.of_each(tested, split, int(split.max()) + 1).mean())

    def of_each(self, tested: Tested, part: Array, n_parts: int) -> Array:
        areas = []
        for ranks, positive in self._contests(tested):
            won = np.bincount(part, _wins(ranks, positive, part) * positive, n_parts)
            areas.append(_ratio(won, np.prod(_sides(positive, part, n_parts), axis=0)))
        return np.mean(areas, axis=0)

    def without_each(self, tested: Tested, unit: Array, n_units: int) -> Array:
        split = np.zeros_like(unit) if tested.split is None else tested.split
        n_splits = int(split.max()) + 1
        cells, cell = np.unique(split * n_units + unit, return_inverse=True)
        split_of_cell, unit_of_cell = np.divmod(cells, n_units)
        scores = []
        for ranks, positive in self._contests(tested):
            wins = _wins(ranks, positive, split)
            won, sides = np.bincount(split, wins * positive), _sides(positive, split, n_splits)
            areas = _ratio(won, sides.prod(axis=0))
            # A pair within one unit would be taken away twice, once for each of its rows.
            lost = np.bincount(cell, wins - _wins(ranks, positive, cell) * positive)
            left = sides[:, split_of_cell] - _sides(positive, cell, len(cells))
            without = _ratio(won[split_of_cell] - lost, left.prod(axis=0))
            if n_splits > 1:
                # A split that has lost its only row of a class gives way to the other splits.
                others = (areas.sum() - areas) / (n_splits - 1)
                without = np.where(np.isnan(without), others[split_of_cell], without)
            change = np.bincount(unit_of_cell, without - areas[split_of_cell], n_units)
            scores.append(areas.mean() + change / n_splits)
        return np.mean(scores, axis=0)

    def scale(self, tested: Tested) -> Scale:
        return Scale(1, is_share=True)

    def chance(self, data: Dataset) -> float:
        return 0.5

    def _contests(self, tested: Tested) -> list[Split]:
        values = self.read(tested.answers)
        return [
            (np.unique(values[:, each], return_inverse=True)[1], tested.truth == each)
            for each in tested.events
        ]


def _wins(ranks: Array, positive: Array, part: Array) -> Array:
    """For each entry, the correctly ordered pairs that it is in, within its part. A tie counts half."""
    n_ranks = int(ranks.max()) + 1
    ties, tie = np.unique(part * n_ranks + ranks, return_inverse=True)
    part_of_tie = ties // n_ranks

    def below(members: Array) -> tuple[Array, Array]:
        counts = np.bincount(tie, members)
        totals = np.bincount(part_of_tie, counts)
        return counts.cumsum() - counts / 2 - (totals.cumsum() - totals)[part_of_tie], totals[part_of_tie]

    positives_below, positives = below(positive)
    return np.where(positive, below(~positive)[0][tie], (positives - positives_below)[tie])


def _sides(positive: Array, part: Array, n_parts: int) -> Array:
    return np.array([np.bincount(part, side, n_parts) for side in (positive, ~positive)])


def _ratio(won: Array, pairs: Array) -> Array:
    return np.where(pairs > 0, won / pairs.clip(min=1), np.nan)
