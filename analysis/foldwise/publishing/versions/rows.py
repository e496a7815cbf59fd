"""Which row of a new table is which of the old: told by what identifies a row, not by its position."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import Any

Row = Sequence[Any]
_MOST_COMPARISONS = 250_000


def identifying_columns(old: list[Row], new: list[Row], labels: int) -> list[int]:
    """The labels; else the text column, or the leading words and whole numbers, that tell rows apart."""
    if labels or not (old or new):
        return list(range(labels))
    kinds = [{type(value) for value in column} - {type(None)} for column in zip(*old, *new, strict=True)]
    leading = next((index for index, kind in enumerate(kinds) if not kind <= {str, int}), len(kinds))
    prefixes = [list(range(size)) for size in range(1, min(leading, len(kinds) - 1) + 1)]
    texts = [[index] for index, kind in enumerate(kinds) if kind == {str}]

    def is_unique(columns: list[int]) -> bool:
        return all(len(set(_keys(rows, columns))) == len(rows) for rows in (old, new))

    def shared(columns: list[int]) -> int:
        return len(set(_keys(old, columns)) & set(_keys(new, columns)))

    candidates = [*filter(is_unique, texts), *list(filter(is_unique, prefixes))[:1]]
    return max(candidates, key=shared, default=[])


def matches(old: list[Row], new: list[Row], identity: list[int]) -> dict[int, int]:
    """For each new row that has one, its old row. With no identity, that is the most similar one."""
    pairs: dict[int, int] = {}

    def unpaired() -> tuple[list[int], list[int]]:
        taken = set(pairs.values())
        return [at for at in range(len(old)) if at not in taken], [
            at for at in range(len(new)) if at not in pairs
        ]

    everything = list(range(len((old or new or [()])[0])))
    for columns in (everything, identity) if identity else (everything,):
        waiting: dict[str, deque[int]] = defaultdict(deque)
        was, now = unpaired()
        for at, key in zip(was, _keys((old[at] for at in was), columns), strict=True):
            waiting[key].append(at)
        for at, key in zip(now, _keys((new[at] for at in now), columns), strict=True):
            if waiting[key]:
                pairs[at] = waiting[key].popleft()
    was, now = unpaired()
    if not identity and len(was) * len(now) <= _MOST_COMPARISONS:
        alike = Counter({(b, a): sum(map(_equal, old[a], new[b])) for a in was for b in now})
        free = set(was)
        for (b, a), equal_cells in alike.most_common():
            if 2 * equal_cells >= len(everything) and b not in pairs and a in free:
                pairs[b] = a
                free.remove(a)
    was, now = unpaired()
    if not identity and was == now:  # nothing but its place is left to tell a row by
        pairs |= {at: at for at in now}
    return pairs


def _equal(old: Any, new: Any) -> bool:
    return _written(old) == _written(new)


def _keys(rows: Iterable[Row], columns: list[int]) -> list[str]:
    return [repr([_written(row[column]) for column in columns]) for row in rows]


def _written(value: Any) -> Any:
    return f"{value:.9g}" if isinstance(value, float) else str(value)
