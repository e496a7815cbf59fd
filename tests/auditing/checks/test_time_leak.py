"""Splits go forward where the table follows time, and the question is put where it may."""

import numpy as np
import pandas as pd
import pytest

from auditing.simulated import alternative, drifting, faults, independent, quick_audit, real


@pytest.mark.parametrize("options", [{}, {"time": "day"}])
def test_drift_is_scored_forward_in_time(options):
    table = drifting().sample(frac=1, random_state=0).reset_index(drop=True)
    audit = quick_audit(table, **options)
    assert "time-leak" in faults(audit) and audit.scheme.name == "forward"
    assert audit.honest_score < audit.random_score - 0.3
    assert all(table["day"][train].max() < table["day"][test].min() for train, test in audit.honest.splits)


def test_a_date_that_means_nothing_changes_nothing():
    audit = quick_audit(independent().assign(day=pd.date_range("2021", periods=200)))
    assert faults(audit) == set() and audit.scheme.name == "random"


def test_groups_and_time_are_held_out_together():
    audit = quick_audit(
        independent().assign(patient=np.arange(200) % 12, day=np.arange(200) // 4), time="day"
    )
    assert audit.scheme.name == "grouped-forward" and faults(audit) == set()


def test_the_stock_market_is_scored_forward_and_has_no_signal():
    audit = quick_audit(real("ISLR/Smarket").drop(columns="Today"), target="Direction")
    assert audit.scheme.name == "forward" and "later in 'Year'" in audit.headline
    assert audit["no-signal"].outcome == "problem" and audit.p_value > 0.2


def test_a_panel_is_scored_for_new_units_and_asked_about_later_years():
    random = np.random.default_rng(0)
    table = independent(240).assign(firm=np.arange(240) // 12, year=2000 + np.arange(240) % 12)
    audit = quick_audit(table.assign(y=table["y"] + 4 * random.normal(size=12)[table["year"] - 2000]))
    assert audit.scheme.name == "grouped" and audit["time-leak"].outcome == "check"
    assert alternative(audit, "later", "year") < audit.honest_score - 0.3
