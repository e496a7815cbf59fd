"""Hands an audit to its page, as values, claims, tables and figures that hold no row and no identifier."""

from typing import get_args

import numpy as np
import pandas as pd

from foldwise.auditing.data.identifiers import is_identifier_name
from foldwise.auditing.finding import Finding, Outcome, Sentence, style
from foldwise.auditing.output import charts, wording
from foldwise.auditing.result import Audit
from foldwise.figures.thumbnails import histogram_thumbnail
from foldwise.publishing.report.cells import Cell
from foldwise.publishing.report.report import Report

SPLITS = ("random", "grouped", "forward", "grouped-forward")
OUTCOMES = {"problem": "Problem", "ok": "Passed", "not-applicable": "Does not apply"}
MEASURES = {
    "group-leak": "Gain from the same group on both sides",
    "time-leak": "Gain from training on the future",
    "duplicate-rows": "Gain from copies on both sides",
    "target-leak": "Score of the strongest feature alone",
    "row-order": "Loss from folds in file order",
    "split-lottery": "Swing of a single split",
    "no-signal": "Lead over chance",
    "model-choice": "Lead of the chosen model",
}
# With fewer rows than this, a group's own score would say too much about its rows.
LEAST_GROUP_ROWS = 5
MOST_OMISSIONS = 200


def tell(report: Report, audit: Audit) -> None:
    """Each finding's facts are under its code, as in `group_leak.gap`; the score's are under `honest`."""
    _tell_sentence(report, "honest", wording.headline(audit))
    report.value("setting", str(wording.setting(audit).typeset()))
    report.value("methods", str(wording.methods(audit).typeset()))
    report.value("notes", " ".join(audit.notes))
    report.value("problems", len(audit.problems))
    for split in SPLITS:
        report.claim(f"split.{split}", audit.scheme.name == split)
    for model in ("linear", "forest", "boosting"):
        report.claim(f"chosen.{model}", audit.chosen == model)
    for finding in audit.findings:
        _tell_sentence(report, key_of(finding), finding.sentence)
        for outcome in get_args(Outcome):
            report.claim(f"{key_of(finding)}.{outcome}", finding.outcome == outcome)
    _tables(report, audit)
    _figures(report, audit)


def shows_groups(audit: Audit) -> bool:
    group = audit.data.group
    large = group is not None and (np.bincount(group.codes) >= LEAST_GROUP_ROWS).sum() >= 10
    return bool(large) and audit.scheme.times is None


def key_of(finding: Finding) -> str:
    return finding.code.replace("-", "_")


def _tell_sentence(report: Report, key: str, sentence: Sentence) -> None:
    for name, fact in sentence.facts.items():
        # As a Cell, a column that is named "nan" is not taken for a number that was formatted too early.
        report.value(f"{key}.{name}", Cell(fact, style(fact)))
    report.value(f"{key}.verdict", str(sentence.typeset().parts()[1]))


def _tables(report: Report, audit: Audit) -> None:
    checks = [
        (MEASURES[each.code], OUTCOMES[each.outcome], each.size and tuple(map(float, each.size[:3])))
        for each in audit.findings
    ]
    size = "Size (95% interval)"
    table = pd.DataFrame(checks, columns=["Check", "Outcome", size]).set_index("Check")
    report.table("checks", table, {size: "{:.3f} ({:.3f} to {:.3f})"}, missing="–")

    columns = {"score": _metric(audit), "low": "From", "high": "To", "mae": "MAE"}
    models = audit.models().rename(columns=columns).rename_axis("Model")
    report.table("models", models, {name: "" if name == "MAE" else ".3f" for name in models})

    omissions = [(what, reason) for what, reason, _ in audit.data.left_out] or [("Nothing", "all is used")]
    if (more := len(omissions) - MOST_OMISSIONS) > 0:
        omissions[MOST_OMISSIONS:] = [(f"{more:,} more", "listed by foldwise audit --json")]
    report.table("left_out", pd.DataFrame(omissions, columns=["Left out", "Reason"]))


def _figures(report: Report, audit: Audit) -> None:
    metric, chance = _metric(audit), audit.data.chance
    scores = {"Random split": audit.random.interval()} if audit.scheme.name != "random" else {}
    if audit.sessions:
        scores["New sessions of known people"] = audit.sessions.interval()
    scores |= {"The score to report": audit.interval, "Guessing": audit.baseline.interval()}
    report.figure("scores", charts.intervals({"Scores": scores}, metric, chance, ["The score to report"]))

    splits = {"Honest": audit.selection.comparison}
    if audit.scheme.name != "random":
        splits["Random"] = audit.random_comparison
    views = {
        split: {name: each.interval() for name, each in comparison.predictions.items()}
        for split, comparison in splits.items()
    }
    report.figure("models", charts.intervals(views, metric, chance, [audit.chosen]))

    null = pd.Series(audit.null.null_scores, name="score")
    report.figure("null", charts.histogram(null, metric, "Permutations", [audit.null.score]))
    lottery = audit["split-lottery"]
    if lottery.table is not None:
        ends = [float(lottery.sentence.facts[end]) for end in ("low", "high")]
        report.figure("lottery", charts.histogram(lottery.table["score"], metric, "Splits", ends))
    report.thumbnail(histogram_thumbnail(null if lottery.table is None else lottery.table["score"]))

    if shows_groups(audit):
        assert audit.data.group
        own = audit.honest.group_scores(None if audit.data.classifies else "mae")
        own = own[np.bincount(audit.data.group.codes)[own.index] >= LEAST_GROUP_ROWS]
        # Sorted, so that a score's place does not tell whose it is.
        unnamed = pd.Series(np.sort(own), name="score")
        title = metric if audit.data.classifies else "Mean absolute error"
        report.figure("groups", charts.histogram(unnamed, title, "Groups", [float(unnamed.median())]))

    if (folds := audit["row-order"].table) is not None:
        if audit.data.classifies and is_identifier_name(audit.data.target):
            folds = folds.set_axis([f"class {number + 1}" for number in range(folds.shape[1])], axis=1)
        report.figure("folds", (charts.fold_classes if audit.data.classifies else charts.fold_targets)(folds))


def _metric(audit: Audit) -> str:
    return wording.METRIC_NAMES[audit.metric].capitalize()
