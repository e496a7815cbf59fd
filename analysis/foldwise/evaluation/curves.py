"""How well probabilities rank, how far they can be believed, and what acting on them would gain.

Each curve is a frame with a `class` column: the positive one of two classes, or else each against the rest.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from foldwise.errors import FoldwiseError
from foldwise.evaluation.dataset import Array
from foldwise.evaluation.intervals import Interval, no_interval, t_interval
from foldwise.evaluation.jackknife import in_words, periods_of, spread_of, units_of
from foldwise.evaluation.metrics import METRICS
from foldwise.evaluation.predictions import Predictions
from foldwise.evaluation.uncertainty import widening_of_a_setting

_FEWEST_IN_A_BIN = 10
# In simulations with fewer, the slope's interval too often lay below the truth.
_FEWEST_GROUPS_FOR_A_SLOPE = 20
_NEVER_CERTAIN = 1e-15


class Calibration(NamedTuple):
    slope: Interval
    """Of the outcome's log-odds on the predicted log-odds. Below 1, the probabilities are too extreme."""
    intercept: Interval
    """With the slope held at 1. Below 0, the probabilities are too high on the whole."""


def roc_curve(predictions: Predictions) -> pd.DataFrame:
    """The true and false positive rates at each threshold, over all the predictions together."""
    from sklearn import metrics

    columns = ("false_positive_rate", "true_positive_rate", "threshold")
    return _stacked(
        (name, dict(zip(columns, metrics.roc_curve(happened, values), strict=True)))
        for name, values, happened in _events(predictions, "roc_auc")
    )


def calibration_curve(predictions: Predictions, bins: int = 10) -> pd.DataFrame:
    """The mean probability and the share of events, in up to `bins` bins of about equal size."""
    if bins < 1:
        raise FoldwiseError(f"bins is {bins}. Use at least 1; 10 is usual.")
    rows, groups = predictions.rows, predictions.data.groups
    unit = rows if groups is None else groups[rows]
    # Repeated folds test each row several times, which adds no rows.
    weight = 1 / np.bincount(rows)[rows]
    count = min(bins, max(1, round(weight.sum()) // _FEWEST_IN_A_BIN))
    curves = []
    for name, risk, happened in _events(predictions, "brier"):
        part = periods_of(risk, count)
        size = np.bincount(part, weight)
        predicted, observed = (np.bincount(part, weight * each) / size for each in (risk, happened))
        units = np.bincount(np.unique(part * len(predictions.data) + unit) // len(predictions.data))
        sizes = {"rows": size.round().astype(int), "units": units}
        curves.append((name, {"predicted": predicted, "observed": observed, **sizes}))
    return _stacked(curves)


def net_benefit(predictions: Predictions, thresholds: Any = None) -> pd.DataFrame:
    """True positives less false positives, the latter weighed by the threshold's odds, for each row tested.

    `model` treats the rows whose probability reaches the threshold, and `treat_all` treats every row.
    To treat none gains 0 (Vickers and Elkin, 2006).
    """
    at = np.arange(1, 100) / 100 if thresholds is None else np.atleast_1d(np.asarray(thresholds, dtype=float))
    if not ((at >= 0) & (at < 1)).all():
        raise FoldwiseError("Each threshold must be at least 0 and below 1.")
    odds, curves = at / (1 - at), []
    for name, risk, happened in _events(predictions, "brier"):
        true, false = (
            (side.sum() - np.searchsorted(np.sort(risk[side]), at)) / len(risk)
            for side in (happened, ~happened)
        )
        everyone = happened.mean() - (1 - happened.mean()) * odds
        curves.append((name, {"threshold": at, "model": true - false * odds, "treat_all": everyone}))
    return _stacked(curves)


def calibration(predictions: Predictions, event: Any = None) -> Calibration:
    """The calibration slope and intercept (Cox, 1958). Of more than two classes, `event` names one."""
    if predictions.data.n_classes > 2 and event is None:
        raise FoldwiseError("With more than two classes, name the one to calibrate, as event=.")
    found = [each for each in _events(predictions, "brier", event is not None) if event in (None, each[0])]
    if not found:
        raise FoldwiseError(f"event is {event!r}, which is not one of the classes in y.")
    [(_, risk, happened)] = found
    odds, ones = logit(risk.astype(float).clip(_NEVER_CERTAIN, 1 - _NEVER_CERTAIN)), np.ones(len(risk))
    if happened.all() or not happened.any():
        raise FoldwiseError("Calibration is undefined for these test rows, because a class is absent.")
    intercept = _last_coefficient(predictions, ones[:, None], happened, odds)
    if odds[happened].min() >= odds[~happened].max() or odds[happened].max() <= odds[~happened].min():
        cause = "separate the classes perfectly" if np.ptp(odds) else "do not vary"
        return Calibration(no_interval(np.nan, f"there is no slope, as the probabilities {cause}"), intercept)
    design = np.column_stack([ones, odds - odds.mean()])
    slope = _last_coefficient(predictions, design, happened, 0 * ones)
    groups = predictions.data.groups
    if (
        groups is not None
        and (count := len(np.unique(groups[predictions.rows]))) < _FEWEST_GROUPS_FOR_A_SLOPE
    ):
        slope = no_interval(slope.estimate, f"{count} groups are too few to give a slope an interval")
    return Calibration(slope, intercept)


def _last_coefficient(predictions: Predictions, design: Array, happened: Array, offset: Array) -> Interval:
    """Of a logistic regression. One Newton step from it gives its value with each unit left out."""
    coefficients = _logistic(design, happened, offset)
    fitted = expit(offset + design @ coefficients)
    pulls = design.T * (happened - fitted)
    curvatures = (design.T[:, None] * design.T * (fitted * (1 - fitted))).reshape(-1, len(design))
    ways, left_out, size = units_of(predictions.data, predictions.rows), [], design.shape[1]
    for way in ways:
        unit = way.of_row[predictions.rows]
        pull, own = (np.array([np.bincount(unit, each) for each in terms]).T for terms in (pulls, curvatures))
        others = (own.sum(axis=0) - own).reshape(-1, size, size)
        if (np.linalg.det(others) <= 0).any():
            return no_interval(float(coefficients[-1]), f"{in_words(ways)} are too few to give an interval")
        left_out.append(np.linalg.solve(others, pull[:, :, None])[:, -1, 0])
    return t_interval(float(coefficients[-1]), *spread_of(left_out, widening_of_a_setting(predictions)))


def _logistic(design: Array, happened: Array, offset: Array) -> Array:
    """scikit-learn's logistic regression takes no offset."""
    from scipy.optimize import minimize

    def loss(coefficients: Array) -> tuple[float, Array]:
        odds = offset + design @ coefficients
        return (np.logaddexp(0, odds) - happened * odds).mean(), design.T @ (expit(odds) - happened) / len(
            odds
        )

    def curvature(coefficients: Array) -> Array:
        fitted = expit(offset + design @ coefficients)
        return (design.T * (fitted * (1 - fitted))) @ design / len(design)

    found = minimize(
        loss, np.zeros(design.shape[1]), jac=True, hess=curvature, method="trust-exact", tol=1e-10
    ).x
    # The search stops when the loss no longer changes, which leaves half of the digits to a Newton step.
    return found - np.linalg.lstsq(curvature(found), loss(found)[1])[0]


def _events(predictions: Predictions, metric: str, every: bool = False) -> Iterator[tuple[Any, Array, Array]]:
    tested = predictions.tested
    if tested.classes is None:
        raise FoldwiseError("This needs the predictions of a classifier, but these are quantities.")
    if not METRICS[metric].can_score(tested.answers):
        raise FoldwiseError(
            "This needs probabilities. " + (tested.answers.fault or "Use a model that has predict_proba.")
        )
    values = METRICS[metric].read(tested.answers)
    for each in range(tested.n_classes) if every else tested.events:
        yield tested.classes.tolist()[each], values[:, each], tested.truth == each


def _stacked(curves: Any) -> pd.DataFrame:
    return pd.concat(
        [pd.DataFrame({"class": name, **columns}) for name, columns in curves], ignore_index=True
    )
