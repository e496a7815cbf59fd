"""The working copy of a post, in the form that a release freezes."""

from pathlib import Path
from urllib.parse import unquote

from foldwise.cache.files import Json, digest, portable_digest
from foldwise.publishing.checks.prose import Prose, resolve
from foldwise.publishing.project import PACKAGE, Post, is_generated, shown
from foldwise.publishing.versions.store import Snapshot

FILE_FIELDS = ("bibliography", "csl", "css", "include-in-header", "include-before-body", "include-after-body")
_PAGES = (".qmd", ".md", ".ipynb", ".Rmd")


def snapshot_of(post: Post, prose: Prose, results: Json) -> Snapshot:
    """Tables, figures and excerpts that the page does not show are left out: they are never published."""
    used = {"tables": prose.keys("tbl"), "figures": prose.keys("fig"), "excerpts": prose.keys("code")}
    kept = {
        kind: {key: item for key, item in results[kind].items() if key in keys} for kind, keys in used.items()
    }
    attachments = {link: path.read_bytes() for link, path in attached_files(post, prose).items()}
    return Snapshot(prose, results | kept, attachments)


def attached_files(post: Post, prose: Prose) -> dict[str, Path]:
    links = [match[1] for match in prose.local_links()]
    for field in FILE_FIELDS:
        links += as_list(prose.metadata.get(field))
    files = {link: resolve(unquote(link), post.folder, post.root) for link in links}
    return {
        link: path
        for link, path in files.items()
        if path.is_file()
        and path.suffix not in _PAGES
        and not (path.is_relative_to(post.root) and is_generated(path, post.root))
    }


def as_list(value: object) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


def provenance_of(post: Post, inputs: Json) -> Json:
    """Checksums of code and data, and library versions.

    A folder of files gets one checksum, as do all files outside the site: their names can identify people.
    """
    folders = sorted(post.root / name for name in inputs["folders"])

    def label(path: Path) -> str | None:
        if path.is_relative_to(PACKAGE):
            return shown(path, PACKAGE.parent)
        if not path.is_relative_to(post.root):
            # Hidden folders hold libraries' settings.
            return None if any(part.startswith(".") for part in path.parts) else "(outside the site)"
        listed = (folder for folder in folders if path.suffix != ".py" and path.is_relative_to(folder))
        return shown(next((each for each in listed if each.is_relative_to(post.root)), path), post.root)

    def portable(checksums: Json) -> Json:
        found: dict[str, list[str]] = {}
        for name, checksum in checksums.items():
            path = post.root / name
            if path.is_file() and (key := label(path)):
                is_large = name in inputs["stamps"]
                found.setdefault(key, []).append(checksum if is_large else portable_digest(path.read_bytes()))
        return {key: each[0] if len(each) == 1 else digest(*sorted(each)) for key, each in found.items()}

    libraries = {"Python": inputs["python"]} | inputs["libraries"]
    return {"code": portable(inputs["code"]), "data": portable(inputs["data"]), "libraries": libraries}
