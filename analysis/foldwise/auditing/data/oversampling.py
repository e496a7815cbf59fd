"""Finds rows that oversampling made: copies of other rows of their class, or points between two of them.

Coarse data has such rows by nature, but in every class. Oversampling leaves one class alone, so each sign
counts only where it is far commoner than in the class that shows it least.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors

from foldwise.auditing.data.dataset import MIN_MEMBERS, Dataset, Rows, as_matrix, model_columns

Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]

FEWEST_MADE, LEAST_SHARE, TIMES_COMMONER = 8, 0.08, 6
NEIGHBOURS, PROBED_ROWS, MOST_COLUMNS, PASSES = 24, 120, 60, 3
LEAST_FILLED = 0.45
MOST_DECIMALS, FEWEST_TO_SHOW_A_GRID = 6, 20


class Made(NamedTuple):
    rows: Mask
    are_copies: bool
    is_complete: bool
    """False where rounding has hidden which rows were made, so that some may remain."""


def made_rows(data: Dataset) -> Made | None:
    """Columns that are no features count too, since rows that differ in their patient are no copies."""
    if not data.classifies:
        return None
    columns = data.features
    if data.origin:
        # Row numbers and folds may have been given out after the oversampling.
        fresh = {data.target, *data.origin.row_labels, *columns, data.own_split and data.own_split.column}
        others = data.origin.table.drop(columns=[name for name in data.origin.table if name in fresh])
        labels = others.loc[:, others.nunique() < data.rows]
        columns = pd.concat([columns, model_columns(labels)], axis=1)
    members = [np.flatnonzero(data.y == code) for code in range(len(data.classes))]
    numbers = columns.select_dtypes(float).iloc[:, :: 1 + columns.shape[1] // (10 * MOST_COLUMNS)]
    values = numbers.loc[:, numbers.nunique() > 1].to_numpy()
    values = values[:, np.argsort(np.isnan(values).mean(axis=0), kind="stable")[:MOST_COLUMNS]]
    matrix = as_matrix(columns)
    codes = pd.factorize(
        pd.util.hash_pandas_object(pd.DataFrame(np.column_stack([matrix, data.y])), index=False)
    )[0]
    repeats = pd.Series(codes).duplicated().to_numpy()

    decimals = _decimals(values)
    steps = _steps(values, decimals)
    between = _on_segments(values, steps, [rows[~repeats[rows]] for rows in members])
    if (decimals <= MOST_DECIMALS).all():
        # Rounded rows can line up by chance, so they count only in a class that looks filled up.
        sizes = np.bincount(data.y)
        between &= (sizes >= LEAST_FILLED * sizes.max())[data.y]
    between |= _off_the_grid(_too_precise(decimals, members) | _strays(values, members), values, members)
    if not between.any():
        copies = _copies(matrix, codes, repeats, members)
        return Made(copies, are_copies=True, is_complete=True) if copies.any() else None
    if (tail := _appended(between, data.y)) is not None:
        return Made(tail, are_copies=False, is_complete=True)
    # A point between two equal rows is a copy, and so may be one that was rounded.
    is_filled = np.isin(data.y, data.y[between])
    repeats_by_nature = repeats[~is_filled].mean() > 0.02 if not is_filled.all() else True
    if not repeats_by_nature:
        between |= repeats & is_filled
    return Made(between, are_copies=False, is_complete=not (repeats_by_nature or (steps == 1).any()))


def _marked(shares: list[float], sizes: list[int]) -> list[int]:
    """The classes in which a sign is common. A class too small to show it does not count as free of it."""
    least = min(share + 0.5 / size for share, size in zip(shares, sizes, strict=True))
    return [
        code
        for code, (share, size) in enumerate(zip(shares, sizes, strict=True))
        if share * size >= FEWEST_MADE
        and share >= max(LEAST_SHARE, min(TIMES_COMMONER * least, least + 0.45))
    ]


def _in_marked_classes(sign: Mask, members: list[Rows], holds: Callable[[Rows], bool]) -> Mask:
    found = np.zeros(len(sign), dtype=bool)
    for code in _marked([float(sign[rows].mean()) for rows in members], list(map(len, members))):
        # Oversampling stops when a class is about as large as the largest, which it leaves alone.
        rows = members[code]
        if (~sign[rows]).sum() < max(map(len, members[:code] + members[code + 1 :])) and holds(rows):
            found[rows] = sign[rows]
    return found


def _copies(matrix: Floats, codes: Rows, repeats: Mask, members: list[Rows]) -> Mask:
    def are_drawn_at_random(rows: Rows) -> bool:
        """Drawing spreads the copies evenly. Rows that coincide by nature heap up on a few common kinds."""
        extra = np.unique(codes[rows], return_counts=True)[1] - 1
        shuffled = pd.DataFrame(np.random.default_rng(0).permuted(matrix[rows], axis=0))
        is_even = extra.var() <= 2 * extra.mean() + extra.mean() ** 2 / 2 and np.count_nonzero(extra) >= 4
        # In a planned study no row repeats, though rows would with their columns shuffled.
        is_planned = min(repeats[each].mean() for each in members if len(each) >= len(rows) / 2) == 0
        return bool(is_even and (is_planned or shuffled.duplicated().sum() < 0.9 * extra.sum()))

    return _in_marked_classes(repeats, members, are_drawn_at_random)


def _too_precise(decimals: NDArray[Any], members: list[Rows]) -> Mask:
    """The cells with more decimals than any row of some class has in their column."""
    most = [decimals[rows].max(axis=0) for rows in members if len(rows) >= FEWEST_TO_SHOW_A_GRID]
    return decimals > np.min(most or [np.inf], axis=0)


def _strays(values: Floats, members: list[Rows]) -> Mask:
    """The cells between the steps of a column that some class shows to have steps, even if scaled."""
    strays = np.zeros(values.shape, dtype=bool)
    for place, column in enumerate(values.T):
        known = ~np.isnan(column)
        usual = [np.unique(column[rows][known[rows]]) for rows in members]
        sizes = [int(known[rows].sum()) for rows in members]
        fewest = min(range(len(members)), key=lambda code: (len(usual[code]) + 1) / (sizes[code] + 1))
        levels = usual[fewest]
        if not 2 <= len(levels) <= sizes[fewest] / 3:
            continue
        counts = (column - levels[0]) / np.diff(levels).min()
        is_off = np.abs(counts - counts.round()) > 1e-3
        is_alone = pd.Series(column).duplicated(keep=False).to_numpy() == 0
        if not is_off[members[fewest]].any() or len(levels) <= sizes[fewest] / 8:
            strays[:, place] = is_off & is_alone & ~np.isin(column, levels)
    return strays


def _off_the_grid(cells: Mask, values: Floats, members: list[Rows]) -> Mask:
    def lie_between_the_others(rows: Rows) -> bool:
        made = cells[rows].any(axis=1)
        if made.all():
            return False
        old, new = (pd.DataFrame(values[rows[side]]) for side in (~made, made))
        outside = ((new < old.min()) | (new > old.max())).any(axis=1)
        # A class's mean that was filled in for missing values is precise too, but always the same.
        distinct = new.where(cells[rows[made]]).nunique().max()
        return bool(outside.mean() <= 0.1 and distinct >= FEWEST_MADE)

    return _in_marked_classes(np.asarray(cells.any(axis=1)), members, lie_between_the_others)


def _decimals(values: Floats) -> NDArray[Any]:
    """How many each value is written with. Single precision is allowed for."""
    decimals = np.full(values.shape, MOST_DECIMALS + 1, dtype=np.int8)
    for places in range(MOST_DECIMALS, -1, -1):
        slack = np.minimum(1e-7 * np.abs(values), 1e-3 * 10.0**-places)
        decimals[~(np.abs(values - values.round(places)) > slack)] = places
    return decimals


def _steps(values: Floats, each_cell: NDArray[Any]) -> Floats:
    """How far rounding may have moved a value of each column."""
    decimals = each_cell.max(axis=0, initial=0)
    least = 1e-6 * np.nanmax(np.abs(values), axis=0, initial=0)
    return np.where(decimals > MOST_DECIMALS, least, np.maximum(least, 10.0 ** -decimals.astype(float)))


def _on_segments(values: Floats, steps: Floats, members: list[Rows]) -> Mask:
    """A few rows of each class are probed first, which is all that sound data costs."""
    found = np.zeros(len(values), dtype=bool)
    if values.shape[1] < 2 or min(map(len, members)) < 3:
        return found
    filled = np.where(np.isnan(values), np.nanmedian(values, axis=0), values)
    probes = [np.random.default_rng(0).permutation(len(rows))[:PROBED_ROWS] for rows in members]
    shares = [
        float(_lie_between(filled[rows], steps, probe).mean())
        for rows, probe in zip(members, probes, strict=True)
    ]
    for code in _marked(shares, list(map(len, probes))):
        rows = members[code]
        if len(rows) * (1 - shares[code]) < max(map(len, members[:code] + members[code + 1 :])):
            # New rows crowd a row's parents out of its neighbours, until they are found and set aside.
            for _ in range(PASSES):
                if len(rows := rows[~found[rows]]) > 2:
                    found[rows] = _lie_between(filled[rows], steps, np.arange(len(rows)))
    return found


def _lie_between(points: Floats, steps: Floats, asked: Rows) -> Mask:
    """Whether each asked point lies, but for rounding, on the line between two of its neighbours."""
    count = min(NEIGHBOURS + 1, len(points))
    # The sampler may have chosen its neighbours before the columns were scaled, or after.
    centred = points - points.mean(axis=0)
    near = np.hstack(
        [
            NearestNeighbors(n_neighbors=count, algorithm="brute").fit(each).kneighbors(each[asked])[1][:, 1:]
            for each in (centred, centred / centred.std(axis=0).clip(min=1e-300))
        ]
    )
    found = []
    for part in np.array_split(np.arange(len(asked)), 1 + len(asked) // 250):
        offsets = (points[near[part]] - points[asked[part], None]) / steps
        products = offsets @ offsets.transpose(0, 2, 1)
        squares = np.einsum("nii->ni", products)
        lengths = (squares[:, :, None] + squares[:, None] - 2 * products).clip(min=1e-9)
        missed = np.where(
            products < 0, (squares[:, :, None] * squares[:, None] - products**2) / lengths, np.inf
        )
        # The pair that passes closest, for its length.
        best = ((missed + 0.25) / lengths).reshape(len(part), -1).argmin(axis=1)
        one, other = (offsets[np.arange(len(part)), end] for end in np.divmod(best, near.shape[1]))
        along = other - one
        share = -(one * along).sum(axis=1) / (along**2).sum(axis=1).clip(min=1e-9)
        is_on_line = (np.abs(one + share[:, None] * along) <= 1).all(axis=1) & (one * other <= 0).all(axis=1)
        # Any value lies between two others, and on a coarse grid so do many pairs of values.
        room = np.sort(np.log10(np.abs(along).clip(min=1)) * (one * other < 0), axis=1)
        found.append(is_on_line & (room[:, :-1].sum(axis=1) >= 1))
    return np.concatenate(found)


def _appended(found: Mask, y: NDArray[Any]) -> Mask | None:
    """Samplers put their rows last, class by class. In a file that is still so, none can hide."""
    runs = np.flatnonzero(np.diff(y, prepend=-1))
    last_runs = np.arange(len(y)) >= runs[-len(np.unique(y[found])) :][0]
    tail = np.arange(len(y)) >= (found & last_runs).argmax()
    has_originals = np.bincount(y[~tail], minlength=y.max() + 1).min() >= MIN_MEMBERS
    return tail if has_originals and last_runs[tail].all() and tail[found].mean() >= 0.9 else None
