"""An audit in a terminal and in a notebook."""

import re
import shutil
import textwrap
from typing import TYPE_CHECKING

from foldwise.auditing.data.dataset import Omission
from foldwise.auditing.finding import Finding
from foldwise.auditing.output import wording
from foldwise.publishing.templating import render

if TYPE_CHECKING:
    from foldwise.auditing.result import Audit

MARKS = {"problem": "PROBLEM", "ok": "ok", "not-applicable": "n/a"}
SHOWN = 10


def as_text(audit: "Audit") -> str:
    width = min(shutil.get_terminal_size((100, 0)).columns, 110)

    def wrapped(text: object, first: str = "") -> str:
        printable = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(text))
        indent = " " * len(first)
        return textwrap.fill(
            printable, max(width, 60), initial_indent=first, subsequent_indent=indent, break_on_hyphens=False
        )

    # The first line stays whole, for `head -1` and for pasting.
    score, rest = wording.headline(audit).parts()
    lines = [
        str(score),
        wrapped(rest),
        wrapped(wording.setting(audit)),
        "",
        wrapped(audit.methods, "Methods:  "),
        "",
    ]
    for finding in by_urgency(audit.findings):
        lines.append(wrapped(finding.message, f"{MARKS[finding.outcome]:8}{finding.code:16}"))
        if finding.outcome == "problem":
            details = (
                [*_fold_contents(finding, audit), *finding.remedy.splitlines()]
                if finding.code != "model-choice"
                else []
            )
            lines += [" " * 10 + line for line in details]
    lines.append("")
    left_out = [described(each) for each in audit.data.left_out]
    if len(left_out) > SHOWN:
        left_out[SHOWN:] = [f"and {len(left_out) - SHOWN:,} more, which --json lists"]
    lines += [wrapped(each, "Left out: ") for each in left_out]
    lines += [wrapped(note, "Note:     ") for note in audit.notes]
    return "\n".join(lines).rstrip()


def as_html(audit: "Audit") -> str:
    return render(
        "notebook.html.jinja",
        "foldwise.auditing",
        audit=audit,
        headline=str(wording.headline(audit)),
        setting=str(wording.setting(audit)),
        findings=by_urgency(audit.findings),
        left_out=[described(each) for each in audit.data.left_out],
        marks=MARKS,
    )


def by_urgency(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: list(MARKS).index(finding.outcome))


def described(omission: Omission) -> str:
    what, reason, where = omission
    places = ", ".join(where[:3]) + ", ..." * (len(where) > 3)
    return f"{what}: {reason}" + f" ({places})" * bool(where)


def _fold_contents(finding: Finding, audit: "Audit") -> list[str]:
    if finding.code != "row-order" or finding.table is None or not audit.data.classifies:
        return []
    return [
        f"fold {fold}: "
        + ", ".join(f"{rows} × {label}" for label, rows in counts[counts > 0].nlargest(4).items())
        + ", ..." * int((counts > 0).sum() > 4)
        for fold, counts in finding.table.iterrows()
    ]
