"""Gives each column of a table its role: target, group, time, feature, or left out with a reason."""

import re
from collections.abc import Iterable

import pandas as pd
from pandas.api import types

from foldwise.auditing.dataset import MIN_ROWS, Column, Dataset, Omission, check_enough, model_columns
from foldwise.auditing.identifiers import choose_block, choose_group, find_identifiers, is_identifier_name
from foldwise.auditing.options import Options
from foldwise.auditing.targets import read_target
from foldwise.errors import FoldwiseError
from foldwise.inputs.table import Table

MAX_CATEGORIES = 1000
NOT_A_ROW_TIME = re.compile(r"birth|born|dob|geburt|naissance", re.IGNORECASE)


def table_dataset(table: Table, options: Options) -> Dataset:
    roles = _named_roles(table, options)
    target = roles["target"]
    asked = [table.find(name) for name in options.get("features", ())]
    if target in asked:
        raise FoldwiseError(
            f"'{target}' is the target, so it cannot be a feature. Take it out of --features."
        )
    frame = _read_columns(table, roles, asked)
    left_out = [_rows(lines, reason, table) for reason, lines in table.skipped.items()]
    for role, name in roles.items():
        frame = _drop_missing(frame, name, f"no {role}", table, left_out)
    if len(frame) < MIN_ROWS:
        lost = f" ({len(table.cells) - len(frame)} more lack a {' or '.join(roles)})" * (
            len(frame) < len(table.cells)
        )
        raise FoldwiseError(
            f"{table.name} has too few rows: {len(frame)}{lost}, where at least {MIN_ROWS} are needed. Add rows."
        )

    others = frame.drop(columns=list(roles.values()))
    identifiers = find_identifiers(others, grouped="group" in roles, vouched=asked)
    guessed = {}
    if not {"group", "block"} & set(roles) and not options.get("no_group"):
        guessed["group"] = choose_group(others, identifiers)
    if "block" not in roles and (group_name := roles.get("group") or guessed.get("group")):
        guessed["block"] = choose_block(frame, identifiers, group_name, target)
    if "time" not in roles:
        guessed["time"] = _likely_time(others)
    roles |= {role: name for role, name in guessed.items() if name}
    if guessed.get("group"):
        frame = _drop_missing(frame, roles["group"], "no group", table, left_out)

    reasons = {name: each.evidence for name, each in identifiers.items()}
    reasons |= {name: f"it is the {role}" for role, name in roles.items() if role != "time"}
    if "time" in roles and not guessed.get("time") and roles["time"] not in asked:
        reasons[roles["time"]] = "it orders the rows in time"
    names = []
    for name in table.cells.columns.drop(target):
        if asked and name not in asked and name not in roles.values():
            continue
        if reason := reasons.get(name) or _unusable(frame[name], chosen=not asked or name in asked):
            left_out.append(Omission(f"column '{name}'", reason))
        else:
            names.append(name)
    if asked and (rest := len(table.cells.columns.difference([*asked, *roles.values()]))):
        left_out.append(Omission(f"{rest:,} column{'s' * (rest > 1)}", "not among the features asked for"))
    if not names:
        causes = (
            "; ".join(f"{each.what}: {each.reason}" for each in left_out[:6]) or "there is only the target"
        )
        raise FoldwiseError(f"No feature is left ({causes}). Add a column to predict from.")

    def column(role: str) -> Column | None:
        if role not in roles:
            return None
        name = roles[role]
        return Column.of(name, frame[name], guessed=role in guessed, ordered=role == "time")

    task, reason, y, classes = read_target(target, frame[target], options.get("task"))
    features = model_columns(frame[names])
    group, block = column("group"), column("block")
    if group and block:
        # Block 1 of one person is not block 1 of another.
        block = Column.of(block.name, pd.Series(group.codes * len(frame) + block.codes))
    gaps = int(frame[names].isna().to_numpy().sum())
    notes = [f"Missing feature values ({gaps:,}) are filled in from the training rows of each fold."] * (
        gaps > 0
    )
    data = Dataset(
        "table", target, task, reason, y, features, frame[names].reset_index(drop=True), classes,
        group=group or block, block=block if group else None, time=column("time"), left_out=left_out, notes=notes,
    )  # fmt: skip
    return check_enough(data)


def _named_roles(table: Table, options: Options) -> dict[str, str]:
    if "target" not in options:
        raise FoldwiseError("Name the column to predict with --target.")
    if "group" in options and options.get("no_group"):
        raise FoldwiseError("--group and --no-group contradict each other. Give one.")
    given = {role: options.get(role) for role in ("target", "group", "block", "time")}
    roles = {role: table.find(str(name)) for role, name in given.items() if name is not None}
    if len(set(roles.values())) < len(roles):
        raise FoldwiseError(f"One column is given two roles among {', '.join(roles)}. Give each its own.")
    return roles


def _read_columns(table: Table, roles: dict[str, str], asked: list[str]) -> pd.DataFrame:
    """Columns that are not asked for are read too, since one of them may name the subject."""
    columns = {}
    for name in table.cells:
        try:
            labels_rows = name in (roles.get("group"), roles.get("block"))
            columns[name] = table.text(name) if labels_rows else table.values(name)
        except FoldwiseError:
            needed = name in roles.values() or ((not asked or name in asked) and not is_identifier_name(name))
            if needed:
                raise
            columns[name] = table.text(name)
    if "time" in roles and types.is_string_dtype(times := columns[roles["time"]].dropna()) and len(times):
        raise FoldwiseError(
            f"--time needs dates or numbers, but '{roles['time']}' holds text such as '{times.iloc[0]}'. "
            "Write dates as 2024-01-31."
        )
    return pd.DataFrame(columns)


def _rows(lines: Iterable[int], reason: str, table: Table) -> Omission:
    where = tuple(f"{table.row_word} {line}" for line in lines)
    return Omission(f"{len(where):,} row{'s' * (len(where) > 1)}", reason, where)


def _drop_missing(
    frame: pd.DataFrame, name: str, reason: str, table: Table, left_out: list[Omission]
) -> pd.DataFrame:
    missing = frame[name].isna()
    if not missing.any():
        return frame
    left_out.append(_rows(frame.index[missing], f"{reason} in '{name}'", table))
    return frame[~missing]


def _likely_time(frame: pd.DataFrame) -> str | None:
    """The first date that nearly every row has. A date of birth says nothing of when a row was made."""
    for name, dates in frame.select_dtypes("datetime").items():
        if not NOT_A_ROW_TIME.search(str(name)) and dates.nunique() >= 6 and dates.notna().mean() >= 0.9:
            return str(name)
    return None


def _unusable(values: pd.Series, *, chosen: bool) -> str | None:
    if not chosen:
        return "not among the features asked for"
    if values.isna().all():
        return "it is empty"
    if (values == values.iloc[0]).all():
        return "it has one value"
    if types.is_string_dtype(values.dtype):
        levels = values.nunique()
        if levels > MAX_CATEGORIES:
            return f"it has more than the limit of {MAX_CATEGORIES:,} categories"
        if levels > max(10, values.count() / 2):
            return "free text or an identifier: most of its values occur once"
    return None
