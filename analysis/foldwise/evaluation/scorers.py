"""Metrics that scikit-learn computes: any scorer is handed the stored answers in place of a model."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.utils.metaestimators import available_if

from foldwise.errors import FoldwiseError
from foldwise.evaluation.answers import Answers, Tested
from foldwise.evaluation.dataset import Array, Dataset
from foldwise.evaluation.metric import Metric, Scale

SHUFFLES = 20


class AveragePrecision(Metric):
    scores_each_unit_afresh = True

    def pooled(self, tested: Tested) -> float:
        from sklearn.metrics import average_precision_score

        values = self.read(tested.answers)
        if _lacks_a_class(tested):
            return np.nan
        return float(
            np.mean(
                [average_precision_score(tested.truth == each, values[:, each]) for each in tested.events]
            )
        )

    def scale(self, tested: Tested) -> Scale:
        return Scale(1, is_share=True)


@dataclass(frozen=True)
class Scorer(Metric):
    """As in scikit-learn, higher is better, so the scores of "neg_..." are negative."""

    scorer: Any
    scores_each_unit_afresh: ClassVar[bool] = True

    def pooled(self, tested: Tested) -> float:
        y = tested.truth if tested.classes is None else tested.classes[tested.truth]
        try:
            with warnings.catch_warnings():
                # It would be repeated for every resample.
                warnings.simplefilter("ignore", UndefinedMetricWarning)
                return float(self.scorer(_Replay(tested), _Withheld(), y))
        except Exception as error:
            if _lacks_a_class(tested):
                return np.nan
            raise FoldwiseError(
                f"The scorer {self.name} failed on the stored predictions: {type(error).__name__}: {error} "
                f"{tested.answers.fault}".strip()
            ) from error

    def can_score(self, answers: Answers) -> bool:
        return True

    def guessing(self, tested: Tested, data: Dataset) -> float:
        """A scorer may reward calling a class often, so these answers in a random order are guesses too."""
        if not tested.n_classes:
            return self.chance(data)
        random, count = np.random.default_rng(0), len(tested.truth)
        orders = (random.permutation(count) for _ in range(SHUFFLES))
        shuffled = float(
            np.mean([self.pooled(replace(tested, answers=tested.answers.take(each))) for each in orders])
        )
        constants = [self._score_of(tested, np.full(count, code)) for code in range(tested.n_classes)]
        is_one_sided = np.isclose(constants, self.scale(tested).perfect).any()
        return shuffled if is_one_sided else max(shuffled, self.chance(data))

    def _score_of(self, tested: Tested, predicted: Array) -> float:
        certain = np.eye(tested.n_classes)[predicted] if tested.n_classes else None
        decisions = None if certain is None else 2 * certain - 1
        return self.pooled(Tested(tested.truth, Answers(predicted, certain, decisions), tested.classes))

    @property
    def follows_outliers(self) -> bool:
        return not self.for_classes  # it may square the errors

    def scale(self, tested: Tested) -> Scale:
        """Found by scoring answers that are all right, and answers that are all wrong."""
        try:
            perfect = self._score_of(tested, tested.truth)
        except FoldwiseError:  # such as a Poisson deviance, which takes no prediction of zero
            perfect = np.nan
        if not tested.n_classes or not np.isclose(perfect, 1):
            return Scale(perfect, is_share=False)
        return Scale(1, is_share=self._score_of(tested, (tested.truth + 1) % tested.n_classes) >= 0)


def _lacks_a_class(tested: Tested) -> bool:
    return bool(tested.n_classes) and not np.bincount(tested.truth, minlength=tested.n_classes).all()


class _Withheld:
    """Stands for X, so that a scorer that reads the features fails, and does not score something else."""

    def __repr__(self) -> str:
        return "<no features: a scorer may use only the predictions and y>"

    def __array__(self, *_: Any, **__: Any) -> Array:
        raise TypeError("a scorer may use only the predictions and y, not the features")

    __getitem__ = __array__


class _Replay(BaseEstimator):
    """A fitted model that repeats what the real ones said."""

    def __init__(self, tested: Tested) -> None:
        self.tested, self.classes_ = tested, tested.classes

    def __repr__(self) -> str:
        return "the stored predictions"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "regressor" if self.classes_ is None else "classifier"
        return tags

    def predict(self, _X: Any) -> Array:
        predicted = self.tested.answers.predicted
        return predicted if self.classes_ is None else self.classes_[predicted]

    @available_if(lambda self: self.tested.answers.probabilities is not None)  # type: ignore[untyped-decorator]
    def predict_proba(self, _X: Any) -> Any:
        return self.tested.answers.probabilities

    @available_if(lambda self: self.tested.answers.decisions is not None)  # type: ignore[untyped-decorator]
    def decision_function(self, _X: Any) -> Any:
        decisions: Any = self.tested.answers.decisions
        return decisions[:, 1] if self.tested.n_classes == 2 else decisions
