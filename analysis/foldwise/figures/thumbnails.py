"""Small SVG pictures of a post's data, in colours that suit a light page and a dark one."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from foldwise.evaluation.gap import GroupGap
from foldwise.figures import theme

_WIDTH, _HEIGHT = 320, 200
Box = tuple[float, float, float, float, bool]


def histogram_thumbnail(scores: Any) -> str:
    """The distribution of scores, with the bar of the first one picked out."""
    counts, edges = np.histogram(scores, bins=28)
    first = np.histogram(np.asarray(scores)[:1], edges)[0]
    heights, width = _HEIGHT * counts / counts.max(), _WIDTH / len(counts)
    return _svg(
        (bar * width, _HEIGHT - height, 0.85 * width, height, bool(first[bar]))
        for bar, height in enumerate(heights)
    )


def tiles_thumbnail(gap: GroupGap, most: int = 14) -> str:
    """The first fold of the random split beside that of the grouped one, for the first groups and rows."""
    groups = pd.Series(gap.grouped.data.groups)
    position = groups.groupby(groups).cumcount()
    rows = np.flatnonzero((groups < most) & (position < most))
    width, height = 0.46 * _WIDTH / most, _HEIGHT / most
    return _svg(
        (
            left + position[row] * width,
            groups[row] * height,
            0.82 * width,
            0.82 * height,
            row in side.splits[0][1],
        )
        for left, side in ((0, gap.random), (0.54 * _WIDTH, gap.grouped))
        for row in rows
    )


def _svg(boxes: Iterable[Box]) -> str:
    outlines = {True: "", False: ""}
    for x, y, width, height, picked in boxes:
        outlines[picked] += f"M{x:.1f} {y:.1f}h{width:.1f}v{height:.1f}h-{width:.1f}z"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}">'
        f'<path fill="{theme.GREY}" opacity=".45" d="{outlines[False]}"/>'
        f'<path fill="{theme.TEST}" d="{outlines[True]}"/></svg>\n'
    )
