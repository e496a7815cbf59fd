"""Classifiers that give a rare class its due without class weights, which would distort the probabilities."""

from typing import Any

import numpy as np
from sklearn import ensemble, linear_model


class _ByShares:
    """Predicts the class whose probability is the highest multiple of its share of the training rows."""

    def fit(self: Any, X: Any, y: Any) -> Any:
        self.shares_ = np.unique(y, return_counts=True)[1] / len(y)
        return super().fit(X, y)  # type: ignore[misc]

    def predict(self: Any, X: Any) -> Any:
        return self.classes_[(self.predict_proba(X) / self.shares_).argmax(axis=1)]


class BalancedLogistic(_ByShares, linear_model.LogisticRegression):
    pass


class BalancedForest(_ByShares, ensemble.RandomForestClassifier):
    pass


class BalancedBoosting(_ByShares, ensemble.HistGradientBoostingClassifier):
    pass


BALANCED = {each.__bases__[1]: each for each in (BalancedLogistic, BalancedForest, BalancedBoosting)}
