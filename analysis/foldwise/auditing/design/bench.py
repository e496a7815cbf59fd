"""The data, the models and the way to split, joined once for all the checks. No fit is made twice."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import joblib
import numpy as np

from foldwise.auditing.data.dataset import Dataset, Rows
from foldwise.auditing.design import ladder
from foldwise.auditing.design.effort import Effort
from foldwise.auditing.design.own_models import accepting_the_table
from foldwise.auditing.design.splits import FOLDS, Scheme
from foldwise.evaluation.comparison import Comparison
from foldwise.evaluation.dataset import Split, dataset_for
from foldwise.evaluation.metrics import metric_for
from foldwise.evaluation.predictions import Predictions, predict_splits


@dataclass(frozen=True, eq=False)
class Bench:
    data: Dataset
    scheme: Scheme
    """How the score to report is split."""
    own: Mapping[str, Any] | None
    """The user's models, which read `Dataset.given`."""
    effort: Effort
    n_jobs: int
    settled: Mapping[str, Any] = field(default_factory=dict)
    """By code, what a check learnt while it shaped the design, to tell later."""
    _fitted: dict[str, Any] = field(default_factory=dict, repr=False)

    def with_data(self, data: Dataset) -> Self:
        return replace(self, data=data, _fitted={})

    def noting(self, code: str, learnt: Any) -> Self:
        return replace(self, settled={**self.settled, code: learnt})

    @property
    def X(self) -> Any:
        return self.data.given if self.own and self.data.given is not None else self.data.matrix

    @property
    def models(self) -> Mapping[str, Any]:
        return self._models[0]

    @property
    def notes(self) -> list[str]:
        return [*self._models[1], *self.effort.notes]

    @property
    def _models(self) -> tuple[dict[str, Any], list[str]]:
        if "models" in self._fitted:
            return self._fitted["models"]
        if self.own is None:
            made = ladder.default_models(self.data)
        else:
            trial = self.splits()[0]
            adapted = {
                name: accepting_the_table(name, each, self.data, trial) for name, each in self.own.items()
            }
            made = (
                {name: each[0] for name, each in adapted.items()},
                [n for each in adapted.values() for n in each[1]],
            )
        return self._fitted.setdefault("models", made)

    @cached_property
    def linear(self) -> tuple[str, Any]:
        return ladder.linear_for_metric(self.data)

    @property
    def rows(self) -> Rows:
        return np.arange(self.data.rows)

    def splits(self, scheme: Scheme | None = None, n_folds: int = FOLDS) -> list[Split]:
        return (scheme or self.scheme).cut(self.rows, n_folds, self.effort.repeats)

    def predict(
        self,
        name: str,
        scheme: Scheme | None = None,
        splits: list[Split] | None = None,
        *,
        as_printed: bool = False,
    ) -> Predictions:
        """One model's predictions, by default on the splits of the score to report.

        `as_printed` takes a default model in the form that a remedy prints, which needs only scikit-learn.
        """
        scheme = scheme or self.scheme
        splits = splits or self.splits(scheme)
        key = joblib.hash((name, splits, scheme.units, scheme.times, as_printed))
        if key not in self._fitted:
            model = self.models[name]
            if as_printed and not self.own:
                model = ladder.in_scikit_learn(model, self.data)
            rows = dataset_for(model, self.X, self.data.y, scheme.units, scheme.times)
            predicted = predict_splits(model, rows, splits, self.n_jobs, name)
            self._fitted[key] = self.data.at_threshold(
                replace(predicted, metric=metric_for(rows, self.data.metric))
            )
        return self._fitted[key]

    def compare(self, scheme: Scheme | None = None, splits: list[Split] | None = None) -> Comparison:
        splits = splits or self.splits(scheme)
        predictions = {name: self.predict(name, scheme, splits) for name in self.models}
        # Squared error ranks models as R² does, and unlike R² does not depend on a fold's spread.
        metric = "rmse" if self.data.metric == "r2" else self.data.metric
        return Comparison(predictions, metric_for(next(iter(predictions.values())).data, metric))
