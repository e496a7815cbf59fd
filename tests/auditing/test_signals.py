"""BIDS roots, evoked responses, eye movements, and trials as MOABB gives them."""

import mne
import numpy as np
import pandas as pd
import pytest
from mne.decoding import Vectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

import foldwise
from foldwise.auditing.data.recordings import recordings_dataset, triple_dataset
from foldwise.cli import main
from inputs.eeg_files import CHANNELS, noise, write

pytestmark = pytest.mark.usefixtures("little_effort")
ONSETS = np.arange(1, 17)
TRIALS = {
    "target": "trial_type",
    "epoch": (0, 0.5),
    "bands": {"alpha": (8, 14), "beta": (14, 30)},
    "n_jobs": 1,
}


def experiment(root, responding):
    """Six people. After each event these channels shift, up for left and down for right: the same power."""
    sides = np.tile([1, -1], 8)
    for person in range(6):
        for task in ("early", "late"):
            signal = noise(2 * person + (task == "late"), seconds=18)
            for onset, side in zip(ONSETS, sides, strict=True):
                signal[np.isin(CHANNELS, responding), onset * 128 : onset * 128 + 64] += 6 * side
            write(root / f"sub-{person}/eeg/sub-{person}_task-{task}_eeg.edf", signal)
    rows = [
        f"{onset}\t0\t{'left' if side > 0 else 'right'}" for onset, side in zip(ONSETS, sides, strict=True)
    ]
    (root / "events.tsv").write_text("\n".join(["onset\tduration\ttrial_type", *rows]))
    people = [f"sub-{person}\t{'ab'[person % 2]}\t{20 + 7 * person}\tR" for person in range(6)]
    (root / "participants.tsv").write_text("\n".join(["participant_id\tgroup\tage\thand", *people]))
    return root


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return experiment(tmp_path_factory.mktemp("bids"), ["O1"])


def test_with_no_label_named_the_choices_are_listed(root, capsys):
    assert main(["audit", str(root)]) == 2
    lines = [" ".join(line.split()) for line in capsys.readouterr().err.splitlines()]
    assert lines[1:5] == [
        "--target task early, late",
        "--target group a, b",
        "--target age 20, 27, 34, 41, 48, 55",
        "--target trial_type --epoch 0 1 left, right",
    ]


@pytest.mark.parametrize("pattern", [{}, {"pattern": "sub-{subject}/eeg/*.edf"}])
@pytest.mark.parametrize(
    ("options", "classes", "rows"),
    [
        ({"target": "task"}, ("early", "late"), 48),
        ({"target": "Group", "window": 2}, ("a", "b"), 108),
        ({"target": "age", "task": "regression"}, (), 48),
        ({"target": "trial_type", "epoch": (0, 1)}, ("left", "right"), 192),
        ({"events": {"left": "L", "right": "R"}, "epoch": (0, 1)}, ("L", "R"), 192),
        (
            {"target": "group", "events": {"left": "left"}, "epoch": (0, 0.2), "waveform": True},
            ("a", "b"),
            96,
        ),
    ],
)
def test_the_label_is_a_task_an_event_or_a_column_of_participants(root, pattern, options, classes, rows):
    data = recordings_dataset(root, pattern | options)
    assert (data.classes, data.rows, data.group.levels) == (classes, rows, 6)


def test_a_response_that_band_power_cannot_see_is_found_in_the_waveform(root):
    audit = foldwise.audit(root, **TRIALS)
    assert audit["no-signal"].outcome == "ok" and "band power showed no signal" in audit["no-signal"].message
    assert audit.honest_score > 0.9 and "O1 250 ms" in audit.data.features
    band_power = next(each for each in audit.alternatives if each.columns == ("waveform",))
    assert band_power.score.estimate < 0.6
    assert not any("frontal" in note for note in audit.notes)


def test_no_signal_is_said_only_after_the_waveform_was_tried(tmp_path):
    audit = foldwise.audit(experiment(tmp_path, []), models=RidgeClassifier(), **TRIALS)
    assert audit["no-signal"].outcome == "problem" and "With the waveform" in audit["no-signal"].message
    assert "O1 alpha" in audit.data.features


def test_a_score_that_frontal_channels_carry_gets_a_warning(tmp_path, capsys):
    options = "--target trial_type --epoch 0 0.5 --waveform --baseline -0.3 0 --jobs 1"
    model = "sklearn.linear_model:RidgeClassifier"
    assert main(["audit", str(experiment(tmp_path, ["Fp1"])), *options.split(), "--model", model]) == 0
    report = " ".join(capsys.readouterr().out.split())
    assert "Warning: the frontal channels ('Fp1') carry the score" in report
    assert "without the frontal channels" in report


def moabb_trials():
    random = np.random.default_rng(0)
    y = np.tile(["left_hand", "right_hand"], 48)
    X = random.normal(0, 10, (96, 3, 129))
    X[y == "left_hand", 0] *= 1.5
    metadata = pd.DataFrame(
        {"subject": 1 + np.arange(96) // 16, "session": "0train", "run": np.arange(96) // 8 % 2}
    )
    return X, y, metadata


def test_a_moabb_triple_is_audited_by_subject():
    audit = foldwise.audit(moabb_trials(), n_jobs=1)
    assert (audit.data.group.name, audit.data.classes) == ("subject", ("left_hand", "right_hand"))
    assert audit.honest_score > 0.85


def test_a_users_model_gets_moabbs_array_as_it_is_and_epochs_keep_their_bands():
    X, y, metadata = moabb_trials()
    model = make_pipeline(Vectorizer(), RidgeClassifier())
    np.testing.assert_allclose(triple_dataset((X, y, metadata), {"models": model}).given, X)
    epochs = mne.EpochsArray(X * 1e-6, mne.create_info(list(CHANNELS), 128, "eeg"), verbose="error")
    assert "Cz alpha" in triple_dataset((epochs, y, metadata), {}).features
    assert epochs.metadata is None


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda X, y, metadata: (X, y), {}, "must be"),
        (lambda X, y, metadata: (X, y[1:], metadata), {}, "y has 95"),
        (lambda X, y, metadata: (X[:, 0], y, metadata), {}, "trials by channels"),
        (lambda *triple: triple, {"notch": 50}, "no sampling rate"),
    ],
)
def test_a_triple_that_cannot_be_used_is_explained(change, options, cause):
    with pytest.raises(foldwise.FoldwiseError, match=cause):
        foldwise.audit(change(*moabb_trials()), **options)
