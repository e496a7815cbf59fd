"""Decides where a recording's windows start: end to end, or at events."""

import re
from dataclasses import dataclass

import mne
import numpy as np
import pandas as pd

from foldwise.inputs.features import Floats, LeftOut
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.recordings.reading import Recording, read_sidecar

# How MNE, EEGLAB and BrainVision mark a place where the recording stopped and went on.
_BREAKS = ("edge", "bad boundary", "bad_acq_skip", "boundary", "new segment")


@dataclass(frozen=True)
class Cuts:
    """`table` has a row for each start: onset, padding and, for events, label."""

    starts: list[int]
    samples: int
    table: pd.DataFrame
    breaks: list[int]
    events_seen: set[str]
    left_out: list[LeftOut]


def cut(recording: Recording, recipe: Recipe) -> Cuts:
    rate, total = recording.raw.info["sfreq"], recording.raw.n_times
    assert recipe.length
    samples = max(round(recipe.length * rate), 1)
    marks = _annotations(recording)
    breaks = {at for start, end, text in marks if text.lower().startswith(_BREAKS) for at in (start, end)}
    spoilt = [(start, end) for start, end, text in marks if text.lower().startswith("bad")]
    labels: dict[int, set[str]] = {}
    seen: set[str] = set()
    if recipe.events and recipe.epoch:
        wanted = {_event_key(code): label for code, label in recipe.events.items()}
        for sample, code in _events(recording, marks, set(wanted)):
            seen.add(code)
            if label := next((wanted[key] for key in spellings(code) if key in wanted), None):
                labels.setdefault(sample + round(recipe.epoch[0] * rate), set()).add(label)
        candidates = sorted(labels)
    else:
        candidates = list(range(0, total, samples))

    starts, left_out = [], []
    for start in candidates:
        if start < 0 or start + samples > total:
            reason = "not wholly inside the recording"
        elif any(start < at < start + samples for at in breaks):
            reason = "across a break in the recording"
        elif any(first < start + samples and start < max(last, first + 1) for first, last in spoilt):
            reason = "annotated as bad"
        elif len(labels.get(start, ())) > 1:
            reason = "events of different labels at the same time"
        else:
            starts.append(start)
            continue
        left_out.append(LeftOut("window", recording.name, f"{start / rate:g} s", reason))
    first = np.array(starts, dtype=int)
    padded = np.clip(first + samples - _padding_start(recording.volts), 0, samples)
    columns = {"label": [min(labels[start]) for start in starts]} if recipe.events else {}
    table = pd.DataFrame({**columns, "onset": first / rate, "padding": padded / rate})
    return Cuts(starts, samples, table, sorted(at for at in breaks if 0 < at < total), seen, left_out)


def spellings(code: str) -> list[str]:
    """BrainVision's 'Stimulus/S  1' may be asked for in full, as 'S1', or as '1'."""
    full = _event_key(code)
    short = full.rpartition("/")[2]
    return [full, short, re.sub(r"^stimulus/s(?=\d+$)", "", full)]


def _event_key(code: str) -> str:
    return "".join(str(code).split()).casefold()


def _annotations(recording: Recording) -> list[tuple[int, int, str]]:
    raw = recording.raw
    onsets = raw.annotations.onset - raw.first_time
    starts, ends = np.rint(np.array([onsets, onsets + raw.annotations.duration]) * raw.info["sfreq"])
    return list(zip(map(int, starts), map(int, ends), map(str, raw.annotations.description), strict=True))


def _events(
    recording: Recording, marks: list[tuple[int, int, str]], wanted: set[str]
) -> list[tuple[int, str]]:
    """From a BIDS events table, the annotations or the trigger channel: the first that has a wanted code.

    They often repeat each other a sample apart, so taking several would count a trial twice.
    """
    raw = recording.raw
    sources = []
    table = read_sidecar(recording.path, "events")
    if table is not None and "onset" in table:
        samples = (pd.to_numeric(table["onset"], errors="coerce").dropna() * raw.info["sfreq"]).round()
        for column in ("trial_type", "value"):
            if column in table:
                sources.append(list(zip(map(int, samples), table[column][samples.index], strict=True)))
    sources.append([(start, text) for start, _, text in marks])
    if "stim" in raw:
        triggers = [
            name for name, kind in zip(raw.ch_names, raw.get_channel_types(), strict=True) if kind == "stim"
        ]
        # Neuromag sums its trigger lines in one channel. BioSemi keeps its own status above bit 16.
        summed = [name for name in triggers if name in ("STI101", "STI 014")]
        found = mne.find_events(raw, summed or triggers, consecutive=True, shortest_event=1, mask=2**16 - 1)
        sources.append([(int(sample - raw.first_samp), str(code)) for sample, _, code in found])
    for events in sources:
        if any(wanted.intersection(spellings(code)) for _, code in events):
            return events
    return [event for events in sources for event in events]


def _padding_start(volts: Floats) -> int:
    """The sample from which no channel changes again: EDF writers fill up the last record."""
    start = 0
    for channel in volts:
        changes = np.flatnonzero(channel[start:] != channel[-1])
        start += changes[-1] + 1 if len(changes) else 0
    return int(start + 1)
