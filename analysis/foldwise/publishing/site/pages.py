"""After a render: puts each post's figures and numbers beside its page, and publishes its versions."""

import posixpath
import re
from dataclasses import replace
from pathlib import Path

from foldwise.cache.files import Json, read_json, write
from foldwise.publishing.checks.document import Document
from foldwise.publishing.project import Post, shown
from foldwise.publishing.report import plotly_js
from foldwise.publishing.report.presentation import files_of, inserts_of
from foldwise.publishing.site import one_file, source_links
from foldwise.publishing.site.cards import with_card
from foldwise.publishing.site.frames import Frame
from foldwise.publishing.templating import render
from foldwise.publishing.versions.changes import changes_between
from foldwise.publishing.versions.format_1 import address_of, snapshots_of
from foldwise.publishing.versions.history import History
from foldwise.publishing.versions.snapshot import Snapshot, working_snapshot
from foldwise.publishing.versions.store import versions_of
from foldwise.publishing.workspace import Workspace

_SLOT = re.compile(r'<div data-foldwise-slot="(\w+)">\s*</div>')
_INSERT = re.compile(r'<div data-(table|figure)="([^"]+)"></div>')


def publish(
    posts: list[Post], documents: list[Document], workspace: Workspace, output: Path, other: Path | None
) -> None:
    """`other` is any page of this render. It frames the versions of a post whose own page is gone."""
    pages = {each.post: each for each in documents if _SLOT.search(each.written)}
    for draft in (each for each in documents if each.is_emptied_draft and each.post.is_computed):
        draft.output.unlink()  # even its address may say too much
    released = {post: versions_of(post) for post in posts}
    # Of all posts, so that a render of one page finds the work of a full render remembered.
    snapshots = snapshots_of(released)
    front_page = front.read_text(encoding="utf-8") if (front := output / "index.html").is_file() else ""
    for post, versions in released.items():
        document = pages.get(post)
        if document:
            live = posixpath.relpath(shown(document.output, output), f"{post.name}/v1")
            history = History(post, versions, snapshots, live)
            # An embedded page holds its own copy of the theme, which the front page does not have.
            like = "" if one_file.is_embedded(document.written) else front_page
            frame = Frame(document.written, _folder(document.output, output), like)
            offers = _other_formats(document, documents)
            results = read_json(workspace.outcome(post)).get("results")
            _complete(document, results, replace(history, offers=offers), frame, output)
            _publish_versions(history, frame, output)
        elif other and not post.page.is_file():
            frame = Frame(other.read_text(encoding="utf-8"), _folder(other, output), front_page)
            _publish_versions(History(post, versions, snapshots, None), frame, output)


def _other_formats(page: Document, documents: list[Document]) -> dict[str, str]:
    """The files that this render also made of the page. For a PDF, Pandoc's output was only a step."""
    outputs = (each.output for each in documents if each.page == page.page)
    files = (path.with_suffix(".pdf") if path.suffix in (".typ", ".tex") else path for path in outputs)
    found = {file.suffix: file for file in files if file.is_file()}
    return {
        name: posixpath.relpath(found[suffix].as_posix(), page.output.parent.as_posix())
        for suffix, name in ((".pdf", "PDF"), (".docx", "Word"))
        if suffix in found
    }


def _complete(document: Document, results: Json | None, history: History, frame: Frame, output: Path) -> None:
    post, is_embedded = history.post, one_file.is_embedded(document.written)
    working = compared = working_snapshot(document, results, output) if results else None
    version = history.versions[-1] if history.versions else None
    latest = history.snapshots[version.folder] if version else None
    if is_embedded and working and latest:
        compared = one_file.unpacked(working, latest, post)
    unreleased = latest is not None and (compared is None or bool(changes_between(latest, compared)))
    slots = history.slots(None, computed=working is not None, unreleased=unreleased)
    html = _SLOT.sub(lambda slot: slots[slot[1]], document.written)
    if working:
        files = files_of(working.results)
        _write_files(files, working.results, post.name, post.root, output)
        links = source_links.links_of(post, working.results, version, is_live=True)
        links.publish(frame, post.name, working.title, history.live_page or "", None, output)
        html = with_card(links.added_to(html, post.base), working, post, post.name, output)
        if is_embedded:
            html = one_file.packed(html, files, working.results, post)
    write(document.output, html if is_embedded else plotly_js.with_head_start(html))


def _publish_versions(history: History, frame: Frame, output: Path) -> None:
    post = history.post
    linked_from = posixpath.dirname(shown(post.page, post.root))
    for version in history.versions:
        snapshot, folder = history.snapshots[version.folder], f"{post.name}/{version.name}"
        files = files_of(snapshot.results)
        parts = {"slot": history.slots(version)} | inserts_of(snapshot.results, post.root, folder)
        html = _filled(frame.around(snapshot, linked_from, folder, files), parts)
        links = source_links.links_of(post, snapshot.results, version, is_live=False)
        links.publish(frame, folder, snapshot.title, "../index.html", version, output)
        html = with_card(links.added_to(html), snapshot, post, folder, output)
        everything = dict(snapshot.attachments.values()) | files
        _write_files(everything | {"index.html": html}, snapshot.results, folder, post.root, output)
        if (address := address_of(version, post)) != post.name:
            _redirect(address, post.name, version.name, everything, history.live_page, output)
    if history.versions:
        html = frame.around(Snapshot(history.page(), {}, {}), f"{post.name}/history", f"{post.name}/history")
        write(output / post.name / "history" / "index.html", html)


def _filled(html: str, parts: Json) -> str:
    html = _SLOT.sub(lambda slot: parts["slot"][slot[1]], html)
    return _INSERT.sub(lambda insert: parts[f"{insert[1]}s"][insert[2]], html)


def _write_files(files: Json, results: Json, folder: str, root: Path, output: Path) -> None:
    for name, content in files.items():
        write(output / folder / name, content)
    if bundle := plotly_js.bundle_for(results["figures"], root):
        plotly_js.publish(bundle, root, output)


def _redirect(old: str, new: str, version: str, files: Json, live_page: str | None, output: Path) -> None:
    """A renamed post's old addresses may have been cited. One that a page has taken is left to it."""
    targets = {version: f"{version}/index.html", "history": "history/index.html"}
    targets[""] = f"{version}/{live_page or 'index.html'}"
    for name, target in targets.items():
        page = output / old / name / "index.html"
        if not page.exists() or 'http-equiv="refresh"' in page.read_text(encoding="utf-8"):
            write(page, render("redirect.html", to=posixpath.relpath(f"{new}/{target}", f"{old}/{name}")))
            for file, content in files.items() if name == version else ():
                write(output / old / version / file, content)


def _folder(page: Path, output: Path) -> str:
    return shown(page.parent, output)
