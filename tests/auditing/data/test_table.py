"""Each column gets the right role, and unusable tables are refused with the cause."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import datasets

from auditing.simulated import dataset, independent, people
from foldwise.errors import FoldwiseError

PERSON = np.repeat(np.arange(20), 10)


def reasons(data):
    return {each.what: each.reason for each in data.left_out}


@pytest.mark.parametrize("name", ["iris", "diabetes", "breast_cancer", "wine", "digits"])
def test_bundled_data_keep_every_varying_feature(name):
    frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
    data = dataset(frame, target="target")
    assert data.group is None and data.features.shape[1] == (frame.nunique() > 1).sum() - 1
    assert data.classifies == (name != "diabetes")


def test_the_group_is_found_even_when_features_are_named():
    assert dataset(people(), features=["a", "b"]).group.name == "patient"


def test_everything_left_out_has_a_reason():
    frame = independent().assign(
        **{
            "Unnamed: 0": range(200),
            "blank": np.nan,
            "same": 3,
            "remark": [f"note {n // 2 or n}" for n in range(200)],
        }
    )
    frame.loc[[4, 9], "y"] = np.nan
    data = dataset(frame.assign(remark=[f"seen {n} times" for n in range(200)]))
    assert data.rows == 198 and list(data.features) == list("abcd")
    assert data.left_out[0][:3] == ("2 rows", "no target in 'y'", ("row 5", "row 10"))
    assert data.left_out[0].published == "fewer than 5 rows"
    assert reasons(data)["column 'unnamed column 6'"] == "it only tells the rows apart"
    assert {"column 'blank'", "column 'same'", "column 'remark'"} < set(reasons(data))


def test_the_task_can_be_overridden():
    frame = independent().assign(y=np.arange(200) % 5)
    assert dataset(frame).classes == ("0", "1", "2", "3", "4")
    assert dataset(frame, task="regression").metric == "r2"


@pytest.mark.parametrize(
    ("frame", "options", "cause"),
    [
        (independent(), {"target": "yy"}, "Did you mean 'y'"),
        (independent().assign(y=1), {}, "same value in every row"),
        (independent(12), {}, "too few rows: 12"),
        (independent().assign(y=["a", "b"] * 99 + ["c", "c"]), {}, "class 'c'.*too few rows: 2"),
        (people(2, 20), {"group": "patient"}, "too few groups"),
        (people(4), {}, "class 'ill'.*too few groups"),
        (independent().assign(y=[f"c{n}" for n in range(200)]), {}, "limit is 100"),
        (people(), {"task": "regression"}, "holds text"),
        (people(), {"time": "patient"}, "needs dates or numbers"),
        (people(), {"features": ["a"], "exclude": ["a"]}, "both excluded and asked for"),
        (people(), {"features": ["y"]}, "is the target"),
        (people()[["patient", "y"]], {"group": "patient"}, "No feature is left"),
    ],
)
def test_unusable_tables_name_the_cause(frame, options, cause):
    with pytest.raises(FoldwiseError, match=cause):
        dataset(frame, **options)


def test_a_block_does_not_stop_the_search_for_the_subject():
    data = dataset(independent().assign(subject=PERSON, run=np.arange(200) % 2), block="run")
    assert (data.group.name, data.block.levels) == ("subject", 40)


def test_a_code_for_missing_in_the_target_is_pointed_out():
    table = independent().assign(y=np.random.default_rng(0).normal(size=200))
    assert dataset(table).notes == []
    table.loc[:2, "y"] = -999
    assert "extreme in fewer than 5 rows" in dataset(table).notes[0]


def test_what_the_user_asks_for_is_a_feature_and_what_they_exclude_is_not():
    data = dataset(people(), features=["a", "patient"], no_group=True)
    assert data.group is None and list(data.features) == ["a", "patient"]
    data = dataset(people(), exclude=["A", "patient"])
    assert list(data.features) == list("bcde") and data.group.name == "patient"
    assert reasons(data)["column 'a'"] == "it was excluded"


def test_a_guessed_group_with_empty_cells_loses_no_row():
    table = people()
    table.loc[table.sample(frac=0.4, random_state=0).index, "patient"] = None
    data = dataset(table)
    assert data.rows == len(table) and data.group.levels == 24 + table["patient"].isna().sum()
    assert "empty in 77 rows" in data.notes[0]


def test_classes_that_differ_in_case_are_kept_apart_or_said_to_be_merged():
    data = dataset(independent().assign(y=list("aAbB") * 50))
    assert len(data.classes) == 4 or any("differ only in" in note for note in data.private_notes)


ODD_COLUMNS = {
    "empty": lambda random, n: np.full(n, np.nan),
    "almost empty": lambda random, n: np.where(np.arange(n) < 2, 3.0, np.nan),
    "id": lambda random, n: random.integers(0, random.integers(1, n), n) + 2**60,
    "year": lambda random, n: np.sort(random.integers(1990, 1990 + random.integers(1, 9), n)),
    "date": lambda random, n: np.datetime64("1500-01-01") + random.integers(0, random.integers(1, 999), n),
    "patient": lambda random, n: np.where(random.random(n) < random.random(), None, np.arange(n) // 3),
    "file": lambda random, n: [f"a{row // 4}_{row}" for row in range(n)],
    "flag": lambda random, n: random.random(n) < 0.5,
    "time": lambda random, n: np.arange(n) % random.integers(1, 9),
}


@pytest.mark.filterwarnings("error")
@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10**6), rows=st.integers(20, 90), names=st.sets(st.sampled_from(list(ODD_COLUMNS)))
)
def test_odd_columns_lose_no_row_and_each_is_used_or_accounted_for(seed, rows, names):
    random = np.random.default_rng(seed)
    table = independent(rows).assign(**{name: ODD_COLUMNS[name](random, rows) for name in sorted(names)})
    data = dataset(table)
    assert data.rows == rows
    assert all((name in data.features) != (f"column '{name}'" in reasons(data)) for name in names)
