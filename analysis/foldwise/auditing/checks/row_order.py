"""row-order: whether folds cut in the file's order differ from folds cut after shuffling."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from foldwise.auditing import remedies
from foldwise.auditing.case import Case
from foldwise.auditing.data import hints
from foldwise.auditing.data.dataset import FEWEST_PEOPLE, Rows
from foldwise.auditing.design.splits import FOLDS
from foldwise.auditing.finding import Alternative, Check, Finding, Sentence, not_applicable
from foldwise.auditing.output import charts
from foldwise.evaluation.dataset import Split
from foldwise.evaluation.intervals import Interval
from foldwise.evaluation.predictions import Predictions, cross_predict

CODE = "row-order"
# A few shuffles show most files to be sound. The others get them all.
FIRST_SHUFFLES, SHUFFLES = 5, 39
# Cramér's V between fold and class. A file sorted by class is near 1.
LOPSIDED = 0.5
MOST_CLASSES_DRAWN = 12


@dataclass(frozen=True, eq=False)
class _Folding:
    case: Case
    rows: Rows
    n_folds: int

    @property
    def units(self) -> Rows:
        """Whole groups are shuffled, or a file sorted by person would be told to mix people across folds."""
        units = self.case.scheme.units
        return pd.factorize(self.rows if units is None else units[self.rows])[0]

    def splits(self, seed: int | None = None) -> list[Split]:
        units = self.units
        places = np.arange(units.max() + 1)
        order = places if seed is None else np.random.RandomState(seed).permutation(places)
        fold = np.sort(places % self.n_folds)[order[units]]
        return [(np.flatnonzero(fold != each), np.flatnonzero(fold == each)) for each in range(self.n_folds)]

    def predict(self, seeds: "list[int | None]") -> list[Predictions]:
        data, bench = self.case.data, self.case.bench
        splits = [split for seed in seeds for split in self.splits(seed)]
        X, y = data.matrix[self.rows], data.y[self.rows]
        every = cross_predict(bench.linear[1], X, y, splits, metric=data.metric, n_jobs=bench.n_jobs)
        return [every.only_splits(part.tolist()) for part in np.arange(len(splits)).reshape(len(seeds), -1)]


def examine(case: Case) -> Finding:
    if case.scheme.times is not None:
        return not_applicable(CODE, "Folds must follow time here, so they are never shuffled.")
    data, rows = case.data, case.bench.effort.sample
    # Few folds show best what a sorted class does, and many what a narrow fold does to R².
    folding = _Folding(case, rows, 3 if data.classifies else 5 if len(rows) < 200 else 10)
    if folding.units.max() < folding.n_folds:
        return not_applicable(
            CODE, "There are too few groups to compare folds in file order with shuffled ones."
        )
    in_order, *shuffled = folding.predict([None, *range(FIRST_SHUFFLES)])
    sign, material = in_order.metric.sign, case.material
    if sign * (np.mean([_usual_score(each) for each in shuffled]) - _usual_score(in_order)) >= material / 2:
        shuffled += folding.predict([*range(FIRST_SHUFFLES, SHUFFLES)])
    scores = pd.Series([_usual_score(each) for each in shuffled], name="score")
    gaps = sign * (scores - _usual_score(in_order))
    size = Interval(float(gaps.mean()), float(gaps.min()), float(gaps.max()), float(gaps.std()))
    sentence = Sentence(
        f"With {{folds}} plain folds {'of whole groups ' * (case.scheme.groups is not None)}in the order of "
        "the file, {model} scores {in_order}. Shuffling first changes that by {gap}.",
        {
            "model": case.bench.linear[0],
            "folds": folding.n_folds,
            "in_order": _usual_score(in_order),
            "shuffled": float(scores.mean()),
            "gap": sign * size.estimate,
            "pooled": in_order.pooled(),
        },
    )
    contents = _contents(in_order, data.classes)
    metric = case.scale.title + ", averaged over folds" * (not data.classifies)
    figures = {"order_gap": partial(charts.histogram, scores, metric, "Shuffles", [_usual_score(in_order)])}
    if not (size.low > 0 and size.estimate >= max(material, 3 * size.standard_error)):
        return Finding(
            CODE,
            "ok",
            sentence + "So the order does not clearly harm the score.",
            size,
            table=contents,
        )

    if _can_be_published(case, [rows[test] for _, test in in_order.splits]):
        figures["folds"] = partial(charts.fold_classes if data.classifies else charts.fold_targets, contents)
    finding = Finding(
        CODE, "problem", sentence, size, remedies.honest_split(case), figures=figures, table=contents
    )
    steps = np.diff(data.y)
    if data.classifies and stats.contingency.association(contents.loc[:, contents.any()]) >= LOPSIDED:
        words = (
            "The classes are bunched in the file, so unshuffled folds test them in other shares than they "
            "train on."
        )
        return replace(finding, sentence=sentence + words, details=_listed(contents))
    if (steps >= 0).all() or (steps <= 0).all():
        words = "The rows are sorted by the target, so each unshuffled fold tests values that training lacks."
        return replace(finding, sentence=sentence + words)
    if data.metric == "r2" and np.mean([each.pooled() for each in shuffled]) - in_order.pooled() < min(
        material, size.estimate / 2
    ):
        words = "The order narrows each fold, which worsens its R² though the predictions are no worse."
        return replace(finding, sentence=sentence + words)
    return _neighbours(case, finding)


def _neighbours(case: Case, finding: Finding) -> Finding:
    stretches = _Folding(case, case.bench.rows, min(FOLDS, case.data.people_in(case.bench.rows))).splits()
    score = case.bench.predict(case.chosen, splits=stretches).interval()
    words = Sentence("rows from a stretch of the file that the model has not seen")
    finding = replace(finding, alternatives=(Alternative("groups", (), words, score),))
    if case.data.said.independent:
        return replace(
            finding,
            sentence=finding.sentence
            + "Neighbouring rows resemble each other, though they were said to be independent.",
        )
    question = (
        "Neighbouring rows resemble each other. If the file follows time, places or people, it is "
        "shuffling that flatters the score. Does the order mean anything?"
    )
    return replace(
        finding,
        sentence=finding.sentence + question,
        advice="If it does, name its column with --time or --group. Shuffle only if it does not.",
        condition=Sentence("the order of the file means nothing"),
    )


def _usual_score(predictions: Predictions) -> float:
    """R² averaged over folds, as `cross_val_score` users see it. Pooled where a fold cannot be scored."""
    if predictions.data.n_classes or not predictions.fold_spreads().all():
        return predictions.pooled()
    return float(predictions.comparable_scores().mean())


def _contents(in_order: Predictions, classes: tuple[str, ...]) -> pd.DataFrame:
    if classes:
        return in_order.fold_contents().rename(columns=dict(enumerate(classes)))
    means = [in_order.data.truth[test].mean() for _, test in in_order.splits]
    folds = pd.RangeIndex(1, len(means) + 1, name="fold")
    return pd.DataFrame({"mean": means, "spread": in_order.fold_spreads()}, folds)


def _can_be_published(case: Case, folds: list[Rows]) -> bool:
    data = case.data
    if len(data.classes) > MOST_CLASSES_DRAWN or hints.names_a_label(data.target):
        return False
    cells = [fold[data.y[fold] == code] for fold in folds for code in range(len(data.classes))] or folds
    return all(data.people_in(cell) >= FEWEST_PEOPLE for cell in cells if len(cell))


def _listed(contents: pd.DataFrame) -> tuple[str, ...]:
    return tuple(
        f"fold {fold}: "
        + ", ".join(f"{rows} × {label}" for label, rows in counts[counts > 0].nlargest(4).items())
        + ", ..." * int((counts > 0).sum() > 4)
        for fold, counts in contents.iterrows()
    )


CHECK = Check(
    CODE,
    examine,
    measure="Loss from folds in file order",
    headings={
        "problem": "The order of the rows distorts plain folds",
        "ok": "The order of the rows does no clear harm",
    },
    background=(
        "Unless it is told to shuffle, scikit-learn's `KFold` cuts a file into consecutive stretches. If "
        "the file is sorted, each fold is then unlike the rows that its model was trained on."
    ),
    captions={
        "order_gap": (
            "The line is the score in the file's order, and the bars are the scores after shuffling."
        ),
        "folds": (
            "What each unshuffled fold holds. In a file in random order, the folds would differ only by "
            "chance."
        ),
    },
)
