"""The metric that the user chooses, and the clinical numbers of fitted models."""

import json

import numpy as np
import pyreadstat
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer, zero_one_loss
from sklearn.neighbors import KNeighborsRegressor

import foldwise
from auditing.simulated import faults, independent, people, quick_audit
from foldwise import Report
from foldwise.auditing.telling import tell


def rare_events(rows=1500):
    table = independent(rows)
    return table.assign(y=1 * (np.random.default_rng(1).random(rows) < expit(table["a"] - 3)))


def test_default_models_are_calibrated_and_class_weights_are_not():
    audit = quick_audit(rare_events())
    assert {"roc_auc", "brier", "sensitivity", "specificity"} <= set(audit.metrics)
    assert audit["calibration"].outcome == "ok" and audit.metrics["sensitivity"].estimate > 0.5
    for each in audit.case.selection.comparison.predictions.values():
        assert each.tested.answers.probabilities[:, 1].mean() == pytest.approx(audit.data.y.mean(), rel=0.25)
    weighted = quick_audit(rare_events(), LogisticRegression(class_weight="balanced"))["calibration"]
    assert weighted.outcome == "problem" and "too high" in weighted.message


def test_a_model_that_ranks_well_is_not_called_useless_and_a_threshold_moves_its_score():
    plain = quick_audit(rare_events(), LogisticRegression(C=0.02))
    assert plain.honest_score == 0.5 and not faults(plain) & {"no-signal", "model-choice"}
    cut = quick_audit(rare_events(), LogisticRegression(C=0.02), threshold=0.07)
    assert cut.honest_score > 0.6 and cut.metrics["ppv"].estimate > cut.data.y.mean()
    assert "at least 0.07" in cut.methods


@pytest.mark.parametrize("metric", ["brier", make_scorer(zero_one_loss, greater_is_better=False)])
def test_the_metric_drives_the_headline_and_the_leak(metric, tmp_path):
    audit = quick_audit(people(16, 6), metric=metric)
    leak, sign = audit["group-leak"], audit.honest.metric.sign
    assert audit.honest_score == audit.honest.score(metric) == audit.metrics[audit.metric].estimate
    assert leak.outcome == "problem" and sign * (audit.random_score - audit.honest_score) > 0.1
    assert leak.sentence.facts["hard"] == audit.honest_score
    json.dumps(audit.to_dict(), allow_nan=False)
    tell(Report(tmp_path), audit)


def test_an_error_in_the_target_s_unit_gives_the_same_findings_at_any_scale():
    table = independent(100).sort_values("y")
    small, large = (quick_audit(table.assign(y=table["y"] * scale), metric="mae") for scale in (0.01, 1000))
    assert faults(small) == faults(large) == {"row-order"}
    assert large.honest_score == pytest.approx(small.honest_score * 1e5)


def test_a_one_sided_metric_is_set_against_guesses_that_call_as_many_events():
    audit = quick_audit(rare_events(), LogisticRegression(), metric="specificity", threshold=0.02)
    lead = audit["no-signal"].size
    assert audit.case.scale.chance == pytest.approx(1 - audit.honest.tested.answers.predicted.mean())
    assert 0 < lead.low < lead.estimate < lead.high
    assert "has a balanced accuracy of" in audit["target-leak"].message


def test_no_group_s_own_error_is_published_and_a_bad_score_is_called_so():
    table = people(12, 6).assign(y=lambda rows: np.repeat(np.random.default_rng(2).normal(size=12), 6))
    audit = quick_audit(table, KNeighborsRegressor(1), metric="rmse", group="patient")
    assert audit["group-leak"].figures["groups"]().data["groups"].tolist() == [6, 6]
    assert "worse than guessing" in audit.to_dict()["headline"]
    assert "improves the score" in audit["group-leak"].message


def test_value_labels_keep_the_order_of_their_codes(tmp_path):
    table = independent(80).assign(y=lambda rows: 1.0 * (rows["y"] > 0.5))
    pyreadstat.write_sav(
        table, path := tmp_path / "t.sav", variable_value_labels={"y": {0: "normal", 1: "low"}}
    )
    for options in ({}, {"test": path}):
        data = foldwise.audit(path, "y", models=LogisticRegression(), n_jobs=1, **options).data
        assert data.classes == ("normal", "low") and (data.y[:80] == table["y"]).all()
