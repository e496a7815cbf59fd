"""Checksums, and writes that a reader sees whole or not at all."""

import hashlib
import json
import os
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def digest(*parts: str | bytes) -> str:
    checksum = hashlib.sha256()
    for index, part in enumerate(parts):
        checksum.update(b"\0" * bool(index) + (part.encode() if isinstance(part, str) else part))
    return checksum.hexdigest()


def file_digest(path: Path) -> str | None:
    """The file's SHA-256, or None if it cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def portable_digest(content: bytes) -> str:
    """A checksum that ignores the line ends which git may change in text files."""
    return digest(content if b"\0" in content else content.replace(b"\r\n", b"\n"))


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)


def files_digest(paths: Iterable[Path]) -> str:
    return digest(*(part for path in paths for part in (path.name, path.read_bytes())))


def write(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}.partial")
    partial.write_bytes(content.encode() if isinstance(content, str) else content)
    partial.replace(path)


def write_if_changed(path: Path, content: bytes) -> None:
    """Leaves an equal file alone, so that preview does not take it for an edit."""
    if not path.is_file() or path.read_bytes() != content:
        write(path, content)


def write_sealed(path: Path, content: bytes) -> None:
    """One line of checksum, then the content."""
    write(path, digest(content).encode() + b"\n" + content)


def read_sealed(path: Path) -> bytes:
    """The content; empty if it is absent or damaged, so that it is made again."""
    try:
        checksum, _, content = path.read_bytes().partition(b"\n")
    except OSError:
        return b""
    return content if checksum == digest(content).encode() else b""


def read_json(path: Path) -> Json:
    """Empty if there is no such file."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}


def compact_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)


def diffable_json(value: Any) -> str:
    """JSON with a line for each key and each row, and a flat list or record on one line."""

    def lines(item: Any, indent: str) -> str:
        inner = indent + " "
        if isinstance(item, dict) and item and (len(indent) < 2 or _nested(item.values())):
            body = (f"{inner}{compact_json(key)}: {lines(each, inner)}" for key, each in item.items())
            return "{\n" + ",\n".join(body) + f"\n{indent}}}"
        if isinstance(item, list) and _nested(item):
            return "[\n" + ",\n".join(inner + compact_json(each) for each in item) + f"\n{indent}]"
        return compact_json(item)

    return lines(value, "") + "\n"


def _nested(items: Iterable[Any]) -> bool:
    return any(isinstance(item, dict | list) for item in items)
