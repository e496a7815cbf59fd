"""The numbers: against SciPy, MNE and arithmetic."""

import mne
import numpy as np
import pandas as pd
import pytest
import scipy.signal
from hypothesis import given, settings
from hypothesis import strategies as st
from pyriemann.spatialfilters import CSP
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline

from foldwise.errors import FoldwiseError
from foldwise.inputs.recipe import BANDS, Recipe
from foldwise.inputs.recordings import epochs_features, recording_features
from foldwise.inputs.recordings.spectra import welch
from inputs.eeg_files import as_raw, noise, write

mne.set_log_level("error")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(3, 130), st.integers(0, 200), st.integers(1, 70), st.floats(-1e3, 1e3))
def test_welch_equals_scipy(samples, extra, bins, offset):
    microvolts = noise(samples, samples + extra, rate=1) + offset
    bins = min(bins, samples // 2 + 1)
    expected = scipy.signal.welch(microvolts, 100, nperseg=samples)[1][:, :bins]
    np.testing.assert_allclose(welch(microvolts * 1e-6, 100, samples, bins), expected, rtol=1e-7, atol=1e-9)


def test_filtered_band_power_equals_mne(tmp_path):
    path = write(tmp_path / "s1_a.edf", noise(seconds=20, rate=160), rate=160)
    recipe = Recipe(window=5, notch=50, band_pass=(1, 48))
    features = recording_features(tmp_path, "{subject}_{label}.edf", recipe)
    raw = mne.io.read_raw(path, preload=True).notch_filter(50).filter(1, 48)
    spectrum = mne.make_fixed_length_epochs(raw, 5).compute_psd(
        "welch", n_fft=320, n_overlap=160, window="hann"
    )
    density, hertz = spectrum.get_data(return_freqs=True)
    bands = [density[..., (low <= hertz) & (hertz < high)].mean(-1) for low, high in BANDS.values()]
    np.testing.assert_allclose(features.power, np.log10(np.stack(bands, -1) * 1e12).reshape(4, -1), atol=1e-9)
    assert list(features.power.columns[4:6]) == ["Fp1 gamma", "Cz delta"]


def test_sampling_rates_give_the_same_seconds_and_hertz(tmp_path):
    for rate in (100, 256, 500):
        time = np.arange(12 * rate) / rate
        write(tmp_path / f"s{rate}_a.edf", 20 * np.sin(2 * np.pi * 10 * time)[None], ["Cz"], rate)
    features = recording_features(tmp_path, "{subject}_{label}.edf", Recipe(window=4))
    assert features.sampling_rates == (100, 256, 500)
    assert features.windows["onset"].tolist() == [0, 4, 8] * 3
    # A sine of amplitude 20 has power 200, here spread over the 5 Hz of the alpha band.
    np.testing.assert_allclose(10 ** features.power["Cz alpha"], 200 / 5, rtol=1e-3)


def test_the_spectrum_shows_what_each_filter_removes(tmp_path):
    hum = 50 * np.sin(2 * np.pi * 50 * np.arange(40 * 200) / 200)
    write(tmp_path / "s1_a.edf", noise(seconds=40, rate=200) + hum, rate=200)
    recipe = Recipe(window=10, notch=50, band_pass=(1, 45), spectrum_resolution=0.25)
    spectrum = recording_features(tmp_path, "{subject}_{label}.edf", recipe).spectrum.set_index("hz")
    assert spectrum["unfiltered"].idxmax() == 50
    assert spectrum.at[50, "notched"] < spectrum.at[50, "unfiltered"] - 20
    assert spectrum.at[80, "filtered"] < spectrum.at[80, "notched"] - 20
    assert np.ptp(spectrum.loc[20]) < 0.1


def epochs_of(raw, **options):
    events = np.array([[128 * i, 0, 1 + i % 2] for i in range(raw.n_times // 128)])
    metadata = pd.DataFrame({"subject": [f"s{i // 4}" for i in range(len(events))]})
    names = {"left": 1, "right": 2}
    return mne.Epochs(raw, events, names, 0, 127 / 128, baseline=None, metadata=metadata, **options)


def test_epochs_and_files_give_the_same_features(tmp_path):
    path = write(tmp_path / "s1_a.edf")
    from_file = recording_features(tmp_path, "{subject}_{label}.edf", Recipe(window=1))
    from_epochs = epochs_features(epochs_of(mne.io.read_raw(path)))
    pd.testing.assert_frame_equal(from_epochs.power, from_file.power)
    assert from_epochs.windows["label"].tolist() == ["left", "right"] * 6


def test_epochs_keep_their_metadata_through_rejection_and_are_not_changed():
    microvolts = noise()
    microvolts[0, 5 * 128 + 60] = 2000
    epochs = epochs_of(as_raw(microvolts), preload=True)
    before = epochs.get_data(copy=True)
    windows = epochs_features(epochs, Recipe(reject=300, band_pass=(None, 45))).windows
    assert windows["epoch"].tolist() == [0, 1, 2, 3, 4, 6, 7, 8, 9, 10, 11]
    assert windows["subject"].tolist() == [f"s{i // 4}" for i in windows["epoch"]]
    np.testing.assert_array_equal(epochs.get_data(), before)


def test_csp_on_covariances_decides_as_mne_does_on_epochs():
    microvolts = np.random.default_rng(0).normal(size=(6, 6)) @ noise(seconds=40, channels=6)
    epochs = epochs_of(as_raw(microvolts, "abcdef"), preload=True)
    covariances, y = epochs_features(epochs, Recipe(covariances=True)).covariances, epochs.events[:, 2]
    decisions = [
        make_pipeline(csp, LinearDiscriminantAnalysis()).fit(X[:30], y[:30]).decision_function(X[30:])
        for csp, X in ((CSP(4), covariances), (mne.decoding.CSP(4), epochs.get_data()))
    ]
    np.testing.assert_allclose(*decisions, atol=1e-6)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"window": 0}, "above zero"),
        ({"reject": float("nan")}, "above zero"),
        ({"window": 1, "events": {"a": "b"}, "epoch": (0, 1)}, "Choose one"),
        ({"window": 2, "waveform": True}, "needs events"),
        ({"baseline": (-1, 0)}, "only to the waveform"),
        ({"events": {"a": "b"}, "epoch": (1, 0)}, "later end"),
        ({"bands": {}}, "no bands"),
        ({"bands": {"alpha": (13, 8)}}, "band 'alpha' runs from 13 to 8"),
        ({"band_pass": (40, 1)}, "filter runs from 40 to 1"),
        ({"unit": "uv"}, "Did you mean 'uV'"),
    ],
)
def test_a_senseless_recipe_is_refused(settings, message):
    with pytest.raises(FoldwiseError, match=message):
        Recipe(**settings)
