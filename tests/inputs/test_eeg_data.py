"""The committed features of the EEG post."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import eeg_data
from foldwise.inputs.downloads import data_folder


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    monkeypatch.setenv("FOLDWISE_MIRROR", "nowhere")


def test_committed_features_are_current_and_load_without_mne_or_pooch(tmp_path):
    code = "import sys, eeg_data as e; e.eegmat(); e.imagery(); print({'mne', 'pooch'} & {*sys.modules})"
    environment = os.environ | {
        "FOLDWISE_DATA": str(tmp_path),
        "PYTHONPATH": str(eeg_data.DATA.parent / "analysis"),
    }
    result = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("set()\n", "")
    assert sum(path.stat().st_size for path in eeg_data.DATA.iterdir()) < 5e6


def test_the_features_hold_the_published_experiments():
    eegmat, imagery = eeg_data.eegmat(), eeg_data.imagery()
    assert eegmat.windows["label"].value_counts().to_dict() == {"rest": 637, "arithmetic": 216}
    assert (eegmat.windows["subject"].nunique(), eegmat.power.shape[1]) == (36, 100)
    assert "Channel ECG: not EEG" in eegmat.left_out_summary()
    assert (imagery.power.shape, imagery.covariances.shape) == ((450, 128), (450, 64, 64))
    assert imagery.spectrum.set_index("hz").loc[45:, "unfiltered"].idxmax() == 60


@pytest.mark.parametrize("dataset", [eeg_data.EEGMAT, eeg_data.IMAGERY], ids=lambda each: each.stem.name)
def test_features_derived_again_equal_the_committed_ones(dataset):
    if not all((data_folder() / dataset.release / name).exists() for name in dataset.checksums()):
        pytest.skip(f"FOLDWISE_DATA does not hold the recordings of {dataset.release}")
    committed, derived = dataset.features(), dataset.features(raw=True)
    pd.testing.assert_frame_equal(derived.windows, committed.windows)
    pd.testing.assert_frame_equal(derived.power, committed.power, rtol=1e-6)
    assert derived.left_out == committed.left_out
    if dataset.recipe.covariances:
        np.testing.assert_allclose(derived.covariances, committed.covariances, rtol=1e-6, atol=1e-6)
        pd.testing.assert_frame_equal(derived.spectrum, committed.spectrum, rtol=1e-6)
