"""Opens a recording of any format that MNE reads, continuous or cut into epochs."""

import struct
from pathlib import Path

import mne

from foldwise.errors import FoldwiseError
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.recordings.edf import open_edf
from foldwise.inputs.recordings.linked import open_brainvision, open_eeglab
from foldwise.inputs.recordings.source import Source, check_present, naming_failures, not_of_format, truncated

# The header that MNE must be given, for each file that it cannot be.
_HEADERS = {".eeg": ".vhdr", ".vmrk": ".vhdr", ".dat": ".vhdr", ".fdt": ".set"}
_FIF_FILE_ID, _FIF_BLOCK_START, _FIF_EPOCHS = 100, 104, 373
_CNT_EVENTS_AT = 886


def open_recording(path: Path, recipe: Recipe) -> Source:
    check_present(path)
    suffix = path.suffix.lower()
    if suffix in _HEADERS and path.with_suffix(_HEADERS[suffix]).exists():
        raise FoldwiseError(
            f"'{path}' is only part of a recording. Point the pattern at the {_HEADERS[suffix]} files."
        )
    with naming_failures(path):
        match suffix:
            case ".edf" | ".bdf":
                return open_edf(path, recipe.encoding)
            case ".vhdr":
                return open_brainvision(path)
            case ".set":
                return open_eeglab(path)
            case ".fif":
                return _open_fif(path)
            case ".cnt":
                return _open_cnt(path, recipe.data_format)
        if path.name.lower().endswith("epo.fif.gz"):
            return Source(mne.read_epochs(path), [path])
        raw = mne.io.read_raw(path)
    # Other formats spread a recording over a folder, or over files that share a name.
    stem = path.name.partition(".")[0]
    parts = (
        path.rglob("*")
        if path.is_dir()
        else (each for each in path.parent.iterdir() if each.name.startswith(stem))
    )
    return Source(
        raw,
        [*sorted(filter(Path.is_file, parts)), *filter(Path.is_file, map(Path, filter(None, raw.filenames)))],
    )


def _open_fif(path: Path) -> Source:
    """Follows the chain of tags, which in a truncated file leads past the end."""
    size, position, has_epochs = path.stat().st_size, 0, False
    with path.open("rb") as file:
        if size >= 4 and file.read(4) != struct.pack(">i", _FIF_FILE_ID):
            raise not_of_format(path, "a FIF")
        while position + 16 <= size:
            file.seek(position)
            kind, _, length, following = struct.unpack(">iiIi", file.read(16))
            has_epochs |= kind == _FIF_BLOCK_START and file.read(4) == struct.pack(">i", _FIF_EPOCHS)
            if following < 0 or 0 < following <= position:
                break
            position = following or position + 16 + length
        else:
            if position != size:
                raise truncated(path)
    if has_epochs:
        return Source(mne.read_epochs(path), [path])
    raw = mne.io.read_raw_fif(path)
    return Source(raw, list(map(Path, raw.filenames)))


def _open_cnt(path: Path, data_format: str | None) -> Source:
    """ANT and Neuroscan use the same ending."""
    with path.open("rb") as file:
        header = file.read(900)
    if header.startswith((b"RIFF", b"RF64")):
        return Source(mne.io.read_raw_ant(path), [path])
    if not header.startswith(b"Version"):
        raise not_of_format(path, "a Neuroscan or ANT")
    size = path.stat().st_size
    if size < 900 or size < struct.unpack_from("<i", header, _CNT_EVENTS_AT)[0]:
        raise truncated(path)
    try:
        recount = True if data_format and size < 2e9 else None
        raw = mne.io.read_raw_cnt(path, data_format=data_format or "auto", recompute_n_samples=recount)
    except RuntimeError as error:
        if data_format or "data_format" not in str(error):
            raise
        raise FoldwiseError(
            f"'{path}' does not say whether its samples have 16 or 32 bits. Give --data-format int16 or "
            "--data-format int32, as your amplifier was set."
        ) from error
    return Source(raw, [path])
