"""The one error that users are meant to see."""

from collections.abc import Iterable


class FoldwiseError(ValueError):
    """Names a problem and its remedy. The command line prints it without a traceback."""

    def __init__(self, message: str, exit_code: int = 2) -> None:
        super().__init__(message)
        self.exit_code = exit_code


def did_you_mean(name: str, known: Iterable[object]) -> str:
    """A sentence that offers the nearest known name, or else lists the first few."""
    from difflib import get_close_matches

    names = {str(each).casefold(): str(each) for each in known}
    if nearest := get_close_matches(name.casefold(), names, n=1):
        return f"Did you mean '{names[nearest[0]]}'?"
    if not names:
        return "There are none."
    listed = ", ".join(f"'{each}'" for each in list(names.values())[:10])
    return f"Choose from {listed}{', ...' if len(names) > 10 else '.'}"
