"""What a check is, and what it concludes, in words that the terminal, the JSON and the post all share."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from foldwise.evaluation.intervals import Interval
from foldwise.evaluation.predictions import Predictions

if TYPE_CHECKING:
    from foldwise.auditing.case import Case

Outcome = Literal["problem", "check", "ok", "not-applicable"]
Question = Literal["rows", "groups", "later", "with", "without"]


@dataclass(frozen=True)
class Names:
    """Several of the user's names as one fact, written as 'a', 'b' and 'c'."""

    names: Sequence[str]
    most: int = 6

    def text(self, typeset: bool = False) -> str:
        quoted = [f"‘{name}’" if typeset else f"'{name}'" for name in self.names[: self.most]]
        quoted += [f"{len(self.names) - self.most:,} more"] * (len(self.names) > self.most)
        return " and ".join(filter(None, [", ".join(quoted[:-1]), quoted[-1]]))


Fact = str | int | float | Interval | Names

# The smallest change of a score that is called a problem, however certain it is.
MATERIAL = 0.05


def unit_of(predictions: Predictions, metric: Any = None) -> float:
    """What `MATERIAL` is a share of: 1 where that is a perfect score, or else the error of guessing."""
    scorer = predictions.metric_of(metric)
    perfect = scorer.scale(predictions.tested).perfect
    return (
        1.0
        if perfect == 1
        else abs(scorer.chance(predictions.data) - (perfect if math.isfinite(perfect) else 0))
    )


@dataclass(frozen=True)
class Sentence:
    """Words with `{names}` where facts go. A user's text is always a fact, so it is never read as words."""

    words: str = ""
    facts: Mapping[str, Fact] = field(default_factory=dict)

    def __add__(self, other: "Sentence | str") -> "Sentence":
        other = Sentence(other) if isinstance(other, str) else other
        return Sentence(f"{self.words} {other.words}".strip(), {**self.facts, **other.facts})

    def __bool__(self) -> bool:
        return bool(self.words)

    def __str__(self) -> str:
        return self.text()

    def text(self, noun: str = "row", *, typeset: bool = False) -> str:
        """`noun` is what a row is called. `typeset` gives the quotation marks and minus signs of a page."""
        words = calling_rows(self.words, noun)
        if typeset:
            words = re.sub(r"'(\{\w+\})'", r"‘\1’", words)
        return words.format_map({name: written(fact, typeset) for name, fact in self.facts.items()})

    def plain_facts(self) -> dict[str, str | int | float]:
        """An interval becomes `name`, `name_low` and `name_high`."""
        plain: dict[str, str | int | float] = {}
        for name, fact in self.facts.items():
            if not isinstance(fact, Interval):
                plain[name] = fact.text() if isinstance(fact, Names) else fact
                continue
            plain[name] = float(fact.estimate)
            if both := ends(fact):
                plain[f"{name}_low"], plain[f"{name}_high"] = both
        return plain


@dataclass(frozen=True)
class Alternative:
    """The score under another answer to a question that the table raises."""

    question: Question
    columns: tuple[str, ...]
    words: Sentence
    score: Interval
    minor: bool = False
    """The first to go where there are too many."""

    def to_dict(self, noun: str) -> dict[str, Any]:
        return {
            "question": self.question,
            "columns": list(self.columns),
            "description": self.words.text(noun),
            "score": float(self.score.estimate),
            "interval": ends(self.score),
        }


@dataclass(frozen=True)
class Finding:
    """All of it may be published, but for `advice`. Figures and tables hold nothing of single people."""

    code: str
    outcome: Outcome
    sentence: Sentence
    size: Interval | None = None
    """In the metric's units."""
    remedy: str = ""
    """Python that mends the fault."""
    advice: str = ""
    """The options with which the user can answer or overrule."""
    condition: Sentence = field(default_factory=Sentence)
    """What must be true for the score to hold. It follows "if" in the first line."""
    alternatives: tuple[Alternative, ...] = ()
    figures: Mapping[str, Callable[[], Any]] = field(default_factory=dict, compare=False, repr=False)
    """By key, a function that draws one. Only a post calls them."""
    table: pd.DataFrame | None = field(default=None, compare=False, repr=False)
    details: tuple[str, ...] = ()
    """Further lines for the terminal."""
    heading: str = ""
    """In place of the check's usual heading for this outcome."""
    noun: str = "row"

    @property
    def message(self) -> str:
        return f"{self.sentence.text(self.noun)} {self.advice}".strip()

    def to_dict(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "outcome": self.outcome,
            "message": self.message,
            "size": float(self.size.estimate) if self.size else None,
            "interval": ends(self.size) if self.size else None,
            "remedy": self.remedy or None,
            "facts": self.sentence.plain_facts(),
        }


@dataclass(frozen=True)
class Check:
    """All that the audit and its post know of a check."""

    code: str
    examine: Callable[["Case"], Finding]
    measure: str
    """What the finding's size is."""
    headings: Mapping[Outcome, str]
    background: str
    """A paragraph of Markdown, with no number in it, for a reader who has not met the fault."""
    captions: Mapping[str, str] = field(default_factory=dict)
    """By key, the figures that a finding may have, with their captions in Markdown."""
    remedy_title: str = "How to avoid this in scikit-learn"

    @property
    def key(self) -> str:
        return self.code.replace("-", "_")


def not_applicable(code: str, words: str, advice: str = "", **facts: Fact) -> Finding:
    return Finding(code, "not-applicable", Sentence(words, facts), advice=advice)


def calling_rows(words: str, noun: str) -> str:
    return re.sub(
        r"(?<![{\w.#-])([Rr])ow(?=s?\b)", lambda found: noun if found[1] == "r" else noun.title(), words
    )


def ends(interval: Interval) -> list[float] | None:
    """None where the data cannot give an interval that means anything."""
    both = [float(interval.low), float(interval.high)]
    return None if interval.doubt or not all(map(math.isfinite, both)) else both


def written(fact: Fact, typeset: bool = False) -> str:
    if isinstance(fact, str):
        return fact
    if isinstance(fact, Names):
        return fact.text(typeset)
    if isinstance(fact, Interval):
        both = ends(fact)
        spread = f"95% interval {both[0]:z.3f} to {both[1]:z.3f}" if both else "too uncertain for an interval"
        text = f"{fact.estimate:z.3f} ({spread})"
    else:
        text = format(fact, "z.3f" if isinstance(fact, float) else ",d")
    return text.replace("-", "−") if typeset else text
