"""What a Quarto project needs in order to use foldwise, and how an existing one gets it."""

import os
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from foldwise.cache.files import Json, write
from foldwise.errors import FoldwiseError
from foldwise.publishing.project import Post, config_of, listed, shown, site_settings

_IGNORED = ("/.foldwise/", "/_extensions/foldwise/", "__pycache__/")


@dataclass(frozen=True)
class Need:
    section: str | None
    key: str
    item: str
    sign: str
    """What any way of writing it has, such as one with the command's full path."""
    at: int | None = None

    def is_met(self, settings: Json) -> bool:
        holder = settings.get(self.section) if self.section else settings
        return isinstance(holder, dict) and self.sign in str(holder.get(self.key))


# The site's own scripts may fetch data before the studies run, and should find checked pages after.
_BEFORE = Need("project", "pre-render", "foldwise hook before", "hook before")
_AFTER = Need("project", "post-render", "foldwise hook after", "hook after", at=0)
_NEEDS = (
    _BEFORE,
    _AFTER,
    Need(None, "shortcodes", "_extensions/foldwise/shortcodes.lua", "foldwise/shortcodes.lua"),
    Need(None, "filters", "_extensions/foldwise/page.lua", "foldwise/page.lua"),
)


def adopt(root: Path) -> list[str]:
    """Add what is missing, and return a sentence for each change."""
    from foldwise.publishing.site.config_file import ConfigFile

    config, settings, changes = ConfigFile(_config(root)), site_settings(root), []
    for need in (need for need in _NEEDS if not need.is_met(settings)):
        config.add(need.section, need.key, need.item, at=need.at)
        changes.append(f"{config.path.name}: added `{need.item}` to {need.key}")
    if changes:
        config.save()
    ignore = root / ".gitignore"
    text = ignore.read_bytes() if ignore.is_file() else b""
    present = {line.strip().strip(b"/") for line in text.splitlines()}
    if lines := [line for line in _IGNORED if line.strip("/").encode() not in present]:
        end = b"\r\n" if b"\r\n" in text else b"\n"
        write(ignore, end.join([*text.splitlines(), *map(str.encode, lines), b""]))
        changes.append(f".gitignore: added {', '.join(lines)}")
    return changes


def require_setup(root: Path) -> None:
    settings = site_settings(root)
    if missing := [f"`{need.item}`" for need in _NEEDS if not need.is_met(settings)]:
        raise _not_set_up(root, missing)


def require_checks(root: Path) -> None:
    """With only the first hook, a render would succeed, and publish pages that nothing had checked."""
    settings = site_settings(root)
    if _BEFORE.is_met(settings) and not _AFTER.is_met(settings):
        raise _not_set_up(root, [f"`{_AFTER.item}`"])


def enlist(post: Post) -> list[str]:
    """Where a site lists its pages or chapters, add a new post. Returns a sentence for each change."""
    settings, page = site_settings(post.root), shown(post.page, post.root)
    at = None
    if book := settings.get("book"):
        section, key, chapters = "book", "chapters", listed(book.get("chapters"))
        is_listed = page in str(book)
        at = chapters.index("references.qmd") if "references.qmd" in chapters else None
    else:
        section, key = "project", "render"
        patterns = [str(each).lstrip("./") for each in listed((settings.get(section) or {}).get(key))]
        # Quarto looks for a pattern in every folder, and takes all that is in a folder.
        is_listed = not patterns or any(
            fnmatch(page, each) or page.startswith(f"{each.rstrip('/')}/") for each in patterns
        )
    if is_listed:
        return []
    from foldwise.publishing.site.config_file import ConfigFile

    config = ConfigFile(_config(post.root))
    config.add(section, key, page, at=at)
    config.save()
    return [f"{config.path.name}: added {page} to {key}"]


def _config(root: Path) -> Path:
    config = config_of(root)
    assert config
    return config


def _not_set_up(root: Path, missing: list[str]) -> FoldwiseError:
    lacks = f": its {_config(root).name} lacks {' and '.join(missing)}" * (len(missing) < len(_NEEDS))
    return FoldwiseError(
        f"This Quarto site is not set up for foldwise{lacks}. Run `foldwise init {os.path.relpath(root)}`, "
        "which keeps the site's theme and settings."
    )
