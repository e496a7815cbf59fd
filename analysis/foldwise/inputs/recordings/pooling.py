"""Joins measured recordings into one table, on the channels that all of them have."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from foldwise.errors import FoldwiseError
from foldwise.inputs.features import Features, LeftOut
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.recordings.channels import channel_key
from foldwise.inputs.recordings.measuring import Measured

# Units are a factor of 1,000 apart; amplifiers and people are far closer.
_UNIT_MISMATCH = 300


def pool(measured: Sequence[Measured], recipe: Recipe, left_out: Sequence[LeftOut] = ()) -> Features:
    omitted = [*left_out, *(each for one in measured for each in one.left_out)]
    usable = []
    for one in measured:
        if (one.recorded_span > 0).any():
            usable.append(one)
        else:
            reason = "every channel is flat" if len(one.windows) else "no usable window"
            omitted.append(LeftOut("file", one.name, "", reason))
    if not usable:
        raise _nothing_left(omitted)
    channels = _shared_channels(usable, omitted)
    _check_scales(usable)

    tables, power, covariances, spectra = [], [], [], []
    for one in usable:
        keys = [channel_key(name) for name in one.channels]
        columns = np.array([keys.index(channel_key(name)) for name in channels])
        rows = _clean_windows(one, columns, recipe, omitted)
        table = one.windows.iloc[rows]
        table.insert(table.columns.get_loc("onset"), "position", np.arange(len(rows)))
        tables.append(table)
        power.append(one.power[np.ix_(rows, columns[: recipe.power_channels])])
        if recipe.covariances:
            covariances.append(one.covariances[np.ix_(rows, columns, columns)])
        if one.spectra:
            spectra.append(np.array(one.spectra)[:, columns].mean(axis=1))
    windows = pd.concat(tables, ignore_index=True)
    if windows.empty:
        raise _nothing_left(omitted)
    names = [f"{channel} {band}" for channel in channels[: recipe.power_channels] for band in recipe.bands]
    spectrum = None
    if spectra and recipe.spectrum_resolution:
        bins = min(each.shape[1] for each in spectra)
        decibels = 10 * np.log10(np.mean([each[:, :bins] for each in spectra], axis=0))
        spectrum = pd.DataFrame(decibels.T, columns=["unfiltered", "notched", "filtered"])
        spectrum.insert(0, "hz", np.arange(bins) * float(recipe.spectrum_resolution))
    return Features(
        windows=windows,
        power=pd.DataFrame(np.log10(np.concatenate(power)).reshape(len(windows), -1), columns=names),
        channels=tuple(channels),
        sampling_rates=tuple(sorted({one.rate for one in usable})),
        left_out=tuple(omitted),
        covariances=np.concatenate(covariances) if covariances else None,
        spectrum=spectrum,
    )


def _shared_channels(measured: list[Measured], omitted: list[LeftOut]) -> list[str]:
    """A channel that is dead or absent in one file goes from all: filling it in would mark that file."""
    names: dict[str, str] = {}
    for one in measured:
        for name in one.channels:
            names.setdefault(channel_key(name), name)
    explained = {(each.recording, channel_key(each.name)) for each in omitted if each.kind == "channel"}
    shared = dict(names)
    for one in measured:
        alive = dict(zip(map(channel_key, one.channels), (one.recorded_span > 0).mean(axis=0), strict=True))
        # A channel that fails for most of a recording costs less than most of that recording's windows.
        enough = max(alive.values()) / 2
        for key, name in names.items():
            if alive.get(key, 0) < enough:
                shared.pop(key, None)
                if (one.name, key) not in explained:
                    reason = "flat in a recording" if key in alive else "missing from a recording"
                    omitted.append(LeftOut("channel", one.name, name, reason))
        if not shared:
            raise FoldwiseError(
                f"'{one.name}' has no working channel in common with the recordings before it: it has "
                f"{', '.join(one.channels[:5])}, and '{measured[0].name}' has "
                f"{', '.join(measured[0].channels[:5])}. Rename the channels, or narrow the pattern."
            )
    return list(shared.values())


def _check_scales(measured: list[Measured]) -> None:
    sizes = [float(np.median(one.recorded_span[one.recorded_span > 0])) for one in measured]
    small, large = int(np.argmin(sizes)), int(np.argmax(sizes))
    if sizes[large] > _UNIT_MISMATCH * sizes[small]:
        raise FoldwiseError(
            f"The signal in '{measured[large].name}' is {sizes[large] / sizes[small]:,.0f} times the size of "
            f"that in '{measured[small].name}', so one has the wrong unit. Export that one again."
        )


def _clean_windows(
    one: Measured, columns: NDArray[np.intp], recipe: Recipe, omitted: list[LeftOut]
) -> NDArray[np.intp]:
    faults = {
        "missing or infinite values": ~np.isfinite(one.power[:, columns]).all(axis=(1, 2))
        | ~np.isfinite(one.recorded_span[:, columns]).all(axis=1),
        "a channel is flat": (one.recorded_span[:, columns] == 0).any(axis=1)
        | (one.power[:, columns] == 0).any(axis=(1, 2)),
    }
    if recipe.reject:
        too_large = one.span[:, columns].max(axis=1) * 1e6 > recipe.reject
        faults[f"a channel spans more than {recipe.reject:g} µV"] = too_large
    keep = np.ones(len(one.windows), dtype=bool)
    onsets = one.windows["onset"].to_numpy()
    for reason, faulty in faults.items():
        omitted += [LeftOut("window", one.name, f"{onset:g} s", reason) for onset in onsets[keep & faulty]]
        keep &= ~faulty
    if not keep.any():
        omitted.append(LeftOut("file", one.name, "", "no usable window"))
    return np.flatnonzero(keep)


def _nothing_left(omitted: list[LeftOut]) -> FoldwiseError:
    counts = Counter((each.kind, each.reason) for each in omitted if each.kind != "channel")
    causes = "; ".join(f"{n} {kind}{'s' * (n > 1)}: {reason}" for (kind, reason), n in counts.items())
    return FoldwiseError(
        f"No window is left ({causes}). Check the recordings, the window's length and the rejection limit."
    )
