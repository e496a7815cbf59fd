"""The code that results cite: its text, and a commit that holds it."""

from pathlib import Path

from foldwise.cache.files import Json, portable_digest, read_sealed, write_sealed
from foldwise.cache.reads import is_library
from foldwise.publishing.project import Post, cache_of, site_settings
from foldwise.publishing.versions.git import git, git_bytes
from foldwise.publishing.versions.store import Version

_MOST_COMMITS = 100

Sources = dict[str, bytes]
"""By their path in the site."""


def is_published(post: Post) -> bool:
    return post.front_matter.get("publish-source", site_settings(post.root).get("publish-source")) is True


def cited_names(results: Json) -> list[str]:
    records = (
        each for kind in ("values", "tables", "figures", "excerpts") for each in results[kind].values()
    )
    return list(dict.fromkeys(each["source"].rpartition(":")[0] for each in records))


def working_sources(results: Json, root: Path) -> Sources:
    """Without those of installed libraries."""
    paths = {name: root / name for name in cited_names(results) if name.endswith(".py")}
    is_ours = {name: path.is_file() and not is_library(path) for name, path in paths.items()}
    return {name: path.read_bytes() for name, path in paths.items() if is_ours[name]}


def to_store(post: Post, results: Json) -> Json:
    """What a release adds to its results, so that its lines can be shown after the study has changed."""
    if not is_published(post):
        return {}
    return {"sources": {name: text_of(code) for name, code in working_sources(results, post.root).items()}}


def released_sources(version: Version, root: Path) -> Sources:
    """As they were stored or, failing that, from wherever a file with the recorded checksum is found."""
    if "sources" in version.results:
        return {name: text.encode() for name, text in version.results["sources"].items()}
    working, found = working_sources(version.results, root), {}
    for name, checksum in recorded_checksums(version).items():
        remembered = cache_of(root) / "sources" / checksum
        if name in working and portable_digest(working[name]) == checksum:
            found[name] = working[name]
        elif code := read_sealed(remembered):
            found[name] = code
        elif held := _holder(root, name, checksum, version.manifest["provenance"]["commit"]):
            found[name] = held[1]
            write_sealed(remembered, held[1])
    return found


def recorded_checksums(version: Version) -> dict[str, str]:
    recorded = version.manifest["provenance"]["code"]
    return {name: recorded[name] for name in cited_names(version.results) if name in recorded}


def commit_with(root: Path, name: str, checksum: str, version: Version | None) -> str | None:
    """A commit in which the file has this checksum, and so the same lines. The version's own comes first."""
    made = version.manifest["provenance"] if version else {}
    # A shallow clone cannot look into that commit, but the release recorded that nothing differed from it.
    if made.get("commit") and not made["uncommitted_changes"] and made["code"].get(name) == checksum:
        return made["commit"]
    held = _holder(root, name, checksum, made.get("commit"))
    return held[0] if held else None


def _holder(root: Path, name: str, checksum: str, likely: str | None) -> tuple[str, bytes] | None:
    """The commit and the code. Most releases are made first and committed after, with their study."""
    history = git(root, "log", "--format=%H", f"-{_MOST_COMMITS}", "--", name).split()
    for commit in filter(None, (likely, *history)):
        if portable_digest(code := git_bytes(root, "cat-file", "blob", f"{commit}:./{name}")) == checksum:
            return commit, code
    return None


def folder_in_repository(root: Path) -> str:
    return git(root, "rev-parse", "--show-prefix")


def text_of(code: bytes) -> str:
    return code.decode("utf-8-sig", "replace").replace("\r\n", "\n")
