"""Whether two published values differ. Floating-point noise is no difference."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

_RELATIVE_NOISE = 1e-9
_NOISE_AROUND_ZERO = 1e-12

Shown = tuple[Any, str]


class Change(NamedTuple):
    kind: str
    """A "number", a "text", or a whole "row", "column" or "table"."""
    name: str
    old: str | None
    new: str | None


def changed(old: dict[str, Shown], new: dict[str, Shown]) -> Iterator[Change]:
    for name, (value, _) in (old | new).items():
        kind = "text" if isinstance(value, str | bool) else "number"
        if name not in old or name not in new:
            yield Change(kind, name, *(each[name][1] if name in each else None for each in (old, new)))
            continue
        (was, was_text), (now, now_text) = old[name], new[name]
        alike = was_text == now_text
        if (was == now and not alike) or not close(was, now, _RELATIVE_NOISE, _NOISE_AROUND_ZERO * alike):
            before, after = _with_more_digits(was, now) if alike else ("", "")
            yield Change(kind, name, was_text + before, now_text + after)


def _with_more_digits(was: Any, now: Any) -> tuple[str, str]:
    """Where rounding hides a change: both values, with just enough digits to show it."""
    if isinstance(was, float) and isinstance(now, float):
        digits = next((digits for digits in range(3, 17) if f"{was:.{digits}g}" != f"{now:.{digits}g}"), 17)
        was, now = (float(f"{each:.{digits}g}") for each in (was, now))
    return f" ({was})", f" ({now})"


def close(old: Any, new: Any, relative: float, absolute: float = _NOISE_AROUND_ZERO) -> bool:
    if old == new:
        return True
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(close(old[key], new[key], relative, absolute) for key in old)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(
            close(*pair, relative, absolute) for pair in zip(old, new, strict=True)
        )
    if {type(old), type(new)} in ({float}, {float, int}):
        # A difference of equal things comes out as zero on one machine and as dust on another.
        dust = 0 in (old, new) and abs(old - new) < _NOISE_AROUND_ZERO
        return dust or math.isclose(old, new, rel_tol=relative, abs_tol=absolute)
    return False
