"""Distributions of scores: over splits, and against their nulls."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from foldwise.evaluation.lottery import Lottery
from foldwise.figures import theme
from foldwise.figures.drawing import (
    Part,
    axis,
    download,
    exhibit,
    number,
    padded,
    plain,
    rounded,
    row_headings,
    rows_axis,
    rule,
)
from foldwise.figures.exhibit import Control, Exhibit, State


def lottery(result: Lottery, x: pd.Series | None = None, y: pd.Series | None = None) -> Exhibit:
    """Choose a split and see its score among the rest. With `x` and `y`, its test rows light up too."""
    scores, metric = result.scores, result.metric.label
    counts, edges = np.histogram(scores, bins=36)
    traces: list[Part] = [
        _bars(edges, theme.PALE, "All splits")
        | {"y": counts.tolist(), "showlegend": False}
        | {"hovertemplate": "%{y} splits near %{x:.3f}<extra></extra>"}
    ]
    layout: Part = {
        "xaxis": axis(f"{metric} on the test rows", showgrid=False),
        "yaxis": axis("Splits"),
        "shapes": [rule(0, theme.TEST, "solid") | {"yref": "y domain"}],
        "height": 320,
    }
    layout["shapes"][0]["line"]["width"] = 3
    narrow: Part = {}
    if x is not None and y is not None:
        points = {"type": "scatter", "mode": "markers", "xaxis": "x2", "yaxis": "y2"}
        traces.append(
            points
            | {
                "x": rounded(x),
                "y": rounded(y),
                "showlegend": False,
                "hovertemplate": "%{x}, %{y}<extra></extra>",
            }
            | {"selected": {"marker": {"color": theme.TEST, "opacity": 1, "size": 7}}}
            | {"unselected": {"marker": {"color": theme.GREY, "opacity": 0.5, "size": 6}}}
        )
        for name, colour in (("Test", theme.TEST), ("Training", theme.GREY)):
            traces.append(points | {"x": [None], "y": [None], "name": name, "marker": {"color": colour}})
        layout["xaxis"]["domain"] = [0.61, 1]
        layout |= {
            "xaxis2": axis(str(x.name), domain=[0, 0.5], anchor="y2"),
            "yaxis2": axis(str(y.name), anchor="x2"),
        }
        layout |= {"showlegend": True, "height": 380}
        narrow = {"layout.xaxis.domain": [0, 1], "layout.xaxis2.domain": [0, 1], "layout.height": 500}
        narrow |= {"layout.yaxis.domain": [0, 0.3], "layout.yaxis2.domain": [0.47, 1]}

    def state(split: int) -> State:
        changes: Part = dict.fromkeys(("layout.shapes.0.x0", "layout.shapes.0.x1"), rounded(scores[split])[0])
        if narrow:
            changes["data.1.selectedpoints"] = np.sort(result.test_rows(split)).tolist()
        share = result.share_as_good_as(scores[split])
        return State(
            str(split),
            f"{metric} is {number(scores[split])}; {share:.1%} of splits do at least as well.",
            changes,
        )

    splits = range(len(scores))
    alt = (
        f"Histogram of {metric} over {len(scores):,} splits, "
        f"from {number(scores.min())} to {number(scores.max())}, "
        f"with a median of {number(result.median)}."
    ) + (" A scatter plot beside it marks the test rows of the chosen split." if narrow else "")
    parts = {"Splits": pd.DataFrame({"Split": splits, f"{metric} on the test rows": scores})}
    if x is not None and y is not None:
        parts["Splits"]["Test rows"] = [
            " ".join(map(str, np.sort(result.test_rows(each)) + 1)) for each in splits
        ]
        places = {str(x.name): x.to_numpy(), str(y.name): y.to_numpy()}
        parts["Rows"] = pd.DataFrame({"Row": range(1, len(x) + 1)} | places)
    data = download(parts)
    return exhibit(
        traces,
        layout,
        alt,
        data,
        Control.of("Split", [state(each) for each in splits], numbers=splits),
        narrow,
    )


class Contest(NamedTuple):
    scores: Any
    null: Any


def against_nulls(
    views: Mapping[str, Mapping[str, Contest]],
    control: str,
    metric: str,
    null_name: str,
    chance: float | None = None,
) -> Exhibit:
    """For each view, a row for each way of scoring: its scores in colour, over its null in grey."""
    rows = list(next(iter(views.values())))
    everything = np.concatenate(
        [np.ravel(part) for view in views.values() for each in view.values() for part in each]
    )
    low, high = padded(everything, 0.04)
    edges = np.linspace(low, high, 71)
    colours = (theme.LEAKY, theme.HONEST) if len(rows) == 2 else theme.SERIES
    traces = []
    for row in range(len(rows)):
        place = {"base": -row, "hovertemplate": "%{customdata} near %{x:.2f}<extra></extra>"}
        traces.append(_bars(edges, theme.PALE, null_name) | place | {"showlegend": row == 0})
        traces.append(
            _bars(edges, colours[row % len(colours)], "") | place | {"showlegend": False, "opacity": 0.85}
        )

    def state(option: str, view: Mapping[str, Contest]) -> State:
        changes: Part = {}
        for row, contest in enumerate(view.values()):
            for trace, values in enumerate((contest.null, contest.scores), start=2 * row):
                counts = np.histogram(values, edges)[0]
                changes[f"data.{trace}.y"] = rounded(0.68 * counts / counts.max(), 3)
                changes[f"data.{trace}.customdata"] = counts.tolist()
        means = (
            f"{name}: {number(float(np.mean(each.scores)), '.2f')}, "
            f"against {number(float(np.mean(each.null)), '.2f')} in grey."
            for name, each in view.items()
        )
        return State(option, " ".join(means), changes)

    states = [state(option, view) for option, view in views.items()]
    layout = {
        "barmode": "overlay",
        "showlegend": True,
        "height": 110 + 125 * len(rows),
        "xaxis": axis(metric, range=[low, high]),
        "yaxis": rows_axis(len(rows), top=0.92, bottom=0.03),
        "annotations": row_headings(rows, lift=0.7),
        "shapes": [] if chance is None else [rule(chance)],
    }
    data = pd.DataFrame(
        [
            (option, name, kind, value)
            for option, view in views.items()
            for name, contest in view.items()
            for kind, values in zip(("In colour", null_name), contest, strict=True)
            for value in np.ravel(values)
        ],
        columns=[control or "View", "Row", "Histogram", metric],
    )
    alt = f"Histograms of {metric.lower()}, with a null in grey. " + " ".join(
        f"{each.option}. {each.note}" for each in states
    )
    return exhibit(traces, layout, alt, data, Control.of(control, states))


def _bars(edges: Any, colour: str, name: str) -> Part:
    centres, width = rounded((edges[1:] + edges[:-1]) / 2), rounded(0.9 * (edges[1] - edges[0]))[0]
    return {
        "type": "bar",
        "x": centres,
        "width": width,
        "name": plain(name),
        "marker": {"color": colour, "line": {"width": 0}},
    }
