"""The numbers that a figure draws, under its own labels, and a sentence that describes it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.artist import getp
from matplotlib.axes import Axes
from matplotlib.category import StrCategoryLocator
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.container import BarContainer
from matplotlib.contour import ContourSet
from matplotlib.dates import DateLocator, num2date
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.offsetbox import DrawingArea, HPacker, TextArea
from matplotlib.patches import Patch, Rectangle, Wedge
from matplotlib.quiver import Quiver
from matplotlib.ticker import FixedLocator
from pandas import Period

Columns = dict[str, Any]


def drawn_parts(figure: Figure) -> list[Columns]:
    """For each line, set of points, set of bars, band or image: its columns."""
    panels = _panels(figure)
    parts, everywhere = [], _legend(figure)
    for number, axes in enumerate(panels, start=1):
        panel = {"panel": _title(axes) or f"panel {number}"} if len(panels) > 1 else {}
        legend = everywhere | _legend(axes)
        for count, (kind, label, colours, columns) in enumerate(_marks(axes), start=1):
            # seaborn and plotnine leave their marks unnamed, and tie them to the legend by colour alone.
            names = [legend.get(to_hex(colour), f"{kind} {count}") for colour in colours]
            by_colour = names if len(set(names)) > 1 else next(iter(names), f"{kind} {count}")
            part = panel | {"series": by_colour if not label or label.startswith("_") else label}
            shades = [to_hex(colour) for colour in colours]
            if len(set(shades)) > 1 and not legend.keys() >= set(shades):
                part["colour"] = shades
            for name, values in columns.items():
                side, _, detail = name.partition(",")
                if side in ("x", "y", "z") and hasattr(axes, f"{side}axis"):
                    title = _axis_label(axes, side) + ("," + detail if detail else "")
                    part[f"{title} ({side})" if title in part else title] = _as_shown(axes, side, values)
                else:
                    part[f"{name} (colour)" if name in part else name] = _listed(values)
            if any(len(values) for values in columns.values()):
                parts.append(part)
    return parts


def has_gaps(figure: Figure) -> bool:
    """Whether a value is missing. Libraries also use NaN to lift the pen, in both coordinates at once."""
    for axes in _panels(figure):
        for line in axes.lines:
            missing = ~np.isfinite(np.asarray(line.get_xydata(), dtype=float))
            is_series = len(missing) > 2 and not missing.all(axis=1).any()
            if is_series and missing.any():
                return True
        points = [each.get_offsets() for each in axes.collections if isinstance(each, PathCollection)]
        bars = [each.datavalues for each in axes.containers if isinstance(each, BarContainer)]
        if any(not np.isfinite(_floats(each)).all() for each in (*points, *bars) if each is not None):
            return True
    return False


def described(figure: Figure) -> str:
    panels = _panels(figure)
    title = figure.get_suptitle() or "; ".join(filter(None, map(_title, panels)))
    x, y = (_axis_label(panels[0], side) if panels else side for side in "xy")
    return (
        "Chart"
        + (f" of {y} against {x}" if x != "x" and y != "y" else "")
        + (f", in {len(panels)} panels" if len(panels) > 1 else "")
        + (f": {title}." if title else ".")
    )


def _panels(figure: Figure) -> list[Axes]:
    everything = [each for each in figure.findobj(Axes) if each.get_visible()]
    return [axes for axes in everything if not hasattr(axes, "_colorbar")]


def _marks(axes: Axes) -> Iterator[tuple[str, Any, Any, Columns]]:
    """Each thing drawn: its kind, its label, its colours, and its columns."""
    in_bars: set[Patch] = set()
    for bars in axes.containers:
        if isinstance(bars, BarContainer) and len(bars):
            in_bars.update(bars)
            yield "bars", bars.get_label(), [bar.get_facecolor() for bar in bars], _bars(bars)
    for line in axes.lines:
        yield "line", line.get_label(), [line.get_color()], _line(line, axes)
    for marks in axes.collections:
        yield from _collection(marks)
    for image in axes.images:
        yield "image", image.get_label(), [], _image(image)
    for patch in axes.patches:
        if isinstance(patch, Wedge):
            yield "slice", patch.get_label(), [], {"share": [(patch.theta2 - patch.theta1) / 360]}
        elif patch not in in_bars and not (isinstance(patch, Rectangle) and not patch.get_width()):
            outline = patch.get_patch_transform().transform(patch.get_path().vertices)
            columns = _on_axes(outline, patch.get_data_transform(), axes)
            yield "shape", patch.get_label(), [patch.get_facecolor()], columns


def _bars(bars: Any) -> Columns:
    x, y, width, height = np.array([(*bar.get_xy(), bar.get_width(), bar.get_height()) for bar in bars]).T
    if bars.orientation == "horizontal":
        return {"y": y + height / 2, "x": width} | ({"x, base": x} if x.any() else {}) | {"bar width": height}
    return {"x": x + width / 2, "y": height} | ({"y, base": y} if y.any() else {}) | {"bar width": width}


def _line(line: Line2D, axes: Axes) -> Columns:
    if hasattr(line, "get_data_3d"):
        return dict(zip("xyz", line.get_data_3d(), strict=True))
    return _on_axes(np.asarray(line.get_xydata()), line.get_transform(), axes)


def _on_axes(points: Any, transform: Any, axes: Any) -> Columns:
    """A rule across the whole plot has only one coordinate in the units of the data."""
    sides = "xy" if transform.contains_branch(axes.transData) else ""
    for side in "xy":
        if transform == getattr(axes, f"get_{side}axis_transform")():
            sides = side
    return {side: points[:, "xy".index(side)] for side in sides}


def _collection(marks: Any) -> Iterator[tuple[str, Any, Any, Columns]]:
    label, values = marks.get_label(), marks.get_array()
    if isinstance(marks, QuadMesh):
        corners = np.asarray(marks.get_coordinates())
        cells = (
            corners
            if corners.shape[:2] == np.shape(values)[:2]
            else (corners[:-1, :-1] + corners[1:, 1:]) / 2
        )
        yield "cells", label, [], _grid(cells[..., 0], cells[..., 1], values, marks)
    elif isinstance(marks, Quiver):
        yield "arrows", label, [], {"x": marks.X, "y": marks.Y, "arrow x": marks.U, "arrow y": marks.V}
    elif isinstance(marks, PathCollection) or len(marks.get_offsets()) > 1:
        places = getattr(marks, "_offsets3d", None) or _floats(marks.get_offsets()).T
        columns = dict(zip("xyz", places, strict=False))
        if len(sizes := marks.get_sizes() if hasattr(marks, "get_sizes") else []) > 1 and np.ptp(sizes):
            columns["marker area"] = sizes
        if values is not None:
            columns[_colour_label(marks)] = values
        yield "points", label, marks.get_facecolor() if values is None else [], columns
    else:
        yield from _outlines(marks)


def _outlines(marks: Any) -> Iterator[tuple[str, Any, Any, Columns]]:
    """Bands, error bars, violins and contours: the corners of each piece."""
    paths = marks.get_paths()
    if not paths:
        return
    lengths = [len(np.asarray(path.vertices)) for path in paths]
    columns = _on_axes(np.concatenate([path.vertices for path in paths]), marks.get_transform(), marks.axes)
    if columns and len(paths) > 1:
        columns["piece"] = np.repeat(np.arange(1, len(paths) + 1), lengths)
    values: Any = marks.levels if isinstance(marks, ContourSet) else marks.get_array()
    if columns and values is not None and len(values) >= len(paths):
        columns[_colour_label(marks)] = np.repeat(values[: len(paths)], lengths)
    colours = marks.get_facecolor() if len(marks.get_facecolor()) else marks.get_edgecolor()
    yield "outline", marks.get_label(), colours[:1], columns


def _image(image: AxesImage) -> Columns:
    values: Any = np.ma.asarray(image.get_array())
    left, right, bottom, top = image.get_extent()
    first, last = (top, bottom) if image.origin == "upper" else (bottom, top)
    rows, columns = ((np.arange(size) + 0.5) / size for size in values.shape[:2])
    x, y = np.meshgrid(left + columns * (right - left), first + rows * (last - first))
    return _grid(x, y, values, image)


def _grid(x: Any, y: Any, values: Any, mappable: Any) -> Columns:
    cells = np.ma.asarray(values).reshape(x.size, -1)
    names = [_colour_label(mappable)] if cells.shape[1] == 1 else ["red", "green", "blue", "opacity"]
    return {"x": x.ravel(), "y": y.ravel()} | dict(zip(names, cells.T, strict=False))


def _colour_label(mappable: Any) -> str:
    bar = mappable.colorbar
    return (bar and (bar.ax.get_ylabel() or bar.ax.get_xlabel() or bar.ax.get_title())) or "value"


def _legend(holder: Figure | Axes) -> dict[str, str]:
    """The name of each colour that has just one. In any library's legend, an entry is a swatch and a text."""
    names: dict[str, set[str]] = {}
    for entry in holder.findobj(HPacker):
        parts: Any = entry.get_children()
        if len(parts) == 2 and isinstance(parts[0], DrawingArea) and isinstance(parts[1], TextArea):
            for swatch in parts[0].get_children():
                is_line = isinstance(swatch, Line2D)
                colours = getp(swatch, "markerfacecolor" if is_line else "facecolor")
                for colour in to_rgba_array(
                    getp(swatch, "color") if is_line and str(colours) == "none" else colours
                ):
                    names.setdefault(to_hex(colour), set()).add(parts[1].get_text())
    return {colour: texts.pop() for colour, texts in names.items() if len(texts) == 1}


def _title(axes: Axes) -> str:
    return axes.get_title() or axes.get_title("left") or axes.get_title("right")


def _axis_label(axes: Any, side: str) -> str:
    """A panel without a label takes that of one with which it shares the axis, or the figure's."""
    shared = getattr(axes, f"get_shared_{side}_axes")().get_siblings(axes) if side != "z" else []
    labels = [getattr(each, f"get_{side}label")() for each in (axes, *shared)]
    overall = getattr(axes.figure, f"get_sup{side}label", str)()
    return next(filter(None, labels), overall or side)


def _as_shown(axes: Any, side: str, values: Any) -> list[Any]:
    """Dates as dates, and a place on an axis of names as its name."""
    axis, numbers = getattr(axes, f"{side}axis"), _floats(values)
    locator, formatter = axis.get_major_locator(), axis.get_major_formatter()
    if isinstance(locator, DateLocator):
        return [_day(each) if np.isfinite(each) else None for each in numbers]
    if period := getattr(locator, "freq", None):  # pandas draws dates as counts of its own periods
        return [
            str(Period(ordinal=round(each), freq=period)) if np.isfinite(each) else None for each in numbers
        ]
    ticks = np.asarray(locator(), dtype=float)
    is_named = isinstance(locator, FixedLocator | StrCategoryLocator) and len(ticks) > 0
    if not is_named or not np.allclose(np.diff(ticks), 1):
        return _listed(numbers)
    names = formatter.format_ticks(ticks)
    if all(_number_in(name) == tick for name, tick in zip(names, ticks, strict=True)) or not all(names):
        return _listed(numbers)
    nearest = np.rint(numbers - ticks[0])
    return [
        names[int(index)] if 0 <= index < len(names) else number
        for index, number in zip(nearest, _listed(numbers), strict=True)
    ]


def _day(number: float) -> str:
    return str(num2date(number).replace(tzinfo=None)).removesuffix(" 00:00:00")


def _number_in(label: str) -> float | None:
    try:
        return float(label.replace("−", "-"))
    except ValueError:
        return None


def _floats(values: Any) -> Any:
    return np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)


def _listed(values: Any) -> list[Any]:
    return _floats(values).ravel().tolist()
