"""split-lottery: how far the score of one train/test split depends on its seed. Never a problem."""

from functools import partial

import numpy as np
import pandas as pd

from foldwise.auditing.case import Case
from foldwise.auditing.finding import Check, Finding, Sentence, not_applicable
from foldwise.auditing.output import charts
from foldwise.errors import FoldwiseError
from foldwise.evaluation.intervals import Interval
from foldwise.evaluation.lottery import split_lottery
from foldwise.evaluation.predictions import cross_predict

CODE = "split-lottery"
RESAMPLES = 1000


def examine(case: Case) -> Finding:
    data, bench, units = case.data, case.bench, case.scheme.units
    if case.scheme.times is not None:
        return not_applicable(CODE, "A split that goes forward in time has no seed to depend on.")
    # Splits like the user's single split show how lucky that one was.
    own = data.own_split.splits if data.own_split and len(data.own_split.splits) == 1 else None
    share = len(own[0][1]) / sum(map(len, own[0])) if own else 0.3
    if own and case.overlap and case.overlap.flaws:
        units = None
    # Unstratified splits are what people draw, but they can miss a rare class altogether.
    stratify = units is None and data.classifies and np.bincount(data.y).min() < 40
    try:
        lottery = split_lottery(
            bench.linear[1],
            data.matrix,
            data.y,
            bench.effort.splits,
            test_size=share,
            groups=units,
            stratify=stratify,
            metric=data.metric,
            n_jobs=bench.n_jobs,
        )
    except FoldwiseError:
        words = "Single splits often cannot be scored here, as their test rows lack a class or do not vary."
        return not_applicable(CODE, words)
    scores = lottery.scores
    low, high = map(float, np.percentile(scores, [5, 95]))
    swings = np.ptp(
        np.percentile(np.random.RandomState(0).choice(scores, (RESAMPLES, len(scores))), [5, 95], axis=1),
        axis=0,
    )
    size = Interval(
        high - low, float(np.percentile(swings, 2.5)), float(np.percentile(swings, 97.5)), float(swings.std())
    )
    by_group = units is not None and case.scheme.groups is not None
    sentence = Sentence(
        f"A single split that holds out {share:.0%} of the {'groups' if by_group else 'rows'} "
        "usually gives {model} a score between {low} and {high}.",
        {"model": bench.linear[0], "splits": len(scores), "low": low, "high": high, "swing": high - low},
    )
    marks = [low, high]
    if own:
        marks = [cross_predict(bench.linear[1], data.matrix, data.y, own, n_jobs=1).score(data.metric)]
        sentence += Sentence(
            "On the given split it scores {own}, and {as_good} of the {splits} splits are at least as good.",
            {"own": marks[0], "as_good": round(lottery.share_as_good_as(marks[0]) * len(scores))},
        )
    elif high - low >= 2 * case.material:
        sentence += (
            "So one split would depend much on luck. The score to report tests every row, and depends on "
            "it less."
        )
    else:
        sentence += "So one split is fairly stable here."
    table = pd.DataFrame({"score": scores}).rename_axis("split")
    figure = partial(charts.histogram, table["score"], case.scale.title, "Splits", marks)
    return Finding(
        CODE, "ok", sentence, size, figures={"own_lottery" if own else "lottery": figure}, table=table
    )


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
        ),
        "own_lottery": "The same model and the same data, split in many ways. The line is the given split.",
    },
)
