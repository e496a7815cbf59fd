"""Faults in recording files that MNE reads past: truncation, gaps and missing units."""

import re
import struct
from pathlib import Path
from typing import Any, BinaryIO

from foldwise.errors import FoldwiseError

# The only spellings that MNE scales. It takes any other for volts.
_SCALED_UNITS = ("V", "mV", "uV", "\u00b5V", "\x83\xcaV")
_ANNOTATIONS = ("EDF Annotations", "BDF Annotations")


def check_edf(path: Path) -> dict[int, str]:
    """Refuses a truncated or discontinuous EDF or BDF file. Gives the units that MNE will misread.

    The keys count signals as MNE does, without the annotation channels.
    """
    with path.open("rb") as file:
        header = file.read(256)
        if len(header) < 256:
            raise _truncated(path)
        count = int(_text(header[252:]))
        signals = file.read(256 * count)
        if len(signals) < 256 * count:
            raise _truncated(path)

        def column(offset: int, width: int) -> list[str]:
            return [_text(signals[offset * count + width * i :][:width]) for i in range(count)]

        labels, units = column(0, 16), column(96, 8)
        sizes = [int(samples) * (3 if path.suffix.lower() == ".bdf" else 2) for samples in column(216, 8)]
        start = file.tell()
        records = (path.stat().st_size - start) // sum(sizes)
        if records < max(int(_text(header[236:244])), 1):
            raise _truncated(path)
        if header[192:197] in (b"EDF+D", b"BDF+D"):
            clock = next(i for i, label in enumerate(labels) if label in _ANNOTATIONS)
            first = start + sum(sizes[:clock])
            stamps = range(first, first + records * sum(sizes), sum(sizes))
            _check_continuous(path, file, stamps, float(_text(header[244:252])))
    units = [unit for label, unit in zip(labels, units, strict=True) if label not in _ANNOTATIONS]
    return {index: unit for index, unit in enumerate(units) if unit not in _SCALED_UNITS}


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


def check_fif(path: Path) -> None:
    """Follows the chain of tags, which in a truncated file leads past the end."""
    size, position = path.stat().st_size, 0
    with path.open("rb") as file:
        while position + 16 <= size:
            file.seek(position)
            _, _, length, following = struct.unpack(">iiIi", file.read(16))
            if following < 0 or 0 < following <= position:
                return
            position = following or position + 16 + length
    if position != size:
        raise _truncated(path)


def check_brainvision(path: Path, raw: Any) -> None:
    """MNE takes the length from the data file's size; a cut shows in a broken last sample or the header."""
    header, data = path.read_text("latin-1"), Path(raw.filenames[0])
    size, values = data.stat().st_size, raw.n_times * len(raw.ch_names)
    stated = re.search(r"^DataPoints=(\d+)", header, re.MULTILINE)
    broken = "DataFormat=BINARY" in header and (not values or size % values)
    if broken or (stated and raw.n_times < int(stated[1])):
        raise _truncated(data)


def _text(field: bytes) -> str:
    return field.decode("latin-1").strip(" \x00")


def _truncated(path: Path) -> FoldwiseError:
    return FoldwiseError(f"'{path}' is truncated. Copy or export it again, or move it out of the folder.")
