"""Models side by side, and the rule that chooses among them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from foldwise.evaluation.comparison import Comparison
from foldwise.figures import theme
from foldwise.figures.drawing import (
    Part,
    axis,
    download,
    exhibit,
    interval_changes,
    interval_text,
    interval_trace,
    number,
    padded,
    rounded,
    row_headings,
    rows_axis,
    rule,
)
from foldwise.figures.exhibit import Control, Exhibit, State


def paired_models(comparison: Comparison, labels: Mapping[str, str] | None = None, unit: str = "") -> Exhibit:
    """Each model's score on every split: alone, or as a difference from the best model on the same split."""
    names, metric = list(comparison.scores), comparison.metric.label
    label = {name: name for name in names} | dict(labels or {})
    best, suffix = comparison.best, f" ({unit})" if unit else ""
    scores = pd.DataFrame(comparison.scores)
    rows = [-row for row in range(len(names))]
    jitter = np.linspace(-0.16, 0.16, len(scores))
    dots: Part = {"type": "scatter", "mode": "markers", "name": "One split", "hoverinfo": "x"}
    dots |= {
        "y": rounded(np.add.outer(rows, jitter), 3),
        "marker": {"color": theme.GREY, "size": 4, "opacity": 0.55},
    }
    alone = [comparison.interval(name) for name in names]
    paired = [comparison.paired(name) for name in names]
    other = (
        comparison.chosen
        if comparison.chosen != best
        else next((name for name in names if name != best), best)
    )
    views = [
        (
            "Separately",
            scores,
            alone,
            metric,
            f"{label[other]}: {metric} {interval_text(comparison.interval(other))}.",
        ),
        (
            "In pairs",
            scores.sub(scores[best], axis=0),
            paired,
            f"{metric} minus the best model's",
            f"{label[other]}: {interval_text(comparison.paired(other))} from {label[best]}, "
            "on the same splits.",
        ),
    ]
    states = [
        State(
            option,
            note,
            interval_changes(1, intervals)
            | {
                "data.0.x": rounded(table.to_numpy().T, 4),
                "layout.xaxis.title.text": axis(title + suffix)["title"]["text"],
            }
            | dict.fromkeys(("layout.shapes.0.x0", "layout.shapes.0.x1"), rounded(table[best].mean())[0]),
        )
        for option, table, intervals, title, note in views
    ]
    layout = _rows_layout([label[name] for name in names]) | {"xaxis": axis(), "shapes": [rule(0)]}
    alt = f"Dot plot of {metric} on each split, with means and 95% intervals. " + " ".join(
        f"{label[name]}: {interval_text(each)}." for name, each in zip(names, alone, strict=True)
    )
    traces = [dots, interval_trace(rows, theme.BLUE, "Mean, 95% interval")]
    each_split = scores.rename(columns=label).rename_axis("Split").rename(index=lambda split: split + 1)
    measures = [title + suffix for _, _, _, title, _ in views]
    both = (each_split, each_split.sub(each_split[label[best]], axis=0))
    dotted = pd.concat([each.rename_axis(columns="Model").stack() for each in both], axis=1, keys=measures)
    means = [
        (label[name], *one[:3], *other[:3]) for name, one, other in zip(names, alone, paired, strict=True)
    ]
    columns = ["Model", *(measure + end for measure in measures for end in ("", ", from", ", to"))]
    data = download(
        {"One split": dotted.reset_index(), "Mean, 95% interval": pd.DataFrame(means, columns=columns)}
    )
    return exhibit(traces, layout, alt, data, Control.of("Compare", states))


def model_choice(
    comparison: Comparison, labels: Mapping[str, str] | None = None, unit: str = "", start: int = 0
) -> Exhibit:
    """Paired differences and both one-standard-error thresholds, as the k-fold is repeated more often."""
    names, metric = list(comparison.scores), comparison.metric
    label = {name: name for name in names} | dict(labels or {})
    rows = [-row for row in range(len(names))]
    repeats = range(1, comparison.n_repeats + 1)
    states, records, reach = [], [], []
    for count in repeats:
        corrected = comparison.first_repeats(count)
        paired = [corrected.paired(name) for name in names]
        changes = interval_changes(0, paired)
        for trace, version in enumerate((corrected.naive, corrected), start=1):
            changes[f"data.{trace}.x"] = rounded([-metric.sign * version.standard_error] * 2)
            reach += changes[f"data.{trace}.x"]
        changes |= {"data.3.x": rounded(corrected.paired(corrected.naive.chosen).estimate)}
        changes |= {"data.3.y": [-names.index(corrected.naive.chosen)]}
        note = (
            f"The naive error is {number(corrected.naive.standard_error, '#.3g')} and picks "
            f"“{label[corrected.naive.chosen]}”. "
            f"The corrected error is {number(corrected.standard_error, '#.3g')} and picks "
            f"“{label[corrected.chosen]}”."
        )
        states.append(State(str(count), note, changes))
        reach += [end for each in paired for end in (each.low, each.high)]
        thresholds = [-metric.sign * version.standard_error for version in (corrected.naive, corrected)]
        verdicts = (*thresholds, label[corrected.naive.chosen], label[corrected.chosen])
        records += [
            (count, label[name], *each[:3], *verdicts) for name, each in zip(names, paired, strict=True)
        ]
    difference = f"{metric.label} minus the best model's" + (f" ({unit})" if unit else "")
    layout = _rows_layout([label[name] for name in names])
    layout["xaxis"] = axis(difference, range=padded(reach), zeroline=True)
    line = {"type": "scatter", "mode": "lines", "y": layout["yaxis"]["range"], "hoverinfo": "x+name"}
    ring = {"symbol": "circle-open", "size": 20, "color": theme.LEAKY, "line": {"width": 2.5}}
    traces = [
        interval_trace(rows, theme.INK),
        line | {"name": "Naive threshold", "line": {"color": theme.LEAKY, "dash": "dash", "width": 2}},
        line | {"name": "Corrected threshold", "line": {"color": theme.HONEST, "width": 2}},
        {"type": "scatter", "mode": "markers", "name": "Naive choice", "marker": ring, "hoverinfo": "name"},
    ]
    columns = ["Repeats", "Model", difference, "95% interval, from", "95% interval, to"]
    columns += ["Naive threshold", "Corrected threshold", "Naive choice", "Corrected choice"]
    alt = (
        f"Each model's difference in {metric.label} from the best, with intervals. "
        f"After {repeats[-1]} repeats: {states[-1].note}"
    )
    control = Control.of("Repeats", states, start=min(start or len(states), len(states)) - 1, numbers=repeats)
    return exhibit(traces, layout, alt, pd.DataFrame(records, columns=columns), control)


def _rows_layout(labels: list[str]) -> Part:
    return {
        "showlegend": True,
        "height": 120 + 58 * len(labels),
        "yaxis": rows_axis(len(labels)),
        "annotations": row_headings(labels),
    }
