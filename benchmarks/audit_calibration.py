"""How often the audit raises a false alarm, and how often it finds a planted leak, by seeded simulation."""

import argparse
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from threadpoolctl import threadpool_limits

from foldwise import cross_predict
from foldwise.auditing.data.table import table_dataset
from foldwise.auditing.design.effort import Effort
from foldwise.auditing.run import examine
from foldwise.inputs.tables import frame_table

LEAKS_AND_ORDER = {"group-leak", "time-leak", "duplicate-rows", "target-leak", "row-order"}
MOST_FALSE_ALARMS = 0.08
LEAST_FOUND = 0.90
GROUPS, ROWS_EACH = 30, 20


def problems(frame: pd.DataFrame) -> set[str]:
    """The default audit, but for the null and the lottery, on which none of these findings depends."""
    data = table_dataset(frame_table(frame, "simulated"), {"target": "y"})
    with threadpool_limits(1):
        result = examine(data, replace(Effort.for_data(data), permutations=1, splits=2), n_jobs=1)
    return {finding.code for finding in result.problems} & LEAKS_AND_ORDER


def clean_table(seed: int) -> pd.DataFrame:
    """Independent rows. Three tables in four have a subject or a date column that means nothing."""
    random = np.random.default_rng([1, seed])
    rows, columns = random.choice([60, 120, 250, 600]), random.choice([3, 8, 20])
    X = random.normal(size=(rows, columns))
    signal = X[:, :3].sum(axis=1) / np.sqrt(3) + random.choice([0, 0.7]) * X[:, 0] * X[:, 1]
    y = random.choice([0, 0.5, 1, 2]) * signal + random.normal(size=rows)
    frame = pd.DataFrame(X).add_prefix("x")
    frame["y"] = [y, y > np.quantile(y, random.choice([0.5, 0.75])), pd.qcut(y, 3, labels=False)][seed % 3]
    if seed % 5 == 0:
        frame["colour"] = random.choice(["red", "green", "blue"], rows)
    if seed % 4 in (1, 3):
        frame["subject"] = random.integers(0, random.choice([10, 30]), rows)
    if seed % 4 in (2, 3):
        frame["date"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 999, rows), "D")
    return frame


def leaky_table(seed: int) -> tuple[pd.DataFrame, float]:
    """Each subject shifts the features and the target. Also the true leak, measured on other rows.

    That is a forest's score on 3,000 new rows of the known subjects, less its score on 3,000 new subjects.
    """
    random = np.random.default_rng([2, seed])
    known = np.repeat(np.arange(GROUPS), ROWS_EACH)
    subject = np.concatenate([known, np.tile(known, 5), GROUPS + np.arange(3000)])
    marks = random.uniform(0.7, 2) * random.normal(size=(subject.max() + 1, 6))[subject]
    own = random.normal(size=(len(subject), 2))
    X = np.hstack([own, marks + random.normal(size=marks.shape)])
    y = own[:, 0] + random.uniform(0.5, 1.5) * random.normal(size=subject.max() + 1)[subject]
    y += 0.7 * random.normal(size=len(y))
    forest = (RandomForestClassifier if seed % 2 else RandomForestRegressor)(50, max_features=0.4)
    y = y > 0 if seed % 2 else y
    train, again, new = np.split(np.arange(len(y)), [len(known), 6 * len(known)])
    seen, unseen = cross_predict(forest, X, y, [(train, again), (train, new)], n_jobs=1).fold_scores()
    return pd.DataFrame(X[train]).add_prefix("x").assign(subject=known, y=y[train]), float(seen - unseen)


def false_alarms(seed: int) -> set[str]:
    return problems(clean_table(seed))


def planted(seed: int) -> tuple[float, bool]:
    frame, leak = leaky_table(seed)
    return leak, leak >= 0.1 and "group-leak" in problems(frame)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200, help="of each kind")
    parser.add_argument("--seed", type=int, default=1000, help="of the first table")
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args()
    run, seeds = Parallel(args.jobs), range(args.seed, args.seed + args.tables)

    leaks = pd.DataFrame(run(delayed(planted)(seed) for seed in seeds), columns=["leak", "found"])
    leaks = leaks[leaks["leak"] >= 0.1]
    print(f"Planted leaks of 0.1 or more: found {leaks['found'].sum()} of {len(leaks)}")
    for size, found in leaks.groupby(pd.cut(leaks["leak"], [0.1, 0.15, 0.2, 0.3, np.inf]))["found"]:
        print(f"  true leak in {size}: {found.sum()} of {len(found)}", flush=True)

    alarms = run(delayed(false_alarms)(seed) for seed in seeds)
    alarmed = sum(map(bool, alarms))
    print(f"Clean tables with a leak or order problem: {alarmed} of {len(alarms)}")
    for code, count in Counter(code for codes in alarms for code in codes).most_common():
        print(f"  {code}: {count}, seeds {[seeds[n] for n, codes in enumerate(alarms) if code in codes]}")
    return int(alarmed > MOST_FALSE_ALARMS * len(alarms) or leaks["found"].mean() < LEAST_FOUND)


if __name__ == "__main__":
    sys.exit(main())
