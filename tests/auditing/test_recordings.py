"""Folders of recordings and mne.Epochs go through the same audit as tables."""

import os
from pathlib import Path

import mne
import numpy as np
import pandas as pd
import pytest
from mne.decoding import Vectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

import foldwise
from foldwise.auditing.data.recordings import epochs_dataset, recordings_dataset
from inputs.eeg_files import CHANNELS, noise, write

EEGMAT = Path(os.environ.get("FOLDWISE_DATA", "absent")) / "eegmat" / "1.0.0"
BIDS = "sub-{subject}/ses-{session}/eeg/sub-{subject}_ses-{session}_eeg.edf"


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """Twelve people, each with their own loudness in each channel, and a diagnosis unrelated to it."""
    folder = tmp_path_factory.mktemp("clinic")
    loudness = np.exp(np.random.default_rng(0).normal(0, 0.7, (12, 4, 1)))
    for person in range(12):
        for session in (1, 2):
            signal = loudness[person] * noise(10 * person + session, seconds=8, channels=4)
            write(folder / BIDS.format(subject=f"zq{person}", session=session), signal, (*CHANNELS, "ECG"))
    rows = [
        f"sub-zq{person}\t{['Control', 'patient'][person % 2]}\t{20 + 3 * person}" for person in range(11)
    ]
    (folder / "participants.tsv").write_text(
        "\n".join(["participant_id\tgroup\tage", *rows, "sub-zq11\tn/a\t9"])
    )
    return folder


def test_patients_against_controls(clinic, little_effort):
    audit = foldwise.audit(clinic, "group", pattern=BIDS, labels="participants.tsv", window=2, n_jobs=1)
    assert (audit.rows, audit.data.classes, audit.null.unit) == (88, ("Control", "patient"), "groups")
    assert audit["group-leak"].outcome == audit["no-signal"].outcome == "problem"
    assert audit.random_score > audit.sessions.pooled() > audit.honest_score
    assert "new sessions of known people" in repr(audit)
    left_out = {each.what: each.reason for each in audit.data.left_out}
    assert left_out == {"2 files": "the subject has no label", "channel 'ECG'": "not EEG"}


def test_a_quantity_in_the_table_of_subjects_is_a_regression(clinic):
    data = recordings_dataset(
        clinic, {"pattern": BIDS, "labels": "participants.tsv", "target": "Age", "window": 2}
    )
    assert (data.task, data.y.max()) == ("regression", 50)


@pytest.mark.parametrize("suffix", [".edf", ".bdf", ".vhdr", ".fif"])
def test_a_recording_with_one_label_is_a_block(tmp_path, suffix):
    for person in range(3):
        for state in ("rest", "task"):
            write(tmp_path / f"p{person}_{state}{suffix}")
    options = {
        "pattern": "p{subject}_{label}" + suffix,
        "window": 2,
        "bands": {"alpha": (8, 13)},
        "channels": ("cz",),
    }
    data = recordings_dataset(tmp_path, options)
    assert (data.group.levels, data.block.levels, data.features.shape) == (3, 6, (36, 1))


def test_trials_of_both_labels_in_one_recording_are_no_block(tmp_path):
    for person in range(3):
        write(tmp_path / f"p{person}.edf", events=[(n, 0, f"T{1 + n % 2}") for n in range(10)])
    options = {"pattern": "p{subject}.edf", "events": {"T1": "left", "T2": "right"}, "epoch": (0, 1)}
    data = recordings_dataset(tmp_path, options)
    assert (data.rows, data.classes, data.block) == (30, ("left", "right"), None)


def noise_epochs(metadata=True):
    signal = np.random.default_rng(0).normal(0, 1e-5, (96, 3, 128))
    events = np.column_stack([np.arange(96) * 200, np.zeros(96, int), 1 + np.arange(96) % 2])
    described = pd.DataFrame({"subject": np.arange(96) // 16}) if metadata else None
    info = mne.create_info(["EEG Fp1", "Cz..", "O1"], 128, "eeg")
    return mne.EpochsArray(
        signal, info, events, event_id={"left": 1, "right": 2}, metadata=described, verbose="error"
    )


def test_a_step_that_uses_the_labels_stays_at_chance_on_noise(little_effort):
    pipeline = make_pipeline(Vectorizer(), SelectKBest(k=10), RidgeClassifier())
    audit = foldwise.audit(noise_epochs(), models=pipeline, n_jobs=1)
    assert (audit.data.group.name, audit.chosen) == ("subject", "RidgeClassifier")
    assert audit.interval.low < 0.5 and audit.honest_score < 0.62


def test_epochs_with_no_subject_say_what_the_score_covers():
    assert "same recordings" in epochs_dataset(noise_epochs(metadata=False), {}).notes[-1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "--target group +Control, patient"),
        ({"pattern": "{subject}_{label}.set", "window": 2}, "matches nothing"),
        ({"pattern": BIDS, "window": 2, "labels": "participants.tsv"}, "Give both"),
        (
            {"pattern": BIDS, "window": 2, "labels": "participants.tsv", "target": "grup"},
            "Did you mean 'group'",
        ),
    ],
)
def test_bad_requests_name_the_cause(clinic, options, cause):
    with pytest.raises(foldwise.FoldwiseError, match=cause):
        foldwise.audit(clinic, **options)


@pytest.mark.skipif(not EEGMAT.is_dir(), reason="FOLDWISE_DATA lacks the EEGMAT recordings")
def test_eegmat_leaks_about_a_fifth():
    audit = foldwise.audit(EEGMAT, pattern="Subject{subject}_{label}.edf", window=10, n_jobs=2)
    assert audit["group-leak"].outcome == "problem"
    assert audit["group-leak"].size.estimate == pytest.approx(0.2, abs=0.06)
    assert (audit.rows, audit.null.unit, audit["no-signal"].outcome) == (853, "blocks within groups", "ok")


def test_a_folder_that_is_not_bids_asks_for_a_pattern(tmp_path):
    write(tmp_path / "s1_a.edf")
    with pytest.raises(foldwise.FoldwiseError, match="--pattern"):
        foldwise.audit(tmp_path)
