"""The sentences about an audit as a whole."""

from typing import TYPE_CHECKING

import numpy as np

from foldwise.auditing.data.identifiers import is_identifier_name
from foldwise.auditing.finding import Fact, Sentence, span

if TYPE_CHECKING:
    from foldwise.auditing.result import Audit

METRIC_NAMES = {"r2": "R²", "balanced_accuracy": "balanced accuracy"}


def headline(audit: "Audit") -> Sentence:
    data, facts = audit.data, _shared_facts(audit)
    whom = "new groups of '{group}'" if data.group else "new rows"
    if audit.scheme.times is not None:
        whom = f"later rows from {whom}" if data.group else "later rows"
    words = f"Report {{metric}} {{score}} (95% interval {{score_low}} to {{score_high}}), for {whom}."
    if audit.scheme.name != "random":
        facts["random"] = audit.random_score
        words += " A random split gives {random}."
    if audit.sessions:
        facts |= span("sessions", audit.sessions.interval())
        words += " New sessions of known people give {sessions} ({sessions_low} to {sessions_high})."
    if data.classifies:
        return Sentence(words + " Guessing gives {chance}.", facts | {"chance": data.chance})
    # The target's unit may be microvolts or millions, so these keep significant digits.
    errors = (float(f"{each.pooled('mae'):.3g}") for each in (audit.honest, audit.baseline))
    facts["mae"], facts["baseline_mae"] = (f"{error:,.12g}" for error in errors)
    facts["baseline"] = audit.baseline.pooled()
    words += (
        " The mean absolute error is {mae}, against {baseline_mae} (R² {baseline}) for guessing the mean."
    )
    return Sentence(words, facts)


def setting(audit: "Audit") -> Sentence:
    """What was inferred, so that the user can overrule it."""
    data, facts = audit.data, _shared_facts(audit)
    facts |= {"reason": data.task_reason, "features": data.features.shape[1]}
    task = {0: "Regression", 2: "Binary classification"}.get(len(data.classes), "Multiclass classification")
    words = f"{task} of '{{target}}' ({{reason}}), on {{rows}} rows"
    if data.given is None or data.source == "table":
        words += " and {features} feature" + "s" * (facts["features"] != 1)
    words += "."
    if 0 < len(data.classes) <= 6 and not is_identifier_name(data.target):
        counts = zip(data.classes, np.bincount(data.y), strict=True)
        facts["classes"] = ", ".join(f"'{label}' ({rows:,})" for label, rows in counts)
        words += " The classes are {classes}."
    if data.group and data.group.guessed:
        words += (
            " Rows are grouped by '{group}', which looks like a repeated subject or session "
            "({groups} groups); --group or --no-group overrides this."
        )
    elif data.group:
        words += " Rows are grouped by '{group}' ({groups} groups)."
    if data.block:
        facts["block"] = data.block.name
        words += " The null respects blocks of '{block}'."
    if data.time and data.time.guessed:
        words += " The date '{time}' is taken as the time of each row."
    return Sentence(words, facts)


def methods(audit: "Audit") -> Sentence:
    data, scheme, facts = audit.data, audit.scheme, _shared_facts(audit)
    models, repeats = list(audit.selection.comparison.predictions), audit.honest.n_repeats
    facts |= {
        "folds": len(audit.honest.splits) // repeats,
        "repeats": repeats,
        "models": ", ".join(models),
        "resampled": "rows" if scheme.units is None else "groups",
        "linear": audit.linear_model,
        "permutations": len(audit.null.null_scores),
        "unit": audit.null.unit,
        "p_value": audit.p_value,
    }
    design = "{folds}-fold cross-validation" if scheme.times is None else "{folds} splits forward in '{time}'"
    if data.group:
        design += " with whole groups of '{group}' held out ({groups} groups)"
    elif scheme.units is not None:
        design += " with identical rows kept on one side"
    elif scheme.times is None:
        design += " on shuffled, stratified folds" if data.classifies else " on shuffled folds"
    design += ", repeated {repeats} times" * (repeats > 1)
    fitted = "the model {models} was fitted"
    if len(models) > 1:
        fitted = "one model ({models}) was chosen on inner folds by the one-standard-error rule and fitted"
    words = (
        f"We predicted '{{target}}' in {{rows}} rows by {design}; within each training set {fitted} with its "
        "preprocessing, giving a pooled out-of-fold {metric} of {score} (95% interval {score_low} to "
        "{score_high}, by a widened jackknife over {resampled}; p = {p_value} for {linear}, fixed in "
        "advance, in {permutations} permutations of {unit})."
    )
    return Sentence(words, facts)


def _shared_facts(audit: "Audit") -> dict[str, Fact]:
    data = audit.data
    facts: dict[str, Fact] = {"metric": METRIC_NAMES[data.metric], "target": data.target, "rows": data.rows}
    if data.group:
        facts |= {"group": data.group.name, "groups": data.group.levels}
    if data.time:
        facts["time"] = data.time.name
    return facts | span("score", audit.interval)
