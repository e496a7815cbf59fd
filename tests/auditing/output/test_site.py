"""`--site` with the real Quarto: a post that is private, inert, editable and versioned."""

import html
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

from auditing.simulated import drifting, people
from foldwise.auditing.output.site import place_for, publish
from foldwise.errors import FoldwiseError
from foldwise.publishing import quarto

pytestmark = pytest.mark.xdist_group("clinic")
TARGET = 'y "<img src=x onerror=alert(1)>" {{< env AUDIT_SECRET >}} *7*'
GROUP = "patient ``` {{< env AUDIT_SECRET >}}</script>'\\"
LABELS = {"ill": "=1+1 <b>ill</b> %{x}", "well": "{{< env AUDIT_SECRET >}}"}
SOURCE = 'ZQ7 it\'s "mine".csv' if os.name == "posix" else "ZQ7 it's mine.csv"


def foldwise(folder, *arguments):
    command = [sys.executable, "-c", "import sys, foldwise.cli as cli; sys.exit(cli.main())", *arguments]
    environment = os.environ | {"AUDIT_SECRET": "hunter2", "XDG_CACHE_HOME": str(folder / "cache")}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    try:
        quarto.find_quarto()
    except FoldwiseError:
        pytest.skip("Quarto is not installed")
    folder = tmp_path_factory.mktemp("clinic")
    table = people(16, 5).sort_values("y", kind="stable").replace(LABELS).assign(**{"<i>_same_": 1})
    table.rename(columns={"y": TARGET, "patient": GROUP}).to_csv(folder / SOURCE, index=False)
    (folder / "near.py").write_text("from sklearn.neighbors import KNeighborsClassifier as near\n")
    command = ["audit", SOURCE, "--target", TARGET, "--group", GROUP, "--model", "near:near", "--jobs", "1"]
    command += ["--site", "site", "--slug", "mine"]
    done = foldwise(folder, *command)
    assert done.returncode == 0, done.stderr
    return folder, table, command


def published(folder):
    files = (path for path in (folder / "site" / "_site").rglob("*") if "site_libs" not in path.parts)
    return {
        path: path.read_text(errors="replace")
        for path in files
        if path.is_file() and "plotly" not in path.name
    }


def results(folder, version=""):
    return json.loads((folder / "site/_site/posts/mine" / version / "results.json").read_bytes())


def assert_private(folder, table):
    secrets = ["ZQ7", "hunter2", folder.name, *(f"{value:.12f}"[:-6] for value in table["a"])]
    assert [
        (path.name, each) for path, text in published(folder).items() for each in secrets if each in text
    ] == []


def test_the_site_holds_no_row_no_identifier_and_no_secret(clinic):
    folder, table, _ = clinic
    assert_private(folder, table)
    assert results(folder)["claims"]["group_leak.problem"]
    assert results(folder)["values"]["group_leak.gap"] > 0.2


def test_names_stay_text(clinic):
    files = published(clinic[0])
    page = files[clinic[0] / "site/_site/posts/mine/index.html"]
    assert TARGET in html.unescape(re.sub(r"<[^>]+>", "", page))
    for path, text in files.items():
        if path.suffix == ".html":
            assert not re.search("<img src=x|<b>ill|<i>_same_", re.sub(r'"[^"]*"', "", text)), path
    assert LABELS["ill"] in html.unescape(re.sub(r"<[^>]+>", "", page))


def test_edits_survive_and_the_post_is_recomputed_and_versioned(clinic):
    folder, table, command = clinic
    site, page = folder / "site", folder / "site/posts/mine/index.qmd"
    page.write_text(edited := page.read_text(encoding="utf-8") + "\nA remark of my own.\n", encoding="utf-8")
    assert (done := foldwise(site, "release", "mine", "-m", "First")).returncode == 0, done.stderr
    table.iloc[1:].rename(columns={"y": TARGET, "patient": GROUP}).to_csv(folder / SOURCE, index=False)

    done = foldwise(folder, *command)
    assert done.returncode == 0 and "since you edited" in done.stdout, done.stderr
    assert page.read_text(encoding="utf-8") == edited
    assert (results(folder, "v1")["values"]["honest.rows"], results(folder)["values"]["honest.rows"]) == (
        80,
        79,
    )
    assert_private(folder, table)


@pytest.mark.parametrize(
    ("source", "options", "is_another"),
    [
        ("a.xlsx", {"target": "身高", "group": "ward"}, False),
        ("b.xlsx", {"target": "身高"}, True),
        ("a.xlsx", {"target": "身高", "sheet": "Second"}, True),
        ("a.xlsx", {"target": "体重"}, True),
    ],
)
def test_another_audit_never_replaces_a_post(clinic, tmp_path, monkeypatch, source, options, is_another):
    monkeypatch.setattr(quarto, "render", lambda *_, **__: None)
    first = place_for(tmp_path / "site", tmp_path / "a.xlsx", {"target": "身高"}, None)
    publish(first, "row", tmp_path / "a.xlsx", {"target": "身高"}, None)
    assert (place_for(first.root, tmp_path / source, options, None) != first) == is_another
    with pytest.raises(FoldwiseError, match="another --slug") if is_another else nullcontext():
        place_for(first.root, tmp_path / source, options, first.slug)


def test_a_page_of_the_first_release_gets_one_step_after_which_it_follows_new_data(clinic):
    folder = clinic[0]
    site, page = folder / "site", folder / "site/posts/mine/index.qmd"
    shutil.copyfile(Path(__file__).with_name("page-0.1.txt"), page)
    done = foldwise(site, "compute")
    step = re.search(r"run `foldwise (.*?)`", done.stderr)
    assert done.returncode and step, done.stderr
    assert foldwise(site, *step[1].split()).returncode == 0
    assert [path.read_bytes() for path in page.parent.glob("*before*")] == [
        Path(__file__).with_name("page-0.1.txt").read_bytes()
    ]

    # The groups no longer leak, and a time now does.
    changed = drifting(320).assign(y=np.arange(320) // 20 % 2, patient=np.arange(320) % 16)
    changed.rename(columns={"y": TARGET, "patient": GROUP}).to_csv(folder / SOURCE, index=False)
    before = published(folder)[site / "_site/posts/mine/index.html"]
    quarto.render(site)
    after = published(folder)[site / "_site/posts/mine/index.html"]
    assert "flatters the model" in before and "flatters the model" not in after
    assert 'id="time-leak"' not in before and 'id="time-leak"' in after
    assert "forward_folds" not in before and "forward_folds" in after
