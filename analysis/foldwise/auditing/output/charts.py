"""The figures of an audit. They are given scores and counts only, so they cannot show a row or a person."""

import textwrap
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from foldwise.auditing.finding import calling_rows, ends, written
from foldwise.evaluation.intervals import Interval
from foldwise.figures import drawing, theme
from foldwise.figures.drawing import Part, axis, exhibit, number, rounded, rule
from foldwise.figures.exhibit import Exhibit

# What fits above a row of a figure on a phone.
LABEL_LENGTH = 40


class Scale(NamedTuple):
    """The metric's name, what guessing scores, and what a row is called."""

    label: str
    chance: float
    noun: str

    @property
    def title(self) -> str:
        return self.label[0].upper() + self.label[1:]


def intervals(
    scale: Scale, scores: Mapping[str, Interval], picked: Collection[str], other: str = theme.GREY
) -> Exhibit:
    """A dot and whiskers for each score. Those in `picked` are blue."""
    traces, rows = [], []
    for row, (name, score) in enumerate(scores.items()):
        low, high = ends(score) or (score.estimate, score.estimate)
        trace = drawing.interval_trace([-row], theme.HONEST if name in picked else other)
        trace |= {"x": rounded([score.estimate]), "text": [written(score, typeset=True)]}
        trace["error_x"] |= {
            "array": rounded([high - score.estimate]),
            "arrayminus": rounded([score.estimate - low]),
        }
        traces.append(trace)
        rows.append((name, score.estimate, low, high))
    data = pd.DataFrame(rows, columns=["score", "estimate", "low", "high"])
    layout = {
        "height": 90 + (58 if max(map(len, scores)) <= LABEL_LENGTH else 80) * len(scores),
        "xaxis": axis(scale.title, range=drawing.padded([scale.chance, *data["low"], *data["high"]])),
        "yaxis": drawing.rows_axis(len(scores)),
        "annotations": _headings(scores),
        "shapes": [rule(scale.chance, theme.GREY)],
    }
    alt = f"{scale.title}. " + " ".join(
        f"{name}: {written(each, typeset=True)}." for name, each in scores.items()
    )
    certain = data["low"] < data["high"]
    shown = (
        data.assign(low=data["low"].where(certain, ""), high=data["high"].where(certain, ""))
        if not certain.all()
        else data
    )
    return exhibit(traces, layout, alt, shown)


def gap(scale: Scale, scores: Mapping[str, Interval], honest: str | None = None) -> Exhibit:
    """The honest score, by default the last, beside those that it is set against."""
    named = {calling_rows(name, scale.noun): score for name, score in scores.items()}
    return intervals(scale, named, [honest or list(named)[-1]], theme.LEAKY)


def histogram(scores: pd.Series, title: str, counted: str, marks: Sequence[float]) -> Exhibit:
    low, high = drawing.padded([*scores, *marks], 0.01)
    counts, edges = np.histogram(scores, bins=32, range=(low, high))
    bars: Part = {"type": "bar", "x": rounded((edges[1:] + edges[:-1]) / 2), "y": counts.tolist()}
    bars |= {"marker": {"color": theme.GREY}, "hovertemplate": "%{y} near %{x:.3f}<extra></extra>"}
    layout = {
        "height": 280,
        "bargap": 0.1,
        "xaxis": axis(title, showgrid=False, range=drawing.padded([*edges, *marks])),
        "yaxis": axis(counted),
        "shapes": [rule(mark, theme.TEST, "solid") for mark in marks],
    }
    alt = (
        f"Histogram of {len(scores):,} scores from {number(scores.min())} to {number(scores.max())}, "
        f"with a line at {' and '.join(map(number, marks))}."
    )
    return exhibit([bars], layout, alt, scores.to_frame())


def bands(pooled: pd.DataFrame, title: str) -> Exhibit:
    bars: Part = {"type": "bar", "x": pooled.index.tolist(), "y": rounded(pooled["mean"])}
    bars |= {"marker": {"color": theme.GREY}, "hovertemplate": "%{y:.3f}<extra></extra>"}
    across = axis("Bands of groups, lowest first", dtick=1, showgrid=False)
    alt = (
        f"{title} in {len(pooled)} bands of groups, from a mean of {number(pooled['mean'].min())} "
        f"to one of {number(pooled['mean'].max())}."
    )
    return exhibit([bars], {"height": 280, "xaxis": across, "yaxis": axis(title)}, alt, pooled)


def fold_classes(counts: pd.DataFrame) -> Exhibit:
    """A row for each class, so that any number of them needs no colours to tell apart."""
    traces: list[Part] = [
        {"type": "scatter", "mode": "markers+text", "x": counts.index.tolist(), "y": [-row] * len(counts)}
        | {"text": [f"{count:,}" for count in rows], "textposition": "middle right", "hoverinfo": "skip"}
        | {"marker": {"color": theme.BLUE, "size": rounded(22 * np.sqrt(rows / counts.max(axis=None)))}}
        for row, (_, rows) in enumerate(counts.items())
    ]
    layout = {
        "height": 90 + 58 * counts.shape[1],
        "xaxis": axis("Test fold, in file order", dtick=1, showgrid=False, range=[0.5, len(counts) + 0.5]),
        "yaxis": drawing.rows_axis(counts.shape[1]),
        "annotations": _headings([f"Class ‘{label}’" for label in counts]),
    }
    return exhibit(traces, layout, "How many of each class each test fold holds.", counts)


def fold_targets(folds: pd.DataFrame) -> Exhibit:
    whiskers = {"type": "data", "array": rounded(folds["spread"]), "color": theme.BLUE, "width": 0}
    dots: Part = {
        "type": "scatter",
        "mode": "markers",
        "x": folds.index.tolist(),
        "y": rounded(folds["mean"]),
    }
    dots |= {"marker": {"color": theme.BLUE, "size": 10}, "error_y": whiskers, "hoverinfo": "y"}
    folds_axis = axis("Test fold, in file order", dtick=1, showgrid=False)
    layout = {"height": 320, "xaxis": folds_axis, "yaxis": axis("Target, mean ± SD")}
    alt = "The mean and the standard deviation of the target in each test fold."
    return exhibit([dots], layout, alt, folds)


def _headings(labels: Collection[str]) -> list[Part]:
    lines = (textwrap.wrap(label, LABEL_LENGTH, max_lines=2, placeholder="…") for label in labels)
    return [
        heading | {"text": "<br>".join(map(drawing.plain, each)), "align": "left"}
        for heading, each in zip(drawing.row_headings(labels), lines, strict=True)
    ]
