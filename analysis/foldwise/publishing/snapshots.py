"""The working copy of a post, in the form that a release freezes."""

from pathlib import Path
from urllib.parse import unquote

from foldwise.publishing.prose import Prose, resolve
from foldwise.publishing.site import PACKAGE, Post, is_generated
from foldwise.publishing.storage import Json, digest, portable_digest
from foldwise.publishing.versions import Snapshot

CITATION_FIELDS = ("bibliography", "csl")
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
    for field in CITATION_FIELDS:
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
    return [str(each) for each in (value if isinstance(value, list) else [value]) if each]


def provenance_of(post: Post, inputs: Json) -> Json:
    """Checksums of code and data, and library versions, with no path of the author's machine."""

    def portable(checksums: Json) -> Json:
        inside, outside = {}, []
        for name, checksum in checksums.items():
            path = post.root / name
            if checksum is None or not path.is_file():
                continue
            if path.is_relative_to(PACKAGE):
                inside[path.relative_to(PACKAGE.parent).as_posix()] = portable_digest(path.read_bytes())
            elif path.is_relative_to(post.root):
                inside[name] = checksum if name in inputs["stamps"] else portable_digest(path.read_bytes())
            elif not any(
                part.startswith(".") for part in path.parts
            ):  # hidden folders hold libraries' settings
                outside.append(checksum)
        return inside | ({"(outside the site)": digest(*sorted(outside))} if outside else {})

    libraries = {"Python": inputs["python"]} | inputs["libraries"]
    return {"code": portable(inputs["code"]), "data": portable(inputs["data"]), "libraries": libraries}
