"""Digits in prose that are no result: years and dates, citations, names and versions."""

import re

_MONTHS = (
    "January|February|March|April|May|June|July|August|September|October|November|December|"
    r"(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b\.?"
)
_UNITS = (
    r"%|(?:[km]?g|[cm]?m|cm³|m?s|k?Hz|[kMG]B|grams|rows|people|persons|adults|subjects|patients|samples|splits|"
    r"folds|windows|trials|trees|times|permutations|repeats|features|columns|seconds|points|participants|"
    r"volunteers|observations|resamples|shuffles|draws|simulations|iterations|epochs|recordings|cases)\b"
)
_NO_QUANTITY = rf"(?![.,]\d|[\s-]?(?:{_UNITS}))"

_NOUNS = (
    r"experiment|figure|fig\.|table|section|chapter|appendix|equation|part|step|version|fold|subject|session|"
    r"phase|hypothesis|theorem|lemma|definition|algorithm|listing|python|quarto"
)
# In "we split 237 brains" and "we run 500 shuffles", these are no names.
_VERBS = "split|run|model|post|type|study"
_AFTER_A_NAME = (
    r"\s*(?:[^\w\s]|\Z|(?:and|or|of|in|on|at|to|for|with|against|than|the|is|was|has|had|does|did|gave|"
    r"gives|shows|scores|holds|uses|[a-z]+ed(?=\s+(?:an?|the|that|[^\w\s])))\b)"
)
# In "this study 36 volunteers", the noun is complete without the number.
_UNNAMED = "".join(rf"(?<!\b{word}\s)" for word in ("this", "our", "each", "every", "per", "we", "they", "i"))
_NUMBERED = rf"[ \u00a0\n]\d+[a-f]?\b(?![.,]\d|\s?(?:{_UNITS}))"

_LOCATOR = (
    r"(?i:pp?|ch|chap|chapter|sec|section|eq|fig|figure|table|vol|no|para|theorem|lemma|appendix)"
    r"\.?[ \u00a0]?\d+(?:[.–-]+\d+)*[a-z]?(?:, \d+(?:[–-]+\d+)?(?=[,;\]]))*"
)
_SOFTWARE = "version|python|quarto|scikit-learn|pandas|numpy|scipy|plotly|mne"
_NO_PLURAL = rf"{_NO_QUANTITY}(?!\s(?!this\b)(?:[a-z]{{3,}}s|men|women|children)\b)"
_WHEN = r"\b(?i:in|since|by|until|before|after|during|the|an?|\d{4}\s(?:and|or|to))\s"
_TIME = rf"\b(?i:in|since|by|until|before|after|during|from|to|year|{_MONTHS})\s"

NON_RESULTS = [
    re.compile(pattern, re.M | re.S)
    for pattern in (
        # Citations
        r"\b(?:https?://|www\.|doi:\s*|10\.\d{4,9}/|arXiv:)\S+",
        rf"@\w[\w:./-]*(?:,? \[?{_LOCATOR})*(?:, \d+(?:[–-]+\d+)?(?=[;\]]))?",
        r"\b(?:pp?|vol)\.[ \u00a0]?\d+(?:[–-]\d+)?\b(?!\.\d)",
        r"(?:\b[A-Z][^\W\d]+|\bal\.)(?:,? \(|, )1[5-7]\d\d\)",
        # Dates
        r"\b(?:1[6-9]|20)\d\d-\d\d-\d\d\b",
        rf"\b[0-3]?\d(?:st|nd|rd|th)? (?=(?:{_MONTHS})(?!\w))",
        rf"\b(?:{_MONTHS}) [0-3]?\d(?:st|nd|rd|th)?\b(?![.]\d|%)",
        r"\b(?:1[89]|20)\d\d[–/-]\d\d\b(?!\.\d)|\b\d\d?(?:st|nd|rd|th)[ -]century",
        # Years. Before a plural, one is a count, unless it follows a name or a word of time.
        rf"(?:{_WHEN}|\w’s\s|(?<=\w\s)[A-Z]\w+,?\s|\bal\.,?\s)(?:1[89]|20)(?!00)\d\d\b{_NO_QUANTITY}",
        # A round one is more often a count, unless the words around it make it a time.
        rf"(?<![\d.,$€£=])(?<!= )\b(?!(?:1[89]|20)00\s+[a-z])(?:1[89]|20)\d\d(?:[a-fs]\b|\b{_NO_PLURAL})",
        rf"{_TIME}(?:1[89]|20)00\b{_NO_QUANTITY}|\b(?:1[89]|20)00(?= (?:and|or|to|was|is)\b)",
        # Names
        r"\b[123]-?D\b",
        r"\b[A-Z][A-Z\d]+-\d+\b(?!\.\d)",  # SHA-256
        r"\b(?:Section|Figure|Table|Equation|Theorem) \d+(?:\.\d+)+",
        r"\b(?:Experiment|Figure|Table|Section|Part|Post)s \d+(?:(?:, | and | to |[–-])\d+)+\b(?!\.\d)",
        rf"\b(?:(?=[A-Z])|(?i:{_UNNAMED}))(?i:{_NOUNS}){_NUMBERED}",
        rf"(?i:{_UNNAMED}\b(?:{_VERBS})){_NUMBERED}(?={_AFTER_A_NAME})",
        rf"\b(?=[A-Z])(?i:{_VERBS})(?=\s\d\b){_NUMBERED}",
        # Versions
        r"(?<![\w.])v\d+(?:\.\d+)+",
        r"(?<![\w.])\d+\.\d\d?\.\d+\b",
        rf"\b(?i:{_SOFTWARE}) \d+(?:\.\d+)+",
        r"\b(?:CC0|CC[ -]BY(?:-[A-Z]{2})*|ODC-By|Apache|[AL]?GPL)[ -]\d\.\d\b",
    )
]
