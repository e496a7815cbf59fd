"""Which columns name a row, a person or a session, judged by their names and by their values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd
from pandas.api import types

from foldwise.errors import FoldwiseError
from foldwise.inputs.table_names import UNNAMED

PERSON = (
    "subject|subj|sub|patient|pat|pt|participant|person|individual|user|customer|client|student|pupil|"
    "respondent|employee|speaker|child|animal|mouse|rat|donor|volunteer|player|athlete|proband|"
    "versuchsperson|sujet|sujeto|paciente|family|household"
)
OCCASION = "session|sess|ses|recording|record|encounter|admission|case|specimen|sample|file|device|cluster"
NUMBERED = "id|ids|no|nr|num|number|code|name|key|idx|index|identifier|uuid"
PERSON_NAME = re.compile(
    rf"(.* )?({PERSON}) ?({NUMBERED})|(({NUMBERED}) ?)?({PERSON})|pid|sid|mrn|usubjid|eid|rid|vp"
)
OCCASION_NAME = re.compile(rf"(.* )?({OCCASION}) ?({NUMBERED})|(({NUMBERED}) ?)?({OCCASION})|group ?id")
OTHER_NAME = re.compile(r"(.* )?(id|uid|uuid|guid|identifier)|id .*|(first |last |full |sur)?name|e ?mail")
ROW_NAME = re.compile(rf"(row|line|obs|observation|serial)? ?({NUMBERED})?|level 0|x|n|rownames")
CODE = r"[^\W\d_]{1,12}[-_ ]?\d+|[0-9a-fA-F-]{8,}"
MIN_LEVELS = 5


class Kind(IntEnum):
    """In order of the claim to be the group."""

    ROW = 0
    OCCASION = 1
    OTHER = 2
    PERSON = 3


NAMES = {Kind.PERSON: PERSON_NAME, Kind.OCCASION: OCCASION_NAME, Kind.OTHER: OTHER_NAME}


@dataclass(frozen=True)
class Identifier:
    kind: Kind
    evidence: str


def find_identifiers(
    frame: pd.DataFrame, *, grouped: bool = False, vouched: Sequence[str] = ()
) -> dict[str, Identifier]:
    """`vouched` columns are features unless their names say otherwise."""
    found = {name: each for name, values in frame.items() if (each := _by_name(name, values))}
    rest = frame.drop(columns=list(found))
    measures = rest.select_dtypes("number").iloc[:, :50]
    # A person's age tells people apart too, so values are suspected only when no group is known.
    known = grouped or any(each.kind >= Kind.OTHER for each in found.values())
    for name, values in rest.drop(columns=list(vouched), errors="ignore").items():
        if each := _by_values(values.dropna(), None if known else measures):
            found[name] = each
    return found


def is_identifier_name(name: str) -> bool:
    return any(pattern.fullmatch(_words(name)) for pattern in NAMES.values())


def choose_group(frame: pd.DataFrame, identifiers: dict[str, Identifier]) -> str | None:
    """The repeated identifier that keeps the most together, or a question when two of them cross."""
    repeated = {name: each.kind for name, each in identifiers.items() if each.kind > Kind.ROW}
    if not repeated:
        return None
    rivals = [name for name, kind in repeated.items() if kind == max(repeated.values())]
    widest = min(rivals, key=lambda name: frame[name].nunique())
    if any(frame.groupby(name)[widest].nunique().max() > 1 for name in rivals):
        listed = " and ".join(f"'{name}'" for name in rivals)
        raise FoldwiseError(
            f"{listed} each look like a repeated subject or session, so a random split may leak. Which will "
            "be new when the model is used? Name it with --group, or pass --no-group if rows are independent."
        )
    return widest


def choose_block(
    frame: pd.DataFrame, identifiers: dict[str, Identifier], group: str, target: str
) -> str | None:
    """A session or recording, within the group, whose rows all have one label."""
    for name, each in identifiers.items():
        if name != group and each.kind > Kind.ROW and frame[name].notna().all():
            labels = frame.groupby([group, name])[target]
            if labels.ngroups < len(frame) and labels.nunique().max() == 1:
                return name
    return None


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.replace("#", " no"))
    return " ".join(re.findall(r"[^\W_]+", spaced)).casefold()


def _is_whole(values: pd.Series) -> bool:
    return types.is_numeric_dtype(values) and bool((values % 1 == 0).all())


def _by_name(name: str, values: pd.Series) -> Identifier | None:
    values = values.dropna()
    if values.empty or not (_is_whole(values) or types.is_string_dtype(values)):
        return None
    words, levels = _words(name), values.nunique()
    if UNNAMED.fullmatch(name) or ROW_NAME.fullmatch(words):
        counts_rows = _is_whole(values) and (values.diff() == 1).mean() > 0.8
        if counts_rows or (levels == len(values) and (UNNAMED.fullmatch(name) or words == "index")):
            return Identifier(Kind.ROW, "a saved index")
    for kind, pattern in NAMES.items():
        if not pattern.fullmatch(words):
            continue
        if levels == len(values):
            return Identifier(Kind.ROW, "an identifier, different in every row")
        if levels >= MIN_LEVELS or (levels > 1 and _names_few(words, values)):
            return Identifier(kind, "an identifier, by its name")
        if re.search(r"\b(id|uuid)$", words):
            return Identifier(Kind.ROW, "an identifier, by its name")
    return None


def _names_few(words: str, values: pd.Series) -> bool:
    """Three subjects are still subjects, but "patient: yes or no" and "child: 0, 1, 2" are features."""
    if not re.search(r"\b(subj|sub\b|patient|participant|session)", words):
        return False
    numbered = values.max() > 1 if _is_whole(values) else values.str.fullmatch(rf"{CODE}|\w").all()
    return bool(numbered and values.nunique() > 2) or bool(re.search(rf"({NUMBERED})$|session", words))


def _by_values(values: pd.Series, measures: pd.DataFrame | None) -> Identifier | None:
    levels = values.nunique()
    if levels < 2 * MIN_LEVELS:
        return None
    if types.is_string_dtype(values):
        if levels == len(values):
            return Identifier(Kind.ROW, "an identifier or free text, different in every row")
        if measures is not None and values.str.fullmatch(CODE).all() and _evenly_sized(values):
            return Identifier(Kind.OCCASION, "an identifier, by its repeated codes")
    elif not _is_whole(values):
        return None
    elif levels == len(values) and levels >= 30 and (values.diff().iloc[1:] == 1).all():
        return Identifier(Kind.ROW, "a row number")
    elif values.max() - values.min() > 1.2 * levels and values.min() < 1000:
        return None
    if measures is not None and len(values) >= 2 * levels and _marks_clusters(values, measures):
        return Identifier(Kind.OCCASION, "an identifier: rows that share it resemble each other")
    return None


def _evenly_sized(values: pd.Series) -> bool:
    """Codes of diagnoses or products have a few common values and a long tail."""
    sizes = values.value_counts()
    return bool(sizes.iloc[0] <= 5 * sizes.median())


def _marks_clusters(values: pd.Series, measures: pd.DataFrame) -> bool:
    """Whether most measures cluster within levels, and, for numbers, in no order as they would for age."""
    if _is_whole(values) and values.nunique() > len(values) / 3:
        return False
    values = values.head(20_000)
    others = measures.drop(columns=values.name, errors="ignore").loc[values.index]
    others = others.loc[:, others.std() > 0]
    if others.empty:
        return False
    levels = others.groupby(values)
    within = (others - levels.transform("mean")).pow(2).sum() / (others.count() - levels.ngroups).clip(
        lower=1
    )
    clustered = others.columns[1 - within / others.var() > 0.3]
    if len(clustered) < others.shape[1] / 2:
        return False
    if not _is_whole(values):
        return True
    means = levels.mean()[clustered]
    # Von Neumann's ratio is near 2 when neighbouring levels are unrelated, and near 0 along a trend.
    return bool(np.median(means.diff().pow(2).mean() / means.var()) > 1.3)
