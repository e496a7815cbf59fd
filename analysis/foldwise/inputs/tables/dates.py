"""Dates as they are written, as spreadsheets count them, and as databases mark "no date"."""

import re

import numpy as np
import pandas as pd

from foldwise.errors import FoldwiseError

MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DAY_AND_MONTH = r"^(\d{1,2})([-/.])(\d{1,2})[-/.](\d{4}|\d{2})\b"
DATE = (
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|(19|20)\d\d-(0[1-9]|1[0-2])$|\d\d?[-/.]\d\d?[-/.]\d{{2,4}}"
    rf"|([a-z]+,? )?(\d\d?(st|nd|rd|th|\.)?[- ]{MONTH},?[- ]"
    rf"|{MONTH} (\d\d?(st|nd|rd|th)?,? )?)\d{{2,4}})([ T,].*)?"
)
_DATE_WORDS = {"date", "dob", "datetime", "timestamp", "datum", "fecha"}
# In days since 1900: the years 1927 and 2100.
_EARLY_SERIAL, _LAST_SERIAL = 10_000, 73_050
# pandas and NumPy cannot count further in nanoseconds.
_LAST_YEAR = 2261


def written_dates(cells: pd.Series, order: str | None, where: str) -> pd.Series:
    """Cells that are no date become missing. `order` is "dmy" or "mdy", if the user has said."""
    if cells.str.fullmatch(r"\d{4}-\d\d-\d\d([ T].*)?").all():
        # pandas reads this form many times faster when it is told so.
        quick = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce", cache=False)
        if quick.notna().all():
            return quick.dt.tz_localize(None)
    parts = cells.str.extract(DAY_AND_MONTH).dropna()
    first, second = parts[0].astype(int), parts[2].astype(int)
    order = order or ("dmy" if (first > 12).any() else "mdy" if (second > 12).any() else None)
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


def counted_dates(numbers: pd.Series, name: str) -> pd.Series | None:
    """Dates saved as a spreadsheet's serials (45294) or as digits (20240103), under the name of a date."""
    words = [word.casefold() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    if _DATE_WORDS.isdisjoint(words) or "to" in words or not numbers.count():
        return None
    if numbers.min() > 0 and _EARLY_SERIAL <= numbers.median() <= _LAST_SERIAL:
        # 2958465 is 9999-12-31.
        if ((numbers <= _LAST_SERIAL) | (numbers == 2958465) | numbers.isna()).all():
            seconds = (numbers * 86400).round().to_numpy().astype("timedelta64[s]")
            return pd.Series(np.datetime64("1899-12-30", "us") + seconds, numbers.index, name=numbers.name)
    elif numbers.min() >= 1800_01_01 and numbers.max() <= 9999_12_31 and not (numbers % 1).any():
        dates = pd.to_datetime(numbers.astype("Int64").astype("str"), format="%Y%m%d", errors="coerce")
        return dates if dates.count() == numbers.count() else None
    return None


def placeholders(dates: pd.Series) -> pd.Series:
    """Which dates, such as 9999-12-31 and 0001-01-01, stand for "never" or "unknown"."""
    return (dates.dt.year > _LAST_YEAR) | (dates.dt.year <= 1)
