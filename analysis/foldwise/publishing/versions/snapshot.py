"""What a reader of a post gets: its page without the site around it, its results, and its files."""

import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from foldwise.cache.files import Json, files_in
from foldwise.publishing.checks.document import Document
from foldwise.publishing.markup import Node, Tree, css_with_links, paragraphs, relink, remove
from foldwise.publishing.project import PAGE_SUFFIXES, Post

INSERTS = {"tables": "data-table", "figures": "data-figure", "excerpts": "data-excerpt"}
CONTENTS = "#quarto-margin-sidebar, #quarto-sidebar-toc-left"
BANNER = "body > #title-block-header"
ABOUT = 'head > title, meta:is([name="author"], [name="description"], [name="keywords"], [name^="dcterms"])'
_NOT_CONTENT = """
    .hidden, .quarto-page-breadcrumbs, .toc-actions, .quarto-alternate-formats, .quarto-alternate-notebooks,
    #quarto-embedded-source-code-modal, .code-tools-button, .code-tools-button + .dropdown-menu"""
_AFTER_THE_BODY = "#quarto-content > main ~ :not(script, style, link, input, .page-navigation, [id^=quarto-])"
_SITES_LIBRARY = re.compile(r"libs/(quarto-(nav|search|html)|bootstrap|clipboard|quarto-contrib/foldwise-)")

Attachment = tuple[str, bytes]
"""The name under which a version publishes a file, and its content."""


@dataclass(frozen=True)
class Snapshot:
    html: str
    """Links are as on the live page. Tables and figures are empty elements, which `results` fill."""
    results: Json
    attachments: dict[str, Attachment]
    """By the page's link to each."""

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.html)

    @property
    def title(self) -> str:
        heading = self.tree.css_first("h1.title") or self.tree.css_first("title")
        return " ".join(paragraphs(heading, lambda _: None)) if heading else "Untitled"

    @property
    def authors(self) -> list[str]:
        return [node.attributes["content"] or "" for node in self.tree.css('meta[name="author"]')]


def snapshot_of(
    page: str,
    results: Json,
    attachment: Callable[[str], Attachment | None],
    *,
    date: object,
    blank_page: str = "",
    resources: Iterable[str] = (),
) -> Snapshot:
    """Scripts and styles that the site's `blank_page` also has are the site's, and are left out."""
    tree = Tree(page)
    main = main_of(tree)
    remove(tree, _NOT_CONTENT)
    for included in tree.css(_AFTER_THE_BODY):
        main.insert_child(included)
        included.decompose()
    for comment in [node for node in main.traverse(include_text=True) if node.is_comment_node]:
        comment.decompose()
    shown = {
        kind: {node.attributes[name] for node in main.css(f"[{name}]")} for kind, name in INSERTS.items()
    }
    for node in main.css("[data-table], [data-figure]"):
        name = "data-table" if "data-table" in node.attributes else "data-figure"
        node.replace_with(_element(f'<div {name}="{node.attributes[name]}"></div>'))
    for node in tree.css("p.date-modified" + ", p.date" * (date in ("today", "now", "last-modified"))):
        node.attrs["data-moves"] = "true"
    html = _without_the_site(tree, main, {signature(node) for node in extras_of(Tree(blank_page))})
    kept = {
        kind: {key: each for key, each in results[kind].items() if key in shown[kind]} for kind in INSERTS
    }
    return Snapshot(html, results | kept, _used_files(html, resources, attachment))


def working_snapshot(document: Document, results: Json, output: Path, blank_page: str = "") -> Snapshot:
    """Of a page that Quarto has just rendered into `output`."""
    post = document.post
    named = [
        path for each in document.resources if each[0] not in "/!" for path in post.page.parent.glob(each)
    ]
    files = [file for path in named for file in (files_in(path) if path.is_dir() else [path])]
    resources = [Path(os.path.relpath(file, post.page.parent)).as_posix() for file in files]
    resources += re.findall(r"""FileAttachment\(\s*["']([^"']+)""", Tree(document.html).text())  # for OJS
    attachment, date = published_files(post, output), post.front_matter.get("date")
    return snapshot_of(
        document.written, results, attachment, date=date, blank_page=blank_page, resources=resources
    )


def published_files(post: Post, output: Path) -> Callable[[str], Attachment | None]:
    """Finds the files that Quarto copied or made for a page. Other pages are not among them."""
    folder = post.page.parent.relative_to(post.root).as_posix()

    def attachment(link: str) -> Attachment | None:
        name = posixpath.normpath(posixpath.join(folder, link))
        source = post.root / name
        is_made = any(part == "site_libs" or part.endswith("_files") for part in name.split("/")[:-1])
        is_page = source.suffix == ".html" and any(source.with_suffix(end).exists() for end in PAGE_SUFFIXES)
        if (
            name.startswith("..")
            or is_page
            or not ((is_made or source.is_file()) and (output / name).is_file())
        ):
            return None
        return f"files/{name}" if link.startswith("../") else link, (output / name).read_bytes()

    return attachment


def main_of(tree: Tree) -> Node:
    """The element that holds the page's content. Some of Quarto's layouts have none, and are given one."""
    if not tree.css_first("main"):
        holder = tree.css_first("#quarto-content") or tree.body
        assert holder
        holder.inner_html = f'<main class="content column-page">{holder.inner_html}</main>'
        for script in tree.css("main > script[id^=quarto-html]"):
            holder.insert_child(script)
            script.decompose()
    return tree.css("main")[0]


def extras_of(tree: Tree) -> list[Node]:
    """The scripts and styles outside the content, but for those that every page of Quarto's has."""
    inside = {node.mem_id for node in tree.css("main *")}
    found = tree.css("script, style, link[rel~=stylesheet]")
    return [node for node in found if node.mem_id not in inside and not is_quartos(node)]


def is_quartos(node: Node) -> bool:
    return (node.id or "").startswith("quarto-") or bool(_SITES_LIBRARY.search(_address(node)))


def signature(node: Node) -> str:
    return re.sub(r"^(\.+/)+", "", _address(node)) or node.text()


def _address(node: Node) -> str:
    return node.attributes.get("src") or node.attributes.get("href") or ""


def _element(html: str) -> Node:
    return Tree(html).css("body > *")[0]


def _without_the_site(tree: Tree, main: Node, of_the_site: Collection[str]) -> str:
    extras = {node.mem_id for node in extras_of(tree) if signature(node) not in of_the_site}

    def html(selector: str, only: Collection[int] | None = None) -> str:
        return "\n".join(
            node.html or "" for node in tree.css(selector) if only is None or node.mem_id in only
        )

    def attribute(selector: str, name: str = "class") -> str:
        return next((node.attributes.get(name) or "" for node in tree.css(selector)), "").replace('"', "")

    # Styles that come before the theme's must stay before them.
    early = {node.mem_id for node in tree.css("head > :has(~ #quarto-bootstrap)")} & extras
    head = [html(ABOUT), html("head > *", early), '<meta name="theme">']
    return "\n".join(
        [
            f'<!DOCTYPE html>\n<html lang="{attribute("html", "lang")}">\n<head>\n<meta charset="utf-8">',
            *head,
            html("head > *", extras - early),
            f'</head>\n<body class="{attribute("body")}">',
            html(BANNER),
            f'<div id="quarto-content" class="{attribute("#quarto-content")}">',
            html(CONTENTS),
            f"{main.html}\n</div>",
            html("body *", extras),
            "</body>\n</html>\n",
        ]
    )


def _used_files(
    html: str, resources: Iterable[str], attachment: Callable[[str], Attachment | None]
) -> dict[str, Attachment]:
    """What the page refers to, and what its style sheets and embedded pages do in turn."""
    links = list(resources)

    def noting(folder: str) -> Callable[[str], str]:
        def note(path: str) -> str:
            links.append(posixpath.normpath(posixpath.join(folder, path)))
            return path

        return note

    relink(Tree(html), noting(""))
    found: dict[str, Attachment] = {}
    for link in links:  # grows as files are read
        if link not in found and (file := attachment(link)):
            found[link] = file
            if link.endswith(".css"):
                css_with_links(file[1].decode(errors="replace"), noting(posixpath.dirname(link)))
            elif link.endswith((".html", ".svg")):
                relink(Tree(file[1].decode(errors="replace")), noting(posixpath.dirname(link)))
    return found
