"""Whether today's code still gives the stored results: the first data set of every setting is run again."""

import json
from collections.abc import Mapping
from math import isclose, isnan
from pathlib import Path
from typing import Any

import foldwise
from foldwise import FoldwiseError
from foldwise.cache.memory import recall, remembering

Results = dict[str, dict[str, float]]
# Far above what another processor changes, and far below what another formula does.
_TOLERANCE = 1e-6
_CODE = (Path(__file__).parent, Path(foldwise.__file__).parent / "evaluation")


def check(path: Path) -> int:
    """How many settings were compared with the results stored at `path`. Raises if any differs."""
    stored: Results = json.loads(path.read_text("utf-8"))
    sources = [source.read_bytes() for folder in _CODE for source in sorted(folder.glob("*.py"))]
    today = recall(("first data sets", sources), _run_again)
    if changed := [name for name in stored | today if not _same(stored.get(name, {}), today.get(name, {}))]:
        raise FoldwiseError(
            f"Today's code no longer gives the stored simulations in {len(changed)} of {len(stored)} "
            f"settings, such as '{changed[0]}'. Run `python -m benchmarks.calibration` to renew them."
        )
    return len(stored)


def name_of(table: str, setting: Any) -> str:
    return f"{table}: " + ", ".join(f"{key}={value}" for key, value in setting.described.items())


def save(results: Results, path: Path) -> None:
    def short(values: dict[str, float]) -> str:
        return json.dumps(
            {key: None if isnan(each) else float(f"{each:.9g}") for key, each in values.items()}
        )

    lines = (f"{json.dumps(name)}: {short(values)}" for name, values in results.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


def _run_again() -> Results:
    from simulations.tables import TABLES  # slow to import, and not needed while the code is as it was

    with remembering(None):
        return {name_of(name, each): each(0) for name, table in TABLES.items() for each in table.settings}


def _same(stored: Mapping[str, float | None], today: Mapping[str, float]) -> bool:
    return stored.keys() == today.keys() and all(
        isnan(today[key])
        if value is None
        else isclose(value, today[key], rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
        for key, value in stored.items()
    )
