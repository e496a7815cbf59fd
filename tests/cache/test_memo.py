"""A result is recalled exactly when the same bytes go in."""

import importlib
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from foldwise import FoldwiseError, Report
from foldwise.cache.memo import DiskMemo
from foldwise.cache.memory import remembering

STEPS = """
import functools, os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import settings

SCALE = 1


@functools.cache
def shift():
    return 10


@dataclass
class Ruler:
    unit: int = 100

    @property
    def length(self):
        return self.unit + 1000

    @staticmethod
    def twice(x):
        return 2 * x


def step(path, power=1):
    extra = int(os.environ.get("FOLDWISE_TEST_EXTRA", "0"))
    parts = [int(path.read_text()) * SCALE, shift(), Ruler.twice(Ruler().length), settings.OFFSET, extra]
    return np.sum([part**power for part in parts])


def unrelated():
    return 5
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for name, text in {"steps.py": STEPS, "settings.py": "OFFSET = 0\n", "n.txt": "7"}.items():
        Path(name).write_text(text)
    yield tmp_path
    for name in ("steps", "settings"):
        sys.modules.pop(name, None)


def cached(function, *args, between=lambda: None, **kwargs):
    """As a new render would call it: the result, and whether it was recalled."""
    memo = DiskMemo(Path(".memory"))
    if isinstance(function, str):
        for name in ("steps", "settings"):
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        function = getattr(importlib.import_module("steps"), function)
    between()
    with remembering(memo):
        return Report().cached(function, *args, **kwargs), bool(memo.reused)


def edit(name, old, new):
    assert old in Path(name).read_text()
    Path(name).write_text(Path(name).read_text().replace(old, new))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("n.txt", "7", "8"),
        ("settings.py", "0", "3"),
        ("steps.py", "SCALE = 1", "SCALE = 2"),
        ("steps.py", "return 10", "return 11"),
        ("steps.py", "= 100", "= 101"),
        ("steps.py", "+ 1000", "+ 1001"),
        ("steps.py", "2 * x", "3 * x"),
        ("steps.py", "power=1", "power=2"),
        ("steps.py", "part**power", "part*power*2"),
    ],
)
def test_a_change_to_anything_that_the_step_reaches_computes_it_again(folder, name, old, new):
    first, _ = cached("step", Path("n.txt"))
    assert cached("step", Path("n.txt")) == (first, True)
    edit(name, old, new)
    second, recalled = cached("step", Path("n.txt"))
    assert second != first
    assert not recalled


def test_other_edits_do_not_but_an_environment_variable_that_it_names_does(folder, monkeypatch):
    first, _ = cached("step", Path("n.txt"))
    edit("steps.py", "return 5", "return 6")
    edit("steps.py", "SCALE = 1", "# Moved down.\n\nSCALE = 1")
    assert cached("step", Path("n.txt")) == (first, True)
    monkeypatch.setenv("FOLDWISE_TEST_EXTRA", "4")
    assert cached("step", Path("n.txt")) == (first + 4, False)


def test_arguments_count_by_their_bytes_and_a_folder_by_its_files(folder):
    frame = pd.DataFrame({"x": [1.0, 2.0], "kind": ["a", "b"]})
    assert [cached(len, each)[1] for each in (frame, frame.copy(), frame.assign(x=[1.0, 2.5]))] == [
        False,
        True,
        False,
    ]
    assert [cached(np.mean, [1, 2], axis=axis)[1] for axis in (0, 0, None)] == [False, True, False]
    Path("parts").mkdir()
    for count in (1, 2):
        Path(f"parts/{count}.txt").write_text("x")
        assert (
            cached(lambda parts: "".join(p.read_text() for p in parts.iterdir()), Path("parts"))[0]
            == "x" * count
        )


def test_a_step_that_reads_a_file_behind_the_keys_back_is_not_remembered(folder):
    for number in (1, 2):
        Path("n.txt").write_text(f"x\n{number}\n")
        pd.read_csv("n.txt").to_parquet("n.parquet")
        Path(f"parts/{number}").mkdir(parents=True)
        assert cached(pd.read_csv, "n.txt")[0]["x"][0] == number
        assert cached(pd.read_parquet, "n.parquet")[0]["x"][0] == number
        assert cached(lambda: pd.read_parquet("n.parquet")["x"][0])[0] == number
        assert cached(lambda: len(list(Path("parts").iterdir())))[0] == number


def test_a_step_that_reports_or_imports_the_authors_code_is_not_remembered(folder):
    def imports():
        import settings

        return settings.OFFSET

    for _ in range(2):
        assert cached(imports) == (0, False)
        report = Report()
        assert cached(lambda report: report.value("a", 1), report) == (None, False)
        assert report["a"] == 1


def test_code_that_is_saved_during_a_run_is_not_kept_since_workers_may_have_run_it(folder):
    def save():
        time.sleep(0.02)
        edit("settings.py", "0", "0")

    cached("step", Path("n.txt"), between=save)
    assert not cached("step", Path("n.txt"))[1]


def test_a_damaged_entry_is_made_again_and_a_failure_is_not_kept(folder):
    cached(str, 170)
    [entry] = Path(".memory").iterdir()
    entry.write_bytes(entry.read_bytes().replace(b"170", b"999"))
    assert cached(str, 170) == ("170", False)
    with pytest.raises(FoldwiseError):
        cached(Report().__class__.value, Report(), "a", float("nan"))
    assert len(list(Path(".memory").iterdir())) == 1
