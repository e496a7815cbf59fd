"""What a column's name suggests. A hint only ever adds to evidence from the values."""

import re

_PERSON = re.compile(r"(subj|subject|patient|participant)( ?(id|nr|no|number|code))?")
_LABEL = re.compile(r"(.* )?(id|uuid|nr|no)|session")
_CLOCK = re.compile(r"\b(date|datetime|time|timestamp|year|quarter|month|week|day|hour|period|visit)\b|^t$")
_DURATION = re.compile(r"time|days|months|years|follow|surv|duration")
_BIRTH = re.compile(r"birth|born|\bdob\b")


def names_a_person(name: str) -> bool:
    return bool(_PERSON.fullmatch(_words(name)))


def names_a_label(name: str) -> bool:
    return names_a_person(name) or bool(_LABEL.fullmatch(_words(name)))


def ends_as_a_label(name: str) -> bool:
    """As "childid" does, but also "lipid"."""
    return _words(name).endswith("id")


def names_a_time(name: str) -> bool:
    return bool(_CLOCK.search(_words(name)))


def names_a_duration(name: str) -> bool:
    return bool(_DURATION.search(_words(name)))


def names_a_birth(name: str) -> bool:
    return bool(_BIRTH.search(_words(name)))


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W\d_]+", spaced)).casefold()
