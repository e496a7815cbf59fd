"""The study behind methods/: the results of `python -m benchmarks.calibration`, once shown to be current."""

import pandas as pd

from foldwise import Report
from reported import DATA
from simulations import freshness

WRONG_NULL = "rows, when blocks carry the label"
SCORES = {
    "r2": "R²",
    "mae": "MAE",
    "rmse": "RMSE",
    "balanced_accuracy": "Balanced accuracy",
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "roc_auc": "AUC",
    "average_precision": "Average precision",
    "brier": "Brier score",
    "log_loss": "Log loss",
}
INTERVALS = (
    SCORES
    | {"f1": "A scorer: F1", "neg_median_absolute_error": "A scorer: median error"}
    | {"slope": "Calibration slope", "intercept": "Calibration intercept"}
    | {f"gap in {name}": f"Gap: {label}" for name, label in SCORES.items()}
    | {"compared": "A compared model's mean", "paired": "A paired difference"}
)


def study(report: Report) -> None:
    report.value("settings", freshness.check(DATA / "calibration-first-data-sets.json"))
    pooling(report)
    coverage(report)
    false_alarms(report)


def pooling(report: Report) -> None:
    bias = pd.read_csv(DATA / "calibration-auc.csv")
    report.value("auc.pooled_worst", bias["pooled"].min(), ".3f")
    report.value("auc.reported_worst", bias["reported"].abs().max(), ".3f")
    report.value("auc.standard_error", bias["standard_error"].max(), ".3f")
    report.claim("pooling_is_biased", (bias["pooled"] < -3 * bias["standard_error"]).any())
    report.claim("averaging_is_not", (bias["reported"].abs() < 3 * bias["standard_error"]).all())
    index = [
        pd.Series(map(study_size, bias["size"], bias["design"]), name="Study"),
        bias["effect"].map({True: "Yes", False: "No"}).rename("Effect"),
        (bias["C"] < 1).map({True: "Strong", False: "Usual"}).rename("Penalty"),
    ]
    table = bias.set_index(index).rename(columns={"pooled": "Pooled", "reported": "Averaged"})
    report.table("auc", table[["Pooled", "Averaged"]], "+z.3f")


def study_size(size: int, design: str) -> str:
    return f"{size} {'rows' if design.endswith(('rows', 'outcome', 'memory')) else 'groups'}"


def coverage(report: Report) -> None:
    every = pd.read_csv(DATA / "calibration-intervals.csv")
    report.value("data_sets", every["data_sets"].min())
    # An interval that a setting seldom gives has too few cases there for a share to mean much.
    every = every[every["given"] >= every["data_sets"] / 4].assign(covered=lambda t: t["held"] / t["given"])
    plain, ours = every[every["interval"] == "not widened"], every[every["interval"] != "not widened"]
    report.value("coverage.lowest", ours["covered"].min(), ".1%")
    report.value("coverage.median", ours["covered"].median(), ".1%")
    report.value("coverage.plain_lowest", plain["covered"].min(), ".1%")
    report.claim("covers", ours["covered"].min() >= 0.9)
    report.claim("plain_falls_short", plain["covered"].min() < 0.9)
    usually = ours[ours["shown"] >= ours["data_sets"] / 2]
    report.value("coverage.shown_lowest", (usually["shown_held"] / usually["shown"]).min(), ".1%")

    by_interval = ours.groupby("interval").agg(
        Settings=("covered", "size"), Lowest=("covered", "min"), Median=("covered", "median")
    )
    order = [name for name in INTERVALS if name in by_interval.index]
    table = by_interval.loc[order].rename(index=INTERVALS).rename_axis("Interval")
    report.table("intervals", table, {"Settings": "d", "Lowest": ".1%", "Median": ".1%"})

    kind = ours["design"].str.capitalize() + (", " + ours["features"]).replace(", Gaussian", "")
    size = pd.Series(map(study_size, ours["size"], ours["design"]), ours.index)
    family = ours["interval"].str.startswith("gap").map({True: "Gaps", False: "Scores"})
    lowest = ours.groupby([kind.rename("Study"), size.rename("Size"), family], sort=False)["covered"].min()
    report.table("studies", lowest.unstack(sort=False).rename_axis(columns=None), ".1%")


def false_alarms(report: Report) -> None:
    nulls = pd.read_csv(DATA / "calibration-nulls.csv", index_col="null")
    rejected, power = nulls["rejected"], nulls["power"]
    report.value("permutations", nulls["permutations"].min())
    report.value("rejected.most", rejected.drop(WRONG_NULL).max(), ".2%")
    report.claim("nulls_hold", rejected.drop(WRONG_NULL).max() <= 0.0825)
    report.claim("wrong_null_fails", rejected[WRONG_NULL] > 0.1)
    constant = power[power.index.str.startswith("features constant")]
    report.value("power.constant", constant.min(), ".0%")
    report.claim("has_power", constant.min() >= 0.8)
    table = pd.DataFrame({"False alarms": rejected, "Power": power})
    table = table.rename(index=lambda name: name[0].upper() + name[1:]).rename_axis("Data")
    report.table("nulls", table, {"False alarms": ".2%", "Power": ".0%"}, missing="–")
