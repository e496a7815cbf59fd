"""One recording as EEG channels in volts, with its marks. Epochs are laid end to end."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import mne
import numpy as np

from foldwise.errors import FoldwiseError
from foldwise.inputs.features import Floats, LeftOut
from foldwise.inputs.recipe import VOLTS, Recipe, volts_in
from foldwise.inputs.recordings import events
from foldwise.inputs.recordings.bids import Sidecars, read_sidecars
from foldwise.inputs.recordings.channels import channel_key, choose_channels
from foldwise.inputs.recordings.events import Columns, Mark
from foldwise.inputs.recordings.formats import open_recording
from foldwise.inputs.recordings.source import NoSignal, Source, naming_failures

_NO_UNIT = "the header gives no unit of voltage"


class Trials(NamedTuple):
    """Epochs of so many samples, with their event at the sample `zero`."""

    number: int
    samples: int
    zero: int


@dataclass(frozen=True)
class Recording:
    name: str
    path: Path
    source: Source
    sidecars: Sidecars
    channels: dict[int, str]
    scales: list[float]
    left_out: list[LeftOut]

    @property
    def rate(self) -> float:
        return float(self.source.signal.info["sfreq"])

    @property
    def trials(self) -> Trials | None:
        signal = self.source.signal
        if not isinstance(signal, mne.BaseEpochs):
            return None
        return Trials(len(signal), len(signal.times), round(-signal.tmin * self.rate))

    @property
    def total(self) -> int:
        return trials.number * trials.samples if (trials := self.trials) else self.source.signal.n_times

    def volts(self) -> Floats:
        with naming_failures(self.path):
            volts = self.source.signal.get_data(list(self.channels))
        if self.trials:
            volts = volts.transpose(1, 0, 2).reshape(len(self.channels), -1)
        return volts * np.array(self.scales)[:, None] if set(self.scales) != {1} else volts

    def marks(self) -> list[Mark]:
        """All that may spoil a window, from the file and from its events table."""
        trials, seconds = self.trials, self.sidecars.epoch_length
        step = trials.samples if trials else max(round(seconds * self.rate), 1) if seconds else self.total
        joins = [Mark(at, at, "boundary") for at, _ in pairwise(range(step, self.total + step, step))]
        table = self.sidecars.events
        columns = [table[each] for each in events.EVENT_COLUMNS if each in table]
        # A row is of its trial type, so that the value "bad" of some feedback spoils nothing.
        kinds = [next((cell for cell in row if cell != "n/a"), "") for row in zip(*columns, strict=True)]
        listed = events.table_marks({**table, "kind": kinds}, "kind", self.rate) if kinds else []
        if trials is None:
            return [*joins, *listed, *events.annotation_marks(self.source.signal)]
        return joins + (_at_zero(listed, trials) if len(listed) == trials.number else listed)

    def event_sources(self, column: str | None) -> Iterator[list[Mark]]:
        """The events by each account of them, the most trusted first."""
        signal, trials = self.source.signal, self.trials
        for each in [column] if column else events.EVENT_COLUMNS:
            listed = events.table_marks(self.sidecars.events, each, self.rate)
            yield _at_zero(listed, trials) if trials else listed
        if column:
            return
        if trials:
            names = {code: name for name, code in signal.event_id.items()}
            texts = self.source.trial_events or [names[code] for code in signal.events[:, 2]]
            zeros = (index * trials.samples + trials.zero for index in range(trials.number))
            yield [Mark(at, at, text) for at, text in zip(zeros, texts, strict=True)]
        else:
            yield events.annotation_marks(signal)
            with naming_failures(self.path):
                yield from events.trigger_marks(signal)


def read_recording(folder: Path, name: str, recipe: Recipe) -> Recording:
    """Opens it and chooses its channels. The signal is read only when it is asked for."""
    path = folder / name
    source = open_recording(path, recipe)
    sidecars = read_sidecars(path)
    info = source.signal.info
    listed = _rows_by_index(sidecars.channels, info.ch_names)
    scales = {
        index: scale or volts_in(listed.get(index, {}).get("units", "")) or VOLTS.get(recipe.unit or "")
        for index, scale in source.scales.items()
    }
    unfit = {index: _NO_UNIT for index, scale in scales.items() if scale is None}
    for index, row in listed.items():
        if row.get("type", "EEG").upper() not in ("EEG", "ECOG", "SEEG", "DBS", "N/A"):
            unfit[index] = "not EEG"
        elif row.get("status", "").lower() == "bad":
            unfit[index] = "marked as bad"
    chosen, left_out = choose_channels(info, name, recipe, unfit)
    if sum(each.reason == _NO_UNIT for each in left_out) > len(chosen):
        raise FoldwiseError(
            f"'{path}' gives no unit of voltage for its EEG channels, so microvolts would be read as volts. "
            "State the unit, as in --unit uV, or export the file with one."
        )
    if not chosen:
        raise NoSignal(
            f"it has no usable channel ({'; '.join(dict.fromkeys(each.reason for each in left_out))})"
        )
    return Recording(
        name, path, source, sidecars, chosen, [scales.get(index) or 1.0 for index in chosen], left_out
    )


def _rows_by_index(table: Columns, names: list[str]) -> dict[int, dict[str, str]]:
    """By name, or else by place: the table may spell a name that the file has to cut short."""
    rows = [dict(zip(table, cells, strict=True)) for cells in zip(*table.values(), strict=True)]
    keys = list(map(channel_key, names))
    by_name = {channel_key(row["name"]): row for row in rows}
    strays = enumerate(rows) if len(rows) == len(names) else ()
    by_place = {index: row for index, row in strays if channel_key(row["name"]) not in keys}
    return by_place | {index: by_name[key] for index, key in enumerate(keys) if key in by_name}


def _at_zero(listed: list[Mark], trials: Trials) -> list[Mark]:
    """An events table of epochs either has a row for each, or counts time as if they lay end to end."""
    zeros = [index * trials.samples + trials.zero for index in range(trials.number)]
    if len(listed) == trials.number:
        return [Mark(at, at, mark.text) for at, mark in zip(zeros, listed, strict=True)]
    nearby = {at + slip: at for at in zeros for slip in (-1, 1, 0)}
    return [Mark(nearby[start], nearby[start], text) for start, _, text in listed if start in nearby]
