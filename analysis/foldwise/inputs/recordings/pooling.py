"""Joins measured recordings into one table, on the channels that all of them have."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from foldwise.errors import FoldwiseError
from foldwise.inputs.features import Features, LeftOut
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.recordings.channels import channel_key, repeated_names
from foldwise.inputs.recordings.measuring import Measured
from foldwise.inputs.recordings.waveforms import plan_bins

# Units are a factor of 1,000 apart; amplifiers and people are far closer.
_UNIT_MISMATCH = 300


def pool(measured: Sequence[Measured], recipe: Recipe, left_out: Sequence[LeftOut] = ()) -> Features:
    omitted = [*left_out, *(each for one in measured for each in one.left_out)]
    usable = []
    for one in measured:
        if (one.arrays["recorded_span"] > 0).any():
            usable.append(one)
        else:
            reason = "every channel is flat" if len(one.windows["onset"]) else "no usable window"
            omitted.append(LeftOut("file", one.name, "", reason))
    if not usable:
        raise _nothing_left(measured, omitted)
    _check_same_windows(usable, recipe)
    notes = [note for one in usable for note in one.notes] + _settle_repeated_names(usable, omitted)
    channels = _shared_channels(usable, omitted)
    _check_scales(usable)

    tables, power, waveforms, covariances, spectra = [], [], [], [], []
    for one in usable:
        keys = [channel_key(name) for name in one.channels]
        columns = np.array([keys.index(channel_key(name)) for name in channels])
        rows = _clean_windows(one, columns, recipe, omitted)
        tables.append(
            {name: each[rows] for name, each in one.windows.items()} | {"position": np.arange(len(rows))}
        )
        power.append(one.arrays["power"][np.ix_(rows, columns[: recipe.power_channels])])
        if recipe.covariances:
            covariances.append(one.arrays["covariances"][np.ix_(rows, columns, columns)])
        if "waveform" in one.arrays:
            waveforms.append(one.arrays["waveform"][np.ix_(rows, columns)])
        if "spectra" in one.arrays:
            spectra.append(one.arrays["spectra"][:, columns].mean(axis=1))
    windows = pd.DataFrame(
        {name: np.concatenate([each[name] for each in tables]) for name in tables[0]}
    ).infer_objects()
    windows.insert(windows.columns.get_loc("onset"), "position", windows.pop("position"))
    if windows.empty:
        raise _nothing_left(measured, omitted)
    notes += _lost_labels(measured, set(windows["label"]), omitted)
    waveform = None
    if waveforms:
        times = _bin_names(usable[0], recipe)
        values = np.concatenate(waveforms).reshape(len(windows), -1)
        waveform = pd.DataFrame(
            values, columns=[f"{channel} {time}" for channel in channels for time in times]
        )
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
        waveform=waveform,
        notes=tuple(dict.fromkeys(notes)),
    )


def _bin_names(one: Measured, recipe: Recipe) -> tuple[str, ...]:
    if not recipe.waveform or one.cuts.offset is None:
        return ()
    return plan_bins(one.cuts.offset, one.cuts.seconds, recipe.baseline).names()


def _check_same_windows(measured: list[Measured], recipe: Recipe) -> None:
    """A model could tell windows of different lengths apart by that alone."""
    first = measured[0]
    for one in measured:
        differs = abs(one.cuts.seconds - first.cuts.seconds) > 1.5 / min(one.rate, first.rate)
        if differs or _bin_names(one, recipe) != _bin_names(first, recipe):
            spans = (f"{each.cuts.seconds:.3g} s from {each.cuts.offset or 0:.3g} s" for each in (first, one))
            raise FoldwiseError(
                f"'{first.name}' and '{one.name}' give windows that differ ({' and '.join(spans)}). Choose "
                "a part that all of them have, with --epoch or --window."
            )


def _settle_repeated_names(measured: list[Measured], omitted: list[LeftOut]) -> list[str]:
    """A copy of a channel is dropped. Different signals under one name keep MNE's numbers."""
    notes = []
    single = {channel_key(name) for one in measured for name in one.channels}
    for one in measured:
        for name, (first, *others) in repeated_names(one.channels).items():
            measures = [
                values for key, values in one.arrays.items() if key in ("recorded_span", "power", "waveform")
            ]
            if all(
                np.allclose(each[:, first], each[:, other], rtol=1e-9, atol=0, equal_nan=True)
                for each in measures
                for other in others
            ):
                omitted.append(
                    LeftOut("channel", one.name, name, "repeated in a recording; only its first copy is used")
                )
                one.channels[first] = name
            elif channel_key(name) in single:
                omitted.append(
                    LeftOut("channel", one.name, name, "two different signals in a recording have this name")
                )
            else:
                notes.append(
                    f"Several channels are named '{name}'. They are matched across recordings by their order."
                )
                continue
            for place in (first, *others):
                if one.channels[place] != name:
                    one.channels[place] = ""
    return notes


def _shared_channels(measured: list[Measured], omitted: list[LeftOut]) -> list[str]:
    """A channel that is dead or absent in one file goes from all: filling it in would mark that file."""
    names: dict[str, str] = {}
    for one in measured:
        for name in filter(None, one.channels):
            names.setdefault(channel_key(name), name)
    explained = {(each.recording, channel_key(each.name)) for each in omitted if each.kind == "channel"}
    shared = dict(names)
    for one in measured:
        alive = dict(
            zip(map(channel_key, one.channels), (one.arrays["recorded_span"] > 0).mean(axis=0), strict=True)
        )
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
    sizes = [
        float(np.median(one.arrays["recorded_span"][one.arrays["recorded_span"] > 0])) for one in measured
    ]
    small, large = int(np.argmin(sizes)), int(np.argmax(sizes))
    if sizes[large] > _UNIT_MISMATCH * sizes[small]:
        raise FoldwiseError(
            f"The signal in '{measured[large].name}' is {sizes[large] / sizes[small]:,.0f} times the size of "
            f"that in '{measured[small].name}', so one has the wrong unit. Export that one again."
        )


def _clean_windows(
    one: Measured, columns: NDArray[np.intp], recipe: Recipe, omitted: list[LeftOut]
) -> NDArray[np.intp]:
    measures = [one.arrays[key][:, columns] for key in ("power", "waveform") if key in one.arrays]
    faults = {
        "missing or infinite values": ~np.isfinite(np.concatenate(measures, axis=2)).all(axis=(1, 2))
        | ~np.isfinite(one.arrays["recorded_span"][:, columns]).all(axis=1),
        "a channel is flat": (one.arrays["recorded_span"][:, columns] == 0).any(axis=1)
        | (one.arrays["power"][:, columns] == 0).any(axis=(1, 2)),
    }
    if recipe.reject:
        too_large = one.arrays["span"][:, columns].max(axis=1) * 1e6 > recipe.reject
        faults[f"a channel spans more than {recipe.reject:g} µV"] = too_large
    onsets = one.windows["onset"]
    keep = np.ones(len(onsets), dtype=bool)
    for reason, faulty in faults.items():
        omitted += [LeftOut("window", one.name, f"{onset:g} s", reason) for onset in onsets[keep & faulty]]
        keep &= ~faulty
    if not keep.any():
        omitted.append(LeftOut("file", one.name, "", "no usable window"))
    return np.flatnonzero(keep)


def _lost_labels(measured: Sequence[Measured], left: set[str], omitted: list[LeftOut]) -> list[str]:
    """Notes on classes that lost every window. If that leaves only one, there is nothing to tell apart."""
    notes = []
    for label in sorted({each for one in measured for each in one.cuts.labels_seen} - left, key=str):
        holders = [one for one in measured if label in one.cuts.labels_seen]
        if len(left) == 1:
            names = {one.name for one in holders}
            causes = _causes(holders, [each for each in omitted if each.recording in names])
            raise FoldwiseError(f"No window of '{label}' is left, so only one class remains. {causes}")
        if isinstance(label, str):
            notes.append(f"Every window of '{label}' was left out, so that class takes no part.")
    return notes


def _nothing_left(measured: Sequence[Measured], omitted: list[LeftOut]) -> FoldwiseError:
    return FoldwiseError(f"No window is left. {_causes(measured, omitted)}")


def _causes(measured: Sequence[Measured], omitted: list[LeftOut]) -> str:
    counts = Counter((each.kind, each.reason) for each in omitted if each.kind != "channel")
    causes = "; ".join(f"{n} {kind}{'s' * (n > 1)}: {reason}" for (kind, reason), n in counts.items())
    if marks := sorted({text for one in measured for text in one.cuts.bad_marks}):
        named = ", ".join(map(repr, marks[:5]))
        return f"Left out were {causes}. The annotations that mark them as bad are {named}: check those."
    return f"Left out were {causes}. Check the recordings, --channels, the window's length and --reject."
