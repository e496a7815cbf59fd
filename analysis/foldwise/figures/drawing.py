"""Parts that several figures share."""

import html
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from foldwise.evaluation.intervals import Interval
from foldwise.figures.exhibit import Control, Exhibit, changed
from foldwise.figures.theme import INK

Part = dict[str, Any]


def exhibit(
    traces: list[Part],
    layout: Part,
    alt: str,
    data: Any,
    control: Control | None = None,
    narrow: Part | None = None,
) -> Exhibit:
    """Put a figure together, showing the state in which its control starts."""
    legend = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "traceorder": "normal"}
    legend |= {"itemclick": False, "itemdoubleclick": False, "itemsizing": "constant"}
    # Without dragging, a swipe on a phone scrolls the page.
    base = {"height": 380, "showlegend": False, "legend": legend, "dragmode": False, "template": {}}
    spec: Part = {"data": traces, "layout": base | layout}
    if control:
        for path, values in control.changes.items():
            spec = changed(spec, path, values[control.start])
    one_state = control is not None and len(control.options) < 2
    return Exhibit(go.Figure(spec), alt, data, None if one_state else control, narrow or {})


def download(parts: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Several tables as one download. Its first column says which part of the figure a row belongs to."""
    # As objects, whole numbers stay whole beside another part's empty cells.
    whole = pd.concat({name: part.astype(object) for name, part in parts.items()}, names=["Part"])
    return whole.reset_index("Part").reset_index(drop=True)


def plain(text: object) -> str:
    """Text that plotly will show as it is, though it reads tags in labels and %{...} in hover text."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def number(value: float, spec: str = ".3f") -> str:
    return format(value, f"z{spec}").replace("-", "−")


def rounded(values: Any, digits: int = 5) -> list[float]:
    """Enough significant digits to draw, and no more to download."""
    return [float(f"{value:.{digits}g}") for value in np.asarray(values, dtype=float).ravel()]


def padded(values: Any, share: float = 0.06) -> list[float]:
    low, high = float(np.min(values)), float(np.max(values))
    margin = share * (high - low or abs(high) or 1)
    return rounded([low - margin, high + margin])


def axis(title: str = "", **settings: Any) -> Part:
    return {"title": {"text": plain(title)}, "fixedrange": True, "zeroline": False} | settings


def rule(x: float, colour: str = INK, dash: str = "dot") -> Part:
    """A vertical line over the whole height."""
    line = {"color": colour, "width": 1.5, "dash": dash}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def row_headings(names: Iterable[object], lift: float = 0.2) -> list[Part]:
    """Names above rows 0, -1, -2, ..., where even a phone has room for them."""
    place = {"xref": "paper", "x": 0, "xanchor": "left", "yanchor": "bottom", "showarrow": False}
    return [{"text": plain(name), "y": lift - row} | place for row, name in enumerate(names)]


def rows_axis(n_rows: int, top: float = 0.75, bottom: float = 0.4) -> Part:
    return axis(visible=False, range=[1 - n_rows - bottom, top])


def interval_trace(rows: Sequence[float], colour: str, name: str = "") -> Part:
    """Dots with whiskers; `interval_changes` gives their values."""
    return {
        "type": "scatter",
        "mode": "markers",
        "name": plain(name),
        "showlegend": bool(name),
        "y": list(rows),
        "marker": {"color": colour, "size": 10},
        "error_x": {"type": "data", "symmetric": False, "color": colour, "thickness": 2.5, "width": 0},
        "hovertemplate": "%{text}<extra></extra>",
    }


def interval_changes(trace: int, intervals: Sequence[Interval]) -> Part:
    return {
        f"data.{trace}.x": rounded([each.estimate for each in intervals]),
        f"data.{trace}.error_x.array": rounded([each.high - each.estimate for each in intervals]),
        f"data.{trace}.error_x.arrayminus": rounded([each.estimate - each.low for each in intervals]),
        f"data.{trace}.text": [interval_text(each) for each in intervals],
    }


def interval_text(interval: Interval, spec: str = "#.3g") -> str:
    estimate, low, high = (number(end, spec).rstrip(".") for end in interval[:3])
    ends = interval.doubt or f"{low} to {high}"
    return f"({ends})" if np.isnan(interval.estimate) else f"{estimate} ({ends})"
