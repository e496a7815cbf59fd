"""How a table's columns bear on each other, read without their names: keys, and what clusters by level."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from foldwise.auditing.data.levels import UNLIKELY, Codes, Floats, Levels, pairs_in

# Each column is held against this many others, on about this many rows.
MOST_COLUMNS = 80
MOST_ROWS = 6000


class Clustering(NamedTuple):
    """How far rows that share a level resemble each other, where chance cannot explain it."""

    share: float
    """Of the other columns, those in which they do."""
    constants: int
    """The other columns that have one value in each level."""
    errors: float
    """The share of the variance of a plain model's out-of-fold errors that goes with the level."""
    trend: float


@dataclass(frozen=True, eq=False)
class Shape:
    columns: Mapping[str, Levels]
    target: str

    @property
    def rows(self) -> int:
        return len(self.columns[self.target].codes)

    @property
    def others(self) -> list[Levels]:
        """Every column that varies, but for the target."""
        return [each for each in self.columns.values() if each.count > 1 and each.name != self.target]

    @cached_property
    def compared(self) -> list[Levels]:
        """The columns that others are held against. Of very many, those at both ends, where labels stand."""
        varying = self.others
        half = MOST_COLUMNS // 2
        kept = varying if len(varying) <= MOST_COLUMNS else varying[:half] + varying[-half:]
        return [*kept, self.columns[self.target]]

    @cached_property
    def scores(self) -> Floats:
        """The compared columns as standardised ranks, with a random number for each level of text."""
        return np.column_stack([_scores(each) for each in self.compared])

    def sample(self, column: Levels) -> Codes:
        """The rows that have a value: all, or those of some of the levels, in the order of their levels."""
        kept = column.codes >= 0
        if column.rows > MOST_ROWS:
            wanted = max(40, column.count * MOST_ROWS // column.rows)
            start = max(0, (column.count - wanted) // 2)
            kept &= (column.codes >= start) & (column.codes < start + wanted)
        rows = np.flatnonzero(kept)
        return rows[np.argsort(column.codes[rows], kind="stable")]

    def keys(self, column: Levels) -> list[tuple[Levels, ...]]:
        """Columns, or pairs of them, that never repeat within a level, though by chance they would."""
        rows = self.sample(column)
        codes = column.codes[rows]
        pairs, typical = pairs_in(np.bincount(codes)), np.median(column.sizes)
        others = [each for each in self.compared if each is not column and each.count <= self.rows / 2]

        def is_key(*partners: Levels) -> bool:
            expected = pairs * np.prod([each.match_rate for each in partners])
            if expected < 10 or np.prod([float(each.count) for each in partners]) < typical:
                return False
            joint, known = codes, np.ones(len(rows), dtype=bool)
            for each in partners:
                joint, known = joint * each.count + each.codes[rows], known & (each.codes[rows] >= 0)
            repeats = pairs_in(np.unique(joint[known], return_counts=True)[1])
            return bool(known.mean() > 0.9 and repeats <= 0.05 * expected)

        if single := [(each,) for each in others if is_key(each)]:
            return list(single)
        planned = [each for each in others if each.name != self.target and each.is_even][:8]
        return [pair for pair in combinations(planned, 2) if is_key(*pair)]

    def is_season(self, column: Levels) -> bool:
        """Whether it cycles in a table with one row for each date, as a weekday does."""
        for dates in (each for each in self.compared if each.is_date and each.count == self.rows):
            codes = column.codes[np.argsort(dates.codes)]
            if (
                2 * column.count <= self.rows
                and np.mean(codes[column.count :] == codes[: -column.count]) > 0.9
            ):
                return True
        return False

    def clustering(self, column: Levels) -> Clustering:
        rows = self.sample(column)
        own, whole = _shares(column, rows, np.column_stack([self.scores[rows], self._errors[rows]]))
        # A name and its code are one column written twice.
        others = [
            place
            for place, each in enumerate(self.compared)
            if not (each.count == column.count and each.is_fixed_by(column))
        ]
        return Clustering(
            share=float(np.mean(own[others] > 0.1)) if others else 0.0,
            constants=int(np.sum((whole[others] > 0.99) & (own[others] > 0.1))),
            errors=float(own[-1]),
            trend=self.trend(column),
        )

    def trend(self, column: Levels) -> float:
        """The largest share of a measurement's variance that changes gradually along this column."""
        graded = [
            each is not column and each.values is not None and each.count > 10 and not each.is_date
            for each in self.compared
        ]
        if column.values is None or not any(graded):
            return 0.0
        known = column.codes >= 0
        stretch = column.codes[known] * min(8, column.count) // column.count
        scores = pd.DataFrame(self.scores[known][:, graded])
        within = (scores - scores.groupby(stretch).transform("mean")).pow(2).sum() / (len(scores) - 8)
        return float((1 - within / scores.var()).fillna(0).max())

    @cached_property
    def _errors(self) -> Floats:
        """Of ridge regression on the ranks, with each row left out in turn."""
        measured = [each.values is not None or each.count == 2 for each in self.compared[:-1]]
        X, y = self.scores[:, :-1][:, measured], self.scores[:, -1]
        solved = np.linalg.solve(X.T @ X + max(1, X.shape[1]) * np.eye(X.shape[1]), X.T)
        return (y - X @ (solved @ y)) / (1 - np.einsum("ij,ji->i", X, solved))


def _shares(column: Levels, rows: Codes, scores: Floats) -> tuple[Floats, Floats]:
    """The share of each score's variance that is a level's own, and the whole share between levels.

    What neighbouring numbers have in common is not a level's own, so that age does not look like a label.
    `rows` are in the order of their levels.
    """
    starts = np.flatnonzero(np.diff(column.codes[rows], prepend=-1))
    sizes = np.diff(starts, append=len(rows))
    total = scores.var(axis=0).clip(min=1e-12)
    means = np.add.reduceat(scores, starts) / sizes[:, None]
    spare = max(1, len(rows) - len(sizes))
    within = ((scores**2).sum(axis=0) - sizes @ means**2).clip(min=0) / spare
    if column.values is None or len(sizes) < 4:
        freedom = max(1.0, len(sizes) - 1)
        between = sizes @ (means - scores.mean(axis=0)) ** 2 / freedom
        size = (len(rows) - sizes @ sizes / len(rows)) / freedom
    else:
        # How far each level lies from the line between its neighbours.
        bends = means[:-2] - 2 * means[1:-1] + means[2:]
        noise = 1 / sizes[:-2] + 4 / sizes[1:-1] + 1 / sizes[2:]
        between = (bends**2 / noise[:, None]).mean(axis=0)
        size, freedom = np.mean(6 / noise), max(1.0, len(bends) / 2)
    is_clear = fdtrc(freedom, spare, between / within.clip(min=1e-12)) < UNLIKELY
    return np.where(is_clear, (between - within) / size / total, 0).clip(0, 1), 1 - within / total


def _scores(column: Levels) -> Floats:
    if column.values is None and column.count > 2:
        by_level = np.random.RandomState(0).permutation(column.count).astype(float)
    else:
        by_level = np.cumsum(column.sizes) - column.sizes / 2
    centred = by_level - np.average(by_level, weights=column.sizes)
    scores = np.append(centred, 0)[column.codes]
    return scores / max(scores.std(), 1e-12)
