"""What a column's name suggests. A hint only ever adds to evidence from the values."""

import re

_PERSON = re.compile(r"(subj|subject|patient|participant)( ?(id|nr|no|number|code))?")
_LABEL = re.compile(r"(.* )?(id|uuid|nr|no)|session")
_CLOCK = re.compile(r"\b(date|datetime|time|timestamp|year|quarter|month|week|day|hour|period|visit)\b|^t$")
_DURATION = re.compile(r"time|days|months|years|follow|surv|duration")
_BIRTH = re.compile(r"birth|born|\bdob\b")
_SPLIT = re.compile(
    r"((is|in|cv|k|outer|inner|data|train|test) ?)*(folds?|split|partition|cv|train(ing)?|hold ?out)"
    r"( (id|nr|no|number|index|idx|set))?|(is|in) (test|val|valid|validation)( set)?|test set"
)
_PREDICTION = re.compile(r"\b(pred\w*|proba?|probs|probability|oof|y ?hat|logit)\b|^p$")
_PLACE = re.compile(
    r"\b(site|cent(re|er)|hospital|clinic|practice|school|region|country|state|city|cohort)\b"
)


def names_a_person(name: str) -> bool:
    return bool(_PERSON.fullmatch(words(name)))


def names_a_label(name: str) -> bool:
    return names_a_person(name) or bool(_LABEL.fullmatch(words(name)))


def ends_as_a_label(name: str) -> bool:
    """As "childid" does, but also "lipid"."""
    return words(name).endswith("id")


def names_a_time(name: str) -> bool:
    return bool(_CLOCK.search(words(name)))


def names_a_duration(name: str) -> bool:
    return bool(_DURATION.search(words(name)))


def names_a_birth(name: str) -> bool:
    return bool(_BIRTH.search(words(name)))


def names_a_split(name: str) -> bool:
    return bool(_SPLIT.fullmatch(words(name)))


def names_a_prediction(name: str) -> bool:
    return bool(_PREDICTION.search(words(name)))


def names_a_place(name: str) -> bool:
    return bool(_PLACE.search(words(name))) and not _PERSON.search(words(name))


def words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W\d_]+", spaced)).casefold()
