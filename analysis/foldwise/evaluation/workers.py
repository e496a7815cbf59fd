"""Runs the items of a job here or on joblib's workers, whichever will finish first; or on a cluster."""

import re
import sys
import warnings
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from functools import cache
from math import ceil
from multiprocessing import active_children
from time import monotonic
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from sklearn import config_context, get_config
from threadpoolctl import ThreadpoolController
from tqdm.auto import tqdm

Result = TypeVar("Result")
Job = Callable[[range], list[Result]]
Batches = Generator[list[Result], None, None]
Runner = Callable[[Job[Any], int, dict[str, Any]], Batches[Any]]

_START_SECONDS = 1.5
_DISPATCH_SECONDS = 0.03
_BATCH_SECONDS = 1.0
_QUIET_SECONDS = 1.0
_PARTS_PER_THREAD = 16


class _Pool:
    """Whether workers pay: they are started once the time lost without them exceeds their start-up."""

    seconds_lost = 0.0

    def pays(self, seconds_left: float, n_workers: int) -> bool:
        saving = seconds_left * (1 - 1 / n_workers)
        if saving <= _DISPATCH_SECONDS:
            return False
        # joblib keeps its workers for a while, whoever started them.
        running = any(child.name.startswith("LokyProcess") for child in active_children())
        return running or saving + self.seconds_lost > _START_SECONDS


_pool = _Pool()
_cluster: ContextVar[Runner | None] = ContextVar("cluster", default=None)


@contextmanager
def running_on(cluster: Runner) -> Iterator[None]:
    token = _cluster.set(cluster)
    try:
        yield
    finally:
        _cluster.reset(token)


def run(job: Job[Result], count: int, n_jobs: int | None, label: str, threads: bool = False) -> list[Result]:
    """The results of items 0 to `count`, in order. They do not depend on how the items are shared out.

    With `threads`, the items share this process, which spares copying their data and starting workers.
    """
    cluster, config, started = _cluster.get(), get_config(), monotonic()
    if cluster and n_jobs != 1:
        batches = cluster(job, count, config)
    else:
        batches = (_run_in_threads if threads and count > 1 else _run_here)(job, count, config, n_jobs)
    results: list[Result] = []
    progress = None
    # Closing is what stops the workers when an interrupt arrives between two batches.
    with closing(batches), ExitStack() as stack:
        for batch in batches:
            results += batch
            if progress is not None:
                progress.update(len(batch))
            elif monotonic() - started > _QUIET_SECONDS and len(results) < count:
                progress = stack.enter_context(_progress(len(results), count, label))
    return results


def _progress(done: int, count: int, label: str) -> Any:
    """A bar in a terminal or notebook; in a log, a line now and then."""
    if sys.stderr.isatty() or "ipykernel" in sys.modules:
        return tqdm(initial=done, total=count, desc=label, mininterval=0.5, leave=False)
    return _LogLines(initial=done, total=count, desc=label, delay=1, mininterval=2, leave=False)


class _LogLines(tqdm):  # type: ignore[type-arg]
    """Whole lines, without the carriage returns and padding that redraw a bar."""

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        if msg is None:
            print(f"{self.desc}: {self.n} of {self.total}", file=sys.stderr, flush=True)


def run_batch(job: Job[Result], items: range, config: dict[str, Any]) -> list[Result]:
    # One BLAS thread: sums then add up in the same order everywhere, and small fits are faster.
    with _blas().limit(limits=1, user_api="blas"), config_context(**config):
        return job(items)


def next_size(size: int, seconds: float) -> int:
    """Batches grow until one takes about a second."""
    return max(1, min(4 * size, int(_BATCH_SECONDS * size / max(seconds, 1e-6))))


def _run_here(job: Job[Result], count: int, config: dict[str, Any], n_jobs: int | None) -> Batches[Result]:
    n_workers = effective_n_jobs(n_jobs)
    items, size, pace = range(count), 1, 0.0
    while items:
        if len(items) > 1 and _pool.pays(pace * len(items), n_workers):
            # Equal batches, and the same number for each worker, so that all finish together.
            rounds = ceil(len(items) / n_workers / ceil(_BATCH_SECONDS / pace))
            parts = min(len(items), rounds * n_workers)
            batches = (items[len(items) * i // parts : len(items) * (i + 1) // parts] for i in range(parts))
            parallel = Parallel(n_jobs=n_jobs, return_as="generator", batch_size=1)
            yield from parallel(delayed(run_batch)(job, batch, config) for batch in batches)
            _pool.seconds_lost = 0.0
            return
        batch, items, started = items[:size], items[size:], monotonic()
        results = run_batch(job, batch, config)
        seconds = monotonic() - started
        _pool.seconds_lost += seconds * (1 - 1 / n_workers)
        # A quick first item is mostly warm-up, so it says little about the pace.
        pace = seconds / len(batch) if batch.start or seconds > 0.1 else 0.0
        size = next_size(len(batch), seconds)
        yield results


def _run_in_threads(
    job: Job[Result], count: int, config: dict[str, Any], n_jobs: int | None
) -> Batches[Result]:
    def run_part(items: range) -> list[Result]:
        with config_context(**config):
            return job(items)

    n_threads = min(count, effective_n_jobs(n_jobs))
    size = ceil(count / (_PARTS_PER_THREAD * n_threads))
    pool = ThreadPoolExecutor(n_threads)
    # scikit-learn changes the warning filters for a moment, and threads could leave them changed.
    with _blas().limit(limits=1, user_api="blas"), warnings.catch_warnings():
        try:
            yield from pool.map(
                run_part, (range(count)[start : start + size] for start in range(0, count, size))
            )
        finally:
            pool.shutdown(cancel_futures=True)


class _BlasController(ThreadpoolController):
    """Passes over the hundreds of other loaded libraries, which take longer to look at than a small job."""

    def _make_controller_from_path(self, filepath: str) -> None:
        if re.search("blas|blis|mkl", filepath, re.IGNORECASE):
            super()._make_controller_from_path(filepath)


_blas = cache(_BlasController)
