"""The parts of a page that speak of its versions: the line under the title, the citation, the history."""

from foldwise.cache.files import Json
from foldwise.publishing.checks.prose import SHORTCODE
from foldwise.publishing.project import Post
from foldwise.publishing.templating import render
from foldwise.publishing.versions.changes import changes_between, provenance_changes
from foldwise.publishing.versions.passages import passages_as_read
from foldwise.publishing.versions.store import Snapshot, Version


def slots_of(
    post: Post, versions: list[Version], working: Snapshot | None, has_page: bool
) -> dict[str, Json]:
    """HTML by page ("" for the post, "v1", ..., "history") and by slot."""
    latest = versions[-1] if versions else None
    shared = {"post": post, "latest": latest, "has_page": has_page}
    slots: dict[str, Json] = {}
    if has_page:
        unreleased = latest is not None and (
            working is None or bool(changes_between(latest.snapshot, working))
        )
        slots[""] = {
            "top": render(
                "version.html", version=None, unreleased=unreleased, computed=working is not None, **shared
            ),
            "bottom": _citation(post, latest, "") if latest else "",
        }
    for version in versions:
        slots[version.name] = {
            "top": render("version.html", version=version, unreleased=False, computed=True, **shared),
            "bottom": _citation(post, version, "../"),
        }
    if latest:
        steps = [_step(older, version) for older, version in zip([None, *versions], versions, strict=False)]
        slots["history"] = {
            "top": render("history.html", steps=steps[::-1], title=title_of(latest), **shared),
            "bottom": "",
        }
    return slots


def title_of(version: Version) -> str:
    values = version.snapshot.results["values"]
    title = str(version.prose.metadata.get("title", "Untitled"))
    title = SHORTCODE.sub(
        lambda code: values.get(code["rest"].strip().partition(" ")[0], {}).get("text", ""), title
    )
    return title.replace("]{.lit}", "").replace("[", "") if "{.lit}" in title else title


def _step(older: Version | None, version: Version) -> Json:
    if older is None:
        return {"version": version, "changes": None}
    changes = changes_between(older.snapshot, version.snapshot)
    numbers = [*changes.values, *changes.cells]
    inputs = provenance_changes(older.manifest["provenance"], version.manifest["provenance"])
    code = ("foldwise itself" if name.startswith("foldwise/") else name for name in inputs["code"])
    return {
        "version": version,
        "changes": changes,
        "changed": sum(None not in each for each in numbers),
        "added": sum(each.old is None for each in numbers),
        "removed": sum(each.new is None for each in numbers),
        "passages": passages_as_read(older.snapshot, version.snapshot),
        "code": list(dict.fromkeys(code)),
        "inputs": inputs,
    }


def _citation(post: Post, version: Version, up: str) -> str:
    authors = version.prose.metadata.get("author") or []
    names = [
        each.get("name", "") if isinstance(each, dict) else each
        for each in (authors if isinstance(authors, list) else [authors])
    ]
    names = [" ".join(map(str, name.values())) if isinstance(name, dict) else str(name) for name in names]
    return render("citation.html", post=post, version=version, up=up, authors=names, title=title_of(version))
