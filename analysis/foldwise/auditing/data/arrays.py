"""Trials as an array, with labels and a table about them, as MOABB's `paradigm.get_data` returns them."""

from typing import Any

import mne
import numpy as np
import pandas as pd

from foldwise.errors import FoldwiseError

TARGET = "y"


def as_epochs(triple: tuple[Any, ...]) -> Any:
    """`mne.Epochs` whose metadata holds the labels as `TARGET`.

    An array has no sampling rate, so each trial is given a length of one second. Its values are taken for
    microvolts, which is MOABB's unit.
    """
    if len(triple) != 3 or not isinstance(triple[2], pd.DataFrame):
        raise FoldwiseError(
            "A tuple must be (X, y, metadata), with metadata as a data frame, as MOABB gives it."
        )
    X, y, metadata = triple
    if not len(X) == len(y) == len(metadata):
        raise FoldwiseError(
            f"X has {len(X):,} trials, y has {len(y):,} and metadata has {len(metadata):,}. They must agree."
        )
    if np.ndim(y) != 1:
        raise FoldwiseError("y must have one label for each trial, and no further dimension.")
    described = metadata.reset_index(drop=True).assign(**{TARGET: np.asarray(y)})
    if isinstance(X, mne.BaseEpochs):
        epochs = X.copy()
        with mne.use_log_level("error"):
            epochs.metadata = described
        return epochs
    if np.ndim(X) != 3 or np.shape(X)[2] < 20:
        raise FoldwiseError(
            f"X has the shape {np.shape(X)}. Give trials by channels by at least 20 samples, or put features "
            "into a data frame and audit that."
        )
    _, channels, samples = np.shape(X)
    info = mne.create_info([f"channel {number + 1}" for number in range(channels)], samples, "eeg")
    return mne.EpochsArray(np.asarray(X, dtype=float) * 1e-6, info, metadata=described, verbose="error")
