"""Figures of any library: their downloads, what their versions depend on, and their pictures for print."""

import io
import shutil
import sys
from xml.etree import ElementTree

import matplotlib
import mne
import numpy as np
import pandas as pd
import plotly.express as px
import plotly.graph_objects as go
import plotnine
import pytest
import seaborn
import statsmodels.formula.api as smf
from matplotlib.figure import Figure
from PIL import Image

from foldwise import FoldwiseError, Report
from foldwise.figures.exhibit import Control, Exhibit, State
from foldwise.publishing.printing import pictures_for_print
from sites import PROJECT

matplotlib.use("agg")
BRAINS = pd.read_csv(PROJECT / "data/gladstone-1905.csv")
HEAD, WEIGHT = "head_size_cm3", "brain_weight_g"


def record(figure, **options):
    report = Report()
    report.figure("f", figure, **options)
    return report.results["figures"]["f"]


def download(figure):
    return pd.read_csv(io.StringIO(record(figure)["csv"]))


def drawn(draw):
    figure = Figure()
    draw(figure.subplots())
    return figure


def rows(table, *columns):
    return sorted(table[list(columns)].itertuples(index=False, name=None))


@pytest.mark.parametrize(
    "figure",
    [
        lambda: px.scatter(BRAINS, x=HEAD, y=WEIGHT, color="sex", facet_col="age_group"),
        lambda: seaborn.scatterplot(BRAINS, x=HEAD, y=WEIGHT, hue="sex", ax=Figure().subplots()),
        lambda: seaborn.relplot(BRAINS, x=HEAD, y=WEIGHT, hue="sex", col="age_group"),
        lambda: plotnine.ggplot(BRAINS, plotnine.aes(HEAD, WEIGHT, color="sex")) + plotnine.geom_point(),
    ],
    ids=["plotly", "seaborn axes", "seaborn grid", "plotnine"],
)
def test_a_scatter_plots_download_is_its_data_under_its_labels(figure):
    assert rows(download(figure()), "series", HEAD, WEIGHT) == rows(BRAINS, "sex", HEAD, WEIGHT)


def test_a_plotly_download_holds_colours_sizes_errors_and_facets():
    data = BRAINS.assign(shade=BRAINS.index / 2, area=BRAINS.index % 7, error=BRAINS.index % 5)
    options = {"color": "shade", "size": "area", "error_y": "error", "facet_row": "sex"}
    table = download(px.scatter(data, x=HEAD, y=WEIGHT, labels={WEIGHT: "Weight"}, **options))
    assert rows(table, "sex", HEAD, "Weight", "shade", "area", "Weight, error") == rows(
        data, "sex", HEAD, WEIGHT, "shade", "area", "error"
    )


def test_heat_maps_bars_and_dates_are_downloaded_as_their_axes_show_them():
    grid = pd.DataFrame(
        [[1, 2], [3, 4]], pd.Index(["a", "b"], name="Row"), pd.Index(["c", "d"], name="Column")
    )
    cells = [("a", "c", 1), ("a", "d", 2), ("b", "c", 3), ("b", "d", 4)]
    for figure in (
        px.imshow(grid, labels={"color": "Count"}),
        drawn(lambda axes: seaborn.heatmap(grid, cbar_kws={"label": "Count"}, ax=axes)),
    ):
        assert rows(download(figure), "Row", "Column", "Count") == cells
    assert rows(download(drawn(lambda axes: axes.barh(["p", "q"], [5, 6]))), "y", "x") == [("p", 5), ("q", 6)]
    days = pd.Series([1, 2, 3], pd.date_range("2020-02-03", periods=3))
    for draw in (lambda axes: axes.plot(days), lambda axes: days.plot(ax=axes)):
        assert list(download(drawn(draw))["x"]) == ["2020-02-03", "2020-02-04", "2020-02-05"]


def switchable():
    states = [
        State(name, f"The bar is {height}.", {"data.0.y": [height]})
        for name, height in (("Low", 1), ("High", 9))
    ]
    figure = go.Figure(
        go.Bar(x=["a"], y=[1], marker_color="#ff0000"), {"yaxis": {"range": [0, 10], "title": "Size"}}
    )
    return Exhibit(figure, control=Control.of("Level", states))


def test_a_download_holds_every_state_of_a_control():
    assert rows(download(switchable()), "Level", "Size") == [("High", 9), ("Low", 1)]


def test_mnes_figures_are_taken():
    signal = np.random.default_rng(0).normal(size=(2, 50)) * 1e-6
    evoked = mne.EvokedArray(signal, mne.create_info(["Fz", "Cz"], 100, "eeg"), verbose=False)
    table = download(evoked.plot(show=False, spatial_colors=False, verbose=False))
    assert np.allclose(table["µV"].dropna()[:100], 1e6 * signal.ravel())


def chart(y=(1, 2, 3), colour="C0", label="Weight", image=0, note=1):
    figure = Figure(layout="constrained")
    left, right = figure.subplots(1, 2)
    left.plot(y, color=colour, label="A line")
    left.set(ylabel=label, ylim=(0, 5), title="A title")
    left.legend()
    left.annotate("here", (note, 2), (0, 4), arrowprops={})
    pixels = np.arange(10_000.0).reshape(100, 100) % 17
    pixels[50, 50] += image
    right.imshow(pixels)
    return figure


def test_a_matplotlib_figure_is_versioned_by_what_it_draws_and_not_by_its_bytes():
    spec = record(chart())["spec"]
    assert record(chart())["spec"] == spec
    with matplotlib.rc_context({"font.family": "serif", "figure.dpi": 72}):
        elsewhere = record(chart(y=(1, 2 + 1e-13, 3)))["spec"]
    assert elsewhere["data"] != spec["data"] and elsewhere["essence"] == spec["essence"]
    for change in ({"y": (1, 2.001, 3)}, {"colour": "C1"}, {"label": "Mass"}, {"image": -1}, {"note": 2}):
        assert record(chart(**change))["spec"]["essence"] != spec["essence"], change


def test_a_missing_value_in_a_matplotlib_figure_needs_gaps():
    with pytest.raises(FoldwiseError, match="gaps=True"):
        record(drawn(lambda axes: axes.plot([1, np.nan, 3])))
    assert "1,\n" in record(drawn(lambda axes: axes.plot([1, np.nan, 3])), gaps=True)["csv"]
    # seaborn draws the caps of an error bar as one line with NaN between its strokes.
    assert record(drawn(lambda axes: seaborn.barplot(BRAINS, x="sex", y=WEIGHT, capsize=0.1, ax=axes)))


def test_a_thumbnail_can_be_a_matplotlib_figure_of_any_size():
    report = Report()
    report.thumbnail(drawn(lambda axes: axes.scatter(*np.random.default_rng(0).random((2, 30_000)))))
    assert ElementTree.fromstring(report.results["thumbnail"]).tag.endswith("svg")
    assert len(report.results["thumbnail"]) < 1_000_000
    with pytest.raises(FoldwiseError, match="thumbnail is a plotly figure"):
        report.thumbnail(go.Figure())


def test_a_statsmodels_table_keeps_its_numbers_and_digits_but_not_its_clock():
    fit = smf.ols(f"{WEIGHT} ~ {HEAD} + sex", BRAINS).fit()
    report = Report()
    report.table("about", fit.summary().tables[0])
    report.table("terms", fit.summary().tables[1], {"t": ".1f"})
    about, terms = report.results["tables"].values()
    assert dict(about["text"])["R-squared"] == f"{fit.rsquared:.3f}"
    assert not {"Date", "Time", ""} & dict(about["text"]).keys()
    assert terms["text"][-1][:4] == [
        HEAD,
        f"{fit.params[HEAD]:.4f}",
        f"{fit.bse[HEAD]:.3f}",
        f"{fit.tvalues[HEAD]:.1f}",
    ]
    assert terms["rows"][-1][1] == round(fit.params[HEAD], 4)
    with pytest.raises(FoldwiseError, match=r"tables\[1\]"):
        report.table("whole", fit.summary())


def test_pictures_show_the_chosen_states_and_are_remembered(tmp_path, monkeypatch, browser_on_path):
    figures = {
        "first": switchable(),
        "high": switchable().in_print("High"),
        "both": switchable().in_print("Low", "High"),
    }
    specs = {key: record(figure)["spec"] for key, figure in figures.items()}
    pictures = pictures_for_print(specs, "png", tmp_path)
    red = {
        key: (np.asarray(Image.open(io.BytesIO(png))) == (255, 0, 0)).all(axis=2).sum()
        for key, png in pictures.items()
    }
    assert red["high"] / red["first"] == pytest.approx(9, rel=0.05)
    svg = pictures_for_print({"both": specs["both"]}, "svg", tmp_path)["both"]
    words = "".join(ElementTree.fromstring(svg).itertext())
    assert words.index("Level: Low") < words.index("The bar is 1.") < words.index("Level: High")

    monkeypatch.setitem(sys.modules, "kaleido", None)
    assert pictures_for_print(specs, "png", tmp_path) == pictures
    assert pictures_for_print({"chart": record(chart())["spec"]}, "png", tmp_path)["chart"].startswith(
        b"\x89PNG"
    )
    with pytest.raises(FoldwiseError, match="needs Kaleido"):
        pictures_for_print(specs, "svg", tmp_path)


def test_printing_without_a_browser_says_how_to_get_one(tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "absent"))
    with pytest.raises(FoldwiseError, match="needs Chrome or Chromium"):
        pictures_for_print({"f": record(switchable())["spec"]}, "png", tmp_path)


def test_only_an_option_of_the_control_can_be_printed():
    with pytest.raises(FoldwiseError, match="Did you mean 'High'"):
        switchable().in_print("high")


@pytest.fixture
def browser_on_path():
    if not any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))):
        pytest.skip("needs Chromium on PATH")
