"""What differs between two states of a post. Floating-point noise does not."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from foldwise.cache.files import Json, portable_digest
from foldwise.publishing.versions.passages import Passage, passages_between
from foldwise.publishing.versions.store import Snapshot

_RELATIVE_NOISE = 1e-9
_NOISE_AROUND_ZERO = 1e-12
# Figures hold rounded coordinates, so noise can move their last digit.
_FIGURE_NOISE = 1e-5

Shown = tuple[Any, str]


class NumberChange(NamedTuple):
    name: str
    old: str | None
    new: str | None


@dataclass(frozen=True)
class Changes:
    values: list[NumberChange]
    cells: list[NumberChange]
    figures: list[str]
    others: list[str]
    passages: list[Passage]

    def __bool__(self) -> bool:
        return bool(self.values or self.cells or self.figures or self.others or self.passages)


def changes_between(old: Snapshot, new: Snapshot) -> Changes:
    before, after = old.results, new.results
    excerpts = [
        {key: each["code"] for key, each in results["excerpts"].items()} for results in (before, after)
    ]
    files = [
        {link: portable_digest(content) for link, content in each.attachments.items()} for each in (old, new)
    ]
    alts = [{key: each["alt"] for key, each in results["figures"].items()} for results in (before, after)]
    layouts = [{key: _layout(each) for key, each in results["tables"].items()} for results in (before, after)]
    cells = list(_number_changes(_cells(before), _cells(after)))
    # Passages are published, so they must not show what the page hides.
    passages = list(passages_between(old.prose.visible, new.prose.visible))
    hidden_change = not passages and old.prose.text.split() != new.prose.text.split()
    return Changes(
        values=list(_number_changes(_values(before), _values(after))),
        cells=cells,
        figures=[
            key
            for key in before["figures"] | after["figures"]
            if not _close(_drawing(before, key), _drawing(after, key), _FIGURE_NOISE)
        ],
        others=[f"the code excerpt {key}" for key in _differing(*excerpts)]
        + ["comments or conditional text"] * hidden_change
        + [f"the file {link}" for link in _differing(*files)]
        + [f"the alt text of {key}" for key in _differing(*alts) if key in alts[0] and key in alts[1]]
        + [f"the order or headings of the table {key}" for key in _differing(*layouts) if not cells],
        passages=passages,
    )


def provenance_changes(old: Json, new: Json) -> dict[str, list[str]]:
    """For code, data and libraries: what differs."""
    was, now = old["libraries"], new["libraries"]
    libraries = [
        f"{name} {was[name]} → {now[name]}" for name in was if name in now and was[name] != now[name]
    ]
    # Which of foldwise's own modules get imported depends on what was cached.
    unsure = {name for name in old["code"].keys() ^ new["code"].keys() if name.startswith("foldwise/")}
    code = [name for name in _differing(old["code"], new["code"]) if name not in unsure]
    return {"code": code, "data": _differing(old["data"], new["data"]), "libraries": libraries}


def _differing(old: Json, new: Json) -> list[str]:
    return [key for key in old | new if old.get(key) != new.get(key)]


def _drawing(results: Json, key: str) -> Json:
    spec = results["figures"].get(key, {}).get("spec", {})
    return spec | {"data": None} if "essence" in spec else spec


def _values(results: Json) -> dict[str, Shown]:
    return {key: (each["value"], each["text"]) for key, each in results["values"].items()}


def _row_names(table: Json) -> list[str]:
    labels = (
        ", ".join(row[: table["labels"]]) or f"row {number}" for number, row in enumerate(table["text"], 1)
    )
    return _distinct(labels)


def _distinct(names: Any) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def _layout(table: Json) -> tuple[list[str], list[str]]:
    return table["columns"], _row_names(table)


def _cells(results: Json) -> dict[str, Shown]:
    """Cells by table, row label and column, so that an added row does not shift the others."""
    return {
        f"{key} › {label} › {column}": (value, text)
        for key, table in results["tables"].items()
        for label, values, texts in zip(_row_names(table), table["rows"], table["text"], strict=True)
        for column, value, text in list(zip(_distinct(table["columns"]), values, texts, strict=True))[
            table["labels"] :
        ]
    }


def _number_changes(old: dict[str, Shown], new: dict[str, Shown]) -> Iterator[NumberChange]:
    for name in old | new:
        if name not in old or name not in new:
            yield NumberChange(name, *(each[name][1] if name in each else None for each in (old, new)))
            continue
        (was, was_text), (now, now_text) = old[name], new[name]
        reformatted = was == now and was_text != now_text
        if reformatted or not _close(
            was, now, _RELATIVE_NOISE, 0 if was_text != now_text else _NOISE_AROUND_ZERO
        ):
            # Where rounding hides the change, show the unrounded values too.
            hidden = was_text == now_text
            yield NumberChange(
                name,
                f"{was_text} ({was})" if hidden else was_text,
                f"{now_text} ({now})" if hidden else now_text,
            )


def _close(old: Any, new: Any, relative: float, absolute: float = _NOISE_AROUND_ZERO) -> bool:
    if old == new:
        return True
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_close(old[key], new[key], relative, absolute) for key in old)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(
            _close(*pair, relative, absolute) for pair in zip(old, new, strict=True)
        )
    if {type(old), type(new)} in ({float}, {float, int}):
        # A difference of equal things comes out as zero on one machine and as dust on another.
        dust = 0 in (old, new) and abs(old - new) < _NOISE_AROUND_ZERO
        return dust or math.isclose(old, new, rel_tol=relative, abs_tol=absolute)
    return False
