"""What one column shows by itself: the order of its values, their spacing and how often each occurs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types
from scipy.special import chdtr, fdtrc

Codes = NDArray[np.intp]
Floats = NDArray[np.float64]

# A table offers thousands of pairs of columns, so only what chance hardly ever gives is evidence.
UNLIKELY = 1e-4
LONG_CODE = r"[^\W\d_]{1,12}[-_ ]?\d{3,}|[0-9a-fA-F-]{8,}"


@dataclass(frozen=True, eq=False)
class Levels:
    """A column as codes in the order of its values. An empty cell is -1."""

    name: str
    codes: Codes
    values: Floats | None
    """Each level's number, or its days since the first date; None for text."""
    is_date: bool = False
    is_coded: bool = False
    """Text such as S01 or 9f3c-77ab, which is made to tell things apart and not to describe them."""

    @classmethod
    def of(cls, column: pd.Series) -> "Levels":
        codes, levels = pd.factorize(column, sort=True)
        if types.is_datetime64_any_dtype(column):
            days = (levels - levels.min()) / pd.Timedelta(days=1)
            return cls(str(column.name), codes, days.to_numpy(dtype=float), is_date=True)
        if types.is_numeric_dtype(column):
            return cls(str(column.name), codes, levels.to_numpy(dtype=float))
        text = levels.astype("str")
        # S1, S2, ... number things, whereas A1, B2, ... may be grades.
        stems = text.str.extract(r"^(\D+)\d+$", expand=False)
        is_coded = text.str.fullmatch(LONG_CODE).all() or (stems.notna().all() and stems.nunique() == 1)
        return cls(str(column.name), codes, None, is_coded=bool(is_coded))

    @cached_property
    def sizes(self) -> Codes:
        return np.bincount(self.codes[self.codes >= 0])

    @property
    def count(self) -> int:
        return len(self.sizes)

    @property
    def rows(self) -> int:
        return int(self.sizes.sum())

    @cached_property
    def is_whole(self) -> bool:
        return self.values is not None and not self.is_date and not (self.values % 1).any()

    @property
    def is_serial(self) -> bool:
        """Whole numbers that are handed out one after another."""
        return self.values is not None and self.is_whole and bool(np.ptp(self.values) < 1.25 * self.count)

    @cached_property
    def is_stepped(self) -> bool:
        """Whether the values are about evenly spaced, as a clock's are."""
        if self.values is None or self.count < 2:
            return False
        steps = np.diff(self.values)
        return bool(np.mean(np.abs(steps / np.median(steps) - 1) < 0.15) >= 0.8)

    @property
    def is_years(self) -> bool:
        return (
            self.values is not None
            and self.is_whole
            and self.is_stepped
            and (1600 <= self.values[0] <= self.values[-1] <= 2100)
        )

    @cached_property
    def match_rate(self) -> float:
        """How often two rows drawn at random have the same value."""
        return pairs_in(self.sizes) / max(1, self.rows * (self.rows - 1) / 2)

    @cached_property
    def runs(self) -> float:
        """1 where each level's rows stand together, and 0 where they lie as chance would put them."""
        codes = self.codes[self.codes >= 0]
        together, by_chance = (np.diff(codes) == 0).sum(), self.match_rate * (len(codes) - 1)
        most = len(codes) - self.count
        return float((together - by_chance) / (most - by_chance)) if most - by_chance >= 5 else 0.0

    @cached_property
    def is_sorted(self) -> bool:
        """Whether the rows follow this column, up or down, but for a stray row."""
        steps = np.diff(self.codes[self.codes >= 0])
        return bool(min((steps > 0).sum(), (steps < 0).sum()) <= 0.02 * np.count_nonzero(steps))

    @cached_property
    def is_even(self) -> bool:
        """Whether the levels are more alike in size than chance would leave them, as in a planned study."""
        if self.count < 2:
            return False
        spread = self.sizes.var() * self.count / self.sizes.mean()
        return bool(self.sizes.mean() >= 1.9 and chdtr(self.count - 1, spread) < UNLIKELY)

    @property
    def has_giant(self) -> bool:
        """Whether one level dwarfs the rest, as the commonest category or a count of zero does."""
        return bool(self.sizes.max() > max(0.2 * self.rows, 8 * np.median(self.sizes)))

    @cached_property
    def is_heaped(self) -> bool:
        """Measurements heap up around their typical value, and labels do not."""
        if self.values is None or self.count < 5 or self.sizes.std() < 0.3 * self.sizes.mean():
            return False
        place, size = np.linspace(-1, 1, self.count), np.log(self.sizes)
        missed = size - np.polyval(np.polyfit(place, size, 2), place)
        explained = 1 - missed.var() / size.var()
        ratio = explained / max(1e-9, 1 - explained) * (self.count - 3) / 2
        return bool(explained > 0.25 and fdtrc(2, self.count - 3, ratio) < 0.01)

    def is_fixed_by(self, other: "Levels") -> bool:
        """Whether rows that share a level of `other` share one of this column too."""
        known = (self.codes >= 0) & (other.codes >= 0)
        both = len(pd.unique(other.codes[known] * self.count + self.codes[known]))
        return both <= 1.02 * len(pd.unique(other.codes[known]))


def pairs_in(sizes: NDArray[Any]) -> float:
    return float((sizes * (sizes - 1.0)).sum() / 2)
