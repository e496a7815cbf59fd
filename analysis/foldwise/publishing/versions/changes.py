"""What differs between two states of a post."""

import csv
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from foldwise.cache.files import Json, portable_digest
from foldwise.publishing.report.specs import picture_of
from foldwise.publishing.versions.differences import Change, changed, close
from foldwise.publishing.versions.passages import Passage, cell_outputs, markup_of, passages_between
from foldwise.publishing.versions.snapshot import Snapshot
from foldwise.publishing.versions.tables import table_changes

# Figures hold rounded coordinates, so noise can move their last digit.
_FIGURE_NOISE = 1e-5


@dataclass(frozen=True)
class Changes:
    values: list[Change]
    cells: list[Change]
    claims: list[Change]
    figures: list[str]
    others: list[str]
    passages: list[Passage] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any(vars(self).values())


def changes_between(old: Snapshot, new: Snapshot) -> Changes:
    changes, passages = result_changes(old.results, new.results), passages_between(old, new)
    was, now = (
        {link: portable_digest(content) for link, (_, content) in each.attachments.items()}
        for each in (old, new)
    )
    # The site's own files are told from the page's only in a release, so one state may have more of them.
    files = [
        link
        for link in _differing(was, now)
        if (link in was and link in now) or not link.startswith(("../", "site_libs/"))
    ]
    others = [f"the file {link}" for link in files]
    drawn = cell_outputs(old, ".cell-output script") != cell_outputs(new, ".cell-output script")
    figures = changes.figures + ["one that a code cell draws"] * drawn
    if not (passages or files or drawn) and markup_of(old) != markup_of(new):
        others.append("links, emphasis or layout")
    return replace(changes, figures=figures, others=changes.others + others, passages=passages)


def result_changes(old: Json, new: Json) -> Changes:
    def both(kind: str, read: Callable[[Json], Any]) -> list[Json]:
        return [{key: read(each) for key, each in results[kind].items()} for results in (old, new)]

    def in_both(kind: str, read: Callable[[Json], Any]) -> list[str]:
        was, now = both(kind, read)
        return [key for key in was if key in now and not close(was[key], now[key], _FIGURE_NOISE)]

    tables = [
        table_changes(key, old["tables"].get(key), new["tables"].get(key))
        for key in old["tables"] | new["tables"]
    ]
    figures = [*in_both("figures", _drawing), *sorted(old["figures"].keys() ^ new["figures"].keys())]
    downloads = [key for key in _differing(*both("figures", lambda each: each["csv"])) if key not in figures]
    return Changes(
        values=list(changed(*both("values", lambda each: (each["value"], each["text"])))),
        cells=[change for changes, _ in tables for change in changes],
        claims=list(changed(*both("claims", lambda each: ("true" if each["holds"] else "false",) * 2))),
        figures=figures,
        others=[
            *(order for _, orders in tables for order in orders),
            *(f"the download of {key}" for key in downloads if _download_differs(key, old, new)),
            *(f"the alt text of {key}" for key in in_both("figures", lambda each: each["alt"])),
            *(f"the code excerpt {key}" for key in _differing(*both("excerpts", lambda each: each["code"]))),
        ],
    )


def provenance_changes(old: Json, new: Json) -> dict[str, list[str]]:
    """For code, data and libraries: what differs."""
    was, now = old["libraries"], new["libraries"]
    libraries = [f"{name} {was[name]} → {now[name]}" for name in was if now.get(name, was[name]) != was[name]]
    # Format 1 lists those of foldwise's own modules that happened to be imported.
    unsure = {name for name in old["code"].keys() ^ new["code"].keys() if name.startswith("foldwise/")}
    code = [name for name in _differing(old["code"], new["code"]) if name not in unsure]
    code = list(
        dict.fromkeys("foldwise itself" if name.split("/")[0] == "foldwise" else name for name in code)
    )
    return {"code": code, "data": _differing(old["data"], new["data"]), "libraries": libraries}


def _differing(old: Json, new: Json) -> list[str]:
    return [key for key in old | new if old.get(key) != new.get(key)]


def _drawing(figure: Json) -> Json:
    return figure["spec"] | {"data": None} if "essence" in figure["spec"] else figure["spec"]


def _download_differs(key: str, *states: Json) -> bool:
    def number(cell: str) -> Any:
        try:
            return float(cell)
        except ValueError:
            return cell

    figures = [state["figures"][key] for state in states]
    # A figure with an essence, such as a t-SNE map, has coordinates that differ between machines.
    exact = not any("essence" in figure["spec"] and not picture_of(figure["spec"]) for figure in figures)
    tables = ([map(number, row) for row in csv.reader(figure["csv"].splitlines())] for figure in figures)
    was, now = (
        [[cell for cell in row if exact or isinstance(cell, str)] for row in table] for table in tables
    )
    return not close(was, now, _FIGURE_NOISE)
