"""How often the audit raises a false alarm, and how often it finds a planted leak, by seeded simulation."""

import argparse
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import NDArray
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
KINDS = ("Gaussian", "discrete", "correlated", "skewed")
GROUPS, ROWS_EACH = 30, 20


def problems(frame: pd.DataFrame) -> set[str]:
    """The codes of problems, and of questions with a "?". The null and the lottery have no part in them."""
    data = table_dataset(frame_table(frame, "simulated"), {"target": "y"})
    with threadpool_limits(1):
        result = examine(data, replace(Effort.for_data(data), permutations=1, splits=2), n_jobs=1)
    asked = {f"{finding.code}?" for finding in result.questions}
    return {finding.code for finding in result.problems} & LEAKS_AND_ORDER | asked


def features(kind: str, rows: int, columns: int, random: np.random.Generator) -> NDArray[np.float64]:
    X = random.normal(size=(rows, columns))
    if kind in ("correlated", "discrete"):
        X = (X + random.choice([1, 3]) * random.normal(size=(rows, 1))) / 2
    if kind == "discrete":
        return (X * random.choice([0.5, 1, 4], columns)).round()
    return np.exp(X) if kind == "skewed" else X


def clean_table(seed: int, kind: str) -> pd.DataFrame:
    """Independent rows. Three tables in four have a subject or a date column that means nothing."""
    random = np.random.default_rng([1, seed])
    rows, columns = random.choice([60, 120, 250, 600]), random.choice([3, 8, 20])
    X = features(kind, rows, columns, random)
    z = (X - X.mean(axis=0)) / X.std(axis=0).clip(min=1e-9)
    signal = z[:, :3].sum(axis=1) / np.sqrt(3) + random.choice([0, 0.7]) * z[:, 0] * z[:, 1]
    y = random.choice([0, 0.5, 1, 2]) * signal + random.normal(size=rows)
    if seed % 3 == 0 and seed % 2:
        y = np.exp(y / y.std()) if kind == "skewed" else (2 * y).round() if kind == "discrete" else y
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


def false_alarms(seed: int, kind: str) -> set[str]:
    return problems(clean_table(seed, kind))


def planted(seed: int) -> tuple[float, bool]:
    frame, leak = leaky_table(seed)
    return leak, leak >= 0.1 and "group-leak" in problems(frame)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=50, help="of each kind")
    parser.add_argument("--seed", type=int, default=1000, help="of the first table")
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args()
    run, seeds = Parallel(args.jobs), range(args.seed, args.seed + args.tables)

    leaks = pd.DataFrame(run(delayed(planted)(seed) for seed in seeds), columns=["leak", "found"])
    leaks = leaks[leaks["leak"] >= 0.1]
    print(f"Planted leaks of 0.1 or more: found {leaks['found'].sum()} of {len(leaks)}")
    for size, found in leaks.groupby(pd.cut(leaks["leak"], [0.1, 0.15, 0.2, 0.3, np.inf]))["found"]:
        print(f"  true leak in {size}: {found.sum()} of {len(found)}", flush=True)

    falls_short = leaks["found"].mean() < LEAST_FOUND
    for kind in KINDS:
        alarms = run(delayed(false_alarms)(seed, kind) for seed in seeds)
        alarmed, either = sum(bool(each & LEAKS_AND_ORDER) for each in alarms), sum(map(bool, alarms))
        print(
            f"Clean {kind} tables with a problem: {alarmed} of {len(alarms)}; with that or a question: "
            f"{either}"
        )
        for code, count in Counter(code for codes in alarms for code in codes).most_common():
            where = [seeds[place] for place, codes in enumerate(alarms) if code in codes]
            print(f"  {code}: {count}, seeds {where}", flush=True)
        falls_short |= alarmed > MOST_FALSE_ALARMS * len(alarms)
    return int(falls_short)


if __name__ == "__main__":
    sys.exit(main())
