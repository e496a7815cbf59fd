"""Values, tables and figures under Quarto's own themes, with none of our SCSS."""

import re

import pytest
import yaml

from sites import PROJECT, Site, drawn_figures

AXE = PROJECT / "node_modules/axe-core/axe.min.js"
STUDY = """
import pandas as pd
import plotly.graph_objects as go
from matplotlib.figure import Figure

from foldwise.figures.exhibit import Control, Exhibit, State


def study(report):
    report.value("mean", 170.04, ".1f")
    report.table("table", pd.DataFrame({"Height": [160.0, 180.0]}, ["Short", "Tall"]))
    states = [State(name, name, {"data.0.y": [1, 2]}, "Take care.") for name in ("One", "Other")]
    bars = go.Figure(go.Bar(x=["a", "b"], y=[1, 2]))
    report.figure("live", Exhibit(bars, control=Control.of("Show", states)))
    still = Figure(figsize=(5, 2))
    still.subplots().plot([1, 3, 2])
    report.figure("still", still)
"""
PAGE = """
---
title: Heights
{}
---

The mean is {{{{< val mean >}}}}.

{{{{< tbl table >}}}}

{{{{< fig live >}}}}

{{{{< fig still >}}}}
"""
LOOK = """() => {
  const style = (selector) => getComputedStyle(document.querySelector(selector));
  return { text: style('body').color, ticks: style('.xtick text').fill, bar: style('.point path').fill };
}"""
ON_LIGHT, ON_DARK = "rgb(0, 114, 178)", "rgb(74, 159, 224)"


@pytest.fixture(scope="module")
def themed(tmp_path_factory):
    """A page with a light theme and a dark one, and a page that is always dark."""
    site = Site.small(tmp_path_factory.mktemp("themed") / "site")
    settings = yaml.safe_load(site.read("_quarto.yml"))
    del settings["format"]["html"]["theme"]
    settings["website"]["favicon"] = "icon.svg"  # or the browser asks for one, and logs an error
    site.write("icon.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
    site.write("_quarto.yml", yaml.safe_dump(settings))
    site.write("no-fonts.scss", "/*-- scss:defaults --*/\n$web-font-path: false;\n")
    themes = {
        "heights": "{light: [cosmo, ../../no-fonts.scss], dark: [darkly, ../../no-fonts.scss]}",
        "dark": "[superhero, ../../no-fonts.scss]",
    }
    for slug, theme in themes.items():
        site.write(f"analysis/{slug}.py", STUDY)
        site.write(f"posts/{slug}/index.qmd", PAGE.format(f"theme: {theme}"))
    site.render()
    return site


@pytest.mark.xdist_group("themes")
@pytest.mark.parametrize(
    ("slug", "toggled", "bar"),
    [("heights", False, ON_LIGHT), ("heights", True, ON_DARK), ("dark", False, ON_DARK)],
)
def test_everything_takes_the_colours_of_the_theme_and_can_be_read(themed, visitor, slug, toggled, bar):
    if not AXE.exists():
        pytest.skip("needs axe-core: run `npm ci`")
    page = visitor.open(themed, f"posts/{slug}/", 375, reduced_motion="reduce")
    drawn_figures(page)
    if toggled:
        page.evaluate("quartoToggleColorScheme()")
    page.wait_for_function(f"bar => ({LOOK})().bar === bar", arg=bar)
    look = page.evaluate(LOOK)
    assert look["ticks"] == look["text"]
    assert page.locator(".fw-picture").evaluate("image => image.naturalWidth > 375 && image.width < 375")
    page.locator("p .fw-value").focus()
    page.add_script_tag(path=AXE)
    ours = ".fw-panel, .fw-table, span.fw-source, #fw-tip"
    assert page.evaluate(f"axe.run('{ours}', {{runOnly: ['color-contrast']}})")["violations"] == []
    assert visitor.faults == []


def test_the_style_sheet_selects_only_what_is_ours():
    sheet = next((PROJECT / "analysis/foldwise").rglob("foldwise.css")).read_text(encoding="utf-8")
    rules = re.findall(r"([^{}]+)\{([^{}]*)\}", re.sub(r"/\*.*?\*/", "", sheet, flags=re.S))
    assert len(rules) > 50
    for selectors, body in rules:
        if not all(line.strip().startswith("--fw-") for line in body.split(";") if line.strip()):
            assert all("fw-" in each for each in re.split(r",(?![^(]*\))", selectors)), selectors
