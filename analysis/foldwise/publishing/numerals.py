"""Finds numbers that were typed into prose, titles and captions."""

import re
from collections.abc import Iterator

from foldwise.publishing.prose import CODE_SPAN, COMMENT, FENCE, MATH, SHORTCODE, Prose, blanked, spaces

_READ_FIELDS = re.compile(r"^(?:title|subtitle|description|abstract|image-alt):.*(?:\n(?:[ \t].*)?$)*", re.M)
_CELL_CAPTION = re.compile(r"^#\|\s*(?:fig|tbl|lst)-(?:sub)?cap:.*", re.M)
_ATTRIBUTES = re.compile(r"""\{\s*(?:[#.=][\w-]|[\w-]+=)(?:"[^"]*"|[^{}"\n])*\}""")
_READ_ATTRIBUTES = re.compile(r'\b(?:title|alt|fig-alt|(?:fig|tbl|lst)-cap)="[^"]*"')
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_LITERAL = re.compile(r"\[[^\[\]]*\]\{[^{}]*\.lit\b[^{}]*\}")
_INDENTED = re.compile(r"^(?![ \t]|[-*+:>] |\d+[.)] |\[\^).+\n\n+((?:(?: {4}|\t).*\n*)+)", re.M)

_NAMED = (
    "experiment|figure|fig\\.|table|section|chapter|appendix|equation|part|post|step|study|version|fold|split|"
    "subject|run|session|model|phase|type|python|quarto"
)
_UNITS = (
    "%|(?:[km]?g|[cm]?m|cm³|m?s|k?Hz|[kMG]B|grams|rows|people|persons|adults|subjects|patients|samples|splits|"
    "folds|windows|trials|trees|times|permutations|repeats|features|columns|seconds|points)\\b"
)
_MONTHS = "January|February|March|April|May|June|July|August|September|October|November|December"
_NOT_PROSE = [
    re.compile(pattern, re.M | re.S)
    for pattern in (
        r"<(script|style|pre|code)\b.*?</\1>",
        r"\{\{\{<.*?>\}\}\}",
        r"(?<=\])\((?:[^()\s]|\([^()]*\))*(?:\s+\"[^\"]*\")?\)",  # link targets
        r"(?<=\])\[[^\]\n]*\]|^ {0,3}\[[^\]\n^]+\]:[^\n]*|\[\^[^\]\s]+\]",  # reference links, footnote marks
        r"\b(?:https?://|www\.|doi:\s*|10\.\d{4,9}/)\S+",
        r"@[\w][\w:./-]*(?:,? \[?(?:pp?|ch|chap|sec|eq|fig)\.[ \u00a0]?\d[\d–-]*)?",  # citations
        r"&#?\w+;",
        r"^[ \t>]*\(?\d{1,2}[.)][ \t]",  # list markers
        r"(?<=[^\W\d])[\^~]\d[\^~]",  # R^2^, CO~2~
        r"\b(?:1[6-9]|20)\d\d-\d\d-\d\d\b",
        rf"\b[0-3]?\d(?:st|nd|rd|th)? (?:{_MONTHS})\b|\b(?:{_MONTHS}) [0-3]?\d(?:st|nd|rd|th)?\b(?![.]\d|%)",
        r"\b(?:1[89]|20)\d\d[–/-]\d\d\b(?!\.\d)|\b\d\d?(?:st|nd|rd|th)[ -]century",
        r"\bpp?\.[ \u00a0]?\d+(?:[–-]\d+)?\b(?!\.\d)|\barXiv:\S+",
        r"\b[123]-?D\b",
        r"\b[A-Z][A-Z\d]+-\d+\b(?!\.\d)",  # SHA-256
        r"(?<![\w.])v\d+(?:\.\d+)+",
        r"\b(?i:version|python|quarto|scikit-learn|pandas|numpy|scipy|plotly|mne) \d+(?:\.\d+)+",
        r"\b(?:Section|Figure|Table|Equation) \d+(?:\.\d+)+",
        rf"\b(?i:{_NAMED})[ \u00a0\n]\d+\b(?![.,]\d|\s?(?:{_UNITS}))",
        r"\b(?:Experiment|Figure|Table|Section|Part|Post)s \d+(?:(?:, | and | to |[–-])\d+)+\b(?!\.\d)",
        rf"(?<![\d.,$€£=])\b(?:1[89]|20)\d\d(?:s\b|\b(?![.,]\d|[\s-]?(?:{_UNITS})))",  # years
    )
]
_NUMBER = re.compile(r"(?<![^\W_])\.?\d+(?:[.,]\d+)*%?")
_IDENTIFIER = re.compile(r"\b[^\W\d_]\w*\d\w*(?!\.\d)\b")
# In a formula a single digit is structure, as in n - 1 or x^2; anything longer is a quantity.
_STRUCTURE = re.compile(r"(?<![\d.])\d(?![\d%]|\.\d|\\%)|[a-zA-Z\\]")


def typed_numbers(prose: Prose) -> Iterator[tuple[int, str]]:
    """Each typed number, with its position."""
    head, body = prose.text[: prose.body_start], prose.text[prose.body_start :]
    body = FENCE.sub(lambda fence: _only(_CELL_CAPTION, fence[0]), body)
    body = _INDENTED.sub(lambda block: block[0].removesuffix(block[1]) + spaces(block[1]), body)
    text = blanked(_only(_READ_FIELDS, head) + body, CODE_SPAN, COMMENT, _NOT_PROSE[0])
    # A mark stands in for each value, so that the words around it do not join up.
    text = SHORTCODE.sub(lambda code: "•" + spaces(code[0][1:]), text)
    text = blanked(text, _LITERAL)
    text = MATH.sub(lambda formula: blanked(formula[0], _STRUCTURE), text)
    for markup in (_ATTRIBUTES, _TAG):
        text = markup.sub(lambda match: _only(_READ_ATTRIBUTES, match[0]), text)
    for match in _NUMBER.finditer(blanked(text, *_NOT_PROSE[1:], _IDENTIFIER)):
        yield match.start(), match[0]


def _only(pattern: re.Pattern[str], text: str) -> str:
    """The text with everything but the pattern's matches blanked."""
    kept, position = [], 0
    for match in pattern.finditer(text):
        kept += [spaces(text[position : match.start()]), match[0]]
        position = match.end()
    return "".join(kept) + spaces(text[position:])
