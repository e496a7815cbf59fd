"""A recording's file once it is open, and the errors for one that cannot be."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from foldwise.errors import FoldwiseError


@dataclass(frozen=True)
class Source:
    """What MNE gives, with what it misses.

    Attributes:
        signal: An `mne.io.Raw`, or `mne.Epochs`.
        files: Those that hold the signal and its calibration.
        scales: By a channel's index, the factor that MNE's values lack to be volts. None if no unit is given.
        trial_events: For epochs, the event to which each is aligned.
    """

    signal: Any
    files: list[Path]
    scales: dict[int, float | None] = field(default_factory=dict)
    trial_events: list[str] | None = None
    notes: list[str] = field(default_factory=list)


class NoSignal(Exception):
    """The file is whole, but there is nothing in it to measure. The message says why."""


def truncated(path: Path) -> FoldwiseError:
    return FoldwiseError(f"'{path}' is truncated. Copy or export it again, or move it out of the folder.")


def not_of_format(path: Path, kind: str) -> FoldwiseError:
    return FoldwiseError(
        f"'{path}' is not {kind} file, whatever its name says. If it is a placeholder or a failed download, "
        "fetch the recording again. Otherwise give it the right ending, or move it out of the folder."
    )


def check_present(path: Path) -> None:
    if path.is_symlink() and not path.exists():
        raise FoldwiseError(
            f"'{path}' is a link to a file that is not there. In a DataLad or git-annex data set, fetch the "
            "content first, as with `datalad get`."
        )
    if path.is_file() and not path.stat().st_size:
        raise FoldwiseError(f"'{path}' is empty. Copy or export it again, or move it out of the folder.")


@contextmanager
def naming_failures(path: Path) -> Iterator[None]:
    """Readers fail with any kind of exception, and seldom name the file."""
    try:
        yield
    except (FoldwiseError, NoSignal):
        raise
    except MemoryError as error:
        raise FoldwiseError(
            f"'{path}' does not fit in free memory. Try fewer --jobs or --channels."
        ) from error
    except Exception as error:
        cause = " ".join(str(error).split()).rstrip(".")
        if isinstance(error, KeyError | IndexError | AttributeError | AssertionError) or not cause:
            cause = f"it lacks something that the reader expects ({type(error).__name__}: {cause})"
        raise FoldwiseError(f"'{path}' cannot be read: {cause}.") from error
