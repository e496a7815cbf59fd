"""The audit as a whole: its score, its choice of model, and what it says."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import datasets
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

import foldwise
from auditing.simulated import faults, independent, people, quick_audit, real
from foldwise.auditing.checks import CHECKS
from foldwise.auditing.design.splits import Scheme

GLADSTONE = Path(__file__).parents[2] / "data" / "gladstone-1905.csv"


def test_gladstone_is_sorted_and_linear():
    audit = foldwise.audit(GLADSTONE, target="brain_weight_g", features=["head_size_cm3"], n_jobs=1)
    assert faults(audit) == {"row-order"} and audit.chosen == "linear"
    assert audit["row-order"].sentence.facts["in_order"] == pytest.approx(0.459, abs=0.003)
    assert audit.honest_score == pytest.approx(0.63, abs=0.02) and audit.p_value == 0.002
    printed = json.loads(json.dumps(audit.to_dict(), allow_nan=False))
    assert tuple(finding["code"] for finding in printed["findings"]) == tuple(CHECKS)
    assert repr(audit).startswith(f"Report R² {audit.honest_score:.3f}")


@pytest.mark.parametrize(("name", "score"), [("diabetes", 0.49), ("breast_cancer", 0.97)])
def test_sound_data_have_no_leak(name, score):
    audit = quick_audit(getattr(datasets, f"load_{name}")(as_frame=True).frame, target="target")
    assert faults(audit) == set() and audit.chosen == "linear"
    assert audit.honest_score == pytest.approx(score, abs=0.025)


def test_noise_has_no_signal_and_a_curve_has():
    table = independent()
    assert "no-signal" in faults(quick_audit(table.assign(y=independent(seed=1)["y"])))
    curved = quick_audit(table.assign(y=table["a"].abs() + table["b"].abs()))
    assert faults(curved) == set() and curved.chosen == "forest"


def test_choosing_among_many_models_does_not_flatter_the_score():
    """On noise, the best of 30 single-feature models looks better than chance; the nested score does not."""
    models = {
        str(n): make_pipeline(FunctionTransformer(lambda X, n=n: X.iloc[:, [n]]), KNeighborsClassifier(3))
        for n in range(30)
    }
    scores = []
    for seed in range(3):
        table = pd.DataFrame(np.random.default_rng(seed).normal(size=(60, 30))).add_prefix("x")
        audit = quick_audit(table.assign(y=np.arange(60) % 2), models)
        scores.append((audit.models()["score"].max(), audit.honest_score))
    best, nested = np.mean(scores, axis=0)
    assert best > 0.6 and nested < best - 0.08


def test_own_models_get_the_columns_by_name_or_prepared():
    table = independent().assign(
        kind=["p", "q"] * 100, seen=pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(200) % 3, "D")
    )
    table.loc[::9, "c"] = np.nan
    named = make_pipeline(
        make_column_transformer((OneHotEncoder(), ["kind"]), ("passthrough", ["a", "b"])), Ridge()
    )
    audit = quick_audit(table, {"named": named, "bare": Ridge()})
    assert (audit.models()["score"][["named", "bare"]] > 0.5).all()
    assert (
        [note for note in audit.notes if "cannot read" in note]
        == [note for note in audit.notes if "'bare'" in note]
        != []
    )


def test_a_failing_model_is_named():
    with pytest.raises(foldwise.FoldwiseError, match="The model mine failed"):
        foldwise.audit(people(), "y", models={"mine": LogisticRegression(C=-1)})


def test_names_stay_text_in_a_notebook():
    html = quick_audit(people().rename(columns={"y": "<b>{y}"}), target="<b>{y}")._repr_html_()
    assert "&lt;b&gt;{y}" in html and "<b>" not in html


@settings(max_examples=40, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6), grouped=st.booleans(), timed=st.booleans(), copied=st.booleans())
def test_no_scheme_lets_a_group_a_copy_or_the_future_into_training(seed, grouped, timed, copied):
    classes, units, copies, times = np.random.default_rng(seed).integers(0, [[3], [12], [90], [25]], (4, 120))
    scheme = Scheme(classes, units if grouped else None, copies if copied else None, times if timed else None)
    for train, test in scheme.cut(np.arange(120)):
        inner = scheme.inner(train)
        assert all(set(np.concatenate(split)) <= set(train) for split in inner)
        for known, new in [(train, test), *inner]:
            assert not set(known) & set(new)
            assert not (grouped and set(units[known]) & set(units[new]))
            assert not (copied and set(copies[known]) & set(copies[new]))
            assert not timed or times[known].max() < times[new].min()


def test_one_screen_gives_one_value_for_each_quantity():
    audit = quick_audit(real("datasets/ChickWeight"), target="weight", time="Time", no_group=True)
    printed, text = audit.to_dict(), " ".join(repr(audit).split())
    assert printed["models"]["baseline"]["score"] == printed["chance"] == 0
    assert re.findall(r"Guessing gives (\S+)\.", text) == ["0.000"]
    assert "{score}" not in audit["no-signal"].sentence.words


def test_the_summary_lists_the_features_what_was_said_and_what_it_cannot_see():
    text = " ".join(repr(quick_audit(independent(60), exclude=["d"], no_group=True)).split())
    assert "The 3 features are 'a', 'b' and 'c'." in text and "told to exclude 'd'" in text
    assert "told that the rows are independent" in text and "An audit cannot see" in text


def test_the_swing_of_a_single_split_is_no_problem():
    lottery = quick_audit(independent(40))["split-lottery"]
    assert lottery.outcome == "ok" and lottery.size.estimate > 0.2


def test_the_methods_of_a_user_s_model_hold_no_other_model_s_p_value():
    assert "p = " not in quick_audit(independent(60), Ridge()).methods
    assert "separate test of ridge regression" in quick_audit(independent(60)).methods


def test_a_clear_winner_needs_no_inner_folds():
    clear = quick_audit(independent(600, noise=0.3))
    assert clear.case.selection.picks is None and "on these folds" in clear.methods
    assert clear.honest_score == clear.models()["score"]["linear"]
