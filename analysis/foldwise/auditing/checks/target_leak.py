"""target-leak: features that may give the target away."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from foldwise.auditing import remedies
from foldwise.auditing.case import Case
from foldwise.auditing.checks import leaks
from foldwise.auditing.data.dataset import Dataset, Omission
from foldwise.auditing.design.bench import Bench
from foldwise.auditing.design.giveaways import Suspects, find_suspects
from foldwise.auditing.design.screening import Screen
from foldwise.auditing.finding import Alternative, Check, Finding, Names, Sentence, not_applicable
from foldwise.auditing.output import charts
from foldwise.evaluation.dataset import labelled
from foldwise.evaluation.intervals import Interval
from foldwise.evaluation.metrics import metric_for
from foldwise.evaluation.scorers import Scorer
from foldwise.evaluation.sums import HitRate
from foldwise.inputs.tables.names import UNNAMED

CODE = "target-leak"
CHARGES = {
    "copy": "The target and {names} match so exactly that one seems made from the other.",
    "near copy": "The target can almost be read off {names}, and the other features come nowhere near that.",
    "follow-up": (
        "{names} looks like a follow-up time, since it starts near zero and is short where the event "
        "happened. Such a time is known only afterwards."
    ),
    "carrier": (
        "What the model can predict rests on {names}. That can be real, or a sign of something recorded "
        "afterwards."
    ),
}


@dataclass(frozen=True)
class _Screened:
    strongest: str
    alone: Interval
    suspects: list[Suspects]


def set_aside(bench: Bench) -> Bench:
    """The rest of the audit goes without the likeliest giveaways, unless the user asked for them."""
    data = bench.data
    if data.source != "table":
        return bench
    screen = Screen(bench)
    strongest = next(iter(screen.alone))
    suspects = [
        replace(each, leave_out=each.leave_out and not set(each.names) & set(data.said.features))
        for each in find_suspects(screen)
    ]
    bench = bench.noting(CODE, _Screened(strongest, _alone(screen, strongest), suspects))
    if not (dropped := [name for each in suspects if each.leave_out for name in each.names]):
        return bench
    omitted = [Omission(f"column '{name}'", "it may give the target away") for name in dropped]
    data = replace(data.without(dropped), left_out=data.left_out + omitted)
    return bench.with_data(data).noting("dropped", dropped)


def _may_be_one_sided(data: Dataset) -> bool:
    """A metric such as specificity can be high or low whatever a feature knows."""
    metric = metric_for(labelled(None, data.y, data.classifies), data.metric)
    return data.classifies and isinstance(metric, HitRate | Scorer)


def _alone(screen: Screen, name: str) -> Interval:
    """The screen has a metric of its own, so another needs another fit."""
    data = screen.bench.data
    if data.asked_metric is None or _may_be_one_sided(data):
        return screen.alone[name].interval()
    bench = replace(screen.bench.with_data(replace(data, features=data.features[[name]])), own=None)
    comparison = bench.compare(splits=screen.splits)
    return comparison.predictions[comparison.best].interval()


def examine(case: Case) -> Finding:
    data, screened = case.data, case.bench.settled.get(CODE)
    if screened is None:
        return not_applicable(
            CODE, "The features are measured from the signal, so none is a copy of the label."
        )
    facts = {"feature": screened.strongest, "alone": screened.alone}
    if data.features.shape[1] == 1 and screened.strongest in data.features:
        sentence = Sentence("The only feature in use is '{feature}'.", facts)
    elif data.metric != "balanced_accuracy" and _may_be_one_sided(data):
        words = "The strongest feature, '{feature}', has a balanced accuracy of {alone} by itself."
        sentence = Sentence(words, facts)
    else:
        sentence = Sentence("The strongest feature, '{feature}', scores {alone} by itself.", facts)
    if data.said.trusted:
        words = "The audit was told that {trusted} can be known before the target, and did not question that."
        sentence += Sentence(words, {"trusted": Names(data.said.trusted)})
    finding = Finding(CODE, "ok", sentence, screened.alone, alternatives=_with_row_labels(case))
    if not screened.suspects:
        return replace(
            finding,
            sentence=sentence + f"No {'other ' * bool(data.said.trusted)}feature gives the target away.",
        )

    scores = {"The features in use": case.interval}
    for place, each in enumerate(screened.suspects):
        key = ("suspects", "more_suspects")[place]
        names = {key: Names(each.names)}
        said = Sentence(CHARGES[each.kind].replace("{names}", f"{{{key}}}"), names)
        if each.leave_out:
            said += f"The score to report goes without {{{key}}}."
        else:
            finding = replace(finding, condition=Sentence(f"{{{key}}} can be known before the target", names))
        if alternative := _other_answer(case, each):
            finding = replace(finding, alternatives=(*finding.alternatives, alternative))
            scores[
                ("With" if each.leave_out else "Without")
                + (" what is in question", " what else is in question")[place]
            ] = alternative.score
        finding = replace(finding, sentence=finding.sentence + said)
    is_problem = any(each.kind in ("copy", "near copy") for each in screened.suspects)
    question = "" if is_problem else "Would that be known at the moment when a prediction is needed?"
    return replace(
        finding,
        outcome="problem" if is_problem else "check",
        sentence=finding.sentence + question,
        advice="Name a feature that is known in time with --trust, and one that is not with --exclude.",
        remedy=_remedy(case, screened.suspects),
        figures={"target_gap": partial(charts.gap, case.scale, scores, "The features in use")}
        if len(scores) > 1
        else {},
    )


def _remedy(case: Case, suspects: list[Suspects]) -> str:
    if "dropped" in case.bench.settled:
        return remedies.honest_split(case)
    return f"X = X.drop(columns={remedies.literal([name for each in suspects for name in each.names])})"


def _other_answer(case: Case, suspects: Suspects) -> Alternative | None:
    names, facts = suspects.names, {"names": Names(suspects.names)}
    if suspects.leave_out:
        score = case.with_other_features(case.data.with_columns(names)).interval()
        return Alternative("with", tuple(names), Sentence("with {names} among the features", facts), score)
    if len(names) == case.data.features.shape[1]:
        return None
    score = case.with_other_features(case.data.without(names)).interval()
    return Alternative("without", tuple(names), Sentence("without {names}", facts), score)


def _with_row_labels(case: Case) -> tuple[Alternative, ...]:
    """What was taken for a row number may be a real count, which matters if it goes with the target."""
    data = case.data
    if not data.origin or data.said.features or case.bench.own:
        return ()
    target, least = pd.Series(data.y), max(0.3, 4 / np.sqrt(data.rows))
    names = [
        name
        for name in data.origin.row_labels
        if name not in (*data.features, *data.said.excluded)
        and not UNNAMED.fullmatch(name)
        and (data.origin.table[name].diff() == 1).mean() < 0.8  # It is no more than the order of the file.
        and abs(data.origin.table[name].corr(target)) >= least
    ]
    if not names:
        return ()
    words = Sentence("with {names}, which seems only to number the rows", {"names": Names(names)})
    score = case.with_other_features(data.with_columns(names)).interval()
    return (Alternative("with", tuple(names), words, score, minor=True),)


CHECK = Check(
    CODE,
    examine,
    measure="Score of the strongest feature alone",
    headings={
        "problem": "A feature gives the target away",
        "check": "Is every feature known in time?",
        "ok": "No feature gives the target away",
    },
    background=(
        "A column that is filled in after the outcome is known predicts it very well, but is not there "
        "when a prediction is needed. We scored the most telling features one at a time, and then the "
        "strong ones together."
    ),
    captions={"target_gap": f"The score with and without the features in question. {leaks.CAPTION}"},
)
