"""Files with the quirks that amplifiers, exporters and renaming give them."""

import struct

import edfio
import eeglabio.raw
import mne
import numpy as np
import pytest
import scipy.io

from foldwise.errors import FoldwiseError
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.recordings import recording_features
from inputs.eeg_files import CHANNELS, as_raw, noise, reasons, write

SIDES = {"1": "left", "2": "right"}


def read(folder, suffix="edf", **settings):
    return recording_features(folder, f"{{subject}}_{{label}}.{suffix}", Recipe(**{"window": 4} | settings))


def assert_as_plain(features, tmp_path, signal=None, **settings):
    write(tmp_path / "plain/s1_a.fif", signal)
    np.testing.assert_allclose(features.power, read(tmp_path / "plain", "fif", **settings).power, atol=2e-3)


def with_fdt(path, signal):
    """EEGLAB's pair of files, as it saves them by default."""
    fields = scipy.io.loadmat(write(path, signal))
    fields["data"].astype("<f4").T.tofile(path.with_suffix(".fdt"))
    kept = {name: value for name, value in fields.items() if not name.startswith("__")}
    scipy.io.savemat(path, kept | dict.fromkeys(["data", "datfile"], f"{path.stem}.fdt"))


def saved_as(folder, old, new, suffix, signal=None):
    """A recording whose files were all renamed after it was made."""
    (with_fdt if suffix == "set" else write)(folder / "first" / f"{old}.{suffix}", signal)
    for path in (folder / "first").iterdir():
        path.rename(folder / f"{new}{path.suffix}")


@pytest.mark.parametrize("suffix", ["vhdr", "set"])
def test_renamed_files_are_read_from_those_beside_the_header(tmp_path, suffix):
    saved_as(tmp_path, "rec001", "s1_a", suffix)
    assert_as_plain(read(tmp_path, suffix), tmp_path)


def test_renamed_markers_are_found_too(tmp_path):
    write(tmp_path / "first/old.vhdr", events=[(1, 0, "1"), (4, 0, "2")])
    for path in (tmp_path / "first").iterdir():
        path.rename(tmp_path / f"s1{path.suffix}")
    features = recording_features(tmp_path, "{subject}.vhdr", Recipe(events=SIDES, epoch=(0, 2)))
    assert features.windows["label"].tolist() == ["left", "right"]


@pytest.mark.parametrize("suffix", ["vhdr", "set"])
def test_a_header_that_points_at_another_recording_is_refused(tmp_path, suffix):
    saved_as(tmp_path, "s1_closed", "s1_open", suffix, noise(1))
    saved_as(tmp_path, "s1_open", "s1_closed", suffix, noise(2))
    with pytest.raises(FoldwiseError, match=rf"s1_\w+\.{suffix}' points at another recording"):
        read(tmp_path, suffix)


@pytest.mark.parametrize(("suffix", "data"), [("vhdr", "eeg"), ("set", "fdt")])
def test_a_missing_or_short_data_file_and_a_pattern_for_it_are_explained(tmp_path, suffix, data):
    saved_as(tmp_path, "s1_a", "s1_a", suffix)
    with pytest.raises(FoldwiseError, match=rf"Point the pattern at the \.{suffix}"):
        read(tmp_path, data)
    (path := tmp_path / f"s1_a.{data}").write_bytes(path.read_bytes()[:-5])
    with pytest.raises(FoldwiseError, match=rf"s1_a\.{data}' is truncated"):
        read(tmp_path, suffix)
    path.unlink()
    with pytest.raises(FoldwiseError, match=rf"s1_a\.{data}.*(missing|not found)"):
        read(tmp_path, suffix)


def test_a_link_whose_content_was_never_fetched_is_explained(tmp_path):
    (tmp_path / "s1_a.edf").symlink_to(tmp_path / "annex/absent")
    with pytest.raises(FoldwiseError, match="datalad get"):
        read(tmp_path)


@pytest.mark.parametrize(
    "unit", [b"uV\0\0\0\0\0\0", b"uV\0junk\0", "µV".encode(), "μV".encode(), b"\xb5V", b"microV"]
)
def test_every_spelling_of_microvolts_is_microvolts(tmp_path, unit):
    path = write(tmp_path / "s1_a.edf")
    path.write_bytes(path.read_bytes().replace(b"uV      ", unit.ljust(8)))
    assert_as_plain(read(tmp_path, reject=200), tmp_path)


def test_a_copy_of_a_channel_is_named_and_costs_no_other_file_that_channel(tmp_path):
    write(tmp_path / "s1_a.edf", noise()[[0, 1, 2, 1]], [*CHANNELS, "Cz"])
    write(tmp_path / "s2_a.edf")
    features = read(tmp_path)
    assert features.channels == CHANNELS
    assert features.left_out_summary() == ["Channel Cz: repeated in a recording; only its first copy is used"]
    np.testing.assert_allclose(features.power[:3], features.power[3:])


def test_a_copy_is_recognised_though_its_sums_round_differently(tmp_path):
    names = ["Fz", "Cz", "Pz", "Oz"]
    for seed in range(4):
        write(tmp_path / f"s{seed}_a.edf", noise(seed, 40, channels=4)[[0, 1, 2, 3, 1]], [*names, "Cz"])
    assert read(tmp_path).channels == tuple(names)


def test_different_signals_under_one_name_are_not_guessed_between(tmp_path):
    write(tmp_path / "s1_a.edf", names=[*CHANNELS, "Cz"])
    alone = read(tmp_path)
    assert len(alone.channels) == 4 and "named 'Cz'" in alone.notes[0]
    write(tmp_path / "s2_a.edf")
    assert read(tmp_path).left_out_summary() == [
        "Channel Cz: two different signals in a recording have this name"
    ]


def test_a_file_of_annotations_alone_is_left_out_by_name(tmp_path):
    write(tmp_path / "s1_a.edf")
    edfio.Edf([], annotations=[edfio.EdfAnnotation(0, 30, "stage W")]).write(tmp_path / "s1_hypnogram.edf")
    assert reasons(read(tmp_path), "file") == {("s1_hypnogram.edf", "it holds only annotations")}


def test_biosemi_events_lose_the_inputs_that_are_always_on(tmp_path):
    status = np.full(12 * 128, 0xFF00 + (1 << 20), float)
    status[256:260] += 1
    status[640:644] += 2
    signals = [
        edfio.BdfSignal(each, 128, label=name, physical_dimension="uV")
        for name, each in zip(CHANNELS, noise(), strict=True)
    ]
    signals.append(edfio.BdfSignal(status, 128, label="Status", physical_range=(-8388608, 8388607)))
    edfio.Bdf(signals).write(tmp_path / "s1.bdf")
    for events in (SIDES, {"65281": "left", "65282": "right"}):
        features = recording_features(tmp_path, "{subject}.bdf", Recipe(events=events, epoch=(0, 2)))
        assert features.windows[["label", "onset"]].values.tolist() == [["left", 2], ["right", 5]]
    with pytest.raises(FoldwiseError, match="Choose from '1', '2'"):
        recording_features(tmp_path, "{subject}.bdf", Recipe(events={"go": "go"}, epoch=(0, 2)))


def test_a_class_that_is_wholly_annotated_as_bad_names_the_annotations(tmp_path):
    write(tmp_path / "s1_open.edf")
    write(tmp_path / "s1_closed.edf", events=[(0, 12, "BAD_movement")])
    with pytest.raises(
        FoldwiseError, match=r"No window of 'closed'.*3 windows: annotated as bad.*'BAD_movement'"
    ):
        read(tmp_path)
    write(tmp_path / "s1_drowsy.edf")
    assert "'closed'" in read(tmp_path).notes[0]


def test_a_neuroscan_file_that_hides_its_sample_size_is_read_once_told(tmp_path):
    header, samples = bytearray(900 + 75 * 3), np.rint(noise().T * 100).astype("<i4").tobytes()
    header[:11] = b"Version 3.0"
    struct.pack_into("<H4xH", header, 370, 3, 128)
    struct.pack_into("<i", header, 886, len(header) + len(samples))
    for index, name in enumerate(CHANNELS):
        struct.pack_into(
            "<10s9xff32xf8xf", header, 900 + 75 * index, name.encode(), index, index**2, 204.8, 0.01
        )
    (tmp_path / "s1_a.cnt").write_bytes(header + samples + struct.pack("<Bll", 2, 0, 0))
    with pytest.raises(FoldwiseError, match=r"s1_a\.cnt' does not say.*--data-format"):
        read(tmp_path, "cnt")
    assert_as_plain(read(tmp_path, "cnt", data_format="int32"), tmp_path)


def test_eeglab_in_hdf5(tmp_path):
    eeglabio.raw.export_set(str(tmp_path / "s1_a.set"), noise() * 1e-6, 128, list(CHANNELS), fmt="v7.3")
    assert_as_plain(read(tmp_path, "set"), tmp_path)


def write_epochs(path, signal, start=-0.5):
    """Twelve seconds as six epochs, left and right in turn."""
    events = np.column_stack(
        [np.arange(6) * 256 - round(start * 128), np.zeros(6, int), 1 + np.arange(6) % 2]
    )
    epochs = mne.Epochs(
        as_raw(signal),
        events,
        {"go/1": 1, "go/2": 2},
        start,
        start + 255 / 128,
        None,
        preload=True,
        verbose="error",
    )
    (epochs.save if path.suffix == ".fif" else epochs.export)(path, verbose="error")


@pytest.mark.parametrize("suffix", ["fif", "set"])
@pytest.mark.parametrize(("window", "seconds"), [(None, 2), (4, 2), (1, 1)])
def test_stored_epochs_are_windows_or_are_cut_into_shorter_ones(tmp_path, suffix, window, seconds):
    write_epochs(tmp_path / f"s1_a.{suffix}", noise())
    assert_as_plain(read(tmp_path, suffix, window=window), tmp_path, window=seconds)


@pytest.mark.parametrize("suffix", ["fif", "set"])
def test_stored_epochs_give_the_trials_of_the_continuous_file(tmp_path, suffix):
    write_epochs(tmp_path / f"s1.{suffix}", noise())
    write(tmp_path / "whole/s1.fif", events=[(0.5 + 2 * n, 0, str(1 + n % 2)) for n in range(6)])
    recipe = Recipe(events=SIDES, epoch=(-0.25, 1), waveform=True)
    cut, whole = (
        recording_features(tmp_path, f"{{subject}}.{suffix}", recipe),
        recording_features(tmp_path / "whole", "{subject}.fif", recipe),
    )
    assert cut.windows["label"].tolist() == ["left", "right"] * 3
    np.testing.assert_allclose(cut.waveform, whole.waveform, atol=1e-4)
    np.testing.assert_allclose(cut.power, whole.power, atol=1e-4)
    with pytest.raises(FoldwiseError, match=r"holds epochs from -0\.5 to 1\.5 s"):
        recording_features(tmp_path, f"{{subject}}.{suffix}", Recipe(events=SIDES, epoch=(0, 2)))


def test_no_filter_reaches_from_one_stored_epoch_into_the_next(tmp_path):
    signal = noise()
    write_epochs(tmp_path / "s1_a.fif", signal)
    signal[:, 256:] += 500
    write_epochs(tmp_path / "s2_a.fif", signal)
    power = read(tmp_path, "fif", band_pass=(4, 40)).power
    np.testing.assert_allclose(power.iloc[0], power.iloc[6], atol=1e-6)
    assert power.iloc[0]["Cz delta"] < read(tmp_path, "fif").power.iloc[0]["Cz delta"]


def test_an_eeglab_epoch_takes_the_label_of_its_event_at_zero(tmp_path):
    write_epochs(path := tmp_path / "s1.set", noise())
    fields = {name: value for name, value in scipy.io.loadmat(path).items() if not name.startswith("__")}
    # Each epoch also holds the next trial's event, which is of the other kind.
    kinds = [np.array([str(1 + n % 2), str(2 - n % 2)], dtype=object) for n in range(6)]
    rows = [(each, np.array([0.0, 1200.0], dtype=object)) for each in kinds]
    fields["epoch"] = np.array(rows, dtype=[("eventtype", object), ("eventlatency", object)])
    rows = [
        (kind, 65.0 + 256 * n + 150 * i, 0) for n, each in enumerate(kinds) for i, kind in enumerate(each)
    ]
    fields["event"] = np.array(rows, dtype=[("type", object), ("latency", object), ("duration", object)])
    scipy.io.savemat(path, fields)
    features = recording_features(tmp_path, "{subject}.set", Recipe(events=SIDES))
    assert features.windows["label"].tolist() == ["left", "right"] * 3


def test_epochs_and_windows_of_different_lengths_are_not_mixed(tmp_path):
    write_epochs(tmp_path / "s1_a.fif", noise())
    write(tmp_path / "s1_b.fif")
    with pytest.raises(FoldwiseError, match="windows that differ"):
        read(tmp_path, "fif")
