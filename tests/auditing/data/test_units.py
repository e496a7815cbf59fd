"""Units and time are found from a table's shape, with its names as no more than a hint."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditing.simulated import dataset, independent, people, real

PERSON = np.repeat(np.arange(20), 10)


@pytest.mark.parametrize("disguised", [False, True])
@pytest.mark.parametrize(
    ("name", "target", "unit", "time"),
    [
        ("datasets/ChickWeight", "weight", "Chick", "Time"),
        ("wooldridge/wagepan", "lwage", "nr", "year"),
        ("HistData/GaltonFamilies", "childHeight", "family", None),
        ("gapminder/gapminder", "lifeExp", "country", "year"),
        ("AER/Guns", "violent", "state", "year"),
        ("AER/CreditCard", "card", None, None),
    ],
)
def test_real_tables_show_their_unit_and_time_even_shuffled_and_nameless(name, target, unit, time, disguised):
    table = real(name)
    names = {each: f"c{place}" if disguised else each for place, each in enumerate(table)}
    table = table.rename(columns=names).sample(frac=1, random_state=0) if disguised else table
    data = dataset(table, target=names[target])
    assert (data.group and data.group.name, data.time and data.time.name) == (
        names.get(unit),
        names.get(time),
    )
    assert names.get(unit) not in data.features


def test_a_status_that_is_named_like_a_session_is_a_feature():
    data = dataset(real("nlme/bdf"), target="langPOST")
    assert data.group.name == "schoolNR" and "ses" in data.features


def test_a_count_of_students_is_a_feature():
    data = dataset(real("AER/CASchools"), target="math")
    assert "students" in data.features and (data.group is None or data.group.name == "county")


def test_the_outer_of_nested_units_is_held_out_and_the_inner_is_another_answer():
    data = dataset(real("mlmRev/egsingle"), target="math")
    assert (data.group.name, data.other_units[0].name, data.time.name) == ("schoolid", "childid", "year")
    assert "childid" not in data.features and "size" in data.features


def test_of_crossed_units_one_is_held_out_and_the_other_is_another_answer():
    table = independent().assign(patient_id=PERSON, user_id=np.arange(200) % 7)
    for data in dataset(table), dataset(table, group="patient_id"):
        assert (data.group.name, data.other_units[0].name) == ("patient_id", "user_id")
        assert list(data.features) == list("abcd")


def test_a_name_alone_makes_no_unit():
    counts = np.random.default_rng(0).binomial(40, 0.5, 200)
    data = dataset(independent().assign(patient_no=counts))
    assert data.group is None and "patient_no" in data.features


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10**6), rows=st.integers(60, 600), by=st.sampled_from([None, "age", "visits", "y"])
)
def test_measurements_are_no_units_however_the_file_is_sorted(seed, rows, by):
    random = np.random.default_rng(seed)
    age = random.integers(18, 18 + random.integers(10, 60), rows)
    table = pd.DataFrame({"age": age, "squared": age**2, "visits": random.poisson(age / 10)})
    table = table.assign(town=random.choice(list("abcdefghijkl"), rows), y=age / 9 + random.normal(size=rows))
    data = dataset(table.sort_values(by) if by else table)
    assert data.group is None and data.time is None and data.features.shape[1] == 4


def test_a_birth_date_is_not_the_time():
    dates = pd.date_range("2000-01-01", periods=200)
    born = np.random.default_rng(0).permutation(dates)
    assert dataset(independent().assign(birth_date=born)).time is None
    assert dataset(independent().assign(birth_date=born, visit=dates)).time.name == "visit"


def test_years_that_the_rows_do_not_follow_are_only_asked_about():
    years = 1800 + np.arange(200)
    assert dataset(independent().assign(c=years)).time.certainty == "likely"
    assert (
        dataset(independent().assign(c=np.random.default_rng(0).permutation(years))).time.certainty
        == "possible"
    )


@pytest.mark.parametrize(
    "name",
    ["subject", "Patient ID", "patientId", "participant_id", "SUBJ", "session", "customer_no", "id", "mrn"],
)
def test_a_repeated_identifier_becomes_the_group_and_no_feature(name):
    data = dataset(independent().assign(**{name: PERSON}))
    assert (data.group.name, data.group.levels, data.group.guessed) == (name, 20, True)
    assert list(data.features) == list("abcd")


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


def test_a_person_outranks_a_session_which_becomes_the_block():
    frame = independent().assign(subject=PERSON, session=np.arange(200) // 5 % 2, y=np.arange(200) // 5 % 2)
    data = dataset(frame)
    assert (data.group.name, data.block.name, data.block.levels) == ("subject", "session", 40)


def test_ids_that_count_up_again_in_each_wave_are_no_saved_index():
    assert dataset(independent().assign(id=np.arange(200) % 50)).group.levels == 50


def test_counts_of_people_are_features():
    counts = np.random.default_rng(0).geometric(0.5, 200)
    assert dataset(independent().assign(family=counts, num_child=counts + 1)).features.shape[1] == 6


def test_a_few_named_subjects_are_still_subjects():
    assert dataset(independent().assign(subject=["ash", "elm", "oak", "yew"] * 50)).group.levels == 4
    assert (
        dataset(independent().assign(subject=np.repeat(["ash", "elm"], 100))).other_units[0].name == "subject"
    )


def test_a_subject_at_the_start_of_a_file_name_becomes_the_group():
    names = [f"phon_R01_S{person:02}_take{row}.wav" for row, person in enumerate(PERSON)]
    table = independent().assign(file=names)
    data = dataset(table)
    assert (data.group.name, data.group.levels) == ("first 3 parts of file", 20)
    assert list(data.features) == list("abcd")
    assert dataset(table.assign(file=[f"scan_{row}.png" for row in range(200)])).group is None


def test_a_few_countries_that_fix_the_other_columns_are_groups():
    random, country = np.random.default_rng(0), np.repeat(np.arange(8), 6)
    table = pd.DataFrame(
        random.normal(size=(8, 3))[country] + 0.05 * random.normal(size=(48, 3)), columns=list("aby")
    )
    assert dataset(table.assign(country=np.array(list("ABCDEFGH"))[country])).group.name == "country"


def test_a_weekday_is_no_unit():
    days = pd.date_range("2020-01-01", periods=210)
    table = independent(210).assign(when=days, kind=days.day_name(), number=np.arange(210) // 7 + 0.5)
    data = dataset(table.assign(y=table["y"] + 3 * (days.day_of_week > 4)))
    assert data.group is None and data.time.name == "when" and "kind" in data.features
