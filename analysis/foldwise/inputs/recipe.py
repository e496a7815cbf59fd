"""The settings that turn recordings into features."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from foldwise.errors import FoldwiseError, did_you_mean

BANDS = {"delta": (1, 4), "theta": (4, 8), "alpha": (8, 13), "beta": (13, 30), "gamma": (30, 45)}
VOLTS = {"V": 1.0, "mV": 1e-3, "uV": 1e-6, "nV": 1e-9}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How to cut, clean and measure recordings. Times are in seconds and frequencies in hertz.

    Files need either `window`, or `events` with `epoch`. `mne.Epochs` need neither.

    Attributes:
        window: Cut each recording into whole windows of this length, with no overlap.
        events: Cut one window at each of these events, and give it this label: `{"T1": "left"}`.
        epoch: Start and end of that window, from the event. The end is excluded.
        bands: Name, lower edge and upper edge (excluded) of each band.
        segment: Length of Welch's segments. A shorter window is one segment.
        notch: Line frequency to remove, before the band-pass.
        band_pass: Edges of MNE's zero-phase FIR filter; either may be None.
        channels: Channels to use. By default, every EEG channel that all recordings have.
        power_channels: Give band power for only this many of the channels, the first.
        reject: Leave out windows in which a channel spans more microvolts than this, after filtering.
        unit: The unit of EDF and BDF channels whose header gives none: V, mV, uV or nV.
        covariances: Also give each window's covariance matrix, as CSP needs.
        spectrum_resolution: Also give the mean spectrum at each stage of filtering, in steps of this size.
    """

    window: float | None = None
    events: Mapping[str, str] | None = None
    epoch: tuple[float, float] | None = None
    bands: Mapping[str, tuple[float, float]] = field(default_factory=lambda: dict(BANDS))
    segment: float = 2.0
    notch: float | None = None
    band_pass: tuple[float | None, float | None] | None = None
    channels: tuple[str, ...] | None = None
    power_channels: int | None = None
    reject: float | None = None
    unit: str | None = None
    covariances: bool = False
    spectrum_resolution: float | None = None

    def __post_init__(self) -> None:
        for name in ("window", "segment", "notch", "power_channels", "reject", "spectrum_resolution"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise FoldwiseError(f"The {name} setting is {value}. Give a number above zero.")
        if self.window and self.events:
            raise FoldwiseError("Both a window length and events are given. Choose one way to cut.")
        if bool(self.events) != bool(self.epoch):
            raise FoldwiseError("Events and an epoch go together. Give both, such as T1=left and 0 to 4 s.")
        if self.epoch and not -math.inf < self.epoch[0] < self.epoch[1] < math.inf:
            raise FoldwiseError(f"The epoch is {self.epoch}. Give a start, then a later end, in seconds.")
        if not self.bands:
            raise FoldwiseError("There are no bands. Give at least one, such as alpha from 8 to 13 Hz.")
        edges = {f"band '{name}'": band for name, band in self.bands.items()}
        low, high = self.band_pass or (None, None)
        edges["filter"] = (low or 0, math.inf if high is None else high)
        for name, (start, end) in edges.items():
            if not 0 <= start < end:
                raise FoldwiseError(
                    f"The {name} runs from {start} to {end} Hz. Give a lower edge, then a higher one."
                )
        if self.unit is not None and self.unit not in VOLTS:
            raise FoldwiseError(f"'{self.unit}' is not a unit of voltage. {did_you_mean(self.unit, VOLTS)}")

    @property
    def length(self) -> float | None:
        """Seconds in a window, when the recipe sets them."""
        return self.epoch[1] - self.epoch[0] if self.epoch else self.window
