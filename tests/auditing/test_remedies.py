"""Each remedy runs on the user's file as it was saved, and gives the score that it promises."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsRegressor

import foldwise
from auditing.simulated import drifting, independent, people, real

pytestmark = pytest.mark.usefixtures("little_effort")


def with_empty_patients():
    table = people()
    return table.assign(patient=table["patient"].mask(np.arange(len(table)) % 9 == 0))


def with_file_names():
    table = people()
    return table.assign(file=table.pop("patient") + [f"_take{row}.wav" for row in range(len(table))])


def with_giveaway():
    table = independent(120).assign(kind=["p", "q", None] * 40)
    return table.assign(after=2 * table["y"], c=table["c"].mask(table["c"] > 1))


TABLES = {
    "empty patients": (with_empty_patients, "y", "group-leak"),
    "file names": (with_file_names, "y", "group-leak"),
    "dates": (lambda: drifting().sample(frac=1, random_state=0), "y", "time-leak"),
    "copies": (lambda: pd.concat([independent(60, noise=2)] * 3), "y", "duplicate-rows"),
    "giveaway": (with_giveaway, "y", "target-leak"),
    "sorted": (lambda: real("datasets/iris"), "Species", "row-order"),
    "panel": (lambda: real("AER/OECDGas"), "gas", "group-leak"),
}


def saved(table, folder):
    table.to_csv(path := folder / "mine.csv", sep=";", decimal=",", index=False, date_format="%d/%m/%Y")
    return path


def promised(remedy):
    return float(re.search(r"# about (\S+)", remedy)[1])


@pytest.mark.parametrize("name", TABLES)
def test_a_remedy_gives_the_score_that_it_promises(name, tmp_path):
    make, target, code = TABLES[name]
    path = saved(make(), tmp_path)
    audit = foldwise.audit(path, target, n_jobs=1)
    assert audit[code].outcome == "problem" and "# about" in audit[code].remedy
    for remedy in {each.remedy for each in audit.findings if "# about" in each.remedy}:
        exec(f"{audit.setup}\n{remedy}", names := {"path": path})
        assert names["score"] == pytest.approx(promised(remedy), abs=0.011)


def test_the_remedy_for_time_also_reads_dates_that_are_still_text(tmp_path):
    table = drifting().sample(frac=1, random_state=0).reset_index(drop=True)
    audit = foldwise.audit(path := saved(table, tmp_path), "y", models=KNeighborsRegressor(), n_jobs=1)
    raw = pd.read_csv(path, sep=";", decimal=",")
    names = {"table": raw, "X": raw[list("abc")], "y": raw["y"], "model": KNeighborsRegressor()}
    exec(audit["time-leak"].remedy, names)
    assert all(table["day"][train].max() < table["day"][test].min() for train, test in names["cv"])


def test_the_remedy_for_no_signal_gives_a_p_value(tmp_path):
    path = saved(people(12, 4).assign(y=np.random.default_rng(1).normal(size=48)), tmp_path)
    audit = foldwise.audit(path, "y", n_jobs=1)
    assert audit["no-signal"].outcome == "problem"
    exec(f"{audit.setup}\n{audit['no-signal'].remedy}", names := {"path": path})
    assert names["p"] > 0.05
