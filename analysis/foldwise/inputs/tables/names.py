"""Column names, matched as people type them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from foldwise.errors import FoldwiseError, did_you_mean

UNNAMED = re.compile(r"unnamed column \d+")


def name_key(name: str) -> str:
    """The same for 'Head size', 'head_size' and 'HEAD-SIZE '."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\W_]+", "", folded) or folded.strip()


def find_column(name: str, columns: Iterable[str]) -> str:
    known = list(columns)
    if name in known:
        return name
    alike = [column for column in known if name_key(column) == name_key(name)]
    if len(alike) > 1:
        raise FoldwiseError(f"'{name}' could mean '{alike[0]}' or '{alike[1]}'. Spell it exactly.")
    if not alike:
        raise FoldwiseError(f"There is no column '{name}'. {did_you_mean(name, known)}")
    return alike[0]


def tidy_names(header: Iterable[object], source: str) -> list[str]:
    names = []
    for position, cell in enumerate(header, 1):
        name = " ".join(re.sub(r"[\x00-\x1f\x7f\ufeff]", " ", str(cell)).split())
        # pandas writes "Unnamed: 0" when a saved index is read and saved again.
        unnamed = not name or re.fullmatch(r"Unnamed: \d+(\.\d+)?", name)
        names.append(f"unnamed column {position}" if unnamed else unicodedata.normalize("NFC", name))
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise FoldwiseError(f"{source} has several columns named '{twice[0]}'. Give each its own name.")
    return names
