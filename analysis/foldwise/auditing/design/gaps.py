"""The difference between a flattering and an honest set of predictions for the same rows."""

from dataclasses import dataclass, replace
from typing import Self

from scipy.special import ndtr

from foldwise.auditing.finding import MATERIAL, Fact, span
from foldwise.evaluation.gap import GroupGap
from foldwise.evaluation.intervals import Interval
from foldwise.evaluation.metrics import metric_for
from foldwise.evaluation.predictions import Predictions

SIGNIFICANT = 0.01
GAP_WORDS = "a gap of {gap} (95% interval {gap_low} to {gap_high})"


@dataclass(frozen=True)
class Gap:
    easy: float
    hard: float
    size: Interval
    """Resamples groups: it says how large the gap would be with other groups."""
    row_error: float
    """Resamples rows, which are independent if there is no leak: the sharper test of whether there is one."""

    @classmethod
    def between(cls, easy: Predictions, hard: Predictions, *, widened: bool = False) -> Self:
        """`widened` allows for training sets that share few rows, and so differ by luck as well."""
        metric, rows = metric_for(hard.data, None), hard.data.without_groups()
        by_group = GroupGap(replace(easy, data=hard.data), hard, metric)
        by_row = GroupGap(replace(easy, data=rows), replace(hard, data=rows), metric).interval(
            widened=widened
        )
        return cls(by_group.random_score, by_group.grouped_score, by_group.interval(), by_row.standard_error)

    @property
    def p_value(self) -> float:
        return float(ndtr(-self.size.estimate / max(self.row_error, 1e-12)))

    @property
    def is_problem(self) -> bool:
        """A gap that only just matters must also hold for other groups."""
        clear = self.size.low > 0 or self.size.estimate - self.row_error >= MATERIAL
        return self.size.estimate >= MATERIAL and self.p_value < SIGNIFICANT and clear

    @property
    def facts(self) -> dict[str, Fact]:
        return {"easy": self.easy, "hard": self.hard, **span("gap", self.size)}

    @property
    def verdict(self) -> str:
        """Words for a gap that is no problem, which do not pass off doubt as absence."""
        if self.size.estimate >= MATERIAL:
            return "That is too uncertain to call a leak, though it does not rule one out."
        if self.size.estimate <= -MATERIAL:
            return "The careless split does not flatter the model."
        if self.size.high >= MATERIAL:
            return "That is no sign of a leak, though the interval leaves room for one."
        return "That is too small to matter."
