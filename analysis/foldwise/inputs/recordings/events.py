"""What is marked in a recording: events, bad spans and breaks."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

import mne
import numpy as np
import pandas as pd

Columns = dict[str, list[str]]

# How MNE, EEGLAB and BrainVision mark a place where the recording stopped and went on.
_BREAKS = ("edge", "bad boundary", "bad_acq_skip", "boundary", "new segment")
EVENT_COLUMNS = ("trial_type", "value")


class Mark(NamedTuple):
    """From and to a sample, counted from the first in the file."""

    start: int
    end: int
    text: str


def is_break(text: str) -> bool:
    return text.lower().startswith(_BREAKS)


def is_bad(text: str) -> bool:
    # BrainVision puts a marker's type first.
    return text.lower().removeprefix("comment/").startswith("bad")


def is_event(text: str) -> bool:
    return text.lower() not in ("", "n/a") and not is_bad(text) and not is_break(text)


def spellings(code: str) -> list[str]:
    """BrainVision's 'Stimulus/S  1' may be asked for in full, as 'S1', or as '1'."""
    full = event_key(code)
    short = full.rpartition("/")[2]
    return [full, short, re.sub(r"^(stimulus/)?s(?=\d+$)", "", full), full.partition("/")[0]]


def event_key(code: str) -> str:
    """The same for 'Go', 'go.' and ' go', and for '1' and '1.0'."""
    plain = "".join(unicodedata.normalize("NFKC", str(code)).split()).casefold()
    return re.sub(r"^(\d+)\.0+$", r"\1", plain).removesuffix(".")


def annotation_marks(raw: Any) -> list[Mark]:
    onsets = raw.annotations.onset - raw.first_time
    return _marks(onsets, raw.annotations.duration, raw.annotations.description, raw.info["sfreq"])


def table_marks(table: Columns, column: str, rate: float) -> list[Mark]:
    """From one column of a BIDS events table."""
    if column not in table:
        return []
    onsets = pd.to_numeric(np.array(table["onset"], dtype=object), errors="coerce")
    lengths = pd.to_numeric(
        np.array(table.get("duration", ["0"] * len(onsets)), dtype=object), errors="coerce"
    )
    known = np.isfinite(onsets)
    return _marks(onsets[known], np.nan_to_num(lengths[known]), np.array(table[column])[known], rate)


def trigger_marks(raw: Any) -> Iterator[list[Mark]]:
    """The codes without the inputs that are always on, and then as they are stored."""
    triggers = [
        name for name, kind in zip(raw.ch_names, raw.get_channel_types(), strict=True) if kind == "stim"
    ]
    if not triggers:
        return
    # Neuromag sums its trigger lines in one channel. BioSemi keeps its own status above bit 16.
    triggers = [name for name in triggers if name in ("STI101", "STI 014")] or triggers
    channels = raw.copy().pick(triggers).load_data()
    # With an 8-bit cable, BioSemi's upper eight inputs float high.
    floating = int(np.bitwise_and.reduce(channels.get_data().astype(np.int64), axis=None)) & 0xFF00
    for mask in dict.fromkeys([0xFFFF & ~floating, 0xFFFF]):
        found = mne.find_events(channels, triggers, consecutive=True, shortest_event=1, mask=mask)
        starts = found[:, 0] - raw.first_samp
        yield [Mark(int(at), int(at), str(code)) for at, code in zip(starts, found[:, 2], strict=True)]


def _marks(onsets: Any, lengths: Any, texts: Any, rate: float) -> list[Mark]:
    starts, ends = np.rint(np.array([onsets, onsets + lengths], dtype=float) * rate)
    return list(map(Mark, map(int, starts), map(int, ends), map(str, texts)))
