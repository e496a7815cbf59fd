"""The sentences about an audit as a whole."""

import numpy as np

from foldwise.auditing.case import Case
from foldwise.auditing.data import hints
from foldwise.auditing.data.dataset import FEWEST_PEOPLE, Dataset
from foldwise.auditing.design import ladder
from foldwise.auditing.finding import Fact, Finding, Names, Sentence, ends

BLIND_SPOTS = (
    "An audit cannot see what was done before it, such as selecting, scaling or oversampling on all rows, "
    "nor a grouping that no column records."
)
MOST_FEATURES_LISTED = 30


def headline(case: Case, findings: list[Finding]) -> Sentence:
    """One score, and whom it holds for."""
    data, facts = case.data, _shared_facts(case)
    whom = "new groups of '{group}'" if data.group else "new rows"
    if case.scheme.times is not None:
        whom = "rows later in '{time}'" + f", from {whom}" * bool(data.group)
    conditions = [finding.condition for finding in findings if finding.condition]
    for each in conditions:
        facts |= each.facts
    provided = ", if " * bool(conditions) + " and ".join(each.words for each in conditions)
    if ends(case.interval):
        return Sentence(f"Report {{metric}} {{score}}, for {whom}{provided}.", facts)
    facts |= {"score": case.interval.estimate, "doubt": str(case.interval.doubt).rstrip(".")}
    return Sentence(f"Report {{metric}} {{score}} ({{doubt}}), for {whom}{provided}.", facts)


def guessing(case: Case) -> Sentence:
    sentence = Sentence("Guessing gives {chance}.", {"chance": case.scale.chance})
    if case.data.classifies:
        return sentence
    # The target's unit may be microvolts or millions, so these keep significant digits.
    mae, guessed = (
        f"{float(f'{error:.3g}'):,.12g}" for error in (case.honest.score("mae"), case.honest.chance("mae"))
    )
    words = "The mean absolute error is {mae}, against {baseline_mae} for guessing."
    return sentence + Sentence(words, {"mae": mae, "baseline_mae": guessed})


def setting(case: Case) -> Sentence:
    """What was inferred and what was said, so that a reader can disagree."""
    data = case.data
    task = "a class" if data.classifies else "a quantity"
    sentence = Sentence(
        f"We predict {subject(data).words} in {{rows}} rows. We treat it as {task}, because {{reason}}.",
        _shared_facts(case) | {"reason": data.task_reason},
    )
    if 0 < len(data.classes) <= 6 and _classes_are_large(data):
        sizes = " and ".join(", ".join(f"{rows:,}" for rows in np.bincount(data.y)).rsplit(", ", 1))
        words = "The classes are {classes}, with {sizes} rows."
        sentence += Sentence(words, {"classes": Names(data.classes), "sizes": sizes})
    if data.group:
        sentence += "The rows come in {groups} groups of '{group}'" + _because(data.group.evidence, data)
    elif data.said.independent:
        sentence += "The audit was told that the rows are independent."
    if data.block:
        sentence += Sentence(
            "Within a group, each '{block}' is shuffled whole in the test of chance.",
            {"block": data.block.name},
        )
    if data.time:
        sentence += "The time is '{time}'" + _because(data.time.evidence, data)
    return sentence


def overruling(data: Dataset) -> str:
    """The options that overrule what `setting` says was inferred."""
    options = ["--task"] * ("whole values" in data.task_reason)
    options += ["--group", "--no-group"] * bool(data.group and data.group.guessed)
    options += ["--time"] * bool(data.time and data.time.guessed)
    return (
        (
            "If that is wrong, overrule it with "
            f"{', '.join(options[:-1])}{' or ' * (len(options) > 1)}{options[-1]}."
        )
        if options
        else ""
    )


def features(data: Dataset) -> Sentence:
    if data.source != "table":
        return Sentence()
    names = list(data.given.columns.intersection(data.features.columns, sort=False))
    words = "The feature is {features}" if len(names) == 1 else "The {count} features are {features}"
    facts: dict[str, Fact] = {"count": len(names), "features": Names(names, MOST_FEATURES_LISTED)}
    sentence = Sentence(words + (", as the audit was told." if data.said.features else "."), facts)
    if data.said.excluded:
        sentence += Sentence(
            "The audit was told to exclude {excluded}.", {"excluded": Names(data.said.excluded)}
        )
    return sentence


def methods(case: Case) -> Sentence:
    data, scheme, facts = case.data, case.scheme, _shared_facts(case)
    models, repeats = list(case.bench.models), case.honest.n_repeats
    facts |= {
        "folds": len(case.honest.splits) // repeats,
        "repeats": repeats,
        "models": ", ".join(models),
        "chosen": case.chosen,
    }
    design = "{folds}-fold cross-validation" if scheme.times is None else "{folds} splits forward in '{time}'"
    if data.group:
        design += ", with whole groups of '{group}' held out ({groups} groups)"
    elif scheme.times is None:
        design += " on shuffled, stratified folds" if data.classifies else " on shuffled folds"
    design += ", with identical rows kept on one side" * (scheme.copies is not None)
    design += ", repeated {repeats} times" * (repeats > 1)
    sentence = Sentence(f"We predicted {subject(data).words} in {{rows}} rows by {design}.", facts)
    if len(models) == 1:
        sentence += "The model '{chosen}' was fitted, with its preprocessing, within each training set."
    elif case.selection.picks is None:
        sentence += (
            "Each model ({models}) was fitted, with its preprocessing, within each training set, and the "
            "one-standard-error rule chose '{chosen}' on these folds."
        )
    else:
        sentence += (
            "Within each training set, one model ({models}) was chosen on inner folds by the "
            "one-standard-error rule, and fitted with its preprocessing."
        )
    sentence += "The out-of-fold {metric} was {score}."
    if ends(case.interval):
        units = ["groups"] * bool(data.group) + ["stretches of time"] * (scheme.times is not None)
        resampled = " and ".join(units) or ("rows" if scheme.copies is None else "distinct rows")
        sentence += f"The interval is a widened jackknife over {resampled}."
    if case.bench.own:
        return sentence
    null: dict[str, Fact] = {
        "linear": ladder.least_squares(data)[0],
        "permutations": len(case.null.null_scores),
        "p_value": case.null.p_value,
        "statistic": case.null.metric.label,
    }
    words = (
        "A separate test of {linear}, fixed in advance and scored by {statistic}, gave p = {p_value} in "
        "{permutations} permutations of "
    )
    return sentence + Sentence(f"{words}{case.null.unit}.", null)


def subject(data: Dataset) -> Sentence:
    """What is predicted. Recordings often have no name for it but their labels."""
    if data.source == "table" or data.target != "label":
        return Sentence("'{target}'", {"target": data.target})
    if len(data.classes) != 2 or not _classes_are_large(data):
        return Sentence("each row's condition")
    return Sentence("'{first}' or '{second}'", {"first": data.classes[0], "second": data.classes[1]})


def _because(evidence: str, data: Dataset) -> str:
    if evidence:
        return f", which we infer because {evidence}."
    return ", as the audit was told." if data.source == "table" else "."


def _classes_are_large(data: Dataset) -> bool:
    """A class, with its name and size, must not stand for a few people."""
    sizes = (data.people_in(data.y == code) for code in range(len(data.classes)))
    return min(sizes) >= FEWEST_PEOPLE and not hints.names_a_label(data.target)


def _shared_facts(case: Case) -> dict[str, Fact]:
    data = case.data
    facts: dict[str, Fact] = {"metric": case.scale.label, "target": data.target, "rows": data.rows}
    if data.group:
        facts |= {"group": data.group.name, "groups": data.group.levels}
    if data.time:
        facts["time"] = data.time.name
    return facts | dict(subject(data).facts) | {"score": case.interval}
