"""Words for people: progress lines and the jinja2 templates. Those that make HTML escape all text."""

import sys
from datetime import date
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=select_autoescape(["html", "html.jinja"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["day"] = _day
    environment.filters["counted"] = counted
    return environment


def render(template: str, package: str = "foldwise.publishing", /, **context: Any) -> str:
    """Fill a template from the package's `templates` folder."""
    return _environment(package).get_template(template).render(context)


def _day(iso_date: str) -> str:
    day = date.fromisoformat(iso_date)
    return f"{day.day} {day:%B %Y}"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def say(message: str) -> None:
    sys.stderr.write(f"foldwise: {message}\n")  # in one piece, since studies run side by side
    sys.stderr.flush()
