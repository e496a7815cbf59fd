"""Folders of recordings: formats, labels, channels and windows."""

import threading
import weakref

import numpy as np
import pandas as pd
import pytest

from foldwise.errors import FoldwiseError
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.recordings import measuring, recording_features
from inputs.eeg_files import CHANNELS, as_raw, noise, reasons, write

FORMATS = ["edf", "bdf", "vhdr", "fif", "set"]
TRIALS = Recipe(events={"1": "left", "2": "right"}, epoch=(-0.5, 1.5))


def windows_of(folder, suffix="edf", **settings):
    return recording_features(folder, f"{{subject}}_{{label}}.{suffix}", Recipe(**{"window": 4} | settings))


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_gives_the_same_trials(tmp_path, suffix):
    events = [(0, 0, "1"), (2, 0, "2"), (5, 0, "1"), (7, 0, "3"), (11, 0, "2")]
    write(tmp_path / f"s1.{suffix}", events=events)
    write(tmp_path / "expected/s1_a.fif", noise()[:, np.r_[192:448, 576:832]])
    features = recording_features(tmp_path, f"{{subject}}.{suffix}", TRIALS)
    assert features.windows[["label", "position", "onset"]].values.tolist() == [
        ["right", 0, 1.5],
        ["left", 1, 4.5],
    ]
    assert {onset for onset, _ in reasons(features, "window")} == {"-0.5 s", "10.5 s"}
    np.testing.assert_allclose(
        features.power, windows_of(tmp_path / "expected", "fif", window=2).power, atol=2e-3
    )


@pytest.mark.parametrize("source", ["trigger", "annotations"])
def test_events_are_placed_right_in_a_cropped_file(tmp_path, source):
    trigger = np.zeros((1, 12 * 128))
    trigger[0, 256:260], trigger[0, 640:644] = (1e6, 2e6) if source == "trigger" else (0, 0)
    events = [(2, 0, "1"), (5, 0, "2")] if source == "annotations" else ()
    raw = as_raw(np.vstack([noise(), trigger]), [*CHANNELS, "STI"], 128, events, ["eeg"] * 3 + ["stim"], 999)
    raw.save(tmp_path / "s1_raw.fif", verbose="error")
    features = recording_features(tmp_path, "{subject}_raw.fif", TRIALS)
    assert features.windows[["label", "onset"]].values.tolist() == [["left", 1.5], ["right", 4.5]]


def test_bids_sidecars_give_events_and_bad_channels(tmp_path):
    folder = write(tmp_path / "sub-01/ses-a/eeg/sub-01_ses-a_task-x_eeg.edf").parent
    (folder / "sub-01_ses-a_task-x_events.tsv").write_text("onset\ttrial_type\n2\tgo\nn/a\tgo\n6\tstop\n")
    (folder / "sub-01_ses-a_task-x_channels.tsv").write_text(
        "name\ttype\tstatus\nFp1\tEOG\tgood\nCz\tEEG\tbad\n"
    )
    pattern = "sub-{subject}/ses-{session}/eeg/sub-{subject}_ses-{session}_task-{task}_eeg.edf"
    features = recording_features(
        tmp_path, pattern, Recipe(events={"go": "go", "stop": "stop"}, epoch=(0, 2))
    )
    rows = features.windows[["subject", "session", "task", "label"]].values.tolist()
    assert rows == [["01", "a", "x", "go"], ["01", "a", "x", "stop"]]
    assert reasons(features, "channel") == {("Fp1", "not EEG"), ("Cz", "marked as bad")}


def test_labels_come_from_a_mapping_and_subjects_without_one_are_listed(tmp_path):
    for subject in "1234":
        write(tmp_path / f"sub-{subject}.edf")
    labels = {"sub-1": "patient", "002": "control", "sub-3": float("nan")}
    features = recording_features(tmp_path, "sub-{subject}.edf", Recipe(window=12), labels=labels)
    assert features.windows["label"].tolist() == ["patient", "control"]
    assert features.left_out_summary() == ["2 files: the subject has no label"]
    with pytest.raises(FoldwiseError, match="No subject has a label"):
        recording_features(tmp_path, "sub-{subject}.edf", Recipe(window=12), labels={"x": "patient"})


@pytest.mark.parametrize("name", ["ECG ECG", "ECG", "EEG EKG1-REF", "EOG left", "HEOG", "EMG chin", "EXG1"])
def test_heart_eye_and_muscle_channels_are_no_features(tmp_path, name):
    write(tmp_path / "s1_a.edf", names=[*CHANNELS, name])
    features = windows_of(tmp_path)
    assert features.channels == CHANNELS
    assert [reason for _, reason in reasons(features, "channel")] == ["not EEG"]


def test_channels_are_aligned_by_name_and_the_rest_listed(tmp_path):
    signal = noise(channels=4)
    write(tmp_path / "s1_a.edf", signal, ["EEG Fp1", "EEG Cz", "EEG O1", "EEG Pz"])
    write(tmp_path / "s2_a.edf", signal[[2, 0, 1]], ["O1..", "Fp1.", "Cz.."])
    write(tmp_path / "s3_a.edf", signal[[1, 3, 2, 0]], ["CZ-REF", "T7", "O1", "FP1"])
    features = windows_of(tmp_path, covariances=True)
    assert features.channels == CHANNELS
    for values in (features.power.to_numpy(), features.covariances):
        np.testing.assert_allclose(values[3:], np.concatenate([values[:3]] * 2))
    assert features.left_out_summary() == ["Channels T7, Pz: missing from a recording"]


def test_named_channels_come_in_the_order_asked(tmp_path):
    write(tmp_path / "s1_a.edf")
    features = windows_of(tmp_path, channels=("o1", "Fp1"), power_channels=1)
    assert features.channels == ("O1", "Fp1")
    pd.testing.assert_frame_equal(features.power, windows_of(tmp_path).power.filter(like="O1"))


def test_flat_channels_windows_and_files_are_left_out_even_when_filtered(tmp_path):
    dead, dropout = noise(1), noise(2)
    dead[1], dropout[0, 512:1024] = 7, 7
    for name, signal in {"s1": dead, "s2": dropout, "s3": np.zeros_like(dead)}.items():
        write(tmp_path / f"{name}_a.edf", signal)
    features = windows_of(tmp_path, band_pass=(1, 45))
    assert reasons(features, "channel") == {("Cz", "flat in a recording")}
    assert reasons(features, "window") == {("4 s", "a channel is flat")}
    assert reasons(features, "file") == {("s3_a.edf", "every channel is flat")}
    assert features.windows["position"].tolist() == [0, 1, 2, 0, 1]


@pytest.mark.parametrize("settings", [{}, {"band_pass": (1, 45)}, {"notch": 50}])
def test_large_missing_and_annotated_windows_are_left_out(tmp_path, settings):
    signal = noise(seconds=20)
    signal[0, 100], signal[1, 700] = 900, np.nan
    write(tmp_path / "s1_a.fif", signal, events=[(9, 1, "BAD_blink")])
    features = windows_of(tmp_path, "fif", reject=200, **settings)
    assert features.windows["onset"].tolist() == [12, 16]
    assert reasons(features, "window") == {
        ("0 s", "a channel spans more than 200 µV"),
        ("4 s", "missing or infinite values"),
        ("8 s", "annotated as bad"),
    }


def test_no_window_or_filter_spans_a_break(tmp_path):
    signal = noise(seconds=16)
    write(tmp_path / "s1_a.fif", signal, events=[(6, 0, "boundary")])
    signal[:, 6 * 128 :] += 5000
    write(tmp_path / "s2_a.fif", signal, events=[(6, 0, "boundary")])
    features = windows_of(tmp_path, "fif", window=2.5, band_pass=(1, 45))
    assert ("5 s", "across a break in the recording") in reasons(features, "window")
    np.testing.assert_allclose(features.power[:2], features.power[5:7], atol=1e-9)


def test_padding_at_the_end_is_measured(tmp_path):
    signal = noise()
    signal[:, -65:] = 0
    write(tmp_path / "s1_a.edf", signal)
    assert windows_of(tmp_path).windows["padding"].tolist() == [0, 0, 0.5]


def test_each_worker_holds_one_recording_and_their_number_changes_nothing(tmp_path, monkeypatch):
    for seed in range(8):
        write(tmp_path / f"s{seed}_a.edf", noise(seed))
    read, last, still_held = measuring.read_recording, {}, []

    def watched(*arguments):
        still_held.append(last.get(threading.get_ident(), lambda: None)() is not None)
        recording = read(*arguments)
        last[threading.get_ident()] = weakref.ref(recording.volts)
        return recording

    monkeypatch.setattr(measuring, "read_recording", watched)
    one, two = (
        recording_features(tmp_path, "{subject}_{label}.edf", Recipe(window=4), n_jobs=n) for n in (1, 2)
    )
    assert still_held == [False] * 16
    pd.testing.assert_frame_equal(one.power, two.power, check_exact=True)


@pytest.mark.parametrize(
    ("pattern", "settings", "message"),
    [
        ("{label}.edf", {"window": 4}, "has no {subject}"),
        ("{subject}.edf", {"events": {"left": "a"}}, "both the events and the epoch"),
        ("{subject}.edf", {"window": 4}, "exactly one place"),
        ("{subject}_{label}.edf", {"events": {"T1": "a"}, "epoch": (0, 2)}, "exactly one place"),
        ("{subject}.edf", {"events": {"lift": "a"}, "epoch": (0, 2)}, "event 'lift'. Did you mean 'left'"),
        ("{subject}_{label}.edf", {"window": 60}, "No window is left.*not wholly inside"),
        ("{subject}_{label}.edf", {"window": 4, "reject": 1e-4}, "No window is left.*spans more"),
        ("{subject}_{label}.edf", {"window": 0.2}, "too coarse for the band 'delta'"),
        ("{subject}_{label}.edf", {"window": 4, "channels": ("Fp2",)}, "s1_a.edf' has no channel 'Fp2'"),
        ("{subject}_{label}.edf", {"window": 4, "bands": {"high": (60, 90)}}, "128 Hz.*band 'high'"),
        ("{subject}_{label}.edf", {"window": 4, "notch": 64}, "the notch reaches"),
        ("{subject}_{label}.edf", {"window": 4, "band_pass": (1, 64)}, "the filter reaches"),
    ],
)
def test_settings_that_the_files_cannot_meet_are_explained(tmp_path, pattern, settings, message):
    write(tmp_path / "s1_a.edf", events=[(1, 0, "left")])
    with pytest.raises(FoldwiseError, match=message):
        recording_features(tmp_path, pattern, Recipe(**settings))


def test_recordings_with_no_channel_in_common_are_refused(tmp_path):
    write(tmp_path / "s1_a.edf")
    write(tmp_path / "s2_a.edf", names=["E1", "E2"])
    with pytest.raises(FoldwiseError, match=r"s2_a\.edf' has no working channel in common"):
        windows_of(tmp_path)
