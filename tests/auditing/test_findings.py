"""Each fault is found where it is planted, and nowhere else."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import compose, datasets, linear_model, model_selection, pipeline, preprocessing
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

import foldwise
from auditing.simulated import drifting, independent, people, quick_audit
from foldwise.auditing.design.splits import Scheme
from foldwise.auditing.options import CODES

GLADSTONE = Path(__file__).parents[2] / "data" / "gladstone-1905.csv"


def faults(audit):
    """Nearly every small table has a wide lottery."""
    return {finding.code for finding in audit.problems} - {"split-lottery"}


def run_remedy(audit, code, table, model):
    y = pd.Series(audit.data.y)
    names = {**vars(model_selection), "foldwise": foldwise, "table": table, "model": model, "y": y}
    names |= {
        "X": table.drop(columns=["y", "patient", "day"], errors="ignore"),
        "groups": table.get("patient"),
    }
    exec(audit[code].remedy, names)
    return names


def test_gladstone_is_sorted_and_linear():
    audit = foldwise.audit(GLADSTONE, target="brain_weight_g", features=["head_size_cm3"], n_jobs=1)
    assert faults(audit) == {"row-order"} and audit.chosen == "linear"
    assert audit["row-order"].sentence.facts["in_order"] == pytest.approx(0.459, abs=0.003)
    assert audit.honest_score == pytest.approx(0.63, abs=0.02) and audit.p_value == 0.002
    printed = json.loads(json.dumps(audit.to_dict(), allow_nan=False))
    assert tuple(finding["code"] for finding in printed["findings"]) == CODES
    assert repr(audit).startswith(f"Report R² {audit.honest_score:.3f}")


def test_sorted_iris_shows_what_each_fold_holds():
    audit = quick_audit(datasets.load_iris(as_frame=True).frame, target="target")
    assert faults(audit) == {"row-order"} and audit["row-order"].size.estimate > 0.9
    assert (audit["row-order"].table.to_numpy() == 50 * np.eye(3)).all()
    assert "fold 1: 50 × 0" in repr(audit)


@pytest.mark.parametrize(("name", "score"), [("diabetes", 0.49), ("breast_cancer", 0.97)])
def test_sound_data_have_no_leak(name, score):
    audit = quick_audit(getattr(datasets, f"load_{name}")(as_frame=True).frame, target="target")
    assert faults(audit) == set() and audit.chosen == "linear"
    assert audit.honest_score == pytest.approx(score, abs=0.025)


def test_an_unnamed_group_never_leaves_the_random_score_as_honest():
    audit = quick_audit(table := people())
    assert {"group-leak", "no-signal"} <= faults(audit) and audit.null.unit == "groups"
    assert audit.random_score > 0.9 and audit.interval.low < 0.5
    assert 0.4 < audit["group-leak"].size.estimate <= audit.random_score - audit.honest_score
    assert "looks like a repeated subject" in " ".join(repr(audit).split())
    assert "ZQ7" not in json.dumps(audit.to_dict())
    assert (
        run_remedy(audit, "group-leak", table, KNeighborsClassifier())["predicted"] == audit.data.y
    ).mean() < 0.75
    assert audit["row-order"].outcome == "ok", "sorting by person is no reason to shuffle people apart"


@pytest.mark.parametrize("options", [{}, {"time": "day"}])
def test_drift_is_scored_forward_in_time(options):
    table = drifting().sample(frac=1, random_state=0).reset_index(drop=True)
    audit = quick_audit(table, **options)
    assert "time-leak" in faults(audit) and audit.scheme.name == "forward"
    assert audit.honest_score < audit.random_score - 0.3
    assert all(table["day"][train].max() < table["day"][test].min() for train, test in audit.honest.splits)
    assert run_remedy(audit, "time-leak", table, KNeighborsRegressor())["scores"].mean() < 0


def test_a_date_that_means_nothing_changes_nothing():
    audit = quick_audit(independent().assign(day=pd.date_range("2021", periods=200)))
    assert faults(audit) == set() and audit.scheme.name == "random"


def test_groups_and_time_are_held_out_together():
    audit = quick_audit(
        independent().assign(patient=np.arange(200) % 12, day=np.arange(200) // 4), time="day"
    )
    assert audit.scheme.name == "grouped-forward" and faults(audit) == set()


def test_copies_stay_on_one_side():
    table = pd.concat([independent(80, noise=2)] * 3).sample(frac=1, random_state=0).reset_index(drop=True)
    audit = quick_audit(table)
    assert "duplicate-rows" in faults(audit) and audit["duplicate-rows"].sentence.facts["repeats"] == 160
    assert audit.honest_score < audit.random_score - 0.2
    assert not np.allclose(
        run_remedy(audit, "duplicate-rows", table, KNeighborsRegressor(1))["predicted"], table["y"]
    )


def test_coarse_rows_that_coincide_are_no_copies():
    audit = quick_audit(independent(300).round().clip(-1, 1))
    assert audit["duplicate-rows"].outcome == "ok" and audit.scheme.name == "random"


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


def test_a_trusted_feature_stays():
    audit = quick_audit(independent().assign(gauge=independent()["y"]), trust=["gauge"])
    assert faults(audit) == set() and audit.honest_score > 0.99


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


def test_the_null_still_moves_labels_when_few_groups_have_two():
    table = independent(120).assign(patient=np.arange(120) % 118)
    audit = quick_audit(table)
    assert (audit.null.unit, audit.p_value) == ("groups", 1 / 40) and audit.null.null_mean < 0.05


def test_the_lines_for_the_chosen_model_score_as_it_does():
    table = pd.read_csv(GLADSTONE).rename(columns={"brain_weight_g": "y"})
    audit = quick_audit(table)
    names = {
        name: value
        for module in (compose, linear_model, pipeline, preprocessing)
        for name, value in vars(module).items()
    }
    exec(audit["model-choice"].remedy, names)
    again = foldwise.cross_predict(names["model"], table.drop(columns="y"), table["y"], audit.honest.splits)
    assert again.pooled() == pytest.approx(audit.models()["score"][audit.chosen])
