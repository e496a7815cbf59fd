"""The command as it is typed: JSON, exit codes, own models, and bad input."""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from auditing.simulated import independent
from foldwise.auditing.command import add_arguments
from foldwise.cli import main

MODELS = """
from sklearn.linear_model import LinearRegression

def line():
    print("making a line")
    return LinearRegression()

class Stopped(LinearRegression):
    def fit(self, X, y):
        raise KeyboardInterrupt

class Broken(LinearRegression):
    def fit(self, X, y):
        raise RuntimeError("no")
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delitem(sys.modules, "my_models", raising=False)
    monkeypatch.setattr("foldwise.auditing.keeping.user_cache_path", lambda name: tmp_path / "cache")
    independent(60).sort_values("y").to_csv("sorted.csv", sep=";", decimal=",")
    independent(30)[["a", "b", "y"]].to_csv("fewer.csv", index=False)
    independent(30).drop(columns="y").to_csv("blind.csv", index=False)
    independent(60).assign(y=lambda rows: rows["y"] > 0).to_csv("classes.csv", index=False)
    Path("my_models.py").write_text(MODELS)
    Path("empty.csv").touch()
    return tmp_path


def audit(*arguments):
    return main(["audit", *arguments, "--jobs", "1"])


def kept_fits():
    return list(Path("cache").glob("audits/*/*"))


def test_json_with_own_models_writes_no_post_and_can_fail(capsys):
    models = ["--model", "my_models:line", "--model", "sklearn.neighbors:KNeighborsRegressor"]
    assert audit("sorted.csv", "--target", "Y", *models, "--json", "--site", "site", "--fail-on-problem") == 1
    printed = json.loads(capsys.readouterr().out)
    assert (printed["format"], printed["task"], printed["rows"], printed["metric"]) == (
        1,
        "regression",
        60,
        "r2",
    )
    assert list(printed["models"]) == ["baseline", "line", "KNeighborsRegressor"]
    order = next(finding for finding in printed["findings"] if finding["code"] == "row-order")
    assert order["outcome"] == "problem" and order["interval"][0] < order["size"] < order["interval"][1]
    assert not Path("site").exists() and not kept_fits()


def test_known_problems_can_be_let_pass(capsys):
    ignoring = ["--fail-on-problem", "--ignore", "row-order"]
    assert audit("sorted.csv", "--target", "y", "--model", "my_models.py:line", *ignoring) == 0
    assert "PROBLEM row-order" in capsys.readouterr().out


def test_a_stopped_audit_keeps_its_finished_fits():
    assert audit("sorted.csv", "--target", "y", "--model", "my_models:Stopped") == 130
    assert kept_fits()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("sorted.csv", "--target"),
        ("sorted.csv --target yy", "Did you mean 'y'"),
        ("sorted.csv --target y --exclude aa", "Did you mean 'a'"),
        ("absent.csv --target y", "no file or folder"),
        ("empty.csv --target y", "is empty"),
        ("sorted.csv --target y --window 2", "does not apply to a table"),
        ("sorted.csv --target y --model my_models", "module:name"),
        ("sorted.csv --target y --model my_models:lien", "Did you mean 'line'"),
        ("sorted.csv --target y --model no_such_module:line", "Importing 'no_such_module' failed"),
        ("sorted.csv --target y --model my_models:Broken", "Broken failed: RuntimeError: no"),
        ("sorted.csv --target y --model sklearn.svm:SVC", "too few rows.*--task regression|classifiers"),
        ("sorted.csv --target y --ignore row-ordre", "Did you mean 'row-order'"),
        ("sorted.csv --target y --slug A_B", "cannot name a post"),
        ("sorted.csv --target y --test fewer.csv", "fewer.csv lacks 'c' and 'd'"),
        ("sorted.csv --target y --test blind.csv", "blind.csv has no column 'y'"),
        ("sorted.csv --target y --test sorted.csv --fold a", "cannot be combined"),
        ("classes.csv --target y --predictions a", "between 0 and 1, but 'a' runs from -"),
        ("classes.csv --target y --predictions a,b,c", "2 columns of probabilities"),
        ("classes.csv --target y --threshold 30", "between 0 and 1"),
        ("classes.csv --target y --positive Ture", "Did you mean 'True'"),
        ("classes.csv --target y --metric roc_aux", "Did you mean 'roc_auc'"),
        ("sorted.csv --target y --threshold 0.3", "needs two classes"),
        ("sorted.csv --target y --report audit.txt", "must end in .html, .pdf or .docx"),
        (". --pattern {subject}_{label}.edf --window 2", "matches nothing"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(capsys, arguments, cause):
    assert audit(*arguments.split(), "--site", "site") == 2
    printed = capsys.readouterr()
    assert re.search(cause, printed.err) and not printed.out
    assert not Path("site").exists() and not kept_fits()


def test_help_loads_no_numerical_library():
    code = "import sys, foldwise.cli as cli; cli.parser(); print({'numpy', 'jinja2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_every_option_is_documented():
    add_arguments(parser := argparse.ArgumentParser(add_help=False))
    manual = "".join(page.read_text(encoding="utf-8") for page in Path(__file__).parents[2].glob("docs/*.md"))
    assert [
        flag for flag in re.findall(r"--[a-z-]+", parser.format_usage()) if f"`{flag}" not in manual
    ] == []
