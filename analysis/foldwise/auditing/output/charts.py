"""The figures of an audit. They are given scores and counts only, so they cannot show a row or a person."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from foldwise.evaluation.intervals import Interval
from foldwise.figures import drawing, theme
from foldwise.figures.drawing import Part, axis, exhibit, number, plain, rounded, rule
from foldwise.figures.exhibit import Control, Exhibit, State

CLASS_COLOURS = (theme.BLUE, theme.YELLOW, theme.GREEN, theme.PURPLE, theme.SKY, theme.ORANGE, theme.INK)


def intervals(
    views: Mapping[str, Mapping[str, Interval]], title: str, mark: float, picked: Sequence[str]
) -> Exhibit:
    """A dot and whiskers for each row, those in `picked` in colour. Several views get a switch."""
    names = list(next(iter(views.values())))
    traces = [
        drawing.interval_trace([-row], theme.HONEST if name in picked else theme.GREY)
        for row, name in enumerate(names)
    ]
    states = []
    for option, view in views.items():
        changes: Part = {}
        for row, name in enumerate(names):
            changes |= drawing.interval_changes(row, [view[name]])
        note = "; ".join(f"{name}: {drawing.interval_text(each, '.3f')}" for name, each in view.items())
        states.append(State(option, note + ".", changes))
    data = pd.DataFrame(
        [(option, name, *each[:3]) for option, view in views.items() for name, each in view.items()],
        columns=["view", "row", "estimate", "low", "high"],
    )
    layout = {
        "height": 90 + 58 * len(names),
        "xaxis": axis(title, range=drawing.padded([mark, *data["low"], *data["high"]])),
        "yaxis": drawing.rows_axis(len(names)),
        "annotations": drawing.row_headings(names),
        "shapes": [rule(mark, theme.GREY)],
    }
    alt = f"{title}, with 95% intervals. " + " ".join(f"{each.option}: {each.note}" for each in states)
    return exhibit(traces, layout, alt, data, Control.of("Split", states))


def histogram(scores: pd.Series, title: str, counted: str, marks: Sequence[float]) -> Exhibit:
    counts, edges = np.histogram(scores, bins=24)
    bars: Part = {"type": "bar", "x": rounded((edges[1:] + edges[:-1]) / 2), "y": counts.tolist()}
    bars |= {"marker": {"color": theme.GREY}, "hovertemplate": "%{y} near %{x:.3f}<extra></extra>"}
    layout = {
        "height": 280,
        "bargap": 0.1,
        "xaxis": axis(title, showgrid=False, range=drawing.padded([*edges, *marks])),
        "yaxis": axis(counted),
        "shapes": [rule(mark, theme.TEST, "solid") for mark in marks],
    }
    alt = (
        f"Histogram of {len(scores):,} scores from {number(scores.min())} to {number(scores.max())}, "
        f"with a line at {' and '.join(map(number, marks))}."
    )
    return exhibit([bars], layout, alt, scores.to_frame())


def fold_classes(counts: pd.DataFrame) -> Exhibit:
    traces = [
        {"type": "bar", "x": counts.index.tolist(), "y": rows.tolist(), "name": plain(label)}
        | {"marker": {"color": colour}, "hovertemplate": f"%{{y}} × {plain(label)}<extra></extra>"}
        for (label, rows), colour in zip(counts.items(), cycle(CLASS_COLOURS))
    ]
    layout = _folds_layout("Rows") | {"barmode": "stack", "showlegend": counts.shape[1] <= len(CLASS_COLOURS)}
    return exhibit(
        traces, layout, "Stacked bars of how many rows of each class each test fold holds.", counts
    )


def fold_targets(folds: pd.DataFrame) -> Exhibit:
    whiskers = {"type": "data", "array": rounded(folds["spread"]), "color": theme.BLUE, "width": 0}
    dots: Part = {
        "type": "scatter",
        "mode": "markers",
        "x": folds.index.tolist(),
        "y": rounded(folds["mean"]),
    }
    dots |= {"marker": {"color": theme.BLUE, "size": 10}, "error_y": whiskers, "hoverinfo": "y"}
    alt = "The mean and the standard deviation of the target in each test fold."
    return exhibit([dots], _folds_layout("Target, mean ± SD"), alt, folds)


def _folds_layout(title: str) -> dict[str, Any]:
    return {
        "height": 320,
        "xaxis": axis("Test fold, in file order", dtick=1, showgrid=False),
        "yaxis": axis(title),
    }
