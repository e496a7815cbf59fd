"""The EEG post's features as MNE's tutorials would compute them."""

from pathlib import Path
from typing import Any

import mne
import mne_bids
import numpy as np

from eeg_data import EEGMAT, IMAGERY
from foldwise.inputs.downloads import fetch
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.stored import Dataset


def paths_of(dataset: Dataset) -> list[Path]:
    folder = fetch(dataset.release, dataset.checksums())
    return [folder / name for name in dataset.checksums()]


def band_power(epochs: Any, recipe: Recipe, n_jobs: int) -> Any:
    samples = round(recipe.segment * epochs.info["sfreq"])
    highest = max(high for _, high in recipe.bands.values())
    spectrum = epochs.compute_psd(
        "welch", fmax=highest, n_fft=samples, n_overlap=samples // 2, window="hann", n_jobs=n_jobs
    )
    density, hertz = spectrum.get_data(return_freqs=True)
    bands = [density[..., (low <= hertz) & (hertz < high)].mean(-1) for low, high in recipe.bands.values()]
    return np.log10(np.stack(bands, axis=-1) * 1e12).reshape(len(density), -1)


def window_power(paths: list[Path], n_jobs: int) -> list[Any]:
    """For each file."""
    raws = (mne.io.read_raw_edf(path, infer_types=True, preload=True).pick("eeg") for path in paths)
    epochs = (mne.make_fixed_length_epochs(raw, EEGMAT.recipe.window, preload=True) for raw in raws)
    return [band_power(each, EEGMAT.recipe, n_jobs) for each in epochs]


def bids_power(root: Path, n_jobs: int) -> Any:
    paths = sorted(mne_bids.find_matching_paths(root, extensions=".edf"), key=str)
    raws = (mne_bids.read_raw_bids(path, {"infer_types": True}).load_data().pick("eeg") for path in paths)
    epochs = (mne.make_fixed_length_epochs(raw, EEGMAT.recipe.window, preload=True) for raw in raws)
    return np.vstack([band_power(each, EEGMAT.recipe, n_jobs) for each in epochs])


def imagery_epochs(paths: list[Path]) -> list[Any]:
    """For each file. Left is 0 and right is 1."""
    recipe, epochs = IMAGERY.recipe, []
    assert recipe.band_pass and recipe.epoch
    for path in paths:
        raw = mne.io.read_raw_edf(path, preload=True).notch_filter(recipe.notch).filter(*recipe.band_pass)
        events, _ = mne.events_from_annotations(raw, {"T1": 0, "T2": 1})
        start, end = recipe.epoch[0], recipe.epoch[1] - 1 / raw.info["sfreq"]
        epochs.append(mne.Epochs(raw, events, None, start, end, baseline=None, preload=True))
    return epochs
