"""A published value: what it is exactly, and how it is written."""

import datetime
import math
import re
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from string import Formatter
from typing import Any

from foldwise.errors import FoldwiseError

# What Python writes for an undefined number, as in f"p = {p:.2f}". In quotes it is a name.
_UNDEFINED = re.compile(r"""(?<![\w'"‘“/.])(?<!\w-)(nan|inf|NaN)(?![\w'"’”/])""")
_P_VALUE = re.compile(r"(=?)(?:\.(\d+))?p")


@dataclass(frozen=True)
class Cell:
    """A table cell with a format of its own."""

    value: Any
    format: str


class _Typography(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if not isinstance(value, int | float):
            return str(value)
        format_spec = format_spec.removesuffix("s")
        if p_value := _P_VALUE.fullmatch(format_spec):
            return _p_value(value, int(p_value[2] or 3), with_sign=bool(p_value[1]))
        text = format(value, format_spec or _default_format(value))
        if text.startswith("-") and not any(digit in text for digit in "123456789"):
            text = text[1:]
        return text.replace("-", "−")


def _default_format(number: float) -> str:
    """No separators, since a number may be a year or a postcode."""
    if isinstance(number, int):
        return "d"
    return ".0f" if 100 <= abs(number) < 1e15 else ".3g"


def _p_value(p: float, digits: int, with_sign: bool) -> str:
    if not 0 <= p <= 1:
        raise ValueError("a p-value lies between 0 and 1")
    least = 10.0**-digits
    while p >= least and round(p, digits) in (0.01, 0.05) and round(p, digits) != round(p, 9):
        digits += 1  # so that rounding never moves it onto a threshold
    return f"<\u00a0{least:.{digits}f}" if p < least else "=\u00a0" * with_sign + f"{p:.{digits}f}"


def published(value: Any, spec: str, where: str) -> tuple[Any, str]:
    """The value as JSON, and as text. `spec` is a format such as ".3f", or "{:.1f} ± {:.1f}" for a tuple."""
    if isinstance(value, Cell):
        value, spec = value.value, value.format
    exact = _exact(value, where)
    parts = exact if isinstance(exact, list) else [exact]
    if exact == "":
        return exact, ""
    if spec != "s" and (word := _UNDEFINED.search(" ".join(part for part in parts if isinstance(part, str)))):
        raise FoldwiseError(
            f"{where} is the text {exact!r}, in which '{word[0]}' looks like an undefined number. "
            'Find its cause or, if it is a real word, give it the format "s".'
        )
    template = spec if "{" in spec else ", ".join([f"{{:{spec}}}"] * len(parts))
    try:
        return exact, _Typography().format(template, *parts)
    except (ValueError, IndexError, KeyError) as error:
        raise FoldwiseError(
            f"{where} is {exact!r}, which the format '{spec}' cannot show: {error}."
        ) from None


def is_missing(value: Any) -> bool:
    return value is None or type(value).__name__ in ("NAType", "NaTType") or _is_nan(value)


def _is_nan(value: Any) -> bool:
    return isinstance(value, Real | Decimal) and math.isnan(value)


def _exact(value: Any, where: str) -> Any:
    if getattr(value, "ndim", 0):
        raise FoldwiseError(f"{where} is a whole {type(value).__name__}. Give one value, or make it a table.")
    if type(value).__module__ == "numpy":
        value = str(value) if value.dtype.kind in "mM" else value.item()
    if is_missing(value) or (isinstance(value, Real | Decimal) and math.isinf(value)):
        name = "NaN" if _is_nan(value) else value
        raise FoldwiseError(f"{where} is {name}, which is never published. Find what leaves it undefined.")
    if isinstance(value, tuple | list):
        return [_exact(part, where) for part in value]
    if isinstance(value, bool | str):
        return value
    if isinstance(value, Real | Decimal):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)
