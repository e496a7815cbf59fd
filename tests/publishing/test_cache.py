"""What changed is recomputed, and nothing else."""

import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pandas as pd
import pytest

STUDY = "analysis/heights.py"


def test_a_hit_runs_nothing_and_imports_no_numerical_library(site):
    site.computed()
    site.append("posts/heights/index.qmd", "\nMore prose.")
    site.write("data/unrelated.csv", "a\n1\n")
    output = site.run(sys.executable, "-X", "importtime", "-m", "foldwise", "compute")
    assert "running" not in output
    assert "foldwise.publishing.report.studies" in output
    assert not any(f" {library}\n" in output for library in ("numpy", "sklearn", "mne", "pandas"))


@pytest.mark.parametrize(
    ("file", "old", "new", "mean"),
    [
        ("data/heights.txt", "160", "190", "180.0"),
        ("analysis/arithmetic.py", "+ 0", "+ 1", "171.0"),
        (STUDY, ".1f", ".2f", "170.00"),
    ],
)
def test_one_changed_byte_is_seen_even_with_the_same_size_and_time(site, file, old, new, mean):
    assert site.computed()["mean"] == "170.0"
    before = (site.root / file).stat()
    site.replace(file, old, new)
    os.utime(site.root / file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert f"{file} changed" in site.foldwise("compute")
    assert site.computed()["mean"] == mean


def test_a_new_library_version_reruns_the_study(site, monkeypatch, tmp_path):
    # The user's own site-packages is a library folder that a test can make.
    folder = tmp_path / "libraries"
    (folder / "ruler-1.0.dist-info").mkdir(parents=True)
    (folder / "ruler.py").write_text("")
    (folder / "ruler-1.0.dist-info/top_level.txt").write_text("ruler")
    metadata = folder / "ruler-1.0.dist-info/METADATA"
    metadata.write_text("Name: ruler\nVersion: 1.0\n")
    monkeypatch.setenv("PYTHONPATH", str(folder))
    site.replace(STUDY, "import arithmetic", "import arithmetic, ruler")
    site.computed()
    metadata.write_text("Name: ruler\nVersion: 1.1\n")
    assert "ruler went from 1.0 to 1.1" in site.foldwise("compute")


def test_a_new_file_in_a_folder_that_the_study_lists_is_seen(site):
    site.append(STUDY, '    report.value("files", len(list(Path("data").glob("*.txt"))))')
    assert site.computed()["files"] == "1"
    site.write("data/more.txt", "1")
    assert site.computed()["files"] == "2"


def test_a_file_read_outside_python_is_seen(site):
    site.write("data/extra.csv", "x\n1\n")
    site.append(
        STUDY, '    from pyarrow import csv\n    report.value("rows", len(csv.read_csv("data/extra.csv")))'
    )
    assert site.computed()["rows"] == "1"
    site.append("data/extra.csv", "2")
    assert site.computed()["rows"] == "2"


def test_damaged_cache_entries_are_made_again(site):
    site.computed()
    for entry in (site.root / ".foldwise").rglob("*.json"):
        entry.write_bytes(entry.read_bytes().replace(b"170.0", b"999.0"))
    assert site.computed()["mean"] == "170.0"


def start_and_wait_for_the_study(site, then=""):
    """Starts `foldwise compute` on a study that reads its data, then waits while .hold exists."""
    site.replace(STUDY, "import arithmetic", "import os, time, arithmetic")
    site.append(
        STUDY,
        '    os.makedirs(".reached", exist_ok=True)\n    while os.path.exists(".hold"): time.sleep(0.02)',
    )
    site.append(STUDY, then)
    (site.root / ".hold").mkdir()
    process = subprocess.Popen(["foldwise", "compute"], cwd=site.root, stderr=subprocess.PIPE, text=True)
    while not (site.root / ".reached").exists():
        assert process.poll() is None
        time.sleep(0.02)
    return process


def test_data_edited_during_a_run_is_not_taken_for_what_was_read(site):
    process = start_and_wait_for_the_study(site)
    site.write("data/heights.txt", "200 200 200")
    (site.root / ".hold").rmdir()
    process.communicate()
    assert site.computed()["mean"] == "200.0"


def test_a_killed_run_leaves_nothing_that_is_trusted(site):
    process = start_and_wait_for_the_study(site)
    process.kill()
    (site.root / ".hold").rmdir()
    process.communicate()
    assert "no stored results" in site.foldwise("compute")


def test_two_renders_at_once_run_the_study_once(site):
    first = start_and_wait_for_the_study(site)
    second = subprocess.Popen(["foldwise", "compute"], cwd=site.root, stderr=subprocess.PIPE, text=True)
    time.sleep(0.5)
    (site.root / ".hold").rmdir()
    output = first.communicate()[1] + second.communicate()[1]
    assert (first.returncode, second.returncode, output.count("running")) == (0, 0, 1)


def test_fits_are_reused_until_the_authors_own_model_changes(site):
    site.write("analysis/offsets.py", "OFFSET = 0\n")
    site.write(
        "analysis/models.py",
        """
        import numpy as np
        from sklearn.base import BaseEstimator, RegressorMixin

        import offsets

        class Guess(RegressorMixin, BaseEstimator):
            def fit(self, X, y):
                return self

            def predict(self, X):
                return np.full(len(X), offsets.OFFSET)
        """,
    )
    site.append(
        STUDY,
        """    from sklearn.linear_model import Ridge
    from foldwise import cross_predict
    from models import Guess
    X = [[height] for height in heights]
    report.value("ridge", cross_predict(Ridge(), X, heights, 3).pooled("mae"))
    report.value("own", cross_predict(Guess(), X, heights, 3).pooled("mae"))""",
    )
    assert "2 model runs computed, 0 reused" in site.foldwise("compute")
    site.replace(STUDY, ".1f", ".2f")
    assert "0 model runs computed, 2 reused" in site.foldwise("compute")
    site.write("analysis/offsets.py", "OFFSET = 9\n")
    assert "1 model runs computed, 1 reused" in site.foldwise("compute")
    assert site.computed()["own"] == "161"


def test_a_fit_that_reads_a_file_is_not_reused_after_the_file_changes(site):
    site.write("data/prior.txt", "0")
    site.write(
        "analysis/models.py",
        """
        from pathlib import Path
        from sklearn.dummy import DummyRegressor

        class Prior(DummyRegressor):
            def fit(self, X, y):
                return super().fit(X, 0 * y + float(Path("data/prior.txt").read_text()))
        """,
    )
    site.append(
        STUDY,
        """    from foldwise import cross_predict
    from models import Prior
    report.value("error", cross_predict(Prior(), [[0]] * 3, heights, 3).pooled("mae"))""",
    )
    assert site.computed()["error"] == "170"
    site.write("data/prior.txt", "9")
    assert site.computed()["error"] == "161"


@pytest.mark.parametrize(
    ("path", "folder"), [('"data/parts"', "data/parts"), ('f"../runs/{1}.parquet"', "../runs")]
)
def test_parquet_that_pandas_reads_natively_is_seen(site, path, folder):
    file = site.root / folder / "1.parquet"
    file.parent.mkdir()
    site.append(STUDY, f'    import pandas\n    report.value("x", pandas.read_parquet({path})["x"].sum())')
    for value in (1, 2):
        pd.DataFrame({"x": [value]}).to_parquet(file)
        assert site.computed()["x"] == str(value)
    assert "running" not in site.foldwise("compute")


def test_a_file_that_the_study_looks_for_is_seen_when_it_appears(site):
    site.append(STUDY, '    report.value("extra", (Path("data") / "extra.txt").exists())')
    assert site.computed()["extra"] == "no"
    site.write("data/extra.txt", "")
    assert site.computed()["extra"] == "yes"


@pytest.mark.parametrize(
    ("looks", "file"),
    [
        ('Path(f"data/w{2024}.csv").exists()', "data/w2024.csv"),
        ('__import__("os").path.isfile("../" + "w.dat")', "../w.dat"),
        ('any(Path("new").glob("*.csv"))', "new/one.csv"),
    ],
)
def test_a_path_that_is_put_together_is_seen_when_it_comes_and_goes(site, looks, file):
    site.append(STUDY, f'    report.value("extra", {looks})')
    assert site.computed()["extra"] == "no"
    site.write(file, "")
    assert site.computed()["extra"] == "yes"
    assert "running" not in site.foldwise("compute")
    (site.root / file).unlink()
    assert site.computed()["extra"] == "no"


def test_a_study_that_keeps_a_file_of_its_own_does_not_run_twice(site):
    site.append(STUDY, '    if not Path("data/kept.txt").exists(): Path("data/kept.txt").write_text("1")')
    site.computed()
    assert "running" not in site.foldwise("compute")


@pytest.mark.parametrize("connect", ['"data/rows.db"', '"file:data/rows.db?mode=ro", uri=True'])
def test_rows_that_are_still_in_a_databases_log_are_seen(site, connect):
    query = f'sqlite3.connect({connect}).execute("select sum(x) from t").fetchone()[0]'
    site.append(STUDY, f'    import sqlite3\n    report.value("sum", {query})')
    with closing(sqlite3.connect(site.root / "data/rows.db")) as writer:
        writer.executescript("pragma journal_mode=wal; create table t(x); insert into t values (1);")
        assert site.computed()["sum"] == "1"
        assert "running" not in site.foldwise("compute")
        writer.executescript("insert into t values (50);")
        assert site.computed()["sum"] == "51"


def test_what_the_authors_workers_read_and_import_is_seen(site):
    site.write("analysis/scales/metric.py", "from .base import FACTOR\n")
    site.write("analysis/scales/base.py", "FACTOR = 1\n")
    site.write("parts/s1.dat", "1")
    site.append(
        STUDY,
        """    from joblib import Parallel, delayed
    def load(i):
        from scales import metric
        return metric.FACTOR * int(Path(f"parts/s{i}.dat").read_text())
    report.value("sum", sum(Parallel(n_jobs=2)(delayed(load)(i) for i in (1, 1))))""",
    )
    assert site.computed()["sum"] == "2"
    site.write("analysis/unrelated.py", "")
    assert "running" not in site.foldwise("compute")
    site.write("parts/s1.dat", "5")
    assert site.computed()["sum"] == "10"
    site.write("analysis/scales/base.py", "FACTOR = 3\n")
    assert site.computed()["sum"] == "30"


def test_a_model_that_is_saved_during_a_run_does_not_get_the_old_codes_fits(site):
    site.write(
        "analysis/models.py",
        """
        from sklearn.dummy import DummyRegressor

        class Guess(DummyRegressor):
            def predict(self, X):
                return [100] * len(X)
        """,
    )
    site.replace(STUDY, "from pathlib", "from models import Guess\nfrom pathlib")
    fit = 'report.value("error", cross_predict(Guess(), [[0]] * 3, heights, 3).pooled("mae"))'
    process = start_and_wait_for_the_study(site, then=f"    from foldwise import cross_predict\n    {fit}")
    site.replace("analysis/models.py", "100", "500")
    (site.root / ".hold").rmdir()
    process.communicate()
    assert site.computed()["error"] == "330"
