"""Finds numbers that were typed into prose, titles and captions."""

import re
from collections.abc import Iterator

from foldwise.publishing.checks.non_results import NON_RESULTS
from foldwise.publishing.checks.prose import (
    CODE_SPAN,
    COMMENT,
    FENCE,
    MATH,
    SHORTCODE,
    Prose,
    blanked,
    spaces,
)

_READ_FIELDS = ("title", "pagetitle", "subtitle", "description", "abstract", "image-alt")
_CELL_CAPTION = re.compile(r"^#\|\s*(?:fig|tbl|lst)-(?:sub)?cap:.*", re.M)
_ATTRIBUTES = re.compile(r"""\{\s*(?:[#.=][\w-]|[\w-]+=)(?:"[^"]*"|[^{}"\n])*\}""")
_VALUE = r"""(?:"[^"]*"|'[^']*'|[^\s"'<>}]+)"""
_READ_ATTRIBUTES = re.compile(rf"\b(?:title|alt|fig-alt|(?:fig|tbl|lst)-cap)={_VALUE}")
_TAG = re.compile(rf"</?[a-zA-Z][\w:-]*(?:\s+[a-zA-Z_:@][\w:.-]*(?:\s*=\s*{_VALUE})?)*\s*/?>")
_HTML_CODE = re.compile(r"<(script|style|pre|code)\b.*?</\1>", re.S)
_LITERAL = re.compile(r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]\{[^{}]*\.lit\b[^{}]*\}")
_INDENTED = re.compile(r"^(?![ \t]|[-*+:>] |\d+[.)] |\[\^).+\n\n+((?:(?: {4}|\t).*\n*)+)", re.M)
_TABLE_RULE = re.compile(r"^[ \t]*-{2,}(?:[ \t]+-{2,})+[ \t]*$", re.M)
_PARAGRAPH = re.compile(r"(?:^.*\S.*\n?)+", re.M)
_LIST_MARKER = re.compile(r"^[ \t>]*\(?\d{1,2}[.)][ \t]", re.M)
_LIST_START = re.compile(r"\A(?:\s|[-*+#:]|[ \t>]*\(?\d{1,2}[.)]\s)|^[ \t>]*(?:\(?1[.)]\s|:::|$)", re.M)
_MARKUP = [
    re.compile(pattern, re.M | re.S)
    for pattern in (
        r"\{\{\{<.*?>\}\}\}",
        r"(?<=\])\((?:[^()\s]|\([^()]*\))*(?:\s+\"[^\"]*\")?\)",  # link targets
        r"(?<=\])\[[^\]\n]*\]|^ {0,3}\[[^\]\n^]+\]:[^\n]*|\[\^[^\]\s]+\]",  # reference links, footnote marks
        r"&#?\w+;",
    )
]
_NUMBER = re.compile(r"(?<![^\W_])\.?\d+(?:[.,]\d+)*%?")
_IDENTIFIER = re.compile(r"\b[^\W\d_]\w*\d\w*(?!\.\d)\b")
# In a formula a single digit is structure, as in n - 1 or x^2; anything longer is a quantity.
_STRUCTURE = re.compile(r"\\log_\{10\}|(?<![\d.])\d(?![\d%]|\.\d|\\%)|[a-zA-Z\\]")


def typed_numbers(prose: Prose) -> Iterator[tuple[int, str]]:
    """Each typed number, with its position."""
    head, body = prose.text[: prose.body_start], prose.text[prose.body_start :]
    body = FENCE.sub(lambda fence: _only(_CELL_CAPTION, fence[0]), body)
    body = _PARAGRAPH.sub(_without_list_markers, _INDENTED.sub(_without_indented_code, body))
    text = blanked(_only(_shown_fields(prose), head) + body, CODE_SPAN, COMMENT, _HTML_CODE)
    # A mark stands in for each value, so that the words around it do not join up.
    text = SHORTCODE.sub(lambda code: "•" + spaces(code[0][1:]), text)
    text = blanked(text, _LITERAL)
    text = MATH.sub(lambda formula: blanked(formula[0], _STRUCTURE), text)
    for markup in (_ATTRIBUTES, _TAG):
        text = markup.sub(lambda match: _only(_READ_ATTRIBUTES, match[0]), text)
    for match in _NUMBER.finditer(blanked(text, *_MARKUP, *NON_RESULTS, _IDENTIFIER)):
        yield match.start(), match[0]


def _shown_fields(prose: Prose) -> re.Pattern[str]:
    """The front matter that readers see, which includes whatever a `meta` shortcode quotes."""
    quoted = [re.escape(key.partition(".")[0]) for key in prose.keys("meta")]
    return re.compile(rf"^(?:{'|'.join([*_READ_FIELDS, *quoted])}):.*(?:\n(?:[ \t].*)?$)*", re.M)


def _without_indented_code(block: re.Match[str]) -> str:
    """To Pandoc, an indented block with a rule of dashes is a table."""
    return block[0] if _TABLE_RULE.search(block[1]) else block[0].removesuffix(block[1]) + spaces(block[1])


def _without_list_markers(paragraph: re.Match[str]) -> str:
    """In running text, a number that a line break left at the margin starts no list."""
    start = _LIST_START.search(paragraph[0].rstrip())
    position = start.start() if start else len(paragraph[0])
    return paragraph[0][:position] + blanked(paragraph[0][position:], _LIST_MARKER)


def _only(pattern: re.Pattern[str], text: str) -> str:
    """The text with everything but the pattern's matches blanked."""
    kept, position = [], 0
    for match in pattern.finditer(text):
        kept += [spaces(text[position : match.start()]), match[0]]
        position = match.end()
    return "".join(kept) + spaces(text[position:])
