"""Curves of a classifier's probabilities, with a line for each model and a switch between classes."""

from collections.abc import Callable, Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from foldwise.evaluation import curves
from foldwise.evaluation.predictions import Predictions
from foldwise.figures import theme
from foldwise.figures.drawing import Part, axis, exhibit, interval_text, number, padded, plain, rounded
from foldwise.figures.exhibit import Control, Exhibit, State

# Read off at fixed rates, so that the figure stays small and shows no single row's probability.
_RATES = np.arange(101) / 100
_DASHES = ("solid", "dash", "dashdot", "longdash")
_GUIDE = {"type": "scatter", "mode": "lines", "hoverinfo": "skip"}


def roc(models: Mapping[str, Predictions]) -> Exhibit:
    """How many events each model finds, against how many false alarms it raises."""

    def thinned(predictions: Predictions) -> pd.DataFrame:
        parts = []
        for name, curve in curves.roc_curve(predictions).groupby("class", sort=False):
            found = np.interp(_RATES, curve["false_positive_rate"], curve["true_positive_rate"])
            rates = {"false_positive_rate": [0, *_RATES], "true_positive_rate": [0, *found]}
            parts.append(pd.DataFrame({"class": name, **rates}))
        return pd.concat(parts)

    def note(predictions: Predictions, _event: Any) -> str:
        mean = ", as the mean over the classes" * (predictions.data.n_classes > 2)
        return f"AUC {interval_text(predictions.interval('roc_auc'))}{mean}"

    data = _table(models, thinned)
    states = _states(models, data, "false_positive_rate", "true_positive_rate", note)
    traces = [*_lines(models, "lines"), _guide("Guessing", [0, 1], [0, 1])]
    whole = {"range": [-0.02, 1.02], "dtick": 0.2}
    layout = {"xaxis": axis("False positive rate", **whole), "yaxis": axis("Sensitivity", **whole)}
    return _exhibit("ROC curve", traces, layout, data, states)


def calibration(models: Mapping[str, Predictions], bins: int = 10) -> Exhibit:
    """How often the event happened, against the probability that each model gave it."""

    def note(predictions: Predictions, event: Any) -> str:
        slope, intercept = curves.calibration(predictions, event)
        return f"slope {interval_text(slope)}, intercept {interval_text(intercept)}"

    data = _table(models, lambda predictions: curves.calibration_curve(predictions, bins))
    states = _states(models, data, "predicted", "observed", note)
    traces = [*_lines(models, "lines+markers"), _guide("Perfect calibration", [0, 1], [0, 1])]
    # A rare event's probabilities would otherwise crowd into one corner.
    shown = {"range": padded([0, data[["predicted", "observed"]].max(axis=None)], 0.04)}
    layout = {"xaxis": axis("Predicted probability", **shown), "yaxis": axis("Share observed", **shown)}
    return _exhibit("Calibration curve", traces, layout, data, states)


def net_benefit(models: Mapping[str, Predictions], thresholds: Any = None) -> Exhibit:
    """What acting on each model gains at each threshold, beside treating everyone and treating no one."""

    def curve(predictions: Predictions) -> pd.DataFrame:
        return curves.net_benefit(predictions, thresholds).rename(columns={"model": "net_benefit"})

    def note(predictions: Predictions, event: Any) -> str:
        own = curve(predictions).loc[lambda rows: rows["class"] == event]
        better = own["threshold"][own["net_benefit"] > own["treat_all"].clip(lower=0) + 1e-12]
        if better.empty:
            return "no better at any threshold than treating all or none"
        return (
            f"better than treating all or none at {len(better)} of {len(own)} thresholds, "
            f"between {number(better.min(), '.2f')} and {number(better.max(), '.2f')}"
        )

    data = _table(models, curve)
    states = _states(models, data, "threshold", "net_benefit", note)
    for state, (_, rows) in zip(states, data.groupby("class", sort=False), strict=True):
        first = rows[rows["model"] == rows["model"].iloc[0]]
        top = max(float(rows[["net_benefit", "treat_all"]].max(axis=None)), 0.01)
        state.changes[f"data.{len(models)}.y"] = rounded(first["treat_all"])
        state.changes["layout.yaxis.range"] = rounded([-0.2 * top, 1.06 * top])
    at = rounded(data["threshold"].unique())
    guides = [_guide("Treat all", at, []), _guide("Treat none", [at[0], at[-1]], [0, 0], "solid")]
    layout = {"xaxis": axis("Threshold probability"), "yaxis": axis("Net benefit")}
    return _exhibit("Decision curve", [*_lines(models, "lines"), *guides], layout, data, states)


def _table(models: Mapping[str, Predictions], curve: Callable[[Predictions], pd.DataFrame]) -> pd.DataFrame:
    tables = {name: curve(predictions) for name, predictions in models.items()}
    return pd.concat(tables, names=["model", None]).reset_index(level=0).reset_index(drop=True)


def _states(
    models: Mapping[str, Predictions],
    data: pd.DataFrame,
    x: str,
    y: str,
    note: Callable[[Predictions, Any], str],
) -> list[State]:
    states = []
    for event, rows in data.groupby("class", sort=False):
        changes = {
            f"data.{trace}.{side}": rounded(rows.loc[rows["model"] == name, column], 4)
            for trace, name in enumerate(models)
            for side, column in (("x", x), ("y", y))
        }
        sentences = (f"{name}: {note(predictions, event)}." for name, predictions in models.items())
        states.append(State(str(event), " ".join(sentences), changes))
    return states


def _lines(models: Mapping[str, Predictions], mode: str) -> list[Part]:
    return [
        {"type": "scatter", "mode": mode, "name": plain(name), "line": {"color": colour, "dash": dash}}
        | {"hovertemplate": f"{plain(name)}: %{{x:.2f}}, %{{y:.3f}}<extra></extra>"}
        for name, colour, dash in zip(models, cycle(theme.DISTINCT), cycle(_DASHES))
    ]


def _guide(name: str, x: list[float], y: list[float], dash: str = "dot") -> Part:
    return _GUIDE | {"name": name, "x": x, "y": y, "line": {"color": theme.GREY, "dash": dash, "width": 1.5}}


def _exhibit(kind: str, traces: list[Part], layout: Part, data: pd.DataFrame, states: list[State]) -> Exhibit:
    alt = f"{kind}. " + " ".join(f"For the class {state.option}, {state.note}" for state in states)
    return exhibit(traces, layout | {"showlegend": True}, alt, data, Control.of("Class", states))
