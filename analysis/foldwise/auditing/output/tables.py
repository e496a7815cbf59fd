"""The tables of an audit as text, for the terminal, the notebook and the page alike."""

from typing import TYPE_CHECKING

import pandas as pd

from foldwise.auditing.finding import ends, written
from foldwise.evaluation.intervals import Interval
from foldwise.evaluation.metrics import METRICS

if TYPE_CHECKING:
    from foldwise.auditing.result import Audit


def cell(score: Interval, typeset: bool = True) -> str:
    if pd.isna(score.estimate):
        return "cannot be scored"
    both = ends(score)
    spread = " to ".join(written(end, typeset) for end in both) if both else "too uncertain"
    return f"{written(float(score.estimate), typeset)} ({spread})"


def metrics(audit: "Audit", typeset: bool = True) -> pd.DataFrame:
    cells = {
        METRICS[name].label if name in METRICS else name: cell(score, typeset)
        for name, score in audit.metrics.items()
    }
    return pd.Series(cells, name="Score (95% interval)").rename_axis("Metric").to_frame()


def subgroups(audit: "Audit", typeset: bool = True) -> pd.DataFrame | None:
    if (levels := audit.subgroups) is None:
        return None
    columns = {f"{audit.data.noun.title()}s": [f"{rows:,}" for rows in levels["rows"]]}
    if audit.data.group and (levels["units"] > 1).any():
        columns["Groups"] = [f"{units:,}" for units in levels["units"]]
    if len(audit.data.classes) == 2:
        columns["Events"] = ["withheld" if pd.isna(each) else f"{each:,}" for each in levels["events"]]
    scores = (
        Interval(score, low, high, 0)
        for score, low, high in levels[["score", "low", "high"]].to_numpy(dtype=float)
    )
    columns[f"{audit.case.scale.title} (95% interval)"] = [cell(each, typeset) for each in scores]
    return pd.DataFrame(columns, levels.index)
