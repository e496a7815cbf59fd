"""The page of an audit. It holds no number and none of the user's text: only shortcodes that ask for them."""

from foldwise.auditing.finding import Sentence
from foldwise.auditing.output import wording
from foldwise.auditing.output.summary import by_urgency
from foldwise.auditing.result import Audit
from foldwise.auditing.telling import key_of, shows_groups
from foldwise.publishing.templating import render


def page_of(audit: Audit, day: str) -> str:
    return render(
        "page.qmd.jinja",
        "foldwise.auditing",
        audit=audit,
        day=day,
        headline=wording.headline(audit),
        findings=[each for each in by_urgency(audit.findings) if each.outcome != "not-applicable"],
        key_of=key_of,
        shows_groups=shows_groups(audit),
        told=_told,
        val=_val,
    )


def _val(key: str) -> str:
    return f"{{{{< val {key} >}}}}"


def _told(key: str, sentence: Sentence) -> str:
    """The measurement, to be edited freely, and the verdict, which the study words anew at every render."""
    words = sentence.typeset().parts()[0].words.replace("95%", "[95%]{{.lit}}")
    measurement = words.format_map({name: _val(f"{key}.{name}") for name in sentence.facts})
    return f"{measurement} {_val(f'{key}.verdict')}"
