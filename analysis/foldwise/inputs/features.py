"""What recordings become: one row for each window, and an account of everything left out."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class LeftOut(NamedTuple):
    """A file, channel or window that is not in the features.

    `name` is the channel's name or the window's onset, and is empty for a file. `reason` never names
    a file or a person, so it is safe to publish; `recording` is not.
    """

    kind: Literal["file", "channel", "window"]
    recording: str
    name: str
    reason: str


@dataclass(frozen=True, eq=False)
class Features:
    """Features of windows. `windows`, `power`, `waveform` and `covariances` have the same rows.

    Attributes:
        windows: In file order, then time order. Columns: `subject`, `recording` (the relative path),
            `label`, any other field of the pattern, `position` (0, 1, ... within the recording),
            `onset` (seconds) and `padding` (seconds of the window that lie in the flat end of a file).
        power: log10 of mean power in µV²/Hz, in columns such as "Fp1 alpha", channel by channel.
        channels: The channels used, in the order of the first recording or of the recipe.
        sampling_rates: The distinct rates of the recordings, in hertz, lowest first.
        left_out: Every file, channel and window that was not used, with the reason.
        covariances: Mean products in µV², shaped (windows, channels, channels), if the recipe asks.
        spectrum: Columns `hz`, `unfiltered`, `notched` and `filtered`: mean power in dB re 1 µV²/Hz
            as recorded, after the notch, and after the band-pass too, if the recipe asks.
        waveform: Mean µV less the baseline, in columns such as "Pz 300 ms" for the bin that starts then,
            if the recipe asks.
        notes: What the user should know of how the recordings were read. They name no file or person.
    """

    windows: pd.DataFrame
    power: pd.DataFrame
    channels: tuple[str, ...]
    sampling_rates: tuple[float, ...]
    left_out: tuple[LeftOut, ...]
    covariances: Floats | None = None
    spectrum: pd.DataFrame | None = None
    waveform: pd.DataFrame | None = None
    notes: tuple[str, ...] = ()

    @property
    def sampling_rate(self) -> float:
        """The lowest sampling rate; usually the only one."""
        return self.sampling_rates[0]

    def left_out_summary(self) -> list[str]:
        """One line for each kind and reason, naming no file and no person."""
        alike: dict[tuple[str, str], list[str]] = {}
        for each in self.left_out:
            alike.setdefault((each.kind, each.reason), []).append(each.name)
        lines = []
        for (kind, reason), names in alike.items():
            if kind == "channel":
                distinct = list(dict.fromkeys(names))
                lines.append(f"Channel{'s' * (len(distinct) > 1)} {', '.join(distinct)}: {reason}")
            else:
                lines.append(f"{len(names)} {kind}{'s' * (len(names) > 1)}: {reason}")
        return lines
