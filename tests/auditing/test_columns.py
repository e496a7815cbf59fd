"""Each column gets the right role, and unusable tables are refused with the cause."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from auditing.simulated import dataset, independent, people
from foldwise.auditing.data.prefixes import group_code
from foldwise.errors import FoldwiseError

PERSON = np.repeat(np.arange(20), 10)


def reasons(data):
    return {each.what: each.reason for each in data.left_out}


@pytest.mark.parametrize(
    "name",
    ["subject", "Patient ID", "patientId", "participant_id", "SUBJ", "session", "customer_no", "id", "mrn"],
)
def test_a_repeated_identifier_becomes_the_group_and_no_feature(name):
    data = dataset(independent().assign(**{name: PERSON}))
    assert (data.group.name, data.group.levels, data.group.guessed) == (name, 20, True)
    assert list(data.features) == list("abcd")


@pytest.mark.parametrize("name", ["patient_age", "session_length", "num_patients", "humid", "sample_weight"])
def test_a_measure_of_a_person_stays_a_feature(name):
    data = dataset(independent().assign(**{name: PERSON}))
    assert data.group is None and name in data.features


@pytest.mark.parametrize(
    "spell", [str, lambda code: int(code[2:]), lambda code: "".join(chr(49 + ord(c)) for c in code[2:])]
)
def test_an_identifier_under_any_name_is_known_by_its_values(spell):
    frame = people().sample(frac=1, random_state=0)
    assert dataset(frame.assign(who=frame.pop("patient").map(spell))).group.name == "who"


def test_quantities_and_plain_categories_are_no_groups():
    random = np.random.default_rng(0)
    age = random.integers(20, 40, 200)
    frame = (
        independent().add(age / 3, axis=0).assign(age=age, town=random.choice(list("abcdefghijklmn"), 200))
    )
    data = dataset(frame.assign(patient=random.choice(["yes", "no"], 200)))
    assert data.group is None and {"age", "town", "patient"} <= set(data.features)


@pytest.mark.parametrize("name", ["iris", "diabetes", "breast_cancer", "wine", "digits"])
def test_bundled_data_keep_every_varying_feature(name):
    frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
    data = dataset(frame, target="target")
    assert data.group is None and data.features.shape[1] == (frame.nunique() > 1).sum() - 1
    assert data.classifies == (name != "diabetes")


def test_the_group_is_found_even_when_features_are_named():
    assert dataset(people(), features=["a", "b"]).group.name == "patient"


def test_an_identifier_is_no_feature_even_when_asked_for():
    data = dataset(people(), features=["a", "patient"], no_group=True)
    assert data.group is None and list(data.features) == ["a"]


def test_a_person_outranks_a_session_which_becomes_the_block():
    frame = independent().assign(subject=PERSON, session=np.arange(200) // 5 % 2, y=np.arange(200) // 5 % 2)
    data = dataset(frame)
    assert (data.group.name, data.block.name, data.block.levels) == ("subject", "session", 40)


def test_identifiers_that_cross_are_asked_about():
    frame = independent().assign(patient_id=PERSON, user_id=np.arange(200) % 7)
    with pytest.raises(FoldwiseError, match=r"'patient_id' and 'user_id'.*--group"):
        dataset(frame)
    assert "user_id" not in dataset(frame, group="patient_id").features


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
    assert data.left_out[0] == ("2 rows", "no target in 'y'", ("row 5", "row 10"))
    assert reasons(data)["column 'unnamed column 6'"] == "a saved index"
    assert {"column 'blank'", "column 'same'", "column 'remark'"} < set(reasons(data))


def test_the_task_can_be_overridden():
    frame = independent().assign(y=np.arange(200) % 5)
    assert dataset(frame).classes == ("0", "1", "2", "3", "4")
    assert dataset(frame, task="regression").metric == "r2"


def test_a_birth_date_is_not_the_time():
    dates = pd.date_range("2000-01-01", periods=200)
    assert dataset(independent().assign(birth_date=dates)).time is None
    assert dataset(independent().assign(birth_date=dates, visit=dates)).time.name == "visit"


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
        (people(), {"features": ["y"]}, "is the target"),
        (people()[["patient", "y"]], {}, "No feature is left"),
    ],
)
def test_unusable_tables_name_the_cause(frame, options, cause):
    with pytest.raises(FoldwiseError, match=cause):
        dataset(frame, **options)


def test_ids_that_count_up_again_in_each_wave_are_no_saved_index():
    assert dataset(independent().assign(id=np.arange(200) % 50)).group.levels == 50


def test_a_block_does_not_stop_the_search_for_the_subject():
    data = dataset(independent().assign(subject=PERSON, run=np.arange(200) % 2), block="run")
    assert (data.group.name, data.block.levels) == ("subject", 40)


def test_counts_of_people_are_features():
    counts = np.random.default_rng(0).geometric(0.5, 200)
    assert dataset(independent().assign(family=counts, num_child=counts + 1)).features.shape[1] == 6


def test_a_few_named_subjects_are_still_subjects():
    assert dataset(independent().assign(subject=["ash", "elm", "oak", "yew"] * 50)).group.levels == 4
    with pytest.raises(FoldwiseError, match="'subject' has too few groups"):
        dataset(independent().assign(subject=["ash", "elm"] * 100))


def test_a_subject_at_the_start_of_a_file_name_becomes_the_group():
    names = [f"phon_R01_S{person:02}_take{row}.wav" for row, person in enumerate(PERSON)]
    table = independent().assign(file=names)
    data = dataset(table)
    assert (data.group.name, data.group.levels) == ("first 3 parts of file", 20)
    assert list(data.features) == list("abcd")
    assert eval(group_code(data.group.name), {"table": table}).nunique() == 20
    assert dataset(table.assign(file=[f"scan_{row}.png" for row in range(200)])).group is None


def test_a_year_is_the_time_only_where_the_rows_follow_it():
    years = 1800 + np.arange(200)
    assert dataset(independent().assign(year=years)).time.name == "year"
    assert dataset(independent().assign(year=np.random.default_rng(0).permutation(years))).time is None


def test_a_code_for_missing_in_the_target_is_pointed_out():
    table = independent().assign(y=np.random.default_rng(0).normal(size=200))
    assert dataset(table).notes == []
    table.loc[:2, "y"] = -999
    assert "extreme in 3 of 200 rows" in dataset(table).notes[0]


def test_a_few_countries_that_fix_the_other_columns_are_groups():
    random, country = np.random.default_rng(0), np.repeat(np.arange(8), 6)
    table = pd.DataFrame(
        random.normal(size=(8, 3))[country] + 0.05 * random.normal(size=(48, 3)), columns=list("aby")
    )
    assert dataset(table.assign(country=np.array(list("ABCDEFGH"))[country])).group.name == "country"
