"""Before Quarto renders: bring a post's results up to date, check its page, and store what it inserts."""

from foldwise.cache.files import (
    Json,
    compact_json,
    digest,
    file_digest,
    read_cached,
    write_cached,
    write_if_changed,
)
from foldwise.errors import FoldwiseError
from foldwise.publishing.checks.checks import problems
from foldwise.publishing.checks.prose import Prose
from foldwise.publishing.project import Post, shown
from foldwise.publishing.report import studies
from foldwise.publishing.report.plotly_js import has_partial
from foldwise.publishing.site.extension_files import publishing_digest
from foldwise.publishing.site.titles import front_keys
from foldwise.publishing.versions.store import Snapshot, Version, versions_of


def prepare(post: Post) -> Json:
    prose = Prose.read(post.page, post.root) if post.page.is_file() else None
    versions = versions_of(post)
    report = studies.current(post) if post.is_computed else None
    key = digest(
        report["checksum"] if report else "",
        prose.text if prose else "",
        *(version.manifest["checksum"] for version in versions),
        publishing_digest(),
        str(has_partial(post.root)),
    )
    entry = read_cached(post.cache("pages"))
    attached = entry.get("attached", {})
    if entry.get("key") != key or any(file_digest(post.root / name) != attached[name] for name in attached):
        entry = _prepared(post, prose, report, versions) | {"key": key}
        write_cached(post.cache("pages"), entry)
    write_inserts(post, entry["inserts"])
    return entry


def write_inserts(post: Post, inserts: Json) -> None:
    write_if_changed(post.cache("inserts"), compact_json(inserts).encode())


def checked_snapshot(post: Post, prose: Prose, results: Json) -> Snapshot:
    from foldwise.publishing.versions.snapshots import snapshot_of

    found = problems(prose, results, lambda: {post.slug: results}, numbers=True)
    has_thumbnail = "thumbnail" in results or (post.folder / "thumbnail.svg").exists()
    if prose.metadata.get("image") == "thumbnail.svg" and not has_thumbnail:
        remedy = "Call report.thumbnail(svg) in the study, or remove this line."
        found.append(
            f"{prose.place(prose.text.find('thumbnail.svg'))}: No study made the thumbnail. {remedy}"
        )
    if found:
        raise FoldwiseError("\n".join(found), 1)
    return snapshot_of(post, prose, results)


def _prepared(post: Post, prose: Prose | None, report: Json | None, versions: list[Version]) -> Json:
    # Imported here: jinja2 and YAML would take most of the time of a render with nothing to do.
    from foldwise.publishing.report.presentation import presented
    from foldwise.publishing.versions.history import slots_of
    from foldwise.publishing.versions.snapshots import attached_files

    entry: Json = {"inserts": {}, "files": {}, "bundle": None}
    working = None
    if prose and report:
        working = checked_snapshot(post, prose, report["results"])
        entry = presented(working.results, post.name, post.root)
        entry["front"] = front_keys(prose)
        entry["attached"] = {
            shown(path, post.root): file_digest(path) for path in attached_files(post, prose).values()
        }
    return entry | {"slots": slots_of(post, versions, working, has_page=prose is not None)}
