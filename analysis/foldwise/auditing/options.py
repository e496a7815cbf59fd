"""What a user can ask of an audit. The command line and `foldwise.audit` share these names."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

Task = Literal["regression", "classification"]


class Settings(TypedDict, total=False):
    """docs/audit.md describes each."""

    features: Sequence[str]
    exclude: Sequence[str]
    group: str
    no_group: bool
    block: str
    time: str
    task: Task
    trust: Sequence[str]
    models: Mapping[str, Any] | Sequence[Any] | Any
    n_jobs: int

    test: Any
    fold: Any
    cv: Any
    groups: Any
    predictions: Any
    metric: Any
    threshold: float
    positive: Any
    by: Any

    sheet: str
    encoding: str
    decimal: Literal["point", "comma"]
    dates: Literal["dmy", "mdy"]

    pattern: str
    labels: str | Path
    window: float
    events: Mapping[str, str]
    epoch: tuple[float, float]
    bands: Mapping[str, tuple[float, float]]
    band_pass: tuple[float | None, float | None]
    notch: float
    channels: Sequence[str]
    reject: float
    unit: str
    waveform: bool
    baseline: tuple[float, float]
    data_format: Literal["int16", "int32"]


class Options(Settings, total=False):
    target: str


RECIPE_OPTIONS = (
    "window",
    "events",
    "epoch",
    "bands",
    "band_pass",
    "notch",
    "channels",
    "reject",
    "unit",
    "waveform",
    "baseline",
    "data_format",
)
