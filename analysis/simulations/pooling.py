"""How far AUC is off when the folds are pooled, and when each is ranked by itself."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import foldwise
from simulations.populations import Population


@dataclass(frozen=True)
class Pooling:
    population: Population
    C: float
    """A small value shrinks the model, so that each fold's share of events counts for more."""

    @property
    def described(self) -> dict[str, Any]:
        return vars(self.population) | {"C": self.C}

    def __call__(self, seed: int) -> dict[str, float]:
        random, model = np.random.default_rng(seed), LogisticRegression(C=self.C, solver="newton-cholesky")
        X, y, groups, _ = self.population.sample(random)
        predictions = foldwise.cross_predict(model, X, y, groups=groups, metric="roc_auc", n_jobs=1)
        fresh = self.population.sample(random, 4000 if groups is None else 400)
        # Of one fold's own model, so that having fewer rows to train on is no part of the bias.
        train = predictions.splits[seed % len(predictions.splits)][0]
        truth = roc_auc_score(fresh.y, model.fit(X[train], y[train]).decision_function(fresh.X))
        return {"pooled": predictions.pooled(), "reported": predictions.score(), "truth": truth}


def summary(trials: pd.DataFrame) -> list[dict[str, Any]]:
    errors = trials[["pooled", "reported"]].sub(trials["truth"], axis=0)
    return [{"truth": trials["truth"].mean(), **errors.mean(), "standard_error": errors.sem().max()}]


POOLINGS = [
    Pooling(Population(design, size, True, effect), C)
    for (design, size), effect, C in product(
        (("independent rows", 32), ("labels by group", 22)), (False, True), (1, 0.001)
    )
]
