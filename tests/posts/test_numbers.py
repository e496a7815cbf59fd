"""The published numbers, against values that were worked out independently with scikit-learn and MNE."""

import csv
import json
import re

import pandas as pd
import pytest

from foldwise.publishing.markup import Tree
from sites import PROJECT, pdf_text

pytestmark = pytest.mark.xdist_group("blog")

CORRECTIONS = {
    "lottery.test_people": "72",
    "sorted.pooled_r2": "0.627",
    "shuffled.pooled_r2": "0.637",
    "one_se.corrected_se": "3.0",
    "paired.linear.diff": "0.55",
    "paired.linear.low": "-1.66",
    "paired.linear.high": "2.76",
    "flip.repeats": "23",
}
EEG = {
    "eegmat.windows": (853, 0),
    "eegmat.random": (0.870, 0.02),
    "eegmat.subjectwise": (0.666, 0.02),
    "eegmat.null": (0.498, 0.02),
    "eegmat.gap": (0.20, 0.02),
    "imagery.trials": (450, 0),
    "csp.random": (0.478, 0.04),
    "csp.subjectwise": (0.501, 0.04),
    "csp.null": (0.5, 0.04),
    "csp.single_subject": (0.6, 0.1),
    "imagery.random": (0.598, 0.02),
    "imagery.subjectwise": (0.569, 0.02),
    "imagery.null": (0.5, 0.02),
    "imagery.gap": (0.03, 0.02),
    "eegmat.swapped.random": (0.72, 0.02),
    "eegmat.swapped.subjectwise": (0.50, 0.02),
    "eegmat.p_value": (0.002, 0.004),
    "eegmat.identity": (0.99, 0.02),
    "eegmat.time_blocked": (0.86, 0.02),
    "eegmat.centred": (0.83, 0.02),
    "csp.within.mean": (0.58, 0.04),
}


def test_the_first_post_equals_the_write_up_to_the_digit_shown(blog):
    with (PROJECT / "data/reported-cross-validation.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    expected = {row["key"]: row["reported"] for row in rows} | CORRECTIONS
    expected |= {f"{row['key']}_sd": row["sd"] for row in rows if row["sd"]}
    values = blog.values("posts/cross-validation")
    assert {
        key: f"{values[key]:.{len(text.partition('.')[2])}f}" for key, text in expected.items()
    } == expected


def test_the_second_post_is_within_the_noise_of_the_partitions(blog):
    values = blog.values("posts/eeg-leakage")
    expected = {key: pytest.approx(value, abs=tolerance) for key, (value, tolerance) in EEG.items()}
    assert {key: values[key] for key in EEG} == expected


def test_a_second_render_computes_nothing_gives_the_same_results_and_can_add_pdfs(blog, printer):
    posts = [f"posts/{slug}" for slug in ("cross-validation", "eeg-leakage")]
    before = [blog.read(f"_site/{post}/results.json") for post in posts]
    assert re.findall(r"(\d+) steps? computed", blog.render("--profile", "pdf")) == ["0"] * 3
    assert [blog.read(f"_site/{post}/results.json") for post in posts] == before
    for post in posts:
        page, printed = (
            Tree(blog.read(f"_site/{post}/index.html")),
            pdf_text(blog.output / post / "index.pdf"),
        )
        assert page.css_first('.fw-version a[href="index.pdf"]').text() == "PDF"
        captions = [" ".join(each.text().split()[:2]) for each in page.css("figcaption")]
        rows = [" ".join(each.text().split()) for each in page.css(".fw-table tbody tr")]
        assert len(captions) > 10 and [each for each in captions + rows if each not in printed] == []


def test_the_listing_feed_and_search_carry_the_results(blog):
    score = f"{blog.values('posts/eeg-leakage')['eegmat.random']:.2f}"
    for name in ("index.html", "index.xml", "search.json"):
        assert score in blog.read(f"_site/{name}")
        assert "One split is a lottery" in blog.read(f"_site/{name}")
    assert {entry["href"].partition("#")[0] for entry in json.loads(blog.read("_site/search.json"))} == {
        "methods/index.html",
        "posts/cross-validation/index.html",
        "posts/eeg-leakage/index.html",
    }


def test_the_site_holds_only_what_its_pages_need(blog):
    assert blog.broken_links() == []
    own = {name for name in blog.published() if not name.startswith("site_libs/")}
    pages = r"(source/)?index\.html|index\.pdf"
    page_files = rf"({pages}|results\.json|card\.png|thumbnail\.svg|figures/[\w.]+\.(js|csv))"
    allowed = rf"((posts/[\w-]+|methods)/((v\d+|history)/)?)?{page_files}|\w+\.(xml|json|txt)"
    assert [name for name in own if not re.fullmatch(allowed, name)] == []
    assert [
        name
        for name in own
        if re.search(rf"{re.escape(str(blog.root))}|site-packages", (blog.output / name).read_text("latin-1"))
    ] == []
    assert len([name for name in blog.published() if "plotly" in name]) == 1


def test_downloads_hold_every_part_of_their_figure_under_its_labels(blog):
    def download(post, key):
        return pd.read_csv(blog.output / "posts" / post / "figures" / f"{key}.csv", dtype={"Test rows": str})

    values = blog.values("posts/cross-validation")
    lottery, calculator, models = (
        download("cross-validation", key) for key in ("lottery", "calculator", "models")
    )
    assert lottery["R² on the test rows"].count() == values["lottery.splits"]
    assert len(lottery["Test rows"][0].split()) == values["lottery.test_people"]
    assert (
        lottery["Head size (cm³)"].count()
        == (calculator["Part"] == "Observed").sum()
        == values["data.people"]
    )
    line = models[models["Model"] == "Line on head size"].set_index("Part")
    assert len(line.loc["One split"]) == values["models.splits"]
    low = line.loc["Mean, 95% interval", "MAE minus the best model's (g), from"]
    assert low == pytest.approx(values["paired.linear.low"])
    people = [
        set(download("eeg-leakage", key)[column])
        for key, column in (("tiles", "People"), ("map", "Person"), ("people", "Person"))
    ]
    assert people[0] == people[1] == people[2]
