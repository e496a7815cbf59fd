"""What a BIDS folder says about its recordings, found and read by MNE-BIDS."""

import json
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from foldwise.errors import FoldwiseError
from foldwise.inputs.features import LeftOut
from foldwise.inputs.recordings.events import Columns, event_key
from foldwise.inputs.recordings.source import check_present, naming_failures
from foldwise.inputs.text import decode

# In order of preference, where one recording is there in two formats.
_EXTENSIONS = (".vhdr", ".edf", ".bdf", ".set", ".fif", ".mefd", ".cnt", ".gdf")
_SUFFIXES = ("eeg", "ieeg", "epo")
_NO_VALUE = "n/a"
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|n/?a|nan|", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Sidecars:
    events: Columns
    channels: Columns
    epoch_length: float | None
    """Seconds, where epochs are stored end to end."""


def is_bids(folder: Path) -> bool:
    return (folder / "dataset_description.json").exists() or bool(_candidates(folder))


def find_bids_recordings(root: Path) -> tuple[list[str], list[LeftOut]]:
    """The relative paths of the EEG recordings, or of the intracranial ones if there is no EEG."""
    paths = _candidates(root)
    if not paths:
        raise FoldwiseError(
            f"'{root}' is a folder, but it has no EEG recording where BIDS puts them. Say which of its "
            "files are recordings, as in --pattern '{subject}_{label}.edf'."
        )
    has_scalp = any(path.parent.name == "eeg" for path in paths)
    names, left_out, seen = [], [], set()
    for path in sorted(paths, key=lambda path: (_EXTENSIONS.index(path.suffix.lower()), path)):
        name = path.relative_to(root).as_posix()
        if path.with_suffix("") in seen:
            left_out.append(LeftOut("file", name, "", "the same recording in another format"))
        elif has_scalp and path.parent.name != "eeg":
            left_out.append(LeftOut("file", name, "", "intracranial, where others are scalp EEG"))
        elif int(entities(name).get("split", 1)) == 1:  # MNE reads the later parts with the first.
            names.append(name)
        seen.add(path.with_suffix(""))
    return names, left_out


def entities(name: str) -> dict[str, str]:
    """Such as subject, session, task and run. There are none unless the file's name is in BIDS form."""
    if not PurePosixPath(name).name.startswith("sub-"):
        return {}
    from mne_bids import get_entities_from_fname

    found = get_entities_from_fname(name, on_error="ignore")
    return {key: value for key, value in found.items() if value is not None}


def with_entities(found: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
    """Adds to each path's fields the entities that they lack. All get the same ones."""
    named = {name: entities(name) for name in found}
    keys = dict.fromkeys(key for each in named.values() for key in each if key not in ("recording", "split"))
    return {name: {key: named[name].get(key, _NO_VALUE) for key in keys} | found[name] for name in found}


def read_sidecars(path: Path) -> Sidecars:
    return Sidecars(read_events(path), _read_table(path, "channels", "name"), _epoch_length(path))


def read_events(path: Path) -> Columns:
    return _read_table(path, "events", "onset", numbers=("onset", "duration"))


def _epoch_length(recording: Path) -> float | None:
    if (path := _find(recording, recording.stem.rpartition("_")[2], ".json")) is None:
        return None
    check_present(path)
    with naming_failures(path):
        settings = json.loads(decode(path.read_bytes(), str(path)).text)
        length = str(settings.get("EpochLength"))
        is_epoched = event_key(str(settings.get("RecordingType"))) == "epoched"
    return float(length) or None if is_epoched and re.fullmatch(r"\d+\.?\d*", length) else None


def _candidates(root: Path) -> list[Path]:
    folders = [f"sub-*/{session}{kind}" for session in ("", "ses-*/") for kind in ("eeg", "ieeg")]
    paths = (path for folder in folders for path in root.glob(f"{folder}/sub-*"))
    return [path for path in paths if path.suffix.lower() in _EXTENSIONS and path.stem.endswith(_SUFFIXES)]


def _read_table(recording: Path, kind: str, required: str, numbers: tuple[str, ...] = ()) -> Columns:
    if (path := _find(recording, kind, ".tsv")) is None:
        return {}
    # The public readers want a whole valid data set, and give only one column of events.
    from mne_bids.tsv_handler import _from_tsv

    with naming_failures(path):
        try:
            table = _from_tsv(path)
        except ValueError as error:
            cause = str(error).partition(";")[0]
            raise FoldwiseError(
                f"'{path}' is not a table as BIDS wants it: {cause}. Give every line the same number of "
                "cells, with tabs between them, and let the first line name the columns."
            ) from error
    columns = {
        name.strip(' "').lower().replace(" ", "_"): [cell.strip('"') for cell in cells]
        for name, cells in table.items()
    }
    if columns and required not in columns:
        raise FoldwiseError(
            f"'{path}' has no column '{required}'. Its first line must hold the names, with tabs between."
        )
    for name in numbers:
        for line, cell in enumerate(columns.get(name, ()), 2):
            # Some tools repeat the header when they join tables.
            if not _NUMBER.fullmatch(cell) and cell.lower() != name:
                raise FoldwiseError(
                    f"'{path}', line {line}: the {name} '{cell}' is no number of seconds, nor n/a."
                )
    return columns


def _find(recording: Path, suffix: str, extension: str) -> Path | None:
    """The sidecar beside the recording, or the one that it inherits from a folder above."""
    beside = recording.with_name(f"{recording.name.rpartition('_')[0]}_{suffix}{extension}")
    if beside.is_symlink():
        check_present(beside)
    if beside.is_file():
        return beside
    own = entities(recording.name)
    roots = [
        each.parent for each in recording.absolute().parents[:3] if each.name == f"sub-{own.get('subject')}"
    ]
    if not roots:
        return None
    from mne_bids import BIDSPath

    known: dict[str, Any] = {
        key: own.get(key) for key in ("subject", "session", "task", "acquisition", "run")
    }
    with naming_failures(recording):
        place = BIDSPath(root=roots[0], datatype=recording.parent.name, check=False, **known)
        found = place.find_matching_sidecar(suffix, extension, on_error="ignore")
    if found is None:
        return None
    from mne_bids import get_entities_from_fname

    # MNE-BIDS also offers the sidecar of another run, if this recording's name has no run.
    theirs = get_entities_from_fname(found, on_error="ignore")
    return Path(found) if all(value in (None, own.get(key)) for key, value in theirs.items()) else None
