"""Where simulated studies come from. Each can be sampled again, to learn a fitted model's true score."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from foldwise.evaluation.dataset import Array

FEATURES, ROWS_EACH, EFFECT = 8, 12, 0.6
Random = np.random.Generator


class Sample(NamedTuple):
    X: Array
    y: Array
    groups: Array | None = None
    times: Array | None = None


@dataclass(frozen=True)
class Population:
    design: str
    """One of the methods below, with spaces in its name."""
    size: int
    """Of a study: its groups if it has any, or else its rows."""
    classes: bool
    effect: bool
    features: str = "Gaussian"

    def sample(self, random: Random, size: int | None = None) -> Sample:
        drawn: Sample = getattr(self, self.design.replace(" ", "_"))(random, size or self.size)
        y = np.exp(drawn.y / 2) if self.features == "skewed" and not self.classes else drawn.y
        return drawn._replace(X=self._shaped(drawn.X), y=y)

    def independent_rows(self, random: Random, size: int) -> Sample:
        X = random.normal(size=(size, FEATURES))
        return Sample(X, self._outcome(X, random.normal(size=size)))

    def rare_outcome(self, random: Random, size: int) -> Sample:
        X = random.normal(size=(size, FEATURES))
        return Sample(X, self._outcome(X, random.normal(size=size) - 1.4))

    def labels_by_row(self, random: Random, size: int) -> Sample:
        return self._people(random, size, self._labels(random, size * ROWS_EACH))

    def labels_by_group(self, random: Random, size: int) -> Sample:
        return self._people(random, size, self._labels(random, size).repeat(ROWS_EACH))

    def labels_by_block(self, random: Random, size: int) -> Sample:
        """Each person has one recording of either class, which adds an offset of its own."""
        X, y, groups, _ = self.labels_by_row(random, size)
        return Sample(X + random.normal(size=(size, 2, FEATURES))[groups, y], y, groups)

    def constant_features(self, random: Random, size: int) -> Sample:
        """Features describe the person, and the outcome is measured at four visits."""
        groups = np.arange(size).repeat(4)
        X = random.normal(size=(size, FEATURES))[groups]
        noise = 0.6 * random.normal(size=size)[groups] + 0.8 * random.normal(size=len(groups))
        return Sample(X, self._outcome(X, noise), groups)

    def uneven_groups(self, random: Random, size: int) -> Sample:
        """Groups of 2 to 30 rows, which differ both in their features and in their outcomes."""
        groups = np.arange(size).repeat(random.integers(2, 31, size))
        both = random.normal(size=(size, FEATURES + 1))[groups] + random.normal(
            size=(len(groups), FEATURES + 1)
        )
        return Sample(both[:, 1:], self._outcome(both[:, 1:], both[:, 0]), groups)

    def short_memory(self, random: Random, size: int) -> Sample:
        return self._series(random, size, 0.5)

    def long_memory(self, random: Random, size: int) -> Sample:
        return self._series(random, size, 0.9)

    def panel(self, random: Random, size: int) -> Sample:
        """Each group is a series of its own, over the same times."""
        both = _autoregressive(random, (ROWS_EACH, size, FEATURES + 1), 0.8).reshape(-1, FEATURES + 1)
        times, groups = np.divmod(np.arange(len(both)), size)
        return Sample(both[:, 1:], self._outcome(both[:, 1:], both[:, 0]), groups, times)

    def _series(self, random: Random, size: int, memory: float) -> Sample:
        both = _autoregressive(random, (size, FEATURES + 1), memory)
        return Sample(both[:, 1:], self._outcome(both[:, 1:], both[:, 0]), None, np.arange(size))

    def _people(self, random: Random, size: int, y: Array) -> Sample:
        """Each has an offset in every feature, and responds to the label with a strength of their own."""
        groups = np.arange(size).repeat(ROWS_EACH)
        response = self.effect * EFFECT * random.normal(1, 0.5, size=(size, 1))
        X = random.normal(size=(size, FEATURES))[groups] + random.normal(size=(len(y), FEATURES))
        return Sample(X + response[groups] * (y[:, None] - 0.5), y, groups)

    def _labels(self, random: Random, count: int) -> Array:
        """Two even classes, or quantities with the same mean and spread."""
        return np.arange(count) % 2 if self.classes else random.normal(0.5, 0.5, count)

    def _outcome(self, X: Array, noise: Array) -> Array:
        outcome = self.effect * EFFECT * (X[:, 0] + X[:, 1]) + noise
        return (outcome > 0).astype(int) if self.classes else outcome

    def _shaped(self, X: Array) -> Array:
        if self.features == "categorical":
            # Three levels each, as two columns. One feature stays continuous, so that no two rows tie.
            return np.column_stack([X[:, :-1] > 0.8, X[:, :-1] < -0.3, X[:, -1]])
        if self.features == "skewed":
            return np.exp(X / 1.5)
        return X / 2 + X.mean(axis=1, keepdims=True) * 2 if self.features == "correlated" else X


def _autoregressive(random: Random, shape: tuple[int, ...], memory: float) -> Array:
    """Stationary along the first axis, with a variance of 1 and this correlation between neighbours."""
    shocks = random.normal(size=shape)
    shocks[1:] *= np.sqrt(1 - memory**2)
    return lfilter([1], [1, -memory], shocks, axis=0)
