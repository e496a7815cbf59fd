import mne
import numpy as np
import pytest

from foldwise.inputs.recipe import Recipe
from foldwise.inputs.recordings import epochs_features, recording_features
from inputs.eeg_files import as_raw, noise, write

EVENTS = [(2, 0, "1"), (5, 0, "2"), (8, 0, "1")]


def waveform(folder, **settings):
    recipe = Recipe(events={"1": "a", "2": "b"}, waveform=True, bands={}, **settings)
    return recording_features(folder, "{subject}.fif", recipe).waveform


@pytest.mark.parametrize(
    ("epoch", "baseline", "used"),
    [((-0.3, 0.8), None, (-0.3, 0)), ((0, 0.8), None, (-0.2, 0)), ((0, 0.8), (-1, -0.5), (-1, -0.5))],
)
def test_bins_are_the_means_of_mnes_corrected_epochs(tmp_path, epoch, baseline, used):
    write(tmp_path / "s1.fif", signal := noise(rate=200) + 300, rate=200, events=EVENTS)
    raw = as_raw(signal, rate=200, events=EVENTS)
    theirs = mne.Epochs(raw, None, None, -1, 0.795, (used[0], used[1] - 0.005), preload=True, verbose="error")
    expected = theirs.get_data(tmin=0, units="uV").reshape(3, 3, 16, 10).mean(axis=-1).reshape(3, -1)
    ours = waveform(tmp_path, epoch=epoch, baseline=baseline)
    np.testing.assert_allclose(ours, expected, atol=1e-3)
    assert list(ours.columns[:17:8]) == ["Fp1 0 ms", "Fp1 400 ms", "Cz 0 ms"]
    in_memory = epochs_features(theirs, Recipe(waveform=True, baseline=(-1, 0))).waveform
    np.testing.assert_allclose(in_memory, waveform(tmp_path, epoch=(-1, 0.8)), atol=1e-3)


def test_sampling_rates_may_differ(tmp_path):
    for rate in (250, 512):
        wave = np.tile(10 * np.sin(np.arange(12 * rate) / rate * 5), (3, 1))
        write(tmp_path / f"s{rate}.fif", wave, rate=rate, events=EVENTS)
    both = waveform(tmp_path, epoch=(0, 2)).to_numpy()
    assert both.shape == (6, 3 * 20)
    np.testing.assert_allclose(both[:3], both[3:], atol=0.2)


def test_a_baseline_never_reaches_across_a_break(tmp_path):
    signal = noise()
    write(tmp_path / "s1.fif", signal, events=[*EVENTS, (4.875, 0, "boundary")])
    signal[:, 624:] += 5000
    write(tmp_path / "s2.fif", signal, events=[*EVENTS, (4.875, 0, "boundary")])
    both = waveform(tmp_path, epoch=(0, 1)).to_numpy()
    np.testing.assert_allclose(both[:3], both[3:], atol=1e-2)
