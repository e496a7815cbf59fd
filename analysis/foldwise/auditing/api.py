"""`foldwise.audit`: from a table, a folder of recordings or `mne.Epochs` to findings."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Unpack, cast

import numpy as np
import pandas as pd

from foldwise.auditing.data import frames, own_split
from foldwise.auditing.data.dataset import Dataset
from foldwise.auditing.data.scoring import scored_as_asked
from foldwise.auditing.data.stacking import stacked
from foldwise.auditing.data.table import table_dataset
from foldwise.auditing.design.effort import Effort
from foldwise.auditing.design.own_models import named_models, task_of
from foldwise.auditing.options import RECIPE_OPTIONS, Options, Settings
from foldwise.auditing.result import Audit
from foldwise.auditing.run import examine, examine_predictions
from foldwise.errors import FoldwiseError, did_you_mean
from foldwise.inputs.tables import Table, frame_table, read_table

CHOICES = {"task": ("regression", "classification"), "decimal": ("point", "comma"), "dates": ("dmy", "mdy")}
EXCLUSIVE = (
    ("test", "fold", "cv"),
    ("group", "groups"),
    ("predictions", "models"),
    ("predictions", "features"),
)
TABLES_ONLY = ("features", "exclude", "trust", "test", "fold", "predictions", "by", "groups")


def audit(
    data: Any, target: Any = None, *, report: str | PathLike[str] | None = None, **options: Unpack[Settings]
) -> Audit:
    """Find the score that can honestly be reported for predicting `target`, and what would inflate it.

    `data` is a data frame, an array, the path of a table or of a folder of recordings, `mne.Epochs`, or
    MOABB's `(X, y, metadata)`. `target` names a column, or holds the values.
    The options are those of `foldwise audit`; `models` takes estimators, simplest first, and `cv` and
    `groups` are as in scikit-learn. `report` names an .html, .pdf or .docx file to write.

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
    if report is not None:
        from foldwise.auditing.output.document import check_place

        check_place(Path(report), data, asked.get("test"))
    dataset = _read(data, asked)
    if dataset.predicted:
        result = examine_predictions(dataset)
    else:
        result = examine(dataset, Effort.for_data(dataset), own, asked.get("n_jobs", -1))
    if report is not None:
        result.write(report)
    return result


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
    for name, value in given.items():
        if name not in Options.__annotations__:
            raise FoldwiseError(
                f"audit has no option '{name}'. {did_you_mean(name, Options.__annotations__)}"
            )
        if name in CHOICES and value not in CHOICES[name]:
            raise FoldwiseError(f"{name} cannot be '{value}'. {did_you_mean(str(value), CHOICES[name])}")
        if name in ("features", "exclude", "trust", "channels"):
            given[name] = (value,) if isinstance(value, str) else tuple(map(str, value))
        if name == "predictions" and isinstance(value, str):
            given[name] = (value,)
        if name in ("group", "block", "time") and not isinstance(value, str | int):
            raise FoldwiseError(f"{name} takes the name of a column. Add these values to the data as one.")
    for names in EXCLUSIVE:
        if len(both := [name for name in names if name in given]) > 1:
            raise FoldwiseError(
                f"The options '{both[0]}' and '{both[1]}' cannot be combined. Give one of them."
            )
    return cast(Options, given)


def _read(data: Any, options: Options) -> Dataset:
    for each in (data, options.get("test")):
        if isinstance(each, str | PathLike) and not Path(each).exists():
            raise FoldwiseError(f"There is no file or folder '{each}'. Check the path.")
    is_path = isinstance(data, str | PathLike)
    if isinstance(data, pd.DataFrame) or frames.is_matrix(data) or (is_path and not Path(data).is_dir()):
        _refuse(options, ("pattern", "labels", *RECIPE_OPTIONS), "a table")
        return _from_tables(data, options)
    dataset = scored_as_asked(_from_signals(data, options), options)
    if "cv" not in options:
        return dataset
    groups = dataset.group.codes if dataset.group else None
    split = own_split.from_cv(options["cv"], dataset, groups, np.arange(dataset.rows), dataset.rows)
    return own_split.with_split(dataset, split)


def _from_tables(data: Any, options: Options) -> Dataset:
    asked: dict[str, Any] = dict(options)
    test, columns_of_x = asked.get("test"), None
    if not isinstance(data, str | PathLike):
        if frames.is_matrix(data):
            # An array's columns have no names to go by, and a model may pick them by their place.
            data = frames.as_frame(data)
            asked.setdefault("exclude" if "predictions" in asked else "features", tuple(data))
            columns_of_x = list(data) if "features" not in options else None
        data, asked = frames.with_values(data, asked)
    elif given := [name for name, value in asked.items() if frames.holds_values(name, value)]:
        raise FoldwiseError(f"With a file, {given[0]} takes the name of a column, and not its values.")
    if "groups" in asked:
        asked["group"] = asked.pop("groups")
    if isinstance(test, tuple) and len(test) == 2 and "target" in asked:
        test = frames.as_frame(test[0]).assign(**{asked["target"]: frames.as_column(test[1], test[0])})
    options = cast(Options, asked)
    table = _table(data, "The data frame", options)
    if test is None:
        dataset = table_dataset(table, options)
    else:
        both = stacked(table, _table(test, "The test frame", options), options)
        dataset = table_dataset(both, options, n_training=len(table.cells))
    if columns_of_x and dataset.origin and not dataset.predicted:
        return replace(dataset, given=dataset.origin.table[columns_of_x])
    return dataset


def _table(data: Any, name: str, options: Options) -> Table:
    spelling = {"decimal": options.get("decimal"), "dates": options.get("dates")}
    if isinstance(data, pd.DataFrame):
        return frame_table(data, name, **spelling)
    if not isinstance(data, str | PathLike):
        raise FoldwiseError(f"test is a {type(data).__name__}. Give a path, a data frame or a pair (X, y).")
    return read_table(
        Path(data),
        column=options.get("target"),
        sheet=options.get("sheet"),
        encoding=options.get("encoding"),
        **spelling,
    )


def _from_signals(data: Any, options: Options) -> Dataset:
    # MNE takes a while to import, and tables do without it.
    from mne import BaseEpochs

    from foldwise.auditing.data.recordings import epochs_dataset, recordings_dataset, triple_dataset

    if not isinstance(options.get("target", ""), str | int):
        raise FoldwiseError("target takes the name of a column. Add these values to the data as one.")
    if isinstance(data, str | PathLike):
        _refuse(options, (*TABLES_ONLY, "block"), "recordings")
        return recordings_dataset(Path(data), options)
    if isinstance(data, BaseEpochs | tuple):
        _refuse(options, (*TABLES_ONLY, "pattern", "labels"), "epochs")
        return (triple_dataset if isinstance(data, tuple) else epochs_dataset)(data, options)
    raise FoldwiseError(
        f"Cannot audit a {type(data).__name__}. Give a data frame, an array, a path, mne.Epochs or "
        "(X, y, metadata)."
    )


def _refuse(options: Options, names: Sequence[str], source: str) -> None:
    if stray := [name for name in names if name in options]:
        raise FoldwiseError(f"The option '{stray[0]}' does not apply to {source}. Leave it out.")
