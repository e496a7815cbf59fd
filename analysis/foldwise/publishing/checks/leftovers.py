"""Finds what Quarto left unresolved or out of date, though it reports success."""

import hashlib
import re
from collections.abc import Iterator

from foldwise.cache.files import read_json
from foldwise.errors import did_you_mean
from foldwise.publishing.checks.document import Document
from foldwise.publishing.checks.source import WORD
from foldwise.publishing.markup import paragraphs
from foldwise.publishing.report.report import SHORTCODES

_UNREAD = re.compile(r"b58fc729-690b-4000-b19f-365a4093b2ff;?((?:[0-9a-fA-F]{2})+)")
_SHORTCODE = re.compile(r"\{\{<\s*([\w-]+)|\{(?:\{|<)\s*(val|tbl|fig|code)\s")
_UNCLOSED = re.compile(r"\{\{<(?!(?:(?!\n\s*\n).)*?>\}\})", re.S)
_CROSS_REFERENCE = re.compile(r'(?:<strong>\?@|class="quarto-unresolved-ref">\?)([\w:.-]+)')
_VARIABLE = re.compile(r"<strong>\?(var|meta|env):([\w.-]+)")
_ASTRAY = re.compile(r"""\ue000\w+\|([^|<>"\s]*)\|""")

Problem = tuple[str, str]


def leftovers(document: Document) -> Iterator[Problem]:
    source = document.source
    # In a book, references between chapters are resolved only in the written page.
    for label in _CROSS_REFERENCE.findall(document.written or document.html):
        labels = re.findall(r"(?:\{#|label:\s*)([\w:.-]+)", "\n".join(line.text for line in source.lines))
        remedy = f"{did_you_mean(label, labels)} Or label its target {{#{label}}}."
        yield (
            source.place(f"@{re.escape(label)}"),
            f"The cross-reference @{label} is left unresolved. {remedy}",
        )
    for key in document.unknown_citations:
        message = f"The citation @{key} is left unresolved. Add it to the bibliography, or write \\@{key}."
        yield source.place(f"@{re.escape(key)}"), message
    for kind, name in _VARIABLE.findall(document.html):
        message = f"The shortcode {{{{< {kind} {name} >}}}} is left unresolved. Define that name."
        yield source.place(rf"{kind}\s+{re.escape(name)}"), message
    yield from _shortcodes(document)
    yield from _outdated_freeze(document)


def _shortcodes(document: Document) -> Iterator[Problem]:
    source = document.source
    for node in document.tree.css(".math, [id*=b58fc729]"):
        is_anchor = "b58fc729" in (node.id or "")
        for code in _UNREAD.findall((node.id if is_anchor else node.text()) or ""):
            written = re.escape(bytes.fromhex(code).decode(errors="replace"))
            if is_anchor and document.written:  # only a web page has addresses within it
                message = "A shortcode in a heading spoils its anchor. End the heading with an id: {#name}."
                yield source.place(f"#.*{written}"), message
            elif not is_anchor:
                message = "A shortcode in a formula is left unresolved. Move it into the text."
                yield source.place(rf"\$.*{written}|{written}.*\$"), message
    for key in _ASTRAY.findall(document.written):
        message = f"Quarto cannot show '{key}' in this attribute. Move the shortcode into the text."
        yield source.place(rf"=.*\{{\{{<\s*\w+\s+{re.escape(key)}\b"), message
    # Quarto drops all that follows such a shortcode, so only the source can show it.
    prose = "\n".join(line.text for line in source.prose)
    for found in _UNCLOSED.finditer(prose):
        place = source.prose[prose.count("\n", 0, found.start())].place
        yield place, "This shortcode is left unresolved, since it does not end with >}}."
    assert document.tree.body
    text = " ".join(paragraphs(document.tree.body, lambda node: "" if node.tag in ("pre", "code") else None))
    for found in _SHORTCODE.finditer(text):
        name = found[1] or found[2]
        # An escaped shortcode, or one in a cell's output, is meant as text.
        pattern = re.compile(rf"(?<!\{{)\{{[{{<]+\s*{name}\b")
        for line in (line for line in source.prose if pattern.search(line.text)):
            remedy = "Write it as {{< val KEY >}}." if name in SHORTCODES else did_you_mean(name, SHORTCODES)
            yield line.place, f"The shortcode '{name}' is left unresolved. {remedy}"


def _outdated_freeze(document: Document) -> Iterator[Problem]:
    """With `freeze: true`, Quarto publishes a page's old words along with its cells' old output."""
    stem, source = document.page.rpartition(".")[0], document.source
    if not (source.has_cells or document.post.front_matter.keys() & {"jupyter", "engine", "knitr"}):
        return  # Quarto then ignores what it froze earlier
    kind = {".pdf": "t[ey][xp]"}.get(document.output.suffix, document.output.suffix[1:])
    for path in (document.root / "_freeze" / stem / "execute-results").glob(f"{kind}.json"):
        frozen = read_json(path)
        text = source.page.read_bytes().replace(b"\r\n", b"\n")
        # The checksum leaves out included files.
        words = " ".join(WORD.findall(frozen["result"]["markdown"]))
        included = [line.text for line in source.prose if not line.place.startswith(f"{document.page}:")]
        pieces = (piece for line in included if "|" not in line for piece in re.split("[•\x01\x02]", line))
        is_current = all(" ".join(WORD.findall(piece)) in words for piece in pieces)
        if not is_current or frozen["hash"] != hashlib.md5(text, usedforsecurity=False).hexdigest():
            remedy = f"Run `quarto render {document.page}`, or remove `freeze` from its front matter."
            yield f"{document.page}:1", f"This page was edited after Quarto froze its words. {remedy}"
