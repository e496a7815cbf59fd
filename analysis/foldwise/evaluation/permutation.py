"""Whether a score beats the scores of labels that mean nothing."""

from dataclasses import dataclass, replace
from math import ceil
from numbers import Integral
from typing import Any

import numpy as np

from foldwise.errors import FoldwiseError
from foldwise.evaluation.answers import Answers, Tested
from foldwise.evaluation.copies import copies_in
from foldwise.evaluation.dataset import Array, Dataset, Split, column, dataset_for
from foldwise.evaluation.engine import Engine, execute, warn_of
from foldwise.evaluation.folds import (
    Folds,
    go_forward,
    mixes_groups,
    splits_of,
    with_implied_times,
    without_copies,
)
from foldwise.evaluation.least_squares import fits_columns_apart, predict_together
from foldwise.evaluation.metrics import Metric, metric_for
from foldwise.evaluation.ranking import splits_to_rank
from foldwise.evaluation.relabelling import Relabelling, Unit, nested_blocks

_MOST_LABELS_IN_MEMORY = 3_000_000
_MOST_DRAWS = 100
_Scored = tuple[list[float], tuple[str, ...]]


@dataclass(frozen=True, repr=False)
class PermutationTest:
    score: float
    """With the real labels."""
    null_scores: Array
    unit: Unit
    """The largest thing that was permuted."""
    n_rows: int
    """The rows used: fewer than given where blocks were cut to equal length."""
    metric: Metric
    chance: float
    description: str
    """All that was permuted, in words."""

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
class _Cutting:
    """The splits under any labelling."""

    cv: Any
    data: Dataset
    copies: Array | None

    def under(self, labelling: Array | None) -> list[Split]:
        data = self.data
        if labelling is not None:
            data = replace(data, y=data.y[labelling], truth=data.truth[labelling])
        splits = splits_of(self.cv, data)
        return splits if self.copies is None else without_copies(splits, self.copies)


@dataclass(frozen=True)
class _ScoreLabellings:
    """Labelling 0 has the real labels, and labelling i permutation i. An item is `together` of them."""

    engine: Engine
    metric: Metric
    relabelling: Relabelling
    seed: int
    count: int
    together: int
    """Above 1, they share one fit. It is fixed, so that no result depends on how items are shared out."""
    kept: Array
    splits: list[Split]
    recut: _Cutting | None
    """Folds that depend on the labels are cut again for each permutation, or the test would not be exact."""

    def __call__(self, items: range) -> list[_Scored]:
        if self.together > 1:
            numbers = range(self.count)
            return [self._score(numbers[item * self.together :][: self.together]) for item in items]
        at_once = 1 if self.recut else _fit_in_memory(self.engine.data, self.splits)
        batches = [self._score(items[start : start + at_once]) for start in range(0, len(items), at_once)]
        return [([score], notes) for scores, notes in batches for score in scores]

    def _score(self, numbers: range) -> _Scored:
        data, random = self.engine.data, np.random.RandomState()
        usable = np.concatenate([test[self.kept[test]] for _, test in self.splits])
        labellings = [self._labelling(number, usable, random) for number in numbers]
        truths = [data.truth[labelling] for labelling in labellings]
        splits = self.recut.under(labellings[0]) if self.recut else self.splits
        splits = [(train[self.kept[train]], test[self.kept[test]]) for train, test in splits]
        splits = [(train, test) for train, test in splits if len(train) and len(test)]
        if self.together > 1:
            columns = np.ascontiguousarray(np.transpose(truths))
            by_split = [predict_together(self.engine, split, columns) for split in splits]
        else:
            by_split = [list(map(self.engine.predictor(split, 0 in numbers), labellings)) for split in splits]
        tests = [test for _, test in splits]
        rows, scores, notes = np.concatenate(tests), [], set[str]()
        for truth, each in zip(truths, zip(*by_split, strict=True), strict=True):
            answers = Answers.joined(each)
            split = splits_to_rank(replace(data, truth=truth), tests) if self.metric.needs else None
            scores.append(self.metric.score(Tested(truth[rows], answers, data.classes, split)))
            notes.update(answers.notes)
        return scores, tuple(sorted(notes))

    def _labelling(self, number: int, tested: Array, random: np.random.RandomState) -> Array:
        data = self.engine.data
        if not number:
            return np.arange(len(data))
        labelling = self.relabelling.draw(self.seed, number, random)
        # Like the real labels, it must leave every class among the test rows, or it would have no score.
        for _ in range(_MOST_DRAWS if data.n_classes else 0):
            if np.bincount(data.truth[labelling[tested]], minlength=data.n_classes).all():
                break
            labelling = self.relabelling.draw_next(random)
        return labelling


def permutation_test(
    model: Any,
    X: Any,
    y: Any,
    groups: Any = None,
    blocks: Any = None,
    cv: Any = None,
    n_permutations: int = 499,
    *,
    times: Any = None,
    copies: Any = None,
    metric: Any = None,
    seed: int = 0,
    trim_blocks: bool = True,
    n_jobs: int | None = -1,
) -> PermutationTest:
    """Refit `model` on labels that were permuted in a way that keeps the structure of the rows.

    Whole groups trade their labels, then blocks (such as recordings) within a group, then rows. Blocks
    without groups act as groups. Rows with `times` are shifted together instead of shuffled. `copies` is
    equal for rows that are copies of each other; exact copies are found without it.

    By default there are 5 folds, which keep groups whole and go forward in `times`. A splitter that mixes
    groups is allowed here: its null shows how much the leak alone can score. Where a block's length betrays
    its label, blocks are cut to equal length, unless `trim_blocks` is off.

    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> permutation_test(GaussianNB(), *load_iris(return_X_y=True), n_permutations=19).p_value
    0.05
    """
    if n_permutations < 1:
        raise FoldwiseError(f"n_permutations is {n_permutations}. Use at least 1; 499 is usual.")
    data = dataset_for(model, X, y, blocks if groups is None else groups, times)
    scorer, cv = metric_for(data, metric), 5 if cv is None else cv
    if not (isinstance(cv, Integral | Folds) or hasattr(cv, "split")):
        cv = splits_of(cv, data)  # it may be a generator
    if not isinstance(cv, Integral | Folds):
        data = with_implied_times(data, splits_of(cv, data))
    forward = data.times is not None and go_forward(splits_of(cv, data), data.times)
    same = copies_in(data) if copies is None else column(copies, "copies", len(data))
    relabelling = _relabelling(data, blocks, same, forward)
    if data.groups is None and data.times is None:
        data, same = data if copies is None else data.with_units(same), None
    if isinstance(cv, Integral) and data.times is None:
        # Folds that ignore the labels serve every permutation; groups that differ in them need stratifying.
        cv = Folds(int(cv), seed=seed, stratify=relabelling.name == "groups")
    cutting = _Cutting(cv, data, same)
    splits = cutting.under(None)
    may_follow = cv.stratify and data.n_classes if isinstance(cv, Folds) else hasattr(cv, "split")
    follows_labels = may_follow and not all(
        _same(splits, cutting.under(relabelling.draw(seed, number))) for number in (1, 2, 3)
    )
    engine = Engine.of(
        model, data.without_groups() if mixes_groups(splits, data) else data, None, scorer.needs
    )
    kept = relabelling.exchangeable_rows(data) if trim_blocks else np.ones(len(data), dtype=bool)
    together = _fit_in_memory(data, splits) if fits_columns_apart(engine) and not follows_labels else 1
    count, recut = n_permutations + 1, cutting if follows_labels else None
    job = _ScoreLabellings(engine, scorer, relabelling, seed, count, together, kept, splits, recut)
    results = execute(
        job, ceil(count / together), n_jobs, f"Permuting {relabelling.name}", engine.suits_threads
    )
    warn_of(note for _, notes in results for note in notes)
    scores = np.concatenate([scores for scores, _ in results])
    scorer.defined(scores, "permutations", "Use splits that test every row, or another metric.")
    return PermutationTest(
        float(scores[0]),
        scores[1:],
        relabelling.name,
        int(kept.sum()),
        scorer,
        scorer.chance(data),
        relabelling.description,
    )


def _relabelling(data: Dataset, blocks: Any, copies: Array | None, forward: bool) -> Relabelling:
    if blocks is not None:
        return Relabelling.chosen_from(data, nested_blocks(blocks, data.groups, len(data)), forward)
    if copies is None or data.times is not None:
        return Relabelling.chosen_from(data, None, forward)
    if data.groups is None:
        as_groups = Relabelling.chosen_from(data.with_units(copies), None)
        return Relabelling("rows", "rows, each with its copies", as_groups.levels)
    found = Relabelling.chosen_from(data, nested_blocks(copies, data.groups, len(data)))
    name: Unit = "groups" if found.name == "groups" else "rows within groups"
    words = found.description.replace("blocks within groups", "rows within groups, each with its copies")
    return replace(found, name=name, description=words, labelled_blocks=None)


def _fit_in_memory(data: Dataset, splits: list[Split]) -> int:
    entries = max(len(data), sum(len(test) for _, test in splits)) * max(1, data.n_classes)
    return max(1, _MOST_LABELS_IN_MEMORY // entries)


def _same(these: list[Split], those: list[Split]) -> bool:
    return len(these) == len(those) and all(
        np.array_equal(this[1], that[1]) for this, that in zip(these, those, strict=True)
    )
