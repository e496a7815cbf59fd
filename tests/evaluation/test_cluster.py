"""On a real Dask cluster on loopback, whose workers cannot import the site's own modules."""

import importlib
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

import numpy as np
import psutil
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import GaussianNB

from foldwise import FoldwiseError, compare_models, cross_predict, permutation_test, split_lottery
from foldwise.evaluation.cluster import on_cluster

distributed = pytest.importorskip("distributed")
X, y = load_breast_cancer(return_X_y=True)

SITE_MODELS = '''
import os, pathlib, time, uuid
from sklearn.naive_bayes import GaussianNB

class Logged(GaussianNB):
    """Leaves a file named for its process at each fit, and is slow while the folder "slow" is there."""

    def __init__(self, folder, *, priors=None, var_smoothing=1e-9):
        super().__init__(priors=priors, var_smoothing=var_smoothing)
        self.folder = folder

    def fit(self, X, y):
        pathlib.Path(self.folder, f"{os.getpid()}.{uuid.uuid4().hex}.fit").touch()
        time.sleep(0.15 * pathlib.Path(self.folder).with_name("slow").exists())
        return super().fit(X, y)
'''
TWO_STEPS = """
import signal
import sys
from pathlib import Path
from sklearn.datasets import load_iris
from foldwise import split_lottery
from foldwise.evaluation.cluster import on_cluster
from foldwise.cache.memory import remembering
from foldwise.cache.memo import DiskMemo
from site_models import Logged

# A shell's background job, as these tests may be, starts with Ctrl-C ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
with on_cluster(sys.argv[1] or None), remembering(DiskMemo(Path("memo"))):
    for folder, splits in (("first", 2), ("second", 300)):
        model = Logged(str(Path(folder).resolve()))
        print(split_lottery(model, *load_iris(return_X_y=True), splits, n_jobs=2).median)
"""


def start_cluster(n_workers):
    return distributed.LocalCluster(
        n_workers=n_workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )  # fmt: skip


@pytest.fixture(scope="module")
def cluster():
    with start_cluster(2) as started:
        yield started


@pytest.fixture
def site(cluster, tmp_path, monkeypatch):
    (tmp_path / "site_models.py").write_text(SITE_MODELS)
    for folder in ("first", "second"):
        (tmp_path / folder).mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("site_models")
    del sys.modules["site_models"]


def fitted_in(folder):
    return [int(path.name.partition(".")[0]) for path in folder.glob("*.fit")]


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("The awaited state never came.")


def test_results_equal_the_local_ones(cluster):
    def results():
        comparison = compare_models({"bayes": GaussianNB(), "ridge": RidgeClassifier()}, X, y, cv=5)
        return [
            *comparison.scores.values(),
            split_lottery(GaussianNB(), X, y, 30).scores,
            permutation_test(GaussianNB(), X, y, groups=np.arange(len(y)) % 9, n_permutations=19).null_scores,
        ]

    with on_cluster(cluster.scheduler_address):
        remote = results()
    for there, here in zip(remote, results(), strict=True):
        np.testing.assert_array_equal(there, here)


def test_the_data_is_sent_once_for_all_models(cluster):
    wide = np.tile(X, 10)
    with on_cluster(cluster.scheduler_address):
        compare_models({"bayes": GaussianNB(), "ridge": RidgeClassifier()}, wide, y, cv=5)
        held = sum(task.nbytes for task in list(cluster.scheduler.tasks.values()))
    assert wide.nbytes < held < 1.2 * wide.nbytes


def test_a_sites_own_model_runs_on_workers_and_survives_the_death_of_one(cluster, site, tmp_path):
    (tmp_path / "slow").mkdir()
    log = tmp_path / "first"
    with on_cluster(cluster.scheduler_address), ThreadPoolExecutor(1) as background:
        running = background.submit(copy_context().run, split_lottery, site.Logged(str(log)), X, y, 30)
        wait_until(lambda: len(fitted_in(log)) >= 4)
        victim = fitted_in(log)[0]
        assert victim in [worker.pid for worker in cluster.workers.values()]
        psutil.Process(victim).kill()
        assert not running.done()
        scores = running.result().scores
    assert os.getpid() not in fitted_in(log)
    np.testing.assert_array_equal(scores, split_lottery(GaussianNB(), X, y, 30).scores)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("where", ["local", "cluster"])
def test_an_interrupt_stops_the_workers_and_finished_steps_are_reused(cluster, site, tmp_path, where):
    (tmp_path / "steps.py").write_text(TWO_STEPS)
    (tmp_path / "slow").mkdir()
    command = [sys.executable, "steps.py", cluster.scheduler_address if where == "cluster" else ""]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as run:
        wait_until(lambda: set(fitted_in(tmp_path / "second")) - {run.pid})
        children = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(signal.SIGINT)
    assert run.returncode != 0
    wait_until(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))
    with distributed.Client(cluster, set_as_default=False) as client:
        wait_until(
            lambda: not any(client.run(lambda dask_worker: dask_worker.state.executing_count).values())
        )
    assert not cluster.scheduler.tasks
    assert len(fitted_in(tmp_path / "second")) < 150

    (tmp_path / "slow").rmdir()
    assert len(subprocess.check_output(command, cwd=tmp_path).split()) == 2
    assert len(fitted_in(tmp_path / "first")) == 2


def test_a_model_that_fails_on_a_worker_is_named(cluster):
    with on_cluster(cluster.scheduler_address), pytest.raises(FoldwiseError, match="RidgeClassifier failed"):
        cross_predict(RidgeClassifier(alpha=-1), X, y)


def test_other_versions_on_the_workers_are_refused(cluster, monkeypatch):
    monkeypatch.setattr("sklearn.__version__", "0.1")
    with pytest.raises(FoldwiseError, match="Install the same"), on_cluster(cluster.scheduler_address):
        pass


def test_a_scheduler_that_is_silent_or_has_no_worker_is_explained():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with (
            pytest.raises(FoldwiseError, match="No Dask scheduler answers"),
            on_cluster(address, timeout=0.3),
        ):
            pass
    with (
        start_cluster(0) as empty,
        pytest.raises(FoldwiseError, match="has no worker"),
        on_cluster(empty.scheduler_address, timeout=2),
    ):
        pass


def test_without_dask_no_address_works_and_an_address_names_the_extra():
    code = """
import sys
sys.modules["distributed"] = None
from foldwise.evaluation.cluster import on_cluster
with on_cluster(None):
    print(sorted({"dask", "sklearn", "numpy"} & set(sys.modules)))
with on_cluster("unused"):
    pass
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout == "[]\n"
    assert "needs the dask extra" in result.stderr
