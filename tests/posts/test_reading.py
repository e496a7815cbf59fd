"""The pages in a real browser."""

import gzip
import re

import pytest

from foldwise.publishing.report.plotly_js import with_head_start
from sites import PROJECT, drawn_figures

pytestmark = pytest.mark.xdist_group("blog")

POSTS = ["posts/cross-validation/", "posts/eeg-leakage/"]
AXE = PROJECT / "node_modules/axe-core/axe.min.js"
# Contrast follows the theme and layout the width, so each needs to appear only once.
LOOKS = [(1280, "light"), (375, "dark")]
PICTURE = "figure => figure.querySelector('.main-svg').innerHTML"
CLIPPED_LABELS = """figure => {
  const frame = figure.querySelector('.main-svg').getBoundingClientRect();
  return [...figure.querySelectorAll('.main-svg text')].filter(label => {
    const box = label.getBoundingClientRect();
    return box.width && (box.left < frame.left - 1 || box.right > frame.right + 1
      || box.top < frame.top - 2 || box.bottom > frame.bottom + 2);
  }).map(label => label.textContent);
}"""
# A moment after the first figure, the others' data follows. A busy machine would see those requests too.
FETCHED_FIRST = """() => {
  const all = performance.getEntriesByType('resource');
  const arrival = part => all.find(({name}) => name.includes(part)).responseEnd;
  const ready = Math.max(arrival('/plotly/'), arrival('/figures/'));
  const first = all.filter(({name, startTime}) => startTime < ready + 1500 || !name.includes('/figures/'));
  return [location.pathname, ...first.map(({name}) => new URL(name).pathname)];
}"""
SCROLLING = """() => [document.documentElement, ...document.querySelectorAll('.fw-table')]
  .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.ariaLabel ?? 'the page')"""


def move_by_mouse(figure):
    if figure.get_by_role("slider").count():
        slider = figure.get_by_role("slider")
        slider.click(position={"x": 0.8 * slider.bounding_box()["width"], "y": 10})
    else:
        figure.get_by_role("radio").last.click()


def move_by_keyboard(figure):
    figure.locator("input[type=range], input:checked").press("ArrowLeft")


@pytest.mark.parametrize(("width", "scheme"), LOOKS)
@pytest.mark.parametrize("post", POSTS)
def test_every_figure_draws_and_every_control_changes_it(blog, visitor, post, width, scheme):
    page = visitor.open(blog, post, width, color_scheme=scheme, reduced_motion="reduce")
    figures = drawn_figures(page)
    assert len(figures) >= 6
    for figure in figures:
        assert figure.locator(".trace").count()
        assert figure.evaluate(CLIPPED_LABELS) == []
        for move in (move_by_mouse, move_by_keyboard) if figure.locator(".fw-control").count() else ():
            before = figure.evaluate(PICTURE)
            move(figure)
            page.wait_for_function(
                f"([figure, before]) => ({PICTURE})(figure) !== before", arg=[figure.element_handle(), before]
            )
            assert figure.evaluate(CLIPPED_LABELS) == []
    assert page.locator(".fw-control").count() >= 5
    assert page.evaluate(SCROLLING) == []
    assert visitor.faults == []


@pytest.mark.parametrize(("width", "scheme"), LOOKS)
def test_no_page_has_a_serious_accessibility_finding(blog, visitor, width, scheme):
    if not AXE.exists():
        pytest.skip("needs axe-core: run `npm ci`")
    histories = [f"{post}history/" for post in POSTS if (blog.output / post / "history").exists()]
    for path in ["", "methods/", *POSTS, *histories[:1], "methods/source/"]:
        page = visitor.open(blog, path, width, color_scheme=scheme, reduced_motion="reduce")
        drawn_figures(page)
        page.add_script_tag(path=AXE)
        found = page.evaluate("axe.run('main', {resultTypes: ['violations']})")["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(path, each["id"], each["nodes"][0]["html"]) for each in serious] == []
        assert page.evaluate(SCROLLING) == []
    assert visitor.faults == []


def test_figures_follow_the_theme(blog, visitor):
    page = visitor.open(blog, POSTS[0])
    figure = drawn_figures(page)[0]
    look = "plot => [plot.data[0].marker.color, getComputedStyle(plot.querySelector('.xtitle')).fill]"
    light = figure.locator(".fw-plot").evaluate(look)
    page.evaluate("quartoToggleColorScheme()")
    page.wait_for_function(
        f"([plot, light]) => ({look})(plot).every((colour, part) => colour !== light[part])",
        arg=[figure.locator(".fw-plot").element_handle(), light],
    )
    assert "quarto-dark" in page.locator("body").get_attribute("class")


@pytest.mark.parametrize("way", ["hover", "tap", "focus"])
def test_a_number_shows_its_unrounded_value_and_the_line_that_made_it(blog, visitor, way):
    page = visitor.open(blog, POSTS[0], 375, has_touch=True, reduced_motion="reduce")
    getattr(page.locator('p [data-key="sorted.r2"]').first, way)()
    exact, key, source = page.get_by_role("tooltip").inner_text().split()
    assert key == "sorted.r2"
    file, line = source.split(":")
    assert float(exact) == blog.values(POSTS[0])["sorted.r2"]
    assert '.r2"' in blog.read(file).splitlines()[int(line) - 1]


def test_a_tip_stays_open_under_the_pointer_and_links_to_the_source(blog, visitor):
    page = visitor.open(blog, POSTS[0], reduced_motion="reduce")
    value, tip = page.locator('p [data-key="sorted.r2"]').first, page.get_by_role("tooltip")
    value.hover()
    link = tip.get_by_role("link")
    box = link.bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5, steps=12)
    page.wait_for_timeout(400)
    assert link.is_visible() and link.inner_text().startswith("analysis/cross_validation.py:")
    page.mouse.move(5, 400)
    tip.wait_for(state="hidden")
    value.press("Enter")
    assert '.r2"' in page.locator(".fw-code > :target").inner_text()


def test_a_search_finds_a_post_at_its_top_and_never_by_a_source_label(blog, visitor):
    assert ".py:" not in blog.read("_site/search.json")
    page = visitor.open(blog, "")
    page.locator("#quarto-search button").click()
    page.locator(".aa-Input").fill("EEG")
    page.locator(".aa-Item a").first.click()
    page.wait_for_url("**/eeg-leakage/index.html*")
    assert "#" not in page.url


def test_a_figure_that_fails_to_load_says_so_and_tries_again(blog, visitor):
    page = visitor.open(blog, "")
    page.route("**/figures/tiles.js", lambda route: route.abort())
    page.route("**/plotly/*.js", lambda route: route.fulfill(body=""), times=1)
    page.goto(page.url + POSTS[1])
    figure = page.locator("#fig-tiles")
    figure.scroll_into_view_if_needed()
    again = figure.get_by_role("button", name="Try again")
    again.wait_for()
    assert figure.locator(".fw-alt").is_visible()
    page.unroute("**/figures/tiles.js")
    again.click()
    figure.locator(".fw-drawn .trace").first.wait_for()
    again.wait_for(state="hidden")


def test_arrow_keys_move_through_the_numbers_of_a_table(blog, visitor):
    page = visitor.open(blog, POSTS[0])
    page.locator("#tbl-lottery td .fw-value").first.press("ArrowRight")
    assert float(page.locator("#fw-tip strong").inner_text()) == blog.values(POSTS[0])["lottery.p5"]


@pytest.mark.parametrize("post", POSTS)
def test_without_javascript_text_tables_captions_and_data_are_there(blog, visitor, post):
    page = visitor.open(blog, post, java_script_enabled=False)
    assert page.locator("#tbl-reported td").first.is_visible()
    assert all(note.is_visible() for note in page.locator(".callout-body").all())
    for figure in page.locator("figure:has(.fw-figure)").all():
        assert len(figure.locator(".fw-alt").inner_text()) > 60
        assert len(figure.locator("figcaption").inner_text()) > 40
        data = figure.get_by_role("link", name="Data as CSV").get_attribute("href")
        assert len(blog.read(f"_site/{post}{data}").splitlines()) > 3


def test_printing_draws_figures_that_were_never_scrolled_to(blog, visitor):
    page = visitor.open(blog, POSTS[1], color_scheme="dark")
    page.locator(".fw-drawn").first.wait_for()
    page.wait_for_function(
        "performance.getEntriesByType('resource').some(each => each.name.endsWith('gaps.js'))"
    )
    page.wait_for_load_state("networkidle")
    assert page.locator("#fig-gaps .main-svg").count() == 0
    assert page.pdf().startswith(b"%PDF")
    assert page.locator("#fig-gaps .trace").count() > 0


def test_a_page_opened_from_disk_draws_its_figures(blog, visitor):
    page = visitor.visit((blog.output / POSTS[1] / "index.html").as_uri())
    assert all(figure.locator(".trace").count() for figure in drawn_figures(page))


@pytest.mark.parametrize("post", POSTS)
def test_the_first_figure_costs_at_most_700_kb(blog, visitor, post):
    if not (blog.root / "node_modules").exists():
        pytest.skip("needs the partial plotly.js bundle: run `npm ci`")
    page = visitor.open(blog, post)
    page.locator(".fw-figure").first.scroll_into_view_if_needed()
    page.locator(".fw-drawn").first.wait_for()
    paths = page.evaluate(FETCHED_FIRST)
    files = {blog.root / (path[1:] + "index.html" * path.endswith("/")) for path in paths}
    weight = sum(len(gzip.compress(file.read_bytes())) for file in files)
    print(f"{post}: {weight / 1000:.0f} kB gzipped in {len(files)} files")
    assert 400_000 < weight <= 700_000


def test_only_a_figure_near_the_top_has_plotly_asked_for_before_the_pages_own_scripts(blog):
    page = blog.read(f"_site/{POSTS[0]}index.html")
    assert "plotly" in re.search("<script[^>]*>", page)[0]
    figure = re.search('<div [^>]*data-spec="[^>]*>', page)[0]
    far = f"<script></script><main>{'<p>Some words.</p>' * 500}{figure}"
    assert with_head_start(far) == far


def test_the_front_page_loads_no_plotly(blog, visitor):
    page = visitor.open(blog, "")
    assert (
        page.locator(".fw-card img").evaluate_all("images => images.map(each => each.naturalWidth > 0)")
        == [True] * 2
    )
    assert not any("plotly" in path for path in visitor.requests)
