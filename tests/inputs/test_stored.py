import hashlib
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from foldwise.errors import FoldwiseError
from foldwise.inputs import provenance
from foldwise.inputs.provenance import FEATURE_CODE, code_fingerprint
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.recordings import recording_features
from foldwise.inputs.stored import Dataset
from inputs.eeg_files import noise, write


@pytest.fixture
def dataset(tmp_path, mirror):
    lines = []
    for seed, name in enumerate(["s1_1.edf", "s1_2.edf", "s2_1.edf"]):
        content = write(tmp_path / "source" / name, noise(seed)).read_bytes()
        mirror.files[f"/study/1.0/{name}"] = content
        lines.append(f"{hashlib.sha256(content).hexdigest()}  {name}\n")
    (tmp_path / "study.sha256").write_text("".join(lines))
    return Dataset(
        stem=tmp_path / "study",
        release="study/1.0",
        pattern="{subject}_{label}.edf",
        label_names={"1": "rest", "2": "task"},
        recipe=Recipe(window=5, covariances=True, spectrum_resolution=0.5),
    )


def lose_recordings(mirror):
    mirror.files.clear()
    for path in mirror.data.rglob("*.edf"):
        path.unlink()


def test_stored_features_serve_without_the_recordings(dataset, mirror, tmp_path):
    dataset.features()
    lose_recordings(mirror)
    features = dataset.features()
    direct = recording_features(tmp_path / "source", dataset.pattern, dataset.recipe)
    pd.testing.assert_frame_equal(features.power, direct.power, rtol=1e-6)
    pd.testing.assert_frame_equal(features.spectrum, direct.spectrum, rtol=1e-6)
    pd.testing.assert_frame_equal(features.windows, direct.windows.replace({"label": dataset.label_names}))
    np.testing.assert_allclose(features.covariances, direct.covariances, rtol=1e-6)
    assert features.left_out == direct.left_out != ()


def test_raw_neither_reads_nor_writes_the_stored_features(dataset, tmp_path):
    (tmp_path / "study.npz").write_bytes(b"untouched")
    fresh = dataset.features(raw=True)
    assert (tmp_path / "study.npz").read_bytes() == b"untouched"
    pd.testing.assert_frame_equal(fresh.power, dataset.features().power, check_exact=True)


@pytest.mark.parametrize("change", ["recipe", "order", "checksums", "code", "feature file", "study.json"])
def test_any_change_derives_again_or_stops_and_says_why(dataset, mirror, tmp_path, monkeypatch, change):
    before, served = dataset.features(), dict(mirror.files)
    if change == "recipe":
        dataset = replace(dataset, recipe=replace(dataset.recipe, window=4))
    elif change == "order":
        bands = dict(reversed(dataset.recipe.bands.items()))
        dataset = replace(dataset, recipe=replace(dataset.recipe, bands=bands))
    elif change == "checksums":
        (tmp_path / "study.sha256").write_text((tmp_path / "study.sha256").read_text().partition("\n")[2])
    elif change == "code":
        monkeypatch.setattr(provenance, "feature_code", lambda: code_fingerprint(FEATURE_CODE[1:]))
    else:
        path = tmp_path / ("study.npz" if change == "feature file" else change)
        path.write_bytes(path.read_bytes()[:-9])
    lose_recordings(mirror)
    with pytest.raises(FoldwiseError, match=f"because .*{change.replace('order', 'recipe')}.*FOLDWISE_DATA"):
        dataset.features()

    mirror.files = served
    after = dataset.features()
    assert after.power.equals(before.power) == (change in ("code", "feature file", "study.json"))
    lose_recordings(mirror)
    assert dataset.features().power.equals(after.power)


def test_another_mne_derives_again_but_forces_no_download(dataset, mirror, tmp_path, monkeypatch, capsys):
    before = dataset.features()
    monkeypatch.setitem(provenance.library_versions(), "mne", "1.99.0")
    dataset.features()
    assert "Deriving study.npz again: foldwise, MNE" in capsys.readouterr().err
    assert '"mne": "1.99.0"' in (tmp_path / "study.json").read_text()

    monkeypatch.setitem(provenance.library_versions(), "mne", "1.99.1")
    lose_recordings(mirror)
    assert dataset.features().power.equals(before.power)
    assert "Keeping study.npz" in capsys.readouterr().err


def test_the_fingerprint_sees_code_but_not_comments_or_line_ends(tmp_path):
    def fingerprint(source):
        (tmp_path / "module.py").write_bytes(source)
        return code_fingerprint((tmp_path / "module.py",))

    plain = fingerprint(b"if x:\n    y = 1\nz = 2\n")
    assert fingerprint(b"# why\r\nif x:\r\n\r\n    # so\r\n    y = 1\r\nz = 2") == plain
    assert fingerprint(b"if x:\n    y = 1\n    z = 2\n") != plain


def test_the_fingerprint_covers_every_module_that_computes_features():
    imported = {
        name
        for path in FEATURE_CODE
        for name in re.findall(r"inputs(?:\.| import )(\w+)", path.read_text("utf-8"))
    }
    assert imported - {"downloads", "provenance", "recordings"} <= {path.stem for path in FEATURE_CODE}


def test_features_that_an_earlier_release_stored_open_without_the_recordings(dataset, mirror, tmp_path):
    before = dataset.features()
    manifest = json.loads((tmp_path / "study.json").read_text()) | {"code": "of that release"}
    del manifest["foldwise"], manifest["recipe"]["waveform"], manifest["recipe"]["encoding"]
    (tmp_path / "study.json").write_text(json.dumps(manifest))
    lose_recordings(mirror)
    assert dataset.features().power.equals(before.power)
