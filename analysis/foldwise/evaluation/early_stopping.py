"""Histogram boosting that stops early on whole groups, where scikit-learn's own stops on random rows."""

from typing import Any, ClassVar

import numpy as np
from sklearn import ensemble
from sklearn.base import BaseEstimator, is_classifier

from foldwise.evaluation.dataset import rows_of
from foldwise.evaluation.folds import Folds
from foldwise.evaluation.inner import BOOSTERS_STOP_EARLY_ABOVE, GroupsLost


class _StopsOnGroups(BaseEstimator):
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}
    early_stopping: bool | str

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Any:
        stops = len(y) > BOOSTERS_STOP_EARLY_ABOVE if self.early_stopping == "auto" else self.early_stopping
        if not stops or self.validation_fraction is None:
            return super().fit(X, y, sample_weight)
        if groups is None or len(groups) != len(y):
            raise GroupsLost
        y, share = np.asarray(y), self.validation_fraction
        classes = np.unique(y, return_inverse=True)[1] if is_classifier(self) else None
        n_folds = max(2, round(1 / share if share < 1 else len(y) / share))
        train, held = Folds(n_folds).cut(len(y), classes, np.asarray(groups))[0]
        weights = [None if sample_weight is None else sample_weight[rows] for rows in (train, held)]
        self.early_stopping = True  # "auto" would count the rows again, without those that are held out
        return super().fit(
            rows_of(X, train),
            y[train],
            weights[0],
            X_val=rows_of(X, held),
            y_val=y[held],
            sample_weight_val=weights[1],
        )


class HistGradientBoostingClassifier(_StopsOnGroups, ensemble.HistGradientBoostingClassifier):
    pass


class HistGradientBoostingRegressor(_StopsOnGroups, ensemble.HistGradientBoostingRegressor):
    pass
