"""Versions of every stored format open, and damaged ones are refused."""

import hashlib
import json
import shutil

import pytest

from sites import PROJECT, drawn_figures, files_of

STUDY, VERSIONS = "analysis/heights.py", "posts/heights/versions"


@pytest.fixture
def stored(site, request):
    """A site whose only post is gone, but for two versions that were released in some format."""
    shutil.rmtree(site.root / "posts/heights")
    (site.root / STUDY).unlink()
    shutil.copytree(PROJECT / f"tests/fixtures/format-{getattr(request, 'param', 1)}", site.root / VERSIONS)
    site.write("posts/other/index.qmd", "---\ntitle: Other\ndate: 2020-01-01\n---\n")
    return site


@pytest.mark.parametrize("stored", [1, 2], indirect=True)
def test_versions_open_with_no_study_data_or_page_and_with_windows_line_ends(stored, visitor):
    for name, content in files_of(stored.root / VERSIONS).items():
        (stored.root / VERSIONS / name).write_bytes(content.replace(b"\n", b"\r\n"))
    stored.render()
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
    assert f"{path}: Version v1 of heights is damaged" in stored.foldwise("compute", fails=True)


def test_a_missing_version_and_a_newer_format_are_refused(stored):
    stored.replace(f"{VERSIONS}/v2/manifest.json", '"format": 1', '"format": 3')
    assert "Upgrade foldwise" in stored.foldwise("compute", fails=True)
    shutil.rmtree(stored.root / VERSIONS / "v1")
    assert "Version v1 of heights is damaged" in stored.render(fails=True)


def test_format_1_publishes_no_hidden_file_outlives_its_bibliography_and_keeps_its_address(stored):
    folder = stored.root / VERSIONS / "v1"
    stored.write(f"{VERSIONS}/v1/files/3-private.csv", "SECRET")
    hidden = '::: {.content-visible when-profile="internal"}\nSECRET [rows](private.csv)\n:::'
    stored.append(f"{VERSIONS}/v1/_post.qmd", f"\n{hidden}\n\nAlso [@renamed].")
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["attachments"]["private.csv"] = "files/3-private.csv"
    for name in ("_post.qmd", "files/3-private.csv"):
        manifest["files"][name] = hashlib.sha256((folder / name).read_bytes()).hexdigest()
    del manifest["checksum"]
    sealed = json.dumps(manifest, ensure_ascii=False, separators=(",", ":")).encode()
    (folder / "manifest.json").write_text(
        json.dumps(manifest | {"checksum": hashlib.sha256(sealed).hexdigest()})
    )
    stored.write("posts/heights/_metadata.yml", "author: The Group\n")
    (stored.root / "posts/heights").rename(stored.root / "posts/stature")
    stored.render()

    assert [name for name, content in files_of(stored.output / "posts").items() if b"SECRET" in content] == []
    assert "posts/stature/v1/files/1-ruler.svg" in stored.published()
    assert "The Group (2027). Heights of 3 people" in stored.text("posts/stature/v1/index.html")
    assert "url=../../stature/v1/index.html" in stored.read("_site/posts/heights/v1/index.html")
