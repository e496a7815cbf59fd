"""What the folds hold."""

import math
from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from foldwise.evaluation.gap import GroupGap
from foldwise.evaluation.metrics import metric_for
from foldwise.evaluation.predictions import Predictions
from foldwise.figures import theme
from foldwise.figures.drawing import Part, axis, exhibit, number, plain, rounded
from foldwise.figures.exhibit import Control, Exhibit, State


def fold_orders(
    orders: Mapping[str, Predictions], kinds: Any, spread_label: str = "SD of the target"
) -> Exhibit:
    """Switch between ways of cutting folds, and see each fold's make-up, spread and score."""
    names = list(pd.unique(np.asarray(kinds)))
    metric = metric_for(next(iter(orders.values())).data, None).label
    tables = {
        order: each.fold_contents(kinds).assign(
            **{spread_label: each.fold_spreads(), metric: each.fold_scores()}
        )
        for order, each in orders.items()
    }
    data = pd.concat(tables, names=["Folds", "Test fold"])
    bar = {"type": "bar", "x": next(iter(tables.values())).index.tolist()}
    traces = [
        bar
        | {
            "name": plain(name),
            "marker": {"color": colour},
            "hovertemplate": f"%{{y}} {plain(name)}<extra></extra>",
        }
        for name, colour in zip(names, cycle(theme.SERIES))
    ]
    for yaxis, colour, spec in (("y2", theme.GREY, ".3~r"), ("y3", theme.INK, ".2f")):
        labels = {
            "texttemplate": f"%{{y:{spec}}}",
            "textposition": "outside",
            "cliponaxis": False,
            "textfont": {"size": 11},
        }
        traces.append(
            bar
            | labels
            | {
                "yaxis": yaxis,
                "marker": {"color": colour},
                "showlegend": False,
                "hoverinfo": "y",
                "constraintext": "none",
            }
        )
    states = [
        State(
            order,
            f"Mean {metric} over folds: {number(table[metric].mean())}. "
            f"Pooled over all rows: {number(orders[order].pooled())}.",
            {
                f"data.{trace}.y": rounded(table[column])
                for trace, column in enumerate([*names, spread_label, metric])
            },
        )
        for order, table in tables.items()
    ]

    def bounds(column: str) -> list[float]:
        return rounded([min(0, 1.2 * data[column].min()), 1.2 * max(0, data[column].max())])

    layout = {
        "barmode": "stack",
        "showlegend": True,
        "height": 500,
        "xaxis": axis("Test fold", dtick=1, anchor="y3"),
        "yaxis": axis("Rows", domain=[0.69, 1]),
        "yaxis2": axis(spread_label, domain=[0.37, 0.63], range=bounds(spread_label)),
        "yaxis3": axis(metric, domain=[0, 0.31], range=bounds(metric)),
    }
    narrow = {f"data.{len(names) + row}.textfont.size": 9 for row in (0, 1)}
    alt = f"Bar charts of each test fold's make-up, spread and {metric}. " + " ".join(
        f"{each.option}. {each.note}" for each in states
    )
    return exhibit(traces, layout, alt, data, Control.of("Folds", states), narrow)


def tiles(
    gap: GroupGap,
    options: tuple[str, str] = ("Random", "Grouped"),
    people: str = "groups",
    rows: str = "rows",
    names: Any = None,
) -> Exhibit:
    """Each group as a line of tiles, coloured by the first real fold of either split.

    The lines are numbered from 1, unless `names` gives each row's group as it should be published.
    """
    groups = pd.Series(gap.grouped.data.groups)
    data = pd.DataFrame({"group": groups + 1, "position": groups.groupby(groups).cumcount() + 1})
    states = []
    for option, predictions in zip(options, (gap.random, gap.grouped), strict=True):
        train, test = predictions.splits[0]
        data[option] = np.where(np.isin(np.arange(len(groups)), test), "test", "training")
        changes: Part = {}
        for trace, side in enumerate((test, train)):
            changes[f"data.{trace}.base"] = (data["position"].iloc[side] - 0.45).tolist()
            changes[f"data.{trace}.y"] = data["group"].iloc[side].tolist()
            changes[f"data.{trace}.x"] = [0.9] * len(side)
        tested = set(groups.iloc[test])
        seen = len(tested & set(groups.iloc[train]))
        note = (
            f"{len(test):,} test {rows} from {len(tested)} {people}. "
            f"The model has trained on {seen or 'none'} of these {people}."
        )
        states.append(State(option, note, changes))
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "width": 0.8,
            "name": name,
            "marker": {"color": colour, "line": {"width": 0}},
        }
        | {"hovertemplate": f"{name}<extra></extra>"}
        for name, colour in (("Test", theme.TEST), ("Training", theme.TRAIN))
    ]
    layout: Part = {
        "barmode": "overlay",
        "showlegend": True,
        "height": 460,
        "xaxis": axis(rows.capitalize(), showgrid=False, range=[0.4, data["position"].max() + 0.6]),
        "yaxis": axis(people.capitalize(), showgrid=False, range=[data["group"].max() + 0.6, 0.4]),
    }
    alt = f"A grid of {people} by {rows}, coloured as test or training. " + " ".join(
        f"{each.option}: {each.note}" for each in states
    )
    if names is not None:
        lines = pd.Series(np.asarray(names)).groupby(data["group"]).first()
        ticks = lines.iloc[:: math.ceil(len(lines) / 8)]
        layout["yaxis"] |= {"tickvals": ticks.index.tolist(), "ticktext": [plain(name) for name in ticks]}
        data["group"] = np.asarray(names)
    data = data.rename(columns={"group": people.capitalize(), "position": rows.capitalize()})
    return exhibit(traces, layout, alt, data, Control.of("Split", states))
