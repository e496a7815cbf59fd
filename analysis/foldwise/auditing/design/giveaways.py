"""Features that may come after the target: its copies, its follow-up time, and what carries it all."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from foldwise.auditing.data import hints
from foldwise.auditing.data.dataset import Dataset
from foldwise.auditing.design.screening import STRONG, Screen, skill
from foldwise.auditing.finding import MATERIAL
from foldwise.evaluation.predictions import Predictions

Kind = Literal["copy", "near copy", "follow-up", "carrier"]

# Shares of the way from chance to a perfect score. The best measure of an iris reaches 0.93.
NEARLY_PERFECT = {"classification": 0.95, "regression": 0.97}
# More features than this that each nearly give the target are its ordinary correlates, such as a firm's size.
MOST_NEAR_COPIES = 3
MOST_BANDS = 10


@dataclass(frozen=True)
class Suspects:
    kind: Kind
    names: list[str]
    leave_out: bool
    """Whether the evidence is enough to score without them."""


def find_suspects(screen: Screen) -> list[Suspects]:
    """Copies first, and then what is suspect among the other features."""
    data = screen.bench.data
    open_to_doubt = [
        name for name in screen.alone if name not in data.said.trusted and not _follows_time(data, name)
    ]
    copies = [name for name in open_to_doubt if _is_copy(data, name, screen.alone[name])]
    found = [Suspects("copy", copies, len(copies) < data.features.shape[1])] if copies else []
    others = [name for name in open_to_doubt if name not in copies]
    more = others and (_follow_up(screen, others, copies) or _carriers(screen, others, copies))
    return found + ([more] if more else [])


def _carriers(screen: Screen, names: list[str], gone: list[str]) -> Suspects | None:
    """The strong features are judged together, since each would make up for the loss of another."""
    data = screen.bench.data
    strong = [name for name in names if skill(screen.alone[name]) >= STRONG]
    if not strong:
        return None
    best = skill(screen.alone[strong[0]])
    together = max(best, skill(screen.using(strong))) if len(strong) > 1 else best
    is_nearly_perfect = together >= NEARLY_PERFECT[data.task]
    if (rest := screen.without(gone + strong)) is None:
        return (
            Suspects("carrier", strong, False)
            if is_nearly_perfect and len(strong) <= MOST_NEAR_COPIES
            else None
        )
    if is_nearly_perfect and 1 - skill(rest) >= 2 * (1 - together):
        each_tracks_it = (
            all(_closeness(data, name) >= 0.9 for name in strong) or best >= NEARLY_PERFECT[data.task]
        )
        if each_tracks_it and len(strong) <= MOST_NEAR_COPIES and _has_signal(rest):
            is_near_copy = _closeness(data, strong[0]) >= 0.93
            return Suspects("near copy" if is_near_copy else "carrier", strong, True)
        return Suspects("carrier", strong, False)
    carries_all = len(strong) <= MOST_NEAR_COPIES and skill(rest) <= together / 4
    return Suspects("carrier", strong, False) if carries_all else None


def _follow_up(screen: Screen, names: list[str], gone: list[str]) -> Suspects | None:
    """Watching stops at the event, so the time watched starts near zero, and is short where there was one."""
    data = screen.bench.data
    if len(data.classes) != 2:
        return None
    # The event is the rarer class or, where the two are coded as 0 and 1, the 1.
    event = data.y == (1 if data.classes == ("0", "1") else np.bincount(data.y).argmin())
    for name in names:
        values = data.features[name]
        if values.dtype != float or values.nunique() < 15 or not 0 <= values.min() <= 0.1 * values.median():
            continue
        is_named, ranks = hints.names_a_duration(name), values.rank(pct=True)
        shorter = 0.5 + ranks[~event].mean() - ranks[event].mean()  # The area under the ROC curve.
        if (
            shorter < (0.65 if is_named else 0.8)
            or (values == 0).mean() > 0.1
            or not (is_named or name == names[0])
        ):
            continue
        rest, whole = screen.without([*gone, name]), screen.without(gone)
        if rest and whole and whole.score() - rest.score() >= (MATERIAL / 2 if is_named else MATERIAL):
            return Suspects("follow-up", [name], shorter >= (0.7 if is_named else 0.9) and _has_signal(rest))
    return None


def _has_signal(rest: Predictions) -> bool:
    return bool(rest.lead().low > 0)


def _is_copy(data: Dataset, name: str, alone: Predictions) -> bool:
    """Whether the feature is the target in another form, or one of the two was cut from the other."""
    values, target = data.features[name], pd.Series(data.y)
    is_coarse = values.nunique() <= max(MOST_BANDS, 2 * len(data.classes))
    if not data.classifies:
        return _closeness(data, name) >= 0.999 or (is_coarse and _is_cut(target, values))
    if skill(alone) < 0.98:
        return False
    by_absence = target.groupby(values.isna().to_numpy()).nunique().max() == 1
    is_measured = values.dtype == float
    return (
        is_coarse
        or by_absence
        or (is_measured and (_closeness(data, name) >= 0.99 or _is_cut(values, target)))
    )


def _is_cut(measure: pd.Series, bands: pd.Series) -> bool:
    """Bands cut from a measurement meet where it is dense. Kinds that differ by nature leave a valley."""
    known = (measure.notna() & bands.notna()).to_numpy()
    codes = pd.factorize(bands[known])[0]
    order = np.argsort(measure[known].to_numpy(), kind="stable")
    ordered, cuts = measure[known].to_numpy()[order], np.flatnonzero(np.diff(codes[order])) + 1
    # A few rows apart at one end of a small table are luck.
    if known.mean() < 0.5 or not 0 < len(cuts) <= codes.max() + 2 or (fewest := np.bincount(codes).min()) < 5:
        return False
    places = (cuts[:, None] + max(1, fewest // 4) * np.array([-3, -1, 1, 3])).clip(0, len(codes) - 1)
    before, across, after = np.diff(ordered[places]).T
    return bool(np.mean(across <= 1.5 * np.maximum(before, after)) > 0.5)


def _closeness(data: Dataset, name: str) -> float:
    """The share of the feature's variance that the target accounts for."""
    values = data.features[name]
    if values.dtype != float:
        return 0.0
    if data.classifies:
        return float(1 - (values - values.groupby(data.y).transform("mean")).var() / values.var())
    target = pd.Series(data.y)
    return float(max(values.corr(target) ** 2, values.corr(target, method="spearman") ** 2))


def _follows_time(data: Dataset, name: str) -> bool:
    """The time itself, or a feature that shares only a trend with the target: the time check's business."""
    time = data.time
    if time is None or data.classifies:
        return time is not None and name == time.name and time.certainty != "likely"
    if name == time.name:
        return True
    values = data.features[name]
    if data.group or values.dtype != float:
        return False
    pair = np.column_stack([values, data.y])[values.notna()]
    curve = np.polynomial.legendre.legvander(2 * time.codes[values.notna()] / time.codes.max() - 1, 5)
    left = pair - curve @ np.linalg.lstsq(curve, pair)[0]
    trends = (left.var(axis=0) < 0.2 * pair.var(axis=0)).all()
    return bool(trends and abs(np.corrcoef(left.T)[0, 1]) < 0.8)
