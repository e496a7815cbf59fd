"""A user's own models: named, loaded, and given the table in a form that they accept."""

import re
import sys
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from foldwise.auditing.data.dataset import Dataset, as_matrix, model_columns
from foldwise.auditing.design.ladder import preparation
from foldwise.auditing.options import Task
from foldwise.errors import FoldwiseError, did_you_mean
from foldwise.evaluation.dataset import Split
from foldwise.evaluation.predictions import cross_predict

# LightGBM and XGBoost refuse names that hold brackets, commas and the like.
_UNUSUAL = re.compile(r"[^\w .-]")


def named_models(models: Any) -> dict[str, Any]:
    """From one model, a list or a dictionary; each an estimator or "module:name"."""
    if isinstance(models, Mapping):
        pairs = [(str(name), model) for name, model in models.items()]
    else:
        listed = models if isinstance(models, list | tuple) else [models]
        pairs = [(_name_of(model), model) for model in listed]
    if not pairs:
        raise FoldwiseError("The list of models is empty. Give a model, or leave it out for the defaults.")
    seen = Counter({"baseline": 1})
    named = {}
    for name, model in pairs:
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name} {seen[name]}"] = _estimator(name, model)
    return named


def task_of(models: Mapping[str, Any]) -> Task | None:
    tagged = [model for model in models.values() if hasattr(model, "__sklearn_tags__")]
    kinds = {is_classifier(model) for model in tagged if is_classifier(model) or is_regressor(model)}
    if len(kinds) > 1:
        raise FoldwiseError("The models mix classifiers and regressors. Give models of one kind.")
    return None if not kinds else "classification" if kinds.pop() else "regression"


def accepting_the_table(name: str, model: Any, data: Dataset, split: Split) -> tuple[Any, list[str]]:
    """The model itself if it can read the columns as they are; else the model behind our preparation."""
    if not isinstance(data.given, pd.DataFrame):
        return model, []
    odd = [column for column in data.given.columns if _UNUSUAL.search(column)]
    is_plain = np.isfinite(_numbers_or_nan(data.given)).all()
    if is_plain and not odd:
        return model, []
    tries: list[tuple[Any, list[str]]] = [(model, [])]
    if odd:
        note = f"The model '{name}' refuses column names such as '{odd[0]}', so it gets plainer ones."
        tries.append((_behind_plain_names(model), [note]))
    for each in tries:
        with suppress(FoldwiseError):
            cross_predict(each[0], data.given, data.y, [split], n_jobs=1)
            return each
    if is_plain:
        return model, []
    coded = FunctionTransformer(_coded, kw_args={"like": data.features.iloc[:0]})
    note = (
        f"The model '{name}' cannot read categories or missing values, so they are encoded and filled for it."
    )
    return make_pipeline(coded, *preparation(data.features), model), [note]


def _behind_plain_names(model: Any) -> Any:
    """Only a pipeline's last step gets them, since earlier steps may pick columns by name."""
    step = ("plain_names", FunctionTransformer(_plainly_named))
    if isinstance(model, Pipeline):
        return clone(model).set_params(steps=[*model.steps[:-1], step, model.steps[-1]])
    return Pipeline([step, ("model", model)])


def _plainly_named(columns: Any) -> Any:
    if not isinstance(columns, pd.DataFrame):
        return columns
    names = [f"{_UNUSUAL.sub('_', str(name))}_{place}" for place, name in enumerate(columns.columns)]
    return columns.set_axis(names, axis=1)


def _numbers_or_nan(frame: pd.DataFrame) -> Any:
    numeric = frame.select_dtypes("number")
    return numeric.to_numpy(dtype=float) if numeric.shape == frame.shape else np.nan


def _coded(given: pd.DataFrame, like: pd.DataFrame) -> Any:
    return as_matrix(model_columns(given[like.columns], like))


def _name_of(model: Any) -> str:
    if isinstance(model, str):
        return model.rpartition(":")[2]
    last = model.steps[-1][1] if hasattr(model, "steps") else model
    return getattr(last, "__name__", type(last).__name__)


def _estimator(name: str, model: Any) -> Any:
    found = _load(model) if isinstance(model, str) else model
    if isinstance(found, type) or (callable(found) and not hasattr(found, "fit")):
        try:
            found = found()
        except Exception as error:
            raise FoldwiseError(
                f"Calling the model '{name}' with no arguments failed: {type(error).__name__}: {error}"
            ) from error
    if not (hasattr(found, "fit") and hasattr(found, "predict")):
        raise FoldwiseError(
            f"The model '{name}' has no fit and predict. Give a scikit-learn estimator, its class, or a "
            "function that returns one."
        )
    return found


def split_spec(spec: str) -> tuple[str, str]:
    module, _, name = spec.rpartition(":")
    if not module or not name:
        raise FoldwiseError(
            f"'{spec}' names no model. Write module:name, as in sklearn.svm:SVC or models:forest."
        )
    return module, name


def _load(spec: str) -> Any:
    module, name = split_spec(spec)
    file = Path(module)
    folder = str((file.parent if file.suffix == ".py" else Path()).resolve())
    # Workers import the module too, and inherit this path.
    if folder not in sys.path:
        sys.path.append(folder)
    try:
        loaded = import_module(file.stem if file.suffix == ".py" else module)
    except Exception as error:
        raise FoldwiseError(
            f"Importing '{module}' failed: {type(error).__name__}: {error}. --model takes an installed "
            "module or a Python file in this folder."
        ) from error
    if not hasattr(loaded, name):
        public = (each for each in dir(loaded) if not each.startswith("_"))
        raise FoldwiseError(f"'{module}' has no '{name}'. {did_you_mean(name, public)}")
    return getattr(loaded, name)
