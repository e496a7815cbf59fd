"""How often the tests and intervals are wrong, on simulated data whose truth is known.

`python -m benchmarks.calibration` rewrites data/calibration-*, in about a quarter of an hour of processor
time. It fails if a null rejects too often or an interval covers too seldom. Data set i has seed i.
"""

import sys
from collections.abc import Callable
from typing import Any

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.case import ROOT
from simulations import freshness
from simulations.false_alarms import WRONG_NULL
from simulations.tables import TABLES

DATA = ROOT / "data"
DATA_SETS = 400
# Three standard errors above the level of 5%, for 400 data sets.
MOST_REJECTED = 0.0825
LEAST_COVERED = 0.9


def simulate(setting: Any) -> list[dict[str, float]]:
    print(*setting.described.values(), sep=", ", file=sys.stderr)
    return Parallel(n_jobs=-1)(delayed(setting)(seed) for seed in range(DATA_SETS))


def main(simulate: Callable[[Any], list[dict[str, float]]] = simulate) -> int:
    firsts, written = {}, {}
    for name, (settings, summary) in TABLES.items():
        rows = []
        for setting in settings:
            trials = simulate(setting)
            firsts[freshness.name_of(name, setting)] = trials[0]
            rows += [
                setting.described | {"data_sets": len(trials)} | row for row in summary(pd.DataFrame(trials))
            ]
        written[name] = pd.DataFrame(rows).round(4)
    # All at the end, so that an interrupted run leaves the old results whole.
    for name, table in written.items():
        table.to_csv(DATA / f"calibration-{name}.csv", index=False, lineterminator="\n")
    freshness.save(firsts, DATA / "calibration-first-data-sets.json")

    nulls, intervals = written["nulls"], written["intervals"]
    misses = [
        nulls[(nulls["null"] != WRONG_NULL) & (nulls["rejected"] > MOST_REJECTED)],
        intervals[
            (intervals["interval"] != "not widened")
            & (intervals["held"] < LEAST_COVERED * intervals["given"])
        ],
    ]
    for missed in misses:
        if len(missed):
            print(f"These miss their target:\n{missed.to_string(index=False)}")
    return int(any(len(missed) for missed in misses))


if __name__ == "__main__":
    sys.exit(main())
