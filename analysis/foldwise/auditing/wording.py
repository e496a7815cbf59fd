"""The sentences about an audit as a whole."""

from typing import TYPE_CHECKING

from foldwise.auditing.finding import Fact, Sentence, span

if TYPE_CHECKING:
    from foldwise.auditing.result import Audit

METRIC_NAMES = {"r2": "R²", "balanced_accuracy": "balanced accuracy"}
SCORE = "{metric} {score} (95% interval {score_low} to {score_high})"


def headline(audit: "Audit") -> Sentence:
    data, facts = audit.data, _shared_facts(audit)
    new = "groups of '{group}'" if data.group else "rows"
    later = audit.scheme.times is not None
    words = f"Report {SCORE}, for {'later rows of new ' if later and data.group else 'later ' if later else 'new '}{new}."
    if audit.scheme.name != "random":
        facts["random"] = audit.random_score
        words += " A random split gives {random}."
    if audit.sessions:
        facts |= span("sessions", audit.sessions.interval())
        words += " New sessions of known people give {sessions} ({sessions_low} to {sessions_high})."
    facts["baseline"] = audit.baseline.pooled() if not data.classifies else data.chance
    if data.classifies:
        return Sentence(words + " Guessing gives {baseline}.", facts)
    errors = {"mae": audit.honest.pooled("mae"), "baseline_mae": audit.baseline.pooled("mae")}
    words += " The mean absolute error is {mae}; guessing the mean gives {baseline_mae}, and R² {baseline}."
    return Sentence(words, facts | errors)


def setting(audit: "Audit") -> Sentence:
    """What was inferred, so that the user can overrule it."""
    data, facts = audit.data, _shared_facts(audit)
    facts |= {"reason": data.task_reason, "features": data.features.shape[1], "classes": len(data.classes)}
    task = (
        "Regression"
        if not data.classifies
        else "Binary classification"
        if len(data.classes) == 2
        else "Multiclass classification ({classes} classes)"
    )
    words = f"{task} of '{{target}}' ({{reason}}), on {{rows}} rows and {{features}} feature{'s' * (facts['features'] != 1)}."
    if data.group and data.group.guessed:
        words += (
            " Rows are grouped by '{group}', which looks like a repeated subject or session ({groups} groups); "
            "--group or --no-group overrides this."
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
        "linear": audit.linear_model,
        "permutations": len(audit.null.null_scores),
        "unit": audit.null.unit,
        "p_value": audit.p_value,
    }
    design = (
        "{folds} splits forward in '{time}'" if scheme.times is not None else "{folds}-fold cross-validation"
    )
    if data.group:
        design += " with whole groups of '{group}' held out ({groups} groups)"
    elif scheme.units is not None:
        design += " with identical rows kept in one fold"
    elif scheme.times is None:
        design += " on shuffled, stratified folds" if data.classifies else " on shuffled folds"
    design += ", repeated {repeats} times" * (repeats > 1)
    choice = "a model was chosen among {models} by the one-standard-error rule on inner folds, and fitted"
    words = (
        f"We predicted '{{target}}' in {{rows}} rows by {design}; within each training set "
        f"{choice if len(models) > 1 else 'the model {models} was fitted'} with all of its preprocessing, giving a "
        f"pooled out-of-fold {SCORE.replace('{metric} ', '{metric} of ')[:-1]}, by a widened jackknife over "
        f"{'rows' if scheme.units is None else 'groups'}; p = {{p_value}} for {{linear}}, fixed in advance, in "
        "{permutations} permutations of {unit})."
    )
    return Sentence(words, facts)


def _shared_facts(audit: "Audit") -> dict[str, Fact]:
    data = audit.data
    facts = {"metric": METRIC_NAMES[data.metric], "target": data.target, "rows": data.rows}
    if data.group:
        facts |= {"group": data.group.name, "groups": data.group.levels}
    if data.time:
        facts["time"] = data.time.name
    return facts | span("score", audit.interval)
