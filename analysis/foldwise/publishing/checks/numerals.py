"""Finds numbers in the document that no study and no code cell computed."""

import re
from collections.abc import Iterator

from foldwise.publishing.checks.document import Document
from foldwise.publishing.checks.non_results import NON_RESULTS
from foldwise.publishing.checks.source import WORD
from foldwise.publishing.markup import Node, paragraphs
from foldwise.publishing.project import settings

_NOT_PROSE = {"lit", "quarto-xref", "quarto-unresolved-ref", "header-section-number", "chapter-number"}
_READ_ATTRIBUTES = ("title", "alt", "data-fig-alt", "data-fig-cap", "data-tbl-cap", "data-lst-cap")
_CAPTION = 'figcaption, [data-__quarto_custom_type="FloatRefTarget"] > div:nth-child(2)'
_NUMBER = re.compile(r"(?<![^\W_])\.?\d+(?:[.,]\d+)*%?")
_IDENTIFIER = re.compile(r"\b[^\W\d_]\w*\d\w*(?!\.\d)\b")
_FORMULA = re.compile(r"\\[(\[].*?\\[)\]]")
# In a formula a single digit is structure, as in n - 1 or x^2; anything longer is a quantity.
_STRUCTURE = re.compile(r"\\(?:log_|tag)\{[\d.]+\}|\\qquad\([\d.]+\)|(?<![\d.])\d(?![\d%]|\.\d|\\%)|[a-zA-Z]")
_LEFTOVER = re.compile(r"b58fc729-[\w;-]+|\{\{.*?\}\}")


def typed_numbers(document: Document) -> Iterator[tuple[str, str, bool]]:
    """Each typed number's place, its text, and whether it is in a formula."""
    listed = _literals(document)
    for part in document.tree.css("body > *"):
        if "footnotes" not in _classes(part) and not part.attributes.get("data-part"):
            continue
        # The mark keeps the last word of a block from naming the first number of the next.
        text = " ¶ ".join(paragraphs(part, _stand_in))
        bare = _FORMULA.sub(
            lambda formula: _blanked(formula[0], _STRUCTURE), _blanked(text, _LEFTOVER, *listed)
        )
        for number in _NUMBER.finditer(_blanked(bare, *NON_RESULTS, _IDENTIFIER)):
            start, end = number.span()
            before, after = (
                WORD.findall(text[max(start - 200, 0) : start]),
                WORD.findall(text[end : end + 200]),
            )
            in_body = part.attributes.get("data-part") != "field"
            if place := document.source.origin(number[0], before, after, in_body=in_body):
                yield place, number[0], any(start in range(*each.span()) for each in _FORMULA.finditer(text))


def _literals(document: Document) -> list[re.Pattern[str]]:
    """Pandoc lets a page's list replace the site's, but they are meant to add up."""
    lists = [settings(path.read_bytes()).get("literals") for path in document.source.settings_files]
    phrases = [
        *document.literals,
        *(str(each) for found in lists if isinstance(found, list) for each in found),
    ]
    return [
        re.compile(rf"(?<![\w.,]){re.escape(' '.join(phrase.split()))}(?![.,]?\d)")
        for phrase in sorted(phrases, key=len, reverse=True)
    ]


def _stand_in(node: Node) -> str | None:
    classes = _classes(node)
    if node.tag in ("pre", "code") or classes & _NOT_PROSE:
        return "•"
    if classes & {"footnote-ref", "footnote-back"} or (node.tag in ("sup", "sub") and len(node.text()) == 1):
        return ""
    if "cell-output" in classes:
        return "\n".join(
            ["", *(text for each in node.css(_CAPTION) for text in paragraphs(each, _stand_in)), ""]
        )
    if read := [value for name in _READ_ATTRIBUTES if (value := node.attributes.get(name))]:
        return "\n".join(["", *read, *paragraphs(node, _stand_in), ""])
    return None


def _classes(node: Node) -> set[str]:
    return set((node.attributes.get("class") or "").split())


def _blanked(text: str, *patterns: re.Pattern[str]) -> str:
    """The text with spaces where the patterns match, so that every position stays what it was."""
    for pattern in patterns:
        text = pattern.sub(lambda found: " " * len(found[0]), text)
    return text
