"""Every simulation, by the file in data/ that holds its results."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from simulations import coverage, false_alarms, pooling


class Table(NamedTuple):
    settings: Sequence[Any]
    """Each is called with a seed, and returns the results of that one data set."""
    summary: Callable[[pd.DataFrame], list[dict[str, Any]]]


TABLES = {
    "nulls": Table(false_alarms.NULLS, false_alarms.summary),
    "intervals": Table(coverage.STUDIES, coverage.summary),
    "auc": Table(pooling.POOLINGS, pooling.summary),
}
