"""What every metric can do. A score that is undefined comes out as NaN; callers refuse it by name."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from foldwise.errors import FoldwiseError
from foldwise.evaluation.answers import Answers, Tested
from foldwise.evaluation.dataset import Array, Dataset

PROBABILITIES, DECISIONS = "probabilities", "decisions"


class Scale(NamedTuple):
    perfect: float
    is_share: bool
    """Whether scores lie between 0 and 1. Otherwise their distance from `perfect` is an error of any size."""

    def span(self, chance: float) -> float:
        """From chance to perfect. Of a share it counts as at least a half, however easy guessing is."""
        return max(abs(self.perfect - chance), 0.5 * self.is_share)


@dataclass(frozen=True)
class Metric(ABC):
    name: str
    label: str
    for_classes: bool
    sign: int
    """1 where higher is better, -1 where lower is."""
    needs: tuple[str, ...]
    """Beside labels, it needs one of these from a model."""

    scores_each_unit_afresh: ClassVar[bool] = False
    """Then leaving out thousands of units in turn would be slow."""

    @abstractmethod
    def pooled(self, tested: Tested) -> float:
        """The formula, applied once to all the entries."""

    @abstractmethod
    def scale(self, tested: Tested) -> Scale: ...

    def score(self, tested: Tested) -> float:
        """The score to report."""
        return self.pooled(tested)

    def of_each(self, tested: Tested, part: Array, n_parts: int) -> Array:
        """The pooled score of each part by itself."""
        members = np.split(np.argsort(part, kind="stable"), np.bincount(part, minlength=n_parts).cumsum())
        return np.array([self.pooled(tested.take(rows)) if len(rows) else np.nan for rows in members[:-1]])

    def without_each(self, tested: Tested, unit: Array, n_units: int) -> Array:
        """The score to report, with each unit left out in turn."""
        return np.array([self.pooled(tested.take(unit != each)) for each in range(n_units)])

    def chance(self, data: Dataset) -> float:
        """The score of guessing, for someone who knows the labels' distribution and no feature."""
        guesses = Answers.featureless(data, data.truth, len(data))
        return self.pooled(Tested(data.truth, guesses, data.classes))

    def guessing(self, tested: Tested, data: Dataset) -> float:
        """What these answers must beat. `data` holds the labels of the same entries."""
        return self.chance(data)

    def evidence(self, tested: Tested) -> Array:
        """A mask of the entries on which a flawless score chiefly rests: those of the rarest class."""
        return tested.truth == np.bincount(tested.truth, minlength=tested.n_classes).argmin()

    def can_score(self, answers: Answers) -> bool:
        return not self.needs or any(getattr(answers, name) is not None for name in self.needs)

    def read(self, answers: Answers) -> Array:
        """The first of `needs` that the model gave."""
        for name in self.needs:
            if (values := getattr(answers, name)) is not None:
                return values
        wanted = " or ".join(self.needs).replace(DECISIONS, "decision values")
        cause = (
            answers.fault or "These predictions have none. Use a model with predict_proba, or another metric."
        )
        raise FoldwiseError(f"{self.label} needs {wanted}. {cause}")

    def defined(self, scores: Array, unit: str, remedy: str) -> Array:
        """The scores, or an error that says in how many units they do not exist."""
        if undefined := int(np.isnan(scores).sum()):
            raise FoldwiseError(
                f"{self.label} is undefined in {undefined} of {scores.size} {unit}, "
                f"where {self.obstacle}. {remedy}"
            )
        return scores

    @property
    def follows_threshold(self) -> bool:
        """Whether it rises or falls with how often a model calls an event, however well the model ranks."""
        return False

    @property
    def follows_outliers(self) -> bool:
        """Whether a few rare large errors, which a study may well miss, can decide its true value."""
        return False

    @property
    def obstacle(self) -> str:
        """Why a score can be undefined."""
        return "a class is absent" if self.for_classes else "the target does not vary"
