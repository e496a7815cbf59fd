"""The interval of a score, from its values with each group, stretch of time or row left out."""

from typing import TYPE_CHECKING

import numpy as np

from foldwise.evaluation.dataset import Array
from foldwise.evaluation.intervals import Interval, judged, loss_ends, no_interval, share_ends, t_quantile
from foldwise.evaluation.jackknife import Units, in_words, spread_of, units_of
from foldwise.evaluation.metric import Metric

if TYPE_CHECKING:
    from foldwise.evaluation.predictions import Predictions


def left_out_scores(predictions: "Predictions", metric: Metric, ways: list[Units]) -> list[Array]:
    return [metric.without_each(predictions.tested, way.of_row[predictions.rows], way.count) for way in ways]


def undefined_resample(metric: Metric, ways: list[Units]) -> str:
    if min(way.count for way in ways) < 2:
        return f"there is no interval, as the test rows come from {in_words(ways)}"
    return f"there is no interval, as {metric.obstacle} once one of the {in_words(ways)} is left out"


def score_interval(predictions: "Predictions", metric: Metric, widened: bool) -> Interval:
    """An interval that stays within the values that the metric can take."""
    score, tested = predictions.score(metric), predictions.tested
    ways = units_of(predictions.data, predictions.rows, metric)
    if min(way.count for way in ways) < 2:
        return no_interval(score, undefined_resample(metric, ways))
    left_out = left_out_scores(predictions, metric, ways)
    error, freedom = spread_of(left_out, predictions.widening if widened else 1)
    if np.isnan(error):
        return no_interval(score, undefined_resample(metric, ways))
    t, (perfect, is_share) = t_quantile(freedom), metric.scale(tested)
    chance = predictions.chance(metric)
    if is_share:
        groups, rows = predictions.data.groups, predictions.rows[metric.evidence(tested)]
        evidence = np.count_nonzero(np.bincount(rows if groups is None else groups[rows]))
        low, high = share_ends(score, error, t, max(1, int(evidence)))
    elif (loss := metric.sign * (perfect - score)) >= 0:
        least, most = loss_ends(loss, t * error)
        least *= _unpooling(predictions, metric, perfect, chance) if widened else 1
        low, high = sorted((perfect - metric.sign * least, perfect - metric.sign * most))
    else:
        low, high = score - t * error, score + t * error  # a scorer whose best value is not known
    return judged(Interval(score, low, high, error), chance, perfect - chance, in_words(ways))


def _unpooling(predictions: "Predictions", metric: Metric, perfect: float, chance: float) -> float:
    """The share of a cross-validated error that may remain for a model that is fitted to all the rows.

    What is held out of a fold pulls the training mean away from it, so even a model that ignores the
    features does worse than chance. Resampling cannot see that, so the good end of an interval allows for it.
    """
    featureless = abs(perfect - metric.score(predictions.featureless.tested))
    return min(1.0, abs(perfect - chance) / featureless) if featureless > 0 else 1.0
