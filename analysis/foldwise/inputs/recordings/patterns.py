"""Finds recordings by a path pattern, and reads the subject and other fields from each path."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from foldwise.errors import FoldwiseError
from foldwise.inputs.features import LeftOut

Fields = dict[str, str]

_TOKEN = re.compile(r"(\{[^{}]*\}|\*\*/|\*)")
_RESERVED = ("recording", "position", "onset", "padding")
# In "sub-01_ses-2", the subject must not swallow the session: one person would count as several.
_WITHIN_ENTITY = r"(?:(?!_[a-z]+-)[^/])"


def find_recordings(folder: Path, pattern: str) -> tuple[dict[str, Fields], list[LeftOut]]:
    """The fields of each matching path, and the files of the same type that do not match."""
    pattern = pattern.replace("\\", "/").removeprefix("./")
    if PurePosixPath(pattern).is_absolute() or ".." in pattern.split("/"):
        raise FoldwiseError(f"The pattern '{pattern}' leads out of '{folder}'. Make it relative to that.")
    # rglob does not follow links to folders, so also list every folder at the pattern's own depth.
    paths = {*folder.rglob("*"), *folder.glob("/".join("*" for _ in pattern.split("/")))}
    relative = (path.relative_to(folder).as_posix() for path in paths)
    names = sorted((name for name in relative if "/." not in f"/{name}"), key=natural_order)
    found = match_names(names, pattern)
    if not found:
        files = [name for name in names if (folder / name).is_file()]
        files.sort(key=lambda name: PurePosixPath(name).suffix != PurePosixPath(pattern).suffix)
        seen = f"It holds, for example, '{files[0]}'." if files else "It holds no files."
        raise FoldwiseError(
            f"The pattern '{pattern}' matches nothing in '{folder}'. {seen} Write such a path with "
            "{subject} and {label} in place of the parts that vary."
        )
    suffixes = tuple({PurePosixPath(name).suffix for name in found} - {""})
    others = [name for name in names if name.endswith(suffixes) and name not in found]
    return found, [LeftOut("file", name, "", "the path does not match the pattern") for name in others]


def match_names(names: Iterable[str], pattern: str) -> dict[str, Fields]:
    """The fields of each relative path that matches. An earlier field takes as little text as it can."""
    shortest, longest = _compile(pattern, "+?"), _compile(pattern, "+")
    found = {name: match.groupdict() for name in names if (match := shortest.fullmatch(name))}
    rival = {name: match.groupdict() for name in found if (match := longest.fullmatch(name))}

    def distinct(reading: dict[str, Fields], field: str) -> int:
        return len({fields.get(field) for fields in reading.values()})

    more_labels = distinct(found, "label") > distinct(rival, "label") > 1
    if more_labels or distinct(found, "subject") == 1 < distinct(rival, "subject") < len(found):
        name = next(name for name in found if found[name] != rival[name])
        raise FoldwiseError(
            f"The pattern '{pattern}' can read '{name}' as {found[name]} or as {rival[name]}. Spell out "
            "more of the name, or list a field's values, as in {label:rest|task}."
        )
    return found


def _compile(pattern: str, repeat: str) -> re.Pattern[str]:
    expression = ""
    fields: list[str] = []
    for index, token in enumerate(_TOKEN.split(pattern)):
        name, _, values = token[1:-1].partition(":")
        if index % 2 == 0:
            if "{" in token or "}" in token:
                raise FoldwiseError(f"The pattern '{pattern}' has an unpaired brace. Write {{subject}}.")
            expression += re.escape(token)
        elif token.startswith("*"):
            expression += "[^/]*" if token == "*" else "(?:[^/]+/)*"
        elif not name.isidentifier() or name in _RESERVED:
            raise FoldwiseError(
                f"{token} cannot be a field. Name it with one word, other than {', '.join(_RESERVED)}."
            )
        elif name in fields:
            expression += f"(?P={name})"
        else:
            fields.append(name)
            character = _WITHIN_ENTITY if "sub-" in pattern else "[^/]"
            text = "|".join(map(re.escape, values.split("|"))) if values else character + repeat
            expression += f"(?P<{name}>{text})"
    return re.compile(expression)


def natural_order(name: str) -> tuple[list[str | int], str]:
    """Run 2 comes before run 10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name))], name
