"""Releases, their permalinks and their history."""

import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise import Report
from foldwise.publishing.checks.prose import Prose
from foldwise.publishing.versions.changes import changes_between
from foldwise.publishing.versions.passages import passages_as_read
from foldwise.publishing.versions.store import Snapshot
from sites import PROJECT, drawn_figures

PAGE, STUDY, VERSIONS = "posts/heights/index.qmd", "analysis/heights.py", "posts/heights/versions"


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def stored(site):
    """A site whose only post is gone, but for two versions that were released in format 1."""
    shutil.rmtree(site.root / "posts/heights")
    (site.root / STUDY).unlink()
    shutil.copytree(PROJECT / "tests/fixtures/format-1", site.root / VERSIONS)
    site.write("posts/other/index.qmd", "---\ntitle: Other\ndate: 2020-01-01\n---\n")
    return site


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
    assert "Nothing has changed" in site.foldwise("release", "heights", "-m", "Again", fails=True)
    assert "the same as v1" in site.foldwise("verify")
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


def test_verifying_from_the_originals_does_not_take_them_for_changed_data(site):
    site.write("data/original.txt", "160 170 180")
    site.replace(STUDY, '"data/heights.txt"', '"data/" + ("original" if report.raw else "heights") + ".txt"')
    site.foldwise("release", "heights", "-m", "First")
    output = site.foldwise("verify", "--raw")
    assert "the same as v1" in output
    assert "changed" not in output

    site.replace("data/original.txt", "180", "210")
    assert "mean: 170.0 → 180.0" in site.foldwise("verify", "--raw", fails=True)


def test_versions_of_format_1_open_with_no_study_data_or_page_and_with_windows_line_ends(stored, visitor):
    for name, content in files_of(stored.root / VERSIONS).items():
        (stored.root / VERSIONS / name).write_bytes(content.replace(b"\n", b"\r\n"))
    assert "rendering 3 pages" in stored.render()
    published = files_of(stored.output / "posts/heights")
    assert "rendering" not in stored.render()
    assert files_of(stored.output / "posts/heights") == published

    assert stored.values("posts/heights/v1")["mean"] == 170
    text = stored.text("posts/heights/v1/index.html")
    for expected in ("The mean is 170.0 cm", "c 180", "def mean(values)", "Biometrika"):
        assert expected in text
    assert "mean 170.0 180.0" in stored.text("posts/heights/history/index.html")
    assert stored.broken_links() == []
    page = visitor.open(stored, "posts/heights/v1/")
    [figure] = drawn_figures(page)
    figure.get_by_label("Inches").check()
    assert figure.locator(".fw-plot").evaluate("plot => plot.data[0].y") == [63, 66.9, 70.9]
    assert page.locator("main img").evaluate("image => image.naturalWidth") > 0
    assert visitor.faults == []


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("results.json", "170.0", "171.0"),
        ("_post.qmd", "tall", "short"),
        ("manifest.json", "First", "Last"),
        ("manifest.json", "{", ""),
        ("figures/bars.csv", None, None),
    ],
)
def test_an_edited_or_damaged_version_is_refused_by_name(stored, name, old, new):
    path = f"{VERSIONS}/v1/{name}"
    stored.replace(path, old, new) if old else (stored.root / path).unlink()
    assert f"{path}: Version v1 of heights is damaged" in stored.foldwise("hook", "before", fails=True)


def test_a_missing_version_and_a_newer_format_are_refused(stored):
    stored.replace(f"{VERSIONS}/v2/manifest.json", '"format": 1', '"format": 2')
    assert "Upgrade foldwise" in stored.foldwise("compute", fails=True)
    shutil.rmtree(stored.root / VERSIONS / "v1")
    assert "Version v1 of heights is damaged" in stored.render(fails=True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("It is 170.", "is typed"),
        ("See @fig-gone.", f"{PAGE}:9: The cross-reference"),
        ("```{python}\nprint('now')\n```", "cannot be released"),
    ],
)
def test_a_refused_release_leaves_nothing(site, line, message):
    site.append(PAGE, f"\n{line}")
    assert message in site.foldwise("release", "heights", "-m", "First", fails=True)
    assert not (site.root / VERSIONS).exists()


def test_a_release_records_its_commit_and_checksums(site):
    git = ("git", "-c", "user.name=Test", "-c", "user.email=test@site.example")
    for arguments in (("init",), ("add", "."), ("commit", "-m", "Start")):
        site.run(*git, *arguments)
    site.foldwise("release", "heights", "-m", "First")
    made = json.loads(site.read(f"{VERSIONS}/v1/manifest.json"))["provenance"]
    assert (made["commit"], made["uncommitted_changes"]) == (
        site.run("git", "rev-parse", "HEAD").strip(),
        False,
    )
    assert list(made["data"]) == ["data/heights.txt"]
    assert "analysis/arithmetic.py" in made["code"]


@pytest.mark.parametrize(
    ("markdown", "path"),
    [
        ("![A](<my pic.png>)", "my pic.png"),
        ("![A](my pic.png)", "my pic.png"),
        ('![A](pic(1).png "A title")', "pic(1).png"),
        ('<img src="my pic.png">', "my pic.png"),
        ("[A](../b/index.qmd#top) and [B](https://site.example)", "../b/index.qmd"),
        ('{{< video clips/a.mp4 width="9" >}}', "clips/a.mp4"),
        ("{{< video a.mp4 >}}", "a.mp4"),
        ("[label]: notes.txt 'Title'", "notes.txt"),
    ],
)
def test_each_way_to_name_a_file_is_found_so_that_it_is_frozen(markdown, path):
    assert [link[1] for link in Prose.of(markdown, "page").local_links()] == [path]


def snapshot(number, spec=".3f"):
    report = Report()
    report.value("x", number, spec)
    return Snapshot(Prose.of("", "page"), report.results, {})


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.floats(1e-4, 1e9), st.sampled_from([-1, 1]))
def test_noise_is_no_change_but_a_change_that_rounding_hides_is(size, sign):
    number = sign * size
    assert not changes_between(snapshot(number), snapshot(number * (1 + 1e-13)))
    [change] = changes_between(snapshot(number), snapshot(number * (1 + 1e-6))).values
    assert change.old != change.new


def test_dust_around_zero_is_no_change_but_a_tiny_p_value_that_moves_is():
    assert not changes_between(snapshot(0.0), snapshot(-3e-17))
    assert changes_between(snapshot(1e-20, ".0e"), snapshot(1e-15, ".0e"))


def test_the_history_shows_changed_words_with_each_versions_values_and_no_marks():
    def snapshot(verb, mean):
        text = (
            f'::: {{#fig-a}}\n[It {verb} at [95%]{{.lit}}]{{claim="c"}}.\n:::\n\nStill {{{{< val mean >}}}}.'
        )
        return Snapshot(Prose.of(text, "page"), {"values": {"mean": {"text": mean}}}, {})

    [passage] = passages_as_read(
        snapshot("was {{< val mean >}}", "1.0"), snapshot("is\n{{< val mean >}}!", "2.0")
    )
    assert passage.runs == [("same", "It"), ("old", "was 1.0"), ("new", "is 2.0!"), ("same", "at 95%.")]


def test_the_history_does_not_show_what_the_page_hides():
    page = "---\ntitle: T # {0}\n---\n{1} <!-- {0} --> [{0}]{{.content-hidden}}\n\n"
    page += "::: {{.content-hidden}}\n::: note\n{0}\n:::\n{0}\n:::\n\n{1}"
    first, noted, second = (
        Snapshot(Prose.of(page.format(*words), "page"), Report().results, {})
        for words in [("secret", "old"), ("private", "old"), ("private", "new")]
    )
    words = {
        run for passage in changes_between(first, second).passages for run in passage.runs if run[0] != "same"
    }
    assert words == {("old", "old old"), ("new", "new new")}
    assert "secret" not in str(changes_between(first, second))
    assert changes_between(first, noted).others == ["comments or conditional text"]
