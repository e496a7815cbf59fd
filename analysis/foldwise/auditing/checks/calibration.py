"""calibration: whether a probability of one in five comes true about one time in five."""

from contextlib import suppress
from functools import partial
from typing import Any

from foldwise.auditing.case import Case
from foldwise.auditing.finding import Check, Finding, Sentence, ends, not_applicable
from foldwise.auditing.output import curves
from foldwise.errors import FoldwiseError
from foldwise.evaluation.curves import Calibration, calibration
from foldwise.evaluation.intervals import Interval

CODE = "calibration"
# A fault needs an estimate outside the first range, and an interval wholly outside the second.
SLOPES, INTERCEPTS = ((0.75, 1.33), (0.9, 1.1)), ((-0.3, 0.3), (-0.1, 0.1))
REMEDY = """from sklearn.calibration import CalibratedClassifierCV

# Leave out class weights and oversampling first. Give cv= grouped splits where rows come in groups.
model = CalibratedClassifierCV(model, method="sigmoid")"""


def examine(case: Case) -> Finding:
    data, scored = case.data, case.reported
    if not data.classifies or not scored.has_probabilities:
        return not_applicable(CODE, "There are no probabilities of classes to check.")
    if len(data.classes) > curves.MOST_CLASSES:
        return not_applicable(CODE, "There are too many classes to check the probabilities of each.")
    by_class: dict[int, Calibration] = {}
    for code in scored.tested.events:
        with suppress(FoldwiseError):
            by_class[code] = calibration(scored, code)
    if not by_class:
        return not_applicable(CODE, "The test rows lack a class, so the probabilities cannot be checked.")
    code = max(
        by_class, key=lambda each: (len(_faults(by_class[each])), abs(by_class[each].intercept.estimate))
    )
    (slope, intercept), faults = by_class[code], _faults(by_class[code])
    whose = "the class '{event}'" + ", which is the furthest off" * (len(by_class) > 1)
    sentence = Sentence(
        f"For {whose}, the calibration intercept is {{intercept}}, where 0 is ideal.",
        {"event": curves.class_names(data)[code], "intercept": intercept},
    )
    if slope.estimate == slope.estimate:
        sentence += Sentence("The slope is {slope}, where 1 is ideal.", {"slope": slope})
    figures: dict[str, Any] = {}
    if bins := curves.publishable_bins(case):
        figures["calibration"] = partial(curves.calibration, case, bins)
        figures["decision"] = partial(curves.net_benefit, case)
    if not faults:
        is_exact = all(
            (both := ends(each)) and wide[0] <= both[0] and both[1] <= wide[1]
            for each, (wide, _) in ((slope, SLOPES), (intercept, INTERCEPTS))
        )
        verdict = (
            "That is close." if is_exact else "That shows no clear fault, though it leaves room for one."
        )
        return Finding(CODE, "ok", sentence + verdict, figures=figures)
    sentence += f"So the probabilities are {' and '.join(faults)}."
    if data.predicted or case.bench.own:
        return Finding(CODE, "problem", sentence, remedy=REMEDY, figures=figures)
    question = "Will they be read as risks? If so, this model must be recalibrated first."
    return Finding(CODE, "check", sentence + question, remedy=REMEDY, figures=figures)


def _faults(found: Calibration) -> list[str]:
    slope = ("too extreme", "too cautious")
    return _side(found.intercept, INTERCEPTS, ("too high", "too low")) + _side(found.slope, SLOPES, slope)


def _side(value: Interval, ranges: tuple[tuple[float, float], ...], words: tuple[str, str]) -> list[str]:
    (wide, narrow), both = ranges, ends(value)
    if both and value.estimate < wide[0] and both[1] < narrow[0]:
        return [words[0]]
    return [words[1]] if both and value.estimate > wide[1] and both[0] > narrow[1] else []


CHECK = Check(
    CODE,
    examine,
    measure="Calibration of the probabilities",
    headings={
        "problem": "The probabilities cannot be read as risks",
        "check": "Will the probabilities be read as risks?",
        "ok": "No clear fault in the probabilities",
    },
    background=(
        "A model can rank rows well and still give the wrong probabilities. They are calibrated if, of the "
        "rows that are given some probability, about that share turn out to be events."
    ),
    captions={
        "calibration": (
            "The rows in bins of about equal size, by their probability. A calibrated model follows the "
            "dotted line."
        ),
        "decision": (
            "The decision curve: what acting on the model gains, in true positives for each row, after "
            "paying for its false alarms. The threshold is the risk at which one would choose to act."
        ),
    },
    remedy_title="How to recalibrate in scikit-learn",
)
