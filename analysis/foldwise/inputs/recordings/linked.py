"""BrainVision and EEGLAB, whose header names the file that holds the signal. Renaming breaks that link."""

import re
from pathlib import Path, PureWindowsPath
from typing import Any

import mne
import numpy as np

from foldwise.errors import FoldwiseError
from foldwise.inputs.recordings.source import Source, check_present, not_of_format, truncated


def open_brainvision(path: Path) -> Source:
    header = path.read_bytes()
    if not re.search(rb"(?i)Brain ?Vision|V-Amp|NeurOne|\[Common Infos\]", header[:2000]):
        raise not_of_format(path, "a BrainVision header")

    def entry(key: bytes) -> str:
        found = re.search(rb"(?im)^" + key + rb"\s*=(.*)", header)
        is_unicode = re.search(rb"(?i)Codepage=UTF-8", header)
        return found[1].strip().decode("utf-8" if is_unicode else "latin-1", "replace") if found else ""

    if not entry(b"DataFile"):
        raise FoldwiseError(f"'{path}' names no DataFile. Export the recording again.")
    data = _linked_file(path, entry(b"DataFile"))
    if data is None:
        raise _absent(path, entry(b"DataFile"))
    markers = _linked_file(path, entry(b"MarkerFile")) if entry(b"MarkerFile") else None
    overrides = {"data_fname": data.absolute(), "marker_fname": markers.absolute() if markers else False}
    raw = mne.io.read_raw_brainvision(path, overrides=overrides)
    # MNE takes the length from the data file's size, so a cut shows only in a broken last sample.
    values = raw.n_times * int(entry(b"NumberOfChannels"))
    broken = entry(b"DataFormat").upper() == "BINARY" and (not values or data.stat().st_size % values)
    if broken or raw.n_times < int(entry(b"DataPoints") or 0):
        raise truncated(data)
    return Source(raw, [path, data])


def open_eeglab(path: Path) -> Source:
    from pymatreader import read_mat

    _check_whole_mat(path)
    fields = read_mat(path, ["EEG", "trials", "pnts", "nbchan", "epoch", "datfile"])
    fields = fields.get("EEG", fields)
    trials, files = int(fields.get("trials", 1)), [path]
    named = fields.get("data", fields.get("datfile"))
    signal = None
    if trials == 1 and not isinstance(named, str):
        signal = mne.io.read_raw_eeglab(path)
        named = Path(signal.filenames[0] or path).name
    if isinstance(named, str) and named.lower().endswith(".fdt"):
        data = _linked_file(path, named)
        if data and data.stat().st_size < 4 * trials * int(fields["pnts"]) * int(fields["nbchan"]):
            raise truncated(data)
        if data is None and "data" in fields:
            raise _absent(path, named)
        files += [data] if data else []
    if trials == 1:
        return Source(signal or mne.io.read_raw_eeglab(path), files)
    epochs = mne.read_epochs_eeglab(path)
    return Source(epochs, files, trial_events=_events_at_zero(fields.get("epoch"), trials))


def _check_whole_mat(path: Path) -> None:
    """Follows the chain of variables. The HDF5 form states its length, which its reader checks."""
    size, position = path.stat().st_size, 128
    with path.open("rb") as file:
        header = file.read(position)
        if b"MAT" not in header[:32]:
            raise not_of_format(path, "an EEGLAB")
        if b"MATLAB 7.3" in header:
            return
        while position + 8 <= size:
            file.seek(position + 4)
            position += 8 + int.from_bytes(file.read(4), "little" if header.endswith(b"IM") else "big")
    if position != size:
        raise truncated(path)


def _events_at_zero(epochs: Any, trials: int) -> list[str] | None:
    """MNE joins the names of all events in an epoch, those of the next trial too."""
    if not isinstance(epochs, dict) or not {"eventtype", "eventlatency"} <= epochs.keys():
        return None
    events = []
    for types, latencies in zip(epochs["eventtype"], epochs["eventlatency"], strict=True):
        if not np.size(latencies):
            return None
        nearest = np.abs(np.ravel(latencies).astype(float)).argmin()
        events.append(str(np.ravel(np.array(types, dtype=object))[nearest]).removesuffix(".0"))
    return events if len(events) == trials else None


def _linked_file(header: Path, named: str) -> Path | None:
    """The file that the header names or, if that is gone, the one that was renamed with the header."""
    named = PureWindowsPath(named).name.replace("$b", header.stem)
    pointed, own = header.with_name(named), header.with_suffix(Path(named).suffix)
    check_present(own)
    if not pointed.exists():
        return own if own.exists() else None
    check_present(pointed)
    if own.exists() and own.samefile(pointed):
        return own
    if own.exists() or pointed.with_suffix(header.suffix).exists():
        raise FoldwiseError(
            f"'{header}' points at another recording: inside, it names '{named}' and not '{own.name}'. This "
            "happens when files are renamed. Check which signal belongs to it, then correct the name inside "
            "the header, or export the recording again."
        )
    return pointed


def _absent(header: Path, named: str) -> FoldwiseError:
    return FoldwiseError(
        f"'{header}' keeps its signal in '{named}', which is missing. Put that file in the same folder."
    )
