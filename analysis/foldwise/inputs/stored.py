"""Features kept beside a site, so that it builds without the recordings and is never stale."""

import hashlib
import io
import json
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foldwise.cache.files import write
from foldwise.errors import FoldwiseError
from foldwise.inputs import provenance
from foldwise.inputs.features import Features, LeftOut
from foldwise.inputs.recipe import Recipe

_CHANGES = {
    "recipe": "the recipe changed",
    "recordings": "the recordings' checksums changed",
    "code": "the code that computes features changed",
    "features": "the feature file does not match its checksum",
    "libraries": "foldwise, MNE, NumPy or SciPy has another version",
}


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """Published recordings, and the features that a recipe derives from them.

    Attributes:
        stem: Where its files are. For `data/eegmat`, `data/eegmat.sha256` pins the recordings in
            `sha256sum` format, `data/eegmat.npz` holds the features and `data/eegmat.json` says what
            made them.
        release: The folder below FOLDWISE_DATA and FOLDWISE_MIRROR, such as "eegmat/1.0.0".
        label_names: Better names for the labels that the paths give.
    """

    stem: Path
    release: str
    pattern: str
    recipe: Recipe
    label_names: Mapping[str, str] = field(default_factory=dict)

    def checksums(self) -> dict[str, str]:
        lines = [line.split(maxsplit=1) for line in self._file("sha256").read_text("utf-8").splitlines()]
        return dict(sorted((name.strip().lstrip("*"), digest) for digest, name in filter(None, lines)))

    def features(self, raw: bool = False) -> Features:
        """The stored features, derived and stored again first if anything that made them has changed.

        With `raw`, they are derived from the recordings and the stored ones are left alone. Either way
        the values have passed through single precision, so both ways give the same results.
        """
        if raw:
            return _unpack(self._derive())
        packed = self._file("npz").read_bytes() if self._file("npz").exists() else b""
        reason = self._why_stale(packed)
        if reason == _CHANGES["libraries"] and not self._has_recordings():
            # The features are still what the recipe gave, so an upgrade forces no download.
            remedy = "`foldwise verify --raw` checks it against the recordings"
            print(f"Keeping {self._file('npz').name}, though {reason}. {remedy}.", file=sys.stderr)
        elif reason:
            print(f"Deriving {self._file('npz').name} again: {reason}.", file=sys.stderr)
            try:
                packed = self._derive()
            except FoldwiseError as error:
                raise FoldwiseError(
                    f"{self._file('npz').name} must be derived from the recordings, because {reason}. {error}"
                ) from error
            # If this stops between the two, the checksum in the manifest gives it away.
            write(self._file("npz"), packed)
            write(self._file("json"), f"{json.dumps(self._manifest(packed), indent=2)}\n".encode())
        return _unpack(packed)

    def _file(self, extension: str) -> Path:
        return self.stem.with_name(f"{self.stem.name}.{extension}")

    def _manifest(self, packed: bytes) -> dict[str, Any]:
        recipe = {"pattern": self.pattern, "label_names": dict(self.label_names), **asdict(self.recipe)}
        return {
            "recipe": recipe,
            "recordings": {"release": self.release, "sha256": self.checksums()},
            "code": provenance.feature_code(),
            "foldwise": version("foldwise"),
            "libraries": provenance.library_versions(),
            "features": hashlib.sha256(packed).hexdigest(),
        }

    def _why_stale(self, packed: bytes) -> str | None:
        if not packed:
            return "there are no stored features"
        try:
            stored = dict(json.loads(self._file("json").read_bytes()))
        except (OSError, ValueError, TypeError):
            return f"{self._file('json').name} is missing or damaged"
        now = self._manifest(packed)
        if isinstance(stored.get("recipe"), dict):
            # A setting that did not exist then had its default.
            then = asdict(Recipe()) | stored["recipe"]
            stored["recipe"] = {key: then.get(key) for key in now["recipe"] | then}
        # Compared as text, since the order of the bands is the order of the columns.
        changed = {key for key in _CHANGES if json.dumps(stored.get(key)) != json.dumps(now[key])}
        if "code" in changed and stored.get("foldwise") != now["foldwise"]:
            changed = changed - {"code"} | {"libraries"}  # An upgrade, and no edit.
        return " and ".join(why for key, why in _CHANGES.items() if key in changed)

    def _has_recordings(self) -> bool:
        from foldwise.inputs.downloads import data_folder

        return all((data_folder() / self.release / name).is_file() for name in self.checksums())

    def _derive(self) -> bytes:
        from foldwise.inputs.downloads import fetch
        from foldwise.inputs.recordings import recording_features

        checksums = self.checksums()
        folder = fetch(self.release, checksums)
        features = recording_features(folder, self.pattern, self.recipe, files=list(checksums))
        labels = features.windows["label"].replace(dict(self.label_names))
        return _pack(replace(features, windows=features.windows.assign(label=labels)))


def _pack(features: Features) -> bytes:
    described = {
        "windows": features.windows.to_dict("list"),
        "columns": list(features.power.columns),
        "channels": features.channels,
        "sampling_rates": features.sampling_rates,
        "left_out": features.left_out,
    }
    arrays: dict[str, Any] = {"power": features.power.to_numpy("<f4")}
    if features.covariances is not None:
        rows, columns = np.triu_indices(len(features.channels))
        arrays["covariances"] = features.covariances[:, rows, columns].astype("<f4")
    if features.spectrum is not None:
        described["spectrum_columns"] = list(features.spectrum.columns)
        arrays["spectrum"] = features.spectrum.to_numpy("<f4")
    if features.waveform is not None:
        described["waveform_columns"] = list(features.waveform.columns)
        arrays["waveform"] = features.waveform.to_numpy("<f4")
    if features.notes:
        described["notes"] = features.notes
    buffer = io.BytesIO()
    np.savez(buffer, described=np.frombuffer(json.dumps(described).encode(), np.uint8), **arrays)
    return buffer.getvalue()


def _unpack(packed: bytes) -> Features:
    arrays = np.load(io.BytesIO(packed))
    described = json.loads(arrays["described"].tobytes())
    covariances = None
    if "covariances" in arrays:
        count = len(described["channels"])
        rows, columns = np.triu_indices(count)
        place = np.empty((count, count), dtype=int)
        place[rows, columns] = place[columns, rows] = np.arange(len(rows))
        covariances = arrays["covariances"].astype(float).take(place, axis=1)
    frames = {
        name: pd.DataFrame(arrays[name].astype(float), columns=described[f"{name}_columns"])
        for name in ("spectrum", "waveform")
        if name in arrays
    }
    return Features(
        windows=pd.DataFrame(described["windows"]),
        power=pd.DataFrame(arrays["power"].astype(float), columns=described["columns"]),
        channels=tuple(described["channels"]),
        sampling_rates=tuple(described["sampling_rates"]),
        left_out=tuple(LeftOut(*each) for each in described["left_out"]),
        covariances=covariances,
        spectrum=frames.get("spectrum"),
        waveform=frames.get("waveform"),
        notes=tuple(described.get("notes", ())),
    )
