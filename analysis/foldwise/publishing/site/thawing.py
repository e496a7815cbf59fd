"""Lays out frozen versions as a Quarto site with the look of the live one, and no hooks."""

import re
from pathlib import Path
from typing import Any

import yaml

from foldwise.cache.files import Json, compact_json, write
from foldwise.publishing.checks.prose import SHORTCODE
from foldwise.publishing.project import Post
from foldwise.publishing.report.presentation import presented
from foldwise.publishing.versions.snapshots import FILE_FIELDS, as_list
from foldwise.publishing.versions.store import Version

_LIVE_ONLY = ("aliases", "draft", "image", "listing", "categories", "date-modified", "output-file")
_UNLISTED = {"search": False, "header-includes": '<meta name="robots" content="noindex">'}


def lay_out_site(root: Path, settings: list[Path], site: Path) -> None:
    for path in settings:
        write(site / path.relative_to(root), path.read_bytes())
    config = yaml.safe_load((root / "_quarto.yml").read_text(encoding="utf-8"))
    config["project"] = {"type": "website", "render": ["**/index.qmd"]}
    website = config.get("website", {})
    config["website"] = _linked_to_html(
        {key: value for key, value in website.items() if key not in ("drafts", "sidebar")}
    )
    write(site / "_quarto.yml", yaml.safe_dump(config, allow_unicode=True, sort_keys=False))


def lay_out_page(site: Path, post: Post, name: str, version: Version | None) -> Json:
    """Write a version's page, or the empty page that a history goes into. Returns its files and bundle."""
    page = Post(site, f"{post.name}/{name}")
    if version is None:
        metadata, body = {"title": "Version history", "toc": False}, ""
        shown: Json = {"inserts": {}, "files": {}, "bundle": None}
    else:
        metadata, body = _metadata(version), _body(version)
        shown = presented(version.snapshot.results, page.name, post.root)
        shown["files"].pop("thumbnail.svg", None)
        for link, stored in version.manifest["attachments"].items():
            write(page.folder / stored, version.snapshot.attachments[link])
        served = body + str(metadata.get("css"))
        shown["attachments"] = [name for name in version.manifest["attachments"].values() if name in served]
    front = yaml.safe_dump(_UNLISTED | metadata | {"search": False}, allow_unicode=True, width=10_000)
    # A post may name itself in a shortcode; here that means this version, not the live post.
    text = SHORTCODE.sub(lambda code: re.sub(r"\s+post=[^\s>]+", "", code[0]), f"---\n{front}---\n{body}")
    write(page.page, text)
    write(page.cache("inserts"), compact_json(shown.pop("inserts")))
    return shown


def _metadata(version: Version) -> Json:
    metadata = {key: value for key, value in version.prose.metadata.items() if key not in _LIVE_ONLY}
    attached = version.manifest["attachments"]
    for field in metadata.keys() & set(FILE_FIELDS):
        if files := [attached.get(link, link) for link in as_list(metadata[field])]:
            metadata[field] = files[0] if len(files) == 1 else files
    if metadata.get("date") in ("today", "now", "last-modified"):
        metadata["date"] = version.manifest["date"]
    return metadata


def _body(version: Version) -> str:
    """The text, with its links mended for a page that lies one folder deeper."""
    prose, attached = version.prose, version.manifest["attachments"]
    text = prose.text
    for match in reversed(list(prose.local_links())):
        link = match[1]
        beside = link.startswith("/") or re.fullmatch(r"(\./)?(results\.json|figures/.*\.csv)", link)
        moved = attached.get(link) or _as_html(link if beside else f"../{link}")
        text = text[: match.start(1)] + moved + text[match.end(1) :]
    return text[prose.body_start :]


def _linked_to_html(setting: Any) -> Any:
    """The live pages are absent here, so Quarto cannot turn links to their sources into links to them."""
    if isinstance(setting, dict):
        return {key: _linked_to_html(value) for key, value in setting.items()}
    if isinstance(setting, list):
        return [_navigation_item(each) if _is_page(each) else _linked_to_html(each) for each in setting]
    return _as_html(setting) if _is_page(setting) else setting


def _navigation_item(page: str) -> Json:
    path = Path(page)
    name = (path.parent.name or "Home") if path.stem == "index" else path.stem
    return {"text": name.replace("-", " ").capitalize(), "href": _as_html(page)}


def _is_page(setting: Any) -> bool:
    return isinstance(setting, str) and " " not in setting and _as_html(setting) != setting


def _as_html(link: str) -> str:
    return link if "://" in link else re.sub(r"\.(qmd|md|ipynb)$", ".html", link)
