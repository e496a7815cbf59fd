"""Adds to a site's _quarto.yml, and keeps its comments, order, quotes, indentation and line ends."""

import io
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import CommentMark, YAMLError
from ruamel.yaml.tokens import CommentToken
from ruamel.yaml.util import load_yaml_guess_indent

from foldwise.cache.files import write
from foldwise.errors import FoldwiseError


class ConfigFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._yaml = YAML()
        self._yaml.preserve_quotes, self._yaml.width = True, 100_000
        try:
            self._original = path.read_bytes().decode("utf-8-sig")
            text = self._original.replace("\r\n", "\n")
            self._top = self._yaml.load(text)
        except (YAMLError, UnicodeError) as error:
            raise FoldwiseError(f"{path.name} is not valid YAML, so it was left as it is.\n{error}") from None
        self._preamble = ""
        if self._top is None:  # empty, or only comments
            self._top, self._preamble = CommentedMap(), text.rstrip() + "\n" * bool(text.strip())
        self._require_mapping(self._top, "its top level")
        _, indent, offset = load_yaml_guess_indent(text)
        nested = (each.lc.col for each in self._top.values() if _is_block_mapping(each))
        step = next(nested, 2)
        has_lists = offset is not None
        self._yaml.indent(step, indent if has_lists else step + 2, offset if has_lists else step)
        self._yaml.explicit_start = text.startswith("---")

    def add(self, section: str | None, key: str, item: str, *, at: int | None = None) -> None:
        """Put an item into a setting that may be absent, one item or a list. By default it goes last."""
        if section and self._top.get(section) is None:
            self._top.insert(0, section, CommentedMap())
        holder = self._top[section] if section else self._top
        self._require_mapping(holder, f"`{section}:`")
        present = holder.get(key)
        if key not in holder and section:
            after = list(holder).index("type") + 1 if "type" in holder else 0
            after += key == "post-render" and list(holder)[after : after + 1] == ["pre-render"]
            holder.insert(after, key, item)
            if after and isinstance(holder[list(holder)[after - 1]], str):
                _hand_on_comments(holder, list(holder)[after - 1], key, slot=2)
        elif present is None:
            holder[key] = item if section else [item]
        else:
            if not isinstance(present, list):
                holder[key] = present = CommentedSeq([present])
                present.fa.set_flow_style()  # so that a comment on this line stays there
            is_last = at is None or at >= len(present)
            present.insert(len(present) if is_last else at, item)
            if is_last:
                _hand_on_comments(present, len(present) - 2, len(present) - 1, slot=0)

    def save(self) -> None:
        output = io.StringIO()
        self._yaml.dump(self._top, output)
        text = self._preamble + output.getvalue()
        write(self.path.resolve(), text.replace("\n", "\r\n") if "\r\n" in self._original else text)

    def _require_mapping(self, setting: Any, name: str) -> None:
        if not isinstance(setting, CommentedMap):
            raise FoldwiseError(f"{self.path.name} was left as it is: {name} should hold `key: value` lines.")


def _is_block_mapping(setting: Any) -> bool:
    return isinstance(setting, CommentedMap) and not setting.fa.flow_style()


def _hand_on_comments(holder: Any, old: str | int, new: str | int, slot: int) -> None:
    """The library ties the blank lines and comments below an entry to it, though they lead what follows."""
    if comment := holder.ca.items.get(old, [None] * 4)[slot]:
        beside, _, below = comment.value.partition("\n")
        comment.value = f"{beside}\n"
        holder.ca.items[old][slot] = comment if beside else None
        if below:
            holder.ca.items[new] = [None] * 4
            holder.ca.items[new][slot] = CommentToken(f"\n{below}", CommentMark(0))
