"""Gives each column of a table its role: target, group, time, feature, or left out with a reason."""

from collections.abc import Iterable

import pandas as pd
from pandas.api import types

from foldwise.auditing.data.dataset import MIN_ROWS, Column, Dataset, Omission, check_enough, model_columns
from foldwise.auditing.data.identifiers import Identifier, Kind, find_identifiers, is_identifier_name
from foldwise.auditing.data.prefixes import shared_prefix
from foldwise.auditing.data.roles import guessed_roles, named_roles
from foldwise.auditing.data.targets import extreme_values, read_target
from foldwise.auditing.options import Options
from foldwise.errors import FoldwiseError
from foldwise.inputs.tables import Table
from foldwise.inputs.tables.names import name_key

MAX_CATEGORIES = 1000


def table_dataset(table: Table, options: Options) -> Dataset:
    named = named_roles(table, options)
    asked = [table.find(name) for name in options.get("features", ())]
    if named["target"] in asked:
        raise FoldwiseError(f"'{named['target']}' is the target. Take it out of --features.")
    frame = _read_columns(table, named, asked)
    left_out = [_rows(lines, reason, table) for reason, lines in table.skipped.items()]
    frame = _with_values(frame, named, table, left_out)

    others = frame.drop(columns=list(named.values()))
    identifiers = find_identifiers(others, grouped="group" in named, vouched=asked)
    if not ("group" in named or options.get("no_group") or any(each.kind for each in identifiers.values())):
        prefixes = (shared_prefix(frame[name]) for name in identifiers)
        if (prefix := next((each for each in prefixes if each is not None), None)) is not None:
            frame = frame.assign(**{str(prefix.name): prefix})
            identifiers[str(prefix.name)] = Identifier(Kind.OCCASION, "an identifier, shared by several rows")
    guessed = guessed_roles(frame, named, identifiers, independent=options.get("no_group", False))
    if "group" in guessed:
        frame = _with_values(frame, {"group": guessed["group"]}, table, left_out)
    roles = named | guessed

    reasons = {name: each.evidence for name, each in identifiers.items()}
    reasons |= {name: f"it is the {role}" for role, name in roles.items() if role != "time"}
    if "time" in named and named["time"] not in asked:
        reasons[named["time"]] = "it orders the rows in time"
    names = _feature_names(frame.drop(columns=named["target"]), asked, reasons, left_out)

    columns = {
        role: Column.of(name, frame[name], guessed=role in guessed, ordered=role == "time")
        for role, name in roles.items()
    }
    group, block = columns.get("group"), columns.get("block")
    task, task_reason, y, classes = read_target(named["target"], frame[named["target"]], options.get("task"))
    data = Dataset(
        source="table",
        target=named["target"],
        task=task,
        task_reason=task_reason,
        y=y,
        classes=classes,
        # In a fixed order, so that a forest's random choices do not depend on the file's.
        features=model_columns(frame[sorted(names, key=name_key)]),
        given=frame[names].reset_index(drop=True),
        group=group or block,
        block=block.within(group) if block and group else None,
        time=columns.get("time"),
        left_out=left_out,
        notes=_notes(frame, names, identifiers, roles.get("group")) + ([] if classes else extreme_values(y)),
    )
    return check_enough(data)


def _read_columns(table: Table, roles: dict[str, str], asked: list[str]) -> pd.DataFrame:
    """Columns that are not asked for are read too, since one of them may name the subject."""
    columns = {}
    for name in table.cells:
        try:
            labels_rows = name in (roles.get("group"), roles.get("block"))
            columns[name] = table.text(name) if labels_rows else table.values(name)
            if is_identifier_name(name) and columns[name].dtype == float and columns[name].max() > 2**53:
                columns[name] = table.text(name)  # a float would merge neighbouring identifiers
        except FoldwiseError:
            if name in roles.values() or ((not asked or name in asked) and not is_identifier_name(name)):
                raise
            columns[name] = table.text(name)
    if "time" in roles and types.is_string_dtype(times := columns[roles["time"]].dropna()) and len(times):
        raise FoldwiseError(
            f"--time needs dates or numbers, but '{roles['time']}' holds text such as '{times.iloc[0]}'. "
            "Write dates as 2024-01-31."
        )
    return pd.DataFrame(columns)


def _rows(lines: Iterable[int], reason: str, table: Table) -> Omission:
    return Omission.of("row", reason, [f"{table.row_word} {line}" for line in lines])


def _with_values(
    frame: pd.DataFrame, roles: dict[str, str], table: Table, left_out: list[Omission]
) -> pd.DataFrame:
    """The rows that have a value for each of these roles."""
    for role, name in roles.items():
        if (missing := frame[name].isna()).any():
            left_out.append(_rows(frame.index[missing], f"no {role} in '{name}'", table))
            frame = frame[~missing]
    if len(frame) < MIN_ROWS:
        lost = "".join(f" Left out: {each.what}: {each.reason}." for each in left_out)
        raise FoldwiseError(
            f"{table.name} has too few rows: {len(frame)}, where at least {MIN_ROWS} are needed."
            f"{lost} Add rows."
        )
    return frame


def _feature_names(
    frame: pd.DataFrame, asked: list[str], reasons: dict[str, str], left_out: list[Omission]
) -> list[str]:
    names, unasked, wanted = [], [], set(asked or frame.columns)
    for name, values in frame.items():
        if name not in wanted and name not in reasons:
            unasked.append(f"'{name}'")
        elif reason := reasons.get(name) or _unusable(values):
            left_out.append(Omission(f"column '{name}'", reason))
        else:
            names.append(name)
    if unasked:
        left_out.append(Omission.of("column", "not among the features asked for", unasked))
    if not names:
        causes = (
            "; ".join(f"{each.what}: {each.reason}" for each in left_out[-6:]) or "there is only the target"
        )
        raise FoldwiseError(f"No feature is left ({causes}). Add a column to predict from.")
    return names


def _unusable(values: pd.Series) -> str | None:
    missing = pd.isna(values.array)
    if missing.all():
        return "it is empty"
    if not missing.any() and len(values.unique()) == 1:
        return "it has one value"
    if types.is_string_dtype(values.dtype):
        levels = values.nunique()
        if levels > max(10, values.count() / 2):
            return "free text or an identifier: most of its values occur once"
        if levels > MAX_CATEGORIES:
            return f"it has more than the limit of {MAX_CATEGORIES:,} categories"
    return None


def _notes(
    frame: pd.DataFrame, names: list[str], identifiers: dict[str, Identifier], group: str | None
) -> list[str]:
    notes = []
    if gaps := int(frame[names].isna().to_numpy().sum()):
        notes.append(f"Missing feature values ({gaps:,}) are handled inside each fold's pipeline.")
    for name, each in identifiers.items():
        if each.kind == Kind.PERSON and (group is None or frame.groupby(name)[group].nunique().max() > 1):
            notes.append(
                f"As asked, rows of one '{name}' can be on both sides of a split, so the score does not hold "
                "for a new one."
            )
    return notes
