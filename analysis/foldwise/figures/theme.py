"""One look for all figures. The colours follow Okabe and Ito's colour-blind-safe palette."""

from typing import Any

BLUE = "#0072b2"
ORANGE = "#d55e00"
GREEN = "#009e73"
PURPLE = "#b8609a"
SKY = "#56b4e8"
YELLOW = "#e69f00"
GREY = "#8d97a5"
PALE = "#ccd3dc"
INK = "#1f2733"
# On a page, INK and PAPER become the theme's own text and background.
PAPER = "#fdfcfa"
GRID = "rgba(141,151,165,0.2)"
RULE = "rgba(141,151,165,0.55)"
BAND = "rgba(0,114,178,0.16)"
SHADE = "rgba(141,151,165,0.16)"

TEST, TRAIN = ORANGE, PALE
LEAKY, HONEST = ORANGE, BLUE
# In pairs, dark then light, for categories that nest.
SERIES = (BLUE, SKY, ORANGE, YELLOW, GREEN, PURPLE, INK)
DISTINCT = (BLUE, ORANGE, GREEN, PURPLE, YELLOW, SKY)
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "star")

# What each colour becomes on a dark page.
DARK = {
    BLUE: "#4a9fe0",
    ORANGE: "#f5873c",
    GREEN: "#35c79d",
    PURPLE: "#dc8fc0",
    SKY: "#b5e0fa",
    YELLOW: "#f5d669",
    GREY: "#7f8a9a",
    PALE: "#434d5c",
    INK: "#e6e9ee",
    BAND: "rgba(74,159,224,0.24)",
}


def template(*, roomy: bool) -> dict[str, Any]:
    """The plotly template of every published figure. A `roomy` one has margins for a toolbar."""
    axis = {"gridcolor": GRID, "linecolor": RULE, "zerolinecolor": RULE, "automargin": True}
    axis["title"] = {"standoff": 8, "font": {"size": 13}}
    clear = "rgba(0,0,0,0)"
    scaled = ("heatmap", "contour", "histogram2d", "surface")
    return {
        "data": {kind: [{"colorscale": "Viridis"}] for kind in scaled}
        | {kind: [{f"error_{side}": {"color": INK} for side in "xy"}] for kind in ("bar", "histogram")}
        | {
            "table": [
                {part: {"fill": {"color": PAPER}, "line": {"color": RULE}} for part in ("header", "cells")}
            ]
        },
        "layout": {
            "font": {"size": 13, "color": INK},
            "paper_bgcolor": clear,
            "plot_bgcolor": clear,
            "colorway": list(DISTINCT),
            "margin": dict.fromkeys("lrtb", 40) if roomy else {"l": 12, "r": 16, "t": 12, "b": 12},
            "xaxis": axis,
            "yaxis": axis,
            "polar": {"bgcolor": clear},
            "legend": {"bgcolor": clear},
            "annotationdefaults": {"bgcolor": PAPER, "arrowcolor": INK},
            "shapedefaults": {"line": {"color": INK}},
            "hoverlabel": {"bgcolor": PAPER, "font": {"color": INK}},
            "modebar": {"bgcolor": PAPER, "color": GREY, "activecolor": INK},
        },
    }
