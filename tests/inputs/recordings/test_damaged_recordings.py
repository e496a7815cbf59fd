import re

import numpy as np
import pytest

from foldwise.errors import FoldwiseError
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.recordings import recording_features
from inputs.eeg_files import noise, reasons, write


def read(folder, suffix="edf", **settings):
    return recording_features(folder, f"{{subject}}_{{label}}.{suffix}", Recipe(window=4, **settings))


@pytest.mark.parametrize("suffix", ["edf", "bdf", "vhdr", "fif", "set"])
@pytest.mark.parametrize("share", [0, 0.01, 0.05, 0.6, 0.99])
def test_an_empty_or_truncated_file_is_refused_by_name(tmp_path, suffix, share):
    write(tmp_path / f"s1_a.{suffix}")
    path = write(tmp_path / f"s2_a.{suffix}").with_suffix(".eeg" if suffix == "vhdr" else f".{suffix}")
    content = path.read_bytes()
    path.write_bytes(content[: int(share * len(content)) | bool(share)])
    with pytest.raises(FoldwiseError, match=r"s2_a\.\w+' is (empty|truncated).* again"):
        read(tmp_path, suffix)


@pytest.mark.parametrize("suffix", ["edf", "vhdr", "fif", "set", "cnt", "txt", "xyz"])
def test_a_file_that_is_no_recording_is_refused_by_name(tmp_path, suffix):
    (tmp_path / f"s1_a.{suffix}").write_text("<html>Not found</html>" * 50)
    with pytest.raises(FoldwiseError, match=rf"s1_a\.{suffix}'") as refusal:
        read(tmp_path, suffix)
    assert not re.search("damaged|truncated", str(refusal.value).replace(str(tmp_path), ""))


def test_a_missing_unit_is_refused_until_it_is_stated(tmp_path):
    for subject, unit in {"s1": "uV", "s2": "", "s3": "UV"}.items():
        write(tmp_path / f"{subject}_a.edf", unit=unit)
    with pytest.raises(FoldwiseError, match=r"s2_a\.edf' gives no unit.*read as volts"):
        read(tmp_path)
    power = read(tmp_path, unit="uV").power.to_numpy()
    np.testing.assert_allclose(power[3:], np.vstack([power[:3]] * 2))


def test_a_channel_that_is_no_voltage_is_left_out(tmp_path):
    write(tmp_path / "s1_a.edf", names=["Cz", "Belt", "Oz"], unit=["uV", "%", "uV"])
    assert reasons(read(tmp_path), "channel") == {("Belt", "the header gives no unit of voltage")}


def test_microvolts_saved_as_volts_are_refused(tmp_path):
    write(tmp_path / "s1_a.fif")
    write(tmp_path / "s2_a.fif", noise() * 1e6)
    with pytest.raises(FoldwiseError, match=r"s2_a\.fif' is .* times the size.*wrong unit"):
        read(tmp_path, "fif")


def test_discontinuous_edf_is_refused_only_when_it_has_a_gap(tmp_path):
    path = write(tmp_path / "s1_a.edf", events=[(1, 0, "note")])
    content = path.read_bytes().replace(b"EDF+C", b"EDF+D")
    path.write_bytes(content)
    assert len(read(tmp_path).windows) == 3
    path.write_bytes(content.replace(b"+11\x14\x14", b"+71\x14\x14").replace(b"+10\x14\x14", b"+70\x14\x14"))
    with pytest.raises(FoldwiseError, match=r"s1_a\.edf' is discontinuous.*after 10 s"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("word", "saved_as", "named"),
    [("fermé", "latin-1", None), ("±5 µV", "utf-8", None), ("Łódź", "cp1250", "cp1250")],
)
def test_annotations_are_decoded_and_a_guess_is_named(tmp_path, word, saved_as, named):
    stand_in = "X" * len(word.encode(saved_as))
    path = write(tmp_path / "s1.edf", events=[(1, 0, stand_in)])
    path.write_bytes(path.read_bytes().replace(b"\x14" + stand_in.encode(), b"\x14" + word.encode(saved_as)))
    features = recording_features(
        tmp_path, "{subject}.edf", Recipe(events={word: "a"}, epoch=(0, 2), encoding=named)
    )
    assert features.windows["label"].tolist() == ["a"]
    assert any("Windows-1252" in note for note in features.notes) == (saved_as == "latin-1")
