"""The library's curves for the predictions to report, with classes by name and no bin of a few people."""

from dataclasses import replace

import numpy as np

from foldwise.auditing.case import Case
from foldwise.auditing.data.dataset import FEWEST_PEOPLE, Dataset
from foldwise.evaluation.curves import calibration_curve
from foldwise.evaluation.predictions import Predictions
from foldwise.figures import curves
from foldwise.figures.exhibit import Exhibit

MOST_CLASSES = 10


def class_names(data: Dataset) -> list[str]:
    """Numbers stand in where the names could point to people."""
    numbered = [f"number {code + 1}" for code in range(len(data.classes))]
    return list(data.classes) if data.classes_are_large else numbered


def publishable_bins(case: Case) -> int | None:
    """None where a bin, or the count of a class that the curves imply, would be of a few people."""
    data, rows = case.data, case.reported.rows
    if any(data.people_in(rows[data.y[rows] == code]) < FEWEST_PEOPLE for code in range(len(data.classes))):
        return None
    fitting = (
        n for n in (10, 7, 5, 3, 2) if calibration_curve(case.reported, n)["units"].min() >= FEWEST_PEOPLE
    )
    return next(fitting, None)


def roc(case: Case) -> Exhibit:
    return curves.roc(_named(case))


def calibration(case: Case, bins: int) -> Exhibit:
    return curves.calibration(_named(case), bins)


def net_benefit(case: Case) -> Exhibit:
    return curves.net_benefit(_named(case))


def _named(case: Case) -> dict[str, Predictions]:
    scored = case.reported
    return {"The model": replace(scored, data=replace(scored.data, classes=np.array(class_names(case.data))))}
