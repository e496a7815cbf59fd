"""A figure with its control. Python computes every state; the browser only switches between them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from foldwise.errors import FoldwiseError, did_you_mean


class State(NamedTuple):
    option: str
    note: str
    """The sentence shown with this state."""
    changes: dict[str, Any]
    """New values by path into the figure, such as "data.0.x" or "layout.xaxis.range"."""
    warning: str = ""
    """A reason not to rely on the note, shown so that it cannot be taken for part of it."""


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
    warnings: list[str] | None = None

    @classmethod
    def of(
        cls, label: str, states: Sequence[State], start: int = 0, numbers: Sequence[float] | None = None
    ) -> Self:
        changes = {path: [state.changes[path] for state in states] for path in states[0].changes}
        options, notes = [state.option for state in states], [state.note for state in states]
        warnings = [state.warning for state in states]
        numbered = None if numbers is None else list(numbers)
        return cls(label, options, notes, changes, start, numbered, warnings if any(warnings) else None)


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
    printed: list[int] | None = None
    """The states that a PDF or Word file shows; by default, the one in which the control starts."""

    def in_print(self, *options: object) -> Self:
        """The same figure, shown on paper with these options of its control, one above the other."""
        known = self.control.options if self.control else []
        for option in map(str, options):
            if option not in known:
                raise FoldwiseError(
                    f"The figure has no option '{option}' to print. {did_you_mean(option, known)}"
                )
        return replace(self, printed=[known.index(str(option)) for option in options])

    def _ipython_display_(self) -> None:
        self.figure.show()


def changed(figure: Any, path: str, value: Any) -> Any:
    """The figure with a new value at a path such as "data.0.x". Only the parts along the path are copied."""
    step, _, rest = path.partition(".")
    if isinstance(figure, list):
        index = int(step)
        return [*figure[:index], changed(figure[index], rest, value) if rest else value, *figure[index + 1 :]]
    return figure | {step: changed(figure.get(step, {}), rest, value) if rest else value}
