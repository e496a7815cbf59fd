"""BIDS folders, with and without a pattern."""

import json
import shutil

import mne
import mne_bids
import numpy as np
import pytest

from foldwise.errors import FoldwiseError
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.recordings import recording_features
from inputs.eeg_files import CHANNELS, as_raw, noise, reasons, write

PATTERNS = [None, "sub-{subject}/eeg/*_eeg.edf", "**/*_eeg.edf"]


@pytest.fixture
def root(tmp_path):
    for subject in "12":
        for task in ("open", "closed"):
            write(tmp_path / f"sub-{subject}/eeg/sub-{subject}_task-{task}_eeg.edf")
    return tmp_path


def by_task(root, pattern=None, **settings):
    return recording_features(root, pattern, Recipe(window=4, **settings), labels="task")


def test_a_data_set_that_mne_bids_wrote_gives_its_entities_events_and_bad_channels(tmp_path):
    raw = as_raw(noise(), events=[(1, 0, "go"), (4, 0, "stop"), (7, 0, "go"), (7.5, 1, "BAD_blink")])
    raw.info["bads"] = ["Cz"]
    place = mne_bids.BIDSPath(subject="01", session="a", task="x", run="02", root=tmp_path)
    with mne.use_log_level("error"):
        mne_bids.write_raw_bids(raw, place, format="BrainVision", allow_preload=True)
    features = recording_features(tmp_path, None, Recipe(events={"go": "go", "stop": "stop"}, epoch=(0, 2)))
    rows = features.windows[["subject", "session", "task", "run", "label"]].values.tolist()
    assert rows == [["01", "a", "x", "02", "go"], ["01", "a", "x", "02", "stop"]]
    assert features.left_out_summary() == ["Channel Cz: marked as bad", "1 window: annotated as bad"]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_bad_spans_of_the_events_table_are_left_out(root, pattern):
    for path in root.rglob("*.edf"):
        table = "onset\tduration\ttrial_type\tvalue\n0\t5\tBAD_movement\t1\n9\t1\tfeedback\tbad\n"
        path.with_name(path.name.replace("eeg.edf", "events.tsv")).write_text(table)
    assert by_task(root, pattern).windows["onset"].tolist() == [8] * 4


@pytest.mark.parametrize("pattern", PATTERNS)
def test_sidecars_are_inherited_and_the_nearest_wins(root, pattern):
    (root / "task-open_events.tsv").write_text("onset\tduration\ttrial_type\n0\t8\tBAD_all\n")
    (root / "sub-2/sub-2_task-open_events.tsv").write_text("onset\tduration\ttrial_type\n5\t7\tBAD_own\n")
    (root / "sub-1/eeg/sub-1_task-closed_run-2_events.tsv").write_text(
        "onset\tduration\ttrial_type\n0\t8\tBAD\n"
    )
    (root / "channels.tsv").write_text("name\ttype\nFp1\tVEOG\n")
    features = by_task(root, pattern)
    onsets = features.windows.groupby(["subject", "label"])["onset"].agg(list).to_dict()
    assert onsets == {
        ("1", "closed"): [0, 4, 8],
        ("1", "open"): [8],
        ("2", "closed"): [0, 4, 8],
        ("2", "open"): [0],
    }
    assert features.channels == ("Cz", "O1")


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig", "utf-16"])
def test_a_channels_table_in_any_usual_encoding_gives_the_unit_that_a_header_lacks(root, encoding):
    expected = by_task(root).power
    write(root / "sub-1/eeg/sub-1_task-open_eeg.edf", unit="")
    table = "name\ttype\tunits\n" + "".join(f"{name}\tEEG\tµV\n" for name in CHANNELS)
    (root / "sub-1/eeg/sub-1_task-open_channels.tsv").write_bytes(table.encode(encoding))
    np.testing.assert_allclose(by_task(root).power, expected)


def test_no_recording_counts_twice(root):
    shutil.copytree(root / "sub-1", root / "derivatives/clean/sub-1")
    write(root / "sub-1/eeg/sub-1_task-open_eeg.set")
    assert len(by_task(root).windows) == len(by_task(root, "**/*_eeg.edf").windows) == 12
    assert reasons(by_task(root), "file") == {
        ("sub-1/eeg/sub-1_task-open_eeg.set", "the same recording in another format")
    }


def test_no_window_spans_epochs_that_are_stored_end_to_end(root):
    (root / "task-open_eeg.json").write_text(json.dumps({"RecordingType": "epoched", "EpochLength": 6}))
    assert reasons(by_task(root), "window") == {("4 s", "across a break in the recording")}


def test_any_column_of_the_events_can_give_the_labels(root):
    (root / "events.tsv").write_text(
        "onset\tduration\ttrial_type\thand\n1\t0\tleft\tright\n5\t0\tleft\tn/a\n"
    )
    recipe = Recipe(events={"right": "right"}, event_column="hand", epoch=(0, 2))
    assert recording_features(root, None, recipe).windows["onset"].tolist() == [1] * 4


@pytest.mark.parametrize("table", ["onset,duration\n1,2\n", "onset\tduration\n1\n2\t3\n", "onset\nabout 3\n"])
def test_a_broken_sidecar_is_named_and_the_recording_is_not_blamed(root, table):
    (root / "sub-1/eeg/sub-1_task-open_events.tsv").write_text(table)
    with pytest.raises(
        FoldwiseError, match=r"sub-1_task-open_events\.tsv' ?(has no column|is not a table|, line 2)"
    ):
        by_task(root)


def test_a_channel_that_the_table_spells_otherwise_is_known_by_its_place(root):
    (root / "channels.tsv").write_text("Name\tStatus\nFp1\tgood\nVertex\tbad\nO1\tgood\n")
    assert by_task(root).channels == ("Fp1", "O1")
