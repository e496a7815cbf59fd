"""The score to report: it must not gain from having picked the luckiest of several models."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from foldwise.auditing.design.bench import Bench
from foldwise.auditing.finding import unit_of
from foldwise.errors import FoldwiseError
from foldwise.evaluation.comparison import Comparison
from foldwise.evaluation.dataset import Split
from foldwise.evaluation.gap import Gap
from foldwise.evaluation.predictions import Predictions

# Picking the better of two equal models gains 0.4 standard errors of their difference, so here under 0.003.
NEGLIGIBLE_ERROR = 0.007


@dataclass(frozen=True)
class Selection:
    comparison: Comparison
    """Every model on the outer splits. Its choice is the model to use."""
    picks: list[str] | None = None
    """What the same rule chose inside each outer training set. None where luck had no part in it."""

    @property
    def honest(self) -> Predictions:
        by_model = self.comparison.predictions
        if self.picks is None:
            return by_model[self.comparison.chosen]
        return Predictions.joined(
            [by_model[pick].only_splits([fold]) for fold, pick in enumerate(self.picks)]
        )


def select(bench: Bench, splits: list[Split] | None = None) -> Selection:
    """Where the user's `splits` are too few or too uneven to compare models on, training rows choose."""
    comparison = bench.compare(splits=splits)
    if splits and len(bench.models) == 1:
        return Selection(comparison, list(bench.models) * len(splits))
    if (splits is None or _can_compare(comparison)) and _is_plain(comparison):
        return Selection(comparison)
    simplest = next(iter(bench.models))
    outer = comparison.predictions[simplest].splits
    inner = [bench.scheme.inner(train) for train, _ in outer]
    if sum(map(len, inner)) < 2:
        return Selection(comparison, [simplest] * len(outer))
    # One call for all inner splits keeps every worker busy.
    tried = bench.compare(splits=[split for splits in inner for split in splits])
    bounds = pairwise(np.cumsum([0, *map(len, inner)]))
    return Selection(comparison, [_choice(tried, list(range(*each)), simplest) for each in bounds])


def _can_compare(comparison: Comparison) -> bool:
    try:
        return all(len(scores) > 1 for scores in comparison.scores.values())
    except FoldwiseError:
        return False


def _is_plain(comparison: Comparison) -> bool:
    """Whether each rival is clearly worse, or so exactly compared that picking between them gains nothing."""
    chosen = comparison.predictions[comparison.chosen]
    leads = (Gap(chosen, each).interval() for each in comparison.predictions.values() if each is not chosen)
    negligible = NEGLIGIBLE_ERROR * unit_of(chosen)
    return all(lead.low > 0 or lead.standard_error < negligible for lead in leads)


def _choice(tried: Comparison, part: list[int], simplest: str) -> str:
    """Where a training set is too small to tell models apart, the rule keeps the simplest."""
    if len(part) < 2:
        return simplest
    own = {name: each.only_splits(part) for name, each in tried.predictions.items()}
    try:
        return replace(tried, predictions=own).chosen
    except FoldwiseError:
        return simplest
