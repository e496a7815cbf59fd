"""Column names, matched as people type them."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count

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


def tidy_names(header: Iterable[object]) -> tuple[list[str], list[str]]:
    """A name of its own for each column, and notes on those that had to be told apart."""
    names = []
    for position, cell in enumerate(header, 1):
        name = " ".join(re.sub(r"[\x00-\x1f\x7f\ufeff]", " ", str(cell)).split())
        # pandas writes "Unnamed: 0" when a saved index is read and saved again.
        unnamed = not name or re.fullmatch(r"Unnamed: \d+(\.\d+)?", name)
        names.append(f"unnamed column {position}" if unnamed else unicodedata.normalize("NFC", name))
    taken = set(names)
    alike: dict[str, list[str]] = {}
    for place, name in enumerate(names):
        if name in alike:
            # Numbered as pandas numbers them, so that code which reads the same file finds them.
            numbered = (f"{name}.{number}" for number in count(len(alike[name])))
            names[place] = next(each for each in numbered if each not in taken)
            taken.add(names[place])
        alike.setdefault(name, []).append(names[place])
    return names, [
        f"Several columns are named '{name}'. In order, they are called {', '.join(map(repr, each))}."
        for name, each in alike.items()
        if len(each) > 1
    ]
