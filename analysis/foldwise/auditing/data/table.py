"""From a table to a data set: each column gets a role, or is left out for a reason that is given."""

from collections.abc import Iterable

import pandas as pd
from pandas.api import types

from foldwise.auditing.data import hints
from foldwise.auditing.data.dataset import (
    MIN_ROWS,
    Dataset,
    Omission,
    Origin,
    Said,
    at_least_few,
    check_enough,
    model_columns,
)
from foldwise.auditing.data.roles import Roles, find_roles, named_roles
from foldwise.auditing.data.targets import extreme_values, read_target
from foldwise.auditing.options import Options
from foldwise.errors import FoldwiseError
from foldwise.inputs.tables import Table

MAX_CATEGORIES = 1000


def table_dataset(table: Table, options: Options) -> Dataset:
    named = named_roles(table, options)
    said, target = _said(table, options, named["target"]), named["target"]
    left_out = [_rows(lines, reason, table) for reason, lines in table.skipped.items()]
    quantities = [named.get("time"), target if options.get("task") == "regression" else None]
    frame, unreadable = _read_columns(table, named, quantities)
    frame = _with_values(frame, named, table, left_out).reset_index(drop=True)
    task, task_reason, y, classes = read_target(target, frame[target], options.get("task"))
    roles = find_roles(frame, named, said, frame[target] if classes else None, list(unreadable))
    for name, error in unreadable.items():
        if name in said.features or not (
            said.features or name in said.excluded or name in roles.not_features
        ):
            raise error
    names = _feature_names(frame.drop(columns=target), said, roles.not_features, left_out)
    data = Dataset(
        source="table",
        target=target,
        task=task,
        task_reason=task_reason,
        y=y,
        classes=classes,
        features=model_columns(frame[names]),
        given=frame[names],
        group=roles.group or roles.block,
        block=roles.group and roles.block,
        time=roles.time,
        other_units=tuple(roles.other_units),
        said=said,
        origin=Origin(frame, options, tuple(roles.row_labels), _day_first(table, roles)),
        left_out=left_out,
        notes=_notes(frame, names, roles) + ([] if classes else extreme_values(y)),
        private_notes=list(table.notes),
    )
    return check_enough(data)


def _said(table: Table, options: Options, target: str) -> Said:
    features, excluded, trusted = (
        tuple(map(table.find, names))
        for names in (options.get("features", ()), options.get("exclude", ()), options.get("trust", ()))
    )
    if target in (*features, *excluded):
        raise FoldwiseError(f"'{target}' is the target. Take it out of --features and --exclude.")
    if both := [name for name in excluded if name in (*features, *trusted)]:
        raise FoldwiseError(
            f"'{both[0]}' is both excluded and asked for as a feature. Choose one of the two."
        )
    return Said(features, excluded, trusted, options.get("no_group", False))


def _read_columns(
    table: Table, roles: dict[str, str], quantities: list[str | None]
) -> tuple[pd.DataFrame, dict[str, FoldwiseError]]:
    """A column with a slip is read as text, since 136A is a fine name for a family. Its error is kept."""
    columns, unreadable = {}, {}
    for name in table.cells:
        try:
            labels_rows = name in (roles.get("group"), roles.get("block"))
            read = table.text if labels_rows else table.quantity if name in quantities else table.values
            columns[name] = values = read(name)
            if values.dtype == float and hints.names_a_label(name) and values.max() > 2**53:
                columns[name] = table.text(name)  # A float would merge neighbouring identifiers.
        except FoldwiseError as error:
            if name in roles.values():
                raise
            columns[name] = table.text(name)
            if not hints.names_a_label(name):
                unreadable[name] = error
    if "time" in roles and types.is_string_dtype(times := columns[roles["time"]].dropna()) and len(times):
        raise FoldwiseError(
            f"--time needs dates or numbers, but '{roles['time']}' holds text such as '{times.iloc[0]}'. "
            "Write dates as 2024-01-31."
        )
    return pd.DataFrame(columns), unreadable


def _day_first(table: Table, roles: Roles) -> bool:
    if not roles.time or not types.is_string_dtype(cells := table.cells[roles.time.name]):
        return False
    if not types.is_datetime64_any_dtype(dates := table.values(roles.time.name)):
        return False
    leading = pd.to_numeric(cells.str.extract(r"^\s*(\d+)", expand=False))
    return bool((leading == dates.dt.day)[dates.notna()].all())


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
    frame: pd.DataFrame, said: Said, reasons: dict[str, str], left_out: list[Omission]
) -> list[str]:
    names, unasked = [], []
    wanted = {*said.features, *said.trusted}
    reasons = reasons | dict.fromkeys(said.excluded, "it was excluded")
    for name, values in frame.items():
        if said.features and name not in wanted and name not in reasons:
            unasked.append(f"'{name}'")
        elif (
            reason := _unusable(values)
            if name in wanted
            else reasons.get(name) or _unusable(values) or _too_varied(values)
        ):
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
    return "it has one value" if not missing.any() and len(values.unique()) == 1 else None


def _too_varied(values: pd.Series) -> str | None:
    levels = values.nunique() if types.is_string_dtype(values.dtype) else 0
    if levels > max(10, values.count() / 2):
        return "it is free text or an identifier, as most of its values occur once"
    return f"it has more than the limit of {MAX_CATEGORIES:,} categories" if levels > MAX_CATEGORIES else None


def _notes(frame: pd.DataFrame, names: list[str], roles: Roles) -> list[str]:
    notes = []
    if frame[names].isna().to_numpy().any():
        notes.append("Missing values of features are filled in from each fold's own training rows.")
    for column, treated in (
        (roles.group, "each counts as a group"),
        (roles.time, "they count as the earliest"),
    ):
        if column and column.name in frame and (empty := int(frame[column.name].isna().sum())):
            notes.append(
                f"'{column.name}' is empty in {at_least_few(empty)} rows. They are kept, and {treated}."
            )
    return notes
