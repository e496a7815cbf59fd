"""Copies stay on one side, and rows that merely coincide are left alone."""

import numpy as np
import pandas as pd
import pytest

from auditing.simulated import alternative, faults, independent, quick_audit


def test_copies_stay_on_one_side():
    table = pd.concat([independent(80, noise=2)] * 3).sample(frac=1, random_state=0).reset_index(drop=True)
    audit = quick_audit(table)
    assert "duplicate-rows" in faults(audit) and audit["duplicate-rows"].sentence.facts["repeats"] == "160"
    assert audit.honest_score < audit.random_score - 0.2


def test_coarse_rows_that_coincide_are_no_copies():
    audit = quick_audit(independent(300).round().clip(-1, 1))
    assert audit["duplicate-rows"].outcome == "ok" and audit.scheme.name == "random"
    assert "groups" not in audit.methods


@pytest.mark.parametrize("options", [{}, {"no_group": True}])
def test_kinds_of_product_are_no_copies(options):
    random = np.random.default_rng(0)
    kind = random.integers(0, 15, 400)
    table = pd.DataFrame(random.normal(size=(15, 3))[kind], columns=list("abc"))
    audit = quick_audit(table.assign(y=2 * random.normal(size=15)[kind] + random.normal(size=400)), **options)
    assert audit.scheme.name == "random" and audit.honest_score > 0.6
    assert audit["duplicate-rows"].outcome == ("ok" if options else "check")
    assert alternative(audit, "groups") < 0.3


def test_copies_across_patients_give_noise_no_small_p():
    p_values = []
    for seed in range(3):
        noise = pd.DataFrame(np.random.default_rng(seed).normal(size=(40, 16))).add_prefix("x")
        table = pd.concat([noise.assign(y=np.arange(40) % 2)] * 4).sample(frac=1, random_state=0)
        audit = quick_audit(table.assign(patient=np.arange(160) // 4), group="patient")
        assert audit.scheme.copies is not None and "duplicate-rows" in faults(audit)
        p_values.append(audit.p_value)
    assert np.median(p_values) > 0.1
