"""What a figure draws, in the units of its data: the same whatever the fonts or the resolution."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import Collection, QuadMesh
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.image import AxesImage, FigureImage
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.offsetbox import OffsetBox
from matplotlib.patches import FancyArrowPatch, Patch
from matplotlib.quiver import Quiver
from matplotlib.spines import Spine
from matplotlib.table import Table
from matplotlib.text import Annotation, Text

_MOST_NUMBERS = 2000


def essence_of(figure: Figure) -> list[Any]:
    """Call it once the figure has been drawn, which settles its ticks and colours."""
    return [[round(float(side), 3) for side in figure.get_size_inches()], *_walk(figure)]


def _walk(artist: Artist) -> Iterator[Any]:
    if not artist.get_visible():
        return
    if described := _described(artist):
        yield described
    if isinstance(artist, Legend | OffsetBox | Table):
        # These place their parts by the size of the letters.
        yield [text.get_text() for text in artist.findobj(Text)]
    elif not isinstance(artist, Axis):
        for child in artist.get_children():
            yield from _walk(child)


def _described(artist: Any) -> list[Any]:
    if isinstance(artist, Axes):
        return ["axes", artist.name, artist.axison, _numbers([*artist.get_xlim(), *artist.get_ylim()])]
    if isinstance(artist, Axis):
        ticks = [label.get_text() for label in artist.get_majorticklabels()]
        return ["axis", artist.get_label_text(), artist.get_scale(), ticks]
    if isinstance(artist, Text):
        return _text(artist)
    if isinstance(artist, Line2D):
        style = [artist.get_linestyle(), artist.get_drawstyle(), str(artist.get_marker())]
        sizes = _numbers([artist.get_linewidth(), artist.get_markersize(), artist.get_alpha() or 1])
        colours = [to_hex(each, True) for each in (artist.get_color(), artist.get_markerfacecolor())]
        return ["line", _numbers(artist.get_xydata()), style, sizes, colours]
    if isinstance(artist, Collection):
        return _collection(artist)
    if isinstance(artist, AxesImage | FigureImage):
        scale = [artist.get_cmap().name, type(artist.norm).__name__, _numbers(artist.get_clim())]
        return ["image", _numbers(artist.get_array()), _numbers(artist.get_extent()), scale]
    if isinstance(artist, Patch) and not isinstance(artist, Spine):
        # An arrow's outline is worked out in pixels.
        outline = artist.get_patch_transform().transform(artist.get_path().vertices)
        ends = getattr(artist, "_posA_posB", None) if isinstance(artist, FancyArrowPatch) else None
        colours = [to_hex(each, True) for each in (artist.get_facecolor(), artist.get_edgecolor())]
        return ["patch", _numbers(ends or outline), colours, artist.get_hatch()]
    return []


def _text(text: Text) -> list[Any]:
    if not text.get_text() and not isinstance(text, Annotation):
        return []
    # Titles move to make room; only text that the author placed has a position that means something.
    placed = text.axes is not None and text in text.axes.texts
    place = [*text.xy, *text.xyann] if isinstance(text, Annotation) else text.get_position()
    where = [float(each) if isinstance(each, int | float) else str(each) for each in place] if placed else []
    return ["text", text.get_text(), to_hex(text.get_color(), True), where]


def _collection(marks: Any) -> list[Any]:
    if isinstance(marks, Quiver):
        shapes = [marks.U, marks.V]
    elif isinstance(marks, QuadMesh):
        shapes = [marks.get_coordinates()]
    else:
        shapes = [np.concatenate([np.empty((0, 2)), *(path.vertices for path in marks.get_paths())])]
    sizes = marks.get_sizes() if hasattr(marks, "get_sizes") else []
    parts = [marks.get_offsets(), *shapes, sizes, marks.get_facecolor(), marks.get_edgecolor()]
    values = marks.get_array()
    return ["marks", *map(_numbers, [*parts, marks.get_linewidth(), [] if values is None else values])]


def _numbers(values: Any) -> list[float | None]:
    """Not a checksum, so that a comparison can allow for noise. Long runs are summed in stretches."""
    flat: Any = np.ma.filled(np.ma.asarray(values, dtype=float), np.nan).ravel()
    if len(flat) > _MOST_NUMBERS:
        # Unequal weights make the sums depend on the order within a stretch, and on where its gaps are.
        weights = 1 + (np.arange(len(flat)) * 0.6180339887 % 1)
        starts = np.linspace(0, len(flat), _MOST_NUMBERS, endpoint=False).astype(int)
        flat = np.add.reduceat(np.where(np.isfinite(flat), flat, np.pi) * weights, starts)
    return [float(f"{value:.9g}") if np.isfinite(value) else None for value in flat]
