"""Which column is the target, the group, the block and the time: as named, or else as the table suggests."""

import re

import pandas as pd
from pandas.api import types

from foldwise.auditing.data.identifiers import Identifier, Kind
from foldwise.auditing.options import Options
from foldwise.errors import FoldwiseError
from foldwise.inputs.tables import Table
from foldwise.inputs.tables.names import name_key

BIRTH = re.compile(r"birth|born|dob|geburt|naissance", re.IGNORECASE)
NUMBERED_DATES = ("date", "datetime", "timestamp", "unixtime", "datum")
# These can also be durations or seasons, so they count only where the rows follow them.
CLOCKS = ("year", "quarter", "month", "week", "day", "hour", "period", "time", "t")


def named_roles(table: Table, options: Options) -> dict[str, str]:
    if "target" not in options:
        raise FoldwiseError("Name the column to predict with --target.")
    if "group" in options and options.get("no_group"):
        raise FoldwiseError("--group and --no-group contradict each other. Give one.")
    given = {role: options.get(role) for role in ("target", "group", "block", "time")}
    roles = {role: table.find(str(name)) for role, name in given.items() if name is not None}
    if len(set(roles.values())) < len(roles):
        raise FoldwiseError(f"One column is given two roles among {', '.join(roles)}. Give each its own.")
    return roles


def guessed_roles(
    frame: pd.DataFrame, named: dict[str, str], identifiers: dict[str, Identifier], *, independent: bool
) -> dict[str, str]:
    group = named.get("group") or (None if independent else likely_group(frame, identifiers))
    guesses = {
        "group": group,
        "block": group and _likely_block(frame, identifiers, group, named["target"]),
        "time": _likely_time(frame.drop(columns=list(named.values()))),
    }
    return {role: name for role, name in guesses.items() if name and role not in named}


def likely_group(frame: pd.DataFrame, identifiers: dict[str, Identifier]) -> str | None:
    """The repeated identifier that keeps the most together, or a question where that is unclear."""
    repeated = {name: each.kind for name, each in identifiers.items() if each.kind > Kind.ROW}
    if not repeated:
        return None
    rivals = [name for name, kind in repeated.items() if kind == max(repeated.values())]
    widest = min(rivals, key=lambda name: frame[name].nunique())
    remedy = "Name the group with --group, or pass --no-group if rows are independent."
    if any(frame.groupby(name)[widest].nunique().max() > 1 for name in rivals):
        raise FoldwiseError(
            f"{' and '.join(map(repr, rivals))} each look like a repeated subject or session, so a random "
            f"split may leak. Which will be new when the model is used? {remedy}"
        )
    if frame[widest].isna().mean() > 0.5:
        raise FoldwiseError(
            f"'{widest}' looks like a subject or session, but is empty in most rows. {remedy}"
        )
    return widest


def _likely_block(
    frame: pd.DataFrame, identifiers: dict[str, Identifier], group: str, target: str
) -> str | None:
    """A session or recording, within the group, whose rows all have one label."""
    for name, each in identifiers.items():
        if name != group and each.kind > Kind.ROW and frame[name].notna().all():
            labels = frame.groupby([group, name])[target]
            if labels.ngroups < len(frame) and labels.nunique().max() == 1:
                return name
    return None


def _likely_time(frame: pd.DataFrame) -> str | None:
    """The first date that nearly every row has. A date of birth says nothing of when a row was made."""
    for name, dtype in frame.dtypes.items():
        key = name_key(name)
        in_order = key in CLOCKS and (
            frame[name].is_monotonic_increasing or frame[name].is_monotonic_decreasing
        )
        numbered = types.is_numeric_dtype(dtype) and (key in NUMBERED_DATES or in_order)
        dated = numbered or (types.is_datetime64_any_dtype(dtype) and not BIRTH.search(name))
        if dated and frame[name].nunique() >= 6 and frame[name].notna().mean() >= 0.9:
            return name
    return None
