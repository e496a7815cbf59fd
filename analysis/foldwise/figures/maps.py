"""Where rows lie among the features, flattened to two dimensions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from foldwise.evaluation.embedding import embed, share_of_variance
from foldwise.figures import theme
from foldwise.figures.drawing import Part, axis, exhibit, plain, rounded
from foldwise.figures.exhibit import Control, Exhibit, State


def feature_map(X: Any, colourings: Mapping[str, Any]) -> Exhibit:
    """A t-SNE map of the rows, coloured in several ways."""
    data = pd.DataFrame(embed(X), columns=["x", "y"])
    traces: list[Part] = []
    owners = []
    for option, values in colourings.items():
        kinds = data.groupby(np.asarray(values), sort=False)
        few = kinds.ngroups <= 3
        colours = theme.DISTINCT if few else theme.SERIES
        for index, (name, rows) in enumerate(kinds):
            symbol = theme.SYMBOLS[(index if few else index // len(colours)) % len(theme.SYMBOLS)]
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "x": rounded(rows["x"], 4),
                    "y": rounded(rows["y"], 4),
                    "name": plain(name),
                    "showlegend": few,
                    "marker": {
                        "color": colours[index % len(colours)],
                        "symbol": symbol,
                        "size": 5,
                        "opacity": 0.8,
                    },
                    "hovertemplate": f"{plain(option)}: {plain(name)}<extra></extra>",
                }
            )
            owners.append(option)
    states = [
        State(
            option,
            f"{option} accounts for {share_of_variance(X, values):.0%} of the variance of the "
            "scaled features.",
            {f"data.{trace}.visible": owner == option for trace, owner in enumerate(owners)},
        )
        for option, values in colourings.items()
    ]
    hidden = axis(visible=False)
    layout = {"showlegend": True, "height": 480, "margin": {"t": 36}, "xaxis": hidden, "yaxis": hidden}
    alt = f"A map of {len(data):,} rows, with similar rows close together. " + " ".join(
        each.note for each in states
    )
    table = data.assign(**{option: np.asarray(values) for option, values in colourings.items()})
    drawn = exhibit(traces, layout, alt, table, Control.of("Colour by", states), {"layout.height": 360})
    return replace(drawn, essence=rounded(np.mean(X, axis=0), 10))
