"""Least squares fits each column of a target by itself, so one fit can serve many labellings."""

from copy import deepcopy
from typing import Any

import numpy as np

from foldwise.evaluation.answers import Answers
from foldwise.evaluation.dataset import Array, Split
from foldwise.evaluation.engine import Engine, fitting
from foldwise.evaluation.estimators import is_one_of


def fits_columns_apart(engine: Engine) -> bool:
    model = engine.rest
    if is_one_of(model, {"LinearRegression"}):
        return not model.positive
    if is_one_of(model, {"RidgeCV"}):
        return engine.grouped_fit is None and model.cv is None and model.scoring is None
    return (
        is_one_of(model, {"Ridge", "RidgeClassifier"})
        and model.solver in ("auto", "cholesky", "svd")
        and np.ndim(model.alpha) == 0
        and not model.positive
        and getattr(model, "class_weight", None) is None
    )


def predict_together(engine: Engine, split: Split, truths: Array) -> list[Answers]:
    """The answers under each column of `truths`, which has a label for every row of the data."""
    X_train, X_test = engine.features(split, check=True)
    labels, n_classes = truths.take(split[0], axis=0), engine.data.n_classes
    model: Any = deepcopy(engine.rest)
    if not n_classes:
        if is_one_of(model, {"RidgeCV"}):
            model.alpha_per_target = True
        with fitting(engine.name):
            predicted = model.fit(X_train, labels).predict(X_test)
        return list(map(Answers, np.ascontiguousarray(predicted.reshape(len(split[1]), -1).T, float)))

    from sklearn.linear_model import Ridge

    # A ridge classifier is a ridge regression on a column of +1 and -1 for each class.
    settings = {key: value for key, value in model.get_params().items() if key != "class_weight"}
    member = labels[:, :, None] == np.arange(n_classes)
    targets = np.where(member[:, :, 1:] if n_classes == 2 else member, 1.0, -1.0)
    with fitting(engine.name):
        values = Ridge(**settings).fit(X_train, targets.reshape(len(targets), -1)).predict(X_test)
    values = values.reshape(len(split[1]), labels.shape[1], -1)
    if n_classes == 2:
        values = np.concatenate([-values, values], axis=2)
    values = np.where(member.any(axis=0), values, np.finfo(np.float32).min)
    return [Answers(each.argmax(axis=1), decisions=each) for each in values.swapaxes(0, 1)]
