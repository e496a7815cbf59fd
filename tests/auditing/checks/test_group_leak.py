"""Units are held out, and where the data cannot decide, both scores are given."""

import json

import numpy as np
import pytest

from auditing.simulated import alternative, faults, independent, people, quick_audit, real


def test_an_unnamed_group_never_leaves_the_random_score_as_honest():
    audit = quick_audit(people())
    assert {"group-leak", "no-signal"} <= faults(audit) and audit.null.unit == "groups"
    assert audit.random_score > 0.9 and audit.honest_score < 0.65
    assert alternative(audit, "rows", "patient") == audit.random_score
    assert "which we infer because" in " ".join(repr(audit).split())
    assert "ZQ7" not in json.dumps(audit.to_dict(), allow_nan=False)
    assert audit["row-order"].outcome == "ok", "sorting by person is no reason to shuffle people apart"


def test_new_mares_are_not_predicted_though_known_ones_are():
    audit = quick_audit(real("nlme/Ovary"), target="follicles")
    assert audit.honest_score < 0.05 and "for new groups of 'Mare'" in audit.headline
    assert alternative(audit, "with", "Mare") > 0.5 and audit["group-leak"].outcome == "check"


def test_the_score_is_for_new_chicks():
    audit = quick_audit(real("datasets/ChickWeight"), target="weight")
    assert audit.honest_score == pytest.approx(0.722, abs=0.03) and audit.scheme.name == "grouped"
    assert {each.question for each in audit.alternatives} == {"rows", "later", "with"}
    assert audit["duplicate-rows"].size is None, "chicks of one age often weigh the same by chance"


def test_ten_firms_cannot_tell():
    audit = quick_audit(real("plm/Grunfeld"), target="inv", group="firm")
    assert "10 groups are too few" in audit.headline and audit.to_dict()["honest_interval"] is None
    assert "nan" not in json.dumps(audit.to_dict(), allow_nan=False).split()


@pytest.mark.parametrize("options", [{}, {"features": ["customers"], "no_group": True}])
def test_a_count_of_customers_is_a_feature(options):
    random = np.random.default_rng(0)
    customers = random.integers(20, 60, 200)
    table = independent().assign(customers=customers, y=9 * customers + random.normal(0, 35, 200))
    audit = quick_audit(table, **options)
    assert audit.honest_score > 0.85 and audit.scheme.name == "random"


def test_a_column_that_may_be_a_unit_is_asked_about_and_scored_both_ways():
    random = np.random.default_rng(0)
    clinic = random.integers(0, 12, 240)
    table = independent(240).assign(where=np.array(list("ABCDEFGHIJKL"))[clinic])
    audit = quick_audit(table.assign(y=table["y"] + 3 * random.normal(size=12)[clinic]))
    assert audit["group-leak"].outcome == "check" and "if no new values of 'where' arise" in audit.headline
    assert alternative(audit, "groups", "where") < audit.honest_score - 0.3
