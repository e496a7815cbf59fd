"""early-preparation: what selecting, scaling or sampling on all rows adds, or may already have added."""

from contextlib import suppress
from functools import partial

import numpy as np
from sklearn.feature_selection import f_classif, f_regression

from foldwise.auditing.case import Case
from foldwise.auditing.checks import leaks
from foldwise.auditing.data.dataset import Dataset
from foldwise.auditing.finding import Check, Finding, Sentence, not_applicable
from foldwise.auditing.output import charts
from foldwise.errors import FoldwiseError
from foldwise.evaluation.gap import Gap
from foldwise.evaluation.preparation import preparation_gap

CODE = "early-preparation"
FEWEST_FEATURES, MANY_FEATURES = 5, 15
# The best of a million columns of noise reach about the second of these p-values.
LINKED, BEYOND_LUCK = 0.05, 1e-6
REMEDY = """from sklearn.feature_selection import SelectKBest, {test}
from sklearn.pipeline import make_pipeline

# Start from all the columns. Within a pipeline, they are chosen again on each training set.
model = make_pipeline(SelectKBest({test}, k={count}), model)"""


def examine(case: Case) -> Finding:
    data, finding = case.data, _of_pipelines(case)
    if not looks_selected(data):
        return finding
    question = Sentence(
        "Nearly all of the {count} numeric features go with the target, yet hardly more than the luckiest "
        "of many columns of noise would. Choosing features on all rows leaves this pattern, and can give "
        "pure noise a high score. Were they chosen by looking at these rows?",
        {"count": (count := data.features.select_dtypes(float).shape[1])},
    )
    return Finding(
        CODE,
        "check",
        question + (finding.sentence if finding.size else ""),
        finding.size,
        REMEDY.format(test="f_classif" if data.classifies else "f_regression", count=count),
        advice="If so, audit all the columns, and give the selection as a step of your --model.",
        condition=Sentence("the features were not chosen by looking at these rows"),
        figures=finding.figures,
    )


def _of_pipelines(case: Case) -> Finding:
    bench, data = case.bench, case.data
    names = [name for name, model in (bench.own or {}).items() if len(getattr(model, "steps", ())) > 1]
    if not names:
        return not_applicable(CODE, "No pipeline was given, and the features show no sign of a selection.")
    # The user's own split comes closest to their notebook's number.
    splits, groups = (data.own_split.splits, None) if data.own_split else (bench.splits(), case.scheme.units)
    gaps = {}
    for name in names:
        with suppress(FoldwiseError):
            gap = preparation_gap(
                bench.models[name],
                bench.X,
                data.y,
                groups,
                cv=splits,
                metric=data.metric,
                n_jobs=bench.n_jobs,
            )
            gaps[name] = Gap(data.at_threshold(gap.easy), data.at_threshold(gap.hard), gap.metric)
    if not gaps:
        return not_applicable(CODE, "The pipeline's leading steps cannot be fitted apart from its last one.")
    name = max(gaps, key=lambda each: gaps[each].gap)
    gap = gaps[name]
    sentence = Sentence(
        "With its leading steps fitted on all rows, the pipeline '{model}' would score {easy} in place of "
        "{hard}, a gain of {gap}. The audit fits them within each training set.",
        {"model": name, "easy": gap.easy_score, "hard": gap.hard_score, "gap": gap.interval()},
    )
    if leaks.is_real(gap):
        sentence += "An earlier result near the first score probably prepared the data before splitting it."
    scores = {
        "Prepared on all rows": gap.easy.interval(gap.metric),
        "Prepared within each training set": gap.hard.interval(gap.metric),
    }
    figures = {"preparation_gap": partial(charts.gap, case.scale, scores)}
    return Finding(CODE, "ok", sentence, gap.interval(), figures=figures)


def looks_selected(data: Dataset) -> bool:
    """Measured features differ in strength. Those that survive a selection all just clear its bar."""
    numbers = data.features.select_dtypes(float)
    numbers = numbers.loc[:, numbers.nunique() > 1]
    if data.source != "table" or numbers.shape[1] < FEWEST_FEATURES:
        return False
    X = numbers.fillna(numbers.median()).to_numpy()
    with np.errstate(all="ignore"):
        p_values = (f_classif if data.classifies else f_regression)(X, data.y)[1]
    if np.mean(p_values < LINKED) < 0.9 or np.median(p_values) < BEYOND_LUCK:
        return False
    if X.shape[1] >= MANY_FEATURES:
        return True
    # A few measures of one thing all go with the target too, but they also go with each other.
    shared = np.abs(np.corrcoef(X.T)[np.triu_indices(X.shape[1], 1)])
    return bool(np.median(shared) < 2 / np.sqrt(data.rows))


CHECK = Check(
    CODE,
    examine,
    measure="Gain from preparing all rows at once",
    headings={
        "check": "Were the features chosen on these rows?",
        "ok": "What preparing all rows at once would add",
    },
    background=(
        "Selecting features, scaling and oversampling all learn from the data. If they are done before the "
        "split, they have learnt from the test rows too."
    ),
    captions={"preparation_gap": f"One pipeline, with its leading steps fitted in two ways. {leaks.CAPTION}"},
)
