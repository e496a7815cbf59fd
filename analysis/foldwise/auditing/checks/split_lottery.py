"""split-lottery: how far the score of one train/test split depends on its seed."""

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupShuffleSplit

from foldwise.auditing.data.dataset import Rows
from foldwise.auditing.design.bench import Bench
from foldwise.auditing.design.splits import Scheme
from foldwise.auditing.finding import MATERIAL, Fact, Finding, Sentence, middle_of, not_applicable
from foldwise.errors import FoldwiseError
from foldwise.evaluation.dataset import Array
from foldwise.evaluation.lottery import split_lottery
from foldwise.evaluation.predictions import cross_predict

CODE = "split-lottery"
RESAMPLES = 1000


def lottery(bench: Bench, scheme: Scheme) -> Finding:
    if scheme.times is not None:
        return not_applicable(CODE, "A split that goes forward in time has no seed to depend on.")
    try:
        scores = _of_rows(bench) if scheme.units is None else _of_groups(bench, scheme.units)
    except FoldwiseError:
        words = "Single splits often cannot be scored at all: their test rows lack a class, or do not vary."
        return Finding(CODE, "problem", Sentence(words), remedy=_remedy(scheme))
    low, high = map(float, np.percentile(scores, [5, 95]))
    again = np.random.RandomState(0).choice(scores, (RESAMPLES, len(scores)))
    swings = np.ptp(np.percentile(again, [5, 95], axis=1), axis=0)
    size = middle_of(swings, high - low)
    # One split can then be off by a material amount in either direction.
    wide = size.low >= 2 * MATERIAL
    words = (
        "Of {splits} single splits that hold out {share} of the {unit}, "
        "nine in ten give {model} a score between {low} and {high}, a swing of {swing}. "
    ) + ("One split would say too much about its seed." if wide else "One split is fairly stable here.")
    facts: dict[str, Fact] = {"model": bench.linear[0], "splits": len(scores), "share": "30%"}
    facts |= {
        "unit": "rows" if scheme.units is None else "groups",
        "low": low,
        "high": high,
        "swing": high - low,
    }
    table = pd.DataFrame({"score": scores}).rename_axis("split")
    return Finding(CODE, "problem" if wide else "ok", Sentence(words, facts), size, _remedy(scheme), table)


def _of_rows(bench: Bench) -> Array:
    data = bench.data
    # Unstratified splits are what people draw, but they can miss a rare class altogether.
    stratify = data.classifies and np.bincount(data.y).min() < 40
    return split_lottery(
        bench.linear[1], data.matrix, data.y, bench.effort.splits, stratify=stratify, n_jobs=bench.n_jobs
    ).scores


def _of_groups(bench: Bench, units: Rows) -> Array:
    data = bench.data
    drawn = GroupShuffleSplit(bench.effort.splits, test_size=0.3, random_state=0).split(units, groups=units)
    # Few groups allow few different splits.
    distinct = {test.tobytes(): (train, test) for train, test in drawn}.values()
    scorable = [split for split in distinct if len(np.unique(data.y[split[1]])) >= max(2, len(data.classes))]
    return cross_predict(bench.linear[1], data.matrix, data.y, scorable, n_jobs=bench.n_jobs).fold_scores()


def _remedy(scheme: Scheme) -> str:
    splitter = "RepeatedKFold" if scheme.classes is None else "RepeatedStratifiedKFold"
    cv = f"{splitter}(n_splits=5, n_repeats=5, " if scheme.units is None else "GroupShuffleSplit(25, "
    groups = "groups=groups, " * (scheme.units is not None)
    scoring = "r2" if scheme.classes is None else "balanced_accuracy"
    return (
        f'cv = {cv}random_state=0)\nscores = cross_val_score(model, X, y, {groups}cv=cv, scoring="{scoring}")'
    )
