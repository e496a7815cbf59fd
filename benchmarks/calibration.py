"""How often the permutation tests and intervals are wrong, on simulated data whose truth is known.

`python -m benchmarks.calibration` rewrites data/calibration-*.csv, and fails if a null rejects too often.
Data set i of every row has seed i.
"""

import sys
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.linear_model import Ridge
from sklearn.metrics import balanced_accuracy_score, r2_score
from sklearn.naive_bayes import GaussianNB

import foldwise
from foldwise.evaluation.dataset import Array

DATA = Path(__file__).resolve().parents[1] / "data"
DATA_SETS = 400
PERMUTATIONS = 19
LEVEL = 0.05
# Three standard errors above the level, for 400 data sets.
MOST_REJECTED = 0.0825
FEATURES = 8
ROWS = 12
FRESH_GROUPS = 2000
EFFECT = 0.6
WRONG_NULL = "rows, when blocks carry the label"
NULLS = ("rows", "rows within groups", "blocks within groups", "groups", WRONG_NULL)
LABELS = ("row", "block", "group")
TASKS = {"classification": (GaussianNB, balanced_accuracy_score), "regression": (Ridge, r2_score)}


def rejects(null: str, seed: int) -> bool:
    """Twelve groups of two blocks. Groups and blocks shift the features, and the labels mean nothing."""
    random = np.random.default_rng(seed)
    groups, blocks = np.repeat(np.arange(12), ROWS), np.repeat(np.arange(24), ROWS // 2)
    X = random.normal(size=(len(groups), FEATURES))
    if null != "rows":
        X += random.normal(size=(12, FEATURES))[groups]
    if null in ("blocks within groups", WRONG_NULL):
        X += random.normal(size=(24, FEATURES))[blocks]
        y = random.permuted(np.tile([0, 1], (12, 1)), axis=1).ravel()[blocks]
    elif null == "groups":
        y = random.permutation(np.arange(12) % 2)[groups]
    else:
        # Within groups, each has its own share of the classes, which the test must not take for an effect.
        share = 0.5 if null == "rows" else random.uniform(0.2, 0.8, 12)[groups]
        y = (random.random(len(groups)) < share).astype(int)
    test = foldwise.permutation_test(
        GaussianNB(),
        X,
        y,
        groups=None if null == "rows" else groups,
        blocks=blocks if null == "blocks within groups" else None,
        n_permutations=PERMUTATIONS,
        seed=seed,
        n_jobs=1,
    )
    assert test.unit == ("rows within groups" if null == WRONG_NULL else null)
    return test.p_value <= LEVEL


class People:
    """Each has an offset in every feature, and responds to the label with a strength of their own.

    With labels by block, each has one recording of either class, which adds an offset of its own.
    """

    def __init__(self, random: np.random.Generator, count: int, task: str, labels: str, effect: bool) -> None:
        self.random, self.count, self.task, self.labels = random, count, task, labels
        self.offset = random.normal(size=(count, FEATURES))
        self.response = effect * EFFECT * random.normal(1, 0.5, size=(count, 1))
        self.own_label = self._draw(count) if labels == "group" else None
        self.drift = random.normal(size=(count, 2, FEATURES)) if labels == "block" else None

    def _draw(self, count: int) -> Array:
        """Two even classes, or quantities with the same mean and spread."""
        return np.arange(count) % 2 if self.task == "classification" else self.random.normal(0.5, 0.5, count)

    def rows(self, each: int) -> tuple[Array, Array, Array]:
        groups = np.repeat(np.arange(self.count), each)
        y = self._draw(len(groups)) if self.own_label is None else self.own_label[groups]
        noise = self.random.normal(size=(len(groups), FEATURES))
        if self.drift is not None:
            noise += self.drift[groups, y]
        return self.offset[groups] + self.response[groups] * (y[:, None] - 0.5) + noise, y, groups


def study(task: str, n_groups: int, labels: str, effect: bool, seed: int) -> dict[str, float]:
    """One data set's intervals, and how the model fitted on all of it scores on fresh rows."""
    random = np.random.default_rng(seed)
    model, score = TASKS[task]
    people = People(random, n_groups, task, labels, effect)
    X, y, groups = people.rows(ROWS)
    result = foldwise.group_gap(model(), X, y, groups, seed=seed, n_jobs=1)
    fitted = model().fit(X, y)
    on_fresh, on_same = (
        score(truth, fitted.predict(rows))
        for rows, truth, _ in (People(random, FRESH_GROUPS, task, labels, effect).rows(4), people.rows(400))
    )

    intervals = {
        "score": result.grouped.interval(),
        "plain": result.grouped.interval(widened=False),
        "gap": result.interval(),
    }
    ends = {
        f"{name}_{end}": getattr(each, end) for name, each in intervals.items() for end in ("low", "high")
    }
    return ends | {"gap": result.gap, "on_fresh_people": on_fresh, "on_same_people": on_same}


def coverage(studies: pd.DataFrame) -> dict[str, float]:
    """The true score is the fitted model's score on fresh people.

    `flattered` is the share of intervals that lie wholly above it.

    The gap has two truths. `gap_covered` takes the mean gap of all such studies, which is what an interval
    over groups estimates. `gap_covered_fitted` takes how much better this one fitted model does on fresh
    rows of the same people than on fresh people.
    """

    def share(name: str, truth: Any) -> float:
        return float(((studies[f"{name}_low"] <= truth) & (truth <= studies[f"{name}_high"])).mean())

    return {
        "covered": share("score", studies["on_fresh_people"]),
        "covered_plain": share("plain", studies["on_fresh_people"]),
        "flattered": float((studies["score_low"] > studies["on_fresh_people"]).mean()),
        "mean_width": float((studies["score_high"] - studies["score_low"]).mean()),
        "gap_covered": share("gap", studies["gap"].mean()),
        "gap_covered_fitted": share("gap", studies["on_same_people"] - studies["on_fresh_people"]),
    }


def simulate(trial: Any, *settings: Any) -> list[Any]:
    print(trial.__name__, *settings, file=sys.stderr)
    return Parallel(n_jobs=-1)(delayed(trial)(*settings, seed) for seed in range(DATA_SETS))


def main() -> int:
    nulls = pd.DataFrame(
        {"null": null, "data_sets": DATA_SETS, "permutations": PERMUTATIONS}
        | {"rejected": np.mean(simulate(rejects, null))}
        for null in NULLS
    )
    intervals = pd.DataFrame(
        {"task": task, "groups": n_groups, "labels": labels, "effect": effect, "data_sets": DATA_SETS}
        | coverage(pd.DataFrame(simulate(study, task, n_groups, labels, effect)))
        for task, n_groups, labels, effect in product(TASKS, (10, 36), LABELS, (False, True))
        if (task, labels) != ("regression", "block")
    )
    for name, table in {"nulls": nulls, "intervals": intervals}.items():
        table.round(4).to_csv(DATA / f"calibration-{name}.csv", index=False, lineterminator="\n")
        print(table.round(4).to_string(index=False), end="\n\n")
    return int((nulls.loc[nulls["null"] != WRONG_NULL, "rejected"] > MOST_REJECTED).any())


if __name__ == "__main__":
    sys.exit(main())
