"""The stored form of a released version, described in docs/versions.md."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NoReturn

from foldwise.cache.files import Json, compact_json, diffable_json, digest, portable_digest, write
from foldwise.errors import FoldwiseError
from foldwise.publishing.project import Post, shown
from foldwise.publishing.versions.snapshot import Snapshot

FORMAT = 2
# Quarto neither renders nor copies what starts with an underscore.
_PAGE, _FILES = "_page.html", "_files/"


@dataclass(frozen=True)
class Version:
    folder: Path
    manifest: Json

    @property
    def number(self) -> int:
        return self.manifest["version"]

    @property
    def name(self) -> str:
        return f"v{self.number}"

    @cached_property
    def results(self) -> Json:
        results = json.loads(self.text("results.json"))
        for key, figure in results["figures"].items():
            figure["spec"] = json.loads(self.text(f"figures/{key}.json"))
            figure["csv"] = self.text(f"figures/{key}.csv")
        return results

    def snapshot(self) -> Snapshot:
        """Of a version in today's format; format_1 opens the others."""
        attachments = {
            link: (name.removeprefix(_FILES), (self.folder / name).read_bytes())
            for link, name in self.manifest["attachments"].items()
        }
        return Snapshot(self.text(_PAGE), self.results, attachments)

    def text(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")


def store(folder: Path, snapshot: Snapshot, about: Json) -> Version:
    """Write a version into `folder`. `about` holds its number, address, message, date and provenance."""
    files: dict[str, str | bytes] = {_PAGE: snapshot.html}
    figures = {}
    for key, figure in snapshot.results["figures"].items():
        files[f"figures/{key}.json"] = diffable_json(figure["spec"])
        files[f"figures/{key}.csv"] = figure["csv"]
        figures[key] = {name: part for name, part in figure.items() if name not in ("spec", "csv")}
    files["results.json"] = diffable_json(snapshot.results | {"figures": figures})
    files |= {_FILES + name: content for name, content in snapshot.attachments.values()}
    for name, content in files.items():
        write(folder / name, content)
    write(
        folder / ".gitignore",
        "# A version is whole only with all its files, whatever the site ignores.\n!*\n",
    )
    attachments = {link: _FILES + name for link, (name, _) in snapshot.attachments.items()}
    checksums = {name: portable_digest((folder / name).read_bytes()) for name in sorted(files)}
    manifest = {"format": FORMAT, **about, "attachments": attachments, "files": checksums}
    manifest["checksum"] = _seal(manifest)
    write(folder / "manifest.json", diffable_json(manifest))
    return Version(folder, manifest)


def versions_of(post: Post) -> list[Version]:
    """Every version, oldest first, each checked against its checksums."""
    names = [path.name for path in post.versions.glob("v*") if re.fullmatch(r"v[1-9]\d*", path.name)]
    last = max((int(name[1:]) for name in names), default=0)
    return [_opened(post, number) for number in range(1, last + 1)]


def _opened(post: Post, number: int) -> Version:
    folder = post.versions / f"v{number}"

    def refuse(name: str, fault: str) -> NoReturn:
        where = shown(folder, post.root)
        raise FoldwiseError(
            f"{where}/{name}: Version v{number} of {post.slug} is damaged: this file {fault}. "
            f"A released version never changes. Restore it (git restore {where}), and edit the post instead.",
            1,
        )

    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        intact = manifest["checksum"] == _seal(manifest) and manifest["version"] == number
        newer = manifest["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError):
        refuse("manifest.json", "is missing or unreadable")
    if newer:
        raise FoldwiseError(
            f"{shown(folder, post.root)} has format {manifest['format']}. Upgrade foldwise.", 1
        )
    if not intact:
        refuse("manifest.json", "was edited")
    for name, checksum in manifest["files"].items():
        if not (folder / name).is_file():
            refuse(name, "is missing")
        if portable_digest((folder / name).read_bytes()) != checksum:
            refuse(name, "was edited")
    return Version(folder, manifest)


def _seal(manifest: Json) -> str:
    return digest(compact_json({key: value for key, value in manifest.items() if key != "checksum"}))
