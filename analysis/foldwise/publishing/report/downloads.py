"""All that a plotly figure draws, as one table under the figure's own labels."""

import re
from collections.abc import Iterator
from typing import Any

import pandas as pd
from plotly.validator_cache import ValidatorCache

from foldwise.cache.files import Json
from foldwise.publishing.report.specs import plain_text, state_of

Columns = dict[str, Any]

# plotly.express says what everything is in its hover text: "species=setosa<br>petal width=%{x}".
_HOVER_PAIR = re.compile(r"([^=]*[^= ])=(?:%\{([\w.\[\]]+)[^}]*\}|([^%]*))")
_SINGLE_NUMBERS = ("value", "delta.reference", "error_x.value", "error_y.value", "base")


def drawn_data(spec: Json) -> pd.DataFrame:
    """A row for each mark, in every state of the control and every frame of an animation."""
    parts = []
    if control := spec.get("control"):
        states = [_parts(state_of(spec, index)) for index in range(len(control["options"]))]
        for versions in zip(*states, strict=False):
            if all(each == versions[0] for each in versions):
                parts.append(versions[0])
            else:
                options = zip(control["options"], versions, strict=True)
                parts += [{control["label"] or "state": option} | each for option, each in options if each]
    elif frames := spec.get("frames"):
        for frame in frames:
            changes = frame.get("data", [])
            bases = [spec["data"][index] for index in frame.get("traces", range(len(spec["data"])))]
            traces = [base | change for base, change in zip(bases, changes, strict=False)]
            parts += [{"frame": frame.get("name", "")} | part for part in _parts(spec | {"data": traces})]
    else:
        parts = _parts(spec)
    return stacked([part for part in parts if part])


def stacked(parts: list[Columns]) -> pd.DataFrame:
    """One table from parts whose columns are lists, or single values that hold for the whole part."""
    frames = []
    for part in parts:
        length = max((len(each) for each in part.values() if isinstance(each, list)), default=1)
        columns = {name: each if isinstance(each, list) else [each] * length for name, each in part.items()}
        frames.append(pd.DataFrame({name: pd.Series(each, dtype=object) for name, each in columns.items()}))
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=["series"])


def _parts(figure: Json) -> list[Columns]:
    layout = figure["layout"]
    traces = [_trace(trace, number, layout) for number, trace in enumerate(figure["data"], start=1)]
    return traces + [_shape(shape, layout) for shape in layout.get("shapes", [])]


def _trace(trace: Json, number: int, layout: Json) -> Columns:
    if trace.get("visible") is False:
        return {}
    fields = dict(_fields(trace, trace.get("type", "scatter")))
    labels, constants = _labels(trace, layout)
    if _is_grid(fields.get("z")):
        fields = _unrolled(fields)
    columns: Columns = {"series": plain_text(trace.get("name") or f"trace {number}")} | constants
    for path, values in sorted(fields.items(), key=lambda field: field[0] not in ("x", "y", "z")):
        if _is_grid(values):
            each_column = enumerate(zip(*values, strict=False))
            split = {f"{path}[{index}]": list(each) for index, each in each_column}
        else:
            split = {path: values}
        for name, each in split.items():
            label = labels.get(name, name)
            clashes = label in columns and columns[label] != each
            columns[f"{label} ({name})" if clashes else label] = each
    return columns


def _fields(part: Json, schema: str, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each attribute that has a value for every mark. plotly's own schema says which can."""
    for name, value in part.items():
        if name == "dimensions":
            for number, each in enumerate(value, start=1):
                yield plain_text(each.get("label", f"dimension {number}")), each.get("values", [])
        elif name == "cells":
            headers = part.get("header", {}).get("values", [])
            for number, each in enumerate(value.get("values", [])):
                yield plain_text(headers[number]) if number < len(headers) else f"column {number + 1}", each
        elif isinstance(value, dict) and name not in ("colorbar", "header", "geojson", "meta"):
            yield from _fields(value, f"{schema}.{name}", f"{prefix}{name}.")
        elif isinstance(value, list):
            if getattr(ValidatorCache.get_validator(schema, name), "array_ok", False):
                yield prefix + name, value
        elif prefix + name in _SINGLE_NUMBERS:
            yield prefix + name, value


def _labels(trace: Json, layout: Json) -> tuple[dict[str, str], Columns]:
    """What the figure calls each attribute, and what it says of the whole trace, such as its facet."""
    labels = {side: _axis_title(layout, trace.get(f"{side}axis", side)) for side in "xy"}
    if scene := layout.get(trace.get("scene", "scene")):
        labels = {side: _title(scene.get(f"{side}axis", {})) for side in "xyz"}
    for path, holder in (("z", trace), ("marker.color", trace.get("marker", {}))):
        scale = layout.get(holder.get("coloraxis", "")) or holder
        labels[path] = labels.get(path) or _title(scale.get("colorbar", {}))
    constants, hover = {}, trace.get("hovertemplate")
    for line in re.split(r"<br>|<extra>.*", hover) if isinstance(hover, str) else ():
        if pair := _HOVER_PAIR.fullmatch(line):
            name, path, constant = pair.groups()
            if path:
                labels[path] = plain_text(name)
            else:
                constants[plain_text(name)] = plain_text(constant)
    for singular in ("label", "value", "parent", "location"):
        labels[f"{singular}s"] = labels.get(singular, "")
    if trace.get("type") == "histogram":  # its hover text names what the bars sum up to, and not their input
        labels = {side: re.sub(r"^(sum|avg|min|max|count) of ", "", name) for side, name in labels.items()}
    for side in "xyz":
        measure = labels.get(side) or side
        both_ways = "arrayminus" in trace.get(f"error_{side}", {})
        labels[f"error_{side}.array"] = f"{measure}, error" + " above" * both_ways
        labels[f"error_{side}.arrayminus"] = f"{measure}, error below"
    return {path: label for path, label in labels.items() if label}, constants


def _shape(shape: Json, layout: Json) -> Columns:
    """A rule or a band, by those of its ends that lie on an axis."""
    columns: Columns = {}
    for side in "xy":
        axis = shape.get(f"{side}ref", side)
        if re.fullmatch(r"[xy]\d*", axis) and f"{side}0" in shape:
            columns[_axis_title(layout, axis) or side] = [shape[f"{side}0"], shape.get(f"{side}1")]
    return (
        {"series": plain_text(shape.get("name") or shape.get("type", "shape"))} | columns if columns else {}
    )


def _is_grid(values: Any) -> bool:
    return isinstance(values, list) and bool(values) and isinstance(values[0], list)


def _unrolled(fields: Columns) -> Columns:
    """A heat map or a surface, with a row for each cell."""
    cells = [(row, column) for row, values in enumerate(fields["z"]) for column in range(len(values))]
    unrolled: Columns = {"x": [column for _, column in cells], "y": [row for row, _ in cells]}
    for name, values in fields.items():
        if _is_grid(values):
            unrolled[name] = [values[row][column] for row, column in cells]
        elif name in ("x", "y"):
            unrolled[name] = [values[index] if index < len(values) else None for index in unrolled[name]]
    return unrolled


def _axis_title(layout: Json, name: str) -> str:
    """An axis without a title takes that of one which it is tied to, as facets are."""
    axes = {
        key.replace("axis", ""): axis for key, axis in layout.items() if re.fullmatch(r"[xy]axis\d*", key)
    }
    leader = axes.get(name, {}).get("matches", name)
    tied = [axis for key, axis in axes.items() if leader in (key, axis.get("matches"))]
    return next(filter(None, map(_title, [axes.get(name, {}), *tied])), "")


def _title(part: Json) -> str:
    return plain_text(part.get("title", {}).get("text", ""))
