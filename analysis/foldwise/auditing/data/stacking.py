"""A training table and a test table as one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise.auditing.finding import Names
from foldwise.auditing.options import Options
from foldwise.errors import FoldwiseError
from foldwise.inputs.tables import Table
from foldwise.inputs.tables.names import UNNAMED, name_key


def stacked(train: Table, test: Table, options: Options) -> Table:
    """The test rows come last. Their columns may differ in order, letter case and spelling of numbers."""
    known = {name_key(name): name for name in train.cells}
    renamed = {name: name if name in train.cells else known.get(name_key(name), name) for name in test.cells}
    test = replace(test, cells=test.cells.rename(columns=renamed))
    if "target" in options and (target := train.find(str(options["target"]))) not in test.cells:
        raise FoldwiseError(
            f"{test.name} has no column '{target}'. Test rows can be scored only against their target: add "
            f"it, or audit {train.name} alone."
        )
    names = _columns_of_both(train, test, options)
    lines = [*train.cells.index, *(f"{line} of {test.name}" for line in test.cells.index)]
    cells = pd.DataFrame({name: _column(name, train, test) for name in names})
    skipped = {
        reason: [
            *train.skipped.get(reason, ()),
            *(f"{line} of {test.name}" for line in test.skipped.get(reason, ())),
        ]
        for reason in train.skipped | test.skipped
    }
    index = pd.Index(lines, dtype=object)
    codes = {
        name: pd.Series(np.concatenate([numbers, test.codes[name]]), index)
        for name, numbers in train.codes.items()
        if name in test.codes
    }
    notes = list(dict.fromkeys(train.notes + test.notes))
    return replace(train, cells=cells.set_axis(index), skipped=skipped, notes=notes, codes=codes)  # type: ignore[arg-type]


def _columns_of_both(train: Table, test: Table, options: Options) -> list[str]:
    """A column may be on one side alone if it holds the predictions, or would not be used."""
    names = list(dict.fromkeys([*train.cells, *test.cells]))
    spare = {name_key(each) for each in (*options.get("exclude", ()), *options.get("predictions", ()))}
    used = {
        name_key(str(each))
        for each in (*options.get("features", ()), *map(options.get, ("group", "block", "time", "by")))
    }
    lacking = []
    for table in (test, train):
        missing = [
            name
            for name in names
            if name not in table.cells
            and name_key(name) not in spare
            and not UNNAMED.fullmatch(name)
            and ("features" not in options or name_key(name) in used)
        ]
        lacking += [f"{table.name} lacks {Names(missing).text()}"] if missing else []
    if lacking:
        raise FoldwiseError(
            f"The two tables must have the same columns, but {', and '.join(lacking)}. Make them agree, or "
            "name those columns with --exclude."
        )
    return [name for name in names if name_key(name) in spare or (name in train.cells and name in test.cells)]


def _column(name: str, *tables: Table) -> pd.Series:
    """Cells that are written alike are read together, since one file may settle the other's dates."""
    holders = [table for table in tables if name in table.cells]
    parts = [table.cells[name] for table in holders]
    if tables[0].spelling != tables[1].spelling or len({part.dtype for part in parts}) > 1:
        try:
            parts = [table.values(name) for table in holders]
        except FoldwiseError:
            parts = []
        if len({part.dtype.kind for part in parts if part.notna().any()}) != 1:
            parts = [table.text(name) for table in holders]
    if len(holders) == 1:
        empty = parts[0].iloc[:0].reindex(range(sum(len(each.cells) for each in tables) - len(parts[0])))
        parts.insert(holders[0] is tables[0], empty)
    return pd.concat(parts, ignore_index=True)
