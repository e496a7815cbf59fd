"""Reduces one recording, or one set of epochs, to a few numbers for each window and channel."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foldwise.errors import FoldwiseError
from foldwise.inputs.features import Floats, LeftOut
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.recordings import spectra
from foldwise.inputs.recordings.channels import choose_channels
from foldwise.inputs.recordings.cutting import cut
from foldwise.inputs.recordings.reading import read_recording

# Windows are measured a few at a time, so that the work stays in the processor's cache.
_BATCH_VALUES = 2**16


@dataclass
class Measured:
    """Every usable channel and window; which to keep depends on the other recordings too.

    `recorded_span` is the peak-to-peak size before filtering, which would hide a flat stretch, and
    `span` the size after it. Both are in volts and shaped (windows, channels).
    """

    name: str
    rate: float
    channels: list[str]
    windows: pd.DataFrame
    left_out: list[LeftOut]
    recorded_span: Floats
    events_seen: set[str] = field(default_factory=set)
    span: Floats = field(init=False)
    power: Floats = field(init=False)
    covariances: Floats = field(init=False)
    spectra: list[Floats] = field(default_factory=list)


def measure_file(folder: Path, name: str, recipe: Recipe) -> Measured:
    recording = read_recording(folder, name, recipe)
    volts, rate = recording.volts, float(recording.raw.info["sfreq"])
    spectra.check_rate(name, rate, recipe)
    cuts = cut(recording, recipe)
    shape = (len(cuts.starts), len(volts))
    span = np.array([np.ptp(volts[:, at : at + cuts.samples], axis=-1) for at in cuts.starts]).reshape(shape)
    left_out = recording.left_out + cuts.left_out
    measured = Measured(name, rate, recording.channels, cuts.table, left_out, span, cuts.events_seen)
    if not cuts.starts:
        return measured

    def note_spectrum() -> None:
        if recipe.spectrum_resolution:
            samples = round(rate / recipe.spectrum_resolution)
            if samples > volts.shape[1]:
                raise FoldwiseError(f"'{name}' is too short for so fine a spectrum. Choose larger steps.")
            densities = [spectra.welch(some, rate, samples) for some in _batches(list(volts))]
            measured.spectra.append(np.concatenate(densities))

    edges = {0, *cuts.breaks, volts.shape[1]}
    if recipe.notch or recipe.band_pass:
        # Filtering across one missing sample would spread it over the whole channel.
        edges.update((np.flatnonzero(np.diff(np.isfinite(volts)).any(axis=0)) + 1).tolist())
    note_spectrum()
    for step in (spectra.notch, spectra.band_pass):
        for start, end in pairwise(sorted(edges)):
            step(volts[:, start:end], rate, recipe)
        note_spectrum()
    assert recipe.length
    _measure(measured, [volts[:, at : at + cuts.samples] for at in cuts.starts], recipe.length, recipe)
    return measured


def measure_epochs(epochs: Any, recipe: Recipe) -> Measured:
    name, rate = "epochs", float(epochs.info["sfreq"])
    spectra.check_rate(name, rate, recipe)
    chosen, left_out = choose_channels(epochs.info, name, recipe, {})
    if not chosen:
        raise FoldwiseError("The epochs have no EEG channel. Set the channel types, or name the channels.")
    # Reading drops the epochs that MNE rejects, so the events are looked at only afterwards.
    volts = epochs.get_data(list(chosen), copy=True)
    labels = {code: label for label, code in epochs.event_id.items()}
    table = pd.DataFrame(
        {
            "label": [labels[code] for code in epochs.events[:, 2]],
            "onset": epochs.events[:, 0] / rate + epochs.tmin,
            "padding": 0.0,
            "epoch": np.arange(len(volts)),
        }
    )
    measured = Measured(name, rate, list(chosen.values()), table, left_out, np.ptp(volts, axis=-1))
    if len(volts):
        spectra.notch(volts, rate, recipe)
        spectra.band_pass(volts, rate, recipe)
        _measure(measured, list(volts), volts.shape[-1] / rate, recipe)
    return measured


def _measure(measured: Measured, windows: list[Floats], seconds: float, recipe: Recipe) -> None:
    segment = min(recipe.segment, seconds)
    samples = round(segment * measured.rate)
    weights = spectra.band_weights(segment, recipe)
    power, spans, covariances = [], [], []
    for batch in _batches(windows):
        power.append(spectra.welch(batch, measured.rate, samples, len(weights)) @ weights)
        if recipe.reject:
            spans.append(np.ptp(batch, axis=-1))
        if recipe.covariances:
            covariances.append(batch @ batch.mT * (spectra.SQUARE_MICROVOLTS / batch.shape[-1]))
    measured.power = np.concatenate(power)
    if recipe.reject:
        measured.span = np.concatenate(spans)
    if recipe.covariances:
        measured.covariances = np.concatenate(covariances)


def _batches(windows: list[Floats]) -> Iterator[Floats]:
    count = _BATCH_VALUES // windows[0].size
    if count < 2:
        return (window[None] for window in windows)
    return (np.stack(windows[first : first + count]) for first in range(0, len(windows), count))
