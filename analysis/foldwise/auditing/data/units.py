"""Which columns label units, such as people, firms or litters, whose rows belong together."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from foldwise.auditing.data import hints
from foldwise.auditing.data.levels import Levels
from foldwise.auditing.data.shape import Clustering, Shape

# Under FEW levels a column is nearly always a category, and under MANY it often is.
FEW, MANY = 5, 10
IN_RUNS = 0.7
CLUSTERED = 0.05


@dataclass(frozen=True, eq=False)
class Candidate:
    """The evidence that a column labels units."""

    column: Levels
    shape: Shape

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def is_named(self) -> bool:
        return hints.names_a_label(self.name) or (self.column.is_coded and self.column.count >= MANY)

    @cached_property
    def keys(self) -> list[tuple[Levels, ...]]:
        return self.shape.keys(self.column)

    @cached_property
    def clustering(self) -> Clustering:
        return self.shape.clustering(self.column)

    @cached_property
    def layout(self) -> list[str]:
        """Signs that the table was put together level by level."""
        found = {
            "rows with the same value are next to each other": self.column.runs > IN_RUNS,
            "each of its values has at most one row for each value of another column": any(
                len(key) == 1 for key in self.keys
            ),
            "its values occur about equally often": self.column.is_even,
        }
        return [words for words, holds in found.items() if holds]

    @cached_property
    def likeness(self) -> list[str]:
        """Signs that the rows of a level resemble each other."""
        found = {
            "its rows resemble each other": self.clustering.share >= 0.25,
            "other columns are constant within it": self.clustering.constants > 0,
            "a model's errors cluster by it": self.clustering.errors >= CLUSTERED,
        }
        return [words for words, holds in found.items() if holds]

    @property
    def evidence(self) -> str:
        named = ["it is named or coded like an identifier, and repeats as one does"] * self.is_named
        return ", and ".join([*self.layout, *self.likeness, *named][:2])

    @cached_property
    def is_label(self) -> bool:
        """Whether the values name things, and do not measure them."""
        column = self.column
        if not self.is_named and self.shape.is_season(column):
            return False
        if column.values is None:
            return self.is_named or not hints.names_a_time(self.name)
        if self.is_named:
            return not column.is_heaped or bool(self.layout or self.likeness)
        if not column.is_whole or column.is_years or column.has_giant or hints.names_a_time(self.name):
            return False
        if column.is_heaped:
            return column.count >= MANY and column.is_serial and bool(self.layout and self.likeness)
        return bool(self.likeness) or (bool(self.layout) and self.clustering.trend < 0.2)

    @property
    def is_plainly_a_label(self) -> bool:
        """A unit's population also has one value for each unit, but says more than which unit it is."""
        column = self.column
        numbered = column.is_serial or (column.is_sorted and bool(self.keys))
        return self.is_named or column.values is None or numbered or hints.ends_as_a_label(self.name)

    @cached_property
    def is_sure(self) -> bool:
        column, layout, likeness = self.column, len(self.layout), len(self.likeness)
        if self.is_named:
            return column.count >= FEW or (column.count > 2 and hints.names_a_person(self.name))
        if column.count < MANY:
            planned = bool(self.keys) and layout > 0 and (likeness > 0 or column.runs > IN_RUNS)
            fixes_all = column.runs > IN_RUNS and column.is_even and likeness > 1 and column.count > FEW + 1
            return column.count >= FEW and (planned or fixes_all)
        numbered = column.values is not None and column.is_serial and column.values[0] <= 1
        if column.rows < 2 * column.count and not (numbered or self.keys or self.clustering.constants):
            return False  # Ties of a measurement, by which the file may well be sorted.
        is_many = column.count >= 2.5 * MANY or numbered
        # Files are sorted by categories too, and a category also goes with other columns.
        matters = self.clustering.constants > 0 or self.clustering.errors >= CLUSTERED
        if layout:
            return layout + likeness + numbered >= 2 and (is_many or layout > 1 or matters)
        # Kinds of product also fix other columns, so likeness alone needs levels too many to be kinds.
        is_strong = self.is_plainly_a_label or self.clustering.constants > 0 or self.clustering.share >= 0.5
        return is_many and is_strong and column.rows >= 1.5 * column.count and likeness + numbered >= 2

    @cached_property
    def is_possible(self) -> bool:
        if self.is_named:
            return self.column.count > 2 or bool(self.layout)
        if self.column.count < MANY:
            return self.column.count >= FEW and bool(self.layout and (self.likeness or self.keys))
        if self.column.values is None or self.column.is_serial:
            return bool(self.layout or self.likeness)
        signs = len(self.layout) + len(self.likeness) + (self.column.rows >= 8 * self.column.count)
        return self.column.rows >= 2 * self.column.count and signs >= 2

    @cached_property
    def weight(self) -> float:
        """Orders the candidates. Of two columns in a key, the one with more levels is usually the unit."""
        named = 2 * self.is_named + 3 * hints.names_a_person(self.name)
        form = 1.0 if self.column.values is None else 0.5 * self.column.is_serial
        return named + form + len(self.layout) + len(self.likeness) + 0.5 * float(np.log2(self.column.count))


@dataclass(frozen=True)
class Units:
    main: Candidate | None = None
    """The unit to hold out."""
    inner: list[Candidate] = field(default_factory=list)
    """Labels that say no more than which unit, or which part of one, a row is from."""
    others: list[Candidate] = field(default_factory=list)
    """Columns whose levels might be new too, likeliest first."""


def find_units(
    shape: Shape, *, said: str | None = None, features: tuple[str, ...] = (), never: str | None = None
) -> Units:
    """`said` is the user's own group. What they call a feature is the unit only if it is named as one."""
    found = [each for each in _candidates(shape) if each.name not in (said, never) and each.is_label]
    found = sorted(
        (each for each in found if each.is_sure or each.is_possible), key=lambda each: -each.weight
    )
    sure = [each for each in found if each.is_sure and (each.is_named or each.name not in features)]
    main = Candidate(shape.columns[said], shape) if said else _widest(sure) if sure else None
    if main is None:
        return Units(others=found)
    rest = [each for each in found if each is not main]
    inner = [
        each
        for each in rest
        if each.is_sure and each.is_plainly_a_label and main.column.is_fixed_by(each.column)
    ]
    return Units(main, inner, [each for each in rest if _is_another(each, main, inner)])


def is_row_label(column: Levels) -> bool:
    """Whole numbers that never repeat, though they lie so close that measurements would."""
    if column.values is None or not column.is_whole or column.count < max(MANY, column.rows):
        return False
    chance_repeats = column.count**2 / (2 * np.ptp(column.values))
    return bool(chance_repeats >= min(10, column.count / 2.5) or hints.names_a_label(column.name))


def _candidates(shape: Shape) -> list[Candidate]:
    compared = {each.name for each in shape.compared}
    repeated = (each for each in shape.others if not each.is_date and each.count < each.rows)
    return [
        candidate
        for candidate in (Candidate(each, shape) for each in repeated)
        if candidate.is_named
        or (
            (column := candidate.column).count >= FEW
            and column.rows >= 1.15 * column.count
            and (column.values is None or column.name in compared or column.runs > IN_RUNS)
        )
    ]


def _widest(sure: list[Candidate]) -> Candidate:
    """The likeliest unit or, as for a person's sessions, the unit that holds it."""
    unit = sure[0]
    for outer in sorted(sure, key=lambda each: -each.column.count):
        nests = outer.column.count < unit.column.count and outer.column.is_fixed_by(unit.column)
        if nests and not hints.names_a_person(unit.name) and _is_more_than_a_trait(outer, unit):
            unit = outer
    return unit


def _is_more_than_a_trait(outer: Candidate, unit: Candidate) -> bool:
    """A person's age holds whole people too. So `outer` is judged with one row for each unit."""
    if hints.names_a_person(outer.name):
        return True
    codes = pd.Series(outer.column.codes).groupby(unit.column.codes, sort=False).first().to_numpy()
    once = Levels(outer.name, codes, outer.column.values)
    labelled = once.values is None or once.is_serial or (once.is_sorted and once.rows >= 3 * once.count)
    laid_out = labelled and (once.runs > IN_RUNS or once.is_even)
    return once.count >= MANY and (outer.is_named or laid_out)


def _is_another(other: Candidate, main: Candidate, inner: list[Candidate]) -> bool:
    if other in inner:
        return other.column.count > 1.1 * main.column.count
    if other.is_named:
        return True
    # The other half of a key, such as a dose or a visit, is part of the plan of the study.
    is_text = other.column.values is None
    return other.clustering.errors >= CLUSTERED and (is_text or (other.is_sure and other.is_plainly_a_label))
