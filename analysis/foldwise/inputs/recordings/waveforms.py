"""The shape of the response to an event: the mean voltage in short bins of time, less a baseline."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foldwise.errors import FoldwiseError
from foldwise.inputs.features import Floats

BASELINE_SECONDS = 0.2
_BIN_SECONDS = 0.05
_MOST_BINS = 20


class Bins(NamedTuple):
    """In seconds from the event, so that every sampling rate gets the same ones."""

    edges: Floats
    baseline: tuple[float, float]

    def names(self) -> tuple[str, ...]:
        return tuple(f"{edge * 1000:.0f} ms" for edge in np.round(self.edges[:-1], 9) + 0.0)


def plan_bins(offset: float, seconds: float, baseline: tuple[float, float] | None) -> Bins:
    """For a window of so many seconds that starts at `offset` from its event."""
    end = offset + seconds
    if baseline is None:
        before = min(offset, 0) if end <= 0 else 0
        baseline = (offset, 0) if offset < 0 < end else (before - BASELINE_SECONDS, before)
    start = baseline[1] if offset < baseline[1] < end and baseline[0] < offset + _BIN_SECONDS else offset
    # A stored epoch often includes its last instant, and so is one sample longer than a round figure.
    count = max(int((end - start) / _BIN_SECONDS + 1e-6), 1)
    width = min(_BIN_SECONDS * -(-count // _MOST_BINS), end - start)
    return Bins(start + width * np.arange(int((end - start) / width + 1e-6) + 1), baseline)


def waveform(
    volts: Floats, start: int, samples: int, stretch: tuple[int, int], rate: float, offset: float, bins: Bins
) -> Floats:
    """Microvolts, shaped (channels, bins), of the window at `start`.

    The baseline is cut to `stretch`, the unbroken part of the recording around the window. Where that
    leaves nothing, the window's own mean serves.
    """
    edges = _samples(bins.edges, offset, rate).clip(0, samples)
    if not np.diff(edges).all():
        raise FoldwiseError(f"At {rate:g} Hz there are too few samples for a waveform. Use band power.")
    first, last = (start + _samples(np.array(bins.baseline), offset, rate)).clip(*stretch)
    baseline = volts[:, first:last] if first < last else volts[:, start : start + samples]
    means = np.add.reduceat(volts[:, start : start + edges[-1]], edges[:-1], axis=1) / np.diff(edges)
    return (means - baseline.mean(axis=1, keepdims=True)) * 1e6


def _samples(seconds: Floats, offset: float, rate: float) -> NDArray[np.int64]:
    return np.rint((seconds - offset) * rate).astype(np.int64)
