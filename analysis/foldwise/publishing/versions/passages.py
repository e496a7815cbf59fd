"""Which words differ between two states of a page, as a reader sees them."""

import re
from collections.abc import Iterator
from typing import Any

from rapidfuzz.distance import Levenshtein

from foldwise.publishing.markup import Node, paragraphs
from foldwise.publishing.versions.snapshot import BANNER, Snapshot

Passage = list[tuple[str, str]]
"""A changed stretch of text, as runs of words that are "same", "old" or "new"."""

_VALUE = re.compile("\ue000([^\ue000]*)\ue000")
_MEANINGFUL = """main :is(
    a, em, strong, del, h1, h2, h3, h4, li, blockquote, table, img, video, iframe, .callout,
    [data-claim], [data-table], [data-figure], [data-excerpt]):not(pre *)"""
_RANDOM_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[0-9a-f]{20,}\b")


def passages_between(old: Snapshot, new: Snapshot) -> list[Passage]:
    """A changed value is no change of words. Among changed words, it is shown as each state had it."""

    def filled(side: str, words: str) -> str:
        values = (old if side == "old" else new).results["values"]
        return _VALUE.sub(lambda key: values.get(key[1], {}).get("text", key[1]), words)

    found = changed_passages(_blocks(old), _blocks(new))
    return [[(side, filled(side, words)) for side, words in passage] for passage in found]


def changed_passages(old: list[str], new: list[str]) -> Iterator[Passage]:
    for was, now in _runs(old, new):
        if was != now:
            passage: Passage = []
            for old_words, new_words in _runs(" ".join(was).split(), " ".join(now).split()):
                if old_words == new_words:
                    kept = old_words if len(old_words) <= 20 else [*old_words[:8], "…", *old_words[-8:]]
                    passage.append(("same", " ".join(kept)))
                else:
                    sides = (("old", old_words), ("new", new_words))
                    passage += [(side, " ".join(words)) for side, words in sides if words]
            if any(side != "same" for side, _ in passage):
                yield passage


def markup_of(snapshot: Snapshot) -> list[Any]:
    """The content's emphasis, structure and links."""
    names = ("href", "src", "alt", "data-claim", "data-table", "data-figure")
    marks = [(node.tag, *map(node.attributes.get, names)) for node in snapshot.tree.css(_MEANINGFUL)]
    return [
        *marks,
        len(_blocks(snapshot)),
        [_RANDOM_ID.sub("", node.text()) for node in snapshot.tree.css("main script")],
    ]


def cell_outputs(snapshot: Snapshot, selector: str = ".cell-output") -> list[str]:
    """What code cells wrote, with the data of their interactive figures."""
    return [_RANDOM_ID.sub("", " ".join(node.text().split())) for node in snapshot.tree.css(selector)]


def _blocks(snapshot: Snapshot) -> list[str]:
    return [text for part in snapshot.tree.css(f"{BANNER}, main") for text in paragraphs(part, _stand_in)]


def _stand_in(node: Node) -> str | None:
    attributes = node.attributes
    if "data-key" in attributes:
        return f"\ue000{attributes['data-key']}\ue000"
    if node.tag == "math":
        return "".join(part.text() for part in node.css("mi, mn, mo, mtext"))
    is_unread = node.tag in ("script", "style", "svg", "button") or "data-moves" in attributes
    return "" if is_unread or "data-excerpt" in attributes else None


def _runs(old: list[str], new: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Stretches that are equal, and between them those that are not."""
    numbers: dict[str, int] = {}
    was, now = ([numbers.setdefault(each, len(numbers)) for each in side] for side in (old, new))
    old_at = new_at = 0
    # The hint makes the search follow the diagonal, so that its cost grows with the edits and not the text.
    for block in Levenshtein.editops(was, now, score_hint=64).as_matching_blocks():
        if (old_at, new_at) != (block.a, block.b):
            yield old[old_at : block.a], new[new_at : block.b]
        old_at, new_at = block.a + block.size, block.b + block.size
        if block.size:
            yield old[block.a : old_at], new[block.b : new_at]
