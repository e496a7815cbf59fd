"""Keeps groups whole in the splits that a model makes of its own training rows.

A part that is fitted to the very rows of the model is told their groups in advance. A part that sits deeper
gets them through scikit-learn's metadata routing, which follows the rows through every subset.
"""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn import config_context, model_selection
from sklearn.utils.metadata_routing import MetadataRequest

from foldwise.errors import FoldwiseError
from foldwise.evaluation.dataset import Array, Dataset, Split
from foldwise.evaluation.estimators import is_one_of, name_of, own_settings, parts
from foldwise.evaluation.folds import Folds, takes_groups

_SAME_ROWS = ("steps", "transformers", "transformer_list", "final_estimator", "regressor")
_RANDOM_FOLDS = {"KFold", "StratifiedKFold", "RepeatedKFold", "RepeatedStratifiedKFold"}
_BOOSTERS = {"HistGradientBoostingClassifier", "HistGradientBoostingRegressor"}
BOOSTERS_STOP_EARLY_ABOVE = 10_000


class GroupsLost(BaseException):
    """Not an `Exception`, or a search would take it for a bad candidate and go on without a word."""


@dataclass
class InnerSplits:
    """Stands in for a part's `cv`."""

    given: Any
    classifies: bool
    groups: Array | None = None
    shuffle = False  # tells a halving search that every call gives the same splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        groups = self.groups if groups is None else np.asarray(groups)
        if groups is None or len(groups) != (X.shape[0] if hasattr(X, "shape") else len(X)):
            raise GroupsLost
        cv: Any = 5 if self.given is None else self.given
        if is_one_of(cv := model_selection.KFold(cv) if isinstance(cv, Integral) else cv, _RANDOM_FOLDS):
            repeats = getattr(cv, "n_repeats", 1)
            n_folds = cv.get_n_splits() // repeats
            stratifies = self.classifies and y is not None and np.ndim(y) == 1
            classes = np.unique(np.asarray(y), return_inverse=True)[1] if stratifies else None
            return iter(Folds(n_folds, repeats).cut(len(groups), classes, groups))
        if isinstance(self.given, float):
            cv = model_selection.GroupShuffleSplit(1, test_size=cv, random_state=0)
        elif is_one_of(cv, {"ShuffleSplit", "StratifiedShuffleSplit"}):
            share = cv.test_size if isinstance(cv.test_size, float) else None
            cv = model_selection.GroupShuffleSplit(cv.n_splits, test_size=share, random_state=cv.random_state)
        elif is_one_of(cv, {"LeaveOneOut"}):
            cv = model_selection.LeaveOneGroupOut()
        splits = cv.split(X, y, groups if takes_groups(cv) else None) if hasattr(cv, "split") else cv
        return iter([_parted(np.asarray(train), np.asarray(test), groups) for train, test in splits])

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        if X is None:
            return 1 if isinstance(self.given, float) else model_selection.check_cv(self.given).get_n_splits()
        return len(list(self.split(X, y, groups)))

    def get_metadata_routing(self) -> Any:
        request = MetadataRequest(owner=type(self).__name__)
        if self.groups is None:
            request.split.add_request(param="groups", alias=True)
        return request


def _parted(train: Array, test: Array, groups: Array) -> Split:
    """Each group that is on both sides stays on one. Rows are only dropped, so no order in time is broken."""
    shared = np.intersect1d(groups[train], groups[test])
    if len(shared) == 1 and (groups[train] == shared[0]).all():
        return train, test[groups[test] != shared[0]]
    return train[~np.isin(groups[train], shared[::2])], test[~np.isin(groups[test], shared[1::2])]


@dataclass(frozen=True)
class GroupedFit:
    """A way to fit a model that makes inner splits."""

    shallow: Any
    """The model, with grouped splits in the parts that see all its rows."""
    deep: Any
    """The model, with grouped splits in the deeper parts too; None if it has no such parts."""
    notes: tuple[str, ...]
    notes_if_shallow: tuple[str, ...]

    @classmethod
    def of(cls, model: Any, data: Dataset, name: str) -> Self | None:
        """None if the model makes no inner split."""
        if not any(_cross_validates(part) or _holds_out(part, len(data)) for part in parts(model)):
            return None
        _refuse_resampled_tuning(model, name)
        shallow = deepcopy(model)
        for part in parts(shallow):
            if is_one_of(part, {"StackingRegressor"}) and part.final_estimator is None:
                from sklearn.linear_model import RidgeCV

                part.final_estimator = RidgeCV()  # its default, which is then seen to cross-validate
        for part in _on_all_rows(shallow):
            _group(part, data)
        deep, deeper, fixed = deepcopy(shallow), list[str](), list[str]()
        for part in list(parts(deep)):
            if _cross_validates(part) and not isinstance(part.cv, InnerSplits):
                deeper.append(_note(name, part))
                _group(part, data)
            elif _holds_out(part, len(data)):
                (deeper if is_one_of(part, _BOOSTERS) else fixed).append(_note(name, part))
                if is_one_of(part, _BOOSTERS):
                    from foldwise.evaluation import early_stopping

                    part.__class__ = getattr(early_stopping, type(part).__name__)
        return cls(shallow, deep if deeper else None, tuple(fixed), (*fixed, *deeper))

    def __call__(self, X: Any, y: Any, groups: Array) -> tuple[Any, tuple[str, ...]]:
        """The fitted model, and a note on each part whose splits could not be grouped."""
        if self.deep is not None:
            try:
                with config_context(enable_metadata_routing=True):
                    model = _told(self.deep, groups)
                    model.fit(deepcopy(X), y, groups=groups)
                    return model, self.notes
            except (GroupsLost, Exception):
                pass  # Something on the way cannot pass groups on. An error of the model's own comes again.
        model = _told(self.shallow, groups)
        try:
            model.fit(X, y)
        except GroupsLost:
            raise ValueError(
                "one of its steps changes the number of rows before another cross-validates on them, "
                "so their groups are lost"
            ) from None
        return model, self.notes_if_shallow


def _told(model: Any, groups: Array) -> Any:
    model = deepcopy(model)
    for part in _on_all_rows(model):
        part.cv.groups = groups
    return model


def _group(part: Any, data: Dataset) -> None:
    part.cv = InnerSplits(part.cv, bool(data.n_classes))
    if getattr(part, "store_cv_results", False):
        part.store_cv_results = False  # It changes no prediction, and is allowed only when leaving out rows.


def _cross_validates(part: Any) -> bool:
    settings = own_settings(part)
    return "cv" in settings and not isinstance(settings["cv"], str)


def _holds_out(part: Any, n_rows: int) -> bool:
    """Whether it sets rows aside, for early stopping or to calibrate, in a way that no `cv` controls."""
    settings = own_settings(part)
    stops = settings.get("early_stopping", settings.get("n_iter_no_change"))
    stops = n_rows > BOOSTERS_STOP_EARLY_ABOVE if stops == "auto" else stops
    return bool(stops and settings.get("validation_fraction")) or settings.get("probability") is True


def _on_all_rows(model: Any) -> Iterator[Any]:
    """The parts that cross-validate on the very rows that the model is given."""
    settings, tunes = own_settings(model), _cross_validates(model)
    if tunes:
        yield model
    for key in ("final_estimator",) if tunes else (*_SAME_ROWS, "estimators"):
        inside = settings.get(key)
        for part in [entry[1] for entry in inside] if isinstance(inside, list) else [inside]:
            if hasattr(part, "fit"):
                yield from _on_all_rows(part)


def _refuse_resampled_tuning(model: Any, name: str) -> None:
    for pipeline in parts(model):
        steps = [step for _, step in own_settings(pipeline).get("steps", ())]
        for index, step in enumerate(steps):
            tuners = [part for part in parts(steps[index + 1 :]) if _cross_validates(part)]
            if hasattr(step, "fit_resample") and tuners:
                sampler, tuner = type(step).__name__, type(tuners[0]).__name__
                raise FoldwiseError(
                    f"In the model {name}, {sampler} changes the rows before {tuner} cross-validates on "
                    "them, so its folds cannot keep groups whole. Put the sampler inside the search, as in "
                    f"GridSearchCV(make_pipeline({sampler}(), model), ...)."
                )


def _note(name: str, part: Any) -> str:
    return (
        f"In the model {name}, {name_of(part)} splits its own training rows without regard to groups, and "
        "cannot be made to keep them whole. The score is still honest, but the model may be tuned less well."
    )
