"""split-overlap: what the user's own split has on both sides, and what that adds to its score."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from foldwise.auditing import remedies
from foldwise.auditing.case import OVERLAP, Case
from foldwise.auditing.checks import duplicate_rows, group_leak, leaks, row_order, time_leak
from foldwise.auditing.data import hints
from foldwise.auditing.data.dataset import FEWEST_PEOPLE, Dataset, at_least_few
from foldwise.auditing.design.bench import Bench
from foldwise.auditing.design.overlap import MOST_ROWS_SEARCHED, Flaw, Mask, Overlap, overlap_of
from foldwise.auditing.finding import Alternative, Check, Fact, Finding, Names, Sentence, not_applicable
from foldwise.auditing.output import charts
from foldwise.errors import FoldwiseError
from foldwise.evaluation.gap import Gap
from foldwise.evaluation.intervals import Interval

CODE = "split-overlap"
CAUSES: dict[Flaw, str] = {
    "units": "puts the same '{group}' on both sides",
    "copies": "puts copies of test rows in training",
    "time": "trains on rows later than its test rows",
    "made": "tests on rows that oversampling made",
    "classes": "tests a class that it does not train on",
}


def measure(bench: Bench) -> Bench:
    """Near-copies that spoil the user's split would spoil ours too, so ours keeps them together."""
    if (split := bench.data.own_split) is None:
        return bench
    repeats = bench.settled.get(duplicate_rows.CODE)
    overlap = overlap_of(bench.data, split, bench.scheme, has_copies=bool(repeats and repeats.are_copies))
    if "copies" in overlap.flaws and not split.guessed and not _groups_hold_the_copies(bench.data, overlap):
        is_near = overlap.nearly_copied is not None
        bench = replace(bench, scheme=replace(bench.scheme, copies=overlap.alike, near_copies=is_near))
    return bench.noting(OVERLAP, overlap)


def examine(case: Case) -> Finding:
    data, split, overlap = case.data, case.data.own_split, case.overlap
    if split is None or overlap is None or case.own is None:
        return _without_a_split(data)
    name = "The split in '{fold}'" if split.column else "The given split"
    facts: dict[str, Fact] = {"fold": split.column or "", "own": case.own.interval()}
    facts |= {"group": data.group.name} if data.group else {}
    causes = " and ".join(CAUSES[flaw] for flaw in overlap.flaws)
    sound = "tests later rows of known groups" if overlap.follows_groups else "keeps its test rows apart"
    sentence = Sentence(f"{name} {causes or sound}.", facts) + _counts(data, overlap)
    apart, scores = _seen_and_unseen(case, overlap)
    finding = Finding(CODE, "problem" if overlap.flaws else "ok", sentence + apart)
    finding = _of_predictions(case, finding, scores) if data.predicted else _of_fits(case, finding, scores)
    if split.guessed:
        advice = f"'{split.column}' was taken for a split. Confirm that with --fold, or deny it with --trust."
        finding = replace(finding, advice=f"{finding.advice} {advice}".strip())
    if split.guessed and split.column and not (data.predicted or case.bench.own or data.said.features):
        words = Sentence("with '{fold}', which looks like a split, as a feature", {"fold": split.column})
        score = case.with_other_features(data.with_columns([split.column])).interval()
        finding = replace(finding, alternatives=(Alternative("with", (split.column,), words, score),))
    return finding


def excused(case: Case, finding: Finding) -> Finding:
    """What a careless split would do is no problem of someone whose split avoids it."""
    split = case.data.own_split
    if split is None or not case.reports_own or finding.outcome != "problem":
        return finding
    if finding.code == row_order.CODE:
        in_stretches = all(np.ptp(test) == len(test) - 1 for _, test in split.splits)
        # Stretches suit an order that means something, and shuffling suits one that does not.
        avoids = in_stretches == bool(finding.condition) or (in_stretches and len(split.splits) == 1)
    else:
        avoids = finding.code in (group_leak.CODE, time_leak.CODE, duplicate_rows.CODE)
    if not avoids:
        return finding
    words, heading = "The given split avoids this.", "A fault that the given split avoids"
    if finding.code == group_leak.CODE and case.is_for_known_groups:
        words = "That is no fault here, since the score to report is for later rows of known groups."
        heading = "The score holds only for known groups"
    return replace(
        finding,
        outcome="ok",
        sentence=finding.sentence + words,
        heading=heading,
        remedy="",
        advice="",
        condition=Sentence(),
    )


def _without_a_split(data: Dataset) -> Finding:
    if data.predicted is None:
        return not_applicable(CODE, "No split was given.", "To audit your own, pass --test or --fold.")
    words = (
        "No folds were given, so the audit cannot see how these predictions were made. Were the rows that "
        "they predict new to the model, and to every step that prepared its data?"
    )
    return Finding(CODE, "check", Sentence(words), advice="Name a column of folds with --fold.")


def _of_predictions(case: Case, finding: Finding, scores: dict[str, Interval]) -> Finding:
    data = case.data
    if finding.outcome == "ok":
        if data.group or data.said.independent or not data.other_units:
            return finding
        other = {"other": data.other_units[0].name}
        question = "But '{other}' may label units. Will the model be used on values that it has not seen?"
        return replace(
            finding,
            outcome="check",
            sentence=finding.sentence + Sentence(question, other),
            condition=Sentence("no new values of '{other}' arise", other),
            advice="If so, name it with --group. If not, pass --no-group.",
        )
    words = "Predictions alone cannot tell what a sound split would give. That takes a new fit."
    return replace(
        finding,
        sentence=finding.sentence + words,
        advice="To measure it, audit the features with --fold and without --predictions.",
        figures={"split_gap": partial(charts.gap, case.scale, scores)} if scores else {},
    )


def _of_fits(case: Case, finding: Finding, scores: dict[str, Interval]) -> Finding:
    data, own, overlap = case.data, case.own, case.overlap
    assert own and overlap and data.own_split
    gap = Gap(own, case.honest)
    ours = "The audit's cross-validation"
    scores = {"The given split": own.interval(), **scores, ours: case.interval}
    words = (
        "The split scores {own}, and the audit's own cross-validation"
        + ", which holds out whole groups," * overlap.follows_groups
        + " scores {honest}. The gap in the split's favour is {gap}."
    )
    finding = replace(
        finding,
        sentence=finding.sentence
        + Sentence(words, {"honest": case.interval, "gap": gap.interval()})
        + leaks.discount(gap),
        size=gap.interval(),
        figures={
            "split_gap": partial(
                charts.gap, case.scale, scores, "The given split" if case.reports_own else ours
            )
        },
    )
    if not overlap.flaws:
        if not case.reports_own:
            return finding
        words = "So the given split's score is the one to report."
        if leaks.is_real(Gap(case.honest, own)):
            words += " It is clearly the worse, so its test rows may differ in kind from its training rows."
        other = Sentence("cross-validation over all the rows" + ", for new groups" * overlap.follows_groups)
        return replace(
            finding,
            sentence=finding.sentence + words,
            alternatives=(Alternative("groups" if data.group else "rows", (), other, case.interval),),
        )
    finding = replace(finding, remedy=remedies.honest_split(case))
    if data.own_split.guessed and (outputs := _outputs_of_a_model(data)):
        words = "If {outputs} came from a model that was fitted on this split, every score here has its leak."
        facts = {"outputs": Names(outputs)}
        return replace(
            finding,
            sentence=finding.sentence + Sentence(words, facts),
            condition=Sentence("{outputs} did not come from a model fitted on the leaky split", facts),
            advice="To score predictions as they are, name them with --predictions.",
        )
    guesses = {"units": data.group and data.group.guessed, "time": data.time and data.time.guessed}
    is_guess = data.own_split.guessed or all(guesses.get(flaw) for flaw in overlap.flaws)
    if leaks.is_real(gap) or not is_guess:
        return finding
    question = "The split shows no clear gain. Is this the split that was used?"
    advice = ""
    if "units" in overlap.flaws:
        advice = "If so, name the column with --group. If not, pass --no-group."
        if overlap.early is not None and not overlap.early.any():
            advice += " For later rows of the same groups, name the time with --time."
        question = "The split shows no clear gain. Will the model be used on new groups of '{group}'?"
    elif "time" in overlap.flaws:
        question = "The split shows no clear gain. Will the model be used on later rows?"
        advice = "If so, name the column with --time."
    return replace(finding, outcome="check", sentence=finding.sentence + question, advice=advice)


def _counts(data: Dataset, overlap: Overlap) -> Sentence:
    def count(rows: Mask) -> Fact:
        is_few = 0 < data.people_in(rows) < FEWEST_PEOPLE
        return ("some" if data.group else at_least_few(1)) if is_few else int(rows.sum())

    kinds = {
        "seen": (overlap.seen, "share their '{group}' with a training row"),
        "copies": (overlap.copied, "have a copy in training"),
        "near_copies": (overlap.nearly_copied, "have a near-copy there"),
        "early": (overlap.early, "are earlier in '{time}' than a training row"),
    }
    known = {key: (rows, words) for key, (rows, words) in kinds.items() if rows is not None}
    facts = {key: count(rows) for key, (rows, _) in known.items()} | {"tested": count(overlap.tested)}
    facts |= {"time": data.time.name} if data.time else {}
    listed = [f"{{{key}}} {words}" for key, (_, words) in known.items()]
    counted = " and ".join(filter(None, [", ".join(listed[:-1]), *listed[-1:]]))
    whole = "its test rows" if isinstance(facts["tested"], str) else "its {tested} test rows"
    sentence = Sentence(f"Of {whole}, {counted}." if counted else "", facts)
    if data.group and overlap.seen is not None and (units := data.people_in(overlap.seen)):
        both: Fact = units if units >= FEWEST_PEOPLE else at_least_few(units)
        words = "Of the {groups} groups, {units} are on both sides."
        sentence += Sentence(words, {"units": both, "groups": data.group.levels})
    if data.group is None and not data.said.independent:
        sentence += "No column shows that rows belong together, so they are taken to be independent."
    if overlap.copied is not None and overlap.nearly_copied is None:
        sentence += Sentence("Near-copies are not sought in over {most} rows.", {"most": MOST_ROWS_SEARCHED})
    return sentence


def _seen_and_unseen(case: Case, overlap: Overlap) -> tuple[Sentence, dict[str, Interval]]:
    if case.own is None or overlap.seen is None or not overlap.seen.any() or "made" in overlap.flaws:
        return Sentence(), {}
    sentence, scores = Sentence(), {}
    for kind, rows in (("seen", overlap.seen), ("unseen", ~overlap.seen)):
        with suppress(FoldwiseError):  # There may be no such rows, or they may lack a class.
            scores[f"Its test rows of {kind} groups"] = score = case.own.where(rows).interval()
            words = f"The test rows of {kind} groups score {{{kind}_score}}."
            sentence += Sentence(words, {f"{kind}_score": score})
    return (sentence, scores) if (overlap.tested & ~overlap.seen).any() else (Sentence(), {})


def _groups_hold_the_copies(data: Dataset, overlap: Overlap) -> bool:
    if data.group is None or overlap.alike is None:
        return False
    return len(np.unique(overlap.alike * data.rows + data.group.codes)) == len(np.unique(overlap.alike))


def _outputs_of_a_model(data: Dataset) -> list[str]:
    """Beside a column of folds, features that look like saved predictions."""
    is_lone = data.features.shape[1] <= max(2, len(data.classes))
    return [
        str(name)
        for name, values in data.features.items()
        if name not in data.said.trusted
        and (hints.names_a_prediction(str(name)) or (is_lone and values.dtype == float))
    ]


CHECK = Check(
    CODE,
    examine,
    measure="Gain from the given split",
    headings={
        "problem": "The given split is not a fair test",
        "check": "Was the test fair?",
        "ok": "The given split is sound",
    },
    background=(
        "A test is fair when its rows are as new to the model as those that it will meet in use. They are "
        "not if the same person, a copy of a row, or a later time was in training."
    ),
    captions={"split_gap": f"What the given split scores, and on which rows. {leaks.CAPTION}"},
)
