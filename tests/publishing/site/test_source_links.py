"""From a number to the line that made it."""

import json
import re

PAGE, STUDY = "posts/heights/index.qmd", "analysis/heights.py"
SECTIONS = """
import elsewhere


def with_range(report, key, number):
    report.value(f"{key}.low", number - 1)


def all_of(report, **numbers):
    [report.value(key, number) for key, number in numbers.items()]


def section(report):
    for name in ("a", "b"):
        report.value(f"section.{name}", 1)
    with_range(report, "score", 2)


def study(report):
    section(report)
    all_of(report, many=3)
    elsewhere.tell(report)
"""


def test_a_value_names_the_line_in_the_study_that_asked_for_it(site):
    site.write(STUDY, SECTIONS)
    site.write("analysis/elsewhere.py", "def tell(report):\n    report.value('told', 4)\n")
    site.start_render()
    values = json.loads(site.read(".foldwise/render/inserts/posts/heights.json"))["values"]
    lines = {key: int(each["source"].removeprefix(f"{STUDY}:")) for key, each in values.items()}
    assert lines == {"section.a": 14, "section.b": 14, "score.low": 15, "many": 20, "told": 21}


def test_a_label_leads_to_its_line_as_it_was_in_each_version(site, visitor):
    def git(*arguments):
        return site.run(
            "git", "-c", "user.name=Test", "-c", "user.email=test@site.example", *arguments
        ).strip()

    def commit():
        git("add", ".")
        git("commit", "-m", "Save")
        return git("rev-parse", "HEAD")

    def link(folder):
        found = re.search(
            r'data-key="mean"[^<>]* data-source-url="(.*?)"', site.read(f"_site/{folder}/index.html")
        )
        return found and found[1]

    site.replace("_quarto.yml", "  search: true", "  repo-url: https://code.example/me/site/")
    site.append(STUDY, "    report.excerpt('how', arithmetic.mean)  # </pre><script>alert(1)</script>")
    site.append(PAGE, "\n{{< code how >}}")
    git("init")
    commit()
    # As most authors do: edit, release, and only then commit. The release's own commit has other lines.
    site.write(STUDY, "# One more line\n" + site.read(STUDY))
    site.foldwise("release", "heights", "-m", "First")
    released = commit()
    site.write(STUDY, "# And another\n" + site.read(STUDY))
    site.render(PAGE)
    assert link("posts/heights/v1") == f"https://code.example/me/site/blob/{released}/{STUDY}#L9"
    assert link("posts/heights") is None  # no commit has today's lines
    assert not [name for name in site.published() if b"read_text()" in (site.output / name).read_bytes()]
    assert not [name for name in site.published() if "source" in name]

    site.append("_quarto.yml", "publish-source: true")
    site.append(PAGE, "\nMore words.")
    site.foldwise("release", "heights", "-m", "Second")  # whose study is never committed
    site.write(STUDY, "# And a third\n" + site.read(STUDY))
    site.render()
    assert site.broken_links() == []
    assert "unreleased" not in site.text("posts/heights/index.html")
    for folder, line in (("v1/", 9), ("v2/", 10), ("", 11)):
        page = visitor.open(site, f"posts/heights/{folder}")
        page.locator("main p .fw-value").first.hover()
        page.locator("#fw-tip").get_by_role("link", name=f"{STUDY}:{line}").click()
        assert page.locator(":target").inner_text().strip().startswith('report.value("mean"')
        assert "<script>alert(1)" in page.locator("main").inner_text()
    page.go_back()
    page.get_by_role("link", name="analysis/arithmetic.py:1").click()
    assert page.locator(":target").inner_text().startswith("def mean")
    assert visitor.faults == []
