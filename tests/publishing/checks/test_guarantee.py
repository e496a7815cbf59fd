"""A page is never published with a number that is missing, typed, or at odds with its sentence."""

import json
import shutil

import nbformat
import pytest

from sites import PAGE as TEXT
from sites import Site

PAGE, STUDY = "posts/heights/index.qmd", "analysis/heights.py"
FAULTS = [
    ("{{< val maen >}}", "No study made the value 'maen'. Did you mean 'mean'?"),
    ("{{< tbl all >}}", "No study made the table 'all'"),
    ("{{< fig all >}}", 'report.figure("all", ...)'),
    ("{{< val wide .2f >}}", "takes one key"),
    ("{{< val people2 post=other >}}", "Only `val` on a page with no study"),
    ("It is 170.", "The number 170 is typed. Compute it and write {{< val KEY >}}, or mark it"),
    ('[Short.]{claim="tal"}', "Did you mean 'tall'?"),
    ('::: {.callout-note claim="big"}\nBig.\n:::', "No study made the claim 'big'"),
    ('[Tall.]{cliam="tall"}', "'cliam' ties nothing to the claim 'tall'"),
    ('[Tall.] {claim="tall"}', "ties no sentence to its claim"),
    ("$a = 0.05$", "mark the whole formula"),
    ("$a = [0.06]{.lit}$", "A formula would show this mark"),
    ("{{ tbl mean }}", "left unresolved"),
    ("$x = {{< val mean >}}$", "A shortcode in a formula"),
    ("## About {{< val people >}}", "spoils its anchor"),
    ('## Giants {when="tall"}', "Only a div or a span"),
    ("See @Fig-gone.", "The cross-reference @fig-gone is left unresolved"),
    ("{{< vall mean >}}", "The shortcode 'vall' is left unresolved. Did you mean 'val'?"),
    ("As in [@nobody].", "The citation @nobody"),
    ("{{< meta absent >}}", "The shortcode {{< meta absent >}}"),
    ("It scores {{< var score >}} here.", "The number 0.81 is typed (at _variables.yml:1)"),
    ("Then {{< meta best >}} there.", "The number 0.82 is typed (at _quarto.yml:"),
    ("And {{< env SCORE >}} now.", "The number 0.83 is typed"),
    ('::: {.content-visible when-profile="wide"}\nFully 0.84.\n:::', None),
    ("{{< code mean }}", "does not end with >}}"),
]


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """A site with every fault, each one's line, and what its render said. It is reached through a link."""
    site = Site.small(tmp_path_factory.mktemp("faults") / "site")
    site.write("_variables.yml", "score: 0.81\n")
    site.append("_quarto.yml", "best: 0.82")
    site.write("_quarto-wide.yml", "toc: false\n")
    site.write("posts/_metadata.yml", "author: A\nsubtitle: Up by 0.85\n")
    site.write("posts/heights/_more.qmd", "Fine.\n\nAbout 12 more.\n")
    site.write("posts/heights/after.html", "<p>Still 0.88.</p>")
    site.replace(PAGE, "date:", "include-after-body: after.html\ndate:")
    site.append(PAGE, "\n{{< include _more.qmd >}}")
    lines = {}
    for text, _ in FAULTS:
        lines[text] = site.read(PAGE).count("\n") + 2
        site.append(PAGE, f"\n{text}")
    site.append("index.qmd", "\nMean {{< val maen post=heights >}} of 3.")
    site.write("posts/plain/index.md", "---\ntitle: Plain\n---\n\nIt is 0.86.\n")
    cells = [
        nbformat.v4.new_raw_cell("---\ntitle: Book\n---"),
        nbformat.v4.new_markdown_cell("Hello.\n\nIt is 0.87."),
    ]
    site.write("posts/book/index.ipynb", nbformat.writes(nbformat.v4.new_notebook(cells=cells)))
    for slug in ("plain", "book"):
        site.write(f"analysis/{slug}.py", "def study(report):\n    report.value('one', 1)\n")
    link = site.root.with_name("link")
    link.symlink_to(site.root)
    return site, lines, Site(site.root.parent).render(link, "--profile", "wide", fails=True, SCORE="0.83")


@pytest.mark.xdist_group("faults")
@pytest.mark.parametrize(("text", "message"), [fault for fault in FAULTS if fault[1]])
def test_a_fault_in_the_page_is_named_with_its_line(faulty, text, message):
    _, lines, output = faulty
    assert any(f"{PAGE}:{lines[text]}: " in line and message in line for line in output.splitlines()), output


@pytest.mark.xdist_group("faults")
def test_includes_metadata_profiles_markdown_notebooks_and_the_front_page_are_checked_alike(faulty):
    site, _, output = faulty

    def line_of(name, text):
        return next(f"{name}:{n}" for n, line in enumerate(site.read(name).split("\n"), 1) if text in line)

    for name, number in [
        ("posts/heights/_more.qmd", "12"),
        ("posts/_metadata.yml", "0.85"),
        (PAGE, "0.84"),
        ("posts/heights/after.html", "0.88"),
        ("posts/plain/index.md", "0.86"),
        ("posts/book/index.ipynb", "0.87"),
    ]:
        assert f"{line_of(name, number)}: The number {number} is typed" in output
    assert f"{line_of('index.qmd', 'maen')}: No study made the value 'maen'. Did you mean 'mean'?" in output
    assert f"{line_of('index.qmd', 'maen')}: The number 3 is typed" in output
    assert not site.published()


def test_a_claim_that_the_data_no_longer_bear_out_withdraws_the_page(site):
    site.append(PAGE, '\n::: {claim="tall"}\nThey tower.\n:::')
    site.render()
    site.write("data/heights.txt", "150 151 152")
    output = site.render(PAGE, fails=True)
    assert f"{PAGE}:7: The claim 'tall' is no longer true of the numbers: \"they are tall\"" in output
    assert f"{PAGE}:9: The claim 'tall' is no longer true of the numbers: \"They tower.\"" in output
    assert f"{STUDY}:10" in output
    assert not any(b"They tower" in (site.output / name).read_bytes() for name in site.published())


def test_what_cells_compute_is_not_typed_and_frozen_words_are_never_published(site):
    site.write("posts/_metadata.yml", "freeze: true\n")
    site.replace(PAGE, "date:", "freeze: true\ntoc-depth: 3\ndate:")
    cells = '```{python}\n#| output: asis\nx = 42\nprint(f"We drew {x + 1} rows.")\n```'
    cells += "\n\n```{python}\nx / 8\n```"
    site.append(PAGE, f"\n{cells}\n\nOf them, `{{python}} x` came in `{{python}} x // 14` waves.")
    site.render()
    assert "Of them, 42 came in 3 waves" in site.text("posts/heights/index.html")

    site.write("data/heights.txt", "150 151 152")
    site.replace(STUDY, "> 160", "< 160")
    site.replace(PAGE, "they are tall", "they are short")
    site.append(PAGE, "\nIn all, 42 left and `{python} x` stayed.")
    assert "edited after Quarto froze its words" in site.render(fails=True)
    assert not site.published()
    site.replace(PAGE, "freeze: true\n", "")  # the folder's setting does not hold for a page with a study
    output = site.render(fails=True)
    assert "froze" not in output
    assert output.count("is typed") == 1
    assert f"{PAGE}:{site.read(PAGE).count(chr(10))}: The number 42 is typed" in output


def test_other_kinds_of_page_and_site_get_their_study_and_its_files(site):
    (site.root / "_quarto.yml").rename(site.root / "_quarto.yaml")
    site.append(
        STUDY,
        '    import plotly.graph_objects as go\n    report.figure("bars", go.Figure(go.Bar(y=heights)))',
    )
    site.append(STUDY, '    report.code("call", "run({{< env HOME >}})")')
    site.append(PAGE, "\n{{< fig bars >}}\n\n{{< code call >}}\n\nIt is 170.")
    site.append(PAGE, '\n::: {when="tall"}\n## Giants\n:::\n\n::: {unless="tall"}\n{{< val absent >}}\n:::')
    site.replace(PAGE, "date:", "output-file: tall.html\ncheck-numbers: false\ndate:")
    for slug in ("v1.2-notes", "book"):
        shutil.copy(site.root / STUDY, site.root / f"analysis/{slug.replace('-', '_')}.py")
    site.write("posts/v1.2-notes/index.md", TEXT)
    head, _, body = TEXT.strip().rpartition("---")
    cells = [nbformat.v4.new_raw_cell(head + "---"), nbformat.v4.new_markdown_cell(body)]
    site.write("posts/book/index.ipynb", nbformat.writes(nbformat.v4.new_notebook(cells=cells)))
    site.write(
        "about.qmd",
        "---\ntitle: About\nstudy: analysis/heights.py\n---\n\n{{< val mean >}}\n\n{{< fig bars >}}",
    )
    site.write("data/notes.qmd", "Private.")
    site.write("analysis/scratch.qmd", "Private.")
    site.render()

    for folder in ("posts/heights", "posts/v1.2-notes", "posts/book", "about"):
        assert site.values(folder)["mean"] == 170
    assert {"posts/heights/figures/bars.csv", "about/figures/bars.csv"} <= site.published()
    assert "run({{< env HOME >}})" in site.text("posts/heights/tall.html")
    assert 'id="toc-giants"' in site.read("_site/posts/heights/tall.html")
    assert not any(name.startswith(("data/", "analysis/")) for name in site.published())
    assert not any(
        "\ue000" in entry["text"] + entry["title"] for entry in json.loads(site.read("_site/search.json"))
    )
    assert site.broken_links() == []
