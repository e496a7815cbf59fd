"""The order of an audit: find what must stay together, then score honestly, then test that score."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from foldwise.auditing.checks.duplicate_rows import duplicate_rows, find_copies
from foldwise.auditing.checks.group_leak import group_leak
from foldwise.auditing.checks.model_choice import model_choice
from foldwise.auditing.checks.no_signal import no_signal, null_test
from foldwise.auditing.checks.row_order import row_order
from foldwise.auditing.checks.split_lottery import lottery
from foldwise.auditing.checks.target_leak import target_leak
from foldwise.auditing.checks.time_leak import time_leak
from foldwise.auditing.data.dataset import Dataset, Omission, Rows
from foldwise.auditing.design import ladder
from foldwise.auditing.design.bench import Bench
from foldwise.auditing.design.effort import Effort
from foldwise.auditing.design.own_models import accepting_the_table
from foldwise.auditing.design.selection import select
from foldwise.auditing.design.splits import FOLDS, Scheme
from foldwise.auditing.result import Audit
from foldwise.evaluation.predictions import Predictions, cross_predict


# Folds already run side by side, and boosting's own threads would fight over the same cores.
@threadpool_limits.wrap(1, "openmp")  # type: ignore[untyped-decorator]
def examine(
    data: Dataset,
    effort: Effort,
    own: Mapping[str, Any] | None = None,
    trusted: Sequence[str] = (),
    n_jobs: int = -1,
) -> Audit:
    copies = find_copies(data)
    scheme = _keeping_together(data, copies)
    giveaway, suspects = target_leak(data, scheme, effort.sample, trusted, n_jobs)
    if suspects:
        dropped = [Omission(f"column '{name}'", "it gives the target away") for name in suspects]
        data = replace(data.without(suspects), left_out=data.left_out + dropped)
    models, notes = _models(data, own, scheme)
    bench = Bench(data, models, own is not None, effort, n_jobs)

    together = bench.compare(bench.splits(scheme), scheme.units)
    random = together
    if scheme.units is not None:
        # As many folds as there are with groups, so that both train on as many rows.
        n_folds = min(FOLDS, len(np.unique(scheme.units)))
        random = bench.compare(scheme.random.cut(bench.rows, n_folds, effort.repeats))
    # Leaks are measured with the model that gains the most from them: the best under a random split.
    duplicates = duplicate_rows(bench, scheme, copies, random.best)
    time = time_leak(bench, scheme, together.best)
    forward = data.time and (not data.time.guessed or time.outcome == "problem")
    if data.time and forward:
        scheme = replace(scheme, times=data.time.codes)
        notes.append(
            "If rows close in time resemble each other, the interval and the p-value are too confident."
        )
    selection = select(
        bench, scheme, bench.compare(bench.splits(scheme), scheme.units) if forward else together
    )
    honest = selection.nested
    grouped = together.predictions[together.chosen] if forward else honest

    guess = cross_predict(
        ladder.baseline(data), np.zeros((data.rows, 1)), data.y, honest.splits, groups=scheme.units
    )
    null = null_test(bench, scheme)
    findings = [
        group_leak(data, random, together, grouped),
        time,
        duplicates,
        giveaway,
        row_order(bench, scheme),
        lottery(bench, scheme),
        no_signal(bench, null, honest.interval()),
        model_choice(bench, selection, guess),
    ]
    return Audit(
        data=data,
        scheme=scheme,
        random_comparison=random,
        selection=selection,
        baseline=guess,
        sessions=_across_sessions(bench, selection.comparison.chosen),
        null=null,
        linear_model=bench.linear[0],
        findings=findings,
        notes=[*data.notes, *notes, *effort.notes],
    )


def _keeping_together(data: Dataset, copies: Rows | None) -> Scheme:
    classes = data.y if data.classifies else None
    return Scheme(classes, data.group.codes, copies) if data.group else Scheme(classes, copies)


def _models(data: Dataset, own: Mapping[str, Any] | None, scheme: Scheme) -> tuple[dict[str, Any], list[str]]:
    if own is None:
        return ladder.default_models(data)
    trial = scheme.cut(np.arange(data.rows))[0]
    adapted = {name: accepting_the_table(name, model, data, trial) for name, model in own.items()}
    return {name: model for name, (model, _) in adapted.items()}, [
        n for _, notes in adapted.values() for n in notes
    ]


def _across_sessions(bench: Bench, model: str) -> Predictions | None:
    """New sessions of people who are known: easier than new people, harder than new rows."""
    session, group = bench.data.session, bench.data.group
    if session is None or group is None or session.levels == group.levels:
        return None
    # Each person's sessions are dealt round the folds, so the others are always in training.
    nth = pd.Series(session.codes).groupby(group.codes).rank(method="dense").to_numpy(dtype=int)
    fold = (nth + group.codes) % min(FOLDS, session.levels)
    splits = [(np.flatnonzero(fold != each), np.flatnonzero(fold == each)) for each in np.unique(fold)]
    held_out = bench.predict(model, splits, session.codes)
    # The interval resamples people, since one person's sessions are not independent.
    return replace(
        held_out, data=replace(held_out.data, groups=group.codes, group_names=np.arange(group.levels))
    )
