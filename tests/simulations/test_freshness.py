"""The methods page cannot show simulations that today's code would no longer give."""

import json
from pathlib import Path

import pytest

from foldwise import FoldwiseError
from foldwise.cache.memo import DiskMemo
from foldwise.cache.memory import remembering
from foldwise.evaluation import intervals
from simulations import freshness, tables

STORED = Path(__file__).parents[2] / "data" / "calibration-first-data-sets.json"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """The stored results of two settings of each table. A render compares all of them."""
    few = {name: table._replace(settings=table.settings[:2]) for name, table in tables.TABLES.items()}
    monkeypatch.setattr(tables, "TABLES", few)
    everything = json.loads(STORED.read_text("utf-8"))
    names = [freshness.name_of(name, each) for name, table in few.items() for each in table.settings]
    (tmp_path / "stored.json").write_text(json.dumps({name: everything[name] for name in names}))
    return tmp_path / "stored.json"


def test_each_setting_has_a_name_of_its_own_and_stored_results():
    names = [
        freshness.name_of(name, each) for name, table in tables.TABLES.items() for each in table.settings
    ]
    assert names == list(json.loads(STORED.read_text("utf-8")))


def test_a_changed_formula_fails_but_another_processors_rounding_does_not(stored, monkeypatch):
    monkeypatch.setattr(intervals, "LEVEL", 0.95 + 1e-10)
    assert freshness.check(stored) == 6
    monkeypatch.setattr(intervals, "LEVEL", 0.951)
    with pytest.raises(FoldwiseError, match=r"in 2 of 6 settings.*benchmarks\.calibration"):
        freshness.check(stored)


def test_a_setting_that_was_never_simulated_fails(stored):
    stored.write_text(json.dumps(dict(list(json.loads(stored.read_text()).items())[1:])))
    with pytest.raises(FoldwiseError, match="nulls: null=rows"):
        freshness.check(stored)


def test_the_data_sets_are_run_again_only_when_the_code_changes(stored, tmp_path, monkeypatch):
    runs, run_again = [], freshness._run_again
    monkeypatch.setattr(freshness, "_run_again", lambda: runs.append(1) or run_again())
    monkeypatch.setattr(freshness, "_CODE", (*freshness._CODE, tmp_path))
    for code, expected in (("a = 1", 1), ("a = 1", 1), ("a = 2", 2)):
        (tmp_path / "statistics.py").write_text(code)
        with remembering(DiskMemo(tmp_path / "fits")):
            freshness.check(stored)
        assert len(runs) == expected
