"""Renders pages apart from a site: with its settings, but none of its pages, navigation, theme or hooks."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from foldwise.cache.files import Json, compact_json, files_in, write
from foldwise.publishing import quarto
from foldwise.publishing.project import config_of, html_format, settings
from foldwise.publishing.workspace import Workspace

BLANK = "blank.html"
_LIVE_ONLY = ("project", "profile", "book", "brand", "theme", "navbar", "sidebar", "page-footer", "drafts")


@contextmanager
def rendered_apart(root: Path, files: dict[str, str | bytes], inserts: dict[str, Json]) -> Iterator[Path]:
    """Yields the output of a site of these files and a blank page. `inserts` are by page, without suffix."""
    import yaml

    config = config_of(root)
    assert config
    kept = _without(settings(config.read_bytes()), _LIVE_ONLY + ("filters", "shortcodes") * (not inserts))
    kept["project"] = {"type": "website", "render": [f"/{name}.qmd" for name in ("blank", *inserts)]}
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch).resolve()
        for path in settings_files(root, [root / name for name in inserts]):
            write(site / path.relative_to(root), path.read_bytes())
        blank = "---\ntitle: Blank\n---\n"
        for name, content in (files | {config.name: yaml.safe_dump(kept), "blank.qmd": blank}).items():
            write(site / name, content)
        workspace = Workspace(site / ".foldwise")
        workspace.documents.mkdir(parents=True)
        workspace.put("site", {"pages": {name: name for name in inserts}, "released": {}, "alone": True})
        for name, each in inserts.items():
            write(workspace.folder / "inserts" / f"{name}.json", compact_json(each))
        quarto.render(
            site, *quarto.as_web_page(html_format(site), workspace), workspace=workspace, profile=False
        )
        yield site / "_site"


def settings_files(root: Path, pages: list[Path]) -> list[Path]:
    """The configuration that bears on these pages, the files that it names, and the site's extensions."""
    folders = {root, *(folder for page in pages for folder in page.parents if folder.is_relative_to(root))}
    names = ("_quarto.y*ml", "_metadata.y*ml", "_variables.yml")
    found = [path for folder in sorted(folders) for name in names for path in folder.glob(name)]
    for path in found:  # grows, since one YAML file may name another
        if path.suffix in (".yml", ".yaml"):
            for name in _texts(_without(settings(path.read_bytes()), _LIVE_ONLY)):
                named = (root / name[1:] if name[:1] == "/" else path.parent / name).resolve()
                if named.is_relative_to(root) and named not in found and named.is_file():
                    found.append(named)
    return sorted({*found, *(path for path in files_in(root / "_extensions") if path.suffix != ".stamp")})


def _without(setting: Any, names: tuple[str, ...]) -> Any:
    if not isinstance(setting, dict):
        return setting
    return {key: _without(value, names) for key, value in setting.items() if key not in names}


def _texts(setting: Any) -> Iterator[str]:
    if isinstance(setting, dict | list):
        for each in setting.values() if isinstance(setting, dict) else setting:
            yield from _texts(each)
    elif isinstance(setting, str) and len(setting) < 200 and "\n" not in setting:
        yield setting
