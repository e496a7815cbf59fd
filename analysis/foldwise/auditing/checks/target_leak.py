"""target-leak: a feature that by itself predicts the target almost perfectly, as the others cannot."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from foldwise.auditing.data.dataset import Dataset, Rows
from foldwise.auditing.design import ladder
from foldwise.auditing.design.gaps import Gap
from foldwise.auditing.design.splits import Scheme
from foldwise.auditing.finding import Finding, Sentence, literal, not_applicable, span
from foldwise.evaluation.dataset import Split
from foldwise.evaluation.predictions import Predictions, cross_predict

CODE = "target-leak"
# Shares of the way from chance to a perfect score. The best measure of an iris reaches 0.93.
NEARLY_PERFECT = {"classification": 0.95, "regression": 0.97}
ALWAYS_TRIED = 3


def target_leak(
    data: Dataset, scheme: Scheme, sample: Rows, trusted: Sequence[str], n_jobs: int
) -> tuple[Finding, list[str]]:
    """The finding, and the features that the rest of the audit must go without."""
    if data.source != "table":
        return not_applicable(
            CODE, "The features are measured from the signal, so none is a copy of the label."
        ), []
    if data.time and not data.classifies:
        # A date predicts any smooth series between shuffled neighbours, which is the time check's to find.
        trusted = [*trusted, data.time.name]
    splits = scheme.cut(sample)
    enough = data.chance + NEARLY_PERFECT[data.task] * (1 - data.chance)
    alone: dict[str, Predictions] = {}
    suspects: list[str] = []
    for name in _most_telling(data, sample).difference(trusted, sort=False):
        if len(alone) >= len(suspects) + ALWAYS_TRIED:
            break
        alone[name] = _alone(data, name, splits, n_jobs)
        suspects += [name] * (alone[name].pooled() >= enough)
    if not alone:
        return not_applicable(CODE, "No feature is left to check."), []

    best = max(alone, key=lambda name: alone[name].pooled())
    facts = {"feature": best, **span("alone", size := alone[best].interval())}
    words = (
        "The strongest feature, '{feature}', scores {alone} by itself "
        "(95% interval {alone_low} to {alone_high}). "
    )
    if not suspects:
        words += "None gives the target away."
        return Finding(CODE, "ok", Sentence(words, facts), size), []

    remedy = f"X = X.drop(columns=[{', '.join(map(literal, suspects))}])"
    vouch = "If it is truly known before the target is, pass --trust."
    if len(suspects) == data.features.shape[1]:
        words += f"No other feature is left to score without it. {vouch}"
        return Finding(CODE, "problem", Sentence(words, facts), size, remedy), []
    rest = data.without(suspects)
    others = _best(rest, [ladder.fixed_linear(rest)[1], _tree(rest, len(sample))], splits, n_jobs)
    gap = Gap.between(alone[best], others)
    facts |= {"others": gap.hard}
    if gap.p_value >= 0.05 or 1 - gap.hard < 2 * (1 - gap.easy):
        words += "But the other features reach {others} without it, so it is no copy of the target."
        if isinstance(data.features[best].dtype, pd.CategoricalDtype):
            words += " If new rows will bring new values of it, pass it as --group."
        return Finding(CODE, "ok", Sentence(words, facts), size), []
    facts |= {"suspects": ", ".join(f"'{name}'" for name in suspects)}
    words += (
        "The other features together reach {others}. It may be recorded after the target or made "
        f"from it, so every other score here goes without {{suspects}}. {vouch}"
    )
    return Finding(CODE, "problem", Sentence(words, facts), size, remedy), suspects


def _most_telling(data: Dataset, sample: Rows) -> pd.Index:
    """Features by the share of the target's variance that their bins explain. It only orders the fits."""
    y = data.y[sample]
    target = np.eye(len(data.classes))[y] if data.classifies else y[:, None]
    target = (target - target.mean(axis=0)) / target.std(axis=0).clip(min=1e-300)
    n_bins = max(int(np.sqrt(len(sample))), 2 * len(data.classes))
    ranks = pd.DataFrame(data.matrix[sample]).rank(pct=True, method="min").fillna(2).to_numpy()
    explained = []
    for column, dtype in zip(ranks.T, data.features.dtypes, strict=True):
        coarse = column if isinstance(dtype, pd.CategoricalDtype) else np.ceil(column * n_bins)
        bins = np.unique(coarse, return_inverse=True)[1]
        sizes = np.bincount(bins)
        between = np.mean([(np.bincount(bins, each) ** 2 / sizes).sum() for each in target.T])
        explained.append((between - len(sizes)) / max(1, len(sample) - len(sizes)))
    return data.features.columns[np.argsort(explained, kind="stable")[::-1]]


def _alone(data: Dataset, name: str, splits: list[Split], n_jobs: int) -> Predictions:
    single = replace(data, features=data.features[[name]])
    tree = _tree(single, len(splits[0][0]))
    return _best(
        single, [tree] if data.classifies else [tree, ladder.fixed_linear(single)[1]], splits, n_jobs
    )


def _tree(data: Dataset, rows: int) -> Any:
    if data.classifies:
        tree = DecisionTreeClassifier(max_leaf_nodes=max(8, 4 * len(data.classes)), class_weight="balanced")
    else:
        tree = DecisionTreeRegressor(min_samples_leaf=max(1, rows // 200))
    return ladder.for_trees(data, tree)


def _best(data: Dataset, models: list[Any], splits: list[Split], n_jobs: int) -> Predictions:
    tried = (cross_predict(model, data.matrix, data.y, splits, n_jobs=n_jobs) for model in models)
    return max(tried, key=Predictions.pooled)
