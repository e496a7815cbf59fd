"""Groups: the gap that they open, and their own scores."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from foldwise.evaluation.gap import GroupGap
from foldwise.figures import theme
from foldwise.figures.drawing import (
    Part,
    axis,
    exhibit,
    interval_changes,
    interval_text,
    interval_trace,
    number,
    padded,
    plain,
    rounded,
    row_headings,
    rows_axis,
    rule,
)
from foldwise.figures.exhibit import Control, Exhibit, State


def gaps(
    results: Mapping[str, GroupGap], sides: tuple[str, str] = ("Random", "Grouped"), chance: float = 0
) -> Exhibit:
    """Gaps side by side with their intervals, or the two scores behind each."""
    metric = next(iter(results.values())).metric
    rows = -np.arange(len(results))
    intervals = [
        [each.interval() for each in results.values()],
        [each.random.interval(metric.name) for each in results.values()],
        [each.grouped.interval(metric.name) for each in results.values()],
    ]
    traces = [
        interval_trace(rows.tolist(), theme.INK, "Gap, 95% interval"),
        interval_trace(rounded(rows + 0.08), theme.LEAKY, sides[0])
        | {"marker": {"color": theme.LEAKY, "size": 10, "symbol": "diamond"}},
        interval_trace(rounded(rows - 0.12), theme.HONEST, sides[1]),
    ]
    values = {
        path: value
        for trace, each in enumerate(intervals)
        for path, value in interval_changes(trace, each).items()
    }

    def state(option: str, note: str, title: str, mark: float, shown: set[int]) -> State:
        changes: Part = {f"data.{trace}.visible": trace in shown for trace in range(len(traces))}
        changes |= dict.fromkeys(("layout.shapes.0.x0", "layout.shapes.0.x1"), mark)
        return State(option, note, values | changes | {"layout.xaxis.title.text": title})

    differences = " ".join(
        f"{name}: {interval_text(each.interval(), '.2f')}." for name, each in results.items()
    )
    pairs = " ".join(
        f"{name}: {number(each.random_score, '.2f')} against {number(each.grouped_score, '.2f')}."
        for name, each in results.items()
    )
    states = [
        state("Gaps", differences, f"Gap in {metric.label.replace('Balanced', 'balanced')}", 0, {0}),
        state("Scores", pairs, metric.label, chance, {1, 2}),
    ]
    layout = {"showlegend": True, "height": 120 + 70 * len(rows), "xaxis": axis(), "shapes": [rule(0)]}
    layout |= {"yaxis": rows_axis(len(rows), top=0.6), "annotations": row_headings(results)}
    records = [
        (name, kind, *interval[:3])
        for kind, each in zip(("Gap", *sides), intervals, strict=True)
        for name, interval in zip(results, each, strict=True)
    ]
    data = pd.DataFrame(
        records, columns=["Row", "Quantity", metric.label, "95% interval, from", "95% interval, to"]
    )
    alt = f"What a random split adds to the score, with 95% intervals. {differences}"
    return exhibit(traces, layout, alt, data, Control.of("Show", states))


def group_scores(
    views: Mapping[str, pd.Series], control: str, metric: str, group: str = "Group", chance: float = 0
) -> Exhibit:
    """Each group's own score, sorted by the first view. The index of each Series is published."""
    data = pd.DataFrame(views).sort_values(next(iter(views)), kind="stable").rename_axis(group)
    names, places = [plain(name) for name in data.index], list(range(len(data)))
    traces: list[Part] = [
        {
            "type": "bar",
            "x": places,
            "base": chance,
            "width": 0.25,
            "marker": {"color": theme.PALE},
            "hoverinfo": "skip",
        },
        {
            "type": "scatter",
            "mode": "markers",
            "x": places,
            "text": names,
            "marker": {"color": theme.HONEST, "size": 9},
        }
        | {"hovertemplate": f"{plain(group)} %{{text}}: %{{y:.2f}}<extra></extra>"},
    ]
    states = [
        State(
            str(option),
            f"From {number(scores.min(), '.2f')} to {number(scores.max(), '.2f')}, "
            f"with a mean of {number(scores.mean(), '.2f')}. "
            f"{(scores > chance).sum()} of {len(scores)} score above {number(chance, 'g')}.",
            {"data.0.y": rounded(scores - chance), "data.1.y": rounded(scores)},
        )
        for option, scores in data.items()
    ]
    level = {
        "type": "line",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "y0": chance,
        "y1": chance,
        "line": rule(0)["line"],
    }
    ticks = {
        "tickvals": places,
        "ticktext": names,
        "tickfont": {"size": 11 if len(data) <= 24 else 10},
        "showticklabels": len(data) <= 40,
    }
    layout = {
        "height": 320,
        "xaxis": axis(f"{group}, sorted", showgrid=False, range=[-0.7, len(data) - 0.3], **ticks),
        "yaxis": axis(metric, range=padded([chance, *data.to_numpy().ravel()])),
        "shapes": [level],
    }
    narrow = {"layout.xaxis.showticklabels": False, "data.1.marker.size": 6} if len(data) > 12 else {}
    alt = f"{metric} for each {group.lower()}. " + " ".join(f"{each.option}. {each.note}" for each in states)
    table = data.rename(columns=lambda view: f"{metric}: {view}")
    return exhibit(traces, layout, alt, table, Control.of(control, states), narrow)
