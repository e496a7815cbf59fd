"""split-lottery: how far the score of one train/test split depends on its seed. Never a problem."""

from functools import partial

import numpy as np
import pandas as pd

from foldwise.auditing.case import Case
from foldwise.auditing.finding import MATERIAL, Check, Finding, Sentence, not_applicable
from foldwise.auditing.output import charts
from foldwise.errors import FoldwiseError
from foldwise.evaluation.intervals import Interval
from foldwise.evaluation.lottery import split_lottery

CODE = "split-lottery"
RESAMPLES = 1000


def examine(case: Case) -> Finding:
    data, bench, units = case.data, case.bench, case.scheme.units
    if case.scheme.times is not None:
        return not_applicable(CODE, "A split that goes forward in time has no seed to depend on.")
    # Unstratified splits are what people draw, but they can miss a rare class altogether.
    stratify = units is None and data.classifies and np.bincount(data.y).min() < 40
    try:
        scores = split_lottery(
            bench.linear[1],
            data.matrix,
            data.y,
            bench.effort.splits,
            groups=units,
            stratify=stratify,
            metric=data.metric,
            n_jobs=bench.n_jobs,
        ).scores
    except FoldwiseError:
        words = "Single splits often cannot be scored here, as their test rows lack a class or do not vary."
        return not_applicable(CODE, words)
    low, high = map(float, np.percentile(scores, [5, 95]))
    swings = np.ptp(
        np.percentile(np.random.RandomState(0).choice(scores, (RESAMPLES, len(scores))), [5, 95], axis=1),
        axis=0,
    )
    size = Interval(
        high - low, float(np.percentile(swings, 2.5)), float(np.percentile(swings, 97.5)), float(swings.std())
    )
    sentence = Sentence(
        f"A single split that holds out 30% of the {'rows' if case.scheme.groups is None else 'groups'} "
        "usually gives {model} a score between {low} and {high}.",
        {"model": bench.linear[0], "splits": len(scores), "low": low, "high": high, "swing": high - low},
    )
    if high - low >= 2 * MATERIAL:
        sentence += (
            "So one split would depend much on luck. The score to report tests every row, and depends on "
            "it less."
        )
    else:
        sentence += "So one split is fairly stable here."
    table = pd.DataFrame({"score": scores}).rename_axis("split")
    figure = partial(charts.histogram, table["score"], case.scale.title, "Splits", [low, high])
    return Finding(CODE, "ok", sentence, size, figures={"lottery": figure}, table=table)


CHECK = Check(
    CODE,
    examine,
    measure="Swing of a single split",
    headings={"ok": "How much a single split would swing"},
    background="One split into training and test rows gives one score, and another seed gives another.",
    captions={
        "lottery": (
            "The same model and the same data, split in many ways. The lines leave out the lowest and the "
            "highest twentieth. The splits share their rows, so this is no confidence interval."
        )
    },
)
