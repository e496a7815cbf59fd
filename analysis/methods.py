"""The study behind methods/: the results of `python -m benchmarks.calibration`."""

import pandas as pd

from foldwise import Report
from reported import DATA

WRONG_NULL = "rows, when blocks carry the label"


def study(report: Report) -> None:
    intervals = pd.read_csv(DATA / "calibration-intervals.csv")
    report.value("data_sets", intervals["data_sets"].min())
    report.value("coverage.flattered", intervals["flattered"].max(), ".1%")
    report.claim("seldom_flatters", intervals["flattered"].max() <= 0.025)
    report.value("coverage.gap_fitted_lowest", intervals["gap_covered_fitted"].min(), ".0%")
    report.claim("gap_is_not_fitted", intervals["gap_covered_fitted"].min() < 0.9)
    classification(report, intervals[intervals["task"] == "classification"])
    regression(report, intervals[intervals["task"] == "regression"])
    false_alarms(report)


def coverage(report: Report, key: str, intervals: pd.DataFrame) -> None:
    report.value(f"{key}.lowest", intervals["covered"].min(), ".1%")
    report.value(f"{key}.gap_lowest", intervals["gap_covered"].min(), ".1%")
    setting = {"groups": "Groups", "labels": "Labels by", "effect": "Effect"}
    shares = {"covered": "Score", "covered_plain": "Score, not widened", "gap_covered": "Gap"}
    table = intervals.rename(columns=setting | shares).set_index(list(setting.values()))
    report.table(key, table[list(shares.values())], ".1%")


def classification(report: Report, intervals: pd.DataFrame) -> None:
    coverage(report, "coverage", intervals)
    report.value("coverage.highest", intervals["covered"].max(), ".1%")
    report.value("coverage.plain_lowest", intervals["covered_plain"].min(), ".1%")
    like_eegmat = intervals[intervals["labels"] == "block"]
    report.value("coverage.gap_by_recording", like_eegmat["gap_covered"].min(), ".1%")
    report.claim("covers", intervals["covered"].min() >= 0.9)
    report.claim("plain_falls_short", intervals["covered_plain"].min() < 0.9)


def regression(report: Report, intervals: pd.DataFrame) -> None:
    coverage(report, "regression", intervals)
    short = intervals[intervals["covered"] < 0.9]
    report.claim("regression_falls_short", len(short) > 0 and not short["effect"].any())
    report.claim("misses_are_gloomy", (short["flattered"] < (1 - short["covered"]) / 4).all())


def false_alarms(report: Report) -> None:
    nulls = pd.read_csv(DATA / "calibration-nulls.csv", index_col="null")
    rejected = nulls["rejected"]
    report.value("permutations", nulls["permutations"].min())
    report.claim("nulls_hold", rejected.drop(WRONG_NULL).max() <= 0.0825)
    report.claim("wrong_null_fails", rejected[WRONG_NULL] > 0.1)
    report.table(
        "nulls", rejected.rename(str.capitalize).rename_axis("Permuted").rename("False alarms"), ".2%"
    )
