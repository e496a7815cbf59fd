"""`foldwise.audit`: from a table, a folder of recordings or `mne.Epochs` to findings."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Unpack, cast

import pandas as pd

from foldwise.auditing.data.dataset import Dataset
from foldwise.auditing.data.table import table_dataset
from foldwise.auditing.design.effort import Effort
from foldwise.auditing.design.own_models import named_models, task_of
from foldwise.auditing.options import RECIPE_OPTIONS, Options, Settings
from foldwise.auditing.result import Audit
from foldwise.auditing.run import examine
from foldwise.errors import FoldwiseError, did_you_mean
from foldwise.inputs.tables import frame_table, read_table

CHOICES = {"task": ("regression", "classification"), "decimal": ("point", "comma"), "dates": ("dmy", "mdy")}


def audit(data: Any, target: str | None = None, **options: Unpack[Settings]) -> Audit:
    """Find the score that can honestly be reported for predicting `target`, and what would inflate it.

    `data` is a data frame, the path of a table or of a folder of recordings, `mne.Epochs`, or MOABB's
    `(X, y, metadata)`.
    The options are those of `foldwise audit`; `models` takes estimators, simplest first.

    >>> from sklearn.datasets import load_iris
    >>> audit(load_iris(as_frame=True).frame, target="target")["row-order"].outcome
    'problem'
    """
    asked = _checked({"target": target, **options})
    own = named_models(asked["models"]) if "models" in asked else None
    if own and (task := task_of(own)) and asked.setdefault("task", task) != task:
        raise FoldwiseError(
            f"The task is {asked['task']}, but the models are for {task}. Change one of them."
        )
    dataset = _read(data, asked)
    return examine(dataset, Effort.for_data(dataset), own, asked.get("n_jobs", -1))


def load(
    data: Any, target: str, *, as_given: bool = False, **options: Unpack[Settings]
) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    """The table, its features and its target as an audit with these options reads them. Nothing is fitted.

    Dates among the features become days, unless `as_given`. Classes become 0, 1, ... in sorted order.
    """
    dataset = _read(data, _checked({"target": target, **options}))
    if dataset.origin is None:
        raise FoldwiseError("load reads tables. For recordings, use foldwise.inputs.recordings.")
    return dataset.origin.table, dataset.given if as_given else dataset.features, pd.Series(dataset.y)


def _checked(options: dict[str, Any]) -> Options:
    given = {name: value for name, value in options.items() if value is not None}
    if "model" in given:
        given["models"] = given.pop("model")
    for name, value in given.items():
        if name not in Options.__annotations__:
            raise FoldwiseError(
                f"audit has no option '{name}'. {did_you_mean(name, Options.__annotations__)}"
            )
        if name in CHOICES and value not in CHOICES[name]:
            raise FoldwiseError(f"{name} cannot be '{value}'. {did_you_mean(str(value), CHOICES[name])}")
        if name in ("features", "exclude", "trust", "channels"):
            given[name] = (value,) if isinstance(value, str) else tuple(map(str, value))
        if name in ("target", "group", "block", "time") and not isinstance(value, str | int):
            raise FoldwiseError(f"{name} takes the name of a column. Add these values to the data as one.")
    return cast(Options, given)


def _read(data: Any, options: Options) -> Dataset:
    is_path = isinstance(data, str | PathLike)
    if is_path and not Path(data).exists():
        raise FoldwiseError(f"There is no file or folder '{data}'. Check the path.")
    spelling = {"decimal": options.get("decimal"), "dates": options.get("dates")}
    if isinstance(data, pd.DataFrame) or (is_path and not Path(data).is_dir()):
        _refuse(options, ("pattern", "labels", *RECIPE_OPTIONS), "a table")
        if is_path:
            table = read_table(
                Path(data),
                column=options.get("target"),
                sheet=options.get("sheet"),
                encoding=options.get("encoding"),
                **spelling,
            )
            return table_dataset(table, options)
        return table_dataset(frame_table(data, "The data frame", **spelling), options)

    # MNE takes a while to import, and tables do without it.
    from mne import BaseEpochs

    from foldwise.auditing.data.recordings import epochs_dataset, recordings_dataset, triple_dataset

    if is_path:
        _refuse(options, ("features", "exclude", "trust", "block"), "recordings")
        return recordings_dataset(Path(data), options)
    if isinstance(data, BaseEpochs | tuple):
        _refuse(options, ("features", "exclude", "trust", "pattern", "labels"), "epochs")
        return (triple_dataset if isinstance(data, tuple) else epochs_dataset)(data, options)
    raise FoldwiseError(
        f"Cannot audit a {type(data).__name__}. Give a data frame, a path, mne.Epochs or (X, y, metadata)."
    )


def _refuse(options: Options, names: Sequence[str], source: str) -> None:
    if stray := [name for name in names if name in options]:
        raise FoldwiseError(f"The option '{stray[0]}' does not apply to {source}. Leave it out.")
