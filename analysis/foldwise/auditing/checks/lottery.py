"""split-lottery: how far the score of one train/test split depends on its seed."""

import numpy as np
import pandas as pd

from foldwise.auditing.bench import Bench
from foldwise.auditing.finding import MATERIAL, Finding, Sentence
from foldwise.auditing.schemes import Scheme
from foldwise.errors import FoldwiseError
from foldwise.evaluation.intervals import Interval
from foldwise.evaluation.lottery import split_lottery

CODE = "split-lottery"
RESAMPLES = 1000


def lottery(bench: Bench, scheme: Scheme) -> Finding:
    data, (name, model) = bench.data, bench.linear
    # Unstratified splits are what people draw, but they can miss a rare class altogether.
    stratify = data.classifies and np.bincount(data.y).min() < 40
    try:
        drawn = split_lottery(
            model, data.matrix, data.y, bench.effort.splits, stratify=stratify, n_jobs=bench.n_jobs
        )
    except FoldwiseError:
        words = "Some single splits cannot be scored at all, because their test rows all have one target."
        return Finding(CODE, "problem", Sentence(words), remedy=_remedy(scheme))
    low, high = drawn.percentile(5), drawn.percentile(95)
    again = np.random.RandomState(0).choice(drawn.scores, (RESAMPLES, len(drawn.scores)))
    swings = np.ptp(np.percentile(again, [5, 95], axis=1), axis=0)
    size = Interval(high - low, *map(float, np.percentile(swings, [2.5, 97.5])), float(swings.std()))
    # One split can then be off by a material amount in either direction.
    swings_widely = size.low >= 2 * MATERIAL
    words = (
        "Of {splits} random splits with 30% held out, nine in ten give {model} a score between {low} and "
        "{high}, a swing of {swing}. "
    ) + ("One split would mostly report its seed." if swings_widely else "One split is fairly stable here.")
    facts = {"model": name, "splits": len(drawn.scores), "low": low, "high": high, "swing": high - low}
    table = pd.DataFrame({"score": drawn.scores}).rename_axis("seed")
    return Finding(
        CODE, "problem" if swings_widely else "ok", Sentence(words, facts), size, _remedy(scheme), table
    )


def _remedy(scheme: Scheme) -> str:
    if scheme.times is not None:
        return "scores = cross_val_score(model, X, y, cv=TimeSeriesSplit(n_splits=5))  # rows in time order"
    if scheme.units is not None:
        return (
            "scores = cross_val_score(model, X, y, groups=groups, cv=GroupShuffleSplit(25, random_state=0))"
        )
    splitter = "RepeatedKFold" if scheme.classes is None else "RepeatedStratifiedKFold"
    return f"scores = cross_val_score(model, X, y, cv={splitter}(n_splits=5, n_repeats=5, random_state=0))"
