"""`foldwise init .` in a project that exists, and what happens in one that is half set up."""

import pytest
import yaml

from foldwise.errors import FoldwiseError
from foldwise.publishing.site.adoption import adopt, require_setup
from foldwise.publishing.site.scaffold import add_post
from sites import PROJECT, Site, files_of

PAGE = "posts/heights/index.qmd"
BEFORE = """\
# My site
project:
    type: website   # not a book
    pre-render: fetch.py  # the data
    post-render:
        - upload.sh
    render:
        - "index.qmd"

# How it looks
website:
    title: 'Café: notes'
    search: yes
filters:
    - lightbox  # pictures

# Formats
format:
    html: {theme: cosmo}
"""
AFTER = """\
# My site
project:
    type: website   # not a book
    pre-render: [fetch.py, foldwise hook before] # the data
    post-render:
        - foldwise hook after
        - upload.sh
    render:
        - "index.qmd"
        - posts/first/index.qmd

# How it looks
website:
    title: 'Café: notes'
    search: yes
filters:
    - lightbox  # pictures
    - _extensions/foldwise/page.lua

# Formats
format:
    html: {theme: cosmo}
shortcodes:
    - _extensions/foldwise/shortcodes.lua
"""


@pytest.mark.parametrize(("name", "end"), [("_quarto.yml", "\n"), ("_quarto.yaml", "\r\n")])
def test_a_site_keeps_its_settings_comments_and_hooks(tmp_path, name, end):
    (tmp_path / name).write_bytes(BEFORE.replace("\n", end).encode())
    (tmp_path / ".gitignore").write_text("/.quarto/\n__pycache__")
    assert len(adopt(tmp_path)) == 5
    assert {path.name for path in tmp_path.iterdir()} == {name, ".gitignore"}
    assert add_post(tmp_path, "first")[1] == [f"{name}: added posts/first/index.qmd to render"]
    assert (tmp_path / name).read_bytes().decode() == AFTER.replace("\n", end)
    ignored = ["/.quarto/", "__pycache__", "/.foldwise/", "/_extensions/foldwise/"]
    assert (tmp_path / ".gitignore").read_text().split() == ignored
    once = files_of(tmp_path)
    assert adopt(tmp_path) == [] and files_of(tmp_path) == once


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Only a note",
        "project:\n",
        "\ufeff---\nproject: {type: book}\nfilters: []\n",
        "project:\n  type: website\n\n# Only a note\nwebsite:\n  navbar:\n    left:\n    - a.qmd\n",
        "project:\n  pre-render:\nfilters:\n  - path: a.lua\n    at: post-quarto\nshortcodes: a.lua\n",
    ],
)
def test_any_way_of_writing_the_settings_is_only_added_to(tmp_path, text):
    def holds(new, old):
        if isinstance(old, dict):
            return all(holds(new[key], value) for key, value in old.items())
        if isinstance(new, list):
            return all(each in new for each in (old if isinstance(old, list) else [old]))
        return old is None or new == old

    site = Site(tmp_path)
    site.write("_quarto.yml", text)
    adopt(tmp_path)
    require_setup(tmp_path)
    assert holds(yaml.safe_load(site.read("_quarto.yml")), yaml.safe_load(text))
    assert site.read("_quarto.yml").count("# Only a note\n") == text.count("# Only a note")


@pytest.mark.parametrize("text", ["project: [website", "- a list", "project: website"])
def test_settings_that_cannot_be_added_to_are_left_alone(tmp_path, text):
    Site(tmp_path).write("_quarto.yml", text)
    with pytest.raises(FoldwiseError, match="left as it is"):
        adopt(tmp_path)
    assert list(files_of(tmp_path).values()) == [text.encode()]


def test_a_new_post_in_a_book_is_a_chapter_before_the_references(tmp_path):
    book = Site(tmp_path)
    book.write("_quarto.yml", "project:\n  type: book\nbook:\n  chapters: [index.qmd, references.qmd]\n")
    adopt(tmp_path)
    add_post(tmp_path, "first")
    assert "[index.qmd, posts/first/index.qmd, references.qmd]" in book.read("_quarto.yml")


def test_commands_write_nothing_into_a_site_that_is_not_set_up(tmp_path):
    site = Site(tmp_path)
    site.write("_quarto.yaml", "project:\n  type: website\nwebsite:\n  title: Notes on foldwise\n")
    audit = ("audit", PROJECT / "data/gladstone-1905.csv", "--target", "brain_weight_g", "--site", ".")
    for command in (("new", "first"), audit):
        assert "not set up for foldwise. Run `foldwise init .`" in site.foldwise(*command, fails=True)
    assert [path.name for path in tmp_path.iterdir()] == ["_quarto.yaml"]


def test_a_site_that_is_half_set_up_publishes_nothing(site):
    whole = site.read("_quarto.yml")
    site.render(PAGE)
    (site.output / "posts/heights/index.html").unlink()

    def said_without(*parts):
        site.write("_quarto.yml", whole)
        for part in parts:
            site.replace("_quarto.yml", part, "")
        said = site.render(PAGE, fails=True)
        assert "`foldwise init .`" in said and "traceback" not in said
        assert not (site.output / "posts/heights/index.html").exists()
        return said

    before, after = "  pre-render: foldwise hook before\n", "  post-render: foldwise hook after\n"
    assert "does not run foldwise's hooks" in said_without(before, after)
    assert "lacks `foldwise hook after`" in said_without(after)
    assert "foldwise's filter" in said_without("filters:\n  - _extensions/foldwise/page.lua\n")
    site.write(PAGE, "A page with a study, no shortcode and 3 typed numbers.")
    assert "foldwise's filter" in said_without("filters:\n  - _extensions/foldwise/page.lua\n")
