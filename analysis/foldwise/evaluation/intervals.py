"""95% intervals for cross-validated scores. The methods page gives each formula and its limits."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from foldwise.evaluation.dataset import Array
from foldwise.evaluation.metrics import Metric

LEVEL = 0.95


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float
    standard_error: float


def t_quantile(degrees_of_freedom: int) -> float:
    return float(stdtrit(degrees_of_freedom, (1 + LEVEL) / 2))


def t_interval(estimate: float, standard_error: float, degrees_of_freedom: int) -> Interval:
    reach = t_quantile(degrees_of_freedom) * standard_error
    return Interval(estimate, estimate - reach, estimate + reach, standard_error)


def naive_error(scores: Array) -> float:
    """SD / √J, which treats J overlapping splits as independent and so shrinks with every repeat."""
    return float(scores.std() / np.sqrt(len(scores)))


def corrected_error(scores: Array, test_to_train: float) -> float:
    """SD · √(1/J + n_test/n_train), from Nadeau and Bengio (2003)."""
    return float(scores.std(ddof=1) * np.sqrt(1 / len(scores) + test_to_train))


def jackknife_error(left_out_scores: Array) -> float:
    """The standard error of a score, from its values with each unit left out in turn."""
    return float(np.sqrt((len(left_out_scores) - 1) * left_out_scores.var()))


def score_interval(metric: Metric, score: float, standard_error: float, n_units: int) -> Interval:
    """An interval that stays within the values that the metric can take."""
    t = t_quantile(n_units - 1)
    if metric.for_classes:
        low, high = _wilson(score, standard_error, t, n_units)
    else:
        # Errors are positive and skewed, so the interval is symmetric in their logarithm.
        loss = 1 - score if metric.sign > 0 else score
        factor = float(np.exp(min(t * standard_error / loss, 50))) if loss > 0 else 1.0
        low, high = loss / factor, loss * factor
        if metric.sign > 0:
            low, high = 1 - high, 1 - low
    return Interval(score, low, high, standard_error)


def _wilson(share: float, standard_error: float, t: float, n_units: int) -> tuple[float, float]:
    """Wilson's interval, with the sample size that would give this standard error."""
    variance = share * (1 - share)
    # A flawless score has no spread to measure, yet it rests on only so many units.
    weight = t**2 * (standard_error**2 / variance if variance > 1e-12 else 1 / n_units)
    centre, reach = share + weight / 2, float(np.sqrt(weight * variance + weight**2 / 4))
    return max(0.0, (centre - reach) / (1 + weight)), min(1.0, (centre + reach) / (1 + weight))
