"""From a folder of recordings, or from `mne.Epochs`, to features."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import replace
from pathlib import Path
from typing import Any

import mne
import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from foldwise.errors import FoldwiseError, did_you_mean
from foldwise.inputs.features import Features, LeftOut
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.recordings.events import spellings
from foldwise.inputs.recordings.measuring import Measured, measure_epochs, measure_file
from foldwise.inputs.recordings.pooling import pool
from foldwise.inputs.recordings.selection import labelled, select


def recording_features(
    folder: str | Path,
    pattern: str | None,
    recipe: Recipe,
    *,
    labels: Mapping[str, Any] | str | None = None,
    files: Sequence[str] | None = None,
    n_jobs: int = -1,
) -> Features:
    """Features of every window of every recording in `folder` whose path matches `pattern`.

    >>> recording_features("eeg", "{subject}_{label}.edf", Recipe(window=10))
    >>> recording_features("bids", None, Recipe(window=10), labels="task")

    Args:
        pattern: A path relative to `folder` with `{subject}`, any other `{fields}`, `*` and `**/`.
            Each field becomes a column of `Features.windows`, as does each entity in a BIDS folder,
            where the pattern may be None.
        recipe: How to cut, filter and measure.
        labels: The field or entity that is the label; or the label of each subject, keyed with or
            without the "sub-" of BIDS. Subjects with none are left out. Without it, labels come from either
            `recipe.events` or `{label}`. With it, events only say where to cut.
        files: Relative paths to use, in this order, instead of searching the folder.
        n_jobs: Threads, each with one recording in memory. They cost nothing to start.

    Raises:
        FoldwiseError: For a pattern that matches nothing; an empty, truncated, discontinuous or
            unitless file; settings that a file cannot meet; or no window left.
    """
    folder = Path(folder)
    with quiet_mne():
        selection = select(folder, pattern, files)
        if (labels is not None or bool(recipe.events)) == bool(selection.levels("label")):
            raise FoldwiseError(
                "Labels must come from exactly one place: the path, events, or a table of subjects."
            )
        if labels is not None:
            selection = labelled(selection, labels)
        found = selection.fields
        # Threads, even under a cluster: the files are on this machine, and reading and FFTs release the GIL.
        workers = Parallel(n_jobs if len(found) > 1 else 1, backend="threading", return_as="generator")
        # Each takes along this thread's memory of earlier work.
        jobs = [delayed(copy_context().run)(measure_file, folder, name, recipe) for name in found]
        with threadpool_limits(1, "blas"):
            results = list(
                tqdm(workers(jobs), "Reading recordings", len(found), leave=False, disable=None, delay=1)
            )
    measured = [each for each in results if isinstance(each, Measured)]
    if measured:
        _check_events(measured, recipe)
    for one in measured:
        fields = {"subject": "", "recording": one.name, **found[one.name]}
        count = len(one.windows["onset"])
        if "label" in fields:
            one.windows = {"event" if name == "label" else name: each for name, each in one.windows.items()}
            one.cuts.labels_seen = {fields["label"]}
        one.windows = {
            name: np.full(count, value, dtype=object) for name, value in fields.items()
        } | one.windows
    return pool(
        measured, recipe, [*selection.left_out, *(each for each in results if isinstance(each, LeftOut))]
    )


def epochs_features(epochs: Any, recipe: Recipe | None = None) -> Features:
    """Features of each of `mne.Epochs`, by the same code as for files. The epochs are not changed.

    `Features.windows` has `label` (the event's name), `position`, `onset`, `padding`, `epoch` (the
    index among the epochs that MNE keeps) and every other column of `epochs.metadata`.
    """
    recipe = recipe or Recipe()
    if recipe.length or recipe.events or recipe.spectrum_resolution:
        raise FoldwiseError("Epochs are already cut. Leave out window, events, epoch and the spectrum.")
    with quiet_mne():
        epochs = epochs if epochs.preload else epochs.copy()
        features = pool([measure_epochs(epochs, recipe)], recipe)
    if epochs.metadata is None:
        return features
    metadata = epochs.metadata.iloc[features.windows["epoch"]].reset_index(drop=True)
    extra = metadata.drop(columns=features.windows.columns, errors="ignore")
    return replace(features, windows=features.windows.join(extra))


@contextmanager
def quiet_mne() -> Iterator[None]:
    """MNE remarks on every file. What matters is refused or listed as left out instead."""
    with mne.use_log_level("error"), warnings.catch_warnings(action="ignore"):
        yield


def _check_events(measured: list[Measured], recipe: Recipe) -> None:
    seen = sorted({code for one in measured for code in one.cuts.events_seen})
    known = {spelling for code in seen for spelling in spellings(code)}
    if absent := [code for code in recipe.events or () if spellings(code)[0] not in known]:
        notes = "".join(f" {note}" for note in dict.fromkeys(each for one in measured for each in one.notes))
        raise FoldwiseError(
            f"No recording has the event '{absent[0]}'. {did_you_mean(str(absent[0]), seen)}{notes}"
        )
