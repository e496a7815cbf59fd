"""From a folder of recordings, or from `mne.Epochs`, to features."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import mne
import pandas as pd
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from foldwise.errors import FoldwiseError, did_you_mean
from foldwise.inputs.features import Features, LeftOut
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.recordings.cutting import spellings
from foldwise.inputs.recordings.measuring import Measured, measure_epochs, measure_file
from foldwise.inputs.recordings.patterns import Fields, find_recordings, match_names
from foldwise.inputs.recordings.pooling import pool


def recording_features(
    folder: str | Path,
    pattern: str,
    recipe: Recipe,
    *,
    labels: Mapping[str, Any] | None = None,
    files: Sequence[str] | None = None,
    n_jobs: int = -1,
) -> Features:
    """Band power of every window of every recording in `folder` whose path matches `pattern`.

    >>> recording_features("eeg", "sub-{subject}/eeg/sub-{subject}_task-{label}_eeg.edf", Recipe(window=10))

    Args:
        pattern: A path relative to `folder` with `{subject}`, any other `{fields}`, `*` and `**/`.
            Each field becomes a column of `Features.windows`.
        recipe: How to cut, filter and measure.
        labels: The label of each subject, keyed with or without the "sub-" of BIDS. Subjects with
            none are left out. Labels come from exactly one of this, `recipe.events` and `{label}`.
        files: Relative paths to use, in this order, instead of searching the folder.
        n_jobs: Threads, each with one recording in memory. They cost nothing to start.

    Raises:
        FoldwiseError: For a pattern that matches nothing; an empty, truncated, discontinuous or
            unitless file; settings that a file cannot meet; or no window left.
    """
    if not recipe.length:
        raise FoldwiseError("Nothing says how to cut the recordings. Give a window, or events and an epoch.")
    folder = Path(folder)
    found, left_out = (match_names(files, pattern), []) if files else find_recordings(folder, pattern)
    if sum([labels is not None, bool(recipe.events), any("label" in each for each in found.values())]) != 1:
        raise FoldwiseError(
            "Labels must come from exactly one place: {label} in the pattern, events, or a table of subjects."
        )
    if labels is not None:
        found = _with_labels(found, labels, left_out)

    # Threads, even under a cluster: the files are on this machine, and reading and FFTs release the GIL.
    workers = Parallel(n_jobs if len(found) > 1 else 1, backend="threading", return_as="generator")
    with _quiet_mne(), threadpool_limits(1, "blas"):
        results = workers(delayed(measure_file)(folder, name, recipe) for name in found)
        measured = list(tqdm(results, "Reading recordings", len(found), leave=False, disable=None, delay=1))
    _check_events(measured, recipe)
    for one in measured:
        fields = {"subject": "", "recording": one.name, **found[one.name]}
        one.windows = pd.DataFrame({**fields, **one.windows}, index=one.windows.index)
    return pool(measured, recipe, left_out)


def epochs_features(epochs: Any, recipe: Recipe | None = None) -> Features:
    """Band power of each of `mne.Epochs`, by the same code as for files. The epochs are not changed.

    `Features.windows` has `label` (the event's name), `position`, `onset`, `padding`, `epoch` (the
    index among the epochs that MNE keeps) and every other column of `epochs.metadata`.
    """
    recipe = recipe or Recipe()
    if recipe.length or recipe.spectrum_resolution:
        raise FoldwiseError("Epochs are already cut. Leave out window, events, epoch and the spectrum.")
    with _quiet_mne():
        epochs = epochs if epochs.preload else epochs.copy()
        features = pool([measure_epochs(epochs, recipe)], recipe)
    if epochs.metadata is None:
        return features
    metadata = epochs.metadata.iloc[features.windows["epoch"]].reset_index(drop=True)
    extra = metadata.drop(columns=features.windows.columns, errors="ignore")
    return replace(features, windows=features.windows.join(extra))


def _with_labels(
    found: dict[str, Fields], labels: Mapping[str, Any], left_out: list[LeftOut]
) -> dict[str, Fields]:
    known = {str(key).removeprefix("sub-"): label for key, label in labels.items() if not pd.isna(label)}
    labelled = {}
    for name, fields in found.items():
        if (subject := fields["subject"].removeprefix("sub-")) in known:
            labelled[name] = {**fields, "label": known[subject]}
        else:
            left_out.append(LeftOut("file", name, "", "the subject has no label"))
    if not labelled:
        raise FoldwiseError(
            f"No subject has a label: the paths give names such as '{subject}', and the table has "
            f"{', '.join(map(repr, list(labels)[:3])) or 'none'}. Make {{subject}} cover the same text."
        )
    return labelled


def _check_events(measured: list[Measured], recipe: Recipe) -> None:
    seen = sorted({code for one in measured for code in one.events_seen})
    known = {spelling for code in seen for spelling in spellings(code)}
    for code in recipe.events or ():
        if spellings(code)[0] not in known:
            raise FoldwiseError(f"No recording has the event '{code}'. {did_you_mean(str(code), seen)}")


@contextmanager
def _quiet_mne() -> Iterator[None]:
    """MNE remarks on every file. What matters is refused or listed as left out instead."""
    with mne.use_log_level("error"), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        yield
