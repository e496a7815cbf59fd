"""Reading a table of 100,000 rows by 50 columns in each format, with every column typed, beside pandas."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from benchmarks.case import Case, Peer
from foldwise.inputs.tables import read_table

ROWS = 100_000


def _table() -> pd.DataFrame:
    """44 measurements, an identifier, three categories, a date and a target."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(ROWS, 44)).round(4)).add_prefix("x")
    return table.assign(
        subject=[f"S{each:05}" for each in random.integers(0, 8000, ROWS)],
        **{name: random.choice(["north", "south", "east", "west"], ROWS) for name in "abc"},
        seen=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 1500, ROWS), "D"),
        y=random.integers(0, 2, ROWS),
    )


def _answer(columns: Any) -> list[float]:
    return [float(columns[name].sum()) for name in ("x0", "x43", "y")]


def _ours(path: Path) -> list[float]:
    table = read_table(path, column="y")
    return _answer({name: table.values(name) for name in table.cells})


def _case(
    name: str, file: str, write: Callable[..., Any], reader: str, rounds: int = 3, **options: Any
) -> Case:
    def prepare(folder: Path) -> Path:
        if not (path := folder.parent / file).exists():
            write(_table(), path)
        return path

    def theirs(path: Path, _n_jobs: int) -> list[float]:
        return _answer(getattr(pd, reader)(path, **options))

    peer = Peer(f"`pandas.{reader}`", theirs, target=0.5, n_jobs=(1,), tolerance=1e-6)
    return Case(
        f"table-{file.partition('.')[0]}", f"100,000 × 50, {name}", prepare, _ours, (peer,), rounds=rounds
    )


_to_csv = partial(pd.DataFrame.to_csv, index=False)
_GERMAN = {"sep": ";", "decimal": ","}
CASES = [
    _case("CSV", "csv.csv", _to_csv, "read_csv", parse_dates=["seen"]),
    _case(
        "CSV with decimal commas",
        "commas.csv",
        partial(_to_csv, **_GERMAN),
        "read_csv",
        3,
        parse_dates=["seen"],
        **_GERMAN,
    ),
    _case("Parquet", "parquet.parquet", pd.DataFrame.to_parquet, "read_parquet"),
    _case(
        "Excel", "xlsx.xlsx", partial(pd.DataFrame.to_excel, index=False), "read_excel", 1, engine="calamine"
    ),
    _case("SPSS", "spss.sav", pyreadstat.write_sav, "read_spss"),
    _case("Stata", "stata.dta", partial(pd.DataFrame.to_stata, write_index=False, version=118), "read_stata"),
    _case(
        "SAS transport",
        "sas.xpt",
        partial(pyreadstat.write_xport, file_format_version=5),
        "read_sas",
        encoding="utf-8",
    ),
]
