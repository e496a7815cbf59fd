"""Evens out the classes over grouped folds."""

import numpy as np

from foldwise.evaluation.dataset import Array

# Groups whose class shares all lie within a tenth of the whole's give even folds, however they are dealt.
_ALIKE = 0.1
_NEAR_ENOUGH = 0.01
_CANDIDATES, _MOST_STEPS = 200, 200
_SCALE = 2**26


def balanced(fold: Array, counts: Array, n_folds: int, seed: int) -> Array:
    """Swap and move groups until each fold holds about as many rows of each class as the others do.

    `fold` is each group's fold to start from, and `counts` its rows of each class. The aim is that of
    scikit-learn's `StratifiedGroupKFold`; the random start lets repeats differ.
    """
    totals = counts.sum(axis=0)
    if np.allclose(counts / counts.sum(axis=1, keepdims=True), totals / totals.sum(), rtol=_ALIKE):
        return fold
    # Whole numbers, so that ties fall alike on every processor. To swap with an empty group is to move.
    n_groups = len(fold)
    held = np.vstack([counts * _SCALE // totals.clip(min=1), np.zeros((n_folds, len(totals)), dtype=int)])
    fold = np.concatenate([fold, np.arange(n_folds)])
    loads = np.zeros((n_folds, len(totals)), dtype=np.int64)
    np.add.at(loads, fold, held)
    random = np.random.RandomState(seed)
    for _ in range(_MOST_STEPS):
        if np.abs(loads - loads.mean(axis=0)).max() <= _NEAR_ENOUGH * _SCALE / n_folds:
            break
        drawn = random.permutation(n_groups)[:_CANDIDATES]
        tried = np.concatenate([drawn, n_groups + np.arange(n_folds)])
        own = held[tried]
        # Half the change in the sum of squared loads, if groups i and j trade folds.
        cross = own @ (loads[fold[tried]] - own).T
        change = cross + cross.T - cross.diagonal() - cross.diagonal()[:, None]
        change[fold[tried] == fold[tried][:, None]] = 0
        one, other = tried[list(divmod(int(change.argmin()), len(tried)))]
        if change.min() >= 0:
            break
        loads[fold[one]] += held[other] - held[one]
        loads[fold[other]] += held[one] - held[other]
        fold[[one, other]] = fold[[other, one]]
        fold[n_groups:] = np.arange(n_folds)
    return fold[:n_groups]
