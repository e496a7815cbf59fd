"""From bytes to text, for tables and for the annotations of recordings."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from charset_normalizer import from_bytes

from foldwise.errors import FoldwiseError

# Data holds too few letters to tell the other code pages apart, so those must be named.
_GUESSED = ["utf_8", "utf_16", "utf_32", "cp1252"]
_UNMARKED = ["utf_16_le", "utf_16_be", "utf_32"]
# What no Western word holds, and other code pages give when read as Windows-1252: a sign among
# letters, a capital after a small letter, or accented letters alone.
_GARBLED = re.compile(
    r"[\xa1-\xb1\xb3\xb6\xb8-\xbf](?<=[a-zß-ÿ].)[a-zß-ÿ]{2}|[£¥¯³¹](?:[a-z]{3}|[a-z]?[ß-ÿ])"
    r"|[À-ÖØ-ÞŠŒŽŸ](?<=[a-zà-ÿ].)|[¡-ÿ]{3}|[ƒ‚ˆ‹][^\x00-\x7f]"
)


class Decoded(NamedTuple):
    text: str
    is_guess: bool
    """Whether the bytes are not Unicode, and were taken for Windows-1252."""

    def notes(self, what: str) -> list[str]:
        """Shows the letters but no word, since the report may be published."""
        if not self.is_guess:
            return []
        letters = " ".join(sorted(set(re.findall(r"[^\x00-\x7f]", self.text)))[:12])
        return [
            f"{what} is not Unicode and was read as Windows-1252, which gives the characters {letters}. "
            "If those are wrong, name its encoding with --encoding."
        ]

    def refuse_if_garbled(self, file: str) -> None:
        if self.is_guess and (found := _GARBLED.search(self.text)):
            before = re.split(r"[\s,;|\"]", self.text[max(found.start() - 20, 0) : found.start()])[-1]
            after = re.split(r"[\s,;|\"]", self.text[found.start() : found.start() + 20])[0]
            raise FoldwiseError(
                f"{file} is not Unicode, and read as Windows-1252 it holds '{before}{after}'. Name its "
                "encoding, such as --encoding cp1250 for Central European text, cp1251 for Cyrillic or "
                "cp1252 if that word is right. Or save it as UTF-8."
            )


def decode(content: bytes, file: str, encoding: str | None = None) -> Decoded:
    if encoding:
        try:
            return Decoded(content.decode(encoding).removeprefix("\ufeff"), False)
        except LookupError as error:
            raise FoldwiseError(
                f"There is no encoding called '{encoding}'. Give one such as utf-8, cp1250 or shift_jis."
            ) from error
        except UnicodeError as error:
            raise FoldwiseError(f"{file} is not text in {encoding}. Name another --encoding.") from error
    # A table is no prose, so the library must not reject a reading for looking like noise.
    readings = from_bytes(
        content,
        threshold=100,
        cp_isolation=_UNMARKED if 0 in content[:2] else _GUESSED,
        preemptive_behaviour=False,
    )
    best = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if best is None:
        raise FoldwiseError(
            f"{file} is not text in Unicode or Windows-1252. If it is text, name its encoding, as in "
            "--encoding cp1251."
        )
    text = str(best)
    return Decoded(text, best.encoding == "cp1252" and not text.isascii())


def recode(texts: Iterable[str], file: str, encoding: str | None) -> tuple[dict[str, str], Decoded]:
    """The true text of each string that a reader gave as Latin-1, which keeps every byte as it was."""
    unsure = sorted({text for text in texts if not text.isascii()})
    decoded = decode("\n".join(each.replace("\n", " ") for each in unsure).encode("latin-1"), file, encoding)
    return dict(zip(unsure, decoded.text.split("\n"), strict=bool(unsure))), decoded
