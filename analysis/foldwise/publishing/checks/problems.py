"""What must hold of a document before it is published. Each problem names its file, line and remedy."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from foldwise.cache.files import Json, read_json
from foldwise.errors import did_you_mean
from foldwise.publishing.checks.document import Document
from foldwise.publishing.checks.leftovers import Problem, leftovers
from foldwise.publishing.checks.numerals import typed_numbers
from foldwise.publishing.project import Post, posts_of, shown
from foldwise.publishing.report.report import KINDS, SHORTCODES
from foldwise.publishing.workspace import Workspace

_WHOLE_FORMULA = "mark the whole formula as no result: [$...$]{.lit}."


def problems_of(document: Document, workspace: Workspace) -> list[str]:
    own = read_json(workspace.inserts(document.post))
    if "error" in own:
        return [own["error"]]
    if "skipped" in own or document.is_emptied_draft:
        return []
    found = list(_unanswered(document, workspace))
    if document.is_checked:
        found += [*_claims(document, own), *_loose_marks(document, own), *leftovers(document)]
    if document.check_numbers:
        found += _typed(document)
    ordered = sorted(set(found), key=lambda each: (re.sub(r"\d+", lambda n: n[0].zfill(9), each[0]), each[1]))
    return [f"{place}: {message}" if place else message for place, message in ordered]


def _typed(document: Document) -> Iterator[Problem]:
    for place, number, in_formula in typed_numbers(document):
        if in_formula:
            remedy = f"Compute it and write {{{{< val KEY >}}}} beside the formula, or {_WHOLE_FORMULA}"
        else:
            remedy = f"Compute it and write {{{{< val KEY >}}}}, or mark it as no result: [{number}]{{.lit}}."
        place, _, origin = place.partition(", from ")
        yield place, f"The number {number} is typed{f' (at {origin})' if origin else ''}. {remedy}"


def _unanswered(document: Document, workspace: Workspace) -> Iterator[Problem]:
    written_here = {ask["key"] for ask in document.asked if not ask["listed"] and not ask["found"]}
    for ask in document.asked:
        name, key, slug = ask["kind"], ask["key"], ask["slug"]
        owner = Post(document.root, ask["post"]) if ask["post"] else None
        is_borrowed = slug and not ask["listed"] and owner != document.post
        if ask["odd"]:
            message = (
                f"This shortcode takes one key, as in {{{{< {name} KEY >}}}}. Formats are set in the study."
            )
        elif is_borrowed and (name != "val" or document.post.is_computed):
            message = (
                "Only `val` on a page with no study may name another post, since a version stands alone."
            )
        elif ask.get("misplaced"):
            message = f"'{key}' cannot be shown here. Give its shortcode a paragraph of its own."
        elif ask["found"] or (ask["listed"] and not owner and key in written_here):
            continue
        elif owner:
            inserts = read_json(workspace.inserts(owner))
            if "error" in inserts:
                yield "", inserts["error"]
                continue
            message = _unknown(SHORTCODES[name], key, inserts)
        elif slug:
            slugs = [post.slug for post in posts_of(document.root)]
            message = f"No post with a study is named '{slug}'. {did_you_mean(slug, slugs)}"
        elif ask["listed"]:
            message = (
                f"This page lists another, whose title or description has a '{key}' that no study made. "
                "Give that page its study, or add post=SLUG to the shortcode there."
            )
        else:
            message = _unknown(SHORTCODES[name], key, None, document.post)
        yield document.source.place(rf"\{{\{{<\s*{name}\s+\W?{re.escape(key)}(?![\w.-])"), message


def _unknown(kind: str, key: str, inserts: Json | None, post: Post | None = None) -> str:
    noun = KINDS[kind]
    if not inserts:
        assert post
        study = shown(post.study, post.root)
        remedy = f"Add {study}, or name one with `study:`." + " To borrow a value, add post=SLUG." * (
            noun == "value"
        )
        return f"No study made the {noun} '{key}': this page has none. {remedy}"
    remedy = f'Or make it with report.{noun}("{key}", ...).'
    return f"No study made the {noun} '{key}'. {did_you_mean(key, inserts.get(kind, ()))} {remedy}"


def _claims(document: Document, own: Json) -> Iterator[Problem]:
    seen: Counter[str] = Counter()
    for node in document.tree.css("[data-claim], [claim]"):
        key = node.attributes.get("data-claim") or node.attributes.get("claim") or ""
        sentence = " ".join(node.text().replace("•", "…").split())
        seen[key] += 1
        claim = own.get("claims", {}).get(key)
        if (claim and claim["holds"]) or not (sentence or node.css("div:empty") == []):
            continue
        place = document.source.place(rf"claim\s*=\W*{re.escape(key)}(?![\w.-])", seen[key] - 1)
        if claim:
            remedy = f"Rewrite the sentence and its condition at {claim['source']}."
            yield place, f"The claim '{key}' is no longer true of the numbers: \"{sentence[:160]}\". {remedy}"
        else:
            yield place, _unknown("claims", key, own, document.post)


def _loose_marks(document: Document, own: Json) -> Iterator[Problem]:
    """Marks that look like a claim's or a literal's, but would tie nothing to it."""
    place = document.source.place
    for name, key in re.findall(r'\sdata-([\w-]+)="([\w.-]+)"', document.html):
        if key in own.get("claims", ()) and 0.7 < SequenceMatcher(None, name.lower(), "claim").ratio() < 1:
            yield place(rf"{name}\s*="), f"'{name}' ties nothing to the claim '{key}'. Write claim=\"{key}\"."
    if own and document.tree.css("[data-when], [data-unless]"):
        message = "Only a div or a span can have `when` or `unless`. Wrap this in one: ::: {when=...}."
        yield place(r"^\s*(#|```).*\b(when|unless)\s*="), message
    for node in document.tree.css("p, li, td"):
        prose = "".join(child.text_content or "" for child in node.iter(include_text=True))
        if re.search(r"\{\s*claim\s*=", prose):
            message = "This mark is shown as text, and ties no sentence to its claim. Write [...]{claim=...}."
            yield place(r"(?<!\])\{\s*claim\s*="), message
    if any("]{.lit}" in node.text() for node in document.tree.css(".math")):
        yield (
            place(r"\$.*\]\{\.lit\}.*\$"),
            f"A formula would show this mark as text. Instead, {_WHOLE_FORMULA}",
        )
