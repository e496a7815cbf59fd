"""Which column gives the time: of the whole table, or within each unit."""

from typing import NamedTuple

import numpy as np

from foldwise.auditing.data import hints
from foldwise.auditing.data.dataset import Certainty
from foldwise.auditing.data.levels import Levels
from foldwise.auditing.data.shape import Shape
from foldwise.auditing.data.units import Units

DRIFT = 0.2


class Time(NamedTuple):
    column: Levels
    certainty: Certainty
    """Splits go forward if it is sure, or if it is likely and leaks. A possible time is only asked about."""
    evidence: str


def find_time(shape: Shape, units: Units) -> Time | None:
    labels = {each.name for each in (units.main, *units.inner) if each}
    usable = [
        each
        for each in shape.others
        if each.values is not None
        and each.rows >= 0.9 * shape.rows
        and each.name not in labels
        and not (hints.names_a_birth(each.name) and not each.is_sorted)
    ]
    if dates := [each for each in usable if _is_calendar(each) and each.count > 2]:
        return _of_table(max(dates, key=lambda each: each.is_sorted), shape, units, "it holds dates")
    if within := _within_units(usable, shape, units):
        return Time(within, "possible", "it orders the rows within each unit")
    for each in usable:
        is_clock = each.is_years or (hints.names_a_time(each.name) and each.is_stepped and not each.is_heaped)
        if each.count > 2 and is_clock and each.is_sorted and not units.main:
            return _of_table(each, shape, units, "it counts evenly, and the rows follow it")
    years = next((each for each in usable if each.is_years and each.count > 2), None)
    return Time(years, "possible", "it holds years") if years else None


def _is_calendar(column: Levels) -> bool:
    """Dates, also as 20240131 or as seconds since 1970."""
    assert column.values is not None
    narrow = column.values[0] > 1e7 and column.values[-1] < 2 * column.values[0]
    return column.is_date or bool(narrow and hints.names_a_time(column.name))


def _of_table(column: Levels, shape: Shape, units: Units, evidence: str) -> Time:
    if column.is_sorted and column.count >= 4 and not units.main and shape.trend(column) >= DRIFT:
        return Time(column, "sure", "the rows follow it, and other columns drift with it")
    return Time(column, "likely", evidence)


def _within_units(usable: list[Levels], shape: Shape, units: Units) -> Levels | None:
    found = []
    for unit in filter(None, (units.main, *units.inner)):
        keyed = {key[0].name for key in unit.keys if len(key) == 1}
        for each in usable:
            is_clock = each.is_years or hints.names_a_time(each.name)
            shared = each.count > 2 and each.rows / each.count >= unit.column.count / 2
            is_label = any(other.column is each and other.is_sure for other in units.others)
            if (is_clock or (shared and not is_label)) and (
                each.name in keyed or (is_clock and _rises_within(each, unit.column))
            ):
                found.append(each)
    return max(
        found,
        key=lambda each: (each.is_years, hints.names_a_time(each.name), each.is_stepped, -each.count),
        default=None,
    )


def _rises_within(column: Levels, unit: Levels) -> bool:
    order = np.argsort(unit.codes, kind="stable")
    steps = np.diff(column.codes[order])[np.diff(unit.codes[order]) == 0]
    return bool((steps > 0).sum() >= max(15, 20 * (steps < 0).sum()))
