"""Formats other than plain HTML. The test of the wheel also reads a post back from PDF and Word."""

import shutil

import pytest
from PIL import Image

from sites import Site, drawn_figures, pdf_text, word_tables, word_text

PAGE, STUDY = "posts/heights/index.qmd", "analysis/heights.py"
CHAPTER_STUDY = """
import pandas as pd


def study(report):
    report.value("mean", {mean})
    report.claim("large", {mean} > 100)
    report.table("all", pd.DataFrame({{"who": ["#{name} *<&>* $x$"], "cm": [{mean}]}}))
"""
CHAPTER = """
---
title: "Of {name}: {{{{< val mean >}}}}"
study: ../analysis/{name}.py
literals: ["95%"]
---

The mean of {name} is {{{{< val mean >}}}} at 95% (@tbl-{name}). [These {name} are large.]{{when="large"}}

::: {{#tbl-{name}}}
{{{{< tbl all >}}}}

All the {name}.
:::
"""


def test_each_chapter_of_a_book_in_one_file_gets_its_own_results_and_checks(tmp_path):
    book = Site(tmp_path)
    book.write(
        "_quarto.yml",
        """
        project:
          type: book
          output-dir: _site
        book:
          title: Animals
          author: A keeper
          chapters:
            - index.qmd
            - part: Mammals
              chapters: [chapters/mice.qmd, chapters/elks.qmd, plain.qmd]
        format: {html: default, docx: default, typst: default}
        """,
    )
    book.write("index.qmd", "# Preface {.unnumbered}\n\nWe kept 12 kinds.")
    book.write("plain.qmd", "# Others\n\nAnd 34 more.")
    for name, mean in (("mice", 8), ("elks", 210)):
        book.write(f"analysis/{name}.py", CHAPTER_STUDY.format(name=name, mean=mean))
        book.write(f"chapters/{name}.qmd", CHAPTER.format(name=name))
    book.foldwise("init", ".")
    book.render()

    word, pdf = book.output / "Animals.docx", book.output / "Animals.pdf"
    assert word_tables(word) == [
        [["who", "cm"], ["#mice *<&>* $x$", "8"]],
        [["who", "cm"], ["#elks *<&>* $x$", "210"]],
    ]
    assert "#elks *<&>* $x$ 210" in pdf_text(pdf)
    pages = " ".join(book.text(f"chapters/{name}.html") for name in ("mice", "elks"))
    for text in (word_text(word), pdf_text(pdf), pages):
        assert "Of mice: 8" in text and "Of elks: 210" in text
        assert "The mean of mice is 8 at" in text and "The mean of elks is 210 at" in text
        assert "These elks are large." in text and "These mice" not in text

    book.append("chapters/elks.qmd", "\nSome reach 250 cm, as {{< tbl all >}} shows.")
    said = book.render("--to", "docx", fails=True)
    assert "chapters/elks.qmd:15: The number 250 is typed" in said and "a paragraph of its own" in said
    assert not word.exists()


@pytest.fixture
def drawing(site):
    site.append(STUDY, "    import plotly.graph_objects as go")
    site.append(STUDY, "    report.figure('bars', go.Figure(go.Bar(y=heights)))")
    site.append(PAGE, "\n{{< fig bars >}}")
    return site


def test_one_file_in_an_extensions_format_is_released_and_draws_by_itself(drawing, visitor, tmp_path):
    site = drawing
    site.write(
        "_extensions/lab/_extension.yml",
        "title: Lab\ncontributes:\n  formats:\n    html:\n      subtitle: From the lab\n",
    )
    formats = "format:\n  gfm: default\n  lab-html:\n    embed-resources: true\ndate:"
    site.replace(PAGE, "date:", formats)
    site.append(PAGE, "\n![A ruler](ruler.png)")
    Image.new("RGB", (9, 9), "red").save(site.root / "posts/heights/ruler.png")
    site.foldwise("release", "heights", "-m", "First")
    frozen = site.read("posts/heights/versions/v1/_page.html")
    assert "From the lab" in frozen and 'src="ruler.png"' in frozen
    site.render(PAGE, "--to", "lab-html")
    assert "Version 1" in site.text("posts/heights/index.html")
    assert "unreleased changes" not in site.text("posts/heights/index.html")

    alone = shutil.copy(site.output / "posts/heights/index.html", tmp_path / "alone.html")
    page = visitor.visit(alone.as_uri(), offline=True)
    [figure] = drawn_figures(page)
    assert figure.locator(".bars .point").count() == 3
    with page.expect_download() as download:
        figure.get_by_text("Data as CSV").click()
    assert "180" in download.value.path().read_text()
    page.locator("main p .fw-value").first.hover()
    page.locator("#fw-tip").wait_for()
    [figure] = drawn_figures(visitor.open(site, "posts/heights/v1/"))
    assert visitor.faults == []

    Image.new("RGB", (9, 9), "blue").save(site.root / "posts/heights/ruler.png")
    site.render(PAGE, "--to", "lab-html")
    assert "unreleased changes" in site.text("posts/heights/index.html")


def test_a_format_that_cannot_show_a_figure_fails(drawing):
    assert "'pptx' cannot show the figure 'bars'" in drawing.render(PAGE, "--to", "pptx", fails=True)
    said = drawing.render(PAGE, "--to", "docx", fails=True, BROWSER_PATH=str(drawing.root / "none"))
    assert "needs Chrome or Chromium" in said
    assert not [*drawing.root.rglob("*.pptx"), *drawing.root.rglob("*.docx")]
