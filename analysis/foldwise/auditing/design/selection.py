"""The score to report: each fold's model is chosen without seeing that fold."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from foldwise.auditing.design.bench import Bench
from foldwise.auditing.design.splits import Scheme
from foldwise.errors import FoldwiseError
from foldwise.evaluation.comparison import Comparison
from foldwise.evaluation.predictions import Predictions


@dataclass(frozen=True)
class Selection:
    comparison: Comparison
    """Every model on the outer splits. Its choice is the model to use."""
    picks: list[str]
    """What the same rule chose inside each outer training set."""

    @property
    def nested(self) -> Predictions:
        by_model = self.comparison.predictions
        answers = [by_model[pick].answers[fold] for fold, pick in enumerate(self.picks)]
        return replace(by_model[self.picks[0]], answers=answers)


def select(bench: Bench, scheme: Scheme, comparison: Comparison) -> Selection:
    simplest = next(iter(bench.models))
    outer = comparison.predictions[simplest].splits
    inner = [scheme.inner(train) if len(bench.models) > 1 else [] for train, _ in outer]
    if sum(map(len, inner)) < 2:
        return Selection(comparison, [simplest] * len(outer))
    # One call for all inner splits keeps every worker busy.
    tried = bench.compare([split for splits in inner for split in splits], scheme.units)
    bounds = pairwise(np.cumsum([0, *map(len, inner)]))
    return Selection(comparison, [_choice(tried, slice(*each), simplest) for each in bounds])


def _choice(tried: Comparison, part: slice, simplest: str) -> str:
    """Where a training set is too small to tell models apart, the rule keeps the simplest."""
    if part.stop - part.start < 2:
        return simplest
    own = {
        name: replace(each, splits=each.splits[part], answers=each.answers[part])
        for name, each in tried.predictions.items()
    }
    try:
        return replace(tried, predictions=own).chosen
    except FoldwiseError:
        return simplest
