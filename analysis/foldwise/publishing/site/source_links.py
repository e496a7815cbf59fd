"""Makes each source label a link: to a page of the source where that is published, or to the repository."""

import html
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import quote

from foldwise.cache.files import Json, digest, portable_digest, read_sealed, write, write_sealed
from foldwise.publishing.project import Post, cache_of, site_section
from foldwise.publishing.site.frames import Frame
from foldwise.publishing.templating import render
from foldwise.publishing.versions import sources
from foldwise.publishing.versions.snapshot import Snapshot
from foldwise.publishing.versions.store import Version

_PAGE = "source/index.html"
_LABEL = re.compile(r'<span class="fw-source" data-source="([^"]+):(\d+)"></span>')
_HOLDER = re.compile(r'<(?:span|div) class="fw-(?:value|table)"[^<>]*? data-source="([^"]+):(\d+)"')


@dataclass(frozen=True)
class SourceLinks:
    root: Path
    published: sources.Sources
    in_repository: Callable[[str], str | None]

    def added_to(self, page: str, base: str = "") -> str:
        """`base` leads from the page to its folder."""

        def address(found: re.Match[str]) -> str:
            name, line = html.unescape(found[1]), found[2]
            if name in self.published:
                return html.escape(f"{quote(base)}{_PAGE}#{_anchor(name)}-{line}")
            return html.escape(f"{file}#L{line}") if (file := self.in_repository(name)) else ""

        def label(found: re.Match[str]) -> str:
            link = f'<a class="fw-source" href="{address(found)}" data-source="{found[1]}:{found[2]}"></a>'
            return link if address(found) else found[0]

        page = _HOLDER.sub(lambda at: at[0] + f' data-source-url="{address(at)}"' * bool(address(at)), page)
        return _LABEL.sub(label, page)

    def publish(
        self, frame: Frame, folder: str, title: str, back: str, version: Version | None, output: Path
    ) -> None:
        """Write the page of the source, if there is to be one. `back` leads from it to the post."""
        if self.published:
            files = {name: _anchor(name) for name in self.published}
            page = render("source.html", files=files, title=title, back=back, version=version)
            place = posixpath.dirname(f"{folder}/{_PAGE}")
            # The code goes in last, since the frame would search its thousands of elements for links.
            page = frame.around(Snapshot(page, {}, {}), place, place)
            for name, anchor in files.items():
                lines = enumerate(_highlighted(self.published[name], self.root), 1)
                code = "".join(f'<span id="{anchor}-{number}">{line}\n</span>' for number, line in lines)
                page = page.replace('<pre class="fw-code"></pre>', f'<pre class="fw-code">{code}</pre>', 1)
            write(output / folder / _PAGE, page)


def links_of(post: Post, results: Json, version: Version | None, *, is_live: bool) -> SourceLinks:
    """For a version or, with `is_live`, for the working copy whose latest version that is."""
    root, site = post.root, site_section(post.root)
    if version and not is_live:
        published = sources.released_sources(version, root) if sources.is_published(post) else {}
        checksums = sources.recorded_checksums(version)
    else:
        working = sources.working_sources(results, root)
        published = working if sources.is_published(post) else {}
        checksums = {name: portable_digest(code) for name, code in working.items()}

    @cache
    def in_repository(name: str) -> str | None:
        repository = site.get("repo-url", "").rstrip("/").removesuffix(".git")
        commit = (
            repository and name in checksums and sources.commit_with(root, name, checksums[name], version)
        )
        if not commit:
            return None
        folder = (site.get("repo-subdir") or sources.folder_in_repository(root)).strip("/")
        return f"{repository}/blob/{commit}/{quote(posixpath.normpath(posixpath.join(folder, name)))}"

    return SourceLinks(root, published, in_repository)


def _anchor(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]+", "-", name.removesuffix(".py"))


def _highlighted(code: bytes, root: Path) -> list[str]:
    """Each line as HTML. It is remembered, since it would be most of the work after a render."""
    file = cache_of(root) / "pictures" / digest("source", code)
    if not (marked := read_sealed(file)):
        from pygments import highlight
        from pygments.formatters import HtmlFormatter
        from pygments.lexers.python import PythonLexer

        lexer, formatter = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True, classprefix="fw-")
        write_sealed(file, marked := highlight(sources.text_of(code), lexer, formatter).encode())
    return marked.decode().removesuffix("\n").split("\n")
