"""A page's source, with its includes in place and each line's origin known."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from foldwise.errors import FoldwiseError
from foldwise.publishing.project import shown

FRONT_MATTER = re.compile(r"\A\s*^---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.S | re.M)
FENCE = re.compile(
    r"^[ \t>]*(?P<mark>`{3,}|~{3,})(?P<info>[^`\n]*)\n.*?^[ \t>]*(?P=mark)[`~]*[ \t]*$", re.S | re.M
)
CODE_SPAN = re.compile(r"(?<![`\\])(`+)(?!`)(?:(?!\n\s*\n).)+?(?<!`)\1(?!`)", re.S)
COMMENT = re.compile(r"<!--.*?-->", re.S)
MATH = re.compile(r"\$\$.+?\$\$|(?<![\\$])\$(?=\S)(?:\\.|[^$\n\\])+?(?<=\S)\$(?!\d)", re.S)
SHORTCODE = re.compile(r"(?<!\{)\{\{<\s*(?P<name>[\w-]+)(?P<rest>(?:(?!\{\{<|\n\s*\n).)*?)\s*>\}\}", re.S)
_HIDING = r"\b(?:hidden|content-visible)\b"
_HIDDEN_SPAN = re.compile(rf"\[[^\[\]]*\]\{{[^{{}}]*{_HIDING}[^{{}}]*\}}")
_INCLUDE = re.compile(r"""\s*\{\{<\s*include\s+["']?(.+?)["']?\s*>\}\}\s*""")
_LINK = re.compile(
    r"""(?:\]\(\s*<?|\{\{<\s*video\s+["']?|\b(?:src|href|poster)=["']|^ {0,3}\[[^^\]\n][^\]\n]*\]:[ \t]+<?)"""
    # A path runs to its closing mark; without one it may hold spaces, but no title.
    r"""((?<=[<"'])[^>"'#?\n]+|(?:[^\s()>"#?]|\([^()\n]*\)|[ ]+(?![\s"'()>]|[\w-]+=))+)""",
    re.M,
)


class Shortcode(NamedTuple):
    name: str
    arguments: list[str]
    options: dict[str, str]
    start: int
    end: int


def blanked(text: str, *patterns: re.Pattern[str]) -> str:
    """The text with spaces where the patterns match, so that every position stays what it was."""
    for pattern in patterns:
        text = pattern.sub(lambda match: spaces(match[0]), text)
    return text


def spaces(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


@dataclass(frozen=True)
class Prose:
    text: str
    origins: tuple[str, ...]
    """For each line, "file:line"."""

    @classmethod
    def read(cls, page: Path, root: Path) -> Self:
        lines = list(_lines(page, page.parent, root, ()))
        return cls("\n".join(text for _, text in lines), tuple(origin for origin, _ in lines))

    @classmethod
    def of(cls, text: str, name: str) -> Self:
        return cls(text, tuple(f"{name}:{number + 1}" for number in range(text.count("\n") + 1)))

    def place(self, position: int) -> str:
        return self.origins[self.text.count("\n", 0, position)]

    @cached_property
    def without_code(self) -> str:
        return blanked(self.text, FENCE, CODE_SPAN, COMMENT)

    @cached_property
    def visible(self) -> str:
        """The text without its comments and hidden blocks."""
        head = re.sub(r"(?m)(^|\s)#\s.*$|^\s*#.*$", "", self.text[: self.body_start])
        kept, depth = [], 0
        for line in _HIDDEN_SPAN.sub("", COMMENT.sub("", self.text[self.body_start :])).split("\n"):
            fence = re.fullmatch(r"\s*:{3,}\s*(.*?)[\s:]*", line)
            if fence and (depth or re.search(_HIDING, fence[1])):
                depth += 1 if fence[1] else -1
            elif not depth:
                kept.append(line)
        return head + "\n".join(kept)

    @cached_property
    def body_start(self) -> int:
        match = FRONT_MATTER.match(self.text)
        return match.end() if match else 0

    @cached_property
    def metadata(self) -> dict[str, Any]:
        import yaml

        match = FRONT_MATTER.match(self.text)
        try:
            found = yaml.safe_load(match[1]) if match else None
        except (yaml.YAMLError, ValueError) as error:
            raise FoldwiseError(f"{self.place(0)}: The front matter is not valid YAML. {error}", 1) from None
        return found if isinstance(found, dict) else {}

    def switch(self, name: str) -> bool | None:
        """A true or false in the front matter, read without the cost of a YAML parser."""
        match = re.search(rf"^{name}:\s*(true|false)\b", self.text[: self.body_start], re.M | re.I)
        return match[1].lower() == "true" if match else None

    @cached_property
    def shortcodes(self) -> list[Shortcode]:
        """All that Quarto will expand, which includes those in code unless it is marked shortcodes=false."""
        inert = r"""shortcodes=["']?false"""
        text = FENCE.sub(
            lambda fence: spaces(fence[0]) if re.search(inert, fence["info"]) else fence[0], self.text
        )
        found = []
        for match in SHORTCODE.finditer(blanked(text, COMMENT)):
            words = [
                word.replace('"', "").replace("'", "") for word in match["rest"].replace('\\"', "").split()
            ]
            options = dict(word.split("=", 1) for word in words if "=" in word)
            found.append(
                Shortcode(match["name"], [word for word in words if "=" not in word], options, *match.span())
            )
        return found

    def keys(self, name: str) -> list[str]:
        return [code.arguments[0] for code in self.shortcodes if code.name == name and code.arguments]

    def local_links(self) -> Iterator[re.Match[str]]:
        """Links and images in the body that point into the site; group 1 is the path."""
        matches = _LINK.finditer(self.without_code, self.body_start)
        return (match for match in matches if not re.match(r"[a-zA-Z][\w+.-]*:|//|\{\{", match[1]))


def resolve(target: str, folder: Path, root: Path) -> Path:
    """The file that a page in `folder` means; a leading slash is the root of the site."""
    return (root / target[1:] if target.startswith("/") else folder / target).resolve()


def _lines(path: Path, folder: Path, root: Path, within: tuple[Path, ...]) -> Iterator[tuple[str, str]]:
    name = shown(path, root)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise FoldwiseError(f"{name}:1: This file is not UTF-8. Save it as UTF-8.", 1) from None
    for number, line in enumerate(text.split("\n"), start=1):
        if include := _INCLUDE.fullmatch(line):
            included = resolve(include[1], folder, root)
            if not included.is_file() or included in (*within, path):
                raise FoldwiseError(f"{name}:{number}: '{include[1]}' is missing, or includes itself.", 1)
            yield from _lines(included, folder, root, (*within, path))
        else:
            yield f"{name}:{number}", line
