"""An author's way from installing foldwise to a published site."""

import io
import os
import re
import shutil
import subprocess
import sys
import sysconfig

import docx
import pypdf
import pytest
from PIL import Image

from sites import PROJECT, Site, drawn_figures, pdf_text, word_tables, word_text

PAGE, STUDY = "posts/heights/index.qmd", "analysis/heights.py"
HOSTILE = "<img src=x onerror=alert(1)> *b* $x$ [a](b) {{< env SECRET >}} ?@fig-x"
BRAINS_STUDY = """
import matplotlib.pyplot as plt
import pandas as pd
import plotly.express as px


def mean_of(weights):
    return weights.mean()


def study(report):
    weights = pd.read_csv("brains.csv")["brain_weight_g"].rename("grams")
    report.value("people", len(weights))
    report.value("mean", mean_of(weights), ",.0f")
    report.table("range", weights.agg(["min", "max"]), ",.0f")
    plt.hist(weights, color="#ff0000")
    report.figure("drawn", plt.gcf())
    report.figure("live", px.histogram(weights, color_discrete_sequence=["#00ff00"]))
    report.excerpt("mean", mean_of)
"""
BRAINS_PAGE = """
---
title: "Brains of {{< val people >}} people"
date: 2020-02-03
format: {html: default, typst: default, docx: default}
---

The mean is {{< val mean >}} g (@tbl-range, @fig-drawn, @fig-live).

::: {#tbl-range}
{{< tbl range >}}

Weights.
:::

::: {#fig-drawn}
{{< fig drawn >}}

By matplotlib.
:::

::: {#fig-live}
{{< fig live >}}

By plotly.
:::

{{< code mean >}}
"""


def test_the_tutorial_works_as_written(tmp_path):
    tutorial = (PROJECT / "docs/first-post.md").read_text(encoding="utf-8")
    site = Site(tmp_path / "my-site")
    for path, language, block in re.findall(r"(?:`([^`\n]+)`:\n\n)?```(\w+)\n(.*?)```", tutorial, flags=re.S):
        if language == "sh":
            folder = site.root if site.root.exists() else tmp_path
            subprocess.run(["bash", "-ec", block], cwd=folder, check=True)
        elif path:
            site.write(path, block)
    assert site.values("posts/plants/v1")["mean"] != site.values("posts/plants/v2")["mean"]
    assert "Remeasure the tallest plant" in site.text("posts/plants/history/index.html")
    assert site.broken_links() == []


def test_posts_of_every_kind_live_side_by_side(site, visitor):
    site.append(
        STUDY,
        f"""    import pandas as pd, plotly.express as px
    from foldwise import figures
    text = {HOSTILE!r}
    report.value("label", text)
    report.table("labels", pd.DataFrame({{text: [text]}}))
    report.figure("heat", px.imshow([[1, 2], [3, 4]]))
    report.figure("tree", px.treemap(names=["a", "b"], parents=["", "a"]))
    frame = pd.DataFrame({{text: heights, "y": heights, "kind": text}})
    report.figure("named", figures.scatter(frame[text], frame["y"], frame["kind"]))
    report.figure("unused", px.bar(y=[1]))""",
    )
    site.replace(PAGE, "The mean is {{< val mean >}}.", "Mean {{< val mean >}} of {{< val label >}}.")
    site.append(
        PAGE,
        "\n{{< val label >}}\n\n{{< tbl labels >}}\n"
        "\n{{< fig heat >}}\n\n{{< fig tree >}}\n\n{{< fig named >}}",
    )
    site.write(
        "posts/twin/index.qmd",
        '---\ntitle: Twin\ndescription: "Twin mean {{< val mean >}}."\ndate: 2020-01-01\n---\n',
    )
    site.write("analysis/twin.py", "def study(report):\n    report.value('mean', 7)\n")
    site.write(
        "posts/plain/index.qmd",
        "---\ntitle: Top 10\n---\n\nJust 3 words.\n\n```{python}\nprint(6 * 7)\n```\n",
    )
    site.write(
        "posts/unfinished/index.qmd", "---\ntitle: Secret plan\ndraft: true\n---\n\n{{< val soon >}} or 5"
    )
    site.write("analysis/unfinished.py", "raise NotImplementedError")
    site.render(SECRET="leaked", QUARTO_PYTHON=sys.executable)

    assert "42" in site.text("posts/plain/index.html")
    assert site.text("posts/heights/index.html").count(HOSTILE) >= 4
    assert f"Mean 170.0 of {HOSTILE}." in site.text("index.html")
    assert "Twin mean 7." in site.text("index.html")
    assert "Heights of 3 people" in site.read("_site/index.xml")
    assert "The mean is 170.0 cm" in site.read("_site/search.json")
    for name in site.published():
        assert not re.search(r"unfinished|unused|^data/|^analysis/|\.foldwise|\.qmd|\.py", name)
        assert (
            not re.search(rb"leaked\b(?! )|Secret plan", (site.output / name).read_bytes())
            or "site_libs" in name
        )
    assert site.broken_links() == []

    page = visitor.open(site, "posts/heights/")
    heat, tree, named = drawn_figures(page)
    assert (heat.locator(".heatmaplayer image").count(), tree.locator(".treemap .slice").count()) == (1, 2)
    assert named.locator(".legendtext").text_content() == HOSTILE
    assert page.locator("main img").count() == 0
    assert visitor.faults == []


def test_a_sidebar_and_the_links_to_neighbours_show_each_posts_own_value(site):
    site.replace("_quarto.yml", "  search: true", "  page-navigation: true\n  sidebar:\n    contents: auto")
    site.write("posts/twin/index.qmd", '---\ntitle: "Twins: {{< val people >}}"\ndate: 2020-01-01\n---\n')
    site.write("analysis/twin.py", "def study(report):\n    report.value('people', 2)\n")
    site.render()
    for slug in ("heights", "twin"):
        text = site.text(f"posts/{slug}/index.html")
        assert set(re.findall(r"Twins: \d|Heights of \d", text)) == {"Twins: 2", "Heights of 3"}


def test_a_site_that_the_first_release_made_renders_unedited(site):
    shutil.copy(PROJECT / "tests/fixtures/first-quarto.yml", site.root / "_quarto.yml")
    site.render()
    assert "The mean is 170.0." in site.text("index.html")
    assert site.values("posts/heights")["mean"] == 170


def test_init_and_new_never_overwrite(site):
    before = site.read(STUDY), site.read("_quarto.yml")
    assert "would be overwritten" in site.foldwise("new", "heights", fails=True)
    assert "nothing was changed" in site.foldwise("init", ".")
    assert "would hide a Python module" in site.foldwise("new", "pandas", fails=True)
    assert "lower-case letters" in site.foldwise("new", "../Up", fails=True)
    assert "Did you mean 'heights'" in site.foldwise("diff", "height", fails=True)
    assert (site.read(STUDY), site.read("_quarto.yml")) == before


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout_init_and_render_work(tmp_path, source, request):
    checkout, prefix = tmp_path / "checkout", tmp_path / "environment"
    shutil.copytree(PROJECT / "analysis/foldwise", checkout / "analysis/foldwise")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(PROJECT / name, checkout)
    run = Site(checkout).run
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation")
        [package] = (checkout / "dist").glob("*.whl")
    else:
        git = ("git", "-c", "user.name=Test", "-c", "user.email=test@site.example")
        for arguments in (("init",), ("add", "."), ("commit", "-m", "Start")):
            run(*git, *arguments)
        package = f"git+{checkout.as_uri()}"
    # A new environment that borrows this one's libraries, but not its editable foldwise.
    run(sys.executable, "-m", "venv", "--without-pip", prefix)
    paths = sysconfig.get_paths("venv", vars={"base": prefix, "platbase": prefix})
    (prefix / paths["purelib"] / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = prefix / paths["scripts"] / "python"
    run(
        python,
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-deps",
        "--no-build-isolation",
        "--ignore-installed",
        package,
    )
    shutil.rmtree(checkout)

    site, foldwise = Site(tmp_path / "site"), prefix / paths["scripts"] / "foldwise"
    assert "quarto.org/docs/get-started" in Site(tmp_path).run(
        foldwise, "init", "site", PATH=paths["scripts"]
    )
    installed = {"PATH": os.pathsep.join([paths["scripts"], os.environ["PATH"]]), "PYTHONPATH": ""}
    if source == "git":
        site.render(**installed)
        assert site.values("posts/first-post")["patients"] == 442
        assert site.broken_links() == []
        card = Image.open(site.output / "posts/first-post/card.png")
        assert card.size == (1200, 630) and len(card.crop((730, 100, 1130, 500)).getcolors(10_000)) > 2
        address = "https://site.example/posts/first-post/card.png"
        assert f'<meta property="og:image" content="{address}">' in site.read(
            "_site/posts/first-post/index.html"
        )
    else:
        table = PROJECT / "data/gladstone-1905.csv"
        assert '"row-order"' in site.run(foldwise, "audit", table, "--target", "brain_weight_g", "--json")
        request.getfixturevalue("printer")
        site = check_that_a_stock_blog_adopts_foldwise(Site(tmp_path / "blog"), installed)
    assert str(prefix) in site.read(".foldwise/render/site.json")


def check_that_a_stock_blog_adopts_foldwise(blog, installed):
    Site(blog.root.parent).run("quarto", "create", "project", "blog", "blog", "--no-open", "--no-prompt")
    blog.render()
    old = ("posts/welcome/index.html", "posts/post-with-code/index.html", "about.html")
    before = {page: blog.read(f"_site/{page}") for page in old}

    assert "Run `foldwise init .`" in blog.foldwise("new", "brains", fails=True, **installed)
    assert "added `foldwise hook before` to pre-render" in blog.foldwise("init", ".", **installed)
    blog.foldwise("new", "brains", **installed)
    shutil.copy(PROJECT / "data/gladstone-1905.csv", blog.root / "brains.csv")
    blog.write("analysis/brains.py", BRAINS_STUDY)
    blog.write("posts/brains/index.qmd", BRAINS_PAGE)
    blog.foldwise("release", "brains", "-m", "First", **installed)
    blog.render(**installed)

    assert {page: blog.read(f"_site/{page}") for page in old} == before
    assert "Brains of 237 people" in blog.text("index.html")
    assert re.search(
        r"Version 1, released [\w ]+ History Cite PDF Word", blog.text("posts/brains/index.html")
    )
    assert blog.broken_links() == []
    assert not [name for name in blog.published() if re.search(r"source|\.py|brains\.csv", name)]
    pdf, word = (blog.output / f"posts/brains/index.{end}" for end in ("pdf", "docx"))
    for text in (blog.text("posts/brains/v1/index.html"), pdf_text(pdf), word_text(word)):
        assert "The mean is 1,283 g (Table 1, Figure 1, Figure 2)." in text
        assert re.search("Table 1: Weights.*Figure 1: By matplotlib.*Figure 2: By plotly.*def mean_of", text)
    assert word_tables(word) == [[["", "grams"], ["min", "955"], ["max", "1,635"]]]
    assert "min 955 max 1,635" in pdf_text(pdf)
    # Each figure has a colour that nothing else has.
    pictures = [Image.open(io.BytesIO(each.blob)) for each in docx.Document(word).part.package.image_parts]
    colours = [{colour for _, colour in each.convert("RGB").getcolors(10**6)} for each in pictures]
    found = sorted(((255, 0, 0) in each, (0, 255, 0) in each) for each in colours)
    assert found == [(False, True), (True, False)]
    drawn = b" ".join(page.get_contents().get_data() for page in pypdf.PdfReader(pdf).pages)
    assert re.search(rb"\b1 0 0 (scn|rg)", drawn) and re.search(rb"\b0 1 0 (scn|rg)", drawn)
    return blog


def test_the_workflows_pass_actionlint(site):
    if not shutil.which("actionlint"):
        pytest.skip("needs actionlint on PATH")
    assert (
        site.run("actionlint", ".github/workflows/pages.yml", PROJECT / ".github/workflows/pages.yml") == ""
    )
