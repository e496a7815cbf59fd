"""The order of an audit: settle the design, score honestly, then let each check test that score."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from foldwise.auditing import remedies
from foldwise.auditing.alternatives import across_sessions, alternatives_of
from foldwise.auditing.case import Case
from foldwise.auditing.checks import CHECKS, SETTLING, calibration, no_signal, split_overlap
from foldwise.auditing.data.dataset import Dataset
from foldwise.auditing.design.bench import Bench
from foldwise.auditing.design.effort import Effort
from foldwise.auditing.design.splits import Scheme
from foldwise.auditing.given import GivenCase
from foldwise.auditing.result import Audit
from foldwise.auditing.signals import look_further


# Folds already run side by side, and boosting's own threads would fight over the same cores.
@threadpool_limits.wrap(1, "openmp")  # type: ignore[untyped-decorator]
def examine(data: Dataset, effort: Effort, own: Mapping[str, Any] | None = None, n_jobs: int = -1) -> Audit:
    scheme = Scheme(data.y if data.classifies else None, data.group.codes if data.group else None)
    bench = Bench(data, scheme, own, effort, n_jobs)
    for settle in SETTLING:
        bench = settle(bench)
    further = look_further(Case(bench))
    case, bench = further.case, further.case.bench
    found = (further.amend(check.examine(case)) for check in CHECKS.values())
    findings = [replace(split_overlap.excused(case, each), noun=data.noun) for each in found]
    sessions = across_sessions(case)
    return Audit(
        case=case,
        findings=findings,
        alternatives=alternatives_of(case, findings, sessions),
        sessions=sessions,
        setup=remedies.setup(case),
        notes=[*further.notes, *bench.data.notes, *bench.notes, *case.honest.notes],
    )


def examine_predictions(data: Dataset) -> Audit:
    """Only the checks that need no fit. Time counts only where the user names it."""
    times = data.time.codes if data.time and not data.time.guessed else None
    scheme = Scheme(
        data.y if data.classifies else None, data.group.codes if data.group else None, times=times
    )
    case = GivenCase(split_overlap.measure(Bench(data, scheme, None, Effort(1, 0, 0, np.arange(0), []), 1)))
    case.refuse_if_reversed()
    findings = [split_overlap.examine(case), no_signal.examine_predictions(case), calibration.examine(case)]
    return Audit(case, findings, alternatives=[], sessions=None, setup="", notes=list(data.notes))
