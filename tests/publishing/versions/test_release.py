"""Releases: what they freeze, and what readers get."""

import json
import shutil
import subprocess

from sites import Site, drawn_figures, files_of

PAGE, STUDY, VERSIONS = "posts/heights/index.qmd", "analysis/heights.py", "posts/heights/versions"
GIT = ("git", "-c", "user.name=Test", "-c", "user.email=test@site.example")
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><title>{}</title></svg>'


def test_release_change_one_data_value_and_release_again(site, visitor):
    site.append(
        STUDY,
        """    import pandas as pd, plotly.graph_objects as go
    report.table("all", pd.DataFrame({"cm": heights}, index=["a", "b", "c"]), ".0f")
    report.figure("bars", go.Figure(go.Bar(y=heights)))""",
    )
    site.append(
        PAGE, "\n{{< tbl all >}}\n\n{{< fig bars >}}\n\nA zebra. See [the front page](../../index.qmd)."
    )
    site.foldwise("release", "heights", "-m", "First <b>count</b>")
    site.append(PAGE, "\n<!-- A note. -->")
    assert "Nothing has changed" in site.foldwise("release", "heights", "-m", "Again", fails=True)
    frozen = files_of(site.root / VERSIONS / "v1")

    site.replace("data/heights.txt", "180", "210")
    site.replace(PAGE, "zebra", "giraffe")
    site.render()
    first = files_of(site.output / "posts/heights/v1")
    assert "with unreleased changes" in site.text("posts/heights/index.html")
    assert "older version" not in site.text("posts/heights/v1/index.html")
    for output in (site.foldwise("diff", "heights"), site.foldwise("verify", fails=True)):
        assert "mean: 170.0 → 180.0" in output
        assert "all › c › cm: 180 → 210" in output
        assert "Data: changed: data/heights.txt" in output
        assert "people" not in output

    site.foldwise("release", "heights", "-m", "Remeasured")
    site.render()
    assert files_of(site.root / VERSIONS / "v1") == frozen
    now = files_of(site.output / "posts/heights/v1")
    assert [name.name for name in first if first[name] != now[name]] == ["index.html"]
    assert (site.values("posts/heights/v1")["mean"], site.values("posts/heights/v2")["mean"]) == (170, 180)
    old, current = site.text("posts/heights/v1/index.html"), site.text("posts/heights/index.html")
    assert "The mean is 170.0 cm" in old
    assert "This is an older version" in old
    assert "Version 2, released" in current
    assert "Heights of 3 people. Version 2" in current
    assert "unreleased" not in current
    history = site.text("posts/heights/history/index.html")
    for expected in ("First <b>count</b>", "mean 170.0 180.0", "all › c › cm 180 210", "zebra. giraffe."):
        assert expected in history
    assert "Numbers: 2 changed." in history
    assert "Code: the same. Data: differs. Libraries: the same." in history
    for name in ("search.json", "index.xml", "index.html", "sitemap.xml"):
        assert "v1" not in site.read(f"_site/{name}").replace("-v1", "")
    assert "zebra" not in site.read("_site/search.json")
    assert site.broken_links() == []
    assert not any(str(site.root).encode() in content for content in files_of(site.output).values())

    page = visitor.open(site, "posts/heights/v1/")
    [figure] = drawn_figures(page)
    assert figure.locator(".fw-plot").evaluate("plot => plot.data[0].y") == [160, 170, 180]
    assert page.locator(".fw-permalink").inner_text() == page.url
    assert visitor.faults == []


def test_a_version_holds_what_a_reader_got_whatever_is_edited_later(site, visitor):
    site.append("_quarto.yml", "bibliography: refs.bib\nlab: Old Lab")
    site.replace("_quarto.yml", "  search: true", "  search: true\n  page-footer: '[About us](/about.qmd)'")
    site.write("about.qmd", "About.")
    site.write(
        "refs.bib", "@book{old, title={Heads}, author={Gladstone, R.}, year=1905}\n@book{b, title={SECRET}}"
    )
    site.write("_variables.yml", "place: Old Town\n")
    site.write("posts/_metadata.yml", "author: Old Group\n")
    site.write("posts/heights/_metadata.yml", "subtitle: Old subtitle\ncss: own.css\n")
    site.write("posts/heights/own.css", "main { background: url(img/tile.svg); }")
    for name in ("posts/heights/pic.svg", "posts/heights/img/tile.svg", "shared/logo one.svg"):
        site.write(name, PICTURE.format("old"))
    for name in ("posts/heights/private.csv", "../outside.csv", "posts/heights/noted.csv"):
        site.write(name, "SECRET")
    site.write("posts/heights/open.csv", "a\n1\n")
    site.append(STUDY, '    import pandas as pd\n    report.table("hid", pd.DataFrame({"a": ["SECRET"]}))')
    site.replace(PAGE, "date:", "code-tools: true\nlightbox: true\ninclude-after-body: end.html\ndate:")
    site.write("posts/heights/end.html", "<p>Old ending</p>")
    site.append(
        PAGE,
        """
From {{< meta lab >}} in {{< var place >}} [@old].
<img src=pic.svg> [Rows](open.csv), [numbers](results.json).

## More

![A logo](/shared/logo%20one.svg)

```{python}
#| echo: false
import matplotlib.pyplot as plt
print("Cell says", 6 * 7)
plt.plot([1, 2]);
```

::: {.content-hidden}
SECRET [a](private.csv) {{< tbl hid >}}
:::

::: {.content-visible when-profile="internal"}
SECRET [b](../../../outside.csv)
:::

<!-- SECRET [c](noted.csv) --> [SECRET]{.hidden}
""",
    )
    site.append(".gitignore", "*.csv\n_*.html\n*.json")
    for arguments in (("init",), ("add", "."), ("commit", "-m", "Start")):
        site.run(*GIT, *arguments)
    site.foldwise("release", "heights", "-m", "First")
    stored = files_of(site.root / VERSIONS)
    assert [name for name, content in stored.items() if b"SECRET" in content] == []
    made = json.loads(site.read(f"{VERSIONS}/v1/manifest.json"))["provenance"]
    assert (made["commit"], made["uncommitted_changes"]) == (
        site.run("git", "rev-parse", "HEAD").strip(),
        False,
    )
    assert list(made["data"]) == ["data/heights.txt"]
    assert {"analysis/arithmetic.py", STUDY} <= made["code"].keys()

    for arguments in (("add", "."), ("commit", "-m", "Release"), ("clone", ".", "../clone")):
        site.run(*GIT, *arguments)
    site = Site(site.root.with_name("clone"))
    for name in ("_quarto.yml", "_variables.yml", "posts/_metadata.yml", "posts/heights/_metadata.yml"):
        site.replace(name, "Old", "New")
    site.replace("_quarto.yml", "text: RSS", "text: Subscribe")
    site.replace("refs.bib", "{old, title={Heads", "{new, title={Tails")
    site.write("posts/heights/end.html", "<p>New ending</p><style>/* LATER */</style>")
    front = "title: Rewritten\ndate: 2020-01-01\ncode-tools: true\ninclude-after-body: end.html"
    site.write(PAGE, f"---\n{front}\n---\n\nSee @new. <!-- LATER -->")
    site.write("posts/heights/pic.svg", PICTURE.format("new"))
    shutil.rmtree(site.root / "shared")
    (site.root / "posts/heights").rename(site.root / "posts/stature")
    (site.root / STUDY).rename(site.root / "analysis/stature.py")
    site.render()

    text = site.text("posts/stature/v1/index.html")
    for expected in (
        "From Old Lab in Old Town",
        "Old subtitle",
        "Old Group (",
        "Heads",
        "Cell says 42",
        "Subscribe",
    ):
        assert expected in text
    assert "New " not in text
    assert "Old ending" in text
    assert not any(
        "LATER" in site.read(f"_site/posts/stature/{name}/index.html") for name in ("v1", "history")
    )
    assert "old" in site.read("_site/posts/stature/v1/pic.svg")
    assert site.values("posts/heights/v1")["mean"] == 170
    assert [name for name, content in files_of(site.output / "posts").items() if b"SECRET" in content] == []
    assert site.broken_links() == []
    page = visitor.open(site, "posts/heights/v1/")
    page.wait_for_url("**/posts/stature/v1/index.html")
    assert (
        page.locator("main img").evaluate_all("all => all.map(image => image.naturalWidth > 0)") == [True] * 3
    )
    assert "/_site/posts/stature/v1/img/tile.svg" in visitor.requests
    assert page.locator("#TOC").inner_text().endswith("More")
    page.get_by_role("link", name="A logo").or_(page.locator("a.lightbox")).first.click()
    page.locator(".glightbox-container").wait_for()
    assert visitor.faults == []


def test_claims_downloads_and_originals_count_and_the_output_suits_any_terminal(site):
    site.write("data/original.txt", "160 170 180")
    site.write("data/unit.txt", "cm")
    site.replace(STUDY, '"data/heights.txt"', '"data/" + ("original" if report.raw else "heights") + ".txt"')
    site.append(
        STUDY,
        """    import pandas as pd, plotly.graph_objects as go
    unit = Path("data/unit.txt").read_text()
    report.claim("metric", unit == "cm")
    report.figure("bars", go.Figure(go.Bar(y=heights)), data=pd.DataFrame({unit: heights}))""",
    )
    site.append(PAGE, "\n{{< fig bars >}}")
    site.foldwise("release", "heights", "-m", "First")
    output = site.foldwise("verify", "--raw")
    assert "the same as v1 (2 values, 0 table cells, 1 figure)" in output
    assert "changed" not in output

    site.write("data/unit.txt", "mm")
    output = site.foldwise("verify", fails=True, PYTHONIOENCODING="cp1252")
    assert "metric: true -> false" in output
    assert "the download of bars" in output
    closed = subprocess.run(
        "foldwise diff heights | true", shell=True, cwd=site.root, capture_output=True, text=True
    )
    assert [line for line in closed.stderr.splitlines() if "analysis/heights.py" not in line] == []


def test_a_refused_release_leaves_nothing(site):
    site.append(PAGE, "\nIt is 170. See @fig-gone and {{< val mean post=other >}}.")
    output = site.foldwise("release", "heights", "-m", "First", fails=True)
    assert f"{PAGE}:9: The cross-reference" in output
    assert "is typed" in output
    assert "may name another post" in output
    assert not (site.root / VERSIONS).exists()
    assert not site.output.exists()
