"""What was done to a table before the audit: oversampling, and selection on all rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from imblearn.over_sampling import SMOTE, RandomOverSampler
from sklearn.feature_selection import SelectKBest
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import foldwise
from auditing.simulated import dataset, faults, quick_audit, real


def rare(seed=0, columns=8):
    X = pd.DataFrame(np.random.default_rng(seed).normal(size=(200, columns))).add_prefix("x")
    return X, 1 * (np.arange(200) % 10 == 0)


def oversampled(sampler, X, y):
    more, labels = sampler(random_state=0).fit_resample(X, y)
    return more.assign(y=labels).sample(frac=1, random_state=0)


def test_a_trial_after_smote_is_scored_without_the_new_rows():
    trial = real("medicaldata/indo_rct")
    X = pd.get_dummies(trial.drop(columns=["id", "outcome", "bleed"]), drop_first=True).astype(float)
    audit = quick_audit(oversampled(SMOTE, X, trial["outcome"]))
    finding = audit["resampled-rows"]
    assert finding.outcome == "problem" and "SMOTE" in finding.message
    assert finding.sentence.facts["easy"] > 0.85 and audit.honest_score < 0.66
    assert audit.rows == pytest.approx(len(trial), abs=10)


@settings(max_examples=8, deadline=None, derandomize=True, phases=[Phase.generate])
@given(
    seed=st.integers(0, 999), columns=st.integers(3, 30), sampler=st.sampled_from([SMOTE, RandomOverSampler])
)
def test_exactly_the_rows_that_were_made_are_found(seed, columns, sampler):
    X, y = rare(seed, columns)
    assert dataset(X.assign(y=y)).resampled is None
    data = dataset(oversampled(sampler, X, y))
    assert data.resampled.are_copies == (sampler is RandomOverSampler)
    assert sorted(data.features["x0"]) == sorted(X["x0"])


@pytest.mark.usefixtures("little_effort")
def test_oversampling_the_training_rows_alone_is_no_problem():
    options = {"models": KNeighborsClassifier(1), "n_jobs": 1}
    X, y = rare(1)
    sound = foldwise.audit(oversampled(SMOTE, *rare()), "y", test=X.assign(y=y), **options)
    assert not faults(sound) & {"resampled-rows", "split-overlap"} and sound.own_score == sound.honest_score
    table = oversampled(SMOTE, X, y)
    spoilt = foldwise.audit(table[:250], "y", test=table[250:], **options)
    assert faults(spoilt) >= {"resampled-rows", "split-overlap"}
    assert spoilt.own_score > spoilt.honest_score + 0.1


def test_noise_that_was_selected_on_all_rows_gets_no_unconditional_report():
    noise, y = np.random.default_rng(0).normal(size=(100, 5000)), np.arange(100) % 2
    audit = quick_audit(pd.DataFrame(SelectKBest(k=30).fit_transform(noise, y)).add_prefix("g").assign(y=y))
    assert audit.honest_score > 0.85 and audit["early-preparation"].outcome == "check"
    assert "if the features were not chosen by looking at these rows" in audit.headline


def test_a_pipeline_is_also_scored_as_a_careless_notebook_would():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 300))).add_prefix("g")
    audit = quick_audit(noise.assign(y=np.arange(80) % 2), make_pipeline(SelectKBest(k=15), GaussianNB()))
    facts = audit["early-preparation"].sentence.facts
    assert facts["hard"] == audit.honest_score < 0.65 and facts["easy"] > 0.72
