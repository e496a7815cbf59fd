"""The other scores that a user might mean."""

from typing import get_args

import numpy as np
import pandas as pd

from foldwise.auditing.case import Case
from foldwise.auditing.design.splits import FOLDS, Scheme
from foldwise.auditing.finding import Alternative, Finding, Question, Sentence
from foldwise.evaluation.predictions import Predictions

MOST = 4


def alternatives_of(case: Case, findings: list[Finding], sessions: Predictions | None) -> list[Alternative]:
    found = [_random_split(case)] if case.scheme.name != "random" else []
    if sessions and case.data.session:
        words = Sentence("new sessions of known people")
        found.append(Alternative("groups", (case.data.session.name,), words, sessions.interval()))
    found += [each for finding in findings for each in finding.alternatives]
    # A feature that is in question always has its score shown.
    kept = sorted(found, key=lambda each: (each.minor, each.question not in ("with", "without")))[:MOST]
    return sorted(kept, key=lambda each: get_args(Question).index(each.question))


def _random_split(case: Case) -> Alternative:
    group, time = case.data.group, case.data.time if case.scheme.times is not None else None
    words = "more rows" + " of known '{group}'" * bool(group) + " from the same period" * bool(time)
    if not (group or time):
        words = "rows that may repeat known ones"
    sentence = Sentence(f"{words} (a random split)", {"group": group.name} if group else {})
    columns = tuple(each.name for each in (group, time) if each)
    return Alternative("rows", columns, sentence, case.random.resampling(groups=case.scheme.units).interval())


def across_sessions(case: Case) -> Predictions | None:
    """New sessions of people who are known: easier than new people, harder than new rows."""
    session, group = case.data.session, case.data.group
    if session is None or group is None or session.levels == group.levels:
        return None
    # Each person's sessions are dealt round the folds, so the others are always in training.
    nth = pd.Series(session.codes).groupby(group.codes).rank(method="dense").to_numpy(dtype=int)
    fold = (nth + group.codes) % min(FOLDS, session.levels)
    splits = [(np.flatnonzero(fold != each), np.flatnonzero(fold == each)) for each in np.unique(fold)]
    held_out = case.bench.predict(case.chosen, Scheme(case.scheme.classes, session.codes), splits)
    # The interval resamples people, since one person's sessions are not independent.
    return held_out.resampling(groups=group.codes)
