import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.publishing.checks.numerals import typed_numbers
from foldwise.publishing.checks.prose import Prose


def typed(text):
    return [number for _, number in typed_numbers(Prose.of(text, "page"))]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("It scores 0.63.", ["0.63"]),
        ("It scores .63, or −0.4, in 35% of 1,000.", [".63", "0.4", "35%", "1,000"]),
        ("A 10-fold split is 5x faster and takes 3s.", ["10", "5", "3"]),
        ("**237** people, _12_ of them", ["237", "12"]),
        ("We drew 2000 splits of brains near 1850 g.", ["2000", "1850"]),
        ("The model 0.87 and the split 30% hold; we fold 10 rows.", ["0.87", "30%", "10"]),
        ("R²=0.63 and n=40, p<0.05", ["0.63", "40", "0.05"]),
        ("So $R^2 = 0.63$ and $n = 237$.", ["0.63", "237"]),
        ("## The 3 traps {#sec-2}", ["3"]),
        ('---\ntitle: "Only 7 rows"\ndate: 2020-01-02\ntoc-depth: 3\n---\n', ["7"]),
        ("---\ndescription: >\n  It scores\n  0.5\nformat:\n  html:\n    fig-width: 8\n---\n", ["0.5"]),
        ("![Scores of 12 models](plot3.png){width=80%}", ["12"]),
        ('::: {.callout-note title="Only 9 left"}\n:::', ["9"]),
        ("```{python}\n#| fig-cap: Mean of 4.5\nx = 3\n```", ["4.5"]),
        ("| a |\n|---|\n| 8 |", ["8"]),
        ("A note.[^1]\n\n[^1]: It has 44 rows.", ["44"]),
        ("- item\n\n    with 6 more", ["6"]),
        ('[It is 0.9]{claim="high"} and [4 others](https://a.example/5)', ["0.9", "4"]),
        ('<span style="width:3em">77</span>', ["77"]),
        ("In this study 36 volunteers took part, and per subject 24 were kept.", ["36", "24"]),
        ("We split 237 brains, then run 500 random orders.", ["237", "500"]),
        ("We split 237 of them.", ["237"]),
        ("We drew 2000 bootstrap resamples from 1900 rows, so n = 2019.", ["2000", "1900", "2019"]),
        ("The score at k<n was 0.87 for 237 people, while for k>n it fell.", ["0.87", "237"]),
        ("Text.\n\n    Model  Score\n    -----  -----\n    line   0.87\n", ["0.87"]),
        ("::: {.callout-note title='Scores 0.87'}\n:::", ["0.87"]),
        ("The number held out was\n72. That is few.", ["72"]),
        ("---\npagetitle: Top 5\nscore: 0.87\nhidden: 3\n---\n{{< meta score >}}", ["5", "0.87"]),
        ("As shown [@li2021, who found 0.87; @li2021, 0.5].", ["0.87", "0.5"]),
        ("The mean weight (1650) of 1.000.000 rows.", ["1650", "1.000.000"]),
        ("It costs $5 or $6.", ["5", "6"]),
    ],
)
def test_a_typed_number_is_found(text, numbers):
    assert typed(text) == numbers


@pytest.mark.parametrize(
    "text",
    [
        "In 1905, and again in the 1990s (Zyma 2019), on 2020-01-02.",
        "R², R2, R^2^, cm³, T1, A2-A1, BCI2000, SHA-256, a 2D map and v1.2.",
        "Experiment 2, Figure 3, Table 4, fold 9, Experiments 1 and 2, Python 3.11.",
        "As shown [@nadeau2003, pp. 12-14; @li2021] in @fig-2.",
        "`k=10` and\n\n```python\nx = 0.5\n```\n\nText.\n\n    indented = 4\n",
        "A [95%]{.lit} interval of {{< val p95 >}} and {{< val fold.1.r2 >}}.",
        "On 3 March 2024 or March 3, 2024, in 2019–20, the 19th century (Smith 2020, p. 12).",
        "With scikit-learn 1.5 and arXiv:2101.00001.",
        "Smith et al. (2019a), Bayes (1763), 3 Jan 2027, March 2000, since 1900 it grew (Goldberger 2000).",
        "[@a, pp. 239, 245], [@a, Theorem 2], [@a, vol. 52], [@a, 239-281], [@a, sec. 3.1], @a [p. 4].",
        "Figure 2a, R 4.3.1, CC BY 4.0, Hypothesis 1, $\\log_{10} x$ and [$p \\in [0.05, 0.1]$]{.lit}.",
        "Study 2 replicates it. In run 4, and split 12 is worse, as model 3 showed that it would be.",
        "Steps:\n1. One\n2. Two\n\n   More.\n3. Three\n\n> Quoted.\n>\n> 4. Four\n\n## Next\n5. Five",
        "1. First\n2. Second",
        "See <https://a.example/3> or doi:10.1023/A:1024068626366. <!-- 12 --> &#8212;",
        "$\\frac{1}{n - 1} x^2$",
    ],
)
def test_years_names_citations_code_and_literals_pass(text):
    assert typed(text) == []


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    st.lists(
        st.sampled_from(["Text.", "", "```\n9\n```", "`8`", "<!--\n7\n-->", "$$\nx\n$$", "{{< val a >}}"])
    ),
    st.floats(0, 1e5).map("{:.2f}".format),
)
def test_a_decimal_is_placed_on_its_line_whatever_comes_before(blocks, number):
    before = "\n\n".join([*blocks, ""])
    prose = Prose.of(f"{before}The score is {number} here.", "page")
    [(position, found)] = typed_numbers(prose)
    assert (found, prose.place(position)) == (number, f"page:{before.count(chr(10)) + 1}")
