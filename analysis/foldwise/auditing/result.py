"""What an audit found, as attributes, JSON, text and a notebook display."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from foldwise.auditing import measures
from foldwise.auditing.case import Case
from foldwise.auditing.data.dataset import Dataset
from foldwise.auditing.design.splits import Scheme
from foldwise.auditing.finding import Alternative, Finding, Sentence, ends
from foldwise.auditing.output import summary, wording
from foldwise.errors import FoldwiseError, did_you_mean
from foldwise.evaluation.intervals import Interval
from foldwise.evaluation.permutation import PermutationTest
from foldwise.evaluation.predictions import Predictions


@dataclass(frozen=True, repr=False, eq=False)
class Audit:
    case: Case
    findings: list[Finding]
    alternatives: list[Alternative]
    sessions: Predictions | None
    setup: str
    """Python that makes the `table`, `X`, `y` and `model` of the remedies from the file at `path`."""
    notes: list[str]

    @property
    def data(self) -> Dataset:
        return self.case.data

    @property
    def scheme(self) -> Scheme:
        return self.case.scheme

    @property
    def honest(self) -> Predictions:
        """The predictions behind the first line."""
        return self.case.reported

    @property
    def interval(self) -> Interval:
        return self.case.score

    @property
    def honest_score(self) -> float | None:
        """None for the user's predictions, unless their folds show them to be sound."""
        return self.interval.estimate if self.case.is_vouched_for else None

    @property
    def own_score(self) -> float | None:
        """What the user's own split or predictions give."""
        return self.case.own.score() if self.case.own else None

    @cached_property
    def metrics(self) -> dict[str, Interval]:
        return measures.metrics_of(self.case)

    @cached_property
    def subgroups(self) -> pd.DataFrame | None:
        """For each level of `by`: rows, units, events, score, low, high and doubt."""
        return measures.subgroups_of(self.case)

    @property
    def random_score(self) -> float | None:
        """What shuffled folds give the model that they would choose."""
        return None if self.data.predicted else self.case.random.score()

    @property
    def null(self) -> PermutationTest | None:
        return None if self.data.predicted else self.case.null

    @property
    def p_value(self) -> float | None:
        return self.null.p_value if self.null else None

    @property
    def task(self) -> str:
        return self.data.task

    @property
    def rows(self) -> int:
        return self.data.rows

    @property
    def metric(self) -> str:
        return self.honest.metric.name

    @property
    def chosen(self) -> str | None:
        return None if self.data.predicted else self.case.chosen

    @property
    def headline(self) -> str:
        return self.say(wording.headline(self.case, self.findings))

    @property
    def methods(self) -> str:
        return self.say(wording.methods(self.case))

    @property
    def problems(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.outcome == "problem"]

    @property
    def questions(self) -> list[Finding]:
        """The findings that only the user can settle."""
        return [finding for finding in self.findings if finding.outcome == "check"]

    def __getitem__(self, code: str) -> Finding:
        by_code = {finding.code: finding for finding in self.findings}
        if code not in by_code:
            raise FoldwiseError(f"There is no finding '{code}'. {did_you_mean(code, by_code)}")
        return by_code[code]

    def say(self, sentence: Sentence, *, typeset: bool = False) -> str:
        return sentence.text(self.data.noun, typeset=typeset)

    def models(self) -> pd.DataFrame:
        """Each model's own score with its interval, and for a quantity its mean absolute error."""
        by_model = (
            {"given": self.honest} if self.data.predicted else self.case.selection.comparison.predictions
        )
        scores = {name: each.interval() for name, each in by_model.items()}
        compared = by_model[self.chosen or "given"]
        rows = {"baseline": [compared.chance()] * 3}
        rows |= {name: [each.estimate, *(ends(each) or [float("nan")] * 2)] for name, each in scores.items()}
        table = pd.DataFrame(rows, ["score", "low", "high"])
        if not self.data.classifies:
            table.loc["mae"] = [compared.chance("mae"), *(each.score("mae") for each in by_model.values())]
        return table.T.rename_axis("model")

    def write(self, path: str | PathLike[str]) -> None:
        """Write the whole audit as one .html, .pdf or .docx file."""
        from foldwise.auditing.output.document import write_document

        write_document(self, Path(path))

    def to_dict(self) -> dict[str, Any]:
        data, models, by = self.data, self.models(), self.subgroups
        roles = {"group": data.group, "block": data.block, "time": data.time}
        return {
            "format": 1,
            "task": self.task,
            "rows": self.rows,
            "metric": self.metric,
            "random_score": self.random_score,
            "honest_score": self.honest_score,
            "honest_interval": ends(self.interval) if self.case.is_vouched_for else None,
            "own_score": self.own_score,
            "own_interval": ends(self.case.own.interval()) if self.case.own else None,
            "metrics": {name: _with_ends(each) for name, each in self.metrics.items()},
            "threshold": data.threshold,
            "positive": data.classes[1] if len(data.classes) == 2 else None,
            "by": None if by is None else _or_none(by.rename_axis("level").reset_index()).to_dict("records"),
            "chance": self.case.scale.chance,
            "alternatives": [each.to_dict(data.noun) for each in self.alternatives],
            "session_score": self.sessions.score() if self.sessions else None,
            "p_value": self.p_value,
            "split": "given" if data.predicted or self.case.reports_own else self.scheme.name,
            "chosen": self.chosen,
            "target": data.target,
            "classes": list(data.classes),
            "features": list(data.features.columns),
            **{role: column and column.name for role, column in roles.items()},
            "groups": data.group and data.group.levels,
            "headline": f"{self.headline} {self.say(wording.guessing(self.case, self.findings))}",
            "methods": self.methods,
            "findings": [finding.to_dict() for finding in self.findings],
            "setup": self.setup or None,
            "models": _or_none(models).to_dict("index"),
            "left_out": [
                {"what": each.what, "reason": each.reason, "where": list(each.where)}
                for each in data.left_out
            ],
            "notes": [
                self.say(wording.setting(self.case) + wording.features(data)),
                *data.private_notes,
                *self.notes,
                wording.BLIND_SPOTS,
            ],
        }

    def __repr__(self) -> str:
        return summary.as_text(self)

    def _repr_html_(self) -> str:
        return summary.as_html(self)


def _with_ends(score: Interval) -> dict[str, float | None]:
    both = ends(score)
    return {"score": float(score.estimate), "low": both and both[0], "high": both and both[1]}  # type: ignore[dict-item]


def _or_none(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(object).where(table.notna(), None)
