"""Which columns are the target, the group, the block and the time: as said, or as the table shows."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from foldwise.auditing.data import hints
from foldwise.auditing.data.dataset import MIN_GROUPS, Column, Said
from foldwise.auditing.data.levels import Levels
from foldwise.auditing.data.prefixes import shared_prefix
from foldwise.auditing.data.shape import Shape
from foldwise.auditing.data.times import find_time
from foldwise.auditing.data.units import Candidate, Units, find_units, is_row_label
from foldwise.auditing.options import Options
from foldwise.errors import FoldwiseError
from foldwise.inputs.tables import Table
from foldwise.inputs.tables.names import UNNAMED

MOST_OTHER_UNITS = 2


@dataclass
class Roles:
    group: Column | None = None
    block: Column | None = None
    time: Column | None = None
    other_units: list[Column] = field(default_factory=list)
    row_labels: list[str] = field(default_factory=list)
    not_features: dict[str, str] = field(default_factory=dict)
    """By column, the reason."""


def named_roles(table: Table, options: Options) -> dict[str, str]:
    if "target" not in options:
        raise FoldwiseError("Name the column to predict with --target.")
    if "group" in options and options.get("no_group"):
        raise FoldwiseError("--group and --no-group contradict each other. Give only one of them.")
    given = {role: options.get(role) for role in ("target", "group", "block", "time", "fold")}
    roles = {role: table.find(str(name)) for role, name in given.items() if name is not None}
    if len(set(roles.values())) < len(roles):
        raise FoldwiseError(f"One column is given two roles among {', '.join(roles)}. Give each its own.")
    return roles


def find_roles(
    frame: pd.DataFrame, named: dict[str, str], said: Said, classes: pd.Series | None, slipped: list[str]
) -> Roles:
    """`classes` is the target, if it holds classes. `slipped` columns have some text among their numbers."""
    columns = {str(name): Levels.of(values) for name, values in frame.items()}
    columns |= {
        name: Levels.of(pd.to_numeric(frame[name], errors="coerce").astype(float)) for name in slipped
    }
    free = [each for each in columns.values() if each.name not in named.values()]
    roles = Roles(row_labels=[each.name for each in free if _only_tells_rows_apart(each)])
    kept = {name: each for name, each in columns.items() if name not in roles.row_labels}
    shape = Shape(kept, named["target"])
    units = find_units(shape, said=named.get("group"), features=said.features, never=named.get("time"))
    if units.main and "group" not in named and not _can_be_held_out(units, shape, said, classes):
        units = Units(others=[units.main, *units.others])

    if "group" in named:
        roles.group = Column.of(named["group"], frame[named["group"]])
    elif units.main:
        roles.group = _guessed(units.main, frame)
    elif not said.independent:
        texts = (
            shared_prefix(frame[each.name])
            for each in free
            if each.values is None and each.count > 0.9 * len(frame)
        )
        roles.group = next(filter(None, texts), None)
    roles.other_units = [_guessed(each, frame) for each in units.others if each.name != named.get("block")][
        :MOST_OTHER_UNITS
    ]

    if "time" in named:
        roles.time = Column.of(named["time"], frame[named["time"]], ordered=True)
    elif time := find_time(shape, units):
        name = time.column.name
        roles.time = Column.of(name, frame[name], evidence=time.evidence, ordered=True)._replace(
            certainty=time.certainty
        )

    labels = [
        *units.inner,
        *(each for each in units.others if each.is_named and (each.is_sure or (units.main and each.layout))),
    ]
    labels = [each for each in labels if not (roles.time and roles.time.name == each.name)]
    roles.block = _block(frame, named, roles.group, labels)
    roles.not_features = dict.fromkeys(roles.row_labels, "it only tells the rows apart")
    roles.not_features |= {each.name: "it labels units, and does not describe them" for each in labels}
    roles.not_features |= {each.name: "it is the group" for each in filter(None, [roles.group])}
    roles.not_features |= {name: f"it is the {role}" for role, name in named.items()}
    return roles


def _only_tells_rows_apart(column: Levels) -> bool:
    if column.is_years or hints.names_a_time(column.name):
        return False
    # The saved index of joined tables starts again, and so repeats.
    counts_up = column.is_whole and (np.diff(column.codes) == 1).mean() > 0.8
    return is_row_label(column) or bool(counts_up and UNNAMED.fullmatch(column.name))


def _can_be_held_out(units: Units, shape: Shape, said: Said, classes: pd.Series | None) -> bool:
    """One that cannot is only asked about. People are always held out, or the audit says why it cannot."""
    assert units.main
    if said.independent:
        return False
    if hints.names_a_person(units.main.name):
        return True
    labels = {each.name for each in (units.main, *units.inner)}
    if all(each.name in labels for each in shape.others):
        return False
    codes = pd.Series(units.main.column.codes)
    return classes is None or codes.groupby(classes.to_numpy()).nunique().min() >= MIN_GROUPS


def _guessed(unit: Candidate, frame: pd.DataFrame) -> Column:
    column = Column.of(unit.name, frame[unit.name], evidence=unit.evidence or "its values repeat")
    return column._replace(certainty="sure" if unit.is_sure else "possible")


def _block(
    frame: pd.DataFrame, named: dict[str, str], group: Column | None, labels: list[Candidate]
) -> Column | None:
    """As named, or else a session or recording within the group whose rows all have one label."""
    if "block" in named:
        block = Column.of(named["block"], frame[named["block"]])
        return block.within(group) if group else block
    for each in labels if group else ():
        assert group
        block = _guessed(each, frame).within(group)
        one_label = frame[named["target"]].groupby(block.codes).nunique().max() == 1
        if one_label and group.levels < block.levels < len(frame):
            return block
    return None


def likely_group(described: pd.DataFrame, target: str) -> str | None:
    """The unit among columns that describe the rows, such as the metadata of epochs."""
    plain = described.astype(dict.fromkeys(described.select_dtypes(["object", "str", "category"]), "str"))
    shape = Shape({str(name): Levels.of(values) for name, values in plain.items()}, target)
    units = find_units(shape)
    # A person is held out however few there are, so that too few get a message and no flattering score.
    found = units.main or next((each for each in units.others if hints.names_a_person(each.name)), None)
    return found.name if found else None
