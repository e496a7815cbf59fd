"""Lets a caller keep the results of pure work, such as fits. Where they are kept is the caller's business."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar

Result = TypeVar("Result")


class Memo(Protocol):
    def recall(self, job: Any, compute: Callable[[], Result]) -> Result:
        """The stored result of `job`, which holds estimator, data and splits; or else `compute()`."""


_memo: ContextVar[Memo | None] = ContextVar("memo", default=None)


@contextmanager
def remembering(memo: Memo | None) -> Iterator[None]:
    token = _memo.set(memo)
    try:
        yield
    finally:
        _memo.reset(token)


def recall(job: Any, compute: Callable[[], Result]) -> Result:
    memo = _memo.get()
    return compute() if memo is None else memo.recall(job, compute)


def is_remembering() -> bool:
    """Whether it is worth the trouble to describe a job."""
    return _memo.get() is not None
