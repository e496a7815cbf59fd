"""What an audit found, as attributes, JSON, text and a notebook display."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from foldwise.auditing.data.dataset import Dataset
from foldwise.auditing.design.selection import Selection
from foldwise.auditing.design.splits import Scheme
from foldwise.auditing.finding import Finding
from foldwise.auditing.output import summary, wording
from foldwise.errors import FoldwiseError, did_you_mean
from foldwise.evaluation.comparison import Comparison
from foldwise.evaluation.intervals import Interval
from foldwise.evaluation.permutation import PermutationTest
from foldwise.evaluation.predictions import Predictions


@dataclass(frozen=True, repr=False, eq=False)
class Audit:
    data: Dataset
    scheme: Scheme
    random_comparison: Comparison
    selection: Selection
    baseline: Predictions
    sessions: Predictions | None
    null: PermutationTest
    linear_model: str
    findings: list[Finding]
    notes: list[str]

    @cached_property
    def honest(self) -> Predictions:
        return self.selection.nested

    @cached_property
    def interval(self) -> Interval:
        return self.honest.interval()

    @property
    def random(self) -> Predictions:
        return self.random_comparison.predictions[self.random_comparison.chosen]

    @property
    def honest_score(self) -> float:
        return self.interval.estimate

    @property
    def random_score(self) -> float:
        """What shuffled folds give the model that they would choose."""
        return self.random.pooled()

    @property
    def p_value(self) -> float:
        return self.null.p_value

    @property
    def task(self) -> str:
        return self.data.task

    @property
    def rows(self) -> int:
        return self.data.rows

    @property
    def metric(self) -> str:
        return self.data.metric

    @property
    def chosen(self) -> str:
        return self.selection.comparison.chosen

    @property
    def methods(self) -> str:
        return str(wording.methods(self))

    @property
    def problems(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.outcome == "problem"]

    def __getitem__(self, code: str) -> Finding:
        by_code = {finding.code: finding for finding in self.findings}
        if code not in by_code:
            raise FoldwiseError(f"There is no finding '{code}'. {did_you_mean(code, by_code)}")
        return by_code[code]

    def models(self) -> pd.DataFrame:
        """Each model's own pooled score with its interval, and for a quantity its mean absolute error."""
        by_model = {"baseline": self.baseline, **self.selection.comparison.predictions}
        table = pd.DataFrame(
            {name: each.interval()[:3] for name, each in by_model.items()}, ["score", "low", "high"]
        )
        if not self.data.classifies:
            table.loc["mae"] = [each.pooled("mae") for each in by_model.values()]
        return table.T.rename_axis("model")

    def to_dict(self) -> dict[str, Any]:
        data = self.data
        roles = {"group": data.group, "block": data.block, "time": data.time}
        return {
            "format": 1,
            "task": self.task,
            "rows": self.rows,
            "metric": self.metric,
            "random_score": self.random_score,
            "honest_score": self.honest_score,
            "honest_interval": [self.interval.low, self.interval.high],
            "session_score": self.sessions.pooled() if self.sessions else None,
            "p_value": self.p_value,
            "split": self.scheme.name,
            "chosen": self.chosen,
            "target": data.target,
            "classes": list(data.classes),
            "features": list(data.features.columns),
            **{role: column and column.name for role, column in roles.items()},
            "groups": data.group and data.group.levels,
            "headline": str(wording.headline(self)),
            "methods": self.methods,
            "findings": [finding.to_dict() for finding in self.findings],
            "models": self.models().to_dict("index"),
            "left_out": [
                {"what": what, "reason": reason, "where": list(where)}
                for what, reason, where in data.left_out
            ],
            "notes": [str(wording.setting(self)), *self.notes],
        }

    def __repr__(self) -> str:
        return summary.as_text(self)

    def _repr_html_(self) -> str:
        return summary.as_html(self)
