"""row-order: whether folds cut in the file's order differ from folds cut after shuffling."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from foldwise.auditing.data.dataset import Rows
from foldwise.auditing.design.bench import Bench
from foldwise.auditing.design.splits import Scheme
from foldwise.auditing.finding import (
    MATERIAL,
    Fact,
    Finding,
    Outcome,
    Sentence,
    middle_of,
    not_applicable,
    span,
)
from foldwise.evaluation.predictions import Predictions, cross_predict

CODE = "row-order"
SHUFFLES = 39
# Cramér's V between fold and class. A file sorted by class is near 1.
LOPSIDED = 0.3


def row_order(bench: Bench, scheme: Scheme) -> Finding:
    if scheme.times is not None:
        return not_applicable(CODE, "Folds must follow time here, so they are never shuffled.")
    data, rows = bench.data, bench.effort.sample
    # Whole groups are shuffled, or a file sorted by person would be told to mix people across folds.
    units = pd.factorize(rows if scheme.units is None else scheme.units[rows])[0]
    n_units = int(units.max()) + 1
    # Few folds show best what a sorted class does, and many what a narrow fold does to R².
    n_folds = min(n_units, 3 if data.classifies else 5 if len(rows) < 200 else 10)
    if n_units == n_folds:
        return not_applicable(CODE, "Each group is a fold of its own, so their order cannot matter.")
    orders = [
        np.arange(n_units),
        *(np.random.RandomState(seed).permutation(n_units) for seed in range(SHUFFLES)),
    ]
    fold_of_place = np.sort(np.arange(n_units) % n_folds)
    folds = [fold_of_place[order[units]] for order in orders]
    splits = [
        (np.flatnonzero(fold != each), np.flatnonzero(fold == each))
        for fold in folds
        for each in range(n_folds)
    ]
    name, model = bench.linear
    every = cross_predict(model, data.matrix[rows], data.y[rows], splits, n_jobs=bench.n_jobs)
    parts = [slice(start, start + n_folds) for start in range(0, len(splits), n_folds)]
    in_order, *shuffled = (replace(every, splits=splits[part], answers=every.answers[part]) for part in parts)

    gaps = np.array([_usual_score(each) for each in shuffled]) - _usual_score(in_order)
    size = middle_of(gaps, gaps.mean())
    distorted = (gaps.min() > 0 or gaps.max() < 0) and abs(size.estimate) >= max(MATERIAL, 3 * gaps.std())
    lopsided = data.classifies and _lopsided(data.y[rows], folds)
    after_shuffling = _usual_score(in_order) + size.estimate
    pooled_gap = np.mean([each.pooled() for each in shuffled]) - in_order.pooled()
    facts: dict[str, Fact] = {
        "model": name,
        "folds": n_folds,
        "in_order": _usual_score(in_order),
        "shuffled": after_shuffling,
        "pooled": in_order.pooled(),
        **span("gap", size),
    }
    words = (
        f"With {{folds}} plain folds {'of whole groups ' * (scheme.units is not None)}in the "
        "order of the file, "
        f"{{model}} scores {{in_order}}, and after shuffling {{shuffled}}: a gap of {{gap}} "
        "({gap_low} to {gap_high} in 95% of shuffles). "
    )
    if lopsided:
        words += "The rows are sorted by class, so unshuffled folds test other mixes than they train on."
    elif distorted and not data.classifies and pooled_gap < min(MATERIAL, size.estimate / 2):
        words += "The order narrows each fold, which lowers its R²; pooled over the folds it is {pooled}."
    elif distorted:
        words += (
            "Neighbouring rows resemble each other. If they follow time or people, shuffling flatters the "
            "score: pass --time or --group. Shuffle only if they do not."
        )
    else:
        words += "That is too small to matter, or within the luck of a shuffle."
    splitter = "Stratified" * data.classifies + "Group" * (scheme.units is not None) + "KFold"
    remedy = (
        f"cv = {splitter}(n_splits={n_folds}, shuffle=True, random_state=0)\n"
        f"predicted = cross_val_predict(model, X, y, {'groups=groups, ' * (scheme.units is not None)}cv=cv)"
    )
    outcome: Outcome = "problem" if distorted or lopsided else "ok"
    return Finding(CODE, outcome, Sentence(words, facts), size, remedy, _contents(in_order, data.classes))


def _usual_score(predictions: Predictions) -> float:
    """R² averaged over folds, as `cross_val_score` users see it. Pooled where a fold cannot be scored."""
    if predictions.data.n_classes or not predictions.fold_spreads().all():
        return predictions.pooled()
    return float(predictions.comparable_scores().mean())


def _lopsided(y: Rows, folds: list[Rows]) -> bool:
    in_order, *shuffled = (stats.contingency.association(pd.crosstab(fold, y)) for fold in folds)
    return bool(
        in_order >= max(LOPSIDED, np.mean(shuffled) + 3 * np.std(shuffled)) and in_order > max(shuffled)
    )


def _contents(in_order: Predictions, classes: tuple[str, ...]) -> pd.DataFrame:
    if classes:
        return in_order.fold_contents().rename(columns=dict(enumerate(classes)))
    means = [in_order.data.truth[test].mean() for _, test in in_order.splits]
    folds = pd.RangeIndex(1, len(means) + 1, name="fold")
    return pd.DataFrame({"mean": means, "spread": in_order.fold_spreads()}, folds)
