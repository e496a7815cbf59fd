"""Finds the matplotlib figure in what a library returns, and draws it."""

import base64
import copy
import io
import re
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from foldwise.cache.files import Json

_PRINT_DPI, _SCREEN_DPI = 200, 96
# Past this, an SVG is slower to load and to scroll than the same picture in pixels.
_LARGEST_SVG = 1_000_000
_MOST_VECTOR_MARKS = 20_000


def figure_in(item: Any) -> Figure | None:
    """From a figure, axes, a seaborn grid or plot, a plotnine plot, or a list of parts of one figure."""
    library = {kind.__module__.partition(".")[0] for kind in type(item).__mro__}
    if isinstance(item, Figure):
        return item
    if isinstance(item, list | tuple | np.ndarray):
        parts = item.ravel() if isinstance(item, np.ndarray) else item
        figures = {figure_in(part) for part in parts}
        return figures.pop() if len(figures) == 1 else None
    if "plotnine" in library and hasattr(item, "draw"):
        return _plotnine_figure(item)
    if "seaborn" in library and hasattr(item, "on"):
        figure = Figure(layout="constrained")
        item.on(figure).plot()
        return figure
    holder = getattr(item, "figure", None) or getattr(item, "figure_", None)
    return figure_in(holder) if holder is not None and holder is not item else None


def _plotnine_figure(plot: Any) -> Figure:
    """plotnine writes its labels as loose text. They are repeated, unseen, where matplotlib keeps labels."""
    plot = copy.deepcopy(plot)  # drawing changes it
    figure = plot.draw()
    if not hasattr(plot, "labels"):  # a composition of several plots
        return figure
    figure.suptitle(plot.labels.get("title", ""), visible=False)
    panels = plot.layout.layout
    facets = panels.drop(columns=panels.filter(regex="^(PANEL|ROW|COL|(SCALE|AXIS)_[XY])$").columns)
    flipped = type(plot.coordinates).__name__ == "coord_flip"
    x, y = (plot.labels.get(side, "") for side in ("yx" if flipped else "xy"))
    for axes, (_, facet) in zip(plot.axs, facets.iterrows(), strict=False):
        axes.set_xlabel(x, visible=False)
        axes.set_ylabel(y, visible=False)
        axes.set_title(", ".join(f"{name} = {level}" for name, level in facet.items()), visible=False)
    return figure


def picture(figure: Figure) -> Json:
    """Word cannot show an SVG, and a released version has no figure to draw again, so both forms are kept."""
    png = _saved(figure, "png", {"Software": None})
    width, height = (round(side * _SCREEN_DPI / _PRINT_DPI) for side in Image.open(io.BytesIO(png)).size)
    encoded = base64.b64encode(png).decode()
    marks = sum(np.size(each.get_offsets()) // 2 for axes in figure.axes for each in axes.collections)
    svg = _saved(figure, "svg", {"Date": None, "Creator": None}) if marks <= _MOST_VECTOR_MARKS else b""
    vector = re.sub(r"\A.*?(?=<svg)", "", svg.decode(), flags=re.S) if len(svg) <= _LARGEST_SVG else ""
    return {"svg": vector or None, "png": encoded, "width": width, "height": height}


def _saved(figure: Figure, kind: str, metadata: Json) -> bytes:
    output = io.BytesIO()
    # Letters as outlines need no font; a fixed salt gives the same bytes each time.
    with matplotlib.rc_context(
        {"svg.fonttype": "path", "svg.hashsalt": "foldwise", "svg.image_inline": True}
    ):
        figure.savefig(output, format=kind, dpi=_PRINT_DPI, bbox_inches="tight", metadata=metadata)
    return output.getvalue()
