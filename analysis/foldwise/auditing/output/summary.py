"""An audit in a terminal and in a notebook."""

import re
import shutil
import textwrap
from typing import TYPE_CHECKING

import pandas as pd

from foldwise.auditing.data.dataset import FEWEST_PEOPLE, Omission
from foldwise.auditing.finding import Finding, written
from foldwise.auditing.measures import MOST_LEVELS, OTHERS
from foldwise.auditing.output import tables, wording
from foldwise.publishing.templating import render

if TYPE_CHECKING:
    from foldwise.auditing.result import Audit

MARKS = {"problem": "PROBLEM", "check": "CHECK", "ok": "ok", "not-applicable": "n/a"}
SHOWN = 10


def as_text(audit: "Audit") -> str:
    width = max(60, min(shutil.get_terminal_size((100, 0)).columns, 110))

    def wrapped(text: str, first: str = "") -> str:
        indents = {"initial_indent": first, "subsequent_indent": " " * len(first)}
        return textwrap.fill(_printable(text), width, break_on_hyphens=False, **indents)  # type: ignore[arg-type]

    # The first line stays whole, for `head -1` and for pasting.
    lines = [_printable(audit.headline), wrapped(audit.say(wording.guessing(audit.case, audit.findings))), ""]
    if audit.alternatives:
        lines += [
            "Other scores that you might mean:",
            *(wrapped(each, "  ") for each in _alternatives(audit)),
            "",
        ]
    lines += [*_columns(tables.metrics(audit, typeset=False))]
    lines += [*filter(None, [wrapped(audit.say(wording.operating_point(audit.case)))]), ""]
    if (subgroups := tables.subgroups(audit, typeset=False)) is not None:
        lines += [*_columns(subgroups), *map(wrapped, _pooling(audit)), ""]
    lines.append(wrapped(_setting(audit), "Data:     "))
    if features := audit.say(wording.features(audit.data)):
        lines.append(wrapped(features, " " * 10 if audit.data.predicted else "Features: "))
    lines += [wrapped(audit.methods, "Methods:  "), ""]
    for finding in by_urgency(audit.findings):
        lines.append(wrapped(finding.message, f"{MARKS[finding.outcome]:8}{finding.code:18}"))
        shown = [*finding.details, *_remedy(finding, audit).splitlines()]
        lines += [" " * 10 + _printable(line) for line in shown if line]
    lines.append("")
    left_out = [described(each) for each in audit.data.left_out]
    if len(left_out) > SHOWN:
        left_out[SHOWN:] = [f"and {len(left_out) - SHOWN:,} more, which --json lists"]
    lines += [wrapped(each, "Left out: ") for each in left_out]
    lines += [
        wrapped(note, "Note:     ") for note in (*audit.data.private_notes, *audit.notes, wording.BLIND_SPOTS)
    ]
    return "\n".join(lines).rstrip()


def as_html(audit: "Audit") -> str:
    return render(
        "notebook.html.jinja",
        "foldwise.auditing",
        audit=audit,
        guessing=audit.say(wording.guessing(audit.case, audit.findings)),
        alternatives=_alternatives(audit),
        setting=f"{_setting(audit)} {audit.say(wording.features(audit.data))}",
        findings=[(each, _remedy(each, audit)) for each in by_urgency(audit.findings)],
        notes=[*audit.data.private_notes, *audit.notes, wording.BLIND_SPOTS],
        left_out=[described(each) for each in audit.data.left_out],
        marks=MARKS,
        tables=[each for each in (tables.metrics(audit), tables.subgroups(audit)) if each is not None],
        operating_point=audit.say(wording.operating_point(audit.case)),
    )


def by_urgency(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: list(MARKS).index(finding.outcome))


def described(omission: Omission) -> str:
    places = ", ".join(omission.where[:3]) + ", ..." * (len(omission.where) > 3)
    return f"{omission.what}: {omission.reason}" + f" ({places})" * bool(places)


def _columns(table: pd.DataFrame) -> list[str]:
    rows = [[str(table.index.name), *table.columns], *([name, *cells] for name, *cells in table.itertuples())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [_printable("  ".join(map(str.ljust, row, widths))).rstrip() for row in rows]


def _pooling(audit: "Audit") -> list[str]:
    if audit.subgroups is None or OTHERS not in audit.subgroups.index:
        return []
    return [
        f"Levels of fewer than {FEWEST_PEOPLE} people are pooled, with the next smallest if need be, so that "
        f"no score describes a few people. So are any beyond the {MOST_LEVELS} largest."
        + " Each group counts as one person, unless its column is named as a place."
        * bool(audit.data.group)
    ]


def _alternatives(audit: "Audit") -> list[str]:
    return [f"{written(each.score)}: {audit.say(each.words)}" for each in audit.alternatives]


def _setting(audit: "Audit") -> str:
    return f"{audit.say(wording.setting(audit.case))} {wording.overruling(audit.data)}".strip()


def _remedy(finding: Finding, audit: "Audit") -> str:
    """Problems often share one remedy, which is then shown once."""
    first = next((each for each in audit.problems if each.remedy == finding.remedy), None)
    return finding.remedy if first is finding else ""


def _printable(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
