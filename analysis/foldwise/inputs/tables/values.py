"""Reads a column of text as numbers, dates or categories, and refuses to guess where that changes values."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from foldwise.errors import FoldwiseError

# "None" and "-" are real categories, as in "pain: none", but never real numbers or dates.
MISSING = r"|na|n/a|nan|nat|<na>|null|\?|#(n/a|div/0!|value!|ref!|name\?|num!|null!)"
NO_NUMBER = r"none|missing|unknown|n\.a\.?|[-–—.]+|[-+]?inf(inity)?"
NUMBER = {
    ".": r"[-+]?((\d+|[1-9]\d{0,2}([, '’]\d{3})+)(\.\d*)?|\.\d+)([eE][-+]?\d+)?",
    ",": r"[-+]?((\d+|[1-9]\d{0,2}([. '’]\d{3})+)(,\d*)?|,\d+)([eE][-+]?\d+)?",
}
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DAY_AND_MONTH = r"^(\d{1,2})([-/.])(\d{1,2})[-/.](\d{4}|\d{2})\b"
DATE = (
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|(19|20)\d\d-(0[1-9]|1[0-2])$|\d\d?[-/.]\d\d?[-/.]\d{{2,4}}"
    rf"|([a-z]+,? )?(\d\d?(st|nd|rd|th|\.)?[- ]{MONTH},?[- ]"
    rf"|{MONTH} (\d\d?(st|nd|rd|th)?,? )?)\d{{2,4}})([ T,].*)?"
)
# Above this share of numbers or dates, the other cells are slips and not categories.
MOSTLY = 0.9
FEW_LEVELS = 12


@dataclass(frozen=True)
class Spelling:
    """How a file writes numbers and dates. None where nothing in it tells."""

    decimal: str | None = None
    dates: str | None = None
    usually_points: bool = True


def plain_numbers(cells: pd.Series, spelling: Spelling) -> pd.Series | None:
    """The usual column, of numbers as programs write them, which needs none of the care below."""
    if spelling.decimal == "," or not (spelling.decimal or spelling.usually_points):
        return None
    try:
        text = pa.array(cells, pa.large_string())
        numbers = compute.if_else(compute.equal(text, ""), None, text).cast(pa.float64())
    except pa.ArrowException:
        return None
    values = np.asarray(numbers)
    return pd.Series(np.where(np.isinf(values), np.nan, values), cells.index, name=cells.name)


def plain_text(cells: pd.Series) -> pd.Series:
    """Without control characters, stray spaces or the marks that stand for a missing value."""
    text = cells.astype("str")
    if text.str.contains(r"[^ -~]|  |^ | $").any():
        text = text.str.normalize("NFKC").str.replace(r"\x1b\[[0-9;]*m|[\x00\ufeff\u200b]", "", regex=True)
        text = text.str.replace("−", "-").str.replace(r"[\s\x01-\x1f\x7f]+", " ", regex=True).str.strip()
    return text.mask(text.str.fullmatch(MISSING, case=False))


def decimal_mark(cells: pd.Series) -> str | None:
    """The mark that these cells can only be read with, such as the comma of 0,25."""
    point, comma = (cells.str.fullmatch(NUMBER[mark]) for mark in ".,")
    only_point, only_comma = (point & ~comma).sum(), (comma & ~point).sum()
    return "." if only_point > only_comma else "," if only_comma > only_point else None


def read_values(text: pd.Series, spelling: Spelling, where: str) -> pd.Series:
    """Numbers or dates where the text spells them, else the text. `where` reads "file.csv, line"."""
    cells = text[text.notna() & ~text.str.fullmatch(NO_NUMBER, case=False)]
    if cells.empty:
        return text
    bare = _without_unit(_with_leading_minus(cells))
    if bare.str.fullmatch(f"{NUMBER['.']}|{NUMBER[',']}").mean() >= MOSTLY:
        numbers = _numbers(bare, spelling, where)
        if numbers.isna().any() and cells.nunique() <= FEW_LEVELS:
            return text  # Levels such as 1, 2 and 3+.
        return _complete(numbers, cells, "number", where).reindex(text.index)
    if cells.head(1000).str.fullmatch(DATE, case=False).mean() >= MOSTLY:
        return _complete(_dates(cells, spelling, where), cells, "date", where).reindex(text.index)
    return text


def merge_spellings(text: pd.Series) -> pd.Series:
    """'Male', 'male' and 'male.' become the commonest of them. Genotypes such as AA and Aa stay apart."""
    spellings = text.value_counts().index
    commonest: dict[str, str] = {}
    merged = {}
    for each in spellings:
        key = each.casefold().rstrip(".")
        merged[each] = commonest.setdefault(each if re.fullmatch(r"(([a-z])\2)+", key) else key, each)
    return text.map(merged).astype("str") if len(commonest) < len(spellings) else text


def _with_leading_minus(cells: pd.Series) -> pd.Series:
    """Accountants write -5 as (5) or as 5-."""
    if not cells.str.endswith((")", "-")).any():
        return cells
    return cells.str.replace(r"^\(([$€£¥]?[\d.,' ]+)\)$|^([\d.,' ]+)-$", r"-\1\2", regex=True)


def _without_unit(cells: pd.Series) -> pd.Series:
    """Drops a currency sign or a unit, if the whole column has the same one."""
    found = re.fullmatch(r"-?([$€£¥] ?)?[-+]?[\d.,' ]*\d( ?[^\W\d_][\w/]{0,5}| ?[%$€£°]\w?)?", cells.iloc[0])
    if found and found[1]:
        cells = cells.str.replace(found[1], "", n=1)
    if found and found[2] and cells.str.endswith(found[2].strip()).mean() >= MOSTLY:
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


def _dates(cells: pd.Series, spelling: Spelling, where: str) -> pd.Series:
    parts = cells.str.extract(DAY_AND_MONTH).dropna()
    first, second = parts[0].astype(int), parts[2].astype(int)
    order = spelling.dates or ("dmy" if (first > 12).any() else "mdy" if (second > 12).any() else None)
    unclear = parts.index[(first != second) & (parts[1] != ".")]
    if order is None and len(unclear):
        raise FoldwiseError(
            f"{where} {unclear[0]}, column '{cells.name}': '{cells[unclear[0]]}' could have the day or the "
            "month first. Say which with --dates dmy or --dates mdy."
        )
    # pandas takes dayfirst as a mere hint, and swaps day and month wherever that gives a date.
    day, month = (second, first) if order == "mdy" else (first, second)
    clock = cells[parts.index].str.replace(DAY_AND_MONTH, "", regex=True)
    year = parts[3].astype(int).map(lambda each: each if each > 99 else each + (2000 if each < 69 else 1900))
    iso = year.astype("str") + "-" + month.astype("str") + "-" + day.astype("str") + clock
    spelled = iso.where(month <= 12).reindex(cells.index).where(cells.index.isin(parts.index), cells)
    return pd.to_datetime(spelled, format="mixed", utc=True, errors="coerce").dt.tz_localize(None)


def _complete(values: pd.Series, cells: pd.Series, kind: str, where: str) -> pd.Series:
    if len(slips := cells[values.isna()]):
        more = f", nor are {len(slips) - 1} more" if len(slips) > 1 else ""
        raise FoldwiseError(
            f"{where} {slips.index[0]}, column '{cells.name}': '{slips.iloc[0][:60]}' is not a {kind} like "
            f"the rest of the column{more}. Correct or empty the cell, or leave it out of --features."
        )
    return values.mask(np.isinf(values)) if kind == "number" else values
