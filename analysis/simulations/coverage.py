"""Whether 95% intervals hold the truth."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import foldwise
from foldwise.evaluation.curves import calibration
from foldwise.evaluation.gap import Gap
from foldwise.evaluation.intervals import Interval, no_interval
from foldwise.evaluation.predictions import Predictions
from simulations.populations import Population, Sample

FRESH_ROWS, FRESH_GROUPS = 10_000, 1_000
OF_QUANTITIES = ("r2", "mae", "rmse")
OF_CLASSES = ("balanced_accuracy", "roc_auc", "brier")
MORE_OF_CLASSES = ("accuracy", "sensitivity", "specificity", "ppv", "npv", "log_loss")


@dataclass(frozen=True)
class Study:
    population: Population
    repeats: int
    extras: tuple[str, ...] = ()
    """Intervals that are slow to simulate, and so are tried in only some settings."""

    @property
    def described(self) -> dict[str, Any]:
        return vars(self.population) | {"repeats": self.repeats}

    def __call__(self, seed: int) -> dict[str, float]:
        """One data set's intervals, each beside its truth.

        A score's truth is what the model, fitted to the whole study, scores on fresh rows. A gap has no truth
        here, since it is the mean gap of all such studies.
        """
        random, population = np.random.default_rng(seed), self.population
        sample = population.sample(random)
        fresh = population.sample(random, FRESH_ROWS if sample.groups is None else FRESH_GROUPS)
        model = self._model()
        gap, truth = self._gap(model, sample, seed), _on_fresh(model, sample, fresh, population.classes)
        headline = OF_CLASSES if population.classes else OF_QUANTITIES
        metrics = [*headline, *MORE_OF_CLASSES * population.classes]
        if "scorers" in self.extras:
            metrics += ["average_precision", "f1"] if population.classes else ["neg_median_absolute_error"]
        found = {name: _scored(gap.hard, truth, name) for name in metrics}
        found["not widened"] = gap.hard.interval(widened=False), truth.score()
        found |= {f"gap in {name}": (Gap(gap.easy, gap.hard, name).interval(), np.nan) for name in headline}
        if population.classes:
            pairs = zip(calibration(gap.hard), calibration(truth), strict=True)
            found |= {
                name: (ours, real.estimate)
                for name, (ours, real) in zip(("slope", "intercept"), pairs, strict=True)
            }
        if "comparison" in self.extras:
            found |= self._compared(model, truth, sample, fresh)
        return {
            f"{name}:{part}": float(value)
            for name, (interval, real) in found.items()
            for part, value in zip(_PARTS, (*interval[:3], real, interval.doubt is None), strict=True)
        }

    def _model(self) -> Any:
        design, classes = self.population.design, self.population.classes
        model = LogisticRegression(solver="newton-cholesky") if classes else Ridge()
        if design in ("independent rows", "rare outcome"):
            # A leading step, so that these too have a gap to measure.
            return make_pipeline(SelectKBest(f_classif if classes else f_regression, k=4), model)
        return GaussianNB() if classes and design.startswith("labels") else model

    def _gap(self, model: Any, sample: Sample, seed: int) -> Gap:
        X, y, groups, times = sample
        if times is not None:
            return foldwise.time_gap(model, X, y, times, groups, seed=seed, n_jobs=1)
        if groups is not None:
            return foldwise.group_gap(model, X, y, groups, n_repeats=self.repeats, seed=seed, n_jobs=1)
        return foldwise.preparation_gap(model, X, y, n_jobs=1)

    def _compared(self, model: Any, truth: Predictions, sample: Sample, fresh: Sample) -> dict[str, Any]:
        classes = self.population.classes
        models = {"guess": DummyClassifier() if classes else DummyRegressor(), "model": model}
        X, y, groups, times = sample
        result = foldwise.compare_models(models, X, y, groups=groups, times=times, n_jobs=1)
        real, guess = truth.score(result.metric), _on_fresh(models["guess"], sample, fresh, classes)
        return {
            "compared": (result.interval("model"), real),
            "paired": (result.paired("model", "guess"), real - guess.score(result.metric)),
        }


_PARTS = ("estimate", "low", "high", "truth", "shown")


def _scored(ours: Predictions, truth: Predictions, metric: str) -> tuple[Interval, float]:
    try:
        return ours.interval(metric), truth.score(metric)
    except foldwise.FoldwiseError as error:  # such as a predictive value, when a class is never predicted
        return no_interval(np.nan, str(error)), np.nan


def _on_fresh(model: Any, sample: Sample, fresh: Sample, classes: bool) -> Predictions:
    fitted = clone(model).fit(sample.X, sample.y)
    if classes:
        return foldwise.held_out(fresh.y, probabilities=fitted.predict_proba(fresh.X))
    return foldwise.held_out(fresh.y, quantities=fitted.predict(fresh.X))


def summary(trials: pd.DataFrame) -> list[dict[str, Any]]:
    """For each interval: in how many studies it had ends, was narrow enough to show, and held the truth."""
    rows = []
    for name in dict.fromkeys(column.split(":")[0] for column in trials):
        estimate, low, high, truth, shown = (trials[f"{name}:{part}"] for part in _PARTS)
        truth = truth.fillna(estimate.mean()) if name.startswith("gap") else truth
        if name == "paired":
            truth = truth.mean()  # it compares two ways of fitting, not two fitted models
        given = high - low > 1e-12
        held = given & (low <= truth) & (truth <= high)
        counts = {
            "given": given,
            "held": held,
            "shown": given & (shown == 1),
            "shown_held": held & (shown == 1),
        }
        rows.append({"interval": name} | {key: int(each.sum()) for key, each in counts.items()})
    return rows


_BOTH = (False, True)
STUDIES = [
    *(
        Study(Population(f"labels by {unit}", size, classes, effect), 1 if classes else 2)
        for classes, size, unit, effect in product(_BOTH, (10, 36), ("row", "block", "group"), _BOTH)
        if classes or unit != "block"
    ),
    Study(Population("labels by group", 36, classes=False, effect=False), repeats=10),
    Study(Population("labels by group", 36, classes=True, effect=True), repeats=10),
    *(
        Study(Population("uneven groups", 30, classes, effect, features), 1 if classes else 2)
        for features, classes, effect in product(("categorical", "skewed", "correlated"), _BOTH, _BOTH)
    ),
    *(
        Study(
            Population("constant features", 60, classes, effect),
            1 if classes else 2,
            ("comparison",) * (not classes),
        )
        for classes, effect in product(_BOTH, _BOTH)
    ),
    *(
        Study(Population("independent rows", 100, classes, effect), 1, ("scorers",) * effect)
        for classes, effect in product(_BOTH, _BOTH)
    ),
    Study(Population("independent rows", 1000, classes=True, effect=False), 1),
    *(Study(Population("rare outcome", 400, True, effect), 1) for effect in _BOTH),
    *(
        Study(Population(design, 400, classes, effect), 1, ("comparison",))
        for design, classes, effect in product(("short memory", "long memory"), _BOTH, _BOTH)
    ),
    *(Study(Population("panel", 30, False, effect), 1) for effect in _BOTH),
]
