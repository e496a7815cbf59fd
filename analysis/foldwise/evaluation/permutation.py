"""Whether a score beats the scores of labels that mean nothing."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from foldwise.errors import FoldwiseError
from foldwise.evaluation.dataset import Array, Dataset, Split, dataset_for, encode
from foldwise.evaluation.engine import Engine, execute
from foldwise.evaluation.folds import Folds, mixes_groups, splits_of
from foldwise.evaluation.metrics import Metric, metric_for, totals
from foldwise.evaluation.relabelling import Relabelling, Unit, nested_blocks

_MOST_LABELS_IN_MEMORY = 5_000_000


@dataclass(frozen=True, repr=False)
class PermutationTest:
    score: float
    """Pooled over the folds, with the real labels."""
    null_scores: Array
    unit: Unit
    """What was permuted."""
    n_rows: int
    """The rows used: fewer than given where blocks were cut to equal length."""
    metric: Metric

    def __repr__(self) -> str:
        return f"PermutationTest(score={self.score:.3f}, p_value={self.p_value:.3g}, unit={self.unit!r})"

    @property
    def p_value(self) -> float:
        """(C + 1) / (B + 1), where C of the B permutations do as well (Ojala and Garriga, 2010)."""
        as_good = self.metric.sign * (self.null_scores - self.score) >= -1e-12 * abs(self.score)
        return (int(as_good.sum()) + 1) / (len(self.null_scores) + 1)

    @property
    def null_mean(self) -> float:
        return float(self.null_scores.mean())


@dataclass(frozen=True)
class _ScoreLabellings:
    """Item 0 has the real labels; item i has permutation i."""

    engine: Engine
    relabelling: Relabelling
    seed: int
    kept: Array
    splits: list[Split]
    resplit: tuple[Any, Dataset] | None
    """Folds that depend on the labels are cut again for each permutation, or the test would not be exact."""

    def __call__(self, items: range) -> list[Array]:
        at_once = 1 if self.resplit else max(1, _MOST_LABELS_IN_MEMORY // len(self.kept))
        starts = range(0, len(items), at_once)
        return [sums for start in starts for sums in self._score(items[start : start + at_once])]

    def _score(self, items: range) -> list[Array]:
        data = self.engine.data
        labellings = [
            self.relabelling.draw(self.seed, item) if item else np.arange(len(data)) for item in items
        ]
        splits = _splits_under(*self.resplit, labellings[0]) if self.resplit else self.splits
        splits = [(train[self.kept[train]], test[self.kept[test]]) for train, test in splits]
        by_split = []
        for split in splits:
            predict = self.engine.predictor(split, check=0 in items)
            by_split.append([predict(labelling) for labelling in labellings])
        tested = np.concatenate([test for _, test in splits])
        return [
            totals(data.truth[labelling[tested]], np.concatenate(predicted), data.n_classes)
            for labelling, predicted in zip(labellings, zip(*by_split, strict=True), strict=True)
        ]


def permutation_test(
    model: Any,
    X: Any,
    y: Any,
    groups: Any = None,
    blocks: Any = None,
    cv: Any = None,
    n_permutations: int = 499,
    *,
    metric: str | None = None,
    seed: int = 0,
    trim_blocks: bool = True,
    n_jobs: int | None = -1,
) -> PermutationTest:
    """Refit `model` on permuted labels, permuting the unit that carries the label.

    That is whole groups if most have one label; else blocks (such as recordings) within their group if
    each has one label; else rows within their block or group; else rows. Blocks without groups act as groups.
    By default there are 5 shuffled folds that keep groups whole. A splitter that mixes groups is allowed
    here: its null shows how much the leak alone can score. Where a block's length betrays its label, blocks
    are cut to equal length, unless `trim_blocks` is off.

    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> permutation_test(GaussianNB(), *load_iris(return_X_y=True), n_permutations=19).p_value
    0.05
    """
    if n_permutations < 1:
        raise FoldwiseError(f"n_permutations is {n_permutations}. Use at least 1; 499 is usual.")
    data = dataset_for(model, X, y, groups)
    if groups is None and blocks is not None:
        names, codes = encode(blocks, "blocks", len(data))
        data = replace(data, groups=codes, group_names=names)
    scorer = metric_for(data, metric)
    relabelling = Relabelling.chosen_from(
        data, None if blocks is None else nested_blocks(blocks, data.groups, len(data))
    )
    if cv is None or isinstance(cv, Integral):
        # Folds that ignore the labels serve every permutation; a few labelled groups need stratifying.
        cv = Folds(5 if cv is None else int(cv), seed=seed, stratify=relabelling.name == "groups")
    splits = splits_of(cv, data)
    follows_labels = (isinstance(cv, Folds) or hasattr(cv, "split")) and not all(
        _same(splits, _splits_under(cv, data, relabelling.draw(seed, item))) for item in (1, 2, 3)
    )
    engine = Engine.of(model, data.without_groups() if mixes_groups(splits, data) else data)
    kept = relabelling.exchangeable_rows(data) if trim_blocks else np.ones(len(data), dtype=bool)
    job = _ScoreLabellings(engine, relabelling, seed, kept, splits, (cv, data) if follows_labels else None)
    sums = execute(job, n_permutations + 1, n_jobs, f"Permuting {relabelling.name}")
    scores = scorer.defined(scorer.score(np.vstack(sums)), "permutations", "Use splits that test every row.")
    return PermutationTest(float(scores[0]), scores[1:], relabelling.name, int(kept.sum()), scorer)


def _splits_under(cv: Any, data: Dataset, labelling: Array) -> list[Split]:
    return splits_of(cv, replace(data, y=data.y[labelling], truth=data.truth[labelling]))


def _same(these: list[Split], those: list[Split]) -> bool:
    return len(these) == len(those) and all(
        np.array_equal(this[1], that[1]) for this, that in zip(these, those, strict=True)
    )
