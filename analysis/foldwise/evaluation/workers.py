"""Runs the items of a job here or on joblib's workers, whichever will finish first."""

from collections.abc import Callable
from functools import cache
from math import ceil
from time import monotonic
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from sklearn import config_context, get_config
from threadpoolctl import ThreadpoolController
from tqdm.auto import tqdm

Result = TypeVar("Result")
Job = Callable[[range], list[Result]]

_START_SECONDS = 1.5
_DISPATCH_SECONDS = 0.05
_IDLE_SECONDS = 240  # joblib stops workers that idle for 300 s
_BATCH_SECONDS = 1.0


class _Pool:
    """Whether workers pay: they are started once the time lost without them exceeds their start-up."""

    last_used = -float("inf")
    seconds_lost = 0.0

    def pays(self, seconds_left: float, n_workers: int) -> bool:
        saving = seconds_left * (1 - 1 / n_workers)
        running = monotonic() - self.last_used < _IDLE_SECONDS
        return saving > _DISPATCH_SECONDS and (running or saving + self.seconds_lost > _START_SECONDS)


_pool = _Pool()


def run(job: Job[Result], count: int, n_jobs: int | None, label: str) -> list[Result]:
    """The results of items 0 to `count`, in order. They do not depend on how the items are shared out."""
    n_workers = effective_n_jobs(n_jobs)
    config = get_config()
    results: list[Result] = []
    with tqdm(total=count, desc=label, delay=1, mininterval=0.5, leave=False) as progress:
        size, pace = 1, 0.0
        while len(results) < count:
            left = count - len(results)
            if left > 1 and _pool.pays(pace * left, n_workers):
                size = min(ceil(left / n_workers), ceil(_BATCH_SECONDS / pace))
                size = ceil(left / (n_workers * ceil(left / size / n_workers)))
                batches = [range(count)[start : start + size] for start in range(len(results), count, size)]
                parallel = Parallel(n_jobs=n_jobs, return_as="generator", batch_size=1)
                for batch in parallel(delayed(_run_batch)(job, items, config) for items in batches):
                    results += batch
                    progress.update(len(batch))
                _pool.last_used, _pool.seconds_lost = monotonic(), 0.0
                break
            items, started = range(count)[len(results) : len(results) + size], monotonic()
            results += _run_batch(job, items, config)
            seconds = max(monotonic() - started, 1e-6)
            _pool.seconds_lost += seconds * (1 - 1 / n_workers)
            # A quick first item is mostly warm-up, so it says little about the pace.
            pace = seconds / len(items) if len(results) > 1 or seconds > 0.1 else 0.0
            size = max(1, min(4 * size, int(_BATCH_SECONDS * len(items) / seconds)))
            progress.update(len(items))
    return results


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()


def _run_batch(job: Job[Result], items: range, config: dict[str, Any]) -> list[Result]:
    # One BLAS thread: sums then add up in the same order everywhere, and small fits are faster.
    with _thread_pools().limit(limits=1, user_api="blas"), config_context(**config):
        return job(items)
