"""The parts of a page that speak of its versions: the line under the title, the citation, the history."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from foldwise.cache.files import Json
from foldwise.publishing.project import Post
from foldwise.publishing.templating import render
from foldwise.publishing.versions.changes import changes_between, provenance_changes
from foldwise.publishing.versions.snapshot import Snapshot
from foldwise.publishing.versions.store import Version


@dataclass(frozen=True)
class History:
    post: Post
    versions: list[Version]
    snapshots: dict[Path, Snapshot]
    live_page: str | None
    """The way to the live page from a version's, if there is one."""
    offers: dict[str, str] = field(default_factory=dict)
    """The live page's links to itself in other formats, by their names."""

    def slots(self, version: Version | None, *, computed: bool = True, unreleased: bool = False) -> Json:
        """For a version's page or, with None, the live one."""
        cited = version or (self.versions[-1] if self.versions else None)
        shared = self._shared | {"up": "../" if version else self.post.base, "offers": self.offers}
        top = render("version.html", version=version, computed=computed, unreleased=unreleased, **shared)
        if cited is None:
            return {"top": top, "bottom": ""}
        return {
            "top": top,
            "bottom": render("citation.html", version=cited, page=self.snapshots[cited.folder], **shared),
        }

    def page(self) -> str:
        steps = [self._step(*pair) for pair in zip([None, *self.versions], self.versions, strict=False)]
        title = self.snapshots[self.versions[-1].folder].title
        return render("history.html", steps=steps[::-1], title=title, **self._shared)

    @property
    def _shared(self) -> Json:
        latest = self.versions[-1] if self.versions else None
        return {"post": self.post, "latest": latest, "live_page": self.live_page}

    def _step(self, older: Version | None, version: Version) -> Json:
        if older is None:
            return {"version": version, "changes": None}
        changes = changes_between(self.snapshots[older.folder], self.snapshots[version.folder])
        counts: dict[str, Counter[str]] = {"number": Counter()}
        for change in (*changes.values, *changes.cells):
            how = "added" if change.old is None else "removed" if change.new is None else "changed"
            counts.setdefault(change.kind, Counter())[how] += 1
        inputs = provenance_changes(older.manifest["provenance"], version.manifest["provenance"])
        return {"version": version, "changes": changes, "counts": counts, "inputs": inputs}
