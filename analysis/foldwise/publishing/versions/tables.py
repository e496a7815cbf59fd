"""What differs between two states of a table."""

from collections import Counter
from collections.abc import Iterable

from foldwise.cache.files import Json
from foldwise.publishing.versions import rows
from foldwise.publishing.versions.differences import Change, Shown, changed


def table_changes(key: str, old: Json | None, new: Json | None) -> tuple[list[Change], list[str]]:
    """The changed cells, rows and columns; and in words, what was only put in another order."""
    if old is None or new is None:
        sizes = [f"{len(each['rows'])} × {len(each['columns'])}" if each else None for each in (old, new)]
        return [Change("table", key, *sizes)], []
    names = [_distinct(table["columns"]) for table in (old, new)]
    shared = [name for name in names[1] if name in names[0]]

    def common(side: int, part: str) -> list[rows.Row]:
        places = [names[side].index(name) for name in shared]
        return [[row[at] for at in places] for row in (old, new)[side][part]]

    was, now, was_text, now_text = (common(side, part) for part in ("rows", "text") for side in (0, 1))
    labels = sum(name in names[0][: old["labels"]] for name in names[1][: new["labels"]])
    identity = rows.identifying_columns(was, now, labels)
    pairs = rows.matches(was, now, identity)
    old_names, new_names = (
        _distinct(", ".join(row[at] for at in identity) or f"row {n}" for n, row in enumerate(texts, 1))
        for texts in (was_text, now_text)
    )

    def cells(
        values: list[rows.Row], texts: list[rows.Row], rows_by_name: dict[str, int]
    ) -> dict[str, Shown]:
        return {
            f"{key} › {row} › {column}": cell
            for row, at in rows_by_name.items()
            for column, cell in zip(shared, zip(values[at], texts[at], strict=True), strict=True)
        }

    paired = sorted(pairs)
    changes = list(
        changed(
            cells(was, was_text, {new_names[at]: pairs[at] for at in paired}),
            cells(now, now_text, {new_names[at]: at for at in paired}),
        )
    )
    for at in sorted(set(range(len(was))) - set(pairs.values())):
        changes.append(Change("row", f"{key} › {old_names[at]}", ", ".join(old["text"][at]), None))
    for at in sorted(set(range(len(now))) - set(pairs)):
        changes.append(Change("row", f"{key} › {new_names[at]}", None, ", ".join(new["text"][at])))
    for name in (name for name in (*names[0], *names[1]) if name not in shared):
        texts = [
            ", ".join(row[each.index(name)] for row in table["text"][:20]) + ", …" * (len(table["text"]) > 20)
            if name in each
            else None
            for each, table in zip(names, (old, new), strict=True)
        ]
        changes.append(Change("column", f"{key} › {name or 'row labels'}", *texts))
    orders = {"rows": [pairs[at] for at in paired], "columns": [names[0].index(name) for name in shared]}
    return changes, [f"the order of the {part} of {key}" for part, at in orders.items() if at != sorted(at)]


def _distinct(names: Iterable[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct
