"""What the checks of leaks share: when a gap counts, how it is put into words, and its figure."""

from collections.abc import Callable
from functools import partial
from typing import Any

from foldwise.auditing.case import Case
from foldwise.auditing.finding import MATERIAL, Sentence, ends, unit_of
from foldwise.auditing.output import charts
from foldwise.evaluation.gap import Gap

SIGNIFICANT = 0.01
CAPTION = "Lines are 95% intervals, and the dotted line is what guessing gives."


def is_real(gap: Gap) -> bool:
    """A gap that only just matters must also hold for other groups."""
    material = MATERIAL * unit_of(gap.hard, gap.metric)
    if gap.gap < material or not gap.p_value < SIGNIFICANT:
        return False
    return gap.interval().low > 0 or gap.gap - gap.row_spread.error >= material


def verdict(gap: Gap, if_real: str) -> Sentence:
    """Words for a gap, which do not pass off doubt as absence."""
    material = MATERIAL * unit_of(gap.hard, gap.metric)
    if is_real(gap):
        return Sentence(if_real)
    if gap.gap >= material:
        return Sentence("That is too uncertain to call a leak, though it does not rule one out.")
    if gap.gap <= -material:
        return Sentence("So there is no sign of a leak.")
    if (both := ends(gap.interval())) is None or both[1] >= material:
        return Sentence("That is no sign of a leak, though the data leaves room for one.")
    return Sentence("That is too small to matter.")


def discount(gap: Gap) -> Sentence:
    """Why a gap is not the plain difference of its two scores. Empty where it is."""
    if abs(gap.featureless) < 0.0005 * unit_of(gap.hard, gap.metric):
        return Sentence()
    words = (
        "The two scores differ by {difference}, but {featureless} of that is not counted in the gap, because "
        "it comes from which rows are tested together: a model with no features shows it too."
    )
    return Sentence(
        words, {"difference": abs(gap.gap + gap.featureless), "featureless": abs(gap.featureless)}
    )


def other_model(case: Case, model: str) -> Sentence:
    if model == case.chosen:
        return Sentence()
    words = "This gap is that of '{model}', and not of the chosen model, '{chosen}'."
    return Sentence(words, {"model": model, "chosen": case.chosen})


def figure(case: Case, gap: Gap, easy: str, hard: str) -> Callable[[], Any]:
    return partial(
        charts.gap,
        case.scale,
        {
            easy: gap.easy.resampling(gap.hard.data.groups, gap.hard.data.times).interval(gap.metric),
            hard: gap.hard.interval(gap.metric),
        },
    )
