"""`foldwise release`, `diff` and `verify`."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from foldwise.cache.files import Json
from foldwise.errors import FoldwiseError
from foldwise.publishing.checks.proof import proof_of
from foldwise.publishing.project import Post, cache_of
from foldwise.publishing.templating import render
from foldwise.publishing.versions.bare_site import BLANK, rendered_apart
from foldwise.publishing.versions.changes import Changes, changes_between, provenance_changes, result_changes
from foldwise.publishing.versions.format_1 import snapshots_of
from foldwise.publishing.versions.git import git
from foldwise.publishing.versions.passages import cell_outputs
from foldwise.publishing.versions.snapshot import INSERTS, Snapshot, working_snapshot
from foldwise.publishing.versions.sources import to_store
from foldwise.publishing.versions.store import FORMAT, Version, store, versions_of


def release(post: Post, message: str) -> Version:
    """Freeze the post as its next version: all of it or, on any problem, nothing."""
    if not message.strip():
        raise FoldwiseError("A release needs a message that tells readers what changed: -m TEXT.")
    if post.front_matter.get("draft") is True:
        raise FoldwiseError(
            f"{post.slug} is a draft, which has no readers. Remove `draft: true` to release it.", 1
        )
    commit = _commit(post.root)
    with ThreadPoolExecutor(1) as beside:
        blank = beside.submit(_blank_page, post.root)
        with proof_of(post.root, post, "record") as proof:
            proof.check()
            outcome = proof.outcome(post)
            results = outcome["results"] | to_store(post, outcome["results"])
            snapshot = working_snapshot(proof.documents[0], results, proof.output, blank.result())
    cache = cache_of(post.root)
    with FileLock(cache / "release.lock"), tempfile.TemporaryDirectory(dir=cache) as staging:
        versions = versions_of(post)
        latest = versions[-1] if versions and versions[-1].manifest["format"] == FORMAT else None
        if latest and not changes_between(latest.snapshot(), snapshot):
            problem = (
                f"Nothing has changed in {post.slug} since {latest.name}, so there is nothing to release."
            )
            raise FoldwiseError(problem, 1)
        about = {
            "version": len(versions) + 1,
            "address": post.name,
            "date": datetime.now(UTC).date().isoformat(),
            "message": message.strip(),
            "provenance": commit | outcome["provenance"],
        }
        version = store(Path(staging) / "version", snapshot, about)
        post.versions.mkdir(parents=True, exist_ok=True)
        return replace(version, folder=version.folder.rename(post.versions / version.name))


def is_ignored_by_git(version: Version) -> bool:
    return bool(git(version.folder, "check-ignore", "manifest.json"))


def diff(post: Post) -> str:
    """The working copy against the latest version, in words."""
    if not (versions := versions_of(post)):
        return f'{post.slug} has no version yet. Make one with: foldwise release {post.slug} -m "First"'
    with proof_of(post.root, post, "record") as proof:
        outcome = proof.outcome(post)
        working = working_snapshot(proof.documents[0], outcome["results"], proof.output)
    released: Snapshot = snapshots_of({post: versions[-1:]})[versions[-1].folder]
    return _told(post, versions[-1], changes_between(released, working), outcome["provenance"])


def verify(posts: list[Post], raw: bool) -> int:
    """Recompute each released post with nothing remembered, and print what differs. Returns the exit code."""
    released = {post: versions[-1] for post in posts if (versions := versions_of(post))}
    if not released:
        which = f"{posts[0].slug} has no" if len(posts) == 1 else "No post has a"
        raise FoldwiseError(f"{which} released version to compare with. Run `foldwise release` first.")
    status = 0
    for post, latest in released.items():
        if not post.is_computed:
            print(
                f"{post.slug}: {latest.name} is intact, but cannot be recomputed without its study and page."
            )
            status = 1
            continue
        with proof_of(post.root, post, "raw" if raw else "fresh") as proof:
            outcome = proof.outcome(post)
            cells = cell_outputs(working_snapshot(proof.documents[0], outcome["results"], proof.output))
        results, provenance = outcome["results"], outcome["provenance"]
        for kind in INSERTS:
            results[kind] = {key: each for key, each in results[kind].items() if key in latest.results[kind]}
        for kind in ("code", "data") if raw else ():
            # Starting from the originals reads other files than the release did, which is no change to them.
            recorded = latest.manifest["provenance"][kind]
            provenance[kind] = {name: provenance[kind].get(name, recorded[name]) for name in recorded}
        changes = result_changes(latest.results, results)
        if latest.manifest["format"] > 1 and cells != cell_outputs(latest.snapshot()):
            changes.others.append("the output of a code cell")
        print(_told(post, latest, changes, provenance))
        status |= bool(changes)
    return status


def _told(post: Post, latest: Version, changes: Changes, provenance: Json) -> str:
    inputs = provenance_changes(latest.manifest["provenance"], provenance)
    results = latest.results
    cells = sum(
        len(each["rows"]) * (len(each["columns"]) - each["labels"]) for each in results["tables"].values()
    )
    counts = {"value": len(results["values"]), "table cell": cells, "figure": len(results["figures"])}
    return render(
        "changes.txt", post=post, latest=latest, changes=changes, inputs=inputs, counts=counts
    ).rstrip()


def _blank_page(root: Path) -> str:
    with rendered_apart(root, {}, {}) as output:
        return (output / BLANK).read_text(encoding="utf-8")


def _commit(root: Path) -> Json:
    changed = git(root, "status", "--porcelain", "--", ".", ":(exclude,glob)**/versions/**")
    commit = git(root, "rev-parse", "HEAD")
    return {"commit": commit or None, "uncommitted_changes": bool(commit and changed)}
