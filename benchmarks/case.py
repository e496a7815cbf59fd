"""What a benchmark is: our way of doing a job, and the usual ways."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[1]


class Timed(NamedTuple):
    """Returned by a run that times itself, because only part of it counts."""

    seconds: float
    answer: Any


@dataclass(frozen=True)
class Peer:
    """`run(inputs, n_jobs)` is tried with each of `n_jobs`, and the quickest counts."""

    name: str
    run: Callable[[Any, int], Any]
    target: float = 1
    n_jobs: tuple[int, ...] = (1, -1)
    tolerance: Any = 1e-9


@dataclass(frozen=True)
class Case:
    """`prepare(folder)` makes the inputs off the clock, in an empty folder whose parent all cases share.

    Runs return their answer.
    """

    name: str
    title: str
    prepare: Callable[[Path], Any]
    ours: Callable[[Any], Any]
    peers: tuple[Peer, ...] = ()
    most_seconds: float | None = None
    rounds: int = 3
    is_command: bool = False
    """Then only the memory of the processes that a run starts is counted."""
