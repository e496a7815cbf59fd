"""Which digits count as typed. All the cases are on one page, which is checked once."""

import re

import pytest

from sites import Site

PAGE = "posts/heights/index.qmd"
TYPED = [
    ("It scores 0.63.", ["0.63"]),
    ("It scores .63, or −0.4, in 35% of 1,000.", [".63", "0.4", "35%", "1,000"]),
    ("A 10-fold split is 5x faster and takes 3s.", ["10", "5", "3"]),
    ("**237** people, _12_ of them", ["237", "12"]),
    ("We drew 2000 splits of brains near 1850 g.", ["2000", "1850"]),
    ("The model 0.87 and the split 30% hold; we fold 10 rows.", ["0.87", "30%", "10"]),
    ("R²=0.63 and n=40, p<0.05", ["0.63", "40", "0.05"]),
    ("So $R^2 = 0.63$ and $n = 237$.", ["0.63", "237"]),
    ("## The 3 traps {#sec-2}", ["3"]),
    ("![Scores of 12 models](https://a.example/plot3.png){width=80%}", ["12"]),
    ('::: {.callout-note title="Only 9 left"}\n:::', ["9"]),
    ("| a |\n|---|\n| 8 |", ["8"]),
    ("A note.[^1]\n\n[^1]: It has 44 rows.", ["44"]),
    ("- item\n\n    with 6 more", ["6"]),
    ('[It is 0.9]{claim="tall"} and [4 others](https://a.example/5)', ["0.9", "4"]),
    ('<span style="width:3em">77</span>', ["77"]),
    ("In this study 36 volunteers took part, and per subject 24 were kept.", ["36", "24"]),
    ("We split 237 brains, then run 500 random orders.", ["237", "500"]),
    ("We weighed 1987 brains of 1906 women.", ["1987", "1906"]),
    ("We split 237 of them.", ["237"]),
    ("We drew 2000 bootstrap resamples from 1900 rows, so n = 2019.", ["2000", "1900", "2019"]),
    ("The score at k<n was 0.87 for 237 people, while for k>n it fell.", ["0.87", "237"]),
    ("Text.\n\n  Model  Score\n  -----  -----\n  line   0.87\n", ["0.87"]),
    ("::: {.callout-note title='Scores 0.87'}\n:::", ["0.87"]),
    ("The number held out was\n72. That is few.", ["72"]),
    ("As shown [@li2021, who found 0.87; @li2021, 0.5].", ["0.87", "0.5"]),
    ("The mean weight (1650) of 1.000.000 rows.", ["1650", "1.000.000"]),
    ("It costs $5 or $6.", ["5", "6"]),
    ("::: {#fig-a}\n![](https://a.example/a.png){fig-alt='Peak at 31'}\n\nOf 32 rows.\n:::", ["31", "32"]),
    ("A 95% interval, or 5-fold and 195% CI.", ["95%", "195%"]),
    ("It is &#56;7.", ["87"]),
]
NOT_TYPED = [
    "In 1905, and again in the 1990s (Zyma 2019), on 2020-01-02.",
    "R², R2, R^2^, cm³, T1, A2-A1, BCI2000, SHA-256, a 2D map and v1.2.",
    "Experiment 2, Figure 3, Table 4, fold 9, Experiments 1 and 2, Python 3.11.",
    "As shown [@nadeau2003, pp. 12-14; @li2021].",
    "`k=10` and\n\n```python\nx = 0.5\n```\n\nText.\n\n    indented = 4\n",
    "A [95%]{.lit} interval of {{< val mean >}}.",
    "On 3 March 2024 or March 3, 2024, in 2019–20, the 19th century (Smith 2020, p. 12).",
    "With scikit-learn 1.5 and arXiv:2101.00001.",
    "Smith et al. (2019a), Bayes (1763), 3 Jan 2027, March 2000, since 1900 it grew (Goldberger 2000).",
    "[@a, pp. 239, 245], [@a, Theorem 2], [@a, vol. 52], [@a, 239-281], [@a, sec. 3.1], @a [p. 4].",
    "Figure 2a, R 4.3.1, CC BY 4.0, Hypothesis 1, $\\log_{10} x$ and [$p \\in [0.05, 0.1]$]{.lit}.",
    "Study 2 replicates it. In run 4, and split 12 is worse, as model 3 showed that it would be.",
    "Steps:\n\n1. One\n2. Two\n\n   More.\n3. Three\n\n> Quoted.\n>\n> 4. Four\n\n## Next\n5. Five",
    "The 1905 results, as Smith 2019 shows, and in 1987 researchers agreed. Gladstone's 1905 tables.",
    "Between 2010 and 2012 prices rose.",
    "1. First\n2. Second",
    "See <https://a.example/3> or doi:10.1023/A:1024068626366. <!-- 12 --> &#8212;",
    "$\\frac{1}{n - 1} x^2$",
    "A 95% CI from 5-fold cross-validation, which the site and the page list as literals.",
    "![With [95%]{.lit} of {{< val people >}}](b.png){fig-alt='Mean {{< val mean >}}'}",
    "::: {.content-hidden}\n0.41 and {{< val absent >}}\n:::\n\n[0.43]{.hidden}",
    "[0.42]{.content-visible when-profile='x'}",
    "$$\nx\n$$ {#eq-a}\n\nSee @eq-a and @fig-a.",
    "<b>{{< val mean >}}</b> <code>12</code> {{{< val escaped >}}}",
]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    """For each case, the numbers that were reported on its lines."""
    site = Site.small(tmp_path_factory.mktemp("numerals") / "site")
    site.append("_quarto.yml", 'literals: ["95% CI"]')
    site.replace(PAGE, "date:", "literals: [5-fold]\ndate:")
    lines = {}
    for text in (*NOT_TYPED, *(text for text, _ in TYPED)):
        start = site.read(PAGE).count("\n") + 1
        site.append(PAGE, f"\n{text}\n\nNext.")
        lines[text] = range(start, site.read(PAGE).count("\n") + 1)
    reported = re.findall(
        r"qmd:(\d+): The number (\S+) is typed", site.foldwise("compute", "heights", fails=True)
    )
    by_case = {text: {number for line, number in reported if int(line) in lines[text]} for text in lines}
    return by_case | {None: {number for line, number in reported if line == "1"}}


pytestmark = pytest.mark.xdist_group("numerals")


@pytest.mark.parametrize(("text", "numbers"), TYPED)
def test_a_typed_number_is_found_on_its_line(found, text, numbers):
    assert found[text] | (found[None] if "&#" in text else set()) == set(numbers)


@pytest.mark.parametrize("text", NOT_TYPED)
def test_years_names_citations_code_and_literals_pass(found, text):
    assert found[text] == set()
