"""The study behind methods/: the results of `python -m benchmarks.calibration`."""

import pandas as pd

from foldwise import Report
from reported import DATA

WRONG_NULL = "rows, when blocks carry the label"


def study(report: Report) -> None:
    intervals = pd.read_csv(DATA / "calibration-intervals.csv")
    report.value("data_sets", intervals["data_sets"].min())
    report.value("coverage.lowest", intervals["covered"].min(), ".1%")
    report.value("coverage.highest", intervals["covered"].max(), ".1%")
    report.value("coverage.plain_lowest", intervals["covered_plain"].min(), ".1%")
    report.value("coverage.gap_fitted_lowest", intervals["gap_covered_fitted"].min(), ".0%")
    report.claim("covers", intervals["covered"].min() >= 0.9)
    report.claim("plain_falls_short", intervals["covered_plain"].min() < 0.9)
    report.claim("gap_is_not_fitted", intervals["gap_covered_fitted"].min() < 0.9)
    setting = {"groups": "Groups", "labels": "Labels by", "effect": "Effect"}
    shares = {"covered": "Score", "covered_plain": "Score, not widened", "gap_covered": "Gap"}
    table = intervals.rename(columns=setting | shares).set_index(list(setting.values()))
    report.table("coverage", table[list(shares.values())], ".1%")

    nulls = pd.read_csv(DATA / "calibration-nulls.csv", index_col="null")
    rejected = nulls["rejected"]
    report.value("permutations", nulls["permutations"].min())
    report.claim("nulls_hold", rejected.drop(WRONG_NULL).max() <= 0.0825)
    report.claim("wrong_null_fails", rejected[WRONG_NULL] > 0.1)
    report.table(
        "nulls", rejected.rename(str.capitalize).rename_axis("Permuted").rename("False alarms"), ".2%"
    )
