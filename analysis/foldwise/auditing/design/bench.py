"""The data, the models and the engine, joined once for all the checks."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from foldwise.auditing.data.dataset import Dataset, Rows
from foldwise.auditing.design.effort import Effort
from foldwise.auditing.design.ladder import fixed_linear
from foldwise.auditing.design.splits import Scheme
from foldwise.evaluation.comparison import Comparison, compare_models
from foldwise.evaluation.dataset import Split
from foldwise.evaluation.predictions import Predictions, cross_predict


@dataclass(frozen=True, eq=False)
class Bench:
    data: Dataset
    models: Mapping[str, Any]
    own: bool
    """Whether the models are the user's, which read `Dataset.given`."""
    effort: Effort
    n_jobs: int

    @property
    def X(self) -> Any:
        return self.data.given if self.own and self.data.given is not None else self.data.matrix

    @cached_property
    def linear(self) -> tuple[str, Any]:
        return fixed_linear(self.data)

    @property
    def rows(self) -> Rows:
        return np.arange(self.data.rows)

    def splits(self, scheme: Scheme) -> list[Split]:
        return scheme.cut(self.rows, repeats=self.effort.repeats)

    def predict(self, name: str, splits: list[Split], groups: Rows | None = None) -> Predictions:
        return cross_predict(
            self.models[name], self.X, self.data.y, splits, groups=groups, n_jobs=self.n_jobs
        )

    def compare(self, splits: list[Split], groups: Rows | None = None) -> Comparison:
        # Squared error ranks models as R² does, and unlike R² does not depend on a fold's spread.
        metric = self.data.metric if self.data.classifies else "rmse"
        return compare_models(
            self.models, self.X, self.data.y, splits, groups=groups, metric=metric, n_jobs=self.n_jobs
        )
