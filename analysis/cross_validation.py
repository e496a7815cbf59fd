"""The study behind posts/cross-validation/: one split, folds in file order, and a fair comparison."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.model_selection import KFold, RepeatedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler

from foldwise import Report, compare_models, cross_predict, figures, split_lottery
from foldwise.evaluation.comparison import Comparison
from foldwise.evaluation.line import fit_line
from reported import DATA, beside_ours

HEAD, WEIGHT = "head_size_cm3", "brain_weight_g"
HEAD_LABEL, WEIGHT_LABEL = "Head size (cm³)", "Brain weight (g)"
LABELS = {
    "baseline": "Always the mean",
    "linear": "Line on head size",
    "linear_all": "Linear, all inputs",
    "quadratic": "Quadratic",
    "ridge": "Ridge, all inputs",
    "forest": "Random forest",
}
FOLDS, REPEATS, MANY_REPEATS = 10, 5, 40


def candidates() -> dict[str, Any]:
    """Simplest first. Preprocessing is inside each pipeline."""

    def inputs(head: Any, *categories: str) -> Any:
        one_hot = [(OneHotEncoder(drop="first"), list(categories))] if categories else []
        return make_column_transformer((head, [HEAD]), *one_hot)

    both = ("sex", "age_group")
    trees = RandomForestRegressor(300, min_samples_leaf=5, random_state=0)
    return {
        "baseline": DummyRegressor(),
        "linear": make_pipeline(inputs("passthrough"), LinearRegression()),
        "linear_all": make_pipeline(inputs("passthrough", *both), LinearRegression()),
        "quadratic": make_pipeline(inputs(StandardScaler()), PolynomialFeatures(2), LinearRegression()),
        "ridge": make_pipeline(inputs(StandardScaler(), *both), RidgeCV(np.logspace(-3, 3, 13))),
        "forest": make_pipeline(inputs("passthrough", *both), trees),
    }


def compare(brains: pd.DataFrame, names: list[str], repeats: int, seed: int = 0) -> Comparison:
    """Every model gets the same splits."""
    models = {name: candidates()[name] for name in names}
    splits = RepeatedKFold(n_splits=FOLDS, n_repeats=repeats, random_state=seed)
    return compare_models(models, brains.drop(columns=WEIGHT), brains[WEIGHT], cv=splits)


def study(report: Report) -> None:
    brains = pd.read_csv(DATA / "gladstone-1905.csv")
    sexes = brains["sex"].replace({"male": "Men", "female": "Women"})
    kinds = (sexes + " " + brains["age_group"].str.replace("-", "–")).rename("Group")
    the_data(report, brains, kinds)
    one_split(report, brains)
    fold_order(report, brains, kinds)
    comparison = compare(brains, list(LABELS), REPEATS)
    six_models(report, comparison)
    one_standard_error(report, comparison)
    more_repeats(report, brains)
    the_line(report, brains)
    against_the_write_up(report)


def the_data(report: Report, brains: pd.DataFrame, kinds: pd.Series) -> None:
    report.value("data.people", len(brains))
    report.value("data.mean", brains[WEIGHT].mean(), ",.0f")
    report.value("data.sd", brains[WEIGHT].std(), ".0f")
    head, weight = brains[HEAD].rename(HEAD_LABEL), brains[WEIGHT].rename(WEIGHT_LABEL)
    groups = pd.concat([head, weight], axis=1).groupby(kinds, sort=False)
    report.table("data", groups.size().rename("People").to_frame().join(groups.mean()), ",.0f")
    report.figure("data", figures.scatter(head, weight, kinds))
    report.claim("file_is_sorted", (kinds != kinds.shift()).sum() == kinds.nunique())
    report.claim("rises", head.corr(weight) > 0.5)


def one_split(report: Report, brains: pd.DataFrame) -> None:
    lottery = split_lottery(LinearRegression(), brains[[HEAD]], brains[WEIGHT], n_splits=1000, test_size=0.3)
    first = lottery.scores[0]
    marks = {"min": 0, "p5": 5, "median": 50, "p95": 95, "max": 100}
    for name, percent in marks.items():
        report.value(f"lottery.{name}", lottery.percentile(percent), ".3f")
    report.value("lottery.first", first, ".3f")
    report.value("lottery.splits", len(lottery.scores), ",d")
    report.value("lottery.test_people", len(lottery.test_rows(0)))
    report.value("lottery.share_at_least_first", lottery.share_as_good_as(first), ".0%")
    report.claim("lucky", first > lottery.median)
    report.claim("wide", np.ptp(lottery.scores) > 0.3)
    columns = ["Lowest", "5th centile", "Median", "95th centile", "Highest"]
    summary = pd.DataFrame([[lottery.percentile(each) for each in marks.values()]], ["R²"], columns)
    report.table("lottery", summary, ".3f")
    head, weight = brains[HEAD].rename(HEAD_LABEL), brains[WEIGHT].rename(WEIGHT_LABEL)
    report.figure("lottery", figures.lottery(lottery, head, weight))
    report.thumbnail(figures.histogram_thumbnail(lottery.scores))


def fold_order(report: Report, brains: pd.DataFrame, kinds: pd.Series) -> None:
    in_order, shuffled = (
        cross_predict(LinearRegression(), brains[[HEAD]], brains[WEIGHT], folds)
        for folds in (KFold(FOLDS), KFold(FOLDS, shuffle=True, random_state=0))
    )
    report.value("folds", FOLDS)
    for key, predictions in (("sorted", in_order), ("shuffled", shuffled)):
        report.value(f"{key}.r2", predictions.fold_scores("r2").mean(), ".3f")
        report.value(f"{key}.pooled_r2", predictions.pooled("r2"), ".3f")
        report.value(f"{key}.mae", predictions.fold_scores("mae").mean(), ".1f")
        report.value(f"{key}.target_sd", predictions.fold_spreads().mean(), ".0f")
    columns = {"r2": "Mean R²", "pooled_r2": "Pooled R²", "mae": "MAE (g)", "target_sd": "SD in a fold (g)"}
    orders = {"sorted": "File order", "shuffled": "Shuffled"}
    table = {
        title: {orders[key]: report[f"{key}.{name}"] for key in orders} for name, title in columns.items()
    }
    report.table("orders", pd.DataFrame(table), dict(zip(table, (".3f", ".3f", ".1f", ".0f"), strict=True)))

    contents = in_order.fold_contents(kinds)
    for fold, score in zip(contents.index, in_order.fold_scores(), strict=True):
        report.value(f"fold.{fold}.r2", score, ".3f")
    folds = contents.replace(0, "").rename_axis(index="Fold").assign(**{"R²": in_order.fold_scores()})
    report.table("folds", folds, {"R²": ".3f"})
    views = {"File order": in_order, "Shuffled": shuffled}
    report.figure("folds", figures.fold_orders(views, kinds, "SD (g)").in_print(*views))

    drop = report["shuffled.r2"] - report["sorted.r2"]
    report.claim("order_lowers_r2", drop > 0.1)
    report.claim("errors_alike", abs(report["sorted.mae"] / report["shuffled.mae"] - 1) < 0.05)
    report.claim("folds_narrower", report["sorted.target_sd"] < 0.95 * report["shuffled.target_sd"])
    report.claim("pooling_mends", abs(shuffled.pooled() - in_order.pooled()) < drop / 4)
    report.claim("mostly_one_group", ((contents > 0).sum(axis=1) == 1).mean() > 0.5)


def six_models(report: Report, comparison: Comparison) -> None:
    rows = {}
    for name, predictions in comparison.predictions.items():
        mae, r2 = predictions.fold_scores("mae"), predictions.fold_scores("r2")
        report.value(f"models.{name}.mae", mae.mean(), ".1f")
        report.value(f"models.{name}.mae_sd", mae.std(), ".1f")
        report.value(f"models.{name}.r2", r2.mean(), ".3f")
        report.value(f"models.{name}.r2_sd", r2.std(), ".3f")
        report.value(f"models.{name}.pooled_r2", predictions.pooled("r2"), ".3f")
        paired = comparison.paired(name)
        for part, value in zip(("diff", "low", "high"), paired, strict=False):
            report.value(f"paired.{name}.{part}", value, ".2f")
        difference = "" if name == comparison.best else paired[:3]
        rows[LABELS[name]] = (
            (mae.mean(), mae.std()),
            (r2.mean(), r2.std()),
            predictions.pooled("r2"),
            difference,
        )
    formats = {
        "MAE (g)": "{:.1f} ± {:.1f}",
        "R²": "{:.3f} ± {:.3f}",
        "Pooled R²": ".3f",
        "MAE minus the best (g)": "{:.2f} ({:.2f} to {:.2f})",
    }
    report.table("models", pd.DataFrame.from_dict(rows, orient="index", columns=list(formats)), formats)
    report.figure("models", figures.paired_models(comparison, LABELS, "g").in_print("Separately", "In pairs"))
    report.value("models.count", len(rows))
    report.value("models.repeats", comparison.n_repeats)
    report.value("models.splits", len(comparison.scores["linear"]))
    report.excerpt("candidates", candidates)
    report.excerpt("compare", compare)

    fitted = [name for name in LABELS if name != "baseline"]
    line, forest = comparison.paired("linear"), comparison.paired("forest")
    report.claim("ridge_is_best", comparison.best == "ridge")
    report.claim("all_beat_baseline", all(comparison.paired("baseline", name).low > 0 for name in fitted))
    report.claim("forest_is_last", max(fitted, key=comparison.mean) == "forest")
    report.claim("forest_unproven", forest.low < 0 < forest.high)
    report.claim("line_ties", line.low < 0 < line.high)
    report.claim("under_a_gram", line.estimate < 1)
    report.claim("pairing_narrows", line.standard_error < comparison.interval("linear").standard_error / 2)


def one_standard_error(report: Report, comparison: Comparison) -> None:
    naive = comparison.naive
    report.value("one_se.best", comparison.mean(comparison.best), ".2f")
    report.value("one_se.linear", comparison.mean("linear"), ".2f")
    report.value("one_se.se", naive.standard_error, ".2f")
    report.value("one_se.threshold", naive.threshold, ".2f")
    report.value("one_se.corrected_se", comparison.standard_error, ".2f")
    report.value("one_se.corrected_threshold", comparison.threshold, ".2f")
    rules = {"Naive": naive, "Corrected": comparison}
    rows = [(rule.standard_error, rule.threshold, LABELS[rule.chosen]) for rule in rules.values()]
    report.table(
        "one_se", pd.DataFrame(rows, list(rules), ["Standard error (g)", "Threshold (g)", "Choice"]), ".2f"
    )
    report.excerpt("chosen", Comparison.chosen)
    report.claim("line_is_chosen", naive.chosen == comparison.chosen == "linear")


def more_repeats(report: Report, brains: pd.DataFrame) -> None:
    def first_flip(comparison: Comparison) -> int:
        counts = range(REPEATS, MANY_REPEATS + 1)
        flips = (count for count in counts if comparison.first_repeats(count).naive.chosen != "linear")
        return next(flips, MANY_REPEATS + 1)

    # The forest and the baseline are never near the threshold, so they sit out the longer runs.
    close = compare(brains, ["linear", "linear_all", "quadratic", "ridge"], MANY_REPEATS)
    reshuffled = [compare(brains, ["linear", "ridge"], MANY_REPEATS, seed) for seed in (1, 2, 3)]
    flip, *flips = report.cached(lambda runs: [first_flip(each) for each in runs], [close, *reshuffled])
    report.value("flip.repeats", flip)
    report.value("flip.other_seeds", len(flips))
    report.value("flip.earliest", min(flips))
    report.value("flip.latest", max(flips))
    report.figure(
        "flip", figures.model_choice(close, LABELS, "g", start=REPEATS).in_print(REPEATS, MANY_REPEATS)
    )
    report.claim("naive_flips", max(flip, *flips) <= MANY_REPEATS)
    verdicts = {close.first_repeats(count).chosen for count in range(1, MANY_REPEATS + 1)}
    report.claim("corrected_holds", verdicts == {"linear"})


def the_line(report: Report, brains: pd.DataFrame) -> None:
    line = fit_line(brains[HEAD], brains[WEIGHT])
    report.value("fit.intercept", line.intercept, ".1f")
    report.value("fit.slope", line.slope, ".4f")
    typical = line.predict(brains[HEAD].quantile([0, 0.5, 1]))
    report.value("fit.reach", (typical["high"] - typical["estimate"])[1], ".0f")
    columns = {"x": HEAD_LABEL, "estimate": WEIGHT_LABEL, "low": "From (g)", "high": "To (g)"}
    table = typical[list(columns)].rename(columns=columns).set_axis(["Smallest", "Median", "Largest"])
    report.table("line", table, ",.0f")
    report.figure("calculator", figures.calculator(line, range(2200, 5301), HEAD_LABEL, WEIGHT_LABEL))


def against_the_write_up(report: Report) -> None:
    both = beside_ours(report, "cross-validation")
    report.value("reported.count", len(both))
    report.value("reported.agreeing", both["agrees"].sum())
    report.value("reported.test_people", both.loc["lottery.test_people", "reported"], ".0f")
    report.claim("one_slip", list(both.index[~both["agrees"]]) == ["lottery.test_people"])
    table = both.set_index("Quantity")[["Reported", "Recomputed", "agrees"]]
    report.table("reported", table.rename(columns={"agrees": "Same"}))
