"""SPSS, Stata and SAS files, with their value labels and missing codes."""

import re
import struct
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types
from pandas.io.sas.sas_constants import sas_date_formats, sas_datetime_formats

from foldwise.errors import FoldwiseError
from foldwise.inputs.tables.limits import check_size
from foldwise.inputs.text import recode

PROGRAMS = {
    ".sav": "SPSS",
    ".zsav": "SPSS",
    ".por": "SPSS",
    ".dta": "Stata",
    ".sas7bdat": "SAS",
    ".xpt": "SAS",
}
_NINES = re.compile(r"9*[6-9]|9+\d|(\d)\1+")
# Above this share of labelled rows, the codes are categories, and the others lack a label by mistake.
_MOSTLY = 0.95
_SAS_EPOCH = np.datetime64("1960-01-01", "us")

Labels = dict[str, dict[Any, str]]


class Labelled(NamedTuple):
    frame: pd.DataFrame
    codes: dict[str, pd.Series]
    """The numbers behind each column that is now its labels."""
    notes: list[str]


def statistical_frame(path: Path, encoding: str | None) -> Labelled:
    suffix = path.suffix.lower()
    frame, labels, is_undecoded = (_read_stata if suffix == ".dta" else _read_others)(path, encoding)
    notes = []
    if is_undecoded:
        texts = [name for name in frame if types.is_string_dtype(frame[name].dtype)]
        found = [*frame.columns, *(label for each in labels.values() for label in each.values())]
        found += [text for name in texts for text in frame[name].dropna().unique() if isinstance(text, str)]
        true, decoded = recode(found, path.name, encoding)
        decoded.refuse_if_garbled(path.name)
        notes += decoded.notes("The file")
        if true:
            frame = frame.assign(
                **{name: frame[name].map(lambda text: true.get(text, text)) for name in texts}
            )
            frame = frame.rename(columns=true)
            labels = {
                true.get(name, name): {code: true.get(label, label) for code, label in each.items()}
                for name, each in labels.items()
            }
    codes = {}
    for name, named in labels.items():
        column = frame[name]
        if types.is_datetime64_any_dtype(column):
            continue
        if missing := _missing_codes(column, named):
            column = frame[name] = column.mask(column.isin(missing))
            listed = ", ".join(f"{code:g} ({named[code]})" for code in missing)
            notes.append(f"In '{name}', these labelled codes count as missing values: {listed}.")
        if (
            column.count()
            and column.dropna().isin(list(named)).mean() >= _MOSTLY
            and _are_categories(column, named)
        ):
            if types.is_numeric_dtype(column):
                codes[name] = column
            shown = {
                code: named.get(code) or str(code).removesuffix(".0") for code in column.dropna().unique()
            }
            frame[name] = column.map(shown).astype("category")
    return Labelled(frame, codes, notes)


def _are_categories(column: pd.Series, named: Mapping[Any, str]) -> bool:
    """A count that is nearly always 0, labelled "none", is still a count."""
    present = set(column.dropna().unique())
    return len(present & set(named)) > len(present - set(named))


def _missing_codes(column: pd.Series, named: Mapping[Any, str]) -> list[Any]:
    """Codes such as -9 or 999 among measurements, which have a label but are not declared missing."""
    if not types.is_numeric_dtype(column):
        return []
    present = set(column.dropna().unique())
    measured = present - set(named)
    if len(measured) < 3:
        return []
    low, high = min(measured), max(measured)
    # A short scale that is labelled at its bottom is labelled at its top too, whether or not anyone chose it.
    is_anchored = any(0 <= code < low for code in named)
    top = min((code for code in named if high < code <= 10), default=None) if is_anchored else None
    return sorted(
        code
        for code in present - measured - {top}
        if code < 0 <= low or (code > high + 1 and _NINES.fullmatch(f"{code:.0f}"))
    )


def _read_stata(path: Path, encoding: str | None) -> tuple[pd.DataFrame, Labels, bool]:
    """pandas reads the rows faster than ReadStat, which gives the size and each column's set of labels."""
    about = _read_stat("read_dta", path, metadataonly=True, encoding="latin1")[1]
    check_size(path.name, rows=about.number_rows or 0, columns=about.number_columns)
    try:
        with warnings.catch_warnings(action="ignore"), pd.read_stata(path, iterator=True) as reader:
            frame = reader.read(convert_categoricals=False)
            sets = reader.value_labels()
    except (ValueError, struct.error, StopIteration) as error:
        raise _unreadable(path, error) from error
    if len(frame) < (about.number_rows or 0):
        raise _unreadable(path, f"it holds {len(frame):,} of its {about.number_rows:,} rows")
    sets = {key.encode("ascii", "ignore"): each for key, each in sets.items()}
    set_names = (
        about.variable_to_label.get(name, "").encode("ascii", "ignore") for name in about.column_names
    )
    labels = {name: sets[key] for name, key in zip(frame.columns, set_names, strict=True) if key in sets}
    is_unicode = re.search(rb"<release>1(1[89]|[2-9])", _start(path))
    return frame, labels, not is_unicode


def _read_others(path: Path, encoding: str | None) -> tuple[pd.DataFrame, Labels, bool]:
    suffix = path.suffix.lower()
    reader = {".por": "read_por", ".xpt": "read_xport", ".sas7bdat": "read_sas7bdat"}.get(suffix, "read_sav")
    # A transport file does not state its encoding.
    options: dict[str, Any] = (
        {} if suffix == ".por" else {"encoding": "latin1" if suffix == ".xpt" else encoding}
    )
    about = _read_stat(reader, path, metadataonly=True, **options)[1]
    rows, width = about.number_rows or 0, sum(about.variable_storage_width.values())
    check_size(
        path.name, rows=rows, columns=about.number_columns, unpacked=rows * width * (suffix == ".zsav")
    )
    if suffix == ".xpt" and path.stat().st_size % 80:
        raise _unreadable(path, "it ends in the middle of a record")
    # pandas is twice as quick, but knows only version 5, and may miscount rows that are shorter than a card.
    if suffix == ".xpt" and width > 80 and b"LIBRARY HEADER" in _start(path):
        return _read_transport(path), {}, True
    frame, about = _read_stat(reader, path, dates_as_pandas_datetime=True, **options)
    labels = dict(about.variable_value_labels)
    catalogs = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    if suffix == ".sas7bdat" and (catalog := next(filter(Path.is_file, catalogs), None)):
        formats = _read_stat("read_sas7bcat", catalog, **options)[1].value_labels
        labels = {name: formats[key] for name, key in about.variable_to_label.items() if key in formats}
    return frame, labels, suffix == ".xpt"


def _read_transport(path: Path) -> pd.DataFrame:
    with pd.read_sas(path, format="xport", encoding="latin-1", iterator=True) as reader:
        try:
            frame = reader.read()
        except (ValueError, StopIteration) as error:
            raise _unreadable(path, str(error) or "it has no rows") from error
        formats = [field["nform"].decode("latin-1").upper() for field in reader.fields]
    for name, shown_as in zip(frame.columns, formats, strict=True):
        if types.is_float_dtype(frame[name]):
            # pandas reads zero as the smallest number of the format.
            numbers = np.where(np.abs(values := frame[name].to_numpy()) == 16.0**-65, 0, values)
            unit = 86400 if shown_as in sas_date_formats else 1 if shown_as in sas_datetime_formats else 0
            frame[name] = _SAS_EPOCH + np.rint(numbers * unit).astype("timedelta64[s]") if unit else numbers
    return frame


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(80)


def _read_stat(reader: str, path: Path, **options: Any) -> tuple[pd.DataFrame, Any]:
    import pyreadstat

    try:
        return getattr(pyreadstat, reader)(str(path), **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise _unreadable(path, error) from error


def _unreadable(path: Path, cause: object) -> FoldwiseError:
    about_text = isinstance(cause, UnicodeError) or "encoding" in str(cause)
    remedy = (
        "Name its encoding with --encoding" if about_text else "If it is truncated, copy or export it again"
    )
    program = PROGRAMS.get(path.suffix.lower(), "SAS")
    return FoldwiseError(
        f"{path.name} cannot be read as a file of {program} ({str(cause).rstrip('.')}). {remedy}."
    )
