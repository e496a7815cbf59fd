"""Pages of released versions: rendered once in a site of their own, cached, and copied in after a render.

So no study runs for them, and they never enter the listing, the search index or the feed.
"""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from foldwise.cache.files import Json, digest, files_digest, files_in, read_cached, write, write_cached
from foldwise.errors import FoldwiseError
from foldwise.publishing.checks.leftovers import leftovers
from foldwise.publishing.checks.prose import Prose
from foldwise.publishing.project import Post, cache_of
from foldwise.publishing.report.plotly_js import has_partial
from foldwise.publishing.report.studies import say
from foldwise.publishing.site.extension_files import publishing_digest
from foldwise.publishing.versions.store import Version

_SETTINGS = ("_quarto.yml", "_brand.yml", "_variables.yml", "posts/_metadata.yml")
_NAMED_FILE = re.compile(r"[\w./-]+\.(?:s?css|html|js|lua|bib|csl|ya?ml|png|svg|ico|jpe?g)\b")


class Archive:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.settings = self._settings()
        quarto = Path(os.environ.get("QUARTO_SHARE_PATH", root)) / "version"
        release = quarto.read_text(encoding="utf-8") if quarto.is_file() else ""
        look = digest(files_digest(self.settings), publishing_digest(), release, str(has_partial(root)))
        self.folder = cache_of(root) / "archive" / look[:16]

    def pages(self, released: dict[Post, list[Version]]) -> Iterator[tuple[Post, str, Json]]:
        """For each version and each history: its post, its folder's name, and its html, files and bundle."""
        wanted = [(post, version) for post, versions in released.items() for version in (*versions, None)]
        usable = wanted if self._libraries_are_whole() else []
        entries = {
            (post, _name(version)): read_cached(self._entry(post, version)) for post, version in usable
        }
        if missing := [(post, each) for post, each in wanted if not entries.get((post, _name(each)))]:
            entries |= self.render(missing)
        return ((post, name, entry) for (post, name), entry in entries.items())

    def copy_libraries(self, output: Path) -> None:
        """Scripts and styles that only an older version needs."""
        for name in read_cached(self.folder / "libraries.json").get("names", ()):
            if not (target := output / "site_libs" / name).exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self.folder / "site_libs" / name, target)

    def render(self, pages: list[tuple[Post, Version | None]]) -> dict[tuple[Post, str], Json]:
        """Render versions (None is a post's history) and cache them."""
        import tempfile

        from foldwise.publishing import quarto
        from foldwise.publishing.site import thawing

        say(f"rendering {len(pages)} page{'s' * (len(pages) > 1)} of released versions")
        entries = {}
        with tempfile.TemporaryDirectory() as scratch:
            site = Path(scratch).resolve()
            thawing.lay_out_site(self.root, self.settings, site)
            laid = [thawing.lay_out_page(site, post, _name(version), version) for post, version in pages]
            quarto.render(site, quiet=True)
            for (post, version), entry in zip(pages, laid, strict=True):
                html = (site / "_site" / post.name / _name(version) / "index.html").read_text(
                    encoding="utf-8"
                )
                if version:
                    _refuse_leftovers(html, post, version)
                entries[post, _name(version)] = entry | {"html": html}
            libraries = site / "_site" / "site_libs"
            names = {path.relative_to(libraries).as_posix() for path in files_in(libraries)}
            for name in names:
                write(self.folder / "site_libs" / name, (libraries / name).read_bytes())
        names |= set(read_cached(self.folder / "libraries.json").get("names", ()))
        whole = sorted(name for name in names if (self.folder / "site_libs" / name).is_file())
        write_cached(self.folder / "libraries.json", {"names": whole})
        for post, version in pages:
            write_cached(self._entry(post, version), entries[post, _name(version)])
        for outdated in set(self.folder.parent.iterdir()) - {self.folder}:
            shutil.rmtree(outdated, ignore_errors=True)
        return entries

    def _libraries_are_whole(self) -> bool:
        names = read_cached(self.folder / "libraries.json").get("names", ())
        return bool(names) and all((self.folder / "site_libs" / name).is_file() for name in names)

    def _entry(self, post: Post, version: Version | None) -> Path:
        return self.folder / post.name / f"{version.manifest['checksum'] if version else 'history'}.json"

    def _settings(self) -> list[Path]:
        """The files that give the site its look: its configuration, what that names, and its extensions."""
        own = [path for name in _SETTINGS if (path := self.root / name).is_file()]
        named = {
            path.parent / name
            for path in own
            for name in _NAMED_FILE.findall(path.read_text(encoding="utf-8"))
        }
        inside = [
            path.resolve() for path in named if path.is_file() and path.resolve().is_relative_to(self.root)
        ]
        extensions = [path for path in files_in(self.root / "_extensions") if path.suffix != ".stamp"]
        return sorted({*own, *inside, *extensions})


def _name(version: Version | None) -> str:
    return version.name if version else "history"


def _refuse_leftovers(html: str, post: Post, version: Version) -> None:
    """Met only while releasing, when the frozen text is still the author's page."""
    if found := leftovers(html, lambda: Prose.of(version.prose.text, f"{post.name}/index.qmd")):
        raise FoldwiseError("\n".join(found), 1)
