"""`foldwise release`, `diff` and `verify`."""

import re
import subprocess
import tempfile
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from foldwise.cache.files import Json
from foldwise.errors import FoldwiseError
from foldwise.publishing.checks.prose import FENCE, Prose
from foldwise.publishing.project import Post, cache_of
from foldwise.publishing.report import studies
from foldwise.publishing.site.archive import Archive
from foldwise.publishing.site.extension_files import install_extension
from foldwise.publishing.site.preparing import checked_snapshot
from foldwise.publishing.templating import render
from foldwise.publishing.versions.changes import Changes, changes_between, provenance_changes
from foldwise.publishing.versions.snapshots import provenance_of, snapshot_of
from foldwise.publishing.versions.store import Version, store, versions_of


def release(post: Post, message: str) -> Version:
    """Freeze the post as its next version: all of it or, on any problem, nothing."""
    if not message.strip():
        raise FoldwiseError("A release needs a message that tells readers what changed: -m TEXT.")
    report = studies.current(post)
    prose = Prose.read(post.page, post.root)
    snapshot = checked_snapshot(post, prose, report["results"])
    _refuse_what_cannot_be_frozen(prose)
    cache = cache_of(post.root)
    with FileLock(cache / "release.lock"), tempfile.TemporaryDirectory(dir=cache) as staging:
        versions = versions_of(post)
        if versions and not changes_between(versions[-1].snapshot, snapshot):
            raise FoldwiseError(
                f"Nothing has changed in {post.slug} since {versions[-1].name}, "
                "so there is nothing to release.",
                1,
            )
        about = {
            "version": len(versions) + 1,
            "date": datetime.now(UTC).date().isoformat(),
            "message": message.strip(),
            "provenance": _commit(post.root) | provenance_of(post, report["inputs"]),
        }
        version = store(Path(staging) / "version", snapshot, about)
        # A version can never be mended, so it must be seen to render first.
        install_extension(post.root)
        Archive(post.root).render([(post, version)])
        post.versions.mkdir(exist_ok=True)
        return replace(version, folder=version.folder.rename(post.versions / version.name))


def diff(post: Post) -> str:
    """The working copy against the latest version, in words."""
    versions = versions_of(post)
    if not versions:
        return (
            f"{post.slug} has no version yet. Release one with: "
            f'foldwise release {post.slug} -m "First version"'
        )
    report, latest = studies.current(post), versions[-1]
    working = snapshot_of(post, Prose.read(post.page, post.root), report["results"])
    changes = changes_between(latest.snapshot, working)
    return _told(post, latest, changes, provenance_of(post, report["inputs"]))


def verify(posts: list[Post], raw: bool) -> int:
    """Recompute each released post with no cache, and print what differs. Returns the exit code."""
    released = {post: versions[-1] for post in posts if (versions := versions_of(post))}
    if not released:
        raise FoldwiseError("No post has a released version to compare with. Run `foldwise release` first.")
    status = 0
    for post, latest in released.items():
        if not post.study.is_file():
            print(f"{post.slug}: {latest.name} is intact, but its study is gone, so it cannot be recomputed.")
            status = 1
            continue
        report = studies.run(post, "raw" if raw else "fresh", "verifying with no cache")
        recomputed = snapshot_of(post, latest.prose, report["results"])
        changes = replace(changes_between(latest.snapshot, recomputed), others=[])
        provenance = provenance_of(post, report["inputs"])
        if raw:
            provenance = _over_released_files(provenance, latest.manifest["provenance"])
        print(_told(post, latest, changes, provenance))
        status |= bool(changes)
    return status


def _over_released_files(now: Json, released: Json) -> Json:
    """Starting from the originals reads other files than the release did, which is no change to them."""
    return now | {
        kind: {name: now[kind].get(name, checksum) for name, checksum in released[kind].items()}
        for kind in ("code", "data")
    }


def _told(post: Post, latest: Version, changes: Changes, provenance: Json) -> str:
    inputs = provenance_changes(latest.manifest["provenance"], provenance)
    results = latest.snapshot.results
    n_cells = sum(
        len(table["rows"]) * (len(table["columns"]) - table["labels"]) for table in results["tables"].values()
    )
    counts = {"values": len(results["values"]), "table cells": n_cells, "figures": len(results["figures"])}
    text = render("changes.txt", post=post, latest=latest, changes=changes, inputs=inputs, counts=counts)
    return text.rstrip()


def _refuse_what_cannot_be_frozen(prose: Prose) -> None:
    cells = [
        fence.start()
        for fence in FENCE.finditer(prose.text)
        if re.match(r"\s*\{(python|r|julia)\b", fence["info"])
    ]
    live = [code.start for code in prose.shortcodes if code.name in ("env", "var", "embed")]
    if cells or live:
        raise FoldwiseError(
            f"{prose.place(min(cells + live))}: A code cell, or an env, var or embed shortcode, "
            "could show something "
            "else tomorrow, so it cannot be released. Compute it in the study.",
            1,
        )


def _commit(root: Path) -> Json:
    def git(*arguments: str) -> str:
        return subprocess.run(
            ["git", *arguments], cwd=root, capture_output=True, text=True, check=True
        ).stdout.strip()

    try:
        changed = git("status", "--porcelain", "--", ".", ":(exclude,glob)**/versions/**")
        return {"commit": git("rev-parse", "HEAD"), "uncommitted_changes": bool(changed)}
    except (OSError, subprocess.CalledProcessError):
        return {"commit": None, "uncommitted_changes": False}
