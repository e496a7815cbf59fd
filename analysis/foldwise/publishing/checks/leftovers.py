"""Finds what Quarto left unresolved in a rendered page, though it reported success."""

import re
from collections.abc import Callable, Iterator

from foldwise.errors import did_you_mean
from foldwise.publishing.checks.checks import SHORTCODES
from foldwise.publishing.checks.prose import Prose

_PLACEHOLDER = "b58fc729-"
_CODE = re.compile(r"<(code|script)\b.*?</\1>", re.S)
_SHORTCODE = re.compile(r"\{\{(?:<|&lt;)\s*([\w-]+)")
_CROSS_REFERENCE = re.compile(r'(?:<strong>\?@|class="quarto-unresolved-ref">\?)([\w:.-]+)')
_CITATION = re.compile(r'<a href="#ref-([^"]+)"[^>]*><strong>\1\?</strong>|<strong>([\w:.-]+)\?</strong>')
_VARIABLE = re.compile(r"<strong>\?(?:var|meta|env):([\w.-]+)")


def leftovers(html: str, source: Callable[[], Prose]) -> list[str]:
    """Problems by file and line. Only what the source holds counts, since data may hold any text."""
    if not any(
        sign in html for sign in ("{{&lt;", "{{<", "<strong>?", "?</strong>", "unresolved-ref", _PLACEHOLDER)
    ):
        return []
    prose = source()
    found = set(_found(_CODE.sub("", html), prose))
    return [f"{prose.place(position)}: {message}" for position, message in sorted(found)]


def _found(html: str, prose: Prose) -> Iterator[tuple[int, str]]:
    text = prose.without_code
    labels = re.findall(r"(?:\{[^{}]*#|#\|\s*label:\s*)([\w:.-]+)", prose.text)
    for label in _CROSS_REFERENCE.findall(html):
        message = f"The cross-reference @{label} is left unresolved. {did_you_mean(label, labels)}"
        yield max(text.lower().find(f"@{label}".lower()), 0), f"{message} Or label its target {{#{label}}}."
    for linked, plain in _CITATION.findall(html):
        if (position := text.find(f"@{linked or plain}")) >= 0:
            yield position, f"The citation @{linked or plain} is left unresolved. Add it to the bibliography."
    unexpanded, variables = set(_SHORTCODE.findall(html)), set(_VARIABLE.findall(html))
    for code in prose.shortcodes:
        written = prose.text[code.start : code.end]
        if text[code.start] == " " or code.name in SHORTCODES:
            continue
        if code.name in unexpanded and (code.name not in ("env", "meta", "var") or written in html):
            yield (
                code.start,
                f"The shortcode {written} is left unresolved. {did_you_mean(code.name, SHORTCODES)}",
            )
        elif variables & set(code.arguments):
            yield code.start, f"The shortcode {written} is left unresolved. Define that name."
    if _PLACEHOLDER in html and prose.shortcodes:
        message = (
            "Quarto left a shortcode on this page unresolved. Move shortcodes out of ids and attributes."
        )
        yield prose.shortcodes[0].start, message
