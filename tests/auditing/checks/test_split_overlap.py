"""The user's own split: a second file, a column, or scikit-learn's `cv`."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict, train_test_split
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import eeg_data
import foldwise
from auditing.simulated import dataset, drifting, faults, independent, people, quick_audit, real

pytestmark = pytest.mark.usefixtures("little_effort")


def test_on_eegmat_a_random_split_is_a_problem_and_one_by_subject_passes():
    eeg = eeg_data.eegmat()
    table = eeg.power.assign(subject=eeg.windows["subject"], label=eeg.windows["label"])
    options = {"group": "subject", "models": ExtraTreesClassifier(20, class_weight="balanced"), "n_jobs": 1}
    train, test = train_test_split(table, test_size=0.3, random_state=0)
    careless = foldwise.audit(train, "label", test=test, **options)
    finding = careless["split-overlap"]
    assert finding.outcome == "problem" and finding.size.estimate == pytest.approx(0.2, abs=0.07)
    assert finding.size.low > 0 and finding.sentence.facts["units"] == 36
    assert careless.own_score - careless.honest_score == pytest.approx(finding.size.estimate, abs=0.01)
    assert f"The given split scores {careless.own_score:.3f}" in repr(careless)

    held = table["subject"].isin(table["subject"].unique()[::3])
    sound = foldwise.audit(table[~held], "label", test=table[held], **options)
    assert sound["split-overlap"].outcome == "ok" and "group-leak" not in faults(sound)
    assert sound.honest_score == sound.own_score and "a given split into" in sound.methods
    assert 0 <= sound["split-lottery"].sentence.facts["as_good"] <= 20


def test_seen_and_unseen_units_are_scored_apart():
    table = people()
    is_test = (np.arange(len(table)) % 8 == 0) | (np.arange(len(table)) >= 128)
    audit = quick_audit(
        table.assign(set=np.where(is_test, "Test", "train")), KNeighborsClassifier(1), fold="set"
    )
    facts = audit["split-overlap"].sentence.facts
    assert (facts["tested"], facts["seen"], facts["units"]) == (80, 16, 16)
    assert facts["seen_score"].estimate == 1 and facts["unseen_score"].estimate < 0.8


@pytest.mark.parametrize(("jitter", "counted"), [(0, "copies"), (0.01, "near_copies")])
def test_copies_are_counted_and_the_honest_score_does_not_gain_from_them(jitter, counted):
    table = independent(150, noise=2)
    again = table[:60] + np.random.default_rng(0).normal(0, jitter, (60, 5))
    audit = foldwise.audit(table, "y", test=again, models=KNeighborsRegressor(1), n_jobs=1)
    finding = audit["split-overlap"]
    assert finding.outcome == "problem" and finding.sentence.facts[counted] >= 58
    assert audit.own_score > 0.95 and audit.honest_score < 0.2
    exec(
        finding.remedy,
        names := {"X": audit.data.features, "y": audit.data.y, "model": KNeighborsRegressor(1)},
    )
    assert names["score"] < 0.2


def test_test_rows_before_training_rows_are_a_problem_and_later_ones_are_not():
    table, options = drifting(), {"time": "day", "models": KNeighborsRegressor(), "n_jobs": 1}
    mixed = foldwise.audit(table[1::2], "y", test=table[::2], **options)["split-overlap"]
    assert mixed.outcome == "problem" and mixed.sentence.facts["early"] == 120
    later = foldwise.audit(table[:180], "y", test=table[180:], **options)
    assert later["split-overlap"].outcome == "ok" and "time-leak" not in faults(later)


def test_arrays_cv_and_groups_give_scikit_learn_s_own_number():
    table, groups = independent(120), np.arange(120) // 5
    X, y = table[list("abcd")].to_numpy(), table["y"].to_numpy()
    for cv, outcome in [
        (GroupKFold(4), "ok"),
        (list(KFold(3, shuffle=True, random_state=1).split(X)), "problem"),
    ]:
        audit = foldwise.audit(X, y, groups=groups, cv=cv, models=Ridge(), n_jobs=1)
        assert audit["split-overlap"].outcome == outcome
        theirs = r2_score(y, cross_val_predict(Ridge(), X, y, groups=groups, cv=cv))
        assert audit.own_score == pytest.approx(theirs, abs=1e-9)


def test_two_files_that_are_saved_differently_are_one_table(tmp_path):
    table = independent(120).assign(kind=["p", "q"] * 60)
    table["y"] = table["y"] > 0
    table[:80].to_csv(tmp_path / "train.csv", index=False)
    other = table[80:].rename(columns=str.upper).iloc[:, ::-1]
    other.to_csv(tmp_path / "test.csv", sep=";", decimal=",")
    options = {"models": LogisticRegression(), "n_jobs": 1}
    saved = foldwise.audit(tmp_path / "train.csv", "y", test=tmp_path / "test.csv", **options)
    clean = foldwise.audit(table[:80], "y", test=table[80:], **options)
    pd.testing.assert_frame_equal(saved.data.features, clean.data.features)
    assert saved.own_score == clean.own_score == saved.honest_score


@pytest.mark.parametrize(
    ("name", "values", "tested"),
    [
        ("fold", [0, 1, 2], [40, 40, 40]),
        ("kfold", [-1, 0, 1], [40, 40]),
        ("part", ["train", "val", "test"], [40]),
        ("is_train", [True, True, False], [40]),
        ("Holdout", [0, 0, 1], [40]),
    ],
)
def test_a_column_that_looks_like_a_split_is_no_feature(name, values, tested):
    data = dataset(independent(120).assign(**{name: values * 40}))
    assert list(data.features) == list("abcd") and data.group is None
    assert "looks like a split" in data.left_out[0].reason
    assert data.own_split.guessed and [len(test) for _, test in data.own_split.splits] == tested
    assert name in dataset(independent(120).assign(**{name: values * 40}), trust=[name]).features


def test_a_skin_fold_and_a_train_ride_stay_features():
    table = independent(120).assign(fold=np.linspace(1, 9, 120) ** 2, mode=["train", "bus"] * 60)
    assert {"fold", "mode"} <= set(dataset(table).features)


def test_folds_that_test_a_class_which_they_do_not_train_on_are_not_reported():
    audit = foldwise.audit(*load_iris(return_X_y=True), cv=KFold(3), n_jobs=1)
    assert "a class that it does not train on" in audit["split-overlap"].message
    assert audit.own_score == 0 and audit.honest_score > 0.9


def test_a_named_time_and_a_forward_split_mean_later_rows_of_known_groups():
    table = real("plm/Grunfeld")
    train, options = (
        table[table["year"] < 1950],
        {"test": table[table["year"] >= 1950], "models": Ridge(), "n_jobs": 1},
    )
    asked = foldwise.audit(train, "inv", **options)
    assert ("is not a fair test" in asked.to_dict()["headline"]) == ("split-overlap" in faults(asked))
    told = foldwise.audit(train, "inv", time="year", **options)
    assert told["split-overlap"].outcome == "ok" and told.honest_score == told.own_score
    assert "from known groups of 'firm'" in told.headline and "against 171 for" in told.to_dict()["headline"]
    assert "split-overlap" in faults(foldwise.audit(train, "inv", time="year", group="firm", **options))
