"""A figure with its control. Python computes every state; the browser only switches between them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self


class State(NamedTuple):
    option: str
    note: str
    """The sentence shown with this state."""
    changes: dict[str, Any]
    """New values by path into the figure, such as "data.0.x" or "layout.xaxis.range"."""


@dataclass(frozen=True)
class Control:
    label: str
    options: list[str]
    notes: list[str]
    changes: dict[str, list[Any]]
    """For each path, its value in each state."""
    start: int = 0
    numbers: list[float] | None = None
    """Each state's number, ascending. With them the control is a slider; without, a switch."""

    @classmethod
    def of(
        cls, label: str, states: Sequence[State], start: int = 0, numbers: Sequence[float] | None = None
    ) -> Self:
        changes = {path: [state.changes[path] for state in states] for path in states[0].changes}
        options, notes = [state.option for state in states], [state.note for state in states]
        return cls(label, options, notes, changes, start, None if numbers is None else list(numbers))


@dataclass(frozen=True)
class Exhibit:
    figure: Any
    """A plotly figure, in the control's first state."""
    alt: str = ""
    data: Any = None
    """The table behind the CSV download."""
    control: Control | None = None
    narrow: dict[str, Any] = field(default_factory=dict)
    """Changes, by path, that lay the figure out for a phone."""
    essence: list[float] | None = None
    """For a layout that differs between processors: what versions are compared on, in place of the traces."""

    def _ipython_display_(self) -> None:
        self.figure.show()
