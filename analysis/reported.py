"""Sets the numbers that a write-up reported beside ours. They never enter an analysis."""

from pathlib import Path

import pandas as pd

from foldwise import Report
from foldwise.publishing.report.cells import Cell

DATA = Path(__file__).resolve().parents[1] / "data"


def beside_ours(report: Report, slug: str) -> pd.DataFrame:
    """By key: both numbers as cells, to the write-up's digits; their difference; whether those digits agree.

    Our spread for a key is the value `<key>_sd`, where the study reports one.
    """
    rows = {}
    theirs = pd.read_csv(DATA / f"reported-{slug}.csv", dtype=str, keep_default_na=False)
    for key, quantity, written, written_sd in theirs.itertuples(index=False):
        digits = len(written.partition(".")[2])
        reported = (float(written), float(written_sd)) if written_sd else (float(written),)
        has_sd = written_sd and f"{key}_sd" in report
        recomputed = (report[key], report[f"{key}_sd"]) if has_sd else (report[key],)
        rows[key] = {
            "Quantity": quantity,
            "Reported": _cell(reported, digits),
            "Recomputed": _cell(recomputed, digits),
            "reported": reported[0],
            "difference": recomputed[0] - reported[0],
            "agrees": all(
                round(ours, digits) == each for ours, each in zip(recomputed, reported, strict=False)
            ),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def _cell(numbers: tuple[float, ...], digits: int) -> Cell:
    return Cell(numbers if len(numbers) > 1 else numbers[0], " ± ".join([f"{{:,.{digits}f}}"] * len(numbers)))
