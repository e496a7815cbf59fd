"""The other metrics of the predictions to report, and their score in each site or subgroup."""

from contextlib import suppress

import numpy as np
import pandas as pd

from foldwise.auditing.case import Case
from foldwise.auditing.data import hints
from foldwise.auditing.data.dataset import FEWEST_PEOPLE, Rows
from foldwise.errors import FoldwiseError
from foldwise.evaluation.intervals import Interval
from foldwise.evaluation.metrics import METRICS

USUAL = (
    "roc_auc",
    "brier",
    "balanced_accuracy",
    "sensitivity",
    "specificity",
    "ppv",
    "npv",
    "r2",
    "mae",
    "rmse",
)
MOST_LEVELS = 50
OTHERS = "All other levels"


def metrics_of(case: Case) -> dict[str, Interval]:
    """The headline's metric first. One that these predictions leave undefined is left out."""
    scored = case.reported
    found = {scored.metric.name: case.score}
    for name in (*USUAL, *(METRICS if case.data.predicted else ())):
        if name not in found and scored.supports(name):
            with suppress(FoldwiseError):
                found[name] = scored.interval(name)
    return found


def subgroups_of(case: Case) -> pd.DataFrame | None:
    """A row for each level. `events` is missing where it, or what it leaves, would count a few people."""
    data, scored = case.data, case.reported
    if data.by is None:
        return None
    rows, (codes, names) = np.unique(scored.rows), (data.by.codes, data.by.names)
    # The rows of one hospital are many people, and those of any other group may be one.
    is_place = data.group is not None and hints.names_a_place(data.group.name)
    units = [data.group, *(each for each in data.other_units if each.certainty == "sure")]
    persons = (each.codes for each in units if each and not hints.names_a_place(each.name))
    people = next(persons, np.arange(data.rows))
    sizes = _people_by(codes, people, rows, len(names))
    shown = [code for code in np.argsort(-sizes, kind="stable")[:MOST_LEVELS] if sizes[code] >= FEWEST_PEOPLE]
    while shown and 0 < len(np.unique(people[rows[~np.isin(codes[rows], shown)]])) < FEWEST_PEOPLE:
        shown.pop()
    pooled = np.where(np.isin(codes, shown), codes, len(names))
    if is_place and pd.Series(data.group and data.group.codes).groupby(pooled).nunique().min() == 1:
        scored = scored.resampling(people)
    table = scored.by(pooled)
    table.loc[table["doubt"].notna(), ["low", "high"]] = np.nan
    if len(data.classes) == 2:
        hidden = _telling_events(table.index.tolist(), pooled, people, rows, data.y)
        table["events"] = table["events"].astype(object).mask(table.index.isin(hidden), None)
    return table.set_axis(pd.Index([(*names, OTHERS)[code] for code in table.index], name=data.by.name))


def _people_by(codes: Rows, people: Rows, rows: Rows, count: int) -> Rows:
    return np.bincount(np.unique(codes[rows] * len(people) + people[rows]) // len(people), minlength=count)


def _telling_events(levels: list[int], codes: Rows, people: Rows, rows: Rows, y: Rows) -> list[int]:
    """The levels whose events are withheld: enough of them that the total does not give any away."""
    sides = np.array([_people_by(codes, people, rows[y[rows] == each], max(levels) + 1) for each in (0, 1)])

    def are_few(some: list[int]) -> bool:
        return any(0 < count < FEWEST_PEOPLE for count in sides[:, some].sum(axis=1))

    hidden = [level for level in levels if are_few([level])]
    others = sorted(set(levels) - set(hidden), key=lambda level: -sides[1, level])
    while others and (len(hidden) == 1 or are_few(hidden)):
        hidden.append(others.pop())
    return hidden
