"""What it adds to a score to fit a pipeline's leading steps on all rows, before the rows are split."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

from foldwise.errors import FoldwiseError
from foldwise.evaluation import estimators
from foldwise.evaluation.dataset import Dataset, dataset_for
from foldwise.evaluation.engine import execute, fitting
from foldwise.evaluation.folds import Folds, splits_of
from foldwise.evaluation.gap import Gap
from foldwise.evaluation.metrics import metric_for
from foldwise.evaluation.predictions import predict_splits


@dataclass(frozen=True)
class _Prepare:
    name: str
    steps: list[Any]
    data: Dataset

    def __call__(self, items: range) -> list[tuple[Any, Any]]:
        """The prepared features; and the new labels, if a sampler changed the rows."""
        X, y, resampled = self.data.X, self.data.y if self.data.series is None else self.data.series, False
        X = X.copy() if hasattr(X, "copy") else X  # a step may change it in place
        with fitting(self.name):
            for step in map(estimators.seeded, self.steps):
                if hasattr(step, "fit_resample"):
                    (X, y), resampled = step.fit_resample(X, y), True
                else:
                    X = (
                        step.fit_transform(X, y)
                        if hasattr(step, "fit_transform")
                        else step.fit(X, y).transform(X)
                    )
        return [(X, y if resampled else None)]


def preparation_gap(
    model: Any,
    X: Any,
    y: Any,
    groups: Any = None,
    *,
    cv: Any = 5,
    metric: Any = None,
    n_jobs: int | None = -1,
) -> Gap:
    """Score a pipeline with all but its last step fitted once on all rows, and then fitted within each fold.

    The first, `easy_score`, is the number of a notebook that scales, selects or oversamples before it
    splits. Both use the same splits, unless a sampler changes the rows: those are then split at random.

    >>> import numpy as np
    >>> from sklearn.feature_selection import SelectKBest
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn.pipeline import make_pipeline
    >>> noise = np.random.default_rng(0).normal(size=(60, 2000))
    >>> preparation_gap(make_pipeline(SelectKBest(k=20), GaussianNB()), noise, np.arange(60) % 2).gap > 0.2
    True
    """
    data, name = dataset_for(model, X, y, groups), estimators.name_of(model)
    steps, last = [], model
    while hasattr(last, "steps"):
        steps += [step for _, step in last.steps[:-1] if step not in (None, "passthrough")]
        last = last.steps[-1][1]
    if not steps:
        raise FoldwiseError(
            f"The model {name} has no leading steps. "
            "Pass a pipeline, such as make_pipeline(SelectKBest(), model)."
        )
    scorer, splits = metric_for(data, metric), splits_of(cv, data)
    hard = predict_splits(model, data, splits, n_jobs)
    [(prepared, new_labels)] = execute(_Prepare(name, steps, data), 1, 1, "Preparing all rows")
    if new_labels is None:
        early = dataset_for(last, prepared, y, groups)
    else:
        early, repeats = dataset_for(last, prepared, new_labels), hard.n_repeats
        n_folds = int(cv) if isinstance(cv, Integral) else max(2, round(1 + 1 / hard.test_to_train))
        splits = Folds(n_folds, repeats).of(early)
    return Gap(predict_splits(last, early, splits, n_jobs, name), hard, scorer)
