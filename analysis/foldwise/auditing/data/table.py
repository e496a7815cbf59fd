"""From a table to a data set: each column gets a role, or is left out for a reason that is given."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from foldwise.auditing.data import hints, own_split
from foldwise.auditing.data.dataset import (
    MIN_ROWS,
    Column,
    Dataset,
    Omission,
    Origin,
    Resampled,
    Rows,
    Said,
    Subgroups,
    at_least_few,
    check_enough,
    model_columns,
)
from foldwise.auditing.data.oversampling import made_rows
from foldwise.auditing.data.predicted import are_quantities, class_named_by, read_predicted
from foldwise.auditing.data.roles import Roles, find_roles, named_roles
from foldwise.auditing.data.scoring import scored_as_asked
from foldwise.auditing.data.targets import extreme_values, label_of, read_target
from foldwise.auditing.options import Options
from foldwise.errors import FoldwiseError
from foldwise.inputs.tables import Table

MAX_CATEGORIES = 1000


def table_dataset(table: Table, options: Options, n_training: int | None = None) -> Dataset:
    """The rows after the first `n_training` came from the user's table of test rows."""
    whole, kept = _dataset(table, options, n_training)
    if whole.predicted or (made := made_rows(whole)) is None:
        return whole
    try:
        data, _ = _dataset(table, options, n_training, without=kept[made.rows])
    except FoldwiseError as error:
        raise FoldwiseError(
            f"{table.name} seems to have been oversampled, and cannot be audited without the "
            f"{made.rows.sum():,} rows that this made. {error}"
        ) from error
    is_tested = bool(whole.own_split and whole.own_split.tested(whole.rows)[made.rows].any())
    return replace(data, resampled=Resampled(whole, made.are_copies, made.is_complete, is_tested))


def _dataset(
    table: Table, options: Options, n_training: int | None, without: Rows | None = None
) -> tuple[Dataset, Rows]:
    """The data set, and the places of its rows in the table."""
    named = named_roles(table, options)
    said, target = _said(table, options, named["target"]), named["target"]
    left_out = [_rows(lines, reason, table) for reason, lines in table.skipped.items()]
    quantities = [named.get("time"), target if options.get("task") == "regression" else None]
    frame, unreadable = _read_columns(table, named, quantities)
    if without is not None:
        left_out.append(_rows(frame.index[without], "made by oversampling", table))
        frame = frame.drop(frame.index[without])
    frame = _with_values(frame, named, table, left_out)
    kept, frame = table.cells.index.get_indexer(frame.index), frame.reset_index(drop=True)

    outputs = _prediction_columns(table, options, named, unreadable)
    is_quantity = bool(outputs) and are_quantities(frame[outputs], frame[target])
    task, task_reason, y, classes = read_target(
        target,
        frame[target],
        options.get("task", "regression" if is_quantity else None),
        table.codes[target].to_numpy(dtype=float)[kept] if target in table.codes else None,
    )
    taken = {*named.values(), *said.features, *said.trusted, *outputs}
    splitting = [name for name in frame if name not in taken and own_split.looks_like_a_split(frame[name])]
    described = frame.drop(columns=[*outputs, *splitting, *filter(None, [named.get("fold")])])
    slipped = [name for name in unreadable if name in described]
    roles = find_roles(described, named, said, frame[target] if classes else None, slipped)
    roles.not_features |= dict.fromkeys(splitting, "it looks like a split into training and test rows")
    for name, error in unreadable.items():
        if name in said.features or not (
            outputs or said.features or name in said.excluded or name in roles.not_features
        ):
            raise error
    names = [] if outputs else _feature_names(frame.drop(columns=target), said, roles.not_features, left_out)
    data = Dataset(
        source="table",
        target=target,
        task=task,
        task_reason="its predictions fall between its values"
        if is_quantity and "task" not in options
        else task_reason,
        y=y,
        classes=classes,
        features=model_columns(frame[names]),
        given=frame[names],
        group=roles.group or roles.block,
        block=roles.group and roles.block,
        time=roles.time,
        other_units=tuple(roles.other_units),
        said=said,
        by=_subgroups(frame[table.find(options["by"])], target) if "by" in options else None,
        origin=Origin(frame, options, tuple(roles.row_labels), _day_first(table, roles)),
        left_out=left_out,
        notes=_notes(frame, names, roles) + ([] if classes else extreme_values(y)),
        private_notes=list(table.notes),
    )
    # The 0 of "pred_0" may well number a model, so only a class that is a word can be named by a column.
    is_named = len(outputs) == 1 and frame[target].dtype != float and frame[outputs[0]].dtype == float
    event = class_named_by(outputs[0], classes) if is_named else None
    data = scored_as_asked(check_enough(data), options, event)
    if outputs:
        data = replace(data, predicted=read_predicted(frame[outputs], data))

    if n_training is not None:
        split = own_split.from_test_rows(kept >= n_training)
    elif "fold" in named:
        split = own_split.from_column(frame[named["fold"]])
    elif "cv" in options:
        groups = _as_sorted_by_numpy(frame[data.group.name], data.group) if data.group else None
        split = own_split.from_cv(options["cv"], data, groups, kept, len(table.cells))
    else:
        guesses = (
            own_split.guessed_from(frame[name], data) for name in splitting if name not in said.excluded
        )
        return _noting_missing(replace(data, own_split=next(filter(None, guesses), None)), table, kept), kept
    return _noting_missing(own_split.with_split(data, split), table, kept), kept


def _prediction_columns(
    table: Table, options: Options, named: dict[str, str], unreadable: dict[str, FoldwiseError]
) -> list[str]:
    names = list(map(table.find, options.get("predictions", ())))
    for name in names:
        if name in unreadable:
            raise unreadable[name]
        if name in named.values() or names.count(name) > 1:
            raise FoldwiseError(f"'{name}' is given two roles, one of them in --predictions. Give it one.")
    return names


def _noting_missing(data: Dataset, table: Table, kept: Rows) -> Dataset:
    """Training rows need no prediction. Test rows with none are left out of the score."""
    if data.predicted is None:
        return data
    tested = data.own_split.tested(data.rows) if data.own_split else np.ones(data.rows, dtype=bool)
    if (missing := tested & ~data.predicted.made).any():
        if len(np.unique(data.y[tested & ~missing])) < max(2, len(data.classes)):
            raise FoldwiseError("Too few of the test rows have a prediction to score. Fill in the others.")
        data.left_out.append(_rows(table.cells.index[kept[missing]], "no prediction", table))
    return data


def _subgroups(values: pd.Series, target: str) -> Subgroups:
    if values.name == target:
        raise FoldwiseError(f"'{target}' is the target. Give --by a column such as the site or the sex.")
    codes, levels = pd.factorize(values, sort=True)
    names = (*(label_of(level).removesuffix(" 00:00:00") for level in levels), "No value")
    return Subgroups(str(values.name), np.where(codes < 0, len(levels), codes), names)


def _as_sorted_by_numpy(values: pd.Series, group: Column) -> Any:
    """scikit-learn's splitters deal groups in sorted order, and numbers sort otherwise than their text."""
    if group.start_of or values.isna().any():
        return group.codes
    numbers = pd.to_numeric(values, errors="coerce")
    return numbers if numbers.nunique() == group.levels else values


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
