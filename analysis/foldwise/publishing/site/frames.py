"""Sets a frozen page into a live page of the site, for its theme and navigation."""

import posixpath
from collections.abc import Collection
from dataclasses import dataclass

from foldwise.publishing.markup import Tree, relink, remove
from foldwise.publishing.versions.snapshot import (
    ABOUT,
    BANNER,
    CONTENTS,
    Snapshot,
    extras_of,
    main_of,
    signature,
)

_FRAME = """main, script, style, link, footer.footer, #quarto-header, #quarto-content, #quarto-sidebar,
    #quarto-sidebar-glass, #quarto-search-results, #quarto-back-to-top"""
_OF_THE_LIVE_PAGE = f"""
    {ABOUT}, {CONTENTS}, .quarto-page-breadcrumbs, script[type^="ojs-"],
    :is(body, #quarto-content) > :not({_FRAME}),
    link[rel="canonical"], link[rel="next"], link[rel="prev"], meta[property^="og:"], meta[name^="twitter:"],
    meta[name^="citation_"], meta[name^="foldwise:"]"""
_LAYOUTS = {"fullcontent", "slimcontent"}


@dataclass(frozen=True)
class Frame:
    html: str
    folder: str
    """Of the live page, in the site."""
    front_page: str
    """The scripts and styles that it has too are the site's. Any others are the live page's own."""

    def around(
        self, snapshot: Snapshot, linked_from: str, folder: str, own_files: Collection[str] = ()
    ) -> str:
        """The page to publish in `folder`. The snapshot's links start at the folder `linked_from`."""
        page, frozen = Tree(self.html), Tree(snapshot.html)
        main = main_of(page)
        remove(page, _OF_THE_LIVE_PAGE)
        of_the_site = {signature(node) for node in extras_of(Tree(self.front_page or self.html))}
        kept = of_the_site - {signature(node) for node in extras_of(frozen)}
        for node in extras_of(page):
            if signature(node) not in kept or "quarto-listing" in signature(node):
                node.decompose()

        def from_here(start: str, path: str) -> str:
            return posixpath.relpath(posixpath.join("/", start, path), f"/{folder}")

        def in_version(path: str) -> str:
            if path in snapshot.attachments:
                return snapshot.attachments[path][0]
            beside = posixpath.relpath(posixpath.join("/", linked_from, path), f"/{folder}/..")
            return beside if beside in own_files else from_here(linked_from, path)

        relink(page, lambda path: from_here(self.folder, path))
        relink(frozen, in_version)
        for offset in page.css('meta[name="quarto:offset"]'):
            offset.attrs["content"] = from_here(".", ".") + "/"
        if language := frozen.css("html")[0].attributes.get("lang"):
            for name in ("lang", "xml:lang"):
                page.css("html")[0].attrs[name] = language
        head, body = page.css("head")[0], page.css("body")[0]
        theme = page.css_first("head > link[rel=stylesheet]") or head.css("*")[-1]
        for node in frozen.css('head > :has(~ meta[name="theme"]):not([charset])'):
            theme.insert_before(node)
        for node in frozen.css('meta[name="theme"] ~ *') + Tree('<meta name="robots" content="noindex">').css(
            "meta"
        ):
            head.insert_child(node)
        holder = page.css_first("#quarto-content")
        if holder:
            holder.attrs["class"] = (
                frozen.css("#quarto-content")[0].attributes["class"] or holder.attributes["class"]
            )
        for node in frozen.css(BANNER):
            (holder or main).insert_before(node)
        for node in frozen.css(f"{CONTENTS}, #quarto-content > main"):
            main.insert_before(node)
        main.decompose()
        for node in frozen.css("body > #quarto-content ~ *"):
            body.insert_child(node)
        live, own = (
            set((each.css("body")[0].attributes.get("class") or "").split()) for each in (page, frozen)
        )
        body.attrs["class"] = " ".join(sorted((live - _LAYOUTS) | (own & _LAYOUTS)))
        return page.html or ""
