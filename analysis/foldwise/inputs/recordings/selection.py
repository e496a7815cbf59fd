"""Which files of a folder are recordings, and where each one's label comes from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from foldwise.errors import FoldwiseError
from foldwise.inputs.features import LeftOut
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.recordings import bids
from foldwise.inputs.recordings.events import is_event
from foldwise.inputs.recordings.patterns import Fields, find_recordings, match_names, natural_order
from foldwise.inputs.recordings.reading import read_recording
from foldwise.inputs.recordings.source import NoSignal

# Folders of a BIDS data set that hold other versions of its recordings.
_OTHER_VERSIONS = ("derivatives/", "sourcedata/")


class Selection(NamedTuple):
    folder: Path
    fields: dict[str, Fields]
    """By relative path: those of the pattern, and in a BIDS folder the entities."""
    left_out: list[LeftOut]

    def levels(self, field: str) -> list[str]:
        return list(dict.fromkeys(each[field] for each in self.fields.values() if field in each))

    def event_levels(self) -> dict[str, list[str]]:
        """The values of each column of the BIDS events tables that could be a label."""
        columns: dict[str, dict[str, None]] = {}
        for name in self.fields:
            for column, cells in bids.read_events(self.folder / name).items():
                if column not in ("onset", "duration", "sample"):
                    columns.setdefault(column, {}).update(dict.fromkeys(filter(is_event, set(cells))))
        return {column: sorted(levels, key=natural_order) for column, levels in columns.items() if levels}

    def stored_events(self, recipe: Recipe) -> tuple[list[str], bool]:
        """Some events that the files themselves hold, and whether they are epochs. Opens only a few."""
        codes: set[str] = set()
        are_epochs = False
        for name in list(self.fields)[:4]:
            try:
                recording = read_recording(self.folder, name, replace(recipe, channels=None))
            except NoSignal:
                continue
            are_epochs |= recording.trials is not None
            named = (
                {mark.text for mark in each if is_event(mark.text)} for each in recording.event_sources(None)
            )
            codes |= next(filter(None, named), set())
        return sorted(codes, key=natural_order), are_epochs


def select(folder: Path, pattern: str | None, files: Sequence[str] | None = None) -> Selection:
    if not folder.is_dir():
        raise FoldwiseError(f"'{folder}' is not a folder. Give the folder that holds the recordings.")
    is_bids = bids.is_bids(folder)
    left_out: list[LeftOut] = []
    if pattern is None:
        names, left_out = (files, []) if files else bids.find_bids_recordings(folder)
        fields: dict[str, Fields] = {name: {} for name in (files or sorted(names, key=natural_order))}
    elif files:
        fields = match_names(files, pattern)
    else:
        fields, left_out = find_recordings(folder, pattern)
        if is_bids and not pattern.startswith(_OTHER_VERSIONS):
            copies = [name for name in fields if name.startswith(_OTHER_VERSIONS)]
            if len(copies) < len(fields):
                left_out += [LeftOut("file", name, "", "in derivatives or sourcedata") for name in copies]
                fields = {name: each for name, each in fields.items() if not name.startswith(_OTHER_VERSIONS)}
    if is_bids:
        fields = bids.with_entities(fields)
    if any(each.get("subject", "n/a") == "n/a" for each in fields.values()):
        raise FoldwiseError(
            f"The pattern '{pattern}' has no {{subject}}. Put it where the path names the person."
        )
    return Selection(folder, fields, left_out)


def labelled(selection: Selection, labels: Mapping[str, Any] | str) -> Selection:
    """With each recording's label: a field of its path, or its subject's entry in a mapping."""
    fields, left_out = {}, list(selection.left_out)
    if isinstance(labels, str):
        known, key, reason = (
            {each: each for each in selection.levels(labels) if each != "n/a"},
            labels,
            f"no {labels}",
        )
    else:
        known = {subject_key(name): label for name, label in labels.items() if not pd.isna(label)}
        key, reason = "subject", "the subject has no label"
    for name, each in selection.fields.items():
        value = each.get(key, "") if isinstance(labels, str) else subject_key(each[key])
        if value in known:
            fields[name] = {**each, "label": known[value]}
        else:
            left_out.append(LeftOut("file", name, "", reason))
    if not fields and isinstance(labels, str):
        raise FoldwiseError(f"The recordings' paths have no field '{labels}' to take the labels from.")
    if not fields:
        raise FoldwiseError(
            f"No subject has a label: the paths give names such as '{value}', and the table has "
            f"{', '.join(map(repr, list(labels)[:3])) or 'none'}. Make the two spell the subjects alike."
        )
    return Selection(selection.folder, fields, left_out)


def subject_key(name: object) -> str:
    """The same for 'sub-01', '01' and the 1 that a spreadsheet makes of it."""
    key = str(name).removeprefix("sub-")
    return str(int(key)) if key.isdecimal() else key
