"""Where in the author's files something in the document came from."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from foldwise.publishing.project import front_matter, listed, notebook_cells, shown

WORD = re.compile(r"•|\.?\d+(?:[.,]\d+)*%?|[^\W\d_]+")
_COMPUTED, _QUOTED = "\x01", "\x02"
_INCLUDE = re.compile(r"""\s*\{\{<\s*include\s+["']?(.+?)["']?\s*>\}\}\s*""")
_FENCE = re.compile(r"^[ \t>]*(`{3,}|~{3,})([^`\n]*)\n.*?^[ \t>]*\1[`~]*[ \t]*$", re.S | re.M)
_MARKS = [
    (re.compile(r"<!--.*?-->", re.S), ""),
    (re.compile(r"`(?:\{\w+\}|r) [^`]+`"), _COMPUTED),
    (re.compile(r"\{\{<\s*embed\s.*?>\}\}"), _COMPUTED),
    (re.compile(r"\{\{<\s*(?:var|meta|env)\s.*?>\}\}"), _QUOTED),
    (re.compile(r"\{\{<\s*val\s.*?>\}\}|`[^`\n]+`"), "•"),
]
_REACH = 5


class Line(NamedTuple):
    place: str
    text: str


@dataclass(frozen=True)
class Source:
    page: Path
    root: Path

    @cached_property
    def lines(self) -> list[Line]:
        """The page with its includes in place."""
        return list(self._lines(self.page, ()))

    @cached_property
    def settings_files(self) -> list[Path]:
        folders = [folder for folder in self.page.parents if folder.is_relative_to(self.root)]
        return [path for folder in folders for path in sorted(folder.glob("_*.y*ml"))]

    @cached_property
    def included_html(self) -> list[Path]:
        """What the page has Quarto put around its body, which Pandoc's document lacks."""
        front = front_matter("\n".join(line.text for line in self.lines))
        names = [name for side in ("before", "after") for name in listed(front.get(f"include-{side}-body"))]
        return [
            path for name in names if isinstance(name, str) and (path := self.page.parent / name).is_file()
        ]

    @cached_property
    def settings(self) -> list[Line]:
        return [
            line for path in (*self.settings_files, *self.included_html) for line in self._lines(path, ())
        ]

    def places(self, pattern: str) -> list[str]:
        lines = (*self.lines, *self.settings)
        return [line.place for line in lines for _ in re.finditer(pattern, line.text, re.I)]

    def place(self, pattern: str, occurrence: int = 0) -> str:
        places = self.places(pattern) or [f"{shown(self.page, self.root)}:1"]
        return places[min(occurrence, len(places) - 1)]

    def origin(self, number: str, before: list[str], after: list[str], *, in_body: bool) -> str | None:
        """Where a number with these words around it was typed; None if a code cell wrote it."""
        words = [word.text for word in self._words]

        def likeness(at: int) -> float:
            sides = ((before[::-1], words[max(at - _REACH, 0) : at][::-1]), (after, words[at + 1 :][:_REACH]))
            return sum(
                (1 if near[distance : distance + 1] == [word] else 0.5) / (1 + distance)
                for wanted, near in sides
                for distance, word in enumerate(wanted[:_REACH])
                if word in near
            )

        def rank(at: int) -> tuple[float, bool]:
            alike = likeness(at)
            return alike, (words[at] == number) == bool(alike or not in_body)

        typed = [at for at, word in enumerate(words) if word == number]
        sources = (_QUOTED, _COMPUTED) if in_body or not typed else ()
        candidates = typed + [at for at, word in enumerate(words) if word in sources]
        if not candidates:
            return f"{shown(self.page, self.root)}:1"
        best = self._words[max(candidates, key=rank)]
        if best.text == _QUOTED and typed:
            return f"{best.place}, from {self._words[typed[0]].place}"
        return None if best.text == _COMPUTED else best.place

    @cached_property
    def prose(self) -> list[Line]:
        """The lines without their code, but for cells' options. A mark stands for what a cell writes."""
        text = _FENCE.sub(_without_code, "\n".join(line.text for line in self.lines))
        for pattern, mark in _MARKS:
            text = pattern.sub(lambda found: mark + "\n" * found[0].count("\n"), text)  # noqa: B023
        return [Line(line.place, kept) for line, kept in zip(self.lines, text.split("\n"), strict=True)]

    @property
    def has_cells(self) -> bool:
        return any(_COMPUTED in line.text for line in self.prose)

    @cached_property
    def _words(self) -> list[Line]:
        words = re.compile(f"[{_COMPUTED}{_QUOTED}]|{WORD.pattern}")
        lines = (*self.prose, *self.settings)
        return [Line(line.place, word) for line in lines for word in words.findall(line.text)]

    def _lines(self, path: Path, within: tuple[Path, ...]) -> Iterator[Line]:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        numbered = _notebook_lines(text) if path.suffix == ".ipynb" else enumerate(text.split("\n"), 1)
        for number, line in numbered:
            name = include[1] if (include := _INCLUDE.fullmatch(line)) else ""
            included = self.root / name[1:] if name[:1] == "/" else self.page.parent / name
            if name and included.is_file() and included not in within:
                yield from self._lines(included, (*within, included))
            else:
                yield Line(f"{shown(path, self.root)}:{number}", line)


def _without_code(fence: re.Match[str]) -> str:
    if re.match(r"\s*\{=", fence[2]):
        return fence[0]
    options = "\n".join(line if re.match(r"\s*(#|//|%%)\|", line) else "" for line in fence[0].split("\n"))
    return options + _COMPUTED * bool(re.match(r"\s*\{(?!mermaid|dot|ojs)\w+[\s,}]", fence[2]))


def _notebook_lines(text: str) -> Iterator[tuple[int, str]]:
    """The cells as Markdown, each line numbered as in the file."""
    position, number = 0, 1
    for kind, source in notebook_cells(text):
        lines = source.split("\n")
        for line in ["```{python}", *lines, "```"] if kind == "code" else lines:
            found = text.find(json.dumps(line, ensure_ascii=False)[:-1], position) if line else -1
            if found >= 0:
                position, number = found, number + text.count("\n", position, found)
            yield number, line
