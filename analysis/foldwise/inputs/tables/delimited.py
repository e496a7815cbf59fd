"""From a text file, with any separator, to a grid."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute
from pyarrow import csv as arrow_csv

from foldwise.errors import FoldwiseError
from foldwise.inputs.tables.grid import HEAD_LINES, Counts, Grid, Rows, lay_out
from foldwise.inputs.tables.limits import MAX_CELLS, MAX_ROWS, check_size
from foldwise.inputs.text import decode

# In order of preference: with decimal commas, a comma splits the rows as evenly as the real separator.
_SEPARATORS = "\t;|, "
# A line that is added to a file with quotation marks. One that is never closed swallows it.
_END = "\ue000"


def text_grid(path: Path, encoding: str | None = None) -> Grid:
    stored = path.read_bytes()
    decoded = decode(stored, path.name, encoding)
    decoded.refuse_if_garbled(path.name)
    text = decoded.text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in decoded.text else decoded.text
    if not text or text.isspace():
        raise FoldwiseError(f"{path.name} is empty. Export the table again.")
    ends_abruptly = not text.endswith("\n")
    head = [found[0] for found, _ in zip(re.finditer(r".+\n?", text), range(HEAD_LINES), strict=False)]
    separator = max(_SEPARATORS, key=lambda each: _evenness(head, each)[0])
    width = _evenness(head, separator)[1]
    # Plain ASCII, which large files mostly are, is spared a copy.
    utf8 = stored if text.isascii() and len(text) == len(stored) and b"\r" not in stored else text.encode()
    has_quotes = b'"' in utf8
    end = b"\n" * ends_abruptly + (_END + separator * (width - 1)).encode()
    content = utf8 + end if has_quotes else utf8
    del stored, utf8
    line_count = _count_lines(content) - (not has_quotes and not ends_abruptly)
    check_size(path.name, columns=width)
    if line_count > MAX_ROWS or line_count * width > MAX_CELLS:
        # There are fewer rows than lines where cells hold line breaks.
        full_rows = content.count(separator.encode()) // (width - 1) if width > 1 else line_count
        check_size(path.name, rows=min(line_count, full_rows) - HEAD_LINES, columns=width)

    rows = None
    # Arrow is several times quicker, but takes a space before a quotation mark for part of the cell.
    if separator != " " and not (
        has_quotes and b' "' in content and re.search(re.escape(separator) + ' +"', text)
    ):
        rows = _split_with_arrow(content, separator, width, path.name)
    if rows is None:
        file = io.TextIOWrapper(io.BytesIO(content), "utf-8")
        rows = Rows.pack(_split(file, separator, path.name), path.name)
    lines = np.arange(1, line_count + 1) if len(rows.fields) == line_count else _first_lines(rows)
    if has_quotes and rows.columns[0][-1].as_py() != _END:
        raise FoldwiseError(
            f"{path.name}, line {lines[-1]}: a quotation mark is opened and never closed. Remove it or close "
            "it. If the file ends there, it is truncated: copy or export it again."
        )
    if has_quotes:
        rows, lines = Rows([column[:-1] for column in rows.columns], rows.fields[:-1]), lines[:-1]
    return Grid(*lay_out(rows, lines), separator, ends_abruptly, decoded.notes("The file"))


def _count_lines(content: bytes) -> int:
    """Several times as fast as `bytes.count`."""
    codes = np.frombuffer(content, np.uint8)
    return 1 + sum(
        int(np.count_nonzero(codes[at : at + 2**18] == ord("\n"))) for at in range(0, len(codes), 2**18)
    )


def _evenness(lines: list[str], separator: str) -> tuple[float, int]:
    """How many lines this separator cuts into the same number of fields, and that number."""
    try:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return 0, 1
    alike, width = max(((count, width) for width, count in widths.items() if width > 1), default=(0, 1))
    # Titles and dates hold spaces too, so a space wins only where nothing else comes close.
    return alike / 4 if separator == " " else alike, width


def _split(lines: Iterable[str], separator: str, file: str, first_line: int = 1) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = first_line
    try:
        for row in reader:
            yield row
            line = first_line + reader.line_num
    except csv.Error as error:
        raise FoldwiseError(
            f"{file}, line {line}: a cell runs on for over {csv.field_size_limit():,} characters. Look "
            "there for a quotation mark that is never closed."
        ) from error


def _split_with_arrow(content: bytes, separator: str, width: int, file: str) -> Rows | None:
    """Arrow reads the rows of the usual width, and hands back titles, footnotes and broken rows.

    None if a row is longer than the blocks in which Arrow works.
    """
    odd: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        odd[row.number] = row.text
        return "skip"

    names = list(map(str, range(width)))
    as_text = arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False)
    # Threads stop at the first odd row, since they cannot number it.
    for handler in (None, set_aside):
        reading = arrow_csv.ReadOptions(
            column_names=names, use_threads=not handler, block_size=max(2**20, 2**10 * width)
        )
        parsing = arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in content,
            ignore_empty_lines=False,
            invalid_row_handler=handler,
        )
        with suppress(pa.ArrowInvalid):
            table = arrow_csv.read_csv(pa.BufferReader(content), reading, parsing, as_text)
            break
    else:
        return None
    rows = Rows(table.columns, np.full(table.num_rows, width))
    del table
    # One at a time, so that each reuses the memory of the one before.
    for place, column in enumerate(rows.columns):
        rows.columns[place] = column.combine_chunks()
    if not odd:
        return rows
    others = (next(_split([text], separator, file, number)) for number, text in odd.items())
    return rows.with_rows(Rows.pack(others, file), np.array(list(odd)) - 1, file)


def _first_lines(rows: Rows) -> Counts:
    """The line on which each row starts, where cells hold line breaks."""
    heights = 1 + sum(np.asarray(compute.count_substring(column, "\n")) for column in rows.columns)
    return np.cumsum(heights) - heights + 1
