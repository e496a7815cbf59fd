"""Which words differ between two texts: as the author wrote them, or as a reader sees them."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from foldwise.publishing.checks.prose import SHORTCODE
from foldwise.publishing.versions.store import Snapshot

_MARKED_SPAN = re.compile(r"\[([^\[\]]*)\]\{(?:\.lit|claim=[^{}\s]*)\}")
_BARE_FENCE = re.compile(r"^:{3,}[ \t]*(?:\{#[\w-]+\})?[ \t]*$", re.M)
_VALUE = re.compile("\0([^\0]*)\0")


class Passage(NamedTuple):
    """A changed stretch of text, as runs of words that are "same", "old" or "new"."""

    runs: list[tuple[str, str]]


def passages_as_read(old: Snapshot, new: Snapshot) -> list[Passage]:
    """Without the author's marks, and with values in place. A changed value is no change of words."""

    def filled(side: str, words: str) -> str:
        values = (old if side == "old" else new).results["values"]
        return _VALUE.sub(lambda key: values.get(key[1], {}).get("text", key[1]), words)

    passages = passages_between(_unmarked(old.prose.visible), _unmarked(new.prose.visible))
    return [Passage([(side, filled(side, words)) for side, words in each.runs]) for each in passages]


def _unmarked(text: str) -> str:
    """Each value becomes one word, so that a change never cuts through it."""
    text = SHORTCODE.sub(
        lambda code: f"\0{code['rest'].split()[0]}\0" if code["name"] == "val" and code["rest"] else code[0],
        text,
    )
    # Twice, for a literal inside a claim.
    return _BARE_FENCE.sub("", _MARKED_SPAN.sub(r"\1", _MARKED_SPAN.sub(r"\1", text)))


def passages_between(old: str, new: str) -> Iterator[Passage]:
    before, after = (
        [" ".join(part.split()) for part in text.split("\n\n") if part.strip()] for text in (old, new)
    )
    for was, now in _changed_runs(before, after):
        if was != now:
            runs = []
            for old_words, new_words in _changed_runs(" ".join(was).split(), " ".join(now).split()):
                sides = (
                    [("same", old_words)]
                    if old_words == new_words
                    else [("old", old_words), ("new", new_words)]
                )
                runs += [
                    (side, " ".join(_trimmed(words) if side == "same" else words))
                    for side, words in sides
                    if words
                ]
            yield Passage(runs)


def _trimmed(words: list[str]) -> list[str]:
    return words if len(words) <= 20 else [*words[:8], "…", *words[-8:]]


def _changed_runs(old: list[str], new: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(
        None, old, new, autojunk=False
    ).get_opcodes():
        yield old[old_start:old_end], new[new_start:new_end]
