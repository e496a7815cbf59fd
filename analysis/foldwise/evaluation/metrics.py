"""Every metric, by its name."""

from typing import Any

from foldwise.errors import FoldwiseError, did_you_mean
from foldwise.evaluation import sums
from foldwise.evaluation.dataset import Dataset
from foldwise.evaluation.metric import DECISIONS, PROBABILITIES
from foldwise.evaluation.metric import Metric as Metric
from foldwise.evaluation.ranking import AreaUnderCurve
from foldwise.evaluation.scorers import AveragePrecision, Scorer

_CLASSES, _QUANTITIES = True, False
_HIGHER, _LOWER = 1, -1
_RANKS = (PROBABILITIES, DECISIONS)

METRICS: dict[str, Metric] = {
    metric.name: metric
    for metric in (
        sums.RSquared("r2", "R²", _QUANTITIES, _HIGHER, ()),
        sums.AbsoluteError("mae", "MAE", _QUANTITIES, _LOWER, ()),
        sums.RootSquaredError("rmse", "RMSE", _QUANTITIES, _LOWER, ()),
        sums.Accuracy("accuracy", "Accuracy", _CLASSES, _HIGHER, ()),
        sums.HitRate("balanced_accuracy", "Balanced accuracy", _CLASSES, _HIGHER, (), "true", "each"),
        sums.HitRate("sensitivity", "Sensitivity", _CLASSES, _HIGHER, (), "true", "in"),
        sums.HitRate("specificity", "Specificity", _CLASSES, _HIGHER, (), "true", "outside"),
        sums.HitRate("ppv", "Positive predictive value", _CLASSES, _HIGHER, (), "predicted", "in"),
        sums.HitRate("npv", "Negative predictive value", _CLASSES, _HIGHER, (), "predicted", "outside"),
        AreaUnderCurve("roc_auc", "AUC", _CLASSES, _HIGHER, _RANKS),
        AveragePrecision("average_precision", "Average precision", _CLASSES, _HIGHER, _RANKS),
        sums.Brier("brier", "Brier score", _CLASSES, _LOWER, (PROBABILITIES,)),
        sums.LogLoss("log_loss", "Log loss", _CLASSES, _LOWER, (PROBABILITIES,)),
    )
}


def metric_for(data: Dataset, metric: Any = None) -> Metric:
    """The metric that a name or a scorer means; by default balanced accuracy for classes, or else R²."""
    classifies = data.classes is not None
    metric = metric or ("balanced_accuracy" if classifies else "r2")
    found = METRICS.get(metric) if isinstance(metric, str) else metric
    if not isinstance(found, Metric):
        return _scorer(metric, classifies)
    if found.for_classes != classifies:
        task = "classification" if classifies else "regression"
        raise FoldwiseError(f"'{found.name}' is no metric for {task}. Choose from {_suited(classifies)}.")
    return found


def _scorer(metric: Any, classifies: bool) -> Scorer:
    from sklearn.metrics import check_scoring, get_scorer_names

    if not (callable(metric) or metric in (names := get_scorer_names())):
        raise FoldwiseError(
            f"No metric is named '{metric}'. {did_you_mean(str(metric), [*METRICS, *names])} "
            f"You can pass {_suited(classifies)}, or any scikit-learn scorer."
        )
    try:
        scorer = check_scoring(scoring=metric)
    except ValueError as error:
        raise FoldwiseError(str(error)) from error
    named = getattr(scorer, "_score_func", scorer)
    name = metric if isinstance(metric, str) else getattr(named, "__name__", type(named).__name__)
    return Scorer(name, name, classifies, _HIGHER, _RANKS, scorer)


def _suited(classifies: bool) -> str:
    return ", ".join(name for name, each in METRICS.items() if each.for_classes == classifies)
