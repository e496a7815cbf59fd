"""Every table of the two write-ups, from the recordings: with foldwise, and as one plain script."""

from collections.abc import Callable
from typing import Any

import mne.decoding
import numpy as np
from pyriemann.spatialfilters import CSP
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold, cross_validate

import eeg_data
import foldwise
from benchmarks import brains, usual_eeg
from benchmarks.case import Case, Peer
from benchmarks.eeg import logistic, with_lda

Score = Callable[[Any, Any, Any, Any, Any, tuple[str, ...]], list[float]]
_SKLEARN_NAMES = {"mae": "neg_mean_absolute_error"}


def _tables(score: Score, eegmat: Any, imagery: Any, trials: Any, csp: Any) -> list[float]:
    """`eegmat` and `imagery` are each features, labels and people."""
    X, y = brains.load()
    numbers = []
    for cv in (KFold(10), KFold(10, shuffle=True, random_state=0)):
        numbers += score(LinearRegression(), X[brains.SIZE], y, None, cv, ("r2", "mae"))
    for model in brains.ALL_MODELS.values():
        numbers += score(model, X, y, None, brains.CV, ("r2", "mae"))

    random, by_person = (folds(5, shuffle=True, random_state=0) for folds in (StratifiedKFold, GroupKFold))
    metric = ("balanced_accuracy",)
    for model, X, y, people in ((logistic(), *eegmat), (logistic(), *imagery), (csp, trials, *imagery[1:])):
        numbers += score(model, X, y, None, random, metric)
        numbers += score(model, X, y, people, by_person, metric)
        numbers += score(model, X, np.random.default_rng(0).permutation(y), people, by_person, metric)
    first = imagery[2] == imagery[2][0]
    return numbers + score(csp, trials[first], imagery[1][first], None, random, metric)


def _ours(_inputs: None) -> list[float]:
    def score(model: Any, X: Any, y: Any, groups: Any, cv: Any, metrics: tuple[str, ...]) -> list[float]:
        predictions = foldwise.cross_predict(model, X, y, cv, groups=groups)
        return [predictions.fold_scores(metric).mean() for metric in metrics]

    X, y = brains.load()
    lottery = foldwise.split_lottery(LinearRegression(), X[brains.SIZE], y).scores
    features = eeg_data.eegmat(raw=True), eeg_data.imagery(raw=True)
    eegmat, imagery = (
        (
            each.power.to_numpy(),
            (each.windows["label"] == label).to_numpy(int),
            each.windows["subject"].to_numpy(int),
        )
        for each, label in zip(features, ("arithmetic", "right"), strict=True)
    )
    return [*lottery, *_tables(score, eegmat, imagery, features[1].covariances, with_lda(CSP(4)))]


def _usual(_inputs: None, n_jobs: int) -> list[float]:
    def score(model: Any, X: Any, y: Any, groups: Any, cv: Any, metrics: tuple[str, ...]) -> list[float]:
        names = {metric: _SKLEARN_NAMES.get(metric, metric) for metric in metrics}
        scores = cross_validate(model, X, y, groups=groups, cv=cv, scoring=names, n_jobs=n_jobs)
        return [scores[f"test_{metric}"].mean() * (-1 if metric == "mae" else 1) for metric in metrics]

    X, y = brains.load()
    lottery = brains.lottery_loop(LinearRegression(), X[brains.SIZE], y, 1000, n_jobs)
    paths = usual_eeg.paths_of(eeg_data.EEGMAT)
    power = usual_eeg.window_power(paths, 1)
    windows = [len(each) for each in power]
    labels, people = [path.stem[-1] == "2" for path in paths], [int(path.stem[7:9]) for path in paths]
    eegmat = np.vstack(power), np.repeat(labels, windows).astype(int), np.repeat(people, windows)

    paths, recipe = usual_eeg.paths_of(eeg_data.IMAGERY), eeg_data.IMAGERY_RECIPE
    runs = usual_eeg.imagery_epochs(paths)
    trials = np.concatenate([each.get_data() for each in runs])
    imagery = (
        np.vstack([usual_eeg.band_power(each.pick(range(32)), recipe, 1) for each in runs]),
        np.concatenate([each.events[:, 2] for each in runs]),
        np.repeat([int(path.stem[1:4]) for path in paths], [len(each) for each in runs]),
    )
    return [*lottery, *_tables(score, eegmat, imagery, trials, with_lda(mne.decoding.CSP(4)))]


CASE = Case(
    "write-ups",
    "Both write-ups' tables, from the recordings",
    lambda _folder: None,
    _ours,
    (Peer("plain scikit-learn and MNE", _usual, 3),),
    rounds=1,
)
