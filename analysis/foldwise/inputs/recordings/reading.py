"""Reads one recording through MNE, as EEG channels in volts."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mne
import numpy as np
import pandas as pd

from foldwise.errors import FoldwiseError
from foldwise.inputs.features import Floats, LeftOut
from foldwise.inputs.recipe import VOLTS, Recipe
from foldwise.inputs.recordings.channels import channel_key, choose_channels
from foldwise.inputs.recordings.integrity import check_brainvision, check_edf, check_fif

_NO_UNIT = "the header gives no unit of voltage"


@dataclass(frozen=True)
class Recording:
    name: str
    path: Path
    raw: Any
    channels: list[str]
    volts: Floats
    left_out: list[LeftOut]


def read_recording(folder: Path, name: str, recipe: Recipe) -> Recording:
    path = folder / name
    with _naming_failures(path):
        raw, odd_units = _open(path)
        unfit = _unfit_by_sidecar(path, raw.ch_names)
    spellings = {unit.casefold(): volts for unit, volts in VOLTS.items()}
    scales = {
        i: spellings.get(unit.casefold(), VOLTS.get(recipe.unit or "")) for i, unit in odd_units.items()
    }
    unfit |= {index: _NO_UNIT for index, scale in scales.items() if scale is None}
    chosen, left_out = choose_channels(raw.info, name, recipe, unfit)
    if sum(each.reason == _NO_UNIT for each in left_out) > len(chosen):
        raise FoldwiseError(
            f"'{path}' gives no unit of voltage for its EEG channels, so microvolts would be read as volts. "
            "State the unit (the unit option, such as uV), or export the file with one."
        )
    if not chosen:
        reasons = "; ".join(dict.fromkeys(each.reason for each in left_out))
        raise FoldwiseError(f"'{path}' has no usable channel ({reasons}). Name the channels to use.")
    with _naming_failures(path):
        volts = raw.get_data(list(chosen))
    if scales:
        volts *= np.array([scales.get(index, 1.0) for index in chosen])[:, None]
    return Recording(name, path, raw, list(chosen.values()), volts, left_out)


def read_sidecar(path: Path, kind: str) -> pd.DataFrame | None:
    """The BIDS table of this kind that lies beside a recording, if there is one."""
    sidecar = path.with_name(f"{path.name.rpartition('_')[0]}_{kind}.tsv")
    if not sidecar.is_file():
        return None
    with _naming_failures(sidecar):
        return pd.read_csv(sidecar, sep="\t", dtype=str, keep_default_na=False)


def _open(path: Path) -> tuple[Any, dict[int, str]]:
    if path.is_file() and not path.stat().st_size:
        raise FoldwiseError(f"'{path}' is empty. Copy or export it again, or move it out of the folder.")
    suffix = path.suffix.lower()
    if suffix in (".edf", ".bdf"):
        odd_units = check_edf(path)
        try:
            return mne.io.read_raw(path, infer_types=True), odd_units
        except Exception:  # MNE raises a bare Exception for the Latin-1 annotations of older systems.
            return mne.io.read_raw(path, infer_types=True, encoding="latin1"), odd_units
    if suffix == ".fif":
        check_fif(path)
    raw = mne.io.read_raw(path)
    if suffix == ".vhdr":
        check_brainvision(path, raw)
    return raw, {}


def _unfit_by_sidecar(path: Path, names: list[str]) -> dict[int, str]:
    if (table := read_sidecar(path, "channels")) is None:
        return {}
    reasons = {}
    for row in table.to_dict("records"):
        if row.get("type", "EEG").upper() not in ("EEG", "ECOG", "SEEG", "DBS", "N/A"):
            reasons[channel_key(row["name"])] = "not EEG"
        elif row.get("status") == "bad":
            reasons[channel_key(row["name"])] = "marked as bad"
    return {i: reasons[channel_key(name)] for i, name in enumerate(names) if channel_key(name) in reasons}


@contextmanager
def _naming_failures(path: Path) -> Iterator[None]:
    """MNE's readers fail on a damaged file with any kind of exception, and seldom name the file."""
    try:
        yield
    except FoldwiseError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split()) or type(error).__name__
        raise FoldwiseError(
            f"'{path}' cannot be read: {cause.rstrip('.')}. If it is damaged, copy or export it again; "
            "if it is no recording, narrow the pattern."
        ) from error
