import csv
import io

import numpy as np
import pandas as pd
import plotly.express as px
import plotly.graph_objects as go
import pytest

from foldwise import FoldwiseError, Report


@pytest.mark.parametrize(
    ("value", "spec", "exact", "text"),
    [
        (np.float32(0.5), ".0%", 0.5, "50%"),
        (-0.25, ".2f", -0.25, "−0.25"),
        (-0.0001, ".2f", -0.0001, "0.00"),
        (np.int64(12345), "", 12345, "12345"),
        (12345, ",d", 12345, "12,345"),
        (999.6, "", 999.6, "1000"),
        (2025.0, "", 2025.0, "2025"),
        (0.0321, "p", 0.0321, "0.032"),
        (0.0496, "p", 0.0496, "0.0496"),
        (1e-40, "p", 1e-40, "<\u00a00.001"),
        ((0.04, 1e-5), "p {:=p}, p {:=.4p}", [0.04, 1e-5], "p =\u00a00.040, p <\u00a00.0001"),
        ("Nan's banana, 'inf' and info", "", *["Nan's banana, 'inf' and info"] * 2),
        ("inf", "s", "inf", "inf"),
        (1283.4, "", 1283.4, "1283"),
        ((1.25, 0.5), "{:.2f} ± {:.1f}", [1.25, 0.5], "1.25 ± 0.5"),
        ("a-{b}", "", "a-{b}", "a-{b}"),
        (pd.Timestamp("2020-02-03"), "", "2020-02-03", "2020-02-03"),
    ],
)
def test_a_value_keeps_its_exact_form_beside_its_text(value, spec, exact, text):
    report = Report()
    report.value("key", value, spec)
    assert (report["key"], report.results["values"]["key"]["text"]) == (exact, text)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda report: report.value("a", np.nan), "is NaN"),
        (lambda report: report.value("a", (1, np.inf)), "is inf"),
        (lambda report: report.value("a", "nan kg"), "undefined number"),
        (lambda report: report.value("a", "-inf"), "undefined number"),
        (lambda report: report.table("a", pd.DataFrame({"x": ["0.1 ± nan"]})), "undefined number"),
        (lambda report: report.value("a", None), "is None"),
        (lambda report: report.value("a", np.ones(3)), "whole ndarray"),
        (lambda report: report.value("a", 0.5, "d"), "cannot show"),
        (lambda report: report.value("../a", 1), "cannot be a key"),
        (lambda report: [report.value("a", 1), report.value("a", 2)], "already made at .*test_report.py"),
        (lambda report: report.claim("a", 0.3), "True or False"),
        (lambda report: report.table("a", pd.DataFrame({"x": [1, None]})), "NaN in row 2, column 'x'"),
        (lambda report: report.table("a", pd.DataFrame({"mean": [1]}), {"maen": "d"}), "Did you mean 'mean'"),
        (lambda report: report.figure("a", px.line(y=np.array([1, np.nan]))), "gaps=True"),
        (lambda report: report.figure("a", "picture"), "Pass a plotly figure"),
    ],
)
def test_what_cannot_be_published_is_refused(make, message):
    with pytest.raises(FoldwiseError, match=message):
        make(Report())


def test_any_pandas_table_is_flattened_with_its_labels():
    frame = pd.DataFrame(
        {
            "site": pd.Categorical(["a", "a", "b"]),
            "day": pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-01"]),
            "x": pd.array([1, 2, None], dtype="Int64"),
        }
    )
    report = Report()
    report.table("t", frame.groupby(["site", "day"]).agg({"x": ["max", "count"]}), missing="–")
    table = report.results["tables"]["t"]
    assert (table["columns"], table["labels"]) == (["site", "day", "x · max", "x · count"], 2)
    assert table["text"][1:] == [["a", "2020-01-02", "2", "1"], ["b", "2020-01-01", "–", "0"]]


def test_numbers_in_an_index_are_shown_unless_they_only_count_rows():
    report = Report()
    report.table("years", pd.Series([3, 4], index=[2020, 2021]))
    report.table("sorted", pd.DataFrame({"x": [4, 3]}).sort_values("x"))
    assert report.results["tables"]["years"]["text"] == [["2020", "3"], ["2021", "4"]]
    assert report.results["tables"]["sorted"]["text"] == [["3"], ["4"]]


def test_a_figures_csv_holds_what_it_draws_and_no_formula():
    report = Report()
    report.figure("f", go.Figure(go.Bar(x=["=1+1", "@b"], y=np.array([-1.5, 2]), name="+s")))
    rows = list(csv.reader(io.StringIO(report.results["figures"]["f"]["csv"])))
    assert rows == [["series", "x", "y"], ["'+s", "'=1+1", "-1.5"], ["'+s", "'@b", "2"]]
