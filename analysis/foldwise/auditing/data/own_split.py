"""The user's own split: from a second file, a column, or whatever scikit-learn takes as `cv`."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import check_cv

from foldwise.auditing.data import hints
from foldwise.auditing.data.dataset import Dataset, OwnSplit, Rows
from foldwise.errors import FoldwiseError
from foldwise.evaluation.dataset import Split, labelled
from foldwise.evaluation.folds import splits_of

MOST_GUESSED_FOLDS = 20
# Each fold lists its training rows, and this many take 1 GB.
MOST_FOLDS_TIMES_ROWS = 250_000_000

_TRAIN = re.compile(r"(train(ing)?|deriv(ation)?|development)( set| data)?")
_TEST = re.compile(r"(test(ing)?|hold ?out|held ?out|external)( set| data)?")
_TUNE = re.compile(r"(val(id(ation|ate)?)?|dev|eval(uation)?|tun(e|ing))( set| data)?")
_YES = {"1", "true", "yes", "y"}
_NO = {"0", "false", "no", "n"}


def looks_like_a_split(values: pd.Series) -> bool:
    """By values such as "train" and "test", or by a name such as "fold" over a few labels."""
    if not 2 <= len(levels := values.dropna().unique()) <= MOST_GUESSED_FOLDS:
        return False
    words = [hints.words(str(level)) for level in levels]
    if all(any(side.fullmatch(each) for side in (_TRAIN, _TEST, _TUNE)) for each in words):
        return True
    if set(words) == {"fold"}:
        return True
    is_label = values.dtype != float or not (levels % 1).any()
    return is_label and hints.names_a_split(str(values.name))


def from_column(values: pd.Series, *, guessed: bool = False) -> OwnSplit:
    """Each value is a fold, unless the values or the column's name say which rows are for training."""
    name = str(values.name)
    codes, levels = pd.factorize(values, sort=True)
    texts = [f"{level:g}" if isinstance(level, float) else str(level).casefold() for level in levels]
    if (tested := _tested_levels(texts, name)) is not None:
        folds = [np.isin(codes, tested)]
    elif len(levels) * len(codes) > MOST_FOLDS_TIMES_ROWS:
        raise FoldwiseError(
            f"'{name}' has {len(levels):,} folds, but for {len(codes):,} rows the limit is "
            f"{MOST_FOLDS_TIMES_ROWS // len(codes):,}. Check that it is the column of folds."
        )
    else:
        # As in scikit-learn's PredefinedSplit, -1 is never tested.
        folds = [codes == code for code, text in enumerate(texts) if text != "-1"]
    if len(levels) < 2 or not all(fold.any() and not fold.all() for fold in folds):
        raise FoldwiseError(
            f"'{name}' does not divide the rows into training and test rows. Give each row its fold, or "
            "'train' or 'test'."
        )
    return OwnSplit(list(map(_held_out, folds)), name, guessed)


def from_test_rows(is_test: Any) -> OwnSplit:
    if is_test.all() or not is_test.any():
        side = "training" if is_test.all() else "test"
        raise FoldwiseError(f"None of the {side} rows has a target, so the split cannot be scored.")
    return OwnSplit([_held_out(is_test)])


def from_cv(cv: Any, data: Dataset, groups: Any, kept: Rows, n_given: int) -> OwnSplit:
    """A splitter cuts the rows in use. Pairs of row numbers count all `n_given`, of which `kept` are used."""
    try:
        splitter = check_cv(cv, data.y, classifier=data.classifies)
    except ValueError as error:
        raise FoldwiseError(f"cv must be a number of folds, a splitter or pairs of rows: {error}") from error
    if hasattr(cv, "split") or isinstance(cv, int | np.integer):
        rows = labelled(data.matrix, data.y, data.classifies).with_units(groups)
        return OwnSplit(splits_of(splitter, rows))
    given = splits_of(splitter.split(), labelled(None, np.arange(n_given), classifies=False))
    place = np.full(n_given, -1)
    place[kept] = np.arange(len(kept))
    splits = [(place[train], place[test]) for train, test in given]
    return OwnSplit([(train[train >= 0], test[test >= 0]) for train, test in splits])


def with_split(data: Dataset, split: OwnSplit) -> Dataset:
    if obstacle := _obstacle(split, data):
        raise FoldwiseError(f"The given split cannot be scored, because {obstacle}. Check the split.")
    return replace(data, own_split=split)


def guessed_from(values: pd.Series, data: Dataset) -> OwnSplit | None:
    """A guess must not stop the audit."""
    try:
        split = from_column(values, guessed=True)
    except FoldwiseError:
        return None
    return None if _obstacle(split, data) else split


def _obstacle(split: OwnSplit, data: Dataset) -> str | None:
    tested = data.y[split.tested(data.rows)]
    if missing := [label for code, label in enumerate(data.classes) if code not in tested]:
        return f"none of its test rows has the class '{missing[0]}'"
    if len(np.unique(tested)) < 2:
        return "its test rows all have the same target"
    if data.predicted is None and any(len(np.unique(data.y[train])) < 2 for train, _ in split.splits):
        return "one of its training sets has the same target in every row"
    return None


def _tested_levels(texts: list[str], name: str) -> list[int] | None:
    """None for cross-validation. Beside test rows, validation rows count as training rows."""
    words = [hints.words(each) for each in texts]
    for side in (_TEST, _TUNE):
        if found := [code for code, each in enumerate(words) if side.fullmatch(each)]:
            return found
    if any(map(_TRAIN.fullmatch, words)):
        return [code for code, each in enumerate(words) if not _TRAIN.fullmatch(each)]
    if set(texts) <= _YES | _NO:
        for side, tested in ((_TRAIN, _NO), (_TEST, _YES), (_TUNE, _YES)):
            if any(map(side.fullmatch, hints.words(name).split())):
                return [code for code, each in enumerate(texts) if each in tested]
    return None


def _held_out(is_test: Any) -> Split:
    return np.flatnonzero(~is_test).astype(np.int32), np.flatnonzero(is_test)
