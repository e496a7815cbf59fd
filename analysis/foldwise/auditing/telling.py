"""Hands an audit to its page, as values, claims, tables and figures that hold no row and no identifier."""

from typing import Any, get_args

import pandas as pd

from foldwise.auditing.checks import CHECKS
from foldwise.auditing.finding import Finding, Outcome, Sentence, written
from foldwise.auditing.output import charts, checklists, curves, tables, wording
from foldwise.auditing.output.page import refuse_outdated
from foldwise.auditing.result import Audit
from foldwise.evaluation.metrics import METRICS
from foldwise.figures.thumbnails import histogram_thumbnail
from foldwise.publishing.report.report import Report

SPLITS = ("random", "grouped", "forward", "grouped-forward")
OUTCOMES = {"problem": "Problem", "check": "Question", "ok": "Passed", "not-applicable": "Does not apply"}
MOST_OMISSIONS = 200


def tell(report: Report, audit: Audit) -> None:
    """Each finding's facts are under its code, as in `group_leak.gap`; the score's are under `honest`."""
    refuse_outdated(report.root)
    case, headline = audit.case, wording.headline(audit.case, audit.findings)
    sentences = {
        "subject": wording.subject(audit.data),
        "headline": headline,
        "guessing": wording.guessing(case, audit.findings),
        "setting": wording.setting(case),
        "features": wording.features(audit.data),
        "operating_point": wording.operating_point(case),
        "methods": wording.methods(case),
    }
    for key, sentence in sentences.items():
        report.value(key, audit.say(sentence, typeset=True), "s")
    _facts(report, "honest", headline + sentences["guessing"])
    report.value("notes", " ".join([wording.BLIND_SPOTS, *audit.notes]), "s")
    report.value("problems", len(audit.problems))
    for split in SPLITS:
        report.claim(f"split.{split}", audit.scheme.name == split and not audit.data.predicted)
    for model in ("linear", "forest", "boosting"):
        report.claim(f"chosen.{model}", audit.chosen == model)
    report.claim("vouched_for", case.is_vouched_for)
    if audit.metric in METRICS:
        report.claim(f"metric.{audit.metric}", True)
    for finding in audit.findings:
        _finding(report, audit, finding)
    _code(report, "setup", audit.setup if any("score =" in each.remedy for each in audit.findings) else "")
    _scores(report, audit)
    _measures(report, audit)
    _tables(report, audit)


def tell_appendix(report: Report, audit: Audit) -> None:
    """What only the single file ends with."""
    report.value("versions", checklists.versions(audit.case), "s")
    report.table("checklist", checklists.checklist(audit), "s")


def _finding(report: Report, audit: Audit, finding: Finding) -> None:
    check = CHECKS[finding.code]
    key, applies = check.key, finding.outcome != "not-applicable"
    for outcome in get_args(Outcome):
        report.claim(f"{key}.{outcome}", finding.outcome == outcome)
    report.claim(f"{key}.applies", applies)
    if applies:
        report.value(
            f"{key}.heading", audit.say(Sentence(finding.heading or check.headings[finding.outcome])), "s"
        )
    report.value(f"{key}.message", audit.say(finding.sentence, typeset=True), "s")
    _facts(report, key, finding.sentence)
    _code(report, f"{key}.remedy", finding.remedy)
    for name, draw in finding.figures.items():
        report.claim(f"figure.{name}", True)
        report.figure(name, draw())


def _facts(report: Report, key: str, sentence: Sentence) -> None:
    for name, fact in sentence.plain_facts().items():
        report.value(
            f"{key}.{name}",
            fact,
            "s" if isinstance(fact, str) else "z.3f" if isinstance(fact, float) else ",d",
        )


def _code(report: Report, key: str, code: str) -> None:
    report.claim(key, bool(code))
    if code:
        report.code(key, code)


def _scores(report: Report, audit: Audit) -> None:
    others = {_capital(audit.say(each.words, typeset=True)): each.score for each in audit.alternatives}
    honest = "The score to report" if audit.case.is_vouched_for else "The given predictions"
    report.figure("scores", charts.intervals(audit.case.scale, {honest: audit.interval, **others}, [honest]))
    report.claim("alternatives", bool(others))
    if others:
        table = pd.Series(
            {words: tables.cell(score) for words, score in others.items()},
            name=f"{audit.case.scale.title} (95% interval)",
        )
        report.table("alternatives", table.rename_axis("The score for").to_frame(), "s")
    report.thumbnail(histogram_thumbnail(_many_scores(audit)))


def _many_scores(audit: Audit) -> Any:
    if audit.null is None:
        return [each.estimate for each in audit.metrics.values()]
    lottery = audit["split-lottery"].table
    return audit.null.null_scores if lottery is None else lottery["score"]


def _measures(report: Report, audit: Audit) -> None:
    report.table("metrics", tables.metrics(audit), "s")
    if "roc_auc" in audit.metrics and len(audit.data.classes) <= curves.MOST_CLASSES:
        report.claim("figure.roc", True)
        report.figure("roc", curves.roc(audit.case))
    if (subgroups := tables.subgroups(audit)) is not None:
        report.claim("subgroups", True)
        report.value("by", str(subgroups.index.name), "s")
        report.table("subgroups", subgroups, "s")


def _tables(report: Report, audit: Audit) -> None:
    checks = [
        (
            audit.say(Sentence(CHECKS[each.code].measure)),
            OUTCOMES[each.outcome],
            written(each.size.estimate, True) if each.size else "–",
        )
        for each in audit.findings
    ]
    report.table("checks", pd.DataFrame(checks, columns=["Check", "Outcome", "Size"]).set_index("Check"), "s")

    omissions = [(_capital(each.published), _capital(each.reason)) for each in audit.data.left_out]
    if (more := len(omissions) - MOST_OMISSIONS) > 0:
        omissions[MOST_OMISSIONS:] = [(f"{more:,} more", "Not listed here")]
    report.claim("left_out", bool(omissions))
    if omissions:
        report.table("left_out", pd.DataFrame(omissions, columns=["Left out", "Reason"]), "s")


def _capital(words: str) -> str:
    return words[:1].upper() + words[1:]
