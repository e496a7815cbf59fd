"""The settings that turn recordings into features."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from foldwise.errors import FoldwiseError, did_you_mean

BANDS = {"delta": (1, 4), "theta": (4, 8), "alpha": (8, 13), "beta": (13, 30), "gamma": (30, 45)}
VOLTS = {"V": 1.0, "mV": 1e-3, "uV": 1e-6, "nV": 1e-9}
DEFAULT_WINDOW = 4.0
DATA_FORMATS = ("int16", "int32")
# As Latin-1 shows the micro sign and the Greek mu of Latin-1, UTF-8 and Shift JIS.
_PREFIXES = {"": 1.0, "m|milli": 1e-3, "u|micro|µ|μ|Âµ|Î¼|\x83Ê": 1e-6, "n|nano": 1e-9}


def volts_in(unit: str) -> float | None:
    """What one of this unit is in volts, however a header spells it. None if it is no voltage."""
    sizes = (size for prefix, size in _PREFIXES.items() if re.fullmatch(f"(?i)({prefix}) ?v(olts?)?", unit))
    return next(sizes, None)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How to cut, clean and measure recordings. Times are in seconds and frequencies in hertz.

    Continuous recordings are cut by `window`, or by `events` with `epoch`. Epochs need neither.

    Attributes:
        window: Cut each recording into whole windows of this length, with no overlap. By default 4 s.
        events: Cut one window at each of these events, and give it this label: `{"T1": "left"}`.
        event_column: The column of the BIDS events tables that holds them. By default, any usual place.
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
        waveform: Also give the mean voltage in bins of time. `bands` may then be empty.
        baseline: Start and end, from the event, of the span whose mean the waveform subtracts. By default,
            the part of the epoch before the event, or else the 0.2 s before it.
        encoding: That of EDF and BDF annotations, where it is neither UTF-8 nor Windows-1252.
        data_format: "int16" or "int32", for Neuroscan files that do not say.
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
    waveform: bool = False
    baseline: tuple[float, float] | None = None
    event_column: str | None = None
    encoding: str | None = None
    data_format: str | None = None

    def __post_init__(self) -> None:
        for name in ("window", "segment", "notch", "power_channels", "reject", "spectrum_resolution"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise FoldwiseError(f"The {name} setting is {value}. Give a number above zero.")
        if self.window and (self.events or self.epoch):
            raise FoldwiseError(
                "Both a window length and events or an epoch are given. Choose one way to cut."
            )
        if self.window and self.waveform:
            raise FoldwiseError("A waveform follows an event, so it needs events and an epoch, not a window.")
        if self.baseline and not self.waveform:
            raise FoldwiseError("A baseline applies only to the waveform. Ask for that too.")
        for name, span in (("epoch", self.epoch), ("baseline", self.baseline)):
            if span and not -math.inf < span[0] < span[1] < math.inf:
                raise FoldwiseError(f"The {name} is {span}. Give a start, then a later end, in seconds.")
        if self.data_format not in (None, *DATA_FORMATS):
            raise FoldwiseError(f"The data format is '{self.data_format}'. Give int16 or int32.")
        if not self.bands and not self.waveform:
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
