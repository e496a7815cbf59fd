"""The sentences about an audit as a whole."""

import numpy as np

from foldwise.auditing.case import Case
from foldwise.auditing.checks import split_overlap
from foldwise.auditing.data.dataset import Dataset, Predicted, at_least_few
from foldwise.auditing.design import ladder
from foldwise.auditing.finding import Fact, Finding, Names, Sentence, ends
from foldwise.auditing.output.curves import class_names

BLIND_SPOTS = (
    "An audit cannot see what was done before it, such as selecting, scaling or tuning on all rows, "
    "nor a grouping that no column records."
)
MOST_FEATURES_LISTED = 30


def headline(case: Case, findings: list[Finding]) -> Sentence:
    """One score, and whom it holds for."""
    data, facts = case.data, _shared_facts(case)
    whom = "new groups of '{group}'" if data.group else "new rows"
    if case.is_for_known_groups:
        whom = "known groups of '{group}'"
    if case.scheme.times is not None:
        whom = "rows later in '{time}'" + f", from {whom}" * bool(data.group)
    conditions = [finding.condition for finding in findings if finding.condition]
    for each in conditions:
        facts |= each.facts
    provided = ", if " * bool(conditions) + " and ".join(each.words for each in conditions)
    score = "{metric} {score}"
    if not ends(case.score):
        facts |= {"score": case.score.estimate, "doubt": str(case.score.doubt).rstrip(".")}
        score += " ({doubt})"
    if case.is_vouched_for:
        return Sentence(f"Report {score}, for {whom}{provided}.", facts)
    if case.overlap:
        return Sentence(f"Do not rely on these predictions' {score}: their split is not a fair test.", facts)
    return Sentence(f"These predictions have {score}, but the audit cannot see how they were made.", facts)


def own_score(case: Case, findings: list[Finding]) -> Sentence:
    """The user's number, where it is not the one in the first line."""
    if case.own is None or case.own is case.reported:
        return Sentence()
    outcome = next(each.outcome for each in findings if each.code == split_overlap.CODE)
    verdict = {"problem": ", but is not a fair test", "check": ", but may not be a fair test"}.get(
        outcome, ""
    )
    return Sentence(f"The given split scores {{own}}{verdict}.", {"own": case.own.interval()})


def operating_point(case: Case) -> Sentence:
    """What sensitivity and the like refer to."""
    data = case.data
    if not data.classifies:
        return Sentence()
    if len(data.classes) > 2:
        return Sentence("Each class is set against the rest in turn, and the results are averaged.")
    event = Sentence("The positive class is '{event}'.", {"event": class_names(data)[1]})
    if data.threshold is not None:
        words = "It is predicted where its probability is at least {threshold}."
        return event + Sentence(words, {"threshold": f"{data.threshold:g}"})
    if data.predicted:
        if not case.reported.has_probabilities:
            return event
        event += "It is predicted where its probability is above a half."
        if np.ptp(case.reported.tested.answers.predicted) == 0:
            event += (
                "All the probabilities lie on one side of that, so sensitivity, specificity and the "
                "accuracies say nothing of the model until another threshold is chosen."
            )
        return event
    if case.bench.own or data.metric == "accuracy":
        return event + "The model's own rule says where it is predicted."
    return event + "It is predicted where its probability is above its share of the training rows."


def guessing(case: Case, findings: list[Finding]) -> Sentence:
    metric, chance = case.reported.metric, case.scale.chance
    words = "Guessing gives {chance}"
    if metric.follows_threshold and len(case.data.classes) == 2:
        words += ", if it predicts the positive class as often as the model does"
    sentence = own_score(case, findings) + Sentence(f"{words}.", {"chance": chance})
    if metric.sign * (round(case.score.estimate, 3) - round(chance, 3)) < 0:
        sentence += "So the model does worse than guessing."
    if case.data.classifies or case.data.metric == "mae":
        return sentence
    # The target's unit may be microvolts or millions, so these keep significant digits.
    mae, guessed = (
        f"{float(f'{error:.3g}'):,.12g}"
        for error in (case.reported.score("mae"), case.reported.chance("mae"))
    )
    words = "The mean absolute error is {mae}, against {baseline_mae} for guessing."
    return sentence + Sentence(words, {"mae": mae, "baseline_mae": guessed})


def setting(case: Case) -> Sentence:
    """What was inferred and what was said, so that a reader can disagree."""
    data = case.data
    verb = "The predictions are of" if data.predicted else "We predict"
    task = "a class" if data.classifies else "a quantity"
    sentence = Sentence(
        f"{verb} {subject(data).words} in {{rows}} rows. We treat it as {task}, because {{reason}}.",
        _shared_facts(case) | {"reason": data.task_reason},
    )
    if 0 < len(data.classes) <= 6 and data.classes_are_large:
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
    if data.predicted:
        return _predicted(data, data.predicted)
    names = list(data.given.columns.intersection(data.features.columns, sort=False))
    words = "The feature is {features}" if len(names) == 1 else "The {count} features are {features}"
    facts: dict[str, Fact] = {"count": len(names), "features": Names(names, MOST_FEATURES_LISTED)}
    sentence = Sentence(words + (", as the audit was told." if data.said.features else "."), facts)
    if data.said.excluded:
        sentence += Sentence(
            "The audit was told to exclude {excluded}.", {"excluded": Names(data.said.excluded)}
        )
    return sentence


def _predicted(data: Dataset, given: Predicted) -> Sentence:
    facts: dict[str, Fact] = {"columns": Names(given.columns, MOST_FEATURES_LISTED)}
    if given.kind != "probabilities":
        return Sentence(f"We read {{columns}} as predicted {given.kind}.", facts)
    facts["meant"] = Names(class_names(data)[-len(given.columns) :], MOST_FEATURES_LISTED)
    return Sentence(
        "We read {columns} as the probability of {meant}"
        + ", in that order" * (len(given.columns) > 1)
        + ".",
        facts,
    )


def methods(case: Case) -> Sentence:
    data, facts = case.data, _shared_facts(case)
    sentence = _of_predictions(case) if data.predicted else _of_fits(case)
    sentence = Sentence(sentence.words, facts | dict(sentence.facts))
    if data.resampled:
        sentence += "Rows that oversampling had made were left out."
    if data.threshold is not None:
        sentence += operating_point(case)
    kind = "" if data.predicted else "held-out " if case.reports_own else "out-of-fold "
    sentence += f"The {kind}{{metric}} was {{score}}."
    if ends(case.score):
        units = ["groups"] * bool(data.group) + ["stretches of time"] * (case.scheme.times is not None)
        resampled = " and ".join(units) or ("rows" if case.scheme.copies is None else "distinct rows")
        sentence += (
            f"The interval is a {'widened ' * (case.reported.widening > 1)}jackknife over {resampled}."
        )
    return sentence if data.predicted or case.bench.own else sentence + _of_the_null(case)


def _of_predictions(case: Case) -> Sentence:
    words = (
        f"We scored given predictions of {subject(case.data).words} in {{scored}} rows, and fitted no model."
    )
    sentence = Sentence(words, {"scored": len(np.unique(case.reported.rows))})
    if case.overlap is None:
        return sentence + "How they were made was not checked."
    return sentence + f"The split that they came from was {'not ' * bool(case.overlap.flaws)}a fair test."


def _of_fits(case: Case) -> Sentence:
    data, scheme, facts = case.data, case.scheme, _shared_facts(case)
    models, repeats = list(case.bench.models), case.reported.n_repeats
    selection = (case.reports_own and case.own_selection) or case.selection
    facts |= {
        "folds": len(case.reported.splits) // repeats,
        "repeats": repeats,
        "models": ", ".join(models),
        "chosen": selection.picks[0] if selection.picks else selection.comparison.chosen,
    }
    design = "{folds}-fold cross-validation" if scheme.times is None else "{folds} splits forward in '{time}'"
    if case.reports_own:
        is_single = len(case.reported.splits) == 1
        design = (
            "a given split into {trained} training and {tested} test rows"
            if is_single
            else "{folds} given splits"
        )
        facts |= dict(
            zip(
                ("trained", "tested"),
                (at_least_few(len(each)) for each in case.reported.splits[0]),
                strict=True,
            )
        )
    if case.is_for_known_groups:
        design += ", which tests later rows of known groups of '{group}' ({groups} groups)"
    elif data.group:
        design += ", with whole groups of '{group}' held out ({groups} groups)"
    elif scheme.times is None and not case.reports_own:
        design += " on shuffled, stratified folds" if data.classifies else " on shuffled folds"
    design += ", with identical rows kept on one side" * (scheme.copies is not None and not case.reports_own)
    design += ", repeated {repeats} times" * (repeats > 1)
    sentence = Sentence(f"We predicted {subject(data).words} in {{rows}} rows by {design}.", facts)
    if len(models) == 1:
        sentence += "The model '{chosen}' was fitted, with its preprocessing, within each training set."
    elif selection.picks is None:
        sentence += (
            "Each model ({models}) was fitted, with its preprocessing, within each training set, and the "
            "one-standard-error rule chose '{chosen}' on these folds."
        )
    else:
        sentence += (
            "Within each training set, one model ({models}) was chosen on inner folds by the "
            "one-standard-error rule, and fitted with its preprocessing."
        )
    return sentence


def _of_the_null(case: Case) -> Sentence:
    data = case.data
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
    return Sentence(f"{words}{case.null.unit}.", null)


def subject(data: Dataset) -> Sentence:
    """What is predicted. Recordings often have no name for it but their labels."""
    if data.source == "table" or data.target != "label":
        return Sentence("'{target}'", {"target": data.target})
    if len(data.classes) != 2 or not data.classes_are_large:
        return Sentence("each row's condition")
    return Sentence("'{first}' or '{second}'", {"first": data.classes[0], "second": data.classes[1]})


def _because(evidence: str, data: Dataset) -> str:
    if evidence:
        return f", which we infer because {evidence}."
    return ", as the audit was told." if data.source == "table" else "."


def _shared_facts(case: Case) -> dict[str, Fact]:
    data = case.data
    facts: dict[str, Fact] = {"metric": case.scale.label, "target": data.target, "rows": data.rows}
    if data.group:
        facts |= {"group": data.group.name, "groups": data.group.levels}
    if data.time:
        facts["time"] = data.time.name
    return facts | dict(subject(data).facts) | {"score": case.score}
