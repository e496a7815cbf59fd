"""The study behind posts/eeg-leakage/: one recipe, scored with a random split and a subject-wise one."""

from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config
from pyriemann.spatialfilters import CSP
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import eeg_data
from foldwise import Report, cross_predict, figures, group_gap, permutation_test
from foldwise.evaluation.centring import centre_within_groups
from foldwise.evaluation.embedding import share_of_variance
from foldwise.evaluation.folds import Folds, stretch_folds
from foldwise.evaluation.gap import GroupGap
from foldwise.evaluation.intervals import Interval
from foldwise.evaluation.predictions import Predictions
from foldwise.evaluation.relabelling import equal_length_rows
from foldwise.figures.scores import Contest
from foldwise.inputs.features import Features
from reported import DATA, beside_ours

FOLDS, PARTITIONS, CSP_PARTITIONS, CSP_COMPONENTS = 5, 20, 10, 4
# For a p-value; for the shape of a null; for its centre.
PERMUTATIONS, SOME_PERMUTATIONS, FEW_PERMUTATIONS = 499, 99, 49
CHANCE, METRIC = 0.5, "Balanced accuracy"
SIDES = ("Random split", "Subject-wise split")
AT_RANDOM = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
WITH_INTERVAL = "{:.3f} ({:.2f} to {:.2f})"


def classifier() -> Any:
    """The scaler is part of the model, so each fold fits its own."""
    return make_pipeline(StandardScaler(), LogisticRegression(C=1, solver="newton-cholesky"))


def csp_classifier() -> Any:
    return make_pipeline(CSP(CSP_COMPONENTS), LinearDiscriminantAnalysis())


def in_one_process() -> Any:
    """For CSP, whose fits are quick, and whose imports would cost each worker more than it saves."""
    return parallel_config(backend="sequential")


def scored_twice(model: Any, X: Any, windows: pd.DataFrame, partitions: int = PARTITIONS) -> GroupGap:
    """Once with windows split at random, once with people held out."""
    return group_gap(model, X, windows["label"], windows["subject"], n_folds=FOLDS, n_repeats=partitions)


def study(report: Report) -> None:
    eegmat, imagery = eeg_data.eegmat(report.raw), eeg_data.imagery(report.raw)
    gaps = {"Arithmetic, band power": arithmetic(report, eegmat)}
    meaningless_labels(report, eegmat)
    what_leaks(report, eegmat)
    each_person(report, eegmat)
    the_trials(report, imagery)
    gaps |= motor_imagery(report, imagery)
    with in_one_process():
        within_one_person(report, imagery)
    all_gaps(report, gaps)
    against_the_write_up(report)


def report_interval(report: Report, key: str, interval: Interval) -> None:
    report.value(key, interval.estimate, ".2f")
    report.value(f"{key}_low", interval.low, ".2f")
    report.value(f"{key}_high", interval.high, ".2f")


def report_score(report: Report, key: str, predictions: Predictions) -> None:
    report_interval(report, key, predictions.interval())
    by_partition = predictions.fold_scores().reshape(predictions.n_repeats, -1)
    report.value(f"{key}_sd", by_partition.std(axis=1).mean(), ".3f")


def report_gap(report: Report, name: str, gap: GroupGap) -> None:
    report_score(report, f"{name}.random", gap.random)
    report_score(report, f"{name}.subjectwise", gap.grouped)
    report_interval(report, f"{name}.gap", gap.interval())


def arithmetic(report: Report, eegmat: Features) -> GroupGap:
    windows, recipe = eegmat.windows, eeg_data.EEGMAT_RECIPE
    report.value("eegmat.people", windows["subject"].nunique())
    report.value("eegmat.windows", len(windows))
    for label, count in windows["label"].value_counts().items():
        report.value(f"eegmat.{label}_windows", count)
    report.value("eegmat.channels", len(eegmat.channels))
    report.value("eegmat.rate", eegmat.sampling_rate, "g")
    report.value("eegmat.seconds", recipe.window, "g")
    report.value("eegmat.segment", recipe.segment, "g")
    report.value("eegmat.bands", ", ".join(f"{low}–{high}" for low, high in recipe.bands.values()))
    report.value("eegmat.features", eegmat.power.shape[1])
    report.value("eegmat.padded", (windows["padding"] > 0).sum())
    report.value("folds", FOLDS)
    report.value("partitions", PARTITIONS)
    report.value("chance", CHANCE, ".2f")
    report.excerpt("classifier", classifier)
    report.excerpt("scored_twice", scored_twice)

    gap = scored_twice(classifier(), eegmat.power, windows)
    report_gap(report, "eegmat", gap)
    splits = ("Random", "Subject-wise")
    report.figure(
        "tiles", figures.tiles(gap, splits, "people", "windows", windows["subject"]).in_print(*splits)
    )
    report.thumbnail(figures.tiles_thumbnail(gap))
    rows = [
        (side.interval()[:3], (scores.min(), scores.max()))
        for side in (gap.random, gap.grouped)
        for scores in [side.partition_scores()]
    ]
    formats = {"Score (95% interval)": WITH_INTERVAL, "Range over partitions": "{:.3f} to {:.3f}"}
    table = pd.DataFrame([*rows, (gap.interval()[:3], "")], [*SIDES, "Gap"], list(formats))
    report.table("eegmat", table, formats)
    report.claim("gap_is_real", gap.interval().low > 0)

    unshuffled = cross_predict(
        classifier(), eegmat.power, windows["label"], GroupKFold(FOLDS), groups=windows["subject"]
    )
    partitions = gap.grouped.partition_scores()
    report.value("eegmat.plain_groupkfold", unshuffled.pooled(), ".3f")
    report.value("eegmat.partitions_as_good", (partitions >= unshuffled.pooled()).sum())
    report.value("eegmat.lowest_partition", partitions.min(), ".3f")
    report.value("eegmat.highest_partition", partitions.max(), ".3f")
    report.claim("plain_is_lucky", (partitions >= unshuffled.pooled()).mean() < 0.25)
    return gap


def meaningless_labels(report: Report, eegmat: Features) -> None:
    X, windows = eegmat.power, eegmat.windows
    by_person = Folds(FOLDS, stratify=False).cut(len(windows), None, windows["subject"].to_numpy())
    shuffled = permutation_test(
        classifier(), X, windows["label"], cv=by_person, n_permutations=FEW_PERMUTATIONS
    )
    report.value("eegmat.null", shuffled.null_mean, ".2f")
    report.claim("null_at_chance", abs(shuffled.null_mean - CHANCE) < 0.02)

    people = windows[["subject"]]
    for key, model, inputs in (
        ("features", classifier(), X),
        ("people", make_pipeline(OneHotEncoder(), LogisticRegression()), people),
    ):
        structure = (windows["label"], windows["subject"], windows["recording"])
        unequal = permutation_test(model, inputs, *structure, AT_RANDOM, FEW_PERMUTATIONS, trim_blocks=False)
        report.value(f"eegmat.unequal.{key}", unequal.null_mean, ".2f")
    report.claim("length_leaks", report["eegmat.unequal.people"] > CHANCE + 0.1)

    kept = equal_length_rows(windows["recording"])
    X, windows = X[kept], windows[kept]
    report.value("eegmat.equal.windows", windows.groupby("recording").size().max())
    real = scored_twice(classifier(), X, windows)
    views: dict[str, dict[str, Contest]] = {"Real": {}, "Meaningless": {}}
    rows = {}
    for key, side, scored, cv in zip(
        ("random", "subjectwise"), SIDES, (real.random, real.grouped), (AT_RANDOM, FOLDS), strict=True
    ):
        swapped = permutation_test(
            classifier(), X, windows["label"], windows["subject"], windows["recording"], cv
        )
        by_window = permutation_test(
            classifier(),
            X,
            windows["label"],
            cv=scored.splits[:FOLDS],
            n_permutations=SOME_PERMUTATIONS,
        )
        report.value(f"eegmat.equal.{key}", scored.pooled(), ".2f")
        report.value(f"eegmat.swapped.{key}", swapped.null_mean, ".2f")
        views["Real"][side] = Contest(scored.partition_scores(), by_window.null_scores)
        views["Meaningless"][side] = Contest(swapped.null_scores, by_window.null_scores)
        rows[side] = (scored.pooled(), by_window.null_mean, swapped.null_mean)
    report.value("eegmat.p_value", swapped.p_value, ".3f")
    report.value("permutations", len(swapped.null_scores))
    nulls = figures.against_nulls(views, "Labels", METRIC, "Labels shuffled among windows", CHANCE)
    report.figure("nulls", nulls.in_print(*views))
    columns = ["Real labels", "Shuffled among windows", "Swapped between recordings"]
    report.table("nulls", pd.DataFrame.from_dict(rows, orient="index", columns=columns), ".3f")

    report.claim(
        "cut_is_harmless",
        abs(real.random_score - report["eegmat.random"]) < 0.03
        and abs(real.grouped_score - report["eegmat.subjectwise"]) < 0.03,
    )
    report.claim("shuffle_is_blind", all(abs(row[1] - CHANCE) < 0.02 for row in rows.values()))
    report.claim("swap_fools_random", report["eegmat.swapped.random"] > CHANCE + 0.15)
    report.claim("swap_beats_honest", report["eegmat.swapped.random"] > report["eegmat.subjectwise"])
    report.claim("swap_at_chance", abs(swapped.null_mean - CHANCE) < 0.02)
    report.claim("signal_is_real", swapped.p_value < 0.01)
    report.claim("p_at_floor", swapped.null_scores.max() < swapped.score)
    rejected = pd.read_csv(DATA / "calibration-nulls.csv", index_col="null")["rejected"]
    report.value("false_alarms.windows", rejected["rows, when blocks carry the label"], ".0%")
    report.value("false_alarms.recordings", rejected["blocks within groups"], ".0%")


def what_leaks(report: Report, eegmat: Features) -> None:
    X, windows = eegmat.power, eegmat.windows
    # The same model; Newton's method is only too slow with a class for each person.
    namer = classifier().set_params(logisticregression__solver="lbfgs", logisticregression__max_iter=1000)
    identity = cross_predict(namer, X, windows["subject"], FOLDS).pooled("accuracy")
    person_alone = make_pipeline(OneHotEncoder(), LogisticRegression())
    from_identity = cross_predict(person_alone, windows[["subject"]], windows["label"], FOLDS).pooled()
    blocked = cross_predict(
        classifier(), X, windows["label"], stretch_folds(windows["recording"], FOLDS, buffer=1)
    ).pooled()
    report.value("eegmat.identity", identity, ".3f")
    report.value("eegmat.identity_alone", from_identity, ".2f")
    report.value("eegmat.time_blocked", blocked, ".2f")
    checks = {
        "Who is it, from the features?": identity,
        "Which state, from the person's name alone?": from_identity,
        "Which state, with stretches of each recording held out?": blocked,
        "Which state, with whole people held out?": report["eegmat.subjectwise"],
    }
    report.table("leaks", pd.Series(checks, name="Score").rename_axis("Question"), ".3f")
    colourings = {"Person": windows["subject"], "State": windows["label"]}
    report.figure("map", figures.feature_map(X, colourings).in_print(*colourings))
    spread = [share_of_variance(X, windows[by]) for by in ("subject", "label")]
    report.claim("people_dominate", spread[0] > 5 * spread[1])
    report.claim("names_the_person", identity > 0.95)
    report.claim("identity_is_useless", abs(from_identity - CHANCE) < 0.03)
    report.claim("not_only_neighbours", report["eegmat.random"] - blocked < report["eegmat.gap"] / 4)


def each_person(report: Report, eegmat: Features) -> None:
    labels, people = eegmat.windows["label"], eegmat.windows["subject"]
    centred = centre_within_groups(eegmat.power, people)
    versions = {"As recorded": eegmat.power, "Centred": centred}
    scores = {
        name: cross_predict(classifier(), X, labels, people.nunique(), groups=people).group_scores()
        for name, X in versions.items()
    }
    report.value("eegmat.worst_person", scores["As recorded"].min(), ".2f")
    report.value("eegmat.best_person", scores["As recorded"].max(), ".2f")
    report.figure("people", figures.group_scores(scores, "Features", METRIC, "Person", CHANCE))
    summary = (
        pd.DataFrame(scores).agg(["min", "median", "max"]).T.set_axis(["Lowest", "Median", "Highest"], axis=1)
    )
    report.table("people", summary, ".2f")
    report_score(
        report,
        "eegmat.centred",
        cross_predict(classifier(), centred, labels, Folds(FOLDS, PARTITIONS), groups=people),
    )
    report.claim("people_differ", scores["As recorded"].min() < CHANCE < 0.9 < scores["As recorded"].max())
    report.claim("centring_helps", report["eegmat.centred"] > report["eegmat.subjectwise_high"])


def the_trials(report: Report, imagery: Features) -> None:
    recipe = eeg_data.IMAGERY_RECIPE
    assert imagery.spectrum is not None and recipe.notch and recipe.band_pass and recipe.epoch
    report.value("imagery.people", imagery.windows["subject"].nunique())
    report.value("imagery.trials", len(imagery.windows))
    report.value("imagery.runs", ", ".join(str(int(run)) for run in imagery.windows["run"].unique()))
    report.value("imagery.channels", len(imagery.channels))
    report.value("imagery.rate", imagery.sampling_rate, "g")
    report.value("imagery.notch", recipe.notch, "g")
    report.value("imagery.band_pass", recipe.band_pass, "{:g}–{:g}")
    report.value("imagery.seconds", recipe.epoch[1] - recipe.epoch[0], "g")
    report.value("imagery.segment", recipe.segment, "g")
    report.value("imagery.bands", ", ".join(f"{low}–{high}" for low, high in recipe.bands.values()))
    report.value("imagery.power_channels", recipe.power_channels)
    report.value("csp.components", CSP_COMPONENTS)
    report.value("csp.partitions", CSP_PARTITIONS)

    stages = {"unfiltered": "As recorded", "notched": "After the notch", "filtered": "After the band-pass"}
    power = imagery.spectrum.set_index("hz").rename(columns=stages)
    near = (recipe.notch - 5, recipe.notch + 5)
    report.figure(
        "spectrum", figures.spectrum(power, {"Near the mains": near, "Everything": (0, power.index.max())})
    )
    nearby = power["As recorded"].loc[near[0] : near[1]]
    report.value("imagery.line_noise", nearby.max() - nearby.median(), ".0f")
    report.table(
        "spectrum",
        power.loc[[10, near[0], recipe.notch]].rename(index="{:g} Hz".format).rename_axis(None),
        ".1f",
    )
    report.claim(
        "line_noise", abs(nearby.idxmax() - recipe.notch) < 0.5 and nearby.max() > nearby.median() + 6
    )
    report.claim("notch_works", power.loc[recipe.notch, "After the notch"] < nearby.median() + 1)


def motor_imagery(report: Report, imagery: Features) -> dict[str, GroupGap]:
    windows = imagery.windows
    attempts = {
        "csp": ("CSP", csp_classifier(), imagery.covariances, CSP_PARTITIONS, SOME_PERMUTATIONS),
        "imagery": ("Band power", classifier(), imagery.power, PARTITIONS, PERMUTATIONS),
    }
    gaps, views, rows, nulls = {}, {}, {}, {}
    for key, (name, model, X, partitions, permutations) in attempts.items():
        with in_one_process() if key == "csp" else nullcontext():
            gap = gaps[f"Imagery, {name.replace('Band', 'band')}"] = scored_twice(
                model, X, windows, partitions
            )
            test = nulls[key] = permutation_test(
                model, X, windows["label"], windows["subject"], cv=FOLDS, n_permutations=permutations
            )
        report_gap(report, key, gap)
        report.value(f"{key}.null", test.null_mean, ".2f")
        sides = zip(SIDES, (gap.random, gap.grouped), strict=True)
        views[name] = {side: Contest(each.partition_scores(), test.null_scores) for side, each in sides}
        rows[name] = (gap.random_score, gap.grouped_score, test.null_mean)
    drawn = figures.against_nulls(views, "Features", METRIC, "Subject-wise, labels shuffled", CHANCE)
    report.figure("imagery", drawn.in_print(*views))
    columns = [*SIDES, "Shuffled labels"]
    report.table("imagery", pd.DataFrame.from_dict(rows, orient="index", columns=columns), ".3f")

    report.value("imagery.p_value", nulls["imagery"].p_value, ".3f")
    scores = gaps["Imagery, band power"].grouped.partition_scores()
    p_values = [replace(nulls["imagery"], score=score).p_value for score in scores]
    report.value("imagery.p_median", np.median(p_values), ".3f")
    report.value("imagery.p_worst", max(p_values), ".3f")
    report.claim("all_partitions_agree", max(p_values) < 0.05)
    null = nulls["imagery"].null_scores
    theirs = pd.read_csv(DATA / "reported-eeg-leakage.csv", index_col="key").loc["imagery.null", "reported"]
    report.value("reported.imagery.null", theirs, ".3f")
    report.value("imagery.nulls_as_low", np.mean(null <= theirs), ".0%")
    report.claim("low_draw", 0.01 < np.mean(null <= theirs) < 0.2)
    report.claim(
        "csp_at_chance",
        all(
            report[f"csp.{side}_low"] < CHANCE < report[f"csp.{side}_high"]
            for side in ("random", "subjectwise")
        ),
    )
    report.claim(
        "band_power_is_weak",
        CHANCE < report["imagery.subjectwise"] < 0.65 and report["imagery.p_value"] < 0.05,
    )
    report.claim("band_power_is_unsure", report["imagery.subjectwise_low"] < CHANCE)
    return gaps


def within_one_person(report: Report, imagery: Features) -> None:
    assert imagery.covariances is not None
    predictions = {
        str(int(person)): cross_predict(
            csp_classifier(), imagery.covariances[trials.index], trials["label"], Folds(FOLDS, CSP_PARTITIONS)
        )
        for person, trials in imagery.windows.groupby("subject")
    }
    scores = pd.Series({person: each.pooled() for person, each in predictions.items()})
    report_score(report, "csp.single_subject", predictions["1"])
    report.value("csp.single_subject_trials", len(predictions["1"].data))
    report.value("csp.within.mean", scores.mean(), ".2f")
    report.value("csp.within.best", scores.max(), ".2f")
    report.value("csp.within.best_subject", int(scores.idxmax()))
    report.figure(
        "within", figures.group_scores({"CSP within one person": scores}, "", METRIC, "Person", CHANCE)
    )
    table = pd.Series(
        {person: each.interval()[:3] for person, each in predictions.items()}, name="Score (95% interval)"
    )
    report.table("within", table.rename_axis("Person"), WITH_INTERVAL)
    clear = sum(each.interval().low > CHANCE for each in predictions.values())
    report.claim("strong_for_few", 0 < clear < len(scores) / 2 and scores.mean() < 0.65)
    report.claim("one_is_unsure", report["csp.single_subject_low"] < CHANCE)


def all_gaps(report: Report, gaps: dict[str, GroupGap]) -> None:
    report.figure("gaps", figures.gaps(gaps, SIDES, CHANCE))
    rows = {
        name: (gap.random.interval()[:3], gap.grouped.interval()[:3], gap.interval()[:3])
        for name, gap in gaps.items()
    }
    report.table("gaps", pd.DataFrame.from_dict(rows, orient="index", columns=[*SIDES, "Gap"]), WITH_INTERVAL)
    band_power = gaps["Imagery, band power"].interval()
    report.value("imagery.gap_se", band_power.standard_error, ".2f")
    report.claim("one_standard_error", 0.5 < band_power.estimate / band_power.standard_error < 1.5)
    clear = [name for name, gap in gaps.items() if not gap.interval().low < 0 < gap.interval().high]
    report.claim("only_arithmetic_leaks", clear == ["Arithmetic, band power"])


def against_the_write_up(report: Report) -> None:
    both = beside_ours(report, "eeg-leakage")
    report.table("reported", both.set_index("Quantity")[["Reported", "Recomputed"]])
    report.value("reported.eegmat.subjectwise", both.loc["eegmat.subjectwise", "reported"], ".3f")
    report.claim(
        "plain_matches_reported",
        abs(report["eegmat.plain_groupkfold"] - report["reported.eegmat.subjectwise"]) < 0.01,
    )
    scores = both[[f"{key}_low" in report for key in both.index]]
    inside = [
        report[f"{key}_low"] <= value <= report[f"{key}_high"] for key, value in scores["reported"].items()
    ]
    report.claim("reproduces", all(inside))
