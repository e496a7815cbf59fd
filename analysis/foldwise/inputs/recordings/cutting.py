"""Decides where a recording's windows start: end to end, at events, or where its epochs do."""

from bisect import bisect_right
from dataclasses import dataclass, field

import numpy as np

from foldwise.errors import FoldwiseError
from foldwise.inputs.features import LeftOut
from foldwise.inputs.recipe import DEFAULT_WINDOW, Recipe
from foldwise.inputs.recordings.events import event_key, is_bad, is_break, is_event, spellings
from foldwise.inputs.recordings.reading import Recording


@dataclass
class Cuts:
    """Windows of so many samples.

    Attributes:
        offset: Seconds from a window's event to its start, or None if it has no event.
        labels_seen: Also those of windows that are left out.
        bad_marks: The annotations that cost a window.
    """

    samples: int
    seconds: float
    offset: float | None
    starts: list[int] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)
    events_seen: set[str] = field(default_factory=set)
    labels_seen: set[str] = field(default_factory=set)
    bad_marks: set[str] = field(default_factory=set)
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def cut(recording: Recording, recipe: Recipe) -> Cuts:
    rate, total = recording.rate, recording.total
    cuts = _shape(recording, recipe)
    labels = _labels_by_start(recording, recipe, cuts)
    wanted = {event_key(code) for code in recipe.events or ()}
    marks = recording.marks()
    cuts.breaks = sorted(
        {at for start, end, text in marks if is_break(text) for at in (start, end) if 0 < at < total}
    )
    spoilt = [mark for mark in marks if is_bad(mark.text) and wanted.isdisjoint(spellings(mark.text))]
    firsts = np.array([mark.start for mark in spoilt])
    lasts = np.array([max(mark.end, mark.start + 1) for mark in spoilt])
    for start in sorted(labels):
        end = start + cuts.samples
        if start < 0 or end > total:
            reason = "not wholly inside the recording"
        elif bisect_right(cuts.breaks, start) < bisect_right(cuts.breaks, end - 1):
            reason = "across a break in the recording"
        elif spoilt and len(hits := np.flatnonzero((firsts < end) & (start < lasts))):
            reason = "annotated as bad"
            cuts.bad_marks.update(spoilt[hit].text for hit in hits)
        elif len(labels[start]) > 1:
            reason = "events of different labels at the same time"
        else:
            cuts.starts.append(start)
            cuts.labels += labels[start]
            continue
        cuts.left_out.append(LeftOut("window", recording.name, f"{start / rate:g} s", reason))
    cuts.labels_seen = set().union(*labels.values())
    return cuts


def _shape(recording: Recording, recipe: Recipe) -> Cuts:
    rate, trials = recording.rate, recording.trials
    if trials is None:
        if bool(recipe.events) != bool(recipe.epoch) or (recipe.waveform and not recipe.events):
            raise FoldwiseError(
                f"'{recording.name}' is a continuous recording. To cut it at events, as a waveform needs, "
                "give both the events and the epoch, as in --events T1=left,T2=right --epoch 0 1."
            )
        seconds = recipe.length or DEFAULT_WINDOW
        notes = (
            []
            if recipe.length
            else [f"The recordings were cut into windows of {seconds:g} s. --window changes that."]
        )
        return Cuts(
            max(round(seconds * rate), 1), seconds, recipe.epoch[0] if recipe.epoch else None, notes=notes
        )
    whole, first = trials.samples / rate, -trials.zero / rate
    if recipe.epoch:
        samples = max(round((recipe.epoch[1] - recipe.epoch[0]) * rate), 1)
        if not 0 <= trials.zero + round(recipe.epoch[0] * rate) <= trials.samples - samples:
            raise FoldwiseError(
                f"'{recording.name}' holds epochs from {first:g} to {first + whole:g} s, so it cannot give "
                f"{recipe.epoch[0]:g} to {recipe.epoch[1]:g} s. Shorten --epoch, or leave it out."
            )
        return Cuts(samples, recipe.epoch[1] - recipe.epoch[0], recipe.epoch[0])
    if recipe.window and round(recipe.window * rate) < trials.samples:
        return Cuts(max(round(recipe.window * rate), 1), recipe.window, None)
    return Cuts(trials.samples, whole, first, notes=[f"Each stored epoch, of {whole:.3g} s, is one window."])


def _labels_by_start(recording: Recording, recipe: Recipe, cuts: Cuts) -> dict[int, set[str]]:
    """Where a window might start, with the labels of its events if it has any."""
    shift, trials = round((cuts.offset or 0) * recording.rate), recording.trials
    if not recipe.events:
        if trials is None:
            return {start: set() for start in range(0, recording.total, cuts.samples)}
        within = (
            range(0, trials.samples - cuts.samples + 1, cuts.samples)
            if cuts.offset is None
            else [trials.zero + shift]
        )
        return {index * trials.samples + at: set() for index in range(trials.number) for at in within}
    wanted = {event_key(code): label for code, label in recipe.events.items()}
    labels: dict[int, set[str]] = {}
    # The sources often repeat each other a sample apart, so only the first with a wanted code counts.
    for events in recording.event_sources(recipe.event_column):
        codes = {mark.text for mark in events}
        label_of = {
            code: next((wanted[key] for key in spellings(code) if key in wanted), None) for code in codes
        }
        cuts.events_seen.update(code for code in codes if is_event(code) or label_of[code])
        for start, _, code in events:
            if label := label_of[code]:
                labels.setdefault(start + shift, set()).add(label)
        if labels:
            break
    return labels
