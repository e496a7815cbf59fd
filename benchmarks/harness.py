"""Times the sides of a case in turn, each in a process of its own so that none warms another's workers."""

import atexit
import gc
import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import cloudpickle
import numpy as np
import psutil
from joblib import Parallel, cpu_count, delayed
from joblib.externals.loky import get_reusable_executor

from benchmarks.case import Case, Peer, Timed

_QUICK_CASE_SECONDS = 2
_MOST_ROUNDS = 15
_prepared: dict[str, Any] = {}


@dataclass(frozen=True)
class Timing:
    seconds: float
    first_seconds: float
    runs: int
    peak_bytes: int
    n_jobs: int | None


class _Side:
    def __init__(
        self, case: Case, peer: Peer | None, n_jobs: int | None, scratch: Path, stack: ExitStack
    ) -> None:
        self.peer, self.n_jobs, self.is_command = peer, n_jobs, case.is_command
        self.times: list[float] = []
        self.peak = 0
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=scratch)))
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["benchmarks.cases"])
        self.pool = stack.enter_context(ProcessPoolExecutor(1, context))
        self.process = psutil.Process(self.pool.submit(_own_id).result())
        stack.callback(lambda: self.pool.submit(_stop_workers).result())
        self.pool.submit(_prepare, cloudpickle.dumps((case, peer, n_jobs)), folder).result()

    def run(self) -> Any:
        running = self.pool.submit(_run)
        # Sampling costs a little, so only the first run is watched.
        while not self.times:
            finished = wait([running], 0.1).done
            self.peak = max(self.peak, self._resident_bytes())
            if finished:
                break
        seconds, answer = running.result()
        self.times.append(seconds)
        return answer

    def timing(self) -> Timing:
        return Timing(median(self.times), self.times[0], len(self.times), self.peak, self.n_jobs)

    def _resident_bytes(self) -> int:
        total = 0
        for process in self.process.children(recursive=True) + ([] if self.is_command else [self.process]):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total


def measure(case: Case, scratch: Path) -> tuple[Timing, list[Timing]]:
    """Our timing and each peer's best. Raises if any run's answer differs from ours."""
    with ExitStack() as stack:
        ours = _Side(case, None, None, scratch, stack)
        rivals = [_Side(case, peer, n_jobs, scratch, stack) for peer in case.peers for n_jobs in peer.n_jobs]
        entered = list(rivals)
        while len(ours.times) < case.rounds or _is_quick([ours, *rivals]):
            answer = ours.run()
            for side in rivals:
                assert side.peer
                _check_same(f"{case.name} and {side.peer.name}", answer, side.run(), side.peer.tolerance)
            rivals = [side for side in rivals if not _is_hopeless(side, rivals)]
            if len(ours.times) == 1 and case.rounds > 1 and any(side.n_jobs == -1 for side in rivals):
                # The peer's workers are running from here on, so ours are too.
                ours.pool.submit(_start_workers).result()
    return ours.timing(), [
        _best([side.timing() for side in entered if side.peer is peer]) for peer in case.peers
    ]


def _best(timings: list[Timing]) -> Timing:
    quickest = min(timings, key=lambda timing: timing.seconds)
    return replace(quickest, first_seconds=min(timing.first_seconds for timing in timings))


def _check_same(sides: str, ours: Any, theirs: Any, tolerance: Any) -> None:
    ours, theirs = np.asarray(ours, dtype=float), np.asarray(theirs, dtype=float)
    if ours.shape != theirs.shape or not (np.abs(ours - theirs) <= tolerance).all():
        raise SystemExit(f"{sides} give different answers:\n{ours}\n{theirs}")


def _is_quick(sides: list[_Side]) -> bool:
    """Short runs are noisy and cheap, so they get more rounds."""
    spent = sum(sum(side.times[1:]) for side in sides)
    return 1 < len(sides[0].times) < _MOST_ROUNDS and spent < _QUICK_CASE_SECONDS


def _is_hopeless(side: _Side, rivals: list[_Side]) -> bool:
    """Slower than the same peer's other setting by more than starting workers could explain."""
    best = min(min(other.times) for other in rivals if other.peer is side.peer)
    return min(side.times) > 1.2 * best + 3


def _own_id() -> int:
    return psutil.Process().pid


def _start_workers() -> None:
    def load() -> None:
        import_module("benchmarks.brains")
        import_module("foldwise.evaluation.permutation")

    Parallel(-1)(delayed(load)() for _ in range(2 * cpu_count()))


def _stop_workers() -> None:
    """A forked process runs no exit handlers, so joblib would leave its workers and folders behind."""
    get_reusable_executor(reuse=True).shutdown(kill_workers=True)
    gc.collect()
    atexit._run_exitfuncs()


def _prepare(pickled: bytes, folder: Path) -> None:
    case, peer, n_jobs = cloudpickle.loads(pickled)
    inputs = case.prepare(folder)
    _prepared["run"] = lambda: case.ours(inputs) if peer is None else peer.run(inputs, n_jobs)


def _run() -> Timed:
    started = perf_counter()
    answer = _prepared["run"]()
    return answer if isinstance(answer, Timed) else Timed(perf_counter() - started, answer)
