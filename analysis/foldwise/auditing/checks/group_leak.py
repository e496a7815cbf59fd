"""group-leak: what a random split gains from seeing the same units on both sides."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from foldwise.auditing import remedies
from foldwise.auditing.case import Case
from foldwise.auditing.checks import leaks
from foldwise.auditing.data.dataset import FEWEST_PEOPLE, MIN_GROUPS, Column
from foldwise.auditing.data.table import MAX_CATEGORIES
from foldwise.auditing.design.splits import Scheme
from foldwise.auditing.finding import Alternative, Check, Finding, Sentence, not_applicable
from foldwise.auditing.output import charts
from foldwise.evaluation.gap import Gap

CODE = "group-leak"
# With fewer rows than this, a group's own score would say too much about its rows.
LEAST_GROUP_ROWS = 5
MOST_BANDS = 10


def examine(case: Case) -> Finding:
    if case.data.group:
        finding = _as_feature(case, case.data.group, _measured(case, case.data.group))
    elif case.data.said.independent:
        finding = not_applicable(CODE, "The rows were said to be independent, so they are split at random.")
    else:
        words = "No column shows that rows belong together, so they are taken to be independent."
        finding = not_applicable(
            CODE, words, "If several come from one person or site, name it with --group."
        )
    for place, column in enumerate(case.data.other_units):
        finding = _asking_about(case, column, finding, is_first=place == 0)
    return finding


def _measured(case: Case, group: Column) -> Finding:
    forward = case.scheme.times is not None
    grouped = case.bench.compare(replace(case.scheme, times=None))
    hard = grouped.predictions[grouped.chosen] if forward else case.honest
    gap = Gap(case.random, hard)
    by_model = {
        name: Gap(case.random_comparison.predictions[name], each)
        for name, each in grouped.predictions.items()
    }
    # Only one model under both splits is evidence, since the two splits may choose differently by luck.
    # Any model counts: one that the rule passes over may be the one that the user had in mind.
    leaking = [name for name, each in by_model.items() if leaks.is_real(each)]
    model, who = case.random_comparison.chosen, "the score"
    if leaks.is_real(gap) != bool(leaking):
        model = max(leaking, key=lambda name: by_model[name].gap, default=model)
        gap, who = by_model[model], "the score of the model '{model}'"
    sentence = Sentence(
        f"Compared with holding out whole groups of '{{group}}', a random split improves {who} by {{gap}}.",
        {
            "group": group.name,
            "model": model,
            "easy": gap.easy_score,
            "hard": gap.hard_score,
            "gap": gap.interval(),
        },
    )
    sentence += leaks.verdict(gap, "The random split rewards recognising the group.") + leaks.discount(gap)
    if gap is by_model[model]:
        sentence += leaks.other_model(case, model)
    if np.bincount(group.codes).max() > case.data.rows / 2:
        sentence += "One group holds most of the rows, so part of any gap is the cost of training without it."
    figures = {"group_gap": leaks.figure(case, gap, "A random split", "Whole groups held out")}
    if not forward and (np.bincount(group.codes) >= LEAST_GROUP_ROWS).sum() >= 2 * FEWEST_PEOPLE:
        figures["groups"] = partial(_each_group, case, group)
    remedy = remedies.honest_split(case) if leaking else ""
    return Finding(CODE, "problem" if leaking else "ok", sentence, gap.interval(), remedy, figures=figures)


def _as_feature(case: Case, group: Column, finding: Finding) -> Finding:
    """A guessed group is no feature. It could be if the same groups come again, so that is scored too."""
    data = case.data
    if not group.guessed or not data.origin or group.start_of or group.name in data.features:
        return finding
    if (
        case.bench.own
        or group.levels > MAX_CATEGORIES
        or group.name in data.said.excluded
        or data.said.features
    ):
        return finding
    bench = case.bench.with_data(data.with_columns([group.name]))
    is_text = data.origin.table[group.name].dtype.kind != "f"
    # A linear model reads a few names, and only trees can make something of many, or of numbers.
    model = case.random_comparison.best if is_text and group.levels <= 30 else list(bench.models)[-1]
    known = bench.predict(model, case.scheme.random).resampling(groups=group.codes)
    words = Sentence("more rows of known '{group}', with '{group}' as a feature", {"group": group.name})
    finding = replace(finding, alternatives=(Alternative("with", (group.name,), words, known.interval()),))
    if (
        finding.outcome == "problem"
        or case.scheme.times is not None
        or not leaks.is_real(Gap(known, case.honest))
    ):
        return finding
    question = (
        "But a random split scores clearly better with '{group}' itself as a feature, which is fair only "
        "if the same groups will come again. Will the model be used on new ones?"
    )
    advice = "If so, the score stands, and --group settles the question. If not, pass --no-group."
    scores = {
        "A random split, with the group as a feature": known.interval(),
        "A random split": case.random.resampling(groups=group.codes).interval(),
        "Whole groups held out": case.interval,
    }
    figures: dict[str, Any] = {**finding.figures, "group_gap": partial(charts.gap, case.scale, scores)}
    return replace(
        finding, outcome="check", sentence=finding.sentence + question, advice=advice, figures=figures
    )


def _asking_about(case: Case, column: Column, finding: Finding, *, is_first: bool) -> Finding:
    data, key = case.data, "other" if is_first else "another"
    named = {key: column.name}
    gap = None
    if _can_be_scored(case, column):
        new = case.bench.predict(case.chosen, Scheme(case.scheme.classes, column.codes, case.scheme.copies))
        words = f"new values of '{{{key}}}'" + " in place of new '{group}'" * bool(data.group)
        sentence = Sentence(words, named | ({"group": data.group.name} if data.group else {}))
        gap = Gap(case.bench.predict(case.chosen, replace(case.scheme, times=None)), new)
        alternative = Alternative("groups", (column.name,), sentence, new.interval(), not leaks.is_real(gap))
        finding = replace(finding, alternatives=(*finding.alternatives, alternative))
    matters = leaks.is_real(gap) if gap else data.group is None
    is_said = data.said.independent or (data.group and not data.group.guessed)
    if is_said or not (matters or (is_first and not data.group)):
        return finding
    question = Sentence(f"'{{{key}}}' may label units, as {column.evidence}.", named)
    if gap is None:
        question += "It has too few values to hold some out."
    else:
        question += "Holding out its values " + (
            "worsens the score." if matters else "makes no clear difference."
        )
    question += f"Will the model be used on values of '{{{key}}}' that it has not seen?"
    asked = replace(
        finding,
        outcome="problem" if finding.outcome == "problem" else "check",
        sentence=question if finding.outcome == "not-applicable" else finding.sentence + question,
        advice="If so, name it with --group." + " If not, pass --no-group." * (not data.group),
    )
    if gap and not finding.figures:
        figure = leaks.figure(case, gap, "A random split", "Whole groups held out")
        asked = replace(asked, size=gap.interval(), figures={"group_gap": figure})
    condition = Sentence(f"no new values of '{{{key}}}' arise", named)
    return replace(asked, condition=condition) if matters and not finding.condition else asked


def _can_be_scored(case: Case, column: Column) -> bool:
    by_class = pd.Series(column.codes).groupby(
        case.data.y if case.data.classifies else np.zeros(case.data.rows)
    )
    return bool(by_class.nunique().min() >= MIN_GROUPS)


def _each_group(case: Case, group: Column) -> Any:
    own = case.honest.group_scores("balanced_accuracy" if case.data.classifies else "mae")
    own = own[np.bincount(group.codes)[own.index] >= LEAST_GROUP_ROWS]
    # A group may be a person, so only means over several are published.
    bands = np.array_split(np.sort(own), min(MOST_BANDS, len(own) // FEWEST_PEOPLE))
    pooled = pd.DataFrame({"groups": map(len, bands), "mean": map(np.mean, bands)}, range(1, len(bands) + 1))
    title = "Balanced accuracy" if case.data.classifies else "Mean absolute error"
    return charts.bands(pooled.rename_axis("band"), title)


CHECK = Check(
    CODE,
    examine,
    measure="Gain from the same group on both sides",
    headings={
        "problem": "A random split flatters the model",
        "check": "Will the model meet new groups?",
        "ok": "No clear leak between rows of a group",
    },
    background=(
        "Rows from one person, or one site, resemble each other. A random split puts some of them in "
        "training and the rest in the test set, so a model can score by recognising whose row it sees. "
        "That is no help with anyone new."
    ),
    captions={
        "group_gap": (
            f"The score under a random split, and for groups that the model has not seen. {leaks.CAPTION}"
        ),
        "groups": (
            "The groups with enough rows to score, sorted by their result when held out. Each bar is the "
            "mean of several groups, so that none describes one person. "
            "With few rows in a group, much of this spread is chance."
        ),
    },
)
