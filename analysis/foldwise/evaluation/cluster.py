"""Sends the engine's fits to a Dask cluster. Importing this loads neither Dask nor scikit-learn."""

from collections.abc import Iterator
from contextlib import contextmanager

from foldwise.errors import FoldwiseError


@contextmanager
def on_cluster(address: str | None, timeout: float = 15) -> Iterator[None]:
    """Fit on the workers of the scheduler at `address` within this block; with None, on this machine.

    The cluster needs the same foldwise and scikit-learn, but no copy of the data or of the site's own
    modules. Calls with `n_jobs=1` stay here. `timeout` is the seconds to wait for a scheduler and a worker.
    """
    if address is None:
        yield
        return
    try:
        from foldwise.evaluation.remote import connect
    except ModuleNotFoundError as error:
        raise FoldwiseError(
            f"A scheduler needs the dask extra, and '{error.name}' is not installed. "
            "Install foldwise again with [dask], or run: pip install 'dask[distributed]'"
        ) from error
    from foldwise.evaluation.workers import running_on

    with connect(address, timeout) as cluster, running_on(cluster.run):
        yield
