"""Metrics that are formulas of sums over rows.

Sums add up, so one pass over the predictions scores each fold, each group, all of them pooled, and every
resample of the groups.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Literal

import numpy as np

from foldwise.evaluation.answers import Tested
from foldwise.evaluation.dataset import Array, Dataset
from foldwise.evaluation.metric import Metric, Scale


@dataclass(frozen=True)
class Summed(Metric):
    @abstractmethod
    def sums(self, tested: Tested, unit: Array | None, n_units: int) -> Array:
        """Shaped (sums, units). Without units, all entries are one."""

    @abstractmethod
    def formula(self, sums: Array) -> Array: ...

    def pooled(self, tested: Tested) -> float:
        return float(self._apply(self.sums(tested, None, 1))[0])

    def of_each(self, tested: Tested, part: Array, n_parts: int) -> Array:
        return self._apply(self.sums(tested, part, n_parts))

    def without_each(self, tested: Tested, unit: Array, n_units: int) -> Array:
        sums = self.sums(tested, unit, n_units)
        return self._apply(sums.sum(axis=1, keepdims=True) - sums)

    def _apply(self, sums: Array) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.formula(sums)


def _added(terms: list[Array], unit: Array | None, n_units: int) -> Array:
    """The count of entries, then the sum of each term."""
    if unit is None:
        return np.array([len(terms[0]), *(term.sum() for term in terms)])[:, None]
    return np.array([np.bincount(unit, term, n_units) for term in (None, *terms)])


@dataclass(frozen=True)
class MeanLoss(Summed):
    @abstractmethod
    def losses(self, tested: Tested) -> Array: ...

    def sums(self, tested: Tested, unit: Array | None, n_units: int) -> Array:
        return _added([self.losses(tested)], unit, n_units)

    def formula(self, sums: Array) -> Array:
        return sums[1] / sums[0]

    def scale(self, tested: Tested) -> Scale:
        return Scale(0, is_share=False)


class AbsoluteError(MeanLoss):
    def losses(self, tested: Tested) -> Array:
        return np.abs(tested.truth - tested.answers.predicted)

    def chance(self, data: Dataset) -> float:
        return float(np.abs(data.truth - np.median(data.truth)).mean())


class RootSquaredError(MeanLoss):
    def losses(self, tested: Tested) -> Array:
        return (tested.truth - tested.answers.predicted) ** 2

    def formula(self, sums: Array) -> Array:
        return np.sqrt((sums[1] / sums[0]).clip(min=0))

    @property
    def follows_outliers(self) -> bool:
        return True


class Brier(MeanLoss):
    def losses(self, tested: Tested) -> Array:
        given = self.read(tested.answers)
        return np.sum([(given[:, each] - (tested.truth == each)) ** 2 for each in tested.events], axis=0)


class LogLoss(MeanLoss):
    def losses(self, tested: Tested) -> Array:
        of_truth = self.read(tested.answers)[np.arange(len(tested.truth)), tested.truth]
        tiny = np.finfo(of_truth.dtype).eps
        return -np.log(of_truth.clip(tiny, 1 - tiny), dtype=float)


class RSquared(Summed):
    def sums(self, tested: Tested, unit: Array | None, n_units: int) -> Array:
        centred = tested.truth - tested.truth.mean()  # which keeps the variance exact
        return _added([centred, centred**2, (tested.truth - tested.answers.predicted) ** 2], unit, n_units)

    def formula(self, sums: Array) -> Array:
        spread = sums[2] - sums[1] ** 2 / sums[0]
        return np.where(spread > 1e-12 * sums[2], 1 - sums[3] / spread, np.nan)

    def scale(self, tested: Tested) -> Scale:
        return Scale(1, is_share=False)

    def chance(self, data: Dataset) -> float:
        return 0.0


class Accuracy(Summed):
    def sums(self, tested: Tested, unit: Array | None, n_units: int) -> Array:
        return _added([tested.truth == tested.answers.predicted], unit, n_units)

    def formula(self, sums: Array) -> Array:
        return sums[1] / sums[0]

    def scale(self, tested: Tested) -> Scale:
        return Scale(1, is_share=True)

    def evidence(self, tested: Tested) -> Array:
        return np.ones(len(tested.truth), dtype=bool)


@dataclass(frozen=True)
class HitRate(Summed):
    """Among the rows that are in a class (or outside it), the share on which model and truth agree on that.

    With more than two classes it is the mean over the classes.
    """

    among: Literal["true", "predicted"]
    side: Literal["in", "outside", "each"]
    """Of two classes, "in" is the positive one, "outside" the negative one, and "each" the mean of both."""

    def sums(self, tested: Tested, unit: Array | None, n_units: int) -> Array:
        def count(codes: Array, weights: Array | None = None) -> Array:
            cell = codes if unit is None else codes * n_units + unit
            return np.bincount(cell, weights, tested.n_classes * n_units).reshape(-1, n_units)

        base, other = self._base(tested)
        rows, hits = count(base), count(base, base == other)
        if self.side == "outside":
            outside = rows.sum(axis=0) - rows
            rows, hits = outside, outside - (count(other) - hits)
        classes = slice(None) if self.side == "each" else slice(tested.events.start, None)
        return np.vstack([rows[classes], hits[classes]])

    def formula(self, sums: Array) -> Array:
        half = len(sums) // 2
        return (sums[half:] / sums[:half]).mean(axis=0)

    def scale(self, tested: Tested) -> Scale:
        return Scale(1, is_share=True)

    def chance(self, data: Dataset) -> float:
        """Of guesses drawn at random, in the classes' own shares."""
        inside = 1 / data.n_classes if data.n_classes > 2 or self.side == "each" else float(data.truth.mean())
        return 1 - inside if self.side == "outside" else inside

    def guessing(self, tested: Tested, data: Dataset) -> float:
        """Guesses that call an event as often as these answers do."""
        if not self.follows_threshold or tested.n_classes > 2:
            return self.chance(data)
        return float(np.mean(tested.answers.predicted == int(self.side == "in")))

    def evidence(self, tested: Tested) -> Array:
        if tested.n_classes > 2 or self.side == "each":
            return super().evidence(tested)
        return self._base(tested)[0] == int(self.side == "in")

    @property
    def follows_threshold(self) -> bool:
        return self.among == "true" and self.side != "each"

    @property
    def obstacle(self) -> str:
        return "a class is absent" if self.among == "true" else "a class is never predicted"

    def _base(self, tested: Tested) -> tuple[Array, Array]:
        pair = tested.truth, tested.answers.predicted
        return pair if self.among == "true" else pair[::-1]
