"""Figures along one continuous axis: a scatter plot, a fitted line, a spectrum."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import pandas as pd

from foldwise.evaluation.line import Line
from foldwise.figures import theme
from foldwise.figures.drawing import Part, axis, download, exhibit, number, padded, plain, rounded
from foldwise.figures.exhibit import Control, Exhibit, State


def scatter(x: pd.Series, y: pd.Series, kinds: pd.Series) -> Exhibit:
    """Every row as a dot, with a colour and a shape for each kind."""
    data = pd.concat([kinds, x, y], axis=1)
    styles = zip(cycle(theme.SERIES), cycle(theme.SYMBOLS))
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": plain(kind),
            "x": rounded(rows[x.name]),
            "y": rounded(rows[y.name]),
        }
        | {"marker": {"color": colour, "symbol": symbol, "size": 7, "opacity": 0.85}}
        | {"hovertemplate": f"{plain(kind)}: %{{x}}, %{{y}}<extra></extra>"}
        for (kind, rows), (colour, symbol) in zip(data.groupby(kinds, sort=False), styles, strict=False)
    ]
    layout = {"showlegend": True, "xaxis": axis(str(x.name)), "yaxis": axis(str(y.name))}
    alt = (
        f"Scatter plot of {y.name} against {x.name} for {len(x):,} rows. "
        f"Their correlation is {number(x.corr(y), '.2f')}."
    )
    return exhibit(traces, layout, alt, data)


def calculator(
    line: Line, inputs: Sequence[float], x_label: str, y_label: str, spec: str = ",.0f"
) -> Exhibit:
    """Choose one of `inputs`, and read the line's estimate with its prediction interval."""
    table = line.predict(inputs)
    low, high = line.x.min(), line.x.max()
    span = f"{number(low, spec)} to {number(high, spec)}"
    caution = f"This is outside the data, which run from {span}: do not rely on it."

    def state(x: float, estimate: float, lowest: float, highest: float, outside: bool) -> State:
        note = (
            f"{y_label} at {number(x, spec)}: {number(estimate, spec)}, "
            f"with a 95% prediction interval of {number(lowest, spec)} to {number(highest, spec)}."
        )
        changes: Part = {
            "data.3.x": [x],
            "data.3.y": rounded(estimate),
            "data.3.error_y.array": rounded(highest - estimate),
        }
        changes["data.3.marker.symbol"] = "circle-open" if outside else "circle"
        return State(number(x, spec), note, changes, caution if outside else "")

    drawn = line.predict(np.linspace(min(inputs), max(inputs), 30))
    curve = {"type": "scatter", "mode": "lines", "hoverinfo": "skip"}
    traces: list[Part] = [
        curve
        | {
            "x": rounded([*drawn["x"], *drawn["x"][::-1]]),
            "y": rounded([*drawn["low"], *drawn["high"][::-1]]),
        }
        | {
            "fill": "toself",
            "fillcolor": theme.BAND,
            "line": {"width": 0},
            "name": "95% prediction interval",
        },
        {
            "type": "scatter",
            "mode": "markers",
            "x": rounded(line.x),
            "y": rounded(line.y),
            "showlegend": False,
        }
        | {
            "marker": {"color": theme.GREY, "size": 5, "opacity": 0.7},
            "hovertemplate": "%{x}, %{y}<extra></extra>",
        },
        curve
        | {
            "x": rounded(drawn["x"]),
            "y": rounded(drawn["estimate"]),
            "line": {"color": theme.BLUE},
            "name": "Fitted line",
        },
        {"type": "scatter", "mode": "markers", "showlegend": False, "hoverinfo": "x+y", "cliponaxis": False}
        | {
            "marker": {"color": theme.ORANGE, "size": 12},
            "error_y": {"type": "data", "color": theme.ORANGE, "thickness": 2.5},
        },
    ]
    shade = {
        "type": "rect",
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "fillcolor": theme.SHADE,
        "line": {"width": 0},
        "layer": "below",
    }
    beyond = [(start, end) for start, end in ((min(inputs), low), (high, max(inputs))) if start < end]
    layout = {
        "showlegend": True,
        "xaxis": axis(x_label, range=padded(inputs, 0)),
        "yaxis": axis(y_label, range=padded([*table["low"], *table["high"], *line.y])),
        "shapes": [shade | {"x0": start, "x1": end} for start, end in beyond],
    }
    start = int(np.abs(table["x"] - np.median(line.x)).argmin())
    states = [state(*row) for row in table.itertuples(index=False)]
    alt = f"Scatter plot with a fitted line and its prediction band. {states[start].note}"
    ends = {"low": "95% prediction interval, from", "high": "95% prediction interval, to"}
    columns = {"x": x_label, "estimate": y_label} | ends | {"outside": "Outside the data"}
    observed = pd.DataFrame({x_label: line.x, y_label: line.y})
    data = download({"Observed": observed, "Fitted line": table.rename(columns=columns)})
    return exhibit(traces, layout, alt, data, Control.of(x_label, states, start, inputs))


def spectrum(power: pd.DataFrame, zooms: Mapping[str, tuple[float, float]]) -> Exhibit:
    """A line in decibels for each column, over an index in hertz. Drag to zoom, or pick one of `zooms`."""
    styles = cycle([(theme.ORANGE, "solid"), (theme.BLUE, "solid"), (theme.GREY, "dot")])
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": rounded(power.index),
            "y": rounded(power[name], 4),
            "name": plain(name),
        }
        | {"line": {"color": colour, "dash": dash, "width": 2}, "hovertemplate": "%{x} Hz: %{y:.1f} dB"}
        for name, (colour, dash) in zip(power, styles, strict=False)
    ]
    states = []
    for option, (low, high) in zooms.items():
        within = power[(power.index >= low) & (power.index <= high)]
        first = within.iloc[:, 0]
        note = (
            f"{first.name}: the highest point is at {first.idxmax():g} Hz, "
            f"{number(first.max() - first.median(), '.1f')} dB above the median of this range."
        )
        # Further columns may fall away by many decibels, and would flatten the rest.
        bottom, top = padded(within.iloc[:, :2].to_numpy(), 0.1)
        changes: Part = {"layout.xaxis.range": [low, high], "layout.yaxis.range": [bottom, top]}
        for trace, name in enumerate(within):  # a line that is off the scale leaves the legend too
            changes[f"data.{trace}.visible"] = bool(within[name].between(bottom, top).any())
        states.append(State(option, note, changes))
    layout = {"showlegend": True, "dragmode": "zoom", "height": 340}
    layout |= {
        "xaxis": axis("Frequency (Hz)", fixedrange=False),
        "yaxis": axis("Power (dB)", fixedrange=False),
    }
    alt = "Line chart of power against frequency. " + " ".join(
        f"{each.option}. {each.note}" for each in states
    )
    data = power.rename_axis("Frequency (Hz)").rename(columns="{} (dB)".format)
    return exhibit(traces, layout, alt, data, Control.of("Zoom", states), {"layout.dragmode": False})
