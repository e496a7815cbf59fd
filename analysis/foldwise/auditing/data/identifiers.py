"""Which columns name a row, a person or a session, judged by their names and by their values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd
from pandas.api import types

from foldwise.inputs.tables.names import UNNAMED


class Kind(IntEnum):
    """In order of the claim to be the group."""

    ROW = 0
    OCCASION = 1
    OTHER = 2
    PERSON = 3


@dataclass(frozen=True)
class Identifier:
    kind: Kind
    evidence: str


PERSON = (
    "subject|subj|sub|patient|pat|pt|participant|person|individual|user|customer|client|student|pupil|"
    "respondent|employee|speaker|child|animal|mouse|rat|donor|volunteer|player|athlete|proband|"
    "versuchsperson|sujet|sujeto|paciente|family|household"
)
OCCASION = "session|sess|ses|recording|record|encounter|admission|case|specimen|sample|file|device|cluster"
NUMBERED = "id|ids|no|nr|nbr|num|number|code|name|key|idx|index|identifier|uuid"
NAMES = {
    Kind.PERSON: re.compile(rf"(.* )?({PERSON}) ?({NUMBERED})|(id ?)?({PERSON})s?|[psre]id|mrn|usubjid|vp"),
    Kind.OCCASION: re.compile(rf"(.* )?({OCCASION}) ?({NUMBERED})|(id ?)?({OCCASION})|group ?id"),
    Kind.OTHER: re.compile(
        r"(.* )?(id|uid|uuid|guid|identifier)|id .*|(first |last |full |sur)?name|e ?mail"
    ),
}
# Words that hardly ever name a count or a category, as "family" and "device" often do.
SURE = re.compile(rf"\b(subj|sub\b|patient|participant|person\b|session)|({NUMBERED})$")
INDEX = re.compile(r"index|level 0|rownames|(row|line|obs|observation|serial) ?(no|nr|num|number)?")
COUNTS_TIME = re.compile(r"x|t|time|year|month|week|day|hour|age")
CODE = r"[^\W\d_]{1,12}[-_ ]?\d+|[0-9a-fA-F-]{8,}"
MIN_LEVELS = 5
CLUSTERS = Identifier(Kind.OCCASION, "an identifier: rows that share it resemble each other")


def find_identifiers(
    frame: pd.DataFrame, *, grouped: bool = False, vouched: Sequence[str] = ()
) -> dict[str, Identifier]:
    """`vouched` columns are features unless their names say otherwise."""
    labels = {name: values.dropna() for name, values in frame.items() if _could_label(values)}
    found = {name: each for name, values in labels.items() if (each := _by_name(name, values))}
    measures = frame.drop(columns=list(found)).select_dtypes("number").iloc[:, :50]
    # A person's age tells people apart too, so values are suspected only when no group is known.
    known = grouped or any(each.kind >= Kind.OTHER for each in found.values())
    for name, values in labels.items():
        if (
            name not in found
            and name not in vouched
            and (each := _by_values(values, None if known else measures))
        ):
            found[name] = each
    return found


def is_identifier_name(name: str) -> bool:
    return any(pattern.fullmatch(_words(name)) for pattern in NAMES.values())


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.replace("#", " no"))
    return " ".join(re.findall(r"[^\W_]+", spaced)).casefold()


def _is_number(values: pd.Series) -> bool:
    return bool(types.is_numeric_dtype(values))


def _could_label(values: pd.Series) -> bool:
    if _is_number(values) and not SURE.search(_words(str(values.name))):
        return not (values.to_numpy(dtype=float, na_value=0) % 1).any()
    return _is_number(values) or types.is_string_dtype(values.dtype)


def _by_name(name: str, values: pd.Series) -> Identifier | None:
    words, levels = _words(name), values.nunique()
    if levels < 2:
        return None
    if UNNAMED.fullmatch(name) or INDEX.fullmatch(words):
        # The index of joined tables starts again, and so repeats.
        if levels == len(values) or (_is_number(values) and (values.diff() == 1).mean() > 0.8):
            return Identifier(Kind.ROW, "a saved index")
        return None
    kind = next((kind for kind, pattern in NAMES.items() if pattern.fullmatch(words)), None)
    if kind is None:
        return None
    if levels == len(values):
        return Identifier(Kind.ROW, "an identifier, different in every row")
    sure = bool(SURE.search(words))
    if (levels >= MIN_LEVELS and (sure or _evenly_sized(values))) or (
        sure and _names_few(words, values, kind)
    ):
        return Identifier(kind, "an identifier, by its name")
    return Identifier(Kind.ROW, "an identifier, by its name") if re.search(r"\b(id|uuid)$", words) else None


def _names_few(words: str, values: pd.Series, kind: Kind) -> bool:
    """Three subjects are still subjects, but "patient: yes or no" and "type id: 1, 2, 3" are no groups."""
    return kind != Kind.OTHER and not (words in ("patient", "participant") and values.nunique() == 2)


def _by_values(values: pd.Series, measures: pd.DataFrame | None) -> Identifier | None:
    levels = values.nunique()
    if levels < 2 * MIN_LEVELS:
        # So few levels are mostly a category, unless each one all but fixes the other columns.
        few = levels >= MIN_LEVELS and not _is_number(values) and len(values) >= 2 * levels
        return CLUSTERS if few and measures is not None and _marks_clusters(values, measures, 0.95) else None
    if not _is_number(values):
        if levels == len(values):
            return Identifier(Kind.ROW, "an identifier or free text, different in every row")
        if measures is not None and values.str.fullmatch(CODE).all() and _evenly_sized(values):
            return Identifier(Kind.OCCASION, "an identifier, by its repeated codes")
    elif COUNTS_TIME.fullmatch(_words(str(values.name))):
        return None
    elif levels == len(values) and (values.diff().iloc[1:] == 1).all():
        return Identifier(Kind.ROW, "a row number")
    elif values.max() - values.min() > 1.2 * levels and values.min() < 1000:
        return None
    if measures is not None and len(values) >= 2 * levels and _marks_clusters(values, measures):
        return CLUSTERS
    return None


def _evenly_sized(values: pd.Series) -> bool:
    """Counts, and codes of diagnoses or products, have a few common values and a long tail."""
    sizes = values.value_counts()
    return bool(sizes.iloc[0] <= 5 * sizes.median())


def _marks_clusters(values: pd.Series, measures: pd.DataFrame, tightness: float = 0.3) -> bool:
    """Whether most measures cluster within levels, and, for numbers, in no order as they would for age."""
    if _is_number(values) and values.nunique() > len(values) / 3:
        return False
    values = values.head(20_000)
    others = measures.drop(columns=values.name, errors="ignore").loc[values.index]
    others = others.loc[:, others.std() > 0]
    if others.empty:
        return False
    levels = others.groupby(values)
    spare_rows = (others.count() - levels.ngroups).clip(lower=1)
    within = (others - levels.transform("mean")).pow(2).sum() / spare_rows
    clustered = others.columns[1 - within / others.var() > tightness]
    if len(clustered) < others.shape[1] / 2:
        return False
    means = levels.mean()[clustered]
    # Von Neumann's ratio is near 2 when neighbouring levels are unrelated, and near 0 along a trend.
    return not _is_number(values) or bool(np.median(means.diff().pow(2).mean() / means.var()) > 1.3)
