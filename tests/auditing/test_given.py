"""Predictions that the user brings, and the clinical report on them."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import KFold, cross_val_predict

import foldwise
from auditing.simulated import faults, quick_audit, real
from foldwise import FoldwiseError, Report
from foldwise.auditing.telling import tell


def risks(rows=2000, seed=0):
    random = np.random.default_rng(seed)
    p = expit(random.normal(-1, 1.2, rows))
    patient = np.arange(rows) // 4
    return pd.DataFrame({"patient": patient, "fold": patient % 5, "p": p, "y": 1 * (random.random(rows) < p)})


def test_metrics_equal_scikit_learn_s_and_calibration_equals_statsmodels():
    table = risks()
    audit = foldwise.audit(table, "y", predictions="p", fold="fold", threshold=0.3, metric="roc_auc")
    y, p, called = table["y"], table["p"], 1 * (table["p"] >= 0.3)
    expected = {
        "roc_auc": metrics.roc_auc_score(y, p),
        "average_precision": metrics.average_precision_score(y, p),
        "brier": metrics.brier_score_loss(y, p),
        "log_loss": metrics.log_loss(y, p),
        "accuracy": metrics.accuracy_score(y, called),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, called),
        "sensitivity": metrics.recall_score(y, called),
        "specificity": metrics.recall_score(y, called, pos_label=0),
        "ppv": metrics.precision_score(y, called),
        "npv": metrics.precision_score(y, called, pos_label=0),
    }
    printed = json.loads(json.dumps(audit.to_dict(), allow_nan=False))
    assert {name: each["score"] for name, each in printed["metrics"].items()} == pytest.approx(
        expected, abs=1e-9
    )
    assert all(each["low"] < each["score"] < each["high"] for each in printed["metrics"].values())
    assert printed["own_score"] == printed["honest_score"] == printed["metrics"]["roc_auc"]["score"]
    assert audit.headline.startswith("Report AUC") and faults(audit) == set()

    facts, binomial = audit["calibration"].sentence.facts, sm.families.Binomial()
    slope = sm.GLM(y, sm.add_constant(logit(p)), binomial).fit(tol=1e-12).params.iloc[1]
    intercept = sm.GLM(y, np.ones(len(y)), binomial, offset=logit(p)).fit(tol=1e-12).params.iloc[0]
    assert (facts["slope"].estimate, facts["intercept"].estimate) == pytest.approx(
        (slope, intercept), abs=1e-8
    )


def test_without_folds_the_score_is_not_called_honest_and_units_widen_its_interval(tmp_path):
    table = risks(400).drop(columns="fold")
    alone = foldwise.audit(table, "y", predictions="p", no_group=True)
    assert alone.honest_score is None and "cannot see how they were made" in alone.headline
    assert "Report" not in repr(alone) and alone["split-overlap"].outcome == "check"
    repeated = foldwise.audit(pd.concat([table.assign(patient=range(400))] * 5), "y", predictions="p")
    assert repeated.interval.standard_error == pytest.approx(alone.interval.standard_error, rel=0.01)
    tell(report := Report(tmp_path), alone)
    assert {"roc", "calibration", "decision"} <= set(report.results["figures"])


def test_predictions_from_a_row_wise_split_of_patients_are_a_problem():
    visits = real("survival/pbcseq")
    X, died = visits[["age", "bili", "albumin", "protime"]], 1 * (visits["status"] == 2)
    cv, fold = KFold(5, shuffle=True, random_state=0), np.zeros(len(X), dtype=int)
    for number, (_, test) in enumerate(cv.split(X)):
        fold[test] = number
    p = cross_val_predict(RandomForestClassifier(10, random_state=0), X, died, cv=cv, method="predict_proba")
    table = pd.DataFrame({"patient": visits["id"], "fold": fold, "p": p[:, 1], "y": died})
    for audit in (
        foldwise.audit(table, "y", predictions="p", fold="fold", group="patient"),
        foldwise.audit(table, "y", predictions="p"),
    ):
        assert audit.headline.startswith("Do not rely") and audit.honest_score is None
        assert audit["split-overlap"].outcome == "problem"
        assert "the same 'patient' on both sides" in audit["split-overlap"].message
    # Even where the predictions are handed over as if they were a feature.
    unaware = quick_audit(table)
    assert "split-overlap" in faults(unaware) and "if 'p' did not come from" in unaware.headline


def test_labels_quantities_and_several_classes():
    random = np.random.default_rng(0)
    chances = random.dirichlet([1, 1, 1], 300)
    y = np.array(["cat", "dog", "eel"])[[random.choice(3, p=each) for each in chances]]
    table = pd.DataFrame(chances, columns=["p_cat", "p_dog", "p_eel"]).assign(y=y, said=np.roll(y, 1))
    several = foldwise.audit(table, "y", predictions=["p_eel", "p_cat", "p_dog"], metric="log_loss")
    assert several.own_score == pytest.approx(metrics.log_loss(y, chances), abs=1e-9)
    labels = foldwise.audit(table, "y", predictions="said")
    assert labels.own_score == pytest.approx(metrics.balanced_accuracy_score(y, table["said"]), abs=1e-9)
    assert "roc_auc" not in labels.metrics and faults(labels) == {"no-signal"}
    stars = random.integers(1, 6, 300)
    rated = foldwise.audit(table, stars, predictions=stars + random.normal(size=300))
    assert rated.task == "regression" and set(rated.metrics) == {"r2", "mae", "rmse"}


def test_the_positive_class_is_named_by_the_column_or_the_option():
    table = risks(600).assign(y=lambda rows: np.where(rows["y"], "case", "control"))
    by_column = foldwise.audit(table.rename(columns={"p": "p_case"}), "y", predictions="p_case")
    by_option = foldwise.audit(table, "y", predictions="p", positive="case")
    assert by_column.metrics == by_option.metrics and by_option.metrics["roc_auc"].low > 0.6
    with pytest.raises(FoldwiseError, match=r"probability of 'case'.*--positive"):
        foldwise.audit(table, "y", predictions="p")
    assert foldwise.audit(table, "y", predictions="p", positive="control").own_score < 0.4


def test_a_model_that_ranks_well_is_not_useless_but_its_probabilities_may_be_wrong():
    audit = foldwise.audit(risks().assign(p=lambda rows: rows["p"] / 3), "y", predictions="p")
    assert audit.metric == "roc_auc" and audit.own_score > 0.7
    assert "one side of that" in " ".join(repr(audit).split())
    audit = foldwise.audit(audit.data.origin.table, "y", predictions="p", metric="balanced_accuracy")
    assert audit.own_score == 0.5 and faults(audit) == {"calibration"}
    assert "too low" in audit["calibration"].message and "does rank" in audit["no-signal"].message


def test_training_rows_need_no_prediction():
    table = risks(800).drop(columns="fold")
    audit = foldwise.audit(
        table[:400].drop(columns="p"), "y", test=table[400:], predictions="p", metric="brier"
    )
    assert audit.honest_score == pytest.approx(metrics.brier_score_loss(table["y"][400:], table["p"][400:]))
    with pytest.raises(FoldwiseError, match="cannot be combined"):
        foldwise.audit(table, "y", predictions="p", models=RandomForestClassifier())


def test_subgroups_are_named_and_none_describes_a_few_people(tmp_path):
    table = risks(1200)
    sites = np.repeat(["North", "South", "East", "Tiny", "Wee", "Small"], [150, 100, 36, 2, 2, 10])
    table["site"] = sites[table["patient"]]
    table.loc[table["site"] == "East", "y"] = 1 * (table["patient"] == 260)
    audit = foldwise.audit(table, "y", predictions="p", group="patient", by="site", metric="brier")
    levels = audit.subgroups
    assert list(levels.index) == ["East", "North", "South", "All other levels"]
    assert levels["units"].tolist() == [36, 150, 100, 14]
    north = table[table["site"] == "North"]
    assert levels.loc["North", "events"] == north["y"].sum()
    assert levels.loc["North", "score"] == pytest.approx(metrics.brier_score_loss(north["y"], north["p"]))
    assert levels["events"].isna().tolist() == [True, False, False, True]
    tell(report := Report(tmp_path), audit)
    published = json.dumps([report.results, audit.to_dict()["by"]], allow_nan=False)
    assert "North" in published and "Tiny" not in published and "Wee" not in published

    each_patient = foldwise.audit(table, "y", predictions="p", group="patient", by="patient")
    assert list(each_patient.subgroups.index) == ["All other levels"]
    assert "fewer than 5 people are pooled" in repr(each_patient)
    each_site = foldwise.audit(
        table.assign(y=risks(1200)["y"]), "y", predictions="p", group="site", by="site"
    )
    assert (
        list(each_site.subgroups.index) == list(levels.index) and each_site.subgroups["low"].notna()["North"]
    )
