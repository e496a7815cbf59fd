"""The figures' controls in a real browser: by keyboard, and after a zoom, a resize or a change of theme."""

import pytest
from playwright.sync_api import expect

from sites import drawn_figures

pytestmark = pytest.mark.xdist_group("blog")

FIRST, SECOND = "posts/cross-validation/", "posts/eeg-leakage/"
FOCUSED = """() => {
  const control = document.activeElement;
  return control.matches('.fw-panel input') ? [control.closest('.fw-figure').dataset.figure, control.type]
    : control.closest('footer, [data-end]') && 'end';
}"""
COVERED = """() => {
  const figure = document.activeElement.closest('.fw-figure');
  const parts = [document.activeElement, figure.querySelector('.fw-plot')];
  return parts.flatMap(part => {
    const box = part.getBoundingClientRect(), shares = [0.03, 0.25, 0.5, 0.75, 0.97];
    return shares.flatMap(x => shares.map(y =>
      document.elementFromPoint(box.left + x * box.width, box.top + y * box.height)));
  }).filter(found => found && !figure.contains(found)).map(found => found.outerHTML.slice(0, 80));
}"""
X_RANGE = "plot => plot._fullLayout.xaxis.range"


def drawn(page, name):
    figure = page.locator(f"#fig-{name}")
    figure.scroll_into_view_if_needed()
    figure.locator(".fw-drawn").wait_for()
    return figure


def resize_and_change_theme(page, figure):
    plot = figure.locator(".fw-plot").element_handle()
    width, ink = plot.evaluate("plot => [plot._fullLayout.width, plot._fullLayout.font.color]")
    page.set_viewport_size({"width": 700 if page.viewport_size["width"] > 700 else 1280, "height": 800})
    page.wait_for_function("([plot, width]) => plot._fullLayout.width !== width", arg=[plot, width])
    page.evaluate("quartoToggleColorScheme()")
    page.wait_for_function("([plot, ink]) => plot._fullLayout.font.color !== ink", arg=[plot, ink])


@pytest.mark.parametrize("post", [FIRST, SECOND])
def test_tab_reaches_every_control_with_nothing_over_its_plot(blog, visitor, post):
    page = visitor.open(blog, post, reduced_motion="reduce")
    page.evaluate("document.body.insertAdjacentHTML('beforeend', '<button data-end>End</button>')")
    wanted = page.locator(".fw-panel input:is(:checked, :not([type=radio]))").evaluate_all(
        "all => all.map(each => [each.closest('.fw-figure').dataset.figure, each.type])"
    )
    reached = []
    for _ in range(600):
        page.keyboard.press("Tab")
        if (focused := page.evaluate(FOCUSED)) == "end":
            break
        if focused:
            reached.append(focused)
            figure = page.locator(f'.fw-drawn[data-figure="{focused[0]}"]')
            figure.wait_for()
            expect(page.locator("[data-tippy-root]")).to_have_count(0)
            assert page.evaluate(COVERED) == []
            before = figure.locator(".fw-note").inner_text()
            for key in ("ArrowUp", "ArrowUp", "ArrowUp") if focused[1] != "range" else ("PageUp",):
                page.keyboard.press(key)
            assert figure.locator(".fw-note").inner_text() != before
            assert figure.locator(":checked").count() == (focused[1] == "radio")
    assert reached == wanted and len(reached) >= 7
    assert visitor.faults == []


def test_a_live_figure_gets_no_preview_and_escape_closes_the_others(blog, visitor):
    page = visitor.open(blog, FIRST, reduced_motion="reduce")
    preview = page.locator("[data-tippy-root]")
    page.locator('a[href$="#fig-calculator"].quarto-xref').hover()
    page.wait_for_timeout(400)
    assert preview.count() == 0
    for link in ('a[href$="#tbl-lottery"].quarto-xref', 'a[href$="#ref-nadeau2003"]'):
        page.locator(link).focus()
        expect(preview).to_be_visible()
        page.keyboard.press("Escape")
        expect(preview).to_have_count(0)


@pytest.mark.parametrize("version", ["", "v1/"])
def test_the_note_of_the_spectrum_follows_any_zoom(blog, visitor, version):
    page = visitor.open(blog, SECOND + version, reduced_motion="reduce")
    figure = drawn(page, "spectrum")
    plot, note = figure.locator(".fw-plot"), figure.locator(".fw-note")
    everything = figure.get_by_role("radio", name="Everything")

    def drag():
        plot.scroll_into_view_if_needed()
        box = plot.bounding_box()
        page.mouse.move(box["x"] + 200, box["y"] + 100)
        page.mouse.down()
        page.mouse.move(box["x"] + 400, box["y"] + 200, steps=4)
        page.mouse.up()
        expect(note).to_contain_text("a range of your own")
        assert figure.locator(":checked").count() == 0
        return plot.evaluate(X_RANGE)

    def shows_everything():
        expect(everything).to_be_checked()
        expect(note).to_have_text(said)
        page.wait_for_function(f"plot => String(({X_RANGE})(plot)) === '0,80'", arg=plot.element_handle())

    if not version:
        assert figure.locator(".legendtext").all_text_contents() == ["As recorded", "After the notch"]
    everything.check()
    said = note.inner_text()
    zoomed = drag()
    resize_and_change_theme(page, figure)
    assert plot.evaluate(X_RANGE) == zoomed != [0, 80] and "a range of your own" in note.inner_text()
    everything.check()
    shows_everything()
    for before in (drag, lambda: None):
        before()
        for _ in range(5):  # on a busy machine, two clicks can fall too far apart to count as double
            page.wait_for_timeout(500)  # or plotly counts the last press as a first click
            plot.dblclick()
            page.wait_for_timeout(300)
            if everything.is_checked():
                break
        shows_everything()
    assert visitor.faults == []


def test_a_tap_leaves_the_spectrum_as_it_was_chosen(blog, visitor):
    figure = drawn(visitor.open(blog, SECOND, 375, has_touch=True, reduced_motion="reduce"), "spectrum")
    figure.get_by_role("radio", name="Everything").tap()
    for _ in range(3):
        figure.locator(".fw-plot").tap()
    figure.page.wait_for_timeout(100)
    assert figure.locator(".fw-plot").evaluate(X_RANGE) == [0, 80]


def test_the_calculator_answers_for_what_was_typed_and_warns_apart(blog, visitor):
    page = visitor.open(blog, FIRST, reduced_motion="reduce")
    figure = drawn(page, "calculator")
    box, answer, warning = (
        figure.get_by_role("spinbutton"),
        *map(figure.locator, (".fw-answer", ".fw-warning")),
    )
    _, estimate, low, high = page.locator("#tbl-line tbody tr").last.locator("td").all_inner_texts()
    box.fill("4747")
    box.blur()
    assert answer.inner_text().endswith(f"{estimate}, with a 95% prediction interval of {low} to {high}.")
    assert (box.input_value(), warning.inner_text()) == ("4747", "")
    box.fill("4748")
    assert "outside the data" in warning.inner_text()
    box.fill("4000.4")
    assert answer.inner_text().startswith("Shown for 4,000, the nearest")
    box.hover()
    assert page.evaluate(COVERED) == []
    box.fill("6000")
    resize_and_change_theme(page, figure)
    assert answer.inner_text() == "" and "Outside what was computed" in warning.inner_text()
    figure.get_by_role("slider").press("ArrowRight")
    assert (box.input_value(), warning.inner_text()) == ("4001", "")


@pytest.mark.parametrize("page_name", [f"{FIRST}v1/", f"{SECOND}v2/"])
def test_the_figures_of_released_versions_draw_and_switch(blog, visitor, page_name):
    page = visitor.open(blog, page_name, reduced_motion="reduce")
    figures = drawn_figures(page)
    assert len(figures) >= 6 and all(figure.locator(".trace").count() for figure in figures)
    for figure in page.locator(".fw-figure:has(.fw-panel)").all():
        before = figure.locator(".fw-note").inner_text()
        figure.locator("input[type=range], input:checked").press("ArrowRight")
        assert figure.locator(".fw-note").inner_text() != before
    assert visitor.faults == []
