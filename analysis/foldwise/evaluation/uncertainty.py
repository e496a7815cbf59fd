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


def widening_of_a_setting(predictions: "Predictions") -> float:
    """For a number that follows how the model happened to set its threshold or its confidence.

    Early forward folds train on few rows, and so set these less like the final model than other folds do.
    """
    is_forward = predictions.widening > 1 and predictions.data.times is not None
    return predictions.widening * float(np.sqrt(2) if is_forward else 1)


def score_interval(predictions: "Predictions", metric: Metric, widened: bool) -> Interval:
    """An interval that stays within the values that the metric can take."""
    score, tested = predictions.score(metric), predictions.tested
    ways = units_of(predictions.data, predictions.rows, metric)
    if min(way.count for way in ways) < 2:
        return no_interval(score, undefined_resample(metric, ways))
    widening = (
        (widening_of_a_setting(predictions) if metric.follows_threshold else predictions.widening)
        if widened
        else 1
    )
    error, freedom = spread_of(left_out_scores(predictions, metric, ways), widening)
    if np.isnan(error):
        return no_interval(score, undefined_resample(metric, ways))
    t, scale, chance = t_quantile(freedom), metric.scale(tested), metric.chance(predictions.data)
    if scale.is_share:
        groups, rows = predictions.data.groups, predictions.rows[metric.evidence(tested)]
        evidence = np.count_nonzero(np.bincount(rows if groups is None else groups[rows]))
        low, high = share_ends(score, error, t, max(1, int(evidence)))
    elif (loss := metric.sign * (scale.perfect - score)) >= 0:
        least, most = loss_ends(loss, t * error)
        if metric.follows_outliers:
            most = loss_ends(loss, 2 * t * error)[1]
        if widening > 1 and loss > 0:
            least *= _lasting_share(predictions, metric, loss, scale.perfect, chance)
        low, high = sorted((scale.perfect - metric.sign * least, scale.perfect - metric.sign * most))
    else:
        low, high = score - t * error, score + t * error  # a scorer whose best value is not known
    return judged(Interval(score, low, high, error), scale.span(chance), in_words(ways))


def _lasting_share(
    predictions: "Predictions", metric: Metric, loss: float, perfect: float, chance: float
) -> float:
    """The least share of a cross-validated error that remains for a model that is fitted to all the rows.

    Whatever is held out of a fold pulls its model away from the test rows, which resampling cannot see. So
    even a model that ignores the features does worse than chance, and the good end of an interval allows for
    that much. It also allows for half of what the real model loses to chance.
    """
    of_chance = abs(perfect - chance)
    featureless = abs(perfect - metric.score(predictions.featureless.tested))
    pooling = of_chance / featureless if featureless > of_chance else 1
    return pooling * min(1.0, (loss + of_chance) / (2 * loss))
