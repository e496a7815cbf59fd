"""Windows of recordings, or epochs, as rows: band power or the waveform as features, grouped by person."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import mne
import pandas as pd

from foldwise.auditing.data import arrays
from foldwise.auditing.data.dataset import Column, Dataset, Omission, Signal, check_enough
from foldwise.auditing.data.labels import choose_labels
from foldwise.auditing.data.roles import likely_group
from foldwise.auditing.data.targets import read_target
from foldwise.auditing.options import RECIPE_OPTIONS, Options
from foldwise.errors import FoldwiseError
from foldwise.inputs.features import Features
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.recordings import epochs_features, recording_features
from foldwise.inputs.recordings.api import quiet_mne
from foldwise.inputs.recordings.channels import channel_key, is_frontal
from foldwise.inputs.recordings.selection import select
from foldwise.inputs.tables import frame_table
from foldwise.inputs.tables.names import find_column

# Settings that need a sampling rate or the channels' names.
_NOT_FOR_ARRAYS = ("bands", "band_pass", "notch", "baseline", "channels")


def recordings_dataset(folder: Path, options: Options) -> Dataset:
    pattern = options.get("pattern")
    with quiet_mne():
        target, labels, recipe, notes = choose_labels(select(folder, pattern), _recipe(options), options)
    # With events, the waveform is measured too, in case band power shows nothing.
    recipe = replace(recipe, waveform=recipe.waveform or bool(recipe.events))
    measured = recording_features(folder, pattern, recipe, labels=labels, n_jobs=options.get("n_jobs", -1))
    windows = measured.windows
    group = None if options.get("no_group") else find_column(options.get("group", "subject"), windows)
    # Windows of a recording with one label stand or fall together, so the null moves them together.
    whole = (windows.groupby("recording")["label"].nunique() == 1).all()
    block = "recording" if whole else None
    data = _dataset("recordings", measured, target, windows["label"], None, group, block, options)
    return replace(data, private_notes=[*notes, *data.private_notes])


def triple_dataset(triple: tuple[Any, ...], options: Options) -> Dataset:
    epochs, options = arrays.as_epochs(triple), Options(target=arrays.TARGET) | options
    if isinstance(triple[0], mne.BaseEpochs):
        return epochs_dataset(epochs, options)
    if stray := [name for name in _NOT_FOR_ARRAYS if name in options]:
        raise FoldwiseError(
            f"An array has no sampling rate and no channel names, so '{stray[0]}' cannot apply. Ask MOABB "
            "for epochs, with return_epochs=True."
        )
    if not options.get("waveform"):
        options["bands"] = {"power": (1, len(epochs.times) // 2)}
    data = epochs_dataset(epochs, options)
    note = (
        "An array has no sampling rate, so its whole spectrum is one band, and no channel names, so eye "
        "movements were not looked for. MOABB's return_epochs=True gives both."
    )
    # A user's models get the array in its own unit.
    given = data.given * 1e6 if "models" in options else data.given
    return replace(data, given=given, notes=[*data.notes, note])


def epochs_dataset(epochs: Any, options: Options) -> Dataset:
    measured = epochs_features(epochs, replace(_recipe(options), waveform=True))
    windows = measured.windows
    target = find_column(options.get("target", "label"), windows)
    if windows[target].isna().any():
        raise FoldwiseError(f"Some epochs have no '{target}'. Drop them first.")
    group = find_column(options["group"], windows) if "group" in options else None
    if group is None and not options.get("no_group") and epochs.metadata is not None:
        group = likely_group(
            windows[windows.columns.intersection([*epochs.metadata.columns, target])], target
        )
    block = find_column(options["block"], windows) if "block" in options else None
    # A user's pipeline, such as CSP, starts from the signal itself.
    signal = None
    if "models" in options:
        if "band_pass" in options or "notch" in options:
            raise FoldwiseError("Your models get the epochs as they are. Filter them before the audit.")
        place = {channel_key(name): index for index, name in enumerate(epochs.ch_names)}
        picks = [place[channel_key(name)] for name in measured.channels]
        signal = epochs.copy().get_data(picks, verbose="error")[windows["epoch"]]
    return _dataset("epochs", measured, target, windows[target], signal, group, block, options)


def _dataset(
    source: Any,
    measured: Features,
    target: str,
    labels: pd.Series,
    signal: Any,
    group: str | None,
    block: str | None,
    options: Options,
) -> Dataset:
    windows = measured.windows
    alone = group is None or (windows[group].nunique() == 1 and "group" not in options)
    if alone and not options.get("no_group"):
        # One person alone can still be tested on a session, or a recording, that the model has not seen.
        several = (
            name
            for name in ("session", block)
            if name != target and name in windows and windows[name].nunique() > 2
        )
        group = next(several, group if block else None)
    if group and windows[group].isna().any():
        raise FoldwiseError(f"Some epochs have no '{group}'. Fill it in, or drop them first.")

    described = frame_table(windows, source)
    people = Column.of(group, windows[group]) if group else None

    def within_people(name: str | None) -> Column | None:
        if people is None or name is None or name in (group, target) or name not in windows:
            return None
        return Column.of(name, windows[name]).within(people)

    time = find_column(options["time"], windows) if "time" in options else None
    values = described.values(str(labels.name)) if "target" in options else labels
    task, task_reason, y, classes = read_target(target, values, options.get("task"))
    channels = measured.channels
    kinds = "log band power", "the mean voltage in bins of time after the event, less a baseline,"
    band_power, waveform = (f"{kind} in each of {len(channels)} channels" for kind in kinds)
    is_waveform = bool(options.get("waveform"))
    features, kind = (measured.waveform, waveform) if is_waveform else (measured.power, band_power)
    frontal = tuple(filter(is_frontal, channels))
    data = Dataset(
        source=source,
        target=target,
        task=task,
        task_reason=task_reason,
        y=y,
        classes=classes,
        features=features,
        given=features if signal is None else signal,
        signal=Signal(
            channels, frontal, None if is_waveform else measured.waveform, f"The features are {waveform}."
        ),
        group=people,
        block=within_people(block),
        session=within_people("session" if "session" in windows else "ses"),
        time=Column.of(time, described.values(time), ordered=True) if time else None,
        left_out=_omissions(measured),
        notes=[
            f"The features are {kind}."
            if signal is None
            else f"Your models get the signal itself. The lottery, the order check and the null use {kind}."
        ],
        private_notes=list(measured.notes),
    )
    if people is None:
        data.notes.append(
            "No person, session or recording is held out, so the score holds only for these same recordings."
            + " If there are several people, add a 'subject' column to epochs.metadata."
            * (source == "epochs")
        )
    return check_enough(data)


def _recipe(options: Options) -> Recipe:
    settings: dict[str, Any] = {name: value for name, value in options.items() if name in RECIPE_OPTIONS}
    if options.get("waveform"):
        if "bands" in options:
            raise FoldwiseError("--waveform takes the place of band power, so --bands does not apply.")
        settings["bands"] = {}
    return Recipe(**settings, encoding=options.get("encoding"))


def _omissions(measured: Features) -> list[Omission]:
    alike = defaultdict(list)
    for each in measured.left_out:
        alike[each.kind, each.reason].append(each)
    omissions = []
    for (kind, reason), members in alike.items():
        if kind == "channel":
            omissions += [
                Omission(f"channel '{name}'", reason) for name in dict.fromkeys(m.name for m in members)
            ]
        else:
            omissions.append(Omission.of(kind, reason, [f"{m.recording} {m.name}".strip() for m in members]))
    return omissions
