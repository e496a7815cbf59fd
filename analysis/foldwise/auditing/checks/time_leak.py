"""time-leak: what a random split gains from training on the future."""

from dataclasses import dataclass, replace

import numpy as np

from foldwise.auditing import remedies
from foldwise.auditing.case import Case
from foldwise.auditing.checks import leaks
from foldwise.auditing.design.bench import Bench
from foldwise.auditing.design.splits import Scheme
from foldwise.auditing.finding import Alternative, Check, Finding, Sentence, not_applicable
from foldwise.errors import FoldwiseError
from foldwise.evaluation.gap import Gap, time_gap

CODE = "time-leak"


@dataclass(frozen=True)
class _Measured:
    gap: Gap
    model: str
    later: Scheme


def go_forward(bench: Bench) -> Bench:
    """Splits go forward in a time that the user names, that the table drifts with, or that leaks."""
    time, data = bench.data.time, bench.data
    if time is None:
        return bench
    # Times within units raise the question of forecasting for the units that are known.
    groups = None if time.certainty == "possible" else bench.scheme.groups
    later = replace(bench.scheme, groups=groups, times=time.codes)
    if obstacle := _obstacle(bench, later):
        if not time.guessed:
            raise FoldwiseError(
                f"Splits cannot go forward in '{time.name}', as {obstacle}. Leave out --time."
            )
        return bench.noting(CODE, obstacle)
    model = bench.compare().best
    gap = time_gap(
        bench.models[model],
        bench.X,
        data.y,
        time.codes,
        groups,
        copies=later.copies,
        metric=data.metric,
        n_jobs=bench.n_jobs,
    )
    easy, hard = (replace(data.at_threshold(side), metric=gap.metric) for side in (gap.easy, gap.hard))
    gap = Gap(easy, hard)
    bench = bench.noting(CODE, _Measured(gap, model, later))
    forward = time.certainty == "sure" or (time.certainty == "likely" and leaks.is_real(gap))
    return replace(bench, scheme=later) if forward else bench


def examine(case: Case) -> Finding:
    time, group, measured = case.data.time, case.data.group, case.bench.settled.get(CODE)
    if time is None:
        advice = "If the model will predict the future, name one with --time."
        return not_applicable(CODE, "No column gives the time.", advice)
    if not isinstance(measured, _Measured):
        return not_applicable(CODE, f"Splits cannot go forward in '{{time}}', as {measured}.", time=time.name)
    gap = measured.gap
    sentence = Sentence(
        "Compared with training only on rows that are earlier in '{time}', training on as many rows from any "
        "time improves the score of the model '{model}' by {gap}.",
        {
            "time": time.name,
            "model": measured.model,
            "easy": gap.easy_score,
            "hard": gap.hard_score,
            "gap": gap.interval(),
        },
    ) + leaks.verdict(gap, "A random split rewards knowing the future.")
    sentence += leaks.other_model(case, measured.model)
    figures = {"time_gap": leaks.figure(case, gap, "Trained on any time", "Trained on the past")}
    finding = Finding(CODE, "ok", sentence, gap.interval(), figures=figures)
    if case.scheme.times is not None:
        return (
            replace(finding, outcome="problem", remedy=remedies.honest_split(case))
            if leaks.is_real(gap)
            else finding
        )

    words, facts = "rows later in '{time}'", {"time": time.name}
    if group:
        words += f", from {'known' if measured.later.groups is None else 'new'} '{{group}}'"
        facts["group"] = group.name
    score = gap.hard.resampling(groups=group.codes, times=time.codes) if group else gap.hard
    finding = replace(
        finding,
        alternatives=(
            Alternative(
                "later", (time.name,), Sentence(words, facts), score.interval(), not leaks.is_real(gap)
            ),
        ),
    )
    if not leaks.is_real(gap):
        return finding
    return replace(
        finding,
        outcome="check",
        sentence=sentence + "Will the model be used on later values of '{time}' than it was trained on?",
        advice="If so, name it with --time"
        + ", and pass --no-group if the groups stay the same." * bool(group)
        + "." * (not group),
        condition=Sentence("'{time}' stays within its known range", facts),
        remedy=remedies.honest_split(case, measured.later),
    )


def _obstacle(bench: Bench, later: Scheme) -> str | None:
    try:
        forward = bench.splits(later)
    except FoldwiseError:
        forward = []
    if len(forward) < 2:
        return "there are too few distinct times"
    y, tested = bench.data.y, np.concatenate([test for _, test in forward])
    if not bench.data.classifies:
        return None if np.ptp(y[tested]) else "the later rows all have the same target"
    for code in range(len(bench.data.classes)):
        periods = sum(bool((y[test] == code).any()) for _, test in forward)
        if periods < 2 or bench.data.people_in(tested[y[tested] == code]) < 2:
            return "a class occurs in too few of the later periods to be scored"
    return None


CHECK = Check(
    CODE,
    examine,
    measure="Gain from training on the future",
    headings={
        "problem": "A random split borrows from the future",
        "check": "Will the model be asked about later times?",
        "ok": "No clear leak from the future",
    },
    background=(
        "Where things drift, a row's neighbours in time say much about it. A random split trains on the "
        "neighbours on both sides, but a model in use has only the past."
    ),
    captions={
        "time_gap": f"One model on the same test rows, with the same number of training rows. {leaks.CAPTION}"
    },
)
