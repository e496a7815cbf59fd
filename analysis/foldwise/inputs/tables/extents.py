"""Measures what a zipped workbook would unpack to, without unpacking it.

The reader fills the whole rectangle up to a sheet's last cell, and copies a shared text into every cell
that uses it. So a file of a few kilobytes can take gigabytes. The size that a sheet states for itself is no
guide: it may be absent, and it counts cells that are only formatted.
"""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

import numpy as np

from foldwise.errors import FoldwiseError
from foldwise.inputs.tables.grid import HEAD_LINES
from foldwise.inputs.tables.limits import MAX_BYTES, check_size

# A rectangle of this many cells is read in about a second, however empty it is.
_HARMLESS_AREA = 3_000_000
_EMPTIEST = 20
_CHUNK = 2**23
_CELL = re.compile(rb"""\sr=["']([A-Z]+)(\d+)["']""")
_SHARED = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)""")
_ROW_REPEATS = re.compile(rb'number-rows-repeated="(\d+)"')
_COLUMN_REPEATS = re.compile(rb'number-columns-repeated="(\d+)"')


@dataclass
class _Extent:
    where: str
    lowest: tuple[int, int] = (0, 0)
    widest: tuple[int, int] = (0, 0)
    used: int = 0
    """The cells of the rows that hold something, up to the last filled cell of each."""

    def add(self, row: int, column: int, repeats: int = 1) -> None:
        self.used += column * repeats
        if row > self.lowest[0]:
            self.lowest = row, column
        if column > self.widest[1]:
            self.widest = row, column

    def check(self) -> None:
        rows, columns = self.lowest[0], self.widest[1]
        if rows * columns > max(_HARMLESS_AREA, _EMPTIEST * self.used):
            cells = " and ".join(dict.fromkeys(_cell_name(*each) for each in (self.lowest, self.widest)))
            raise FoldwiseError(
                f"{self.where} is nearly empty, but reaches as far as {cells}, which makes it {rows:,} rows "
                f"by {columns:,} columns. Delete what lies outside the table, or name another --sheet."
            )
        check_size(self.where, rows=rows - HEAD_LINES, columns=columns)


def check_workbook(path: Path) -> None:
    """Checks what is unpacked as soon as the workbook is opened."""
    if is_zipfile(path):
        with ZipFile(path) as archive:
            check_size(path.name, unpacked=sum(part.file_size for part in archive.infolist()))
            if "content.xml" in archive.namelist():
                _check_open_document(archive, path.name)


def check_sheet(path: Path, sheet: str) -> None:
    """Checks a sheet of an Excel workbook, which is unpacked only when it is asked for."""
    if not is_zipfile(path):
        return
    with ZipFile(path) as archive:
        parts = {name.casefold(): name for name in archive.namelist()}
        extent = _Extent(f"The sheet '{sheet}' of {path.name}")
        if "xl/workbook.xml" in parts:
            part = parts.get(_sheet_part(archive, parts, sheet).casefold())
            if part:
                _check_xml_sheet(archive, part, parts.get("xl/sharedstrings.xml"), extent)
        else:
            for key, name in parts.items():
                if re.fullmatch(r"xl/worksheets/[^/]+\.bin", key):
                    _check_binary_sheet(archive, name, _Extent(f"A sheet of {path.name}"))


def check_loaded_sheet(path: Path, sheet: str, end: tuple[int, int] | None) -> None:
    """The old format is unpacked as it is opened, but is at least spared being made into text."""
    if end and not is_zipfile(path):
        _check_stated(_Extent(f"The sheet '{sheet}' of {path.name}"), *end, path.stat().st_size)


def _check_stated(extent: _Extent, last_row: int, last_column: int, size: int) -> None:
    extent.add(last_row + 1, last_column + 1)
    extent.used = size // 6  # No binary cell takes fewer bytes.
    extent.check()


def _sheet_part(archive: ZipFile, parts: dict[str, str], sheet: str) -> str:
    def listed(part: str, tag: str) -> list[dict[str, str]]:
        root = ElementTree.fromstring(archive.read(parts[part]))
        found = root.iterfind(f".//{{*}}{tag}")
        return [{key.rpartition("}")[2]: value for key, value in each.items()} for each in found]

    link = next(
        (each.get("id") for each in listed("xl/workbook.xml", "sheet") if each["name"] == sheet), None
    )
    links = listed("xl/_rels/workbook.xml.rels", "Relationship")
    target = next((each["Target"] for each in links if each["Id"] == link), "")
    return "xl/" + target.lstrip("/").removeprefix("xl/")


def _check_xml_sheet(archive: ZipFile, part: str, strings: str | None, extent: _Extent) -> None:
    lengths = np.zeros(1, dtype=np.int64)
    if strings:
        # An entry's length includes its tags, which errs on the safe side by a few bytes.
        sizes = (len(each) for batch in _pieces(archive, strings, b"si>") for each in batch if b"</" in each)
        lengths = np.append(np.fromiter(sizes, np.int64), 0)
    # A cell that uses a shared text takes at least 20 bytes of the sheet.
    count_text = lengths.max() * archive.getinfo(part).file_size / 20 > MAX_BYTES
    text = number = 0
    for rows in _pieces(archive, part, b"row>"):
        for row in rows:
            number += 1
            # A cell that is only formatted holds neither a value nor an inline string.
            end = row.rfind(b"v>")
            if (end := max(end, row.rfind(b"is>", max(end, 0)))) >= 0:
                if cell := _CELL.match(row, max(row.rfind(b' r="', 0, end), 0)):
                    extent.add(int(cell[2]), _column_number(cell[1]))
                else:
                    extent.add(number, row.count(b"c>"))
        if count_text:
            used = np.array(_SHARED.findall(b"".join(rows)), dtype="S20").astype(np.int64)
            text += int(lengths.take(used, mode="clip").sum())
            check_size(extent.where, unpacked=text)
        check_size(
            extent.where, rows=extent.used // max(extent.widest[1], 1) - HEAD_LINES, columns=extent.widest[1]
        )
    extent.check()


def _check_binary_sheet(archive: ZipFile, part: str, extent: _Extent) -> None:
    """Walking the records would cost more than reading them, so this trusts the stated size."""
    with archive.open(part) as file:
        _, found, rest = file.read(1024).partition(b"\x94\x01\x10")
    if found and len(rest) >= 16:
        _, row, _, column = struct.unpack_from("<4I", rest)
        _check_stated(extent, row, column, archive.getinfo(part).file_size)


def _check_open_document(archive: ZipFile, file: str) -> None:
    """Runs of equal rows and cells are stored once, with a count."""
    extent, number, text = _Extent(f"A sheet of {file}"), 0, 0
    for rows in _pieces(archive, "content.xml", b"</table:table-row>"):
        for row in rows:
            if b"<table:table " in row:
                extent.check()
                extent, number = _Extent(extent.where), 0
            # Rows with no cell close themselves, and so come in one piece with the next.
            *skipped, last = row.split(b"<table:table-row")
            repeats = [
                int(found[1]) if (found := _ROW_REPEATS.search(each)) else 1 for each in (*skipped[1:], last)
            ]
            number += sum(repeats)
            filled = last[: last.find(b">", at)] if (at := last.rfind(b"office:value-type")) >= 0 else b""
            if filled:
                runs = [int(count) for count in _COLUMN_REPEATS.findall(filled)]
                cells = filled.count(b"<table:table-cell") + filled.count(b"<table:covered-table-cell")
                extent.add(number, cells + sum(runs) - len(runs), repeats[-1])
                for cell in last.split(b"<table:table-cell") if runs or repeats[-1] > 1 else ():
                    run = _COLUMN_REPEATS.search(cell)
                    text += len(cell.partition(b"<text:p")[2]) * (int(run[1]) if run else 1) * repeats[-1]
    extent.check()
    check_size(file, unpacked=text)


def _pieces(archive: ZipFile, part: str, end: bytes) -> Iterator[list[bytes]]:
    """The part, cut at each `end`, a few megabytes at a time."""
    rest = b""
    with archive.open(part) as file:
        while chunk := file.read(_CHUNK):
            *whole, rest = (rest + chunk).split(end)
            # No real row is this long, and keeping it would copy it again with every chunk.
            rest = rest[-4 * _CHUNK :]
            yield whole


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - 64
    return number


def _cell_name(row: int, column: int) -> str:
    letters = ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(65 + letter) + letters
    return f"cell {letters}{row}"
