"""SPSS, Stata and SAS files give what the same table gives as text."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from foldwise.errors import FoldwiseError
from foldwise.inputs.tables import read_table

CODED = pd.DataFrame(
    {
        "arm": [1.0, 2.0] * 6,
        "age": [30.0, 41, 52, 63, 74, 999] * 2,
        "pain": [1.0, 2, 3, 4, 5, 6] * 2,
        "town": ["Łódź", "Köln"] * 6,
        "seen": pd.date_range("2024-01-02", periods=12).date,
    }
)
LABELS = {"arm": {1: "placebo", 2: "drug"}, "age": {999: "refused"}, "pain": {1: "none", 6: "worst"}}
WRITERS = {
    "sav": lambda path: pyreadstat.write_sav(CODED, path, variable_value_labels=LABELS),
    "zsav": lambda path: pyreadstat.write_sav(CODED, path, variable_value_labels=LABELS, compress=True),
    "dta": lambda path: pyreadstat.write_dta(CODED, path, variable_value_labels=LABELS),
    "xpt": lambda path: pyreadstat.write_xport(CODED, path),
}


def written(folder, suffix):
    WRITERS[suffix](path := folder / f"data.{suffix}")
    return path


@pytest.mark.parametrize("suffix", WRITERS)
def test_text_dates_and_numbers_keep_their_types(tmp_path, suffix):
    table = read_table(written(tmp_path, suffix))
    assert table.values("town").tolist() == CODED["town"].tolist()
    assert table.values("seen").dt.date.tolist() == CODED["seen"].tolist()
    assert table.values("pain").tolist() == CODED["pain"].tolist()


@pytest.mark.parametrize("suffix", ["sav", "zsav", "dta"])
def test_labels_replace_codes_and_a_labelled_999_is_missing(tmp_path, suffix):
    table = read_table(written(tmp_path, suffix))
    assert table.values("arm").tolist() == ["placebo", "drug"] * 6
    assert table.quantity("arm").tolist() == [1, 2] * 6
    assert (table.values("age").max(), table.values("age").isna().sum()) == (74, 2)
    assert table.notes == ["In 'age', these labelled codes count as missing values: 999 (refused)."]


def test_declared_missing_codes_are_missing(tmp_path):
    frame = pd.DataFrame({"score": [1.0, 2, 8, -5]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", missing_ranges={"score": [8, {"lo": -9, "hi": -1}]})
    pd.DataFrame({"score": np.int8([1, 2, 91, 92])}).to_stata(tmp_path / "a.dta", write_index=False)
    # Stata stores the missing codes .a and .b of a byte as 102 and 103.
    (tmp_path / "a.dta").write_bytes(
        (tmp_path / "a.dta").read_bytes().replace(bytes([91, 92]), bytes([102, 103]))
    )
    for name in ("a.sav", "a.dta"):
        np.testing.assert_equal(read_table(tmp_path / name).values("score").tolist(), [1, 2, np.nan, np.nan])


def test_an_old_stata_file_is_decoded_like_text(tmp_path):
    as_latin = "Łódź".encode("cp1250").decode("latin-1")
    frame = pd.DataFrame({"town": [as_latin] * 3, "label": pd.Categorical([as_latin] * 3)})
    frame.to_stata(path := tmp_path / "old.dta", version=114, write_index=False)
    with pytest.raises(FoldwiseError, match="--encoding"):
        read_table(path)
    table = read_table(path, encoding="cp1250")
    assert set(table.values("town")) == set(table.values("label")) == {"Łódź"}


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("share", [0.1, 0.6, 0.93])
def test_a_truncated_file_is_refused(tmp_path, suffix, share):
    content = (path := written(tmp_path, suffix)).read_bytes()
    path.write_bytes(content[: int(share * len(content)) | 1])
    with pytest.raises(FoldwiseError, match=rf"data\.{suffix} cannot be read.*truncated"):
        read_table(path)


@pytest.mark.parametrize(
    ("labels", "largest"),
    [({1: "never", 9: "always"}, 9), ({1: "never", 5: "always", 9: "refused"}, 4), ({9: "refused"}, 4)],
)
def test_the_top_of_a_scale_is_no_missing_code(tmp_path, labels, largest):
    frame = pd.DataFrame({"often": [1.0, 2, 3, 4, 9]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels={"often": labels})
    assert read_table(tmp_path / "a.sav").values("often").max() == largest


def test_both_versions_of_a_wide_transport_file_read_alike(tmp_path):
    numbers = {f"x{n}": np.resize([0, -1.5, np.nan, 1e-9], 12) for n in range(12)}
    frame = CODED.assign(**numbers, at=pd.date_range("2024-01-02 03:04:05", periods=12))
    frame.loc[3, "seen"] = None
    tables = []
    for version in (5, 8):
        pyreadstat.write_xport(frame, tmp_path / "a.xpt", file_format_version=version)
        table = read_table(tmp_path / "a.xpt")
        tables.append(pd.DataFrame({name: table.values(name) for name in table.cells}))
    pd.testing.assert_frame_equal(*tables, check_dtype=False, check_exact=True)
    assert tables[0]["x0"].iloc[0] == 0 and tables[0]["at"].tolist() == frame["at"].tolist()
