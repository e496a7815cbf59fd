"""The history says what changed, and nothing else."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

from foldwise import Report
from foldwise.publishing.versions.changes import changes_between, result_changes
from foldwise.publishing.versions.passages import changed_passages
from foldwise.publishing.versions.snapshot import Snapshot


def value(number, spec=".3f"):
    report = Report()
    report.value("x", number, spec)
    return report.results


def table(frame):
    report = Report()
    report.table("t", frame)
    return report.results


def listed(old, new):
    changes = result_changes(table(old), table(new))
    return {tuple(change) for change in changes.cells}, changes.others


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.floats(1e-4, 1e9), st.sampled_from([-1, 1]))
def test_noise_is_no_change_but_a_change_that_rounding_hides_is(size, sign):
    number = sign * size
    assert not result_changes(value(number), value(number * (1 + 1e-13)))
    [change] = result_changes(value(number), value(number * (1 + 1e-6))).values
    assert change.old != change.new


def test_dust_around_zero_is_no_change_but_a_tiny_p_value_that_moves_is():
    assert not result_changes(value(0.0), value(-3e-17))
    assert result_changes(value(1e-20, ".0e"), value(1e-15, ".0e"))


SCORES = pd.DataFrame({"name": ["ann", "bob", "cat", "dan"], "score": [90, 80, 70, 60]})


def test_a_corrected_row_that_moves_in_a_sorted_table_is_one_change():
    corrected = SCORES.replace(60, 95).sort_values("score", ascending=False)
    assert listed(SCORES, corrected) == (
        {("number", "t › dan › score", "60", "95")},
        ["the order of the rows of t"],
    )


def test_a_filtered_frame_loses_rows_and_gains_no_column():
    assert listed(SCORES, SCORES[SCORES.name != "bob"]) == ({("row", "t › bob", "bob, 80", None)}, [])


def test_words_columns_and_rows_with_no_name_are_told_as_such():
    old = SCORES.assign(team=list("aabb"))
    assert listed(old, old.assign(team=list("abbb")))[0] == {("text", "t › bob › team", "a", "b")}
    assert listed(SCORES, old)[0] == {("column", "t › team", None, "a, a, b, b")}
    numbers = pd.DataFrame({"x": [0.1, 0.2, 0.3], "y": [1.5, 2.5, 3.5]})
    assert listed(numbers, numbers.iloc[::-1].replace(1.5, 9.5))[0] == {
        ("number", "t › row 3 › y", "1.5", "9.5")
    }


@pytest.mark.parametrize("identity", ["index", "name", "last name", "two columns", "number"])
@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.data())
def test_for_random_edits_to_a_table_exactly_those_edits_are_listed(identity, data):
    cell = st.integers(0, 3).map(lambda n: n + 0.5)  # few values, so that rows look alike
    old = dict(enumerate(data.draw(st.lists(st.lists(cell, min_size=2, max_size=2), min_size=2, max_size=8))))
    deleted = data.draw(st.sets(st.sampled_from(sorted(old)[1:])))
    new = {row: list(cells) for row, cells in old.items() if row not in deleted}
    edited = data.draw(st.sets(st.tuples(st.sampled_from(sorted(new)), st.integers(0, 1))))
    for row, column in edited:
        new[row][column] += 10
    inserted = range(len(old), len(old) + data.draw(st.integers(0, 3)))
    new |= {row: data.draw(st.lists(cell, min_size=2, max_size=2)) for row in inserted}
    order = data.draw(st.permutations(sorted(new)))

    def labels(row):
        if identity == "two columns":
            return {"site": f"s{row // 2}", "arm": f"a{row % 2}"}
        return {"year": 2000 + row} if identity == "number" else {"name": f"n{row}"}

    def frame(rows, order):
        made = pd.DataFrame([labels(row) | dict(zip("xy", rows[row], strict=True)) for row in order])
        if identity == "last name":
            return made[["x", "y", "name"]]
        return made.set_index("name") if identity == "index" else made

    cells, others = listed(frame(old, sorted(old)), frame(new, order))

    def row_of(name):
        parts = set(name.split(" › ")[1].split(", "))
        return next(row for row in old | new if parts <= set(map(str, labels(row).values())))

    changed = {
        (row_of(name), "xy".index(name[-1]), was, now) for kind, name, was, now in cells if kind != "row"
    }
    assert changed == {(row, column, str(old[row][column]), str(new[row][column])) for row, column in edited}
    assert {row_of(name) for kind, name, _, now in cells if kind == "row" and now is None} == deleted
    assert {row_of(name) for kind, name, was, _ in cells if kind == "row" and was is None} == set(inserted)
    kept = [row for row in order if row in old]
    assert others == ["the order of the rows of t"] * (kept != sorted(kept))


def page(html, mean):
    return Snapshot(f"<main>{html}</main>", value(mean, ".1f"), {})


def test_changed_words_are_shown_with_each_versions_values_and_no_markup():
    html = '<p>It <em>{}</em> <span data-key="x">9</span>{} in <a href="#a">Europe</a>.</p><p>Still.</p>'
    [passage] = changes_between(page(html.format("was", ""), 1), page(html.format("is", "!"), 2)).passages
    assert passage == [("same", "It"), ("old", "was 1.0"), ("new", "is 2.0!"), ("same", "in Europe.")]
    old, new = page(html, 1), page(html.replace("#a", "#b"), 1)
    assert (changes_between(old, new).passages, changes_between(old, new).others) == (
        [],
        ["links, emphasis or layout"],
    )


def test_one_word_that_changes_in_each_of_many_like_sentences_is_found_each_time():
    old, new = ("The model scores well on this split. " * 5000).replace("well", "{}").format, "poorly"
    [passage] = changed_passages([old(*["well"] * 5000)], [old(*[new] * 5000)])
    assert [run for run in passage if run[0] != "same"] == [("old", "well"), ("new", "poorly")] * 5000


def test_a_corrected_number_in_the_download_of_a_matplotlib_figure_is_a_change():
    def drawn(number):
        report, figure = Report(), Figure()
        figure.subplots().plot([1, 2])
        report.figure("f", figure, data=pd.DataFrame({"x": [number]}))
        return report.results

    assert result_changes(drawn(1.5), drawn(2.5)).others == ["the download of f"]
