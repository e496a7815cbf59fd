"""Rows ready to be audited, whatever they were read from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types

from foldwise.auditing.data import hints
from foldwise.auditing.options import Options, Task
from foldwise.errors import FoldwiseError
from foldwise.evaluation.dataset import Split
from foldwise.evaluation.predictions import Predictions
from foldwise.inputs.tables.names import name_key

Rows = NDArray[np.intp]
Certainty = Literal["sure", "likely", "possible"]

MIN_ROWS = 20
MIN_GROUPS = 3
MIN_MEMBERS = 5
MAX_CLASSES = 100
# No published number describes fewer people than this, unless it is a score.
FEWEST_PEOPLE = 5


class Omission(NamedTuple):
    """`where` lists lines or files. It is shown to the user and never published."""

    what: str
    reason: str
    where: tuple[str, ...] = ()
    noun: str = ""
    """What `where` counts."""

    @classmethod
    def of(cls, noun: str, reason: str, where: list[str]) -> Self:
        return cls(f"{len(where):,} {noun}{'s' * (len(where) > 1)}", reason, tuple(where), noun)

    @property
    def published(self) -> str:
        """`what`, without a count that could point to somebody."""
        small = self.noun not in ("", "column") and len(self.where) < FEWEST_PEOPLE
        return f"fewer than {FEWEST_PEOPLE} {self.noun}s" if small else self.what


def at_least_few(count: int) -> str:
    """A count of rows as it may be published."""
    return f"fewer than {FEWEST_PEOPLE}" if 0 < count < FEWEST_PEOPLE else f"{count:,}"


class Column(NamedTuple):
    """A column that says how rows belong together. Its values are codes, so nobody's name gets further."""

    name: str
    codes: Rows
    evidence: str = ""
    """Why the audit gave the column its role. Empty if the user did."""
    certainty: Certainty = "sure"
    start_of: tuple[str, int] | None = None
    """For units that are read from the start of another column: its name, and how many parts are taken."""

    @classmethod
    def of(cls, name: str, values: pd.Series, *, evidence: str = "", ordered: bool = False) -> Self:
        """A row with no unit is a unit by itself, and a row with no time counts as the earliest."""
        codes = pd.factorize(values, sort=ordered)[0]
        alone = 0 if ordered else codes.max() + np.cumsum(codes < 0)
        return cls(name, np.where(codes < 0, alone, codes), evidence)

    @property
    def guessed(self) -> bool:
        return bool(self.evidence)

    def within(self, group: "Column") -> "Column":
        """Block 1 of one person is not block 1 of another."""
        return self._replace(codes=pd.factorize(group.codes * len(self.codes) + self.codes)[0])

    @property
    def levels(self) -> int:
        return len(np.unique(self.codes))


@dataclass(frozen=True)
class Said:
    """What the user said of the features and the rows, which no guess overrules."""

    features: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    trusted: tuple[str, ...] = ()
    independent: bool = False


@dataclass(frozen=True, eq=False)
class Origin:
    """The table behind a data set, for scores with other columns and for code that reads it again."""

    table: pd.DataFrame
    """Every column of the rows that are used."""
    options: Options
    row_labels: tuple[str, ...] = ()
    day_first: bool = False
    """Whether the file writes its time with the day before the month."""


@dataclass(frozen=True, eq=False)
class Signal:
    """What lies behind the features of recordings."""

    channels: tuple[str, ...]
    frontal: tuple[str, ...]
    waveform: pd.DataFrame | None
    """Other features of the same rows, still to be tried."""
    waveform_note: str
    """What they are, to replace the data set's first note."""


@dataclass(frozen=True, eq=False)
class OwnSplit:
    """How the user split the rows."""

    splits: list[Split]
    column: str | None = None
    guessed: bool = False

    def tested(self, n_rows: int) -> NDArray[np.bool_]:
        return np.bincount(np.concatenate([test for _, test in self.splits]), minlength=n_rows) > 0


class Predicted(NamedTuple):
    """What the user's own model predicted, for the rows in `made`."""

    columns: tuple[str, ...]
    kind: Literal["labels", "quantities", "probabilities"]
    values: NDArray[Any]
    made: NDArray[np.bool_]


class Subgroups(NamedTuple):
    """The column whose levels are each scored."""

    name: str
    codes: Rows
    names: tuple[str, ...]


class Resampled(NamedTuple):
    """Oversampling, whose rows the data set goes without."""

    whole: "Dataset"
    are_copies: bool
    is_complete: bool
    is_tested: bool
    """Whether the user's own split tests any of those rows."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """`features` holds floats and pandas categories. `given` is what a user's own model expects instead."""

    source: Literal["table", "recordings", "epochs"]
    target: str
    task: Task
    task_reason: str
    y: NDArray[Any]
    features: pd.DataFrame
    given: Any
    classes: tuple[str, ...] = ()
    group: Column | None = None
    block: Column | None = None
    session: Column | None = None
    time: Column | None = None
    other_units: tuple[Column, ...] = ()
    """Columns whose levels might be new when the model is used, though the score does not hold them out."""
    said: Said = field(default_factory=Said)
    asked_metric: Any = None
    threshold: float | None = None
    is_swapped: bool = False
    """Whether the first of two classes was moved to the end, where the positive one stands."""
    own_split: OwnSplit | None = None
    predicted: Predicted | None = None
    by: Subgroups | None = None
    resampled: Resampled | None = None
    origin: Origin | None = None
    signal: Signal | None = None
    left_out: list[Omission] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    private_notes: list[str] = field(default_factory=list)
    """For the user alone, since they may quote the file's name or its cells."""

    @property
    def rows(self) -> int:
        return len(self.y)

    @property
    def classifies(self) -> bool:
        return self.task == "classification"

    @property
    def metric(self) -> Any:
        """A name, or from Python a scorer."""
        if self.predicted and self.predicted.kind == "probabilities" and self.threshold is None:
            return self.asked_metric or "roc_auc"  # Any cut would be ours, and not the model's.
        return self.asked_metric or ("balanced_accuracy" if self.classifies else "r2")

    @property
    def sorted_classes(self) -> tuple[str, ...]:
        return self.classes[::-1] if self.is_swapped else self.classes

    @cached_property
    def classes_are_large(self) -> bool:
        """A class, with its name and size, must not stand for a few people."""
        sizes = (self.people_in(self.y == code) for code in range(len(self.classes)))
        return min(sizes) >= FEWEST_PEOPLE and not hints.names_a_label(self.target)

    def at_threshold(self, predictions: Predictions) -> Predictions:
        return predictions if self.threshold is None else predictions.at_threshold(self.threshold)

    @property
    def noun(self) -> str:
        return {"recordings": "window", "epochs": "epoch"}.get(self.source, "row")

    def people_in(self, rows: NDArray[Any]) -> int:
        """How many units these rows, given as numbers or a mask, come from."""
        return len(np.unique((self.group.codes if self.group else np.arange(self.rows))[rows]))

    @cached_property
    def matrix(self) -> NDArray[np.float64]:
        return as_matrix(self.features)

    def without(self, names: list[str]) -> Self:
        """A user's pipeline may ask for these columns by name, so there they stay and hold one value."""
        given = self.given
        if isinstance(given, pd.DataFrame):
            given = given.copy()
            for name in given.columns.intersection(names):
                given[name] = given[name].dropna().iloc[0]
        return replace(self, features=self.features.drop(columns=names), given=given)

    def on_waveform(self) -> Self:
        assert self.signal and self.signal.waveform is not None
        waveform, notes = self.signal.waveform, [self.signal.waveform_note, *self.notes[1:]]
        return replace(
            self, features=waveform, given=waveform, signal=replace(self.signal, waveform=None), notes=notes
        )

    def with_columns(self, names: list[str]) -> Self:
        """With these columns of the table as features."""
        assert self.origin
        added = {name: self.origin.table[name] for name in names}
        return replace(
            self, features=model_columns(self.features.assign(**added)), given=self.given.assign(**added)
        )


def model_columns(frame: pd.DataFrame, like: pd.DataFrame | None = None) -> pd.DataFrame:
    """Floats and categories. Dates become days since 1970, which needs no fitting and so cannot leak."""
    columns = {}
    for name, values in frame.reset_index(drop=True).items():
        if types.is_datetime64_any_dtype(values):
            columns[name] = (values - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)
        elif types.is_numeric_dtype(values):
            columns[name] = values
        else:
            columns[name] = values.astype("category" if like is None else like[name].dtype)
    # In a fixed order, so that a forest's random choices do not depend on the file's.
    order = sorted(columns, key=lambda name: (columns[name].dtype == "category", name_key(name)))
    return pd.DataFrame({name: columns[name] for name in order}, pd.RangeIndex(len(frame)))


def as_matrix(features: pd.DataFrame) -> NDArray[np.float64]:
    """One array, with categories as their codes and a missing category as -1."""
    coded = features.copy(deep=False)
    for name, values in features.select_dtypes("category").items():
        coded[name] = values.cat.codes
    return np.ascontiguousarray(coded.to_numpy(dtype=float))


def check_enough(data: Dataset) -> Dataset:
    """Refuses data on which cross-validation would mean nothing."""
    if data.rows < MIN_ROWS:
        raise FoldwiseError(f"There are {data.rows} usable rows. An audit needs at least {MIN_ROWS}.")
    if np.ptp(data.y) == 0:
        raise FoldwiseError(
            f"The target '{data.target}' has the same value in every row, so there is nothing to predict. "
            "Choose another target."
        )
    if len(data.classes) > MAX_CLASSES:
        raise FoldwiseError(
            f"The target '{data.target}' has {len(data.classes):,} classes, and the limit is {MAX_CLASSES}. "
            "Merge classes, or pass --task regression if it is a quantity."
        )
    if data.group and data.group.levels < MIN_GROUPS:
        raise FoldwiseError(
            f"'{data.group.name}' has too few groups to hold some out: {data.group.levels}, where at least "
            f"{MIN_GROUPS} are needed. Add groups, name another column with --group, or pass --no-group to "
            "score the model on these same groups."
        )
    for code, label in enumerate(data.classes):
        members = data.y == code
        if members.sum() < MIN_MEMBERS:
            raise FoldwiseError(
                f"The class '{label}' of '{data.target}' has too few rows: {members.sum()}, where at least "
                f"{MIN_MEMBERS} are needed. Correct its spelling, merge it with another class or remove it; "
                "pass --task regression if the target is a quantity."
            )
        if data.group and (holders := len(np.unique(data.group.codes[members]))) < MIN_GROUPS:
            raise FoldwiseError(
                f"The class '{label}' of '{data.target}' is in too few groups of '{data.group.name}': "
                f"{holders}, where at least {MIN_GROUPS} are needed to learn it from some and test it on "
                "others. Add groups, or merge or remove the class."
            )
    return data
