"""A published value: what it is exactly, and how it is written."""

import datetime
import math
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from string import Formatter
from typing import Any

from foldwise.errors import FoldwiseError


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
        text = format(value, format_spec or _default_format(value))
        if text.startswith("-") and not any(digit in text for digit in "123456789"):
            text = text[1:]
        return text.replace("-", "−")


def _default_format(number: float) -> str:
    if isinstance(number, int):
        return "d" if abs(number) < 10_000 else ",d"
    return ",.0f" if 1000 <= abs(number) < 1e15 else ".3g"


def published(value: Any, spec: str, where: str) -> tuple[Any, str]:
    """The value as JSON, and as text. `spec` is a format such as ".3f", or "{:.1f} ± {:.1f}" for a tuple."""
    if isinstance(value, Cell):
        value, spec = value.value, value.format
    exact = _exact(value, where)
    parts = exact if isinstance(exact, list) else [exact]
    if exact == "":
        return exact, ""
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
