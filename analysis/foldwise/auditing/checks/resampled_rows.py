"""resampled-rows: rows that oversampling made before the audit, which the score goes without."""

from functools import partial

from foldwise.auditing.case import Case
from foldwise.auditing.checks import leaks
from foldwise.auditing.finding import Check, Finding, Sentence, not_applicable
from foldwise.auditing.output import charts
from foldwise.evaluation.gap import Gap

CODE = "resampled-rows"
REMEDY = """from imblearn.over_sampling import {sampler}
from imblearn.pipeline import make_pipeline

# Start from the rows as they were measured. Within a pipeline, only training rows are oversampled.
model = make_pipeline({sampler}(random_state=0), model)"""


def examine(case: Case) -> Finding:
    data, resampled = case.data, case.data.resampled
    if data.source != "table" or not data.classifies:
        return not_applicable(CODE, "Oversampling is sought only in a table whose target is a class.")
    if resampled is None:
        return Finding(CODE, "ok", Sentence("No class shows the copies or interpolations of oversampling."))
    how = (
        "are copies of other rows of their class, as random oversampling makes them"
        if resampled.are_copies
        else "lie between other rows of their class, as oversampling by SMOTE makes them"
    )
    sentence = Sentence(
        f"Of the {{given}} rows, {{made}} {how}. The audit goes without them.",
        {"given": resampled.whole.rows, "made": resampled.whole.rows - data.rows},
    )
    condition = Sentence()
    if not resampled.is_complete:
        sentence += "The new rows were rounded, so some may have been missed, and some real ones taken."
        condition = Sentence("no oversampled rows remain")
    if data.own_split and not resampled.is_tested:
        sentence += "None of them is a test row of the given split, so they did that split no harm."
        return Finding(CODE, "ok", sentence, heading="Only training rows were oversampled")
    comparison = case.as_given.compare()
    easy = comparison.predictions[comparison.best]
    gap = Gap(easy, case.honest)
    sentence += Sentence(
        "With them, a random split scores {easy}, which is a gain of {gap}. A model that trains on a new "
        "row has all but seen the rows that it was made from.",
        {"easy": gap.easy_score, "gap": gap.interval()},
    )
    scores = {"With the oversampled rows": easy.interval(), "Without them": case.interval}
    return Finding(
        CODE,
        "problem",
        sentence,
        gap.interval(),
        REMEDY.format(sampler="RandomOverSampler" if resampled.are_copies else "SMOTE"),
        advice="Audit the table as it was before the oversampling, if you have it.",
        condition=condition,
        figures={"resampled_gap": partial(charts.gap, case.scale, scores)},
    )


CHECK = Check(
    CODE,
    examine,
    measure="Gain from oversampling before the split",
    headings={"problem": "The table was oversampled before it was split", "ok": "No sign of oversampling"},
    background=(
        "Oversampling fills up a rare class with copies of its rows, or with new rows between them. If that "
        "is done before the split, the test rows are made of the training rows."
    ),
    captions={"resampled_gap": f"The score with and without the rows that were made. {leaks.CAPTION}"},
)
