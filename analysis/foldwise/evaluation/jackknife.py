"""The units that an interval resamples, and the error that follows from leaving each out in turn."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from foldwise.evaluation.dataset import Array, Dataset
from foldwise.evaluation.metric import Metric

# Few and long, so that a stretch hardly resembles its neighbours. The t quantile pays for their number.
_STRETCHES = 8
_BUNDLES, _BUNDLES_OF_LONG_TABLES, _LONG_TABLE = 40, 20, 20_000


@dataclass(frozen=True)
class Units:
    of_row: Array
    """For each row of the data set; it means nothing for rows that were not tested."""
    count: int
    words: str


class Spread(NamedTuple):
    error: float
    degrees_of_freedom: float


def units_of(data: Dataset, tested: Array, metric: Metric | None = None) -> list[Units]:
    """Each way in which the `tested` rows depend on one another: by group, in time, or not at all."""
    rows = np.flatnonzero(np.bincount(tested, minlength=len(data)))
    ways = []
    if data.groups is not None:
        ways.append(_units(data, rows, data.groups[rows], "group"))
    if data.times is not None and np.ptp(times := data.times[rows]):
        ways.append(_units(data, rows, periods_of(times, _STRETCHES), "stretch of time"))
    ways = ways or [_units(data, rows, rows, "row")]
    if metric is not None and metric.scores_each_unit_afresh:
        most = _BUNDLES if len(tested) < _LONG_TABLE else _BUNDLES_OF_LONG_TABLES
        return [_bundled(way, most) for way in ways]
    return ways


def periods_of(times: Array, count: int) -> Array:
    """Up to `count` periods of about equal size, numbered from 0. Rows of one time share a period."""
    distinct, rank, sizes = np.unique(times, return_inverse=True, return_counts=True)
    if len(distinct) <= count:
        return rank
    middles = sizes.cumsum() - sizes / 2
    return np.unique((middles * count / len(times)).astype(int), return_inverse=True)[1][rank]


def spread_of(left_out: list[Array], widening: float = 1) -> Spread:
    """From a score's values with each unit left out. The variances of two ways of resampling add up."""
    freedoms = np.array([len(scores) - 1 for scores in left_out])
    variances = freedoms * np.array([scores.var() for scores in left_out])
    if not freedoms.all() or not np.isfinite(variances).all():
        return Spread(np.nan, 1)
    if not variances.any():
        return Spread(0, float(freedoms.min()))
    shares = variances / variances.sum()
    # Satterthwaite's degrees of freedom.
    return Spread(float(np.sqrt(variances.sum()) * widening), float(1 / (shares**2 / freedoms).sum()))


def in_words(ways: list[Units]) -> str:
    return " and ".join(way.words for way in ways)


def _units(data: Dataset, rows: Array, codes: Array, kind: str) -> Units:
    numbers = np.cumsum(np.bincount(codes) > 0)
    of_row = np.zeros(len(data), dtype=np.intp)
    of_row[rows] = numbers[codes] - 1
    count = int(numbers[-1])
    plural = "stretches of time" if kind == "stretch of time" else f"{kind}s"
    return Units(of_row, count, f"{count:,} {kind if count == 1 else plural}")


def _bundled(units: Units, most: int) -> Units:
    if units.count <= most:
        return units
    bundle = np.random.RandomState(0).permutation(units.count) % most
    return Units(bundle[units.of_row], most, units.words)
