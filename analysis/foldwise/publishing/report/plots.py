"""A figure as plain data: what the page draws, its alt text, and its numbers as CSV."""

import base64
import json
import math
import sys
from typing import Any

import numpy as np
import pandas as pd
from plotly.basedatatypes import BaseFigure
from plotly.colors import qualitative
from plotly.utils import PlotlyJSONEncoder

from foldwise.cache.files import Json
from foldwise.errors import FoldwiseError
from foldwise.figures.exhibit import Exhibit
from foldwise.figures.theme import DARK, DISTINCT
from foldwise.publishing.report.downloads import drawn_data, stacked
from foldwise.publishing.report.specs import svg_of
from foldwise.publishing.report.tables import table_csv


def figure_record(figure: Any, alt: str | None, data: Any, gaps: bool, where: str) -> Json:
    exhibit = figure if isinstance(figure, Exhibit) else Exhibit(figure)
    data = exhibit.data if data is None else data
    if isinstance(exhibit.figure, BaseFigure):
        spec = _plotly_spec(exhibit, gaps, where)
        description = _described(spec)
        data = drawn_data(spec) if data is None else data
    else:
        drawing = _matplotlib_figure(exhibit.figure, where, "a plotly figure or a matplotlib figure")
        from foldwise.publishing.report.matplotlib_figures import essence, marks, pictures

        if exhibit.control:
            raise FoldwiseError(f"{where} is a matplotlib figure, which cannot have a control. Use plotly.")
        if not gaps and marks.has_gaps(drawing):
            raise _holds_nan(where)
        # Versions are compared on all but "data", which here holds the bytes of the picture.
        spec = {"kind": "picture", "data": pictures.picture(drawing), "layout": {}}
        spec["essence"] = exhibit.essence or essence.essence_of(drawing)
        description = marks.described(drawing)
        data = stacked(marks.drawn_parts(drawing)) if data is None else data
    return {
        "alt": alt or exhibit.alt or description,
        "csv": table_csv(data, f"The data of {where}"),
        "spec": spec,
    }


def thumbnail_svg(figure: Any) -> str:
    drawing = _matplotlib_figure(figure, "The thumbnail", "the text of an SVG file or a matplotlib figure")
    from foldwise.publishing.report.matplotlib_figures.pictures import picture

    return svg_of(picture(drawing))


def _matplotlib_figure(item: Any, where: str, wanted: str) -> Any:
    # Whatever made a matplotlib figure has imported it; plotnine does so only when it draws.
    if "matplotlib" in sys.modules or "plotnine" in sys.modules:
        from foldwise.publishing.report.matplotlib_figures.pictures import figure_in

        if (found := figure_in(item)) is not None:
            return found
    kind = "plotly figure" if isinstance(item, BaseFigure | Exhibit) else type(item).__name__
    hint = " If it holds several figures, report each of them." * isinstance(item, list | tuple)
    raise FoldwiseError(f"{where} is a {kind}. Pass {wanted}.{hint}")


def _holds_nan(where: str) -> FoldwiseError:
    return FoldwiseError(f"{where} holds NaN or infinity. If gaps are meant, pass gaps=True.")


def _plotly_spec(figure: Exhibit, gaps: bool, where: str) -> Json:
    spec = figure.figure.to_dict()
    # The page supplies a template that follows its light or dark theme.
    spec["layout"].pop("template", None)
    if figure.control:
        spec["control"] = dict(vars(figure.control))
        if not figure.control.warnings:
            del spec["control"]["warnings"]
    if figure.printed:
        spec["print"] = figure.printed
    if figure.essence:
        spec["essence"] = figure.essence
    if figure.narrow:
        spec["narrow"] = figure.narrow
    spec = _plain(spec, None if gaps else where)
    written = json.dumps(spec)
    # plotly.express writes its default colours into each trace, where no template can reach them.
    for default, ours in zip(qualitative.Plotly, DISTINCT, strict=False):
        written = written.replace(f'"{default.lower()}"', f'"{ours}"').replace(f'"{default}"', f'"{ours}"')
    spec = json.loads(written)
    spec["dark"] = {light: dark for light, dark in DARK.items() if light in written}
    return spec


def _plain(item: Any, refuse_nan_in: str | None) -> Any:
    """Lists in place of packed arrays, so that versions can be read and compared."""
    if isinstance(item, float):
        if math.isfinite(item):
            return float(f"{item:.12g}")
        if refuse_nan_in:
            raise _holds_nan(refuse_nan_in)
        return None
    if item is None or isinstance(item, str | int):
        return item
    if isinstance(item, dict):
        if "bdata" not in item:
            return {key: _plain(value, refuse_nan_in) for key, value in item.items()}
        shape = [int(size) for size in str(item.get("shape", -1)).split(",")]
        item = np.frombuffer(base64.b64decode(item["bdata"]), item["dtype"]).reshape(shape)
    if isinstance(item, pd.Series | pd.Index):
        item = item.to_numpy()
    if isinstance(item, np.ndarray | np.generic):
        return _plain((item.astype(str) if item.dtype.kind == "M" else item).tolist(), refuse_nan_in)
    if isinstance(item, list | tuple):
        return [value if type(value) in (int, str) else _plain(value, refuse_nan_in) for value in item]
    return json.loads(json.dumps(item, cls=PlotlyJSONEncoder))


def _described(spec: Json) -> str:
    layout = spec["layout"]
    title, x, y = (
        part.get("title", {}).get("text")
        for part in (layout, layout.get("xaxis", {}), layout.get("yaxis", {}))
    )
    kinds = " and ".join(sorted({trace.get("type", "scatter") for trace in spec["data"]})) or "empty"
    return (
        f"{kinds.capitalize()} chart"
        + (f" of {y} against {x}" if x and y else "")
        + (f": {title}." if title else ".")
    )
