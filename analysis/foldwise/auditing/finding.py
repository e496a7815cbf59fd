"""What a check concludes, in words that the terminal, the JSON and the post all share."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from foldwise.evaluation.intervals import Interval

Outcome = Literal["problem", "ok", "not-applicable"]
Fact = str | int | float

# The smallest change of R² or balanced accuracy that is called a problem, however certain it is.
MATERIAL = 0.05


@dataclass(frozen=True)
class Sentence:
    """Words with `{names}` where facts go, so that a page can keep each fact computed and each name text."""

    words: str
    facts: Mapping[str, Fact] = field(default_factory=dict)

    def parts(self) -> tuple["Sentence", "Sentence"]:
        """The first sentence, which states a measurement, and the rest, whose wording depends on it."""
        first, stop, rest = self.words.partition(". ")
        return Sentence(first + stop.strip(), self.facts), Sentence(rest, self.facts)

    def typeset(self) -> "Sentence":
        """With the quotation marks and minus signs of a page."""
        signed = {
            name: f"{fact:z.3f}".replace("-", "−")
            for name, fact in self.facts.items()
            if isinstance(fact, float)
        }
        return Sentence(re.sub(r"'(\{\w+\})'", r"‘\1’", self.words), {**self.facts, **signed})

    def __str__(self) -> str:
        return self.words.format_map({name: format(fact, style(fact)) for name, fact in self.facts.items()})


@dataclass(frozen=True)
class Finding:
    """`size` is in the metric's units, `remedy` is scikit-learn code, and `table` holds only aggregates."""

    code: str
    outcome: Outcome
    sentence: Sentence
    size: Interval | None = None
    remedy: str = ""
    table: pd.DataFrame | None = field(default=None, compare=False, repr=False)

    @property
    def message(self) -> str:
        return str(self.sentence)

    def to_dict(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "outcome": self.outcome,
            "message": self.message,
            "size": float(self.size.estimate) if self.size else None,
            "interval": [float(self.size.low), float(self.size.high)] if self.size else None,
            "remedy": self.remedy if self.outcome == "problem" or self.code == "model-choice" else None,
            "facts": dict(self.sentence.facts),
        }


def not_applicable(code: str, words: str, **facts: Fact) -> Finding:
    return Finding(code, "not-applicable", Sentence(words, facts))


def style(fact: Fact) -> str:
    return "" if isinstance(fact, str) else "z.3f" if isinstance(fact, float) else ",d"


def span(name: str, interval: Interval) -> dict[str, Fact]:
    """The facts `name`, `name_low` and `name_high`."""
    return {
        name: float(interval.estimate),
        f"{name}_low": float(interval.low),
        f"{name}_high": float(interval.high),
    }


def middle_of(draws: Any, estimate: float) -> Interval:
    """An estimate with the middle 95% of its draws."""
    low, high = np.percentile(draws, [2.5, 97.5])
    return Interval(float(estimate), float(low), float(high), float(np.std(draws)))


def literal(text: str) -> str:
    """A Python string that is inert in Markdown, HTML and shortcodes too."""
    return re.sub(r"[<>`{}]", lambda found: f"\\x{ord(found[0]):02x}", repr(text))
