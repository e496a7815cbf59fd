"""Whether a target is a quantity or a class."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types

from foldwise.auditing.data.dataset import MIN_MEMBERS, at_least_few
from foldwise.auditing.options import Task
from foldwise.errors import FoldwiseError

MAX_NUMBERED_CLASSES = 10


class Target(NamedTuple):
    task: Task
    reason: str
    y: NDArray[Any]
    classes: tuple[str, ...]


def read_target(name: str, values: pd.Series, asked: Task | None, coded: Any = None) -> Target:
    """`coded` holds the numbers behind value labels, whose order the classes keep."""
    if types.is_datetime64_any_dtype(values):
        raise FoldwiseError(f"The target '{name}' holds dates. Turn them into a duration or a class first.")
    if asked == "regression" and not types.is_numeric_dtype(values):
        raise FoldwiseError(
            f"The target '{name}' holds text such as '{values.iloc[0]}', so it cannot be a regression. "
            "Leave out --task, or make it a number."
        )
    task, reason = (asked, "the options or the models say so") if asked else _infer(values)
    if task == "regression":
        return Target(task, reason, values.to_numpy(dtype=float), ())
    codes, levels = pd.factorize(values, sort=True)
    if coded is not None:
        order = np.argsort(pd.Series(coded).groupby(codes).min().to_numpy(), kind="stable")
        codes, levels = np.argsort(order)[codes], levels[order]
    return Target(task, reason, codes, tuple(map(label_of, levels)))


def label_of(level: Any) -> str:
    return f"{level:.15g}" if isinstance(level, float) else str(level)


def _infer(values: pd.Series) -> tuple[Task, str]:
    sizes = values.value_counts()
    if not types.is_numeric_dtype(values):
        return "classification", "it holds labels"
    if len(sizes) == 2:
        return "classification", "it has two values"
    # Counts and ratings thin out towards their ends; numbered classes do not.
    common = sizes.min() >= MIN_MEMBERS or len(sizes) == 3
    if len(sizes) <= MAX_NUMBERED_CLASSES and (values % 1 == 0).all() and common:
        return "classification", "it has a few whole values"
    return "regression", "it is a number with many or rare values"


def extreme_values(y: Any) -> list[str]:
    """A note if a handful of rows decide R², as a code for "missing" does. It quotes none of them."""
    squares = np.sort((y - np.median(y)) ** 2)[::-1]
    far = int((squares > 100 * np.percentile(squares, 90)).sum())
    if not 0 < far <= 0.05 * len(y) or squares[:far].sum() < squares.sum() / 2:
        return []
    return [
        f"The target is extreme in {at_least_few(far)} rows, which hold most of its variance and so decide "
        "every R² here. If those values are errors or codes for a missing value, empty their cells."
    ]
