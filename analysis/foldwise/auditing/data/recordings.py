"""Windows of recordings, or `mne.Epochs`, as rows: band power as features, the subject as the group."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import pandas as pd

from foldwise.auditing.data.dataset import Column, Dataset, Omission, check_enough
from foldwise.auditing.data.roles import likely_group
from foldwise.auditing.data.targets import read_target
from foldwise.auditing.options import RECIPE_OPTIONS, Options
from foldwise.errors import FoldwiseError
from foldwise.inputs.features import Features
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.recordings import epochs_features, recording_features
from foldwise.inputs.recordings.channels import channel_key
from foldwise.inputs.tables import frame_table, read_table
from foldwise.inputs.tables.names import find_column, name_key

SUBJECT_COLUMNS = ("participantid", "subjectid", "subject", "participant", "id")


def recordings_dataset(folder: Path, options: Options) -> Dataset:
    if "pattern" not in options:
        raise FoldwiseError(
            f"{folder} is a folder. Say which of its files are recordings, as in "
            "--pattern '{subject}_{label}.edf'."
        )
    if ("labels" in options) != ("target" in options):
        raise FoldwiseError(
            "For recordings, --labels names a table of subjects and --target its column. Give both."
        )
    target, labels = _subject_labels(folder, options) if "labels" in options else ("label", None)
    measured = recording_features(
        folder, options["pattern"], _recipe(options), labels=labels, n_jobs=options.get("n_jobs", -1)
    )
    windows = measured.windows
    group = None if options.get("no_group") else find_column(options.get("group", "subject"), windows)
    # Windows of a recording with one label stand or fall together, so the null moves them together.
    whole = (windows.groupby("recording")["label"].nunique() == 1).all()
    block = "recording" if whole else None
    return _dataset("recordings", measured, target, windows["label"], measured.power, group, block, options)


def epochs_dataset(epochs: Any, options: Options) -> Dataset:
    measured = epochs_features(epochs, _recipe(options))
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
    given: Any,
    group: str | None,
    block: str | None,
    options: Options,
) -> Dataset:
    windows = measured.windows
    alone = group is None or (windows[group].nunique() == 1 and "group" not in options)
    if alone and not options.get("no_group"):
        # One person alone can still be tested on a session, or a recording, that the model has not seen.
        several = (name for name in ("session", block) if name in windows and windows[name].nunique() > 2)
        group = next(several, group if block else None)
    if group and windows[group].isna().any():
        raise FoldwiseError(f"Some epochs have no '{group}'. Fill it in, or drop them first.")

    described = frame_table(windows, source)
    people = Column.of(group, windows[group]) if group else None

    def within_people(name: str | None) -> Column | None:
        if people is None or name is None or name == group or name not in windows:
            return None
        return Column.of(name, windows[name]).within(people)

    time = find_column(options["time"], windows) if "time" in options else None
    values = described.values(str(labels.name)) if "target" in options else labels
    task, task_reason, y, classes = read_target(target, values, options.get("task"))
    band_power = f"log band power in each of {len(measured.channels)} channels"
    data = Dataset(
        source=source,
        target=target,
        task=task,
        task_reason=task_reason,
        y=y,
        classes=classes,
        features=measured.power,
        given=given,
        group=people,
        block=within_people(block),
        session=within_people("session" if "session" in windows else "ses"),
        time=Column.of(time, described.values(time), ordered=True) if time else None,
        left_out=_omissions(measured),
        notes=[
            f"Your models get the signal itself; the lottery, the order check and the null use {band_power}."
            if source == "epochs" and given is not None
            else f"The features are {band_power}."
        ],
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
    return Recipe(**settings)


def _subject_labels(folder: Path, options: Options) -> tuple[str, dict[str, Any]]:
    # BIDS keeps participants.tsv beside the recordings, so a bare name is looked for there too.
    path = Path(options["labels"]) if Path(options["labels"]).exists() else folder / options["labels"]
    table = read_table(
        path,
        column=options["target"],
        sheet=options.get("sheet"),
        decimal=options.get("decimal"),
        encoding=options.get("encoding"),
    )
    target = table.find(options["target"])
    keys = {name_key(name): name for name in table.cells}
    subject = next((keys[key] for key in SUBJECT_COLUMNS if key in keys), table.cells.columns[0])
    pairs = (
        pd.DataFrame({"subject": table.text(subject), "label": table.values(target)})
        .dropna()
        .drop_duplicates()
    )
    if len(twice := pairs["subject"][pairs["subject"].duplicated()]):
        raise FoldwiseError(
            f"{path.name} gives '{twice.iloc[0]}' two values of '{target}'. Keep one row for each."
        )
    return target, dict(zip(pairs["subject"], pairs["label"], strict=True))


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
