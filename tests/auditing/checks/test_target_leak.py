"""Giveaways are found, and no feature is dropped without the score that it would give."""

import numpy as np
import pytest

from auditing.simulated import alternative, faults, independent, quick_audit, real


@pytest.mark.parametrize(
    ("target", "leak"),
    [
        (lambda y: y, lambda y: np.exp(y / 2)),
        (lambda y: y > 0, lambda y: np.where(y > 0, "paid", "open")),
        (lambda y: y > 0, lambda y: y.where(y > 0)),
    ],
)
def test_a_giveaway_is_named_and_left_out(target, leak):
    table = independent()
    table = table.assign(after=leak(table["y"]), y=target(table["y"]))
    audit = quick_audit(table)
    assert faults(audit) == {"target-leak"} and "'after'" in audit["target-leak"].message
    assert audit.honest_score < 0.9 and "after" not in audit.data.features
    assert alternative(audit, "with", "after") > 0.9


def test_a_trusted_feature_stays():
    audit = quick_audit(independent().assign(gauge=independent()["y"]), trust=["gauge"])
    assert faults(audit) == set() and audit.honest_score > 0.99
    said = audit["target-leak"].sentence.text()
    assert said.startswith("The strongest feature, 'gauge'") and "told that 'gauge' can be known" in said


def test_a_real_feature_that_separates_the_classes_is_kept_and_asked_about():
    table = independent().assign(y=np.arange(200) % 2)
    audit = quick_audit(table.assign(level=table["d"] + 6 * table["y"]).drop(columns="d"))
    assert faults(audit) == set() and audit["target-leak"].outcome == "check" and audit.honest_score > 0.97
    assert "if 'level' can be known" in audit.headline and alternative(audit, "without", "level") < 0.6


@pytest.mark.parametrize(("classes", "noise"), [(False, 0.3), (True, 0.27)])
def test_two_noisy_copies_do_not_hide_each_other(classes, noise):
    table = independent(400)
    y = (table["y"] > 0).astype(int) if classes else table["y"]
    first, second = y.to_numpy() + np.random.default_rng(1).normal(0, noise, (2, 400))
    audit = quick_audit(table.assign(y=y, first=first, second=second))
    (other,) = audit.alternatives
    assert audit["target-leak"].outcome != "ok" and set(other.columns) == {"first", "second"}
    assert min(other.score.estimate, audit.honest_score) < 0.87


def test_a_shared_trend_is_no_giveaway():
    audit = quick_audit(real("ggplot2/economics"), target="pce")
    assert audit["target-leak"].outcome == "ok" and "pop" in audit.data.features
    assert audit.scheme.name == "forward"


def test_a_follow_up_time_is_asked_about():
    audit = quick_audit(real("survival/nwtco").head(1500), target="rel")
    assert (
        audit["target-leak"].outcome == "check"
        and "'edrel' looks like a follow-up" in audit["target-leak"].message
    )
    assert audit.honest_score < 0.72 and alternative(audit, "with", "edrel") > 0.88


def test_a_giveaway_that_the_user_asks_for_stays_and_is_still_named():
    audit = quick_audit(independent(80).assign(after=independent(80)["y"]), features=["a", "after"])
    assert "target-leak" in faults(audit) and audit.honest_score > 0.99
    assert alternative(audit, "without", "after") < 0.6


def test_a_band_of_the_target_is_a_giveaway():
    audit = quick_audit(real("MASS/birthwt"), target="bwt")
    assert "target-leak" in faults(audit) and audit.honest_score < 0.3 < alternative(audit, "with", "low")


def test_a_giveaway_does_not_turn_coincidences_into_copies():
    audit = quick_audit(real("medicaldata/strep_tb"), target="improved")
    assert audit.scheme.name == "random" and not {"rad_num", "radiologic_6m"} & set(audit.data.features)
