"""The order of a file is a problem only where it changes a score."""

import numpy as np
import pytest
from sklearn import datasets

from auditing.simulated import alternative, faults, independent, quick_audit, real


def test_sorted_iris_shows_what_each_fold_holds():
    audit = quick_audit(datasets.load_iris(as_frame=True).frame, target="target")
    assert faults(audit) == {"row-order"} and audit["row-order"].size.estimate > 0.9
    assert (audit["row-order"].table.to_numpy() == 50 * np.eye(3)).all()
    assert "fold 1: 50 × 0" in repr(audit)


def test_neighbouring_districts_put_a_condition_into_the_first_line():
    audit = quick_audit(real("MASS/Boston"), target="medv")
    assert "the order of the file means nothing" in audit.headline
    assert alternative(audit, "groups") == pytest.approx(0.75, abs=0.05)


def test_lopsided_folds_that_cost_nothing_are_no_problem():
    table = independent(300, noise=0.3).assign(y=lambda table: table["y"] > 0)
    place = table["y"] + np.random.default_rng(0).normal(0, 1, 300)
    finding = quick_audit(table.iloc[np.argsort(place)])["row-order"]
    assert finding.outcome == "ok" and finding.table.iloc[0].max() > 65
