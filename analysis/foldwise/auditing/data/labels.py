"""What is predicted from a folder of recordings: part of the path, an event, or a column about the person."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from foldwise.auditing.options import Options
from foldwise.errors import FoldwiseError
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.recordings.selection import Selection, subject_key
from foldwise.inputs.tables import Table, read_table
from foldwise.inputs.tables.names import find_column, name_key

SUBJECT_COLUMNS = ("participantid", "subjectid", "subject", "participant", "id")
PARTICIPANTS = "participants.tsv"
_LISTED = 8


class Labelling(NamedTuple):
    """`labels` and `recipe` are as `recording_features` takes them."""

    target: str
    labels: Mapping[str, Any] | str | None
    recipe: Recipe
    notes: tuple[str, ...] = ()


def choose_labels(selection: Selection, recipe: Recipe, options: Options) -> Labelling:
    folder, asked = selection.folder, options.get("target")
    if "labels" in options:
        if asked is None:
            raise FoldwiseError("--labels names a table of subjects, and --target its column. Give both.")
        # BIDS keeps participants.tsv beside the recordings, so a bare name is looked for there too.
        path = Path(options["labels"])
        return _by_subject(
            _read(path if path.exists() else folder / path, options, asked), asked, recipe, options
        )
    if asked is None:
        if recipe.events or selection.levels("label"):
            return Labelling("label", None, recipe)
        raise FoldwiseError(
            f"Say what to predict from these recordings.{_choices(selection, recipe, options)}"
        )

    key = name_key(asked)
    if field := next((name for name in _fields(selection) if name_key(name) == key), None):
        return Labelling(field, None if field == "label" else field, recipe)
    people = _participants(folder, options)
    if people and key in map(name_key, people.cells):
        return _by_subject(people, asked, recipe, options)
    columns = selection.event_levels()
    if key in map(name_key, columns):
        column = find_column(asked, columns)
        events = recipe.events or {level: level for level in columns[column]}
        if recipe.window:
            raise FoldwiseError(f"'{column}' describes events. In place of --window, give --epoch START END.")
        return Labelling(column, None, replace(recipe, events=events, event_column=column))
    raise FoldwiseError(
        f"These recordings have no '{asked}' to predict.{_choices(selection, recipe, options)}"
    )


def _by_subject(table: Table, asked: str, recipe: Recipe, options: Options) -> Labelling:
    target, subject = table.find(asked), _subject_column(table)
    values = table.quantity(target) if options.get("task") == "regression" else table.values(target)
    pairs = pd.DataFrame({"subject": table.text(subject), "label": values}).dropna().drop_duplicates()
    if len(twice := pairs["subject"][pairs["subject"].duplicated()]):
        raise FoldwiseError(
            f"{table.name} gives '{twice.iloc[0]}' two values of '{target}'. Keep one row for each subject."
        )
    notes = tuple(f"About the table of subjects: {note}" for note in table.notes)
    return Labelling(target, dict(zip(pairs["subject"], pairs["label"], strict=True)), recipe, notes)


def _choices(selection: Selection, recipe: Recipe, options: Options) -> str:
    """Each as the options that choose it, and the values that it has."""
    choices = {f"--target {name}": selection.levels(name) for name in _fields(selection)}
    if people := _participants(selection.folder, options):
        subject = _subject_column(people)
        recorded = (
            people.text(subject).map(subject_key).isin(list(map(subject_key, selection.levels("subject"))))
        )
        for name in people.cells.columns.drop(subject):
            choices[f"--target {_quoted(name)}"] = people.text(name)[recorded].dropna().unique().tolist()
    if columns := selection.event_levels():
        choices |= {f"--target {_quoted(name)} --epoch 0 1": levels for name, levels in columns.items()}
    else:
        codes, are_epochs = selection.stored_events(recipe)
        choices[f"--events {_quoted(','.join(codes[:2]))}{' --epoch 0 1' * (not are_epochs)}"] = codes
    choices = {option: levels for option, levels in choices.items() if len(levels) > 1}
    if not choices:
        return (
            " Nothing in them could be a label. Put {label} in --pattern, or name a table of subjects with "
            "--labels and its column with --target."
        )
    width = max(map(len, choices))
    lines = [
        f"\n  {option:{width}}  {', '.join(levels[:_LISTED])}{', ...' * (len(levels) > _LISTED)}"
        for option, levels in choices.items()
    ]
    has_events = any("--epoch" in option for option in choices)
    hint = "\n--epoch gives the seconds from each event. --events A,B keeps only those events." * has_events
    return f" The choices, with their values, are:{''.join(lines)}{hint}"


def _fields(selection: Selection) -> list[str]:
    return [name for name in next(iter(selection.fields.values())) if name != "subject"]


def _participants(folder: Path, options: Options) -> Table | None:
    return (
        _read(folder / PARTICIPANTS, options, "participant_id") if (folder / PARTICIPANTS).exists() else None
    )


def _read(path: Path, options: Options, column: str) -> Table:
    spelling: dict[str, Any] = {name: options.get(name) for name in ("sheet", "decimal", "dates", "encoding")}
    return read_table(path, column=column, **spelling)


def _subject_column(table: Table) -> str:
    keys = {name_key(name): name for name in table.cells}
    return next((keys[key] for key in SUBJECT_COLUMNS if key in keys), table.cells.columns[0])


def _quoted(text: str) -> str:
    return f'"{text}"' if " " in text else text
