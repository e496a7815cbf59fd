"""A plotly figure as plain data: what the browser draws, its alt text, and its numbers as CSV."""

import base64
import json
import math
from collections.abc import Iterator
from dataclasses import asdict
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
from foldwise.publishing.report.tables import table_csv

_DATA_FIELDS = (
    *("x", "y", "z", "labels", "parents", "values", "value", "r", "theta", "lat", "lon", "locations"),
    *("open", "high", "low", "close", "a", "b", "c", "source", "target"),
)


def figure_record(figure: Any, alt: str | None, data: Any, gaps: bool, where: str) -> Json:
    if isinstance(figure, BaseFigure):
        figure = Exhibit(figure)
    if not isinstance(figure, Exhibit):
        raise FoldwiseError(f"{where} is a {type(figure).__name__}. Pass a plotly figure.")
    spec = figure.figure.to_dict()
    # The page supplies a template that follows its light or dark theme.
    spec["layout"].pop("template", None)
    if figure.control:
        spec["control"] = asdict(figure.control)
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
    data = next((table for table in (data, figure.data) if table is not None), None)
    return {
        "alt": alt or figure.alt or _described(spec),
        "csv": table_csv(_drawn_data(spec) if data is None else data, f"The data of {where}"),
        "spec": spec,
    }


def _plain(item: Any, refuse_nan_in: str | None) -> Any:
    """Lists in place of packed arrays, so that versions can be read and compared."""
    if isinstance(item, float):
        if math.isfinite(item):
            return float(f"{item:.12g}")
        if refuse_nan_in:
            raise FoldwiseError(f"{refuse_nan_in} holds NaN or infinity. If gaps are meant, pass gaps=True.")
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
        return [_plain(value, refuse_nan_in) for value in item]
    return json.loads(json.dumps(item, cls=PlotlyJSONEncoder))


def _drawn_data(spec: Json) -> pd.DataFrame:
    frames = [
        pd.DataFrame({name: pd.Series(values, dtype=object) for name, values in _columns(trace)}).assign(
            series=trace.get("name") or f"trace {number}"
        )
        for number, trace in enumerate(spec["data"], start=1)
    ]
    table = pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=["series"])
    return table[["series", *table.columns.drop("series")]]


def _columns(trace: Json) -> Iterator[tuple[str, list[Any]]]:
    for number, dimension in enumerate(trace.get("dimensions", []), start=1):
        yield dimension.get("label", f"dimension {number}"), dimension.get("values", [])
    fields = trace | trace.get("link", {}) | trace.get("cells", {})
    for name in (name for name in _DATA_FIELDS if name in fields):
        values = fields[name] if isinstance(fields[name], list) else [fields[name]]
        if values and isinstance(values[0], list):
            yield from (
                (f"{name}{index + 1}", list(each)) for index, each in enumerate(zip(*values, strict=False))
            )
        else:
            yield name, values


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
