"""A table saved in any everyday way reads as the clean one does, or gives a message that names the cause."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.errors import FoldwiseError
from foldwise.inputs.tables import frame_table, limits, read_table

CLEAN = pd.DataFrame(
    {
        "Größe": np.linspace(-1500.25, 2500.5, 30).round(2),
        "town": ["Köln", "Zürich, Altstadt", "Genève"] * 10,
        "seen": pd.date_range("2024-01-02", periods=30, freq="5D"),
        "y": np.arange(30.0) % 7,
    }
)
CSV = CLEAN.to_csv(index=False, lineterminator="\n")
HEADER, *LINES = CSV.splitlines()


def saved(tmp_path, content, name="data.csv"):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def typed(table):
    return pd.DataFrame({name: table.values(name) for name in table.cells}).reset_index(drop=True)


def assert_clean(path, **options):
    table = read_table(path, column="y", **options)
    pd.testing.assert_frame_equal(typed(table)[CLEAN.columns], CLEAN, check_dtype=False)
    return table


def column(cells, **options):
    return frame_table(pd.DataFrame({"a": cells}), "t", **options).values("a")


SAME = {
    "clean": CSV,
    "semicolons and decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "tabs": CLEAN.to_csv(index=False, sep="\t"),
    "pipes": CLEAN.to_csv(index=False, sep="|"),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": CLEAN.to_csv(index=False, sep="\t").encode("utf-16"),
    "windows line ends": CSV.replace("\n", "\r\n"),
    "old mac line ends": CSV.replace("\n", "\r"),
    "title": "Survey of towns\nExported,2024-03-01\n\n" + CSV,
    "empty rows": CSV.replace("\n", "\n\n,,,\n"),
    "spaces": CSV.replace("Köln", " Köln  ").replace(",town", ", town "),
    "letter case": CSV.replace("Köln", "KÖLN", 1),
    "saved index": CLEAN.to_csv(),
    "row names of R": "\n".join([HEADER, *(f"r{n},{line}" for n, line in enumerate(LINES))]),
    "units": "\n".join([HEADER, "mm,,,points", *LINES]),
    "a survey's questions and import codes": "\n".join(
        [
            HEADER,
            'How big?,"Where do\nyou live?",When?,Score',
            ",".join(['"{""ImportId"":""QID1""}"'] * 4),
            *LINES,
        ]
    ),
    "a space before quotation marks": CSV.replace(',"', ', "'),
    "no units": "\n".join([HEADER, "-,,,-", *LINES]),
    "total": CSV + "Total,,,85\n",
    "footnote": CSV + "\nSource: our survey",
    "two files joined": "\n".join([HEADER, *LINES[:9], HEADER, *LINES[9:]]),
    "day first": CLEAN.to_csv(index=False, date_format="%d/%m/%Y"),
    "month first": CLEAN.to_csv(index=False, date_format="%m/%d/%y"),
    "month names": CLEAN.to_csv(index=False, date_format="%d %b %Y"),
    "thousands": CLEAN.assign(Größe=CLEAN["Größe"].map("{:,.2f}".format)).to_csv(index=False),
    "units in cells": CLEAN.assign(Größe=CLEAN["Größe"].map("{} mm".format)).to_csv(index=False),
    "bracketed negatives": CLEAN.assign(Größe=[f"({-x})" if x < 0 else x for x in CLEAN["Größe"]]).to_csv(),
}


@pytest.mark.parametrize("way", SAME)
def test_reads_as_the_clean_file(tmp_path, way):
    assert_clean(saved(tmp_path, SAME[way]))


def test_windows_encoding(tmp_path):
    table = read_table(saved(tmp_path, CSV.encode("cp1252")), column="y")
    assert table.values(table.find("größe")).tolist() == CLEAN["Größe"].tolist()
    assert table.values("town").nunique() == 3


def test_workbook_with_title_and_codebook(tmp_path):
    with pd.ExcelWriter(tmp_path / "data.XLSX", engine="openpyxl") as book:
        pd.DataFrame({"note": ["made in March"]}).to_excel(book, sheet_name="About")
        CLEAN.to_excel(book, sheet_name="Data", startrow=2, startcol=1, index=False)
        book.sheets["Data"]["A1"] = "Survey"
    assert assert_clean(tmp_path / "data.XLSX").skipped == {"above the header": [1]}


def test_two_likely_sheets_are_not_guessed(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "data.xlsx") as book:
        CLEAN.head(5).to_excel(book, sheet_name="2023")
        CLEAN.to_excel(book, sheet_name="2024")
    with pytest.raises(FoldwiseError, match=r"several sheets.*--sheet"):
        read_table(path, column="y")
    assert_clean(path, sheet="2024")


def test_parquet_keeps_a_named_index(tmp_path):
    CLEAN.set_index("town").to_parquet(tmp_path / "data.parquet")
    assert_clean(tmp_path / "data.parquet")


def test_skipped_lines_are_listed_by_reason(tmp_path):
    table = read_table(saved(tmp_path, "Title\n" + CSV + "\nTotal,,,85\n"), column="y")
    assert table.skipped == {"above the header": [1], "empty": [33], "a total or other summary": [34]}


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "data.csv", "is empty"),
        (HEADER, "data.csv", "header but no rows"),
        (CSV[:-20], "data.csv", "line 31.*truncated"),
        (CSV.replace('"', ""), "data.csv", "line 3: 5 fields, but the header has 4"),
        ("1,2,3\n4,5,6\n", "data.csv", "no header"),
        (
            CSV.replace(",2024-01-07,1.0", ',2024-01-07,"1.0').replace('"Z', "Z").replace(', Altstadt"', ""),
            "data.csv",
            "line 3: a quotation mark",
        ),
        ('a,y\n"two\nlines",1\nb,2,3\nc,4\nd,5\n', "data.csv", "line 4: 3 fields"),
        ('a,y\n1,2\n3,"4\n' + "5,6\n" * 600_000, "data.csv", "line 3: .*quotation mark"),
        (b"\x00" * 999, "data.sav", "cannot be read as a file of SPSS"),
        (b"<stata_dta>", "data.dta", "cannot be read as a file of Stata"),
        (b"text" * 99, "data.sas7bdat", "cannot be read as a file of SAS"),
        (b"PK\x03\x04\x14\x00", "data.xlsx", "truncated"),
        (b"PAR1\x15\x04", "data.parquet", "truncated"),
        (bytes(range(256)) * 20, "data.csv", "not text"),
    ],
    ids=lambda each: str(each)[:20] if str(each).isprintable() else "",
)
def test_bad_files_name_the_cause(tmp_path, content, name, cause):
    with pytest.raises(FoldwiseError, match=cause):
        read_table(saved(tmp_path, content, name), column="y")


def test_ambiguous_numbers_and_dates_are_not_guessed():
    with pytest.raises(FoldwiseError, match=r"row 1.*'1,234'.*--decimal"):
        column(["1,234", "950"])
    assert column(["1,234", "950"], decimal="point").tolist() == [1234, 950]
    assert column(["1,234", "950"], decimal="comma").tolist() == [1.234, 950]
    with pytest.raises(FoldwiseError, match="--dates"):
        column(["01/02/2024", "03/04/2024"])
    assert column(["01/02/2024", "03/04/2024"], dates="dmy").dt.month.tolist() == [2, 4]
    assert column(["01/02/2024", "03/04/2024"], dates="mdy").dt.month.tolist() == [1, 3]


def test_a_slip_among_numbers_is_named_but_levels_are_categories():
    with pytest.raises(FoldwiseError, match="row 31, column 'a': 'about 4'"):
        column([*map(str, range(30)), "about 4"])
    assert set(column(["0", "1", "2"] * 10 + ["3+"])) == {"0", "1", "2", "3+"}


def test_missing_marks_and_real_categories():
    assert column(["1", "n/a", "#DIV/0!", "-", "inf", "2"]).dropna().tolist() == [1, 2]
    assert column(["none", "AA", "Aa", "aa"]).tolist() == ["none", "AA", "Aa", "aa"]


def test_names_match_loosely_and_offer_the_nearest(tmp_path):
    table = read_table(saved(tmp_path, "Head Size,weight\n1,2\n"))
    assert table.find("head_size") == "Head Size"
    with pytest.raises(FoldwiseError, match="Did you mean 'weight'"):
        table.find("wieght")


def test_limits_are_refused(tmp_path):
    with pytest.raises(FoldwiseError, match="limit of 25,000 columns"):
        read_table(saved(tmp_path, ",".join(map("c{}".format, range(limits.MAX_COLUMNS + 1)))))
    with pytest.raises(FoldwiseError, match="limit of 2,000,000 rows"):
        frame_table(pd.DataFrame({"y": np.zeros(limits.MAX_ROWS + 1)}), "t")


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    numbers=st.lists(st.floats(-1e12, 1e12), min_size=2, max_size=20),
    style=st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ","), (";", ".")]),
)
def test_every_float_survives_every_dialect(tmp_path_factory, numbers, style):
    text = pd.DataFrame({"x": 0.5, "y": numbers}).to_csv(index=False, sep=style[0], decimal=style[1])
    assert read_table(saved(tmp_path_factory.mktemp("t"), text), column="y").values("y").tolist() == numbers


def test_cells_merged_down_hold_their_value_in_every_row(tmp_path):
    frame = pd.DataFrame({"subject": list("aabb"), "visit": [1, 2, 1, 2], "y": [1, 2, 3, 4]})
    frame.set_index(["subject", "visit"]).to_excel(tmp_path / "data.xlsx", merge_cells=True)
    assert read_table(tmp_path / "data.xlsx", column="y").text("subject").tolist() == list("aabb")


@pytest.mark.parametrize(
    ("name", "saved_as", "named"),
    [(name, "cp1252", None) for name in ("tamaño", "durée après", "vægt", "qualità", "m²")]
    + [("długość", "cp1250", "cp1250"), ("体重の測定", "shift_jis", "shift_jis")],
)
def test_accents_in_the_header_alone_survive(tmp_path, name, saved_as, named):
    text = f"{name};y\n" + "".join(f"{row},5;{row % 7}\n" for row in range(60))
    assert list(read_table(saved(tmp_path, text.encode(saved_as)), encoding=named).cells) == [name, "y"]


def test_a_survey_of_words_alone_loses_its_extra_headers_and_no_answer(tmp_path):
    answers = ["agree,often,no", "disagree,never,yes"] * 20
    head = ["Q1,Q2,y", "Do you agree?,How often?,Again?", "QID1,QID2,QID3"]
    table = read_table(saved(tmp_path, "\n".join([*head, "unsure,rarely,no", *answers])), column="y")
    assert table.skipped == {"units or other text below the header": [2, 3]}
    assert len(table.cells) == 41


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_repeated_names_are_told_apart_as_pandas_would(tmp_path, suffix):
    frame = pd.DataFrame([[1, 2, 3, 4], [5, 6, 7, 9]], columns=["score", "y", "score", "score"])
    path = tmp_path / f"data.{suffix}"
    (frame.to_csv if suffix == "csv" else frame.to_excel)(path, index=False)
    table = read_table(path, column="y")
    theirs = pd.read_csv(path) if suffix == "csv" else pd.read_excel(path, engine="openpyxl")
    pd.testing.assert_frame_equal(typed(table), theirs, check_dtype=False)
    assert table.notes == [
        "Several columns are named 'score'. In order, they are called 'score', 'score.1', 'score.2'."
    ]


@pytest.mark.parametrize("cells", [[45294, 45295.5, None], ["20240103", "20240104", ""]])
def test_numbers_under_the_name_of_a_date_are_dates(cells):
    names = ["visit_date", "VisitDate", "candidate", "sales to date"]
    table = frame_table(pd.DataFrame(dict.fromkeys(names, cells)), "t")
    for name in names[:2]:
        assert table.values(name).dropna().dt.strftime("%F").tolist() == ["2024-01-03", "2024-01-04"]
    assert all(table.values(name).dtype == float for name in names[2:])
    assert len(table.notes) == 2


@pytest.mark.parametrize("far", ["9999-12-31", "31/12/9999", "0001-01-01"])
def test_a_date_that_stands_for_none_is_missing(far):
    table = frame_table(pd.DataFrame({"end": [far, "2024-03-01", "1650-03-02"]}), "t")
    assert table.values("end").dt.year.fillna(0).tolist() == [0, 2024, 1650]
    assert "9999-12-31" in table.notes[0]


def test_binary_identifiers_stay_distinct_and_text_stored_as_bytes_is_text(tmp_path):
    ids = [bytes([255, 65 + n // 2] * 8) for n in range(120)]
    pd.DataFrame({"id": ids, "town": ["Łódź".encode()] * 120}).to_parquet(tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    assert table.values("id").nunique() == table.text("id").nunique() == 60
    assert set(table.values("town")) == {"Łódź"}


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["1", "2", "1e300"], r"line 4, column 'y': 1e\+300 is too large"),
        (["1", "-1e999", "3"], "line 3, column 'y': the number is too large"),
        (["1e200", "2e200", "3e200"], "line 2, column 'y': .* too large"),
        (["1e-200", "3e-200", "0"], "line 3, column 'y': .* too small"),
    ],
)
def test_values_that_no_model_can_compute_with_are_named(tmp_path, cells, cause):
    table = read_table(saved(tmp_path, "a,y\n" + "".join(f"1,{cell}\n" for cell in cells)))
    with pytest.raises(FoldwiseError, match=cause):
        table.values("y")


def test_merged_spellings_are_noted():
    table = frame_table(pd.DataFrame({"grade": list("aAabBb")}), "t")
    assert table.values("grade").tolist() == list("aaabbb")
    assert "'grade'" in table.notes[0]


@pytest.mark.parametrize(
    ("towns", "encoding"),
    [
        ("Łódź Poznań Kraków", "cp1250"),
        ("Łódź", "iso8859_2"),
        ("długość", "cp1250"),
        ("Москва Казань", "cp1251"),
        ("Αθήνα", "cp1253"),
        ("体重の測定", "shift_jis"),
        ("北京 上海", "gbk"),
    ],
)
def test_other_code_pages_are_refused_until_they_are_named(tmp_path, towns, encoding):
    path = saved(
        tmp_path, ("town,y\n" + "".join(f"{town},1\n" for town in towns.split() * 40)).encode(encoding)
    )
    with pytest.raises(FoldwiseError, match=r"Windows-1252.*--encoding"):
        read_table(path)
    assert set(read_table(path, encoding=encoding).values("town")) == set(towns.split())


@pytest.mark.parametrize(
    "word", ["São João", "£5 – €3", "¿qué?", "Þórður", "créée", "kg/m³", "£k", "5 µV", "20°C"]
)
def test_western_text_is_read_and_its_encoding_is_named(tmp_path, word):
    table = read_table(saved(tmp_path, ("a,y\n" + f"{word},1\nb,2\n" * 30).encode("cp1252")))
    assert table.cells["a"].iloc[0] == word
    assert "Windows-1252" in table.notes[0]


def test_an_unknown_encoding_is_named(tmp_path):
    with pytest.raises(FoldwiseError, match="no encoding called 'polish'"):
        read_table(saved(tmp_path, CSV), encoding="polish")


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.text('ab ,;"\nŁé体±', max_size=6).map(lambda text: f"x{text}x"), min_size=9, max_size=30),
    st.sampled_from([",", ";", "\t"]),
)
def test_any_unicode_text_survives_with_its_line_number(tmp_path_factory, cells, separator):
    frame = pd.DataFrame({"n": range(len(cells)), "text": cells, "y": -1})
    table = read_table(
        saved(tmp_path_factory.mktemp("t"), frame.to_csv(index=False, sep=separator)), column="y"
    )
    assert table.cells["text"].tolist() == cells
    assert table.cells.index.tolist() == [2 + n + "".join(cells[:n]).count("\n") for n in range(len(cells))]
    assert table.notes == []
