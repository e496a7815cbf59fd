"""A least-squares line, and the interval in which a new observation should fall."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from foldwise.errors import FoldwiseError
from foldwise.evaluation.dataset import Array
from foldwise.evaluation.intervals import t_quantile


@dataclass(frozen=True, repr=False)
class Line:
    x: Array
    y: Array
    slope: float
    intercept: float

    @property
    def residual_sd(self) -> float:
        return float((self.y - self.intercept - self.slope * self.x).std(ddof=2))

    def predict(self, at: Any) -> pd.DataFrame:
        """For each x: the estimate, its 95% prediction interval, and whether x lies outside the data."""
        x = np.asarray(at, dtype=float)
        estimate = self.intercept + self.slope * x
        leverage = (1 + (x - self.x.mean()) ** 2 / self.x.var()) / len(self.x)
        reach = t_quantile(len(self.x) - 2) * self.residual_sd * np.sqrt(1 + leverage)
        outside = (x < self.x.min()) | (x > self.x.max())
        return pd.DataFrame(
            {
                "x": x,
                "estimate": estimate,
                "low": estimate - reach,
                "high": estimate + reach,
                "outside": outside,
            }
        )


def fit_line(x: Any, y: Any) -> Line:
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    if x.ndim != 1 or x.shape != y.shape or len(x) < 3 or not np.isfinite(x + y).all() or not np.ptp(x):
        raise FoldwiseError("A line needs at least 3 complete pairs of x and y, and an x that varies.")
    slope, intercept = np.polyfit(x, y, 1)
    return Line(x, y, float(slope), float(intercept))
