"""EDF and BDF files, with the faults that MNE reads past: truncation, gaps and unknown units."""

import re
from pathlib import Path
from typing import BinaryIO

import mne

from foldwise.errors import FoldwiseError
from foldwise.inputs.recipe import volts_in
from foldwise.inputs.recordings.source import NoSignal, Source, not_of_format, truncated
from foldwise.inputs.text import recode

_ANNOTATIONS = ("EDF Annotations", "BDF Annotations")


def open_edf(path: Path, encoding: str | None) -> Source:
    units = _checked_units(path)
    # Latin-1 keeps every byte, so that the annotations can be decoded afterwards.
    raw = mne.io.read_raw(path, infer_types=True, encoding="latin1")
    true, decoded = recode(map(str, raw.annotations.description), f"An annotation of '{path}'", encoding)
    if true:
        raw.annotations.rename(true)
    # MNE takes any unit that it does not know for volts. Only here does it say what it has applied.
    applied = raw._raw_extras[0]["units"]
    scales = {
        index: None if (volts := volts_in(unit)) is None else volts / float(factor)
        for index, (unit, factor) in enumerate(zip(units, applied, strict=True))
    }
    unscaled = {index: scale for index, scale in scales.items() if scale != 1}
    return Source(raw, [path], unscaled, notes=decoded.notes("The text of some annotations"))


def _checked_units(path: Path) -> list[str]:
    """The unit of each signal, counted as MNE does, without the annotation channels."""
    is_bdf = path.suffix.lower() == ".bdf"
    with path.open("rb") as file:
        header = file.read(256)
        if not (b"BIOSEMI" in header[:10] if is_bdf else re.match(rb"[\d. \0]{8}", header)):
            raise truncated(path) if len(header) < 8 else not_of_format(path, "a BDF" if is_bdf else "an EDF")
        if len(header) < 256:
            raise truncated(path)
        count = int(_text(header[252:]))
        signals = file.read(256 * count)
        if len(signals) < 256 * count:
            raise truncated(path)

        def column(offset: int, width: int) -> list[str]:
            first = offset * count
            return [_text(signals[at : at + width]) for at in range(first, first + width * count, width)]

        labels, units = column(0, 16), column(96, 8)
        if all(label in _ANNOTATIONS for label in labels):
            raise NoSignal("it holds only annotations")
        sizes = [int(samples) * (3 if is_bdf else 2) for samples in column(216, 8)]
        start = file.tell()
        records = (path.stat().st_size - start) // sum(sizes)
        if records < max(int(_text(header[236:244])), 1):
            raise truncated(path)
        clocks = [index for index, label in enumerate(labels) if label in _ANNOTATIONS]
        if header[192:197] in (b"EDF+D", b"BDF+D") and clocks:
            first = start + sum(sizes[: clocks[0]])
            stamps = range(first, first + records * sum(sizes), sum(sizes))
            _check_continuous(path, file, stamps, float(_text(header[244:252])))
    return [unit for label, unit in zip(labels, units, strict=True) if label not in _ANNOTATIONS]


def _check_continuous(path: Path, file: BinaryIO, stamps: range, duration: float) -> None:
    """Many systems mark every export as discontinuous, so look at the time stamp of each record."""
    onsets = []
    for position in stamps:
        file.seek(position)
        onsets.append(float(file.read(32).partition(b"\x14")[0]))
    for index, onset in enumerate(onsets):
        if abs(onset - onsets[0] - index * duration) > 1e-3:
            raise FoldwiseError(
                f"'{path}' is discontinuous (EDF+D), with a gap after {index * duration:g} s that MNE "
                "would close up. Export each continuous part as a file of its own."
            )


def _text(field: bytes) -> str:
    return field.partition(b"\0")[0].decode("latin-1").strip()
