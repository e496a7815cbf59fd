"""Reduces one recording, or one set of epochs, to a few numbers for each window and channel."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.cache.files import digest, file_digest
from foldwise.cache.memory import is_remembering, recall
from foldwise.errors import FoldwiseError
from foldwise.inputs.features import Floats, LeftOut
from foldwise.inputs.provenance import feature_code, library_versions
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.recordings import spectra
from foldwise.inputs.recordings.channels import choose_channels
from foldwise.inputs.recordings.cutting import Cuts, cut
from foldwise.inputs.recordings.reading import Recording, read_recording
from foldwise.inputs.recordings.source import NoSignal
from foldwise.inputs.recordings.waveforms import plan_bins, waveform

# Windows are measured a few at a time, so that the work stays in the processor's cache.
_BATCH_VALUES = 2**16

Arrays = dict[str, Floats]


@dataclass
class Measured:
    """Every usable channel and window; which to keep depends on the other recordings too.

    `arrays` are shaped (windows, channels, ...). `recorded_span` is the peak-to-peak size in volts before
    filtering, which would hide a flat stretch, and `span` the size after it. The others are `power`,
    `waveform` and `covariances`, as the recipe asks; `spectra` is (stages, channels, frequencies).
    """

    name: str
    rate: float
    channels: list[str]
    windows: dict[str, NDArray[Any]]
    left_out: list[LeftOut]
    cuts: Cuts
    arrays: Arrays
    notes: list[str] = field(default_factory=list)


def measure_file(folder: Path, name: str, recipe: Recipe) -> Measured | LeftOut:
    try:
        recording = read_recording(folder, name, recipe)
    except NoSignal as reason:
        return LeftOut("file", name, "", str(reason))
    rate = recording.rate
    spectra.check_rate(name, rate, recipe)
    cuts = cut(recording, recipe)
    arrays = {"recorded_span": np.empty((0, len(recording.channels))), "padding": np.empty(0)}
    if cuts.starts:
        # Epochs are in memory already, and may have come from several files.
        can_recall = is_remembering() and not recording.trials
        job = _job(recording, cuts, recipe) if can_recall else None

        def compute() -> Arrays:
            return _measure_signal(recording, cuts, recipe)

        arrays = recall(job, compute) if job else compute()
    labels = {"label": np.array(cuts.labels, dtype=object)} if recipe.events else {}
    table = {**labels, "onset": np.array(cuts.starts, dtype=int) / rate, "padding": arrays["padding"]}
    # The annotations' spelling matters only where they give the labels.
    notes = cuts.notes + recording.source.notes * bool(recipe.events)
    channels, left_out = list(recording.channels.values()), recording.left_out + cuts.left_out
    return Measured(name, rate, channels, table, left_out, cuts, arrays, notes)


def measure_epochs(epochs: Any, recipe: Recipe) -> Measured:
    name, rate = "epochs", float(epochs.info["sfreq"])
    spectra.check_rate(name, rate, recipe)
    chosen, left_out = choose_channels(epochs.info, name, recipe, {})
    if not chosen:
        raise FoldwiseError("The epochs have no EEG channel. Set the channel types, or name the channels.")
    # Reading drops the epochs that MNE rejects, so the events are looked at only afterwards.
    volts = epochs.get_data(list(chosen), copy=True)
    labels = {code: label for label, code in epochs.event_id.items()}
    table = {
        "label": np.array([labels[code] for code in epochs.events[:, 2]], dtype=object),
        "onset": epochs.events[:, 0] / rate + epochs.tmin,
        "padding": np.zeros(len(volts)),
        "epoch": np.arange(len(volts)),
    }
    samples = volts.shape[-1]
    cuts = Cuts(samples, samples / rate, float(epochs.tmin))
    arrays = {"recorded_span": np.ptp(volts, axis=-1)}
    if len(volts):
        spectra.notch(volts, rate, recipe)
        spectra.band_pass(volts, rate, recipe)
        arrays |= _measure_windows(list(volts), rate, cuts.seconds, recipe)
        if recipe.waveform:
            bins = plan_bins(epochs.tmin, cuts.seconds, recipe.baseline)
            shapes = [waveform(each, 0, samples, (0, samples), rate, epochs.tmin, bins) for each in volts]
            arrays["waveform"] = np.array(shapes)
    return Measured(name, rate, list(chosen.values()), table, left_out, cuts, arrays)


def _job(recording: Recording, cuts: Cuts, recipe: Recipe) -> str | None:
    """A checksum of all that `_measure_signal` depends on. No path or date is part of it."""
    contents = [file_digest(path) for path in recording.source.files]
    if None in contents:
        return None
    windows = cuts.starts, cuts.samples, cuts.seconds, cuts.offset, cuts.breaks
    channels = list(recording.channels), recording.scales, recording.rate
    return digest(repr((contents, windows, channels, asdict(recipe), feature_code(), library_versions())))


def _measure_signal(recording: Recording, cuts: Cuts, recipe: Recipe) -> Arrays:
    volts, rate, trials = recording.volts(), recording.rate, recording.trials
    windows = [volts[:, at : at + cuts.samples] for at in cuts.starts]
    padded = np.clip(np.array(cuts.starts) + cuts.samples - _padding_start(volts), 0, cuts.samples)
    arrays = {
        "recorded_span": np.array([np.ptp(each, axis=-1) for each in windows]),
        "padding": padded / rate,
    }
    stages = []

    def note_spectrum() -> None:
        if recipe.spectrum_resolution:
            samples = round(rate / recipe.spectrum_resolution)
            if samples > volts.shape[1]:
                raise FoldwiseError(
                    f"'{recording.name}' is too short for so fine a spectrum. Choose larger steps."
                )
            stages.append(
                np.concatenate([spectra.welch(some, rate, samples) for some in _batches(list(volts))])
            )

    edges = {0, *cuts.breaks, volts.shape[1]}
    if recipe.notch or recipe.band_pass:
        # Filtering across one missing sample would spread it over the whole channel.
        edges.update((np.flatnonzero(np.diff(np.isfinite(volts)).any(axis=0)) + 1).tolist())
    ordered = sorted(edges)
    stretches = [volts[:, start:end] for start, end in pairwise(ordered)]
    if trials and len(stretches) == trials.number:
        stretches = [volts.reshape(len(volts), trials.number, trials.samples)]
    note_spectrum()
    for step in (spectra.notch, spectra.band_pass):
        for stretch in stretches:
            step(stretch, rate, recipe)
        note_spectrum()
    if stages:
        arrays["spectra"] = np.array(stages)
    if recipe.waveform and cuts.offset is not None:
        bins = plan_bins(cuts.offset, cuts.seconds, recipe.baseline)
        around = ((at, bisect_right(ordered, at)) for at in cuts.starts)
        arrays["waveform"] = np.array(
            [
                waveform(volts, at, cuts.samples, (ordered[i - 1], ordered[i]), rate, cuts.offset, bins)
                for at, i in around
            ]
        )
    return arrays | _measure_windows(windows, rate, cuts.seconds, recipe)


def _measure_windows(windows: list[Floats], rate: float, seconds: float, recipe: Recipe) -> Arrays:
    segment = min(recipe.segment, seconds)
    weights = spectra.band_weights(segment, recipe) if recipe.bands else None
    parts: dict[str, list[Floats]] = {"power": [], "span": [], "covariances": []}
    for batch in _batches(windows):
        if weights is None:
            parts["power"].append(np.empty((*batch.shape[:2], 0)))
        else:
            parts["power"].append(spectra.welch(batch, rate, round(segment * rate), len(weights)) @ weights)
        if recipe.reject:
            parts["span"].append(np.ptp(batch, axis=-1))
        if recipe.covariances:
            parts["covariances"].append(batch @ batch.mT * (spectra.SQUARE_MICROVOLTS / batch.shape[-1]))
    return {name: np.concatenate(each) for name, each in parts.items() if each}


def _batches(windows: list[Floats]) -> Iterator[Floats]:
    count = _BATCH_VALUES // windows[0].size
    if count < 2:
        return (window[None] for window in windows)
    return (np.stack(windows[first : first + count]) for first in range(0, len(windows), count))


def _padding_start(volts: Floats) -> int:
    """The sample from which no channel changes again: EDF writers fill up the last record."""
    start = 0
    for channel in volts:
        changes = np.flatnonzero(channel[start:] != channel[-1])
        start += changes[-1] + 1 if len(changes) else 0
    return int(start + 1)
