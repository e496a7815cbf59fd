"""Which features, by themselves, carry a score."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from foldwise.auditing.data.dataset import Dataset
from foldwise.auditing.design import ladder
from foldwise.auditing.design.bench import Bench
from foldwise.evaluation.dataset import Split
from foldwise.evaluation.predictions import Predictions, cross_predict

ALWAYS_TRIED, MOST_TRIED = 3, 20
STRONG = 0.8


def skill(predictions: Predictions) -> float:
    """The share of the way from guessing to a perfect score."""
    return (predictions.score() - predictions.chance()) / (1 - predictions.chance())


@dataclass(frozen=True, eq=False)
class Screen:
    """Quick models on some of the features, scored by R² or balanced accuracy."""

    bench: Bench

    @cached_property
    def splits(self) -> list[Split]:
        return self.bench.scheme.cut(self.bench.effort.sample)

    @cached_property
    def alone(self) -> dict[str, Predictions]:
        """The most telling features, strongest first: every strong one, and a few more."""
        tried: dict[str, Predictions] = {}
        for name in self._most_telling()[:MOST_TRIED]:
            if sum(skill(each) < STRONG for each in tried.values()) >= ALWAYS_TRIED:
                break
            tried[name] = self.using([name])
        return dict(sorted(tried.items(), key=lambda pair: -pair[1].score()))

    def using(self, names: list[str]) -> Predictions:
        data = self.bench.data
        part = replace(data, features=data.features.loc[:, data.features.columns.isin(names)])
        models = [self._tree(part)]
        if len(names) > 1 or not data.classifies:
            models.append(ladder.fixed_linear(part)[1])
        groups, n_jobs = self.bench.scheme.units, self.bench.n_jobs
        tried = (
            cross_predict(each, part.matrix, data.y, self.splits, groups=groups, n_jobs=n_jobs)
            for each in models
        )
        return max(tried, key=Predictions.score)

    def without(self, names: list[str]) -> Predictions | None:
        rest = [name for name in self.bench.data.features if name not in names]
        return self.using(rest) if rest else None

    def _tree(self, data: Dataset) -> Any:
        if data.classifies:
            tree = DecisionTreeClassifier(
                max_leaf_nodes=max(8, 4 * len(data.classes)), class_weight="balanced"
            )
        else:
            tree = DecisionTreeRegressor(min_samples_leaf=max(1, len(self.splits[0][0]) // 200))
        return ladder.for_trees(data, tree)

    def _most_telling(self) -> pd.Index:
        """Features by the share of the target's variance that their bins explain. It only orders the fits."""
        data, sample = self.bench.data, self.bench.effort.sample
        y = data.y[sample]
        target = np.eye(len(data.classes))[y] if data.classifies else y[:, None]
        target = (target - target.mean(axis=0)) / target.std(axis=0).clip(min=1e-300)
        n_bins = max(int(np.sqrt(len(sample))), 2 * len(data.classes))
        ranks = pd.DataFrame(data.matrix[sample]).rank(pct=True, method="min").fillna(2).to_numpy()
        explained = []
        for column, dtype in zip(ranks.T, data.features.dtypes, strict=True):
            coarse = column if isinstance(dtype, pd.CategoricalDtype) else np.ceil(column * n_bins)
            bins = np.unique(coarse, return_inverse=True)[1]
            sizes = np.bincount(bins)
            between = np.mean([(np.bincount(bins, each) ** 2 / sizes).sum() for each in target.T])
            explained.append((between - len(sizes)) / max(1, len(sample) - len(sizes)))
        return data.features.columns[np.argsort(explained, kind="stable")[::-1]]
