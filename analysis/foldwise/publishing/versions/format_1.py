"""Opens versions of format 1, which stored a page's source. Quarto turns that into a snapshot."""

import posixpath
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from foldwise.cache.files import Json
from foldwise.cache.keys import Key
from foldwise.cache.memo import DiskMemo
from foldwise.publishing.markup import Tree, relink
from foldwise.publishing.project import PAGE_SUFFIXES, Post, after_front_matter, cache_of, front_matter
from foldwise.publishing.report.presentation import inserts_of
from foldwise.publishing.templating import counted, say
from foldwise.publishing.versions.bare_site import BLANK, rendered_apart, settings_files
from foldwise.publishing.versions.snapshot import INSERTS, Attachment, Snapshot, published_files, snapshot_of
from foldwise.publishing.versions.store import Version

_LIVE_ONLY = ("aliases", "image", "listing", "categories", "date-modified", "output-file")


def snapshots_of(released: dict[Post, list[Version]]) -> dict[Path, Snapshot]:
    """Of versions in any format, by their folder."""
    pairs = [(post, version) for post, versions in released.items() for version in versions]
    old = [(post, version) for post, version in pairs if version.manifest["format"] == 1]
    found = {version.folder: version.snapshot() for _, version in pairs if version.manifest["format"] != 1}
    if old:
        root = old[0][0].root
        job = (
            _converted,
            [each.folder for _, each in old],
            settings_files(root, [post.page for post, _ in old]),
        )
        memo = DiskMemo(cache_of(root) / "versions")
        found |= memo.recall(Key(job).name, lambda: _converted(root, old))
        memo.forget_unused()
    return found


def address_of(version: Version, post: Post) -> str:
    """Where a version was released. Format 1 does not say, but a post was then named after its study."""
    if "address" in version.manifest:
        return version.manifest["address"]
    sources = Counter(each["source"].partition(":")[0] for each in version.results["values"].values())
    studies = [name for name, _ in sources.most_common() if posixpath.dirname(name) == "analysis"]
    if not studies or f"analysis/{post.slug.replace('-', '_')}.py" in version.manifest["provenance"]["code"]:
        return post.name
    return posixpath.join(posixpath.dirname(post.name), Path(studies[0]).stem.replace("_", "-"))


def _converted(root: Path, old: list[tuple[Post, Version]]) -> dict[Path, Snapshot]:
    say(f"rendering {counted(len(old), 'version')} of format 1")
    files: dict[str, str | bytes] = {}
    for post, version in old:
        files[f"{post.name}/{version.name}.qmd"] = _source(version)
        for name in version.manifest["attachments"].values():
            files[f"{post.name}/{version.name}/{name}"] = (version.folder / name).read_bytes()
    inserts = {f"{post.name}/{each.name}": _inserts(each.results, root) for post, each in old}
    with rendered_apart(root, files, inserts) as output:
        return {version.folder: _snapshot(post, version, output) for post, version in old}


def _inserts(results: Json, root: Path) -> Json:
    """A snapshot holds only the places of its tables and figures."""
    places = {
        kind: {key: f'<div {INSERTS[kind]}="{key}"></div>' for key in results[kind]}
        for kind in ("tables", "figures")
    }
    return inserts_of(results | {kind: {} for kind in places}, root) | places


def _source(version: Version) -> str:
    import yaml

    def stored(setting: Any) -> Any:
        """A bibliography, a style or an include is the version's own copy."""
        if isinstance(setting, list):
            return [stored(each) for each in setting]
        name = version.manifest["attachments"].get(setting) if isinstance(setting, str) else None
        return f"{version.name}/{name}" if name else setting

    text = version.text("_post.qmd")
    front = {key: stored(value) for key, value in front_matter(text).items() if key not in _LIVE_ONLY}
    if front.get("date") in ("today", "now", "last-modified"):
        front["date"] = version.manifest["date"]
    return f"---\n{yaml.safe_dump(front | {'draft': False}, width=10_000)}---\n{after_front_matter(text)}"


def _snapshot(post: Post, version: Version, output: Path) -> Snapshot:
    stored: dict[str, str] = {}
    for link, name in version.manifest["attachments"].items():
        from_root = posixpath.relpath(link, f"/{post.name}") if link.startswith("/") else link
        stored |= {posixpath.normpath(unquote(from_root)): name, f"{version.name}/{name}": name}
    made = published_files(post, output)

    def attachment(link: str) -> Attachment | None:
        if link in stored:
            return stored[link], (version.folder / stored[link]).read_bytes()
        return made(link)

    html, blank = ((output / name).read_text("utf-8") for name in (f"{post.name}/{version.name}.html", BLANK))
    date = front_matter(version.text("_post.qmd")).get("date")
    snapshot = snapshot_of(html, version.results, attachment, date=date, blank_page=blank)
    return Snapshot(_with_links_to_pages(snapshot.html), snapshot.results, snapshot.attachments)


def _with_links_to_pages(html: str) -> str:
    """The other pages were absent, so Quarto left links that lead to their sources."""
    tree = Tree(html)
    relink(tree, lambda path: posixpath.splitext(path)[0] + ".html" if path.endswith(PAGE_SUFFIXES) else path)
    return tree.html or ""
