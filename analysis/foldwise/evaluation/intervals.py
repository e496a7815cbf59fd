"""95% intervals for cross-validated scores. The methods page gives each formula and its limits."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtrit

from foldwise.evaluation.dataset import Array

LEVEL = 0.95


class _Ends(NamedTuple):
    estimate: float
    low: float
    high: float
    standard_error: float


class Interval(_Ends):
    doubt: str | None = None
    """Why the ends mean nothing, if they do not: a sentence to show in their place. They may then be NaN."""

    def doubted(self, doubt: str | None) -> Self:
        copy = type(self)(*self)
        copy.doubt = doubt
        return copy

    def text(self, spec: str = ".3f") -> str:
        """The estimate, followed by its ends or by the reason why it has none."""
        ends = self.doubt or f"{self.low:{spec}} to {self.high:{spec}}"
        return f"{self.estimate:{spec}} ({ends})"

    def __repr__(self) -> str:
        return (
            super().__repr__() if self.doubt is None else f"{super().__repr__()[:-1]}, doubt={self.doubt!r})"
        )


def no_interval(estimate: float, reason: str) -> Interval:
    return Interval(estimate, np.nan, np.nan, np.nan).doubted(reason)


def judged(interval: Interval, span: float, units: str) -> Interval:
    """Doubt an interval that is wider than the `span` from chance to a perfect score, or has no width."""
    width = interval.high - interval.low
    if width > span:
        return interval.doubted(f"{units} are too few to tell how far off this may be")
    if width <= 1e-12 * span:
        return interval.doubted("there is no interval, as every resample gives this same value")
    return interval


def t_quantile(degrees_of_freedom: float) -> float:
    return float(stdtrit(degrees_of_freedom, (1 + LEVEL) / 2))


def t_interval(estimate: float, standard_error: float, degrees_of_freedom: float) -> Interval:
    reach = t_quantile(degrees_of_freedom) * standard_error
    return Interval(estimate, estimate - reach, estimate + reach, standard_error)


def naive_error(scores: Array) -> float:
    """SD / √J, which treats J overlapping splits as independent and so shrinks with every repeat."""
    return float(scores.std() / np.sqrt(len(scores)))


def corrected_error(scores: Array, test_to_train: float) -> float:
    """SD · √(1/J + n_test/n_train), from Nadeau and Bengio (2003)."""
    return float(scores.std(ddof=1) * np.sqrt(1 / len(scores) + test_to_train))


def loss_ends(loss: float, reach: float) -> tuple[float, float]:
    """Errors are positive and skewed, so the interval is symmetric in their logarithm."""
    factor = float(np.exp(min(reach / loss, 50))) if loss > 0 else 1.0
    return loss / factor, loss * factor


def share_ends(share: float, standard_error: float, t: float, n_units: int) -> tuple[float, float]:
    """Wilson's interval, with the sample size that would give this standard error."""
    variance = max(0.0, share * (1 - share))
    # A flawless score has no spread to measure, yet it rests on only so many units.
    weight = t**2 * (standard_error**2 / variance if variance > 1e-12 else 1 / n_units)
    centre, reach = share + weight / 2, float(np.sqrt(weight * variance + weight**2 / 4))
    low, high = (centre - reach) / (1 + weight), (centre + reach) / (1 + weight)
    return min(share, max(0.0, low)), max(share, min(1.0, high))
