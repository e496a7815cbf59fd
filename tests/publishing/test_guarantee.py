"""A page is never published with a number that is missing, typed, or at odds with its sentence."""

import pytest

PAGE, STUDY = "posts/heights/index.qmd", "analysis/heights.py"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{{< val maen >}}", "No study made the value 'maen'. Did you mean 'mean'?"),
        ("{{< tbl all >}}", "No study made the table 'all'"),
        ("{{< fig all >}}", 'report.figure("all", ...)'),
        ("{{< val mean .2f >}}", "takes one key"),
        ("It is 170.", "The number 170 is typed. Compute it and write {{< val KEY >}}, or mark it"),
        ('[Short.]{claim="tal"}', "Did you mean 'tall'?"),
        ('[Tall.]{cliam="tall"}', "'cliam' ties nothing to the claim 'tall'"),
        ('[Tall.] {claim="tall"}', "A space parts this claim from its sentence"),
        ("$a = 0.05$", "mark the whole formula"),
        ("$a = [0.05]{.lit}$", "mark the whole formula"),
        ("{{< val mean }}", "left unresolved"),
        ("{{ val mean }}", "left unresolved"),
        ("$x = {{< val mean >}}$", "A shortcode in a formula"),
        ('![](a.png){fig-alt="{{< val mean >}}"}', "A shortcode in alt text"),
        ("## About {{< val mean >}}", "spoils its anchor"),
        ("{{< include _gone.qmd >}}", "is missing"),
    ],
)
def test_a_fault_in_the_page_is_named_with_its_line(site, line, message):
    site.append(PAGE, f"\n{line}")
    output = site.foldwise("compute", fails=True)
    assert f"{PAGE}:9: " in output
    assert message in output


def test_a_claim_that_the_data_no_longer_bear_out_fails_the_render(site):
    site.write("data/heights.txt", "150 151 152")
    site.append(PAGE, '\n::: {claim="tall"}\nThey tower.\n:::')
    output = site.render(fails=True)
    assert f"{PAGE}:7: The claim 'tall' is no longer true of the numbers: \"they are tall\"" in output
    assert f"{PAGE}:9: The claim 'tall' is no longer true of the numbers: \"They tower.\"" in output
    assert f"{STUDY}:10" in output
    assert not site.published()


def test_an_included_file_is_checked_under_its_own_name(site):
    site.write("posts/heights/_more.qmd", "Fine.\n\nAbout 12 more.\n")
    site.append(PAGE, "\n{{< include _more.qmd >}}")
    assert "posts/heights/_more.qmd:3: The number 12" in site.foldwise("compute", fails=True)


def test_the_check_for_typed_numbers_can_be_switched_off(site):
    site.replace(PAGE, "date:", "check-numbers: false\ndate:")
    site.append(PAGE, "\nIt is 170.")
    assert site.computed()["mean"] == "170.0"


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "analysis/arithmetic.py",
            "+ 0",
            "/ 0",
            "analysis/arithmetic.py:2: The study raised ZeroDivisionError",
        ),
        ("analysis/arithmetic.py", "+ 0", "+ float('nan')", f"{STUDY}:8: The value 'mean' is NaN"),
        ("analysis/arithmetic.py", "+ 0", "+", "analysis/arithmetic.py:2: The study raised SyntaxError"),
        (STUDY, "heights.txt", "gone.txt", f"{STUDY}:7: The study raised FileNotFoundError"),
        (STUDY, "len(heights))", "f\"{float('nan'):.0%}\")", f"{STUDY}:9: The value 'people' is the text"),
        (STUDY, "def study", "def main", "Add `def study(report):`"),
        (STUDY, "import arithmetic", "import os; os._exit(9)", "stopped with status 9"),
    ],
)
def test_a_failing_study_is_named_at_the_authors_line(site, file, old, new, message):
    site.replace(file, old, new)
    assert message in site.foldwise("compute", fails=True)


def test_what_quarto_leaves_unresolved_fails_the_render_and_the_page_is_withdrawn(site):
    site.write("posts/heights/refs.bib", "@misc{known, title={Known}, author={Known}}")
    site.replace(PAGE, "date: 2020-02-03", "bibliography: refs.bib")
    site.append(PAGE, "\nSee @Fig-gone.\n\n{{< vall mean >}}\n\nAs in [@nobody].\n\n{{< meta absent >}}")
    output = site.render(fails=True)
    assert f"{PAGE}:9: The cross-reference @fig-gone is left unresolved" in output
    assert f"{PAGE}:11: The shortcode {{{{< vall mean >}}}} is left unresolved. Did you mean 'val'?" in output
    assert f"{PAGE}:13: The citation @nobody" in output
    assert f"{PAGE}:15: The shortcode {{{{< meta absent >}}}}" in output
    assert "posts/heights/index.html" not in site.published()


def test_the_front_page_is_checked_too(site):
    site.append("index.qmd", "\nMean {{< val maen post=heights >}} of 3.")
    output = site.render(fails=True)
    assert "index.qmd:12: No study made the value 'maen'. Did you mean 'mean'?" in output
    assert "index.qmd:12: The number 3 is typed" in output
