"""What an audit hands to its page, without rendering it."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from auditing.simulated import drifting, independent, people, quick_audit
from foldwise import Report
from foldwise.auditing.checks import CHECKS
from foldwise.auditing.output.page import page_of
from foldwise.auditing.telling import tell


def told(audit, tmp_path):
    tell(report := Report(tmp_path), audit)
    return report.results


@pytest.mark.parametrize(
    ("table", "code", "figure"),
    [
        (people(16, 5), "group-leak", "group_gap"),
        (drifting(120), "time-leak", "time_gap"),
        (pd.concat([independent(50, noise=2)] * 3), "duplicate-rows", "copy_gap"),
        (independent(60).assign(after=independent(60)["y"]), "target-leak", "target_gap"),
    ],
)
def test_each_leak_has_a_figure_of_its_gap_and_a_place_on_the_page(table, code, figure, tmp_path):
    audit = quick_audit(table)
    results, page = told(audit, tmp_path), page_of("2027-01-01", "row")
    assert (
        audit[code].outcome == "problem" and figure in results["figures"] and figure in CHECKS[code].captions
    )
    assert set(results["figures"]) <= set(re.findall(r"< fig (\w+) >", page))
    texts = [each["text"] for each in results["values"].values()]
    assert [text for text in texts if re.search(r"--[a-z]", text)] == [], (
        "readers have never seen our options"
    )


def test_no_patient_s_own_value_is_published(tmp_path):
    random, patient = np.random.default_rng(0), np.repeat(np.arange(12), 20)
    values = np.sort(random.uniform(20, 80, 12).round(2))
    table = pd.DataFrame(
        {"patient": patient, "a": values[patient] + random.normal(0, 9, 240), "y": values[patient]}
    )
    table.loc[0, "y"] = np.nan
    audit = quick_audit(table)
    published = json.dumps(told(audit, tmp_path))
    numbers = np.array(re.findall(r"\d+\.\d+", published), dtype=float)
    assert not np.isclose(numbers[:, None], values, atol=0.002, rtol=0).any()
    assert np.isclose(audit["row-order"].table["mean"].to_numpy()[:, None], values).any(), (
        "there was one to leak"
    )
    assert "Fewer than 5 rows" in published


def test_nine_classes_are_each_named_in_the_figure_of_the_folds(tmp_path):
    table = independent(162).assign(y=np.repeat([*"ABCDEFGH", "<b>"], 18))
    audit = quick_audit(table.assign(a=table["a"] + 2 * (np.arange(162) // 18)))
    drawn = json.dumps(told(audit, tmp_path)["figures"]["folds"], ensure_ascii=False)
    assert all(f"Class ‘{name}’" in drawn for name in [*"ABCDEFGH", "&lt;b&gt;"])


def test_a_page_about_recordings_speaks_of_windows():
    prose = re.sub(r"\{.*?\}", "", page_of("2027-01-01", "window"))
    assert "windows" in prose and not re.search(r"\brows?\b", prose, re.IGNORECASE)
