"""The user's own predictions: whether their columns hold labels, quantities or probabilities, and of what."""

import re

import numpy as np
import pandas as pd

from foldwise.auditing.data.dataset import Dataset, Predicted
from foldwise.auditing.data.targets import label_of
from foldwise.auditing.finding import Names
from foldwise.errors import FoldwiseError


def are_quantities(columns: pd.DataFrame, target: pd.Series) -> bool:
    """A rating from 1 to 5 looks like a class, until its predictions fall between the ratings."""
    first = columns.iloc[:, 0]
    is_numeric = first.dtype == target.dtype == float and columns.shape[1] == 1 and target.nunique() > 2
    is_share = is_numeric and first.dropna().between(0, 1).all() and target.max() > 1
    return bool(is_numeric and not is_share and (first.dropna() % 1).any())


def class_named_by(column: str, classes: tuple[str, ...]) -> str | None:
    """As in "p_ill" or "P(class 2)". Of "ill" and "not ill", the longer that fits."""
    name = f" {_parts(column)} "
    fitting = [label for label in classes if _parts(label) and f" {_parts(label)} " in name]
    return max(fitting, key=len, default=None)


def read_predicted(columns: pd.DataFrame, data: Dataset) -> Predicted:
    """`data.classes` ends with the class whose probability a single column gives."""
    names, made = tuple(columns), columns.notna().all(axis=1).to_numpy()
    if not made.any():
        raise FoldwiseError(f"No row has a prediction in {Names(names).text()}.")
    # Rows with no prediction are never scored, so any value can stand in for them.
    columns = columns.iloc[np.where(made, np.arange(len(made)), made.argmax())]
    first, is_numeric = columns.iloc[:, 0], (columns.dtypes == "float64").all()
    if not data.classifies:
        if len(names) > 1 or not is_numeric:
            raise FoldwiseError(
                f"'{data.target}' is a quantity, so --predictions takes one column of numbers."
            )
        return Predicted(names, "quantities", first.to_numpy(), made)
    if len(names) == 1:
        codes, levels = pd.factorize(first)
        known = {label.casefold(): code for code, label in enumerate(data.classes)}
        known |= {label: code for code, label in enumerate(data.classes)}
        # A column of probabilities has too many values to look each one up.
        labels = [label_of(level) for level in levels[: 3 * len(known)]]
        found = [known.get(label, known.get(label.casefold())) for label in labels]
        if None not in found and len(found) == len(levels):
            return Predicted(names, "labels", np.array(found)[codes], made)
        if not is_numeric or len(data.classes) > 2:
            raise FoldwiseError(
                f"'{names[0]}' holds '{labels[found.index(None) if None in found else -1]}', which is not a "
                f"class of '{data.target}' ({Names(data.classes).text()}). Give the predicted classes, or a "
                "column of probabilities for each class."
            )
        return Predicted(names, "probabilities", _probabilities(columns), made)
    if len(names) != len(data.classes) or not is_numeric:
        raise FoldwiseError(
            f"'{data.target}' has {len(data.classes)} classes, so --predictions takes one column of "
            f"predicted classes, or {len(data.classes)} columns of probabilities."
        )
    named = {class_named_by(name, data.classes): name for name in names}
    if set(named) != set(data.classes):
        named = dict(zip(data.sorted_classes, names, strict=True))
    names = tuple(named[label] for label in data.classes)
    return Predicted(names, "probabilities", _probabilities(columns[list(names)]), made)


def _probabilities(columns: pd.DataFrame) -> np.ndarray:
    for name, values in columns.items():
        if not values.between(0, 1).all():
            raise FoldwiseError(
                f"Probabilities lie between 0 and 1, but '{name}' runs from {values.min():g} to "
                f"{values.max():g}. Convert percentages or log-odds to probabilities first."
            )
    return columns.to_numpy()


def _parts(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+|\d+", text)).casefold()
