"""Reads a column of text as numbers, dates or categories, and refuses to guess where that changes values."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from foldwise.errors import FoldwiseError
from foldwise.inputs.tables.dates import DATE, written_dates

# "None" and "-" are real categories, as in "pain: none", but never real numbers or dates.
MISSING = r"|na|n/a|nan|nat|<na>|null|\?|#(n/a|div/0!|value!|ref!|name\?|num!|null!)"
NO_NUMBER = r"none|missing|unknown|n\.a\.?|[-–—.]+|[-+]?inf(inity)?"
NUMBER = {
    ".": r"[-+]?((\d+|[1-9]\d{0,2}([, '’]\d{3})+)(\.\d*)?|\.\d+)([eE][-+]?\d+)?",
    ",": r"[-+]?((\d+|[1-9]\d{0,2}([. '’]\d{3})+)(,\d*)?|,\d+)([eE][-+]?\d+)?",
}
_NO_PLAIN_WORD = re.compile(r"[^a-z0-9_\n]|^(?:[^a-z]|(?:|na|nan|nat|null|inf|infinity)$)", re.MULTILINE)
# Above this share of numbers or dates, the other cells are slips and not categories.
MOSTLY = 0.9
FEW_LEVELS = 12
# Trees compute in single precision, and a variance squares the values.
LARGEST, SMALLEST = float(np.finfo(np.float32).max), 1e-150


@dataclass(frozen=True)
class Spelling:
    """How a file writes numbers and dates. None where nothing in it tells."""

    decimal: str | None = None
    dates: str | None = None
    usually_points: bool = True


def plain_numbers(cells: pd.Series, spelling: Spelling) -> pd.Series | None:
    """The usual column, of numbers as programs write them, which needs none of the care below."""
    if not (spelling.decimal or spelling.usually_points):
        return None

    try:
        text = pa.array(cells, pa.large_string())
        text = text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
        validity, offsets, data = text.buffers()
        content = data.to_pybytes()
        if spelling.decimal == ",":
            # With the marks exchanged, a number that holds a point fails.
            buffers = [validity, offsets, pa.py_buffer(content.translate(bytes.maketrans(b",.", b".,")))]
            text = pa.Array.from_buffers(text.type, len(text), buffers, offset=text.offset)
        if b"N" in content or not np.asarray(compute.binary_length(text)).all():
            text = compute.if_else(compute.is_in(text, pa.array(["", "NA"], text.type)), None, text)
        text[:20].cast(pa.float64())  # To fail on the whole column would take longer.
        values = np.asarray(text.cast(pa.float64()))
    except pa.ArrowException:
        return None
    # An infinity may be spelled out, or may be a number too large to hold.
    return None if np.isinf(values).any() else pd.Series(values, cells.index, name=cells.name)


def check_magnitude(numbers: pd.Series, where: str) -> None:
    sizes = np.abs(numbers.to_numpy())
    largest = np.fmax.reduce(sizes, initial=0)
    if largest > LARGEST or 0 < largest < SMALLEST:
        place = int(np.argmax(sizes > LARGEST) if largest > LARGEST else np.nanargmax(sizes))
        value = f"{numbers.iloc[place]:g}" if np.isfinite(sizes[place]) else "the number"
        problem = (
            f"{value} is too large for models to compute with. Correct or empty the cell"
            if largest > LARGEST
            else f"{value}, its largest value, is too small to compute with. Use logarithms"
        )
        raise FoldwiseError(
            f"{where} {numbers.index[place]}, column '{numbers.name}': {problem}, or change its unit."
        )


def are_plain_words(cells: pd.Series) -> bool:
    """The usual categories and identifiers, such as "north" and "S01", which need none of the care below."""
    if cells.dtype != "str" or _NO_PLAIN_WORD.search(str(cells.iloc[0]).lower()):
        return False
    distinct = compute.unique(pa.array(cells)).drop_null().to_pylist()
    lowered = "\n".join(distinct).lower()
    words = lowered.split("\n")
    return (
        lowered.isascii()
        and len(set(words)) == len(words) == len(distinct)
        and not _NO_PLAIN_WORD.search(lowered)
    )


def plain_text(cells: pd.Series) -> pd.Series:
    """Without control characters, stray spaces or the marks that stand for a missing value."""
    text = (cells.map(_readable, na_action="ignore") if cells.dtype == object else cells).astype("str")
    if text.str.contains(r"[^ -~]|  |^ | $").any():
        text = text.str.normalize("NFKC").str.replace(r"\x1b\[[0-9;]*m|[\x00\ufeff\u200b]", "", regex=True)
        text = text.str.replace("−", "-").str.replace(r"[\s\x01-\x1f\x7f]+", " ", regex=True).str.strip()
    return text.mask(text.str.fullmatch(MISSING, case=False))


def _readable(cell: object) -> object:
    """Some programs store text as bytes, and others store identifiers so."""
    if not isinstance(cell, bytes):
        return cell
    text = cell.decode(errors="surrogateescape")
    return text if text.isprintable() else f"0x{cell.hex()}"


def decimal_mark(cells: pd.Series) -> str | None:
    """The mark that these cells can only be read with, such as the comma of 0,25."""
    point, comma = (cells.str.fullmatch(NUMBER[mark]) for mark in ".,")
    only_point, only_comma = (point & ~comma).sum(), (comma & ~point).sum()
    return "." if only_point > only_comma else "," if only_comma > only_point else None


def read_values(text: pd.Series, counts: pd.Series, spelling: Spelling, where: str) -> pd.Series:
    """Numbers or dates where the text spells them, else the text.

    `text` has each distinct cell at the line where it first occurs, and `counts` says how often it does.
    `where` reads "file.csv, line".
    """
    cells = text[text.notna() & ~text.str.fullmatch(NO_NUMBER, case=False)]
    if cells.empty:
        return text
    counts = counts[cells.index]
    if not _mostly(cells.str.contains(r"^[^A-Za-z]|[ ,.-]\d"), counts):
        return text  # Words and codes need none of the trials below.
    bare = _without_unit(_with_leading_minus(cells), counts)
    if _mostly(bare.str.fullmatch(f"{NUMBER['.']}|{NUMBER[',']}"), counts):
        numbers = _numbers(bare, spelling, where)
        if numbers.isna().any() and cells.nunique() <= FEW_LEVELS:
            return text  # Levels such as 1, 2 and 3+.
        return _complete(numbers, cells, "number", where).reindex(text.index)
    if _mostly(cells.head(1000).str.fullmatch(DATE, case=False), counts.head(1000)):
        return _complete(written_dates(cells, spelling.dates, where), cells, "date", where).reindex(
            text.index
        )
    return text


def merge_spellings(text: pd.Series, counts: pd.Series) -> pd.Series:
    """'Male', 'male' and 'male.' become the commonest of them. Genotypes such as AA and Aa stay apart."""
    if text.str.lower().str.rstrip(".").nunique() == text.nunique() and text.str.isascii().all():
        return text
    commonest: dict[str, str] = {}
    merged = {}
    for each in counts.groupby(text, sort=False).sum().sort_values(ascending=False, kind="stable").index:
        key = each.casefold().rstrip(".")
        merged[each] = commonest.setdefault(each if re.fullmatch(r"(([a-z])\2)+", key) else key, each)
    return text.map(merged).astype("str")


def _mostly(holds: pd.Series, counts: pd.Series) -> bool:
    return bool(np.average(holds, weights=counts) >= MOSTLY)


def _with_leading_minus(cells: pd.Series) -> pd.Series:
    """Accountants write -5 as (5) or as 5-."""
    if not cells.str.endswith((")", "-")).any():
        return cells
    return cells.str.replace(r"^\(([$€£¥]?[\d.,' ]+)\)$|^([\d.,' ]+)-$", r"-\1\2", regex=True)


def _without_unit(cells: pd.Series, counts: pd.Series) -> pd.Series:
    """Drops a currency sign or a unit, if the whole column has the same one."""
    found = re.fullmatch(r"-?([$€£¥] ?)?[-+]?[\d.,' ]*\d( ?[^\W\d_][\w/]{0,5}| ?[%$€£°]\w?)?", cells.iloc[0])
    if found and found[1]:
        cells = cells.str.replace(found[1], "", n=1)
    if found and found[2] and _mostly(cells.str.endswith(found[2].strip()), counts):
        cells = cells.str.removesuffix(found[2].strip()).str.strip()
    return cells


def _numbers(cells: pd.Series, spelling: Spelling, where: str) -> pd.Series:
    mark = decimal_mark(cells) or spelling.decimal
    if mark is None:
        unclear = cells[
            cells.str.fullmatch(r"[-+]?\d+,\d{3}" if spelling.usually_points else r"[-+]?\d+[.,]\d{3}")
        ]
        if len(unclear):
            raise FoldwiseError(
                f"{where} {unclear.index[0]}, column '{cells.name}': in '{unclear.iloc[0]}' the mark could "
                "set off decimals or thousands. Say which with --decimal point or --decimal comma."
            )
        mark = "."
    digits = cells.where(cells.str.fullmatch(NUMBER[mark]))
    digits = digits.str.replace("[, '’]" if mark == "." else "[. '’]", "", regex=True).str.replace(",", ".")
    return digits.astype("float64[pyarrow]").astype(float)


def _complete(values: pd.Series, cells: pd.Series, kind: str, where: str) -> pd.Series:
    if len(slips := cells[values.isna()]):
        more = f", nor are {len(slips) - 1} other values" if len(slips) > 1 else ""
        raise FoldwiseError(
            f"{where} {slips.index[0]}, column '{cells.name}': '{slips.iloc[0][:60]}' is not a {kind} like "
            f"the rest of the column{more}. Correct or empty the cell, or leave the column out of --features."
        )
    return values
