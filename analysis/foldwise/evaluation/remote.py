"""Runs the items of a job on Dask's workers.

This uses Dask's client itself. joblib's Dask backend scatters the data, which is then lost with the
worker that held it, and never returns when a task is lost.
"""

import hashlib
import pickle
import sys
import sysconfig
from collections import deque
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from types import ModuleType
from typing import Any

import cloudpickle
import dask.config
import sklearn
from distributed import Client, KilledWorker

from foldwise.errors import FoldwiseError
from foldwise.evaluation.workers import Batches, Job, Result, next_size, run_batch

_SMALLEST_SHARED_BYTES = 2**14
_BATCHES_PER_THREAD = 2


class Cluster:
    def __init__(self, client: Any) -> None:
        self.client = client
        self.sent: dict[str, Any] = {}

    def run(self, job: Job[Result], count: int, config: dict[str, Any]) -> Batches[Result]:
        """Batches of results, in order. Few are queued and each is short, so an interrupt stops them soon."""
        pending: deque[Any] = deque()
        try:
            pieces = [self._send_once(piece) for piece in _pickled(job)]
            most = _BATCHES_PER_THREAD * max(1, sum(self.client.nthreads().values()))
            start, size = 0, 1
            while start < count or pending:
                while start < count and len(pending) < most:
                    items = range(start, min(count, start + min(size, -(-count // most))))
                    pending.append(self.client.submit(_run_pickled, items, config, *pieces, pure=False))
                    start = items.stop
                seconds, results = pending.popleft().result()
                size = next_size(len(results), seconds)
                yield results
        except KilledWorker as error:
            raise FoldwiseError(
                "The same fit brought down one worker after another. Give the workers more memory."
            ) from error
        except (CancelledError, OSError) as error:
            raise FoldwiseError(f"The cluster was lost ({error}). Start it again, and rerun.") from error
        finally:
            for future in pending:
                future.release()

    def _send_once(self, piece: bytes | memoryview) -> Any:
        """As a task and not by `scatter`, so that the scheduler can restore it when a worker dies."""
        digest = hashlib.sha256(piece).hexdigest()
        if digest not in self.sent:
            self.sent[digest] = self.client.submit(bytes, bytes(piece), key=f"foldwise-data-{digest}")
        return self.sent[digest]


@contextmanager
def connect(address: str, timeout: float) -> Iterator[Cluster]:
    try:
        client = Client(address, timeout=timeout, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FoldwiseError(
            f"No Dask scheduler answers at '{address}' ({error}). Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        try:
            _check_workers(client, address, timeout)
            yield Cluster(client)
        finally:
            client.close()


def _check_workers(client: Any, address: str, timeout: float) -> None:
    try:
        client.wait_for_workers(1, timeout=timeout)
    except TimeoutError as error:
        raise FoldwiseError(
            f"The scheduler at '{address}' has no worker. Start one with `dask worker {address}`."
        ) from error
    # Results are cached under this machine's versions, so they must not come from others.
    for worker, found in client.run(_versions, on_error="return").items():
        if found != _versions():
            raise FoldwiseError(
                f"The worker {worker} reports {found}, but this machine has {_versions()}. "
                "Install the same foldwise and scikit-learn on every machine."
            )


def _versions() -> str:
    source = "".join(path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("*.py")))
    return f"scikit-learn {sklearn.__version__} and engine {hashlib.sha256(source.encode()).hexdigest()[:8]}"


def _pickled(job: Any) -> list[bytes | memoryview]:
    """The job, then each of its large arrays apart, since the next job mostly has the same ones."""
    arrays: list[memoryview] = []

    def stays_inside(buffer: pickle.PickleBuffer) -> bool:
        if buffer.raw().nbytes < _SMALLEST_SHARED_BYTES:
            return True
        arrays.append(buffer.raw())
        return False

    own = [
        module
        for module in _own_modules()
        if module.__name__ not in cloudpickle.list_registry_pickle_by_value()
    ]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        return [cloudpickle.dumps(job, protocol=5, buffer_callback=stays_inside), *arrays]
    except (pickle.PicklingError, TypeError) as error:
        raise FoldwiseError(
            f"The model cannot be sent to the cluster: {error}. Keep open files and locks out of it."
        ) from error
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)


def _own_modules() -> Iterator[ModuleType]:
    """Modules that are not installed, such as a site's analysis/: workers get their code with the job."""
    for name, module in list(sys.modules.items()):
        path = str(getattr(module, "__dict__", {}).get("__file__"))
        installed = "-packages" in path or path.startswith(sysconfig.get_path("stdlib"))
        if (
            path.endswith(".py")
            and not installed
            and name == module.__name__
            and name.partition(".")[0] != "foldwise"
        ):
            yield module


def _run_pickled(items: range, config: dict[str, Any], job: bytes, *arrays: bytes) -> tuple[float, list[Any]]:
    loaded = pickle.loads(job, buffers=arrays)
    started = monotonic()
    results = run_batch(loaded, items, config)
    return monotonic() - started, results
