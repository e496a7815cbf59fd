"""What must hold of a page's source before Quarto sees it. Each problem names its file, line and remedy."""

import re
from collections.abc import Callable, Iterator

from foldwise.cache.files import Json
from foldwise.errors import did_you_mean
from foldwise.publishing.checks.prose import MATH, SHORTCODE, Prose, Shortcode, blanked
from foldwise.publishing.report.report import KINDS

SHORTCODES = {"val": "values", "tbl": "tables", "fig": "figures", "code": "excerpts"}
_CLAIM = re.compile(r"""\{[^{}]*?(?<![\w-])(?:data-)?claim\s*=\s*["']?([^"'\s}]*)[^{}]*\}""")
_OPENING = re.compile(r"(?<!\{)\{\{(?:<|\s*(?:val|tbl|fig|code)\s)|(?<!\{)\{<\s*(?:val|tbl|fig|code)\s")
_IN_ATTRIBUTE = re.compile(r'\b(?:fig-alt|alt)="[^"]*"')
_WHOLE_FORMULA = "mark the whole formula as no result: [$...$]{.lit}."
_ATTRIBUTE = re.compile(r"""[{\s]([\w-]+)\s*=\s*["']?([\w.-]+)(?=[^{}]*\})""")

Problem = tuple[int, str]


def problems(
    prose: Prose, own: Json | None, others: Callable[[], dict[str, Json]], *, numbers: bool
) -> list[str]:
    """`own` is the results of the page's study, if any; `others` gives those that it may name, by slug."""
    found = [*_malformed(prose), *_claims(prose, own), *_loose_claims(prose, own)]
    ours = [code for code in prose.shortcodes if code.name in SHORTCODES]
    found += [(code.start, text) for code in ours if (text := _unanswered(code, own, others))]
    asked = prose.switch("check-numbers")
    if (numbers or bool(ours)) if asked is None else asked:
        found += _typed(prose)
    return [f"{prose.place(position)}: {message}" for position, message in sorted(found)]


def _typed(prose: Prose) -> Iterator[Problem]:
    from foldwise.publishing.checks.numerals import typed_numbers

    formulas = [range(*match.span()) for match in MATH.finditer(prose.without_code)]
    for position, number in typed_numbers(prose):
        if any(position in formula for formula in formulas):
            remedy = f"Compute it and write {{{{< val KEY >}}}} beside the formula, or {_WHOLE_FORMULA}"
        else:
            remedy = f"Compute it and write {{{{< val KEY >}}}}, or mark it as no result: [{number}]{{.lit}}."
        yield position, f"The number {number} is typed. {remedy}"


def _unanswered(code: Shortcode, own: Json | None, others: Callable[[], dict[str, Json]]) -> str | None:
    if len(code.arguments) != 1 or code.options.keys() - {"post"}:
        return (
            f"This shortcode takes one key, as in {{{{< {code.name} KEY >}}}}. Formats are set in the study."
        )
    if slug := code.options.get("post"):
        if code.name != "val" or (own is not None and slug not in others()):
            return "Only `val` on a page with no study may name another post, since a version stands alone."
        if slug not in others():
            return f"No post with a study is named '{slug}'. {did_you_mean(slug, others())}"
        own = others()[slug]
    return _unknown(SHORTCODES[code.name], code.arguments[0], own)


def _unknown(kind: str, key: str, results: Json | None) -> str | None:
    maker = KINDS[kind]
    if results is None:
        return f"No study made the {maker} '{key}': this page has none. To borrow a value, add post=SLUG."
    if key in results[kind]:
        return None
    remedy = f'Or make it with report.{maker}("{key}", ...).'
    return f"No study made the {maker} '{key}'. {did_you_mean(key, results[kind])} {remedy}"


def _claims(prose: Prose, own: Json | None) -> Iterator[Problem]:
    text = prose.without_code.replace('\\"', ' "')
    for match in _CLAIM.finditer(text):
        key = match[1]
        if problem := _unknown("claims", key, own):
            yield match.start(), problem
        elif own and not own["claims"][key]["holds"]:
            sentence = " ".join(_marked(text, match).split())
            yield (
                match.start(),
                f"The claim '{key}' is no longer true of the numbers: \"{sentence[-160:]}\". "
                f"Rewrite the sentence and its condition at {own['claims'][key]['source']}.",
            )


def _marked(text: str, attributes: re.Match[str]) -> str:
    """The span before these attributes, or the block after them."""
    before = text[: attributes.start()].rstrip()
    if before.endswith("]"):
        return before[before.rfind("[") + 1 : -1]
    return text[attributes.end() :].partition(":::")[0][:160]


def _loose_claims(prose: Prose, own: Json | None) -> Iterator[Problem]:
    """Marks that look like a claim's, but would tie no sentence to it."""
    text = prose.without_code
    for match in _ATTRIBUTE.finditer(text):
        name, key = match.groups()
        if own and key in own["claims"] and name not in ("claim", "data-claim") and _resembles_claim(name):
            yield match.start(), f"'{name}' ties nothing to the claim '{key}'. Write claim=\"{key}\"."
    for match in _CLAIM.finditer(text):
        if re.fullmatch(r"\]\s", text[match.start() - 2 : match.start()]):
            yield match.start(), "A space parts this claim from its sentence. Write [...]{claim=...}."


def _resembles_claim(name: str) -> bool:
    from difflib import SequenceMatcher

    return SequenceMatcher(None, name.lower(), "claim").ratio() > 0.7


def _malformed(prose: Prose) -> Iterator[Problem]:
    """Shortcodes that Quarto would leave in the page, or mangle, and still report success."""
    text = prose.without_code
    for match in _OPENING.finditer(blanked(text, SHORTCODE)):
        yield (
            match.start(),
            "This shortcode is left unresolved. Write it as {{< val KEY >}}, not inside another.",
        )
    for pattern, where in ((MATH, "a formula"), (_IN_ATTRIBUTE, "alt text")):
        for match in pattern.finditer(text):
            if "{{<" in match[0]:
                yield match.start(), f"A shortcode in {where} is left unresolved. Move it into the text."
    for match in MATH.finditer(text):
        if "]{.lit}" in match[0]:
            yield match.start(), f"A formula would show this mark as text. Instead, {_WHOLE_FORMULA}"
    for match in re.finditer(r"^#{1,6} (?!.*\{[^{}]*#\S).*\{\{<", text, re.M):
        yield (
            match.start(),
            "A shortcode in a heading spoils its anchor. End the heading with an id: {#name}.",
        )
