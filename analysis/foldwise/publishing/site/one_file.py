"""For `embed-resources: true`. Quarto packs a page before its figures are written, so they are added here."""

import base64
import mimetypes
import re
from dataclasses import replace
from urllib.parse import quote, unquote, unquote_to_bytes

from foldwise.cache.files import Json
from foldwise.publishing.markup import Tree
from foldwise.publishing.project import Post
from foldwise.publishing.report import plotly_js
from foldwise.publishing.versions.snapshot import Snapshot

_OWN_SCRIPT = re.compile(r'<script [^<>]*src="(?!data:)[^"]*/figures\.js"')
_ADDRESS = re.compile(r'(<(?:a|img|div)\s(?:[^<>]*?\s)?(href|src|data-spec))="([^"]+)"')


def is_embedded(page: str) -> bool:
    """By the result, since an option, a profile or a format's extension may each have asked for it."""
    return not _OWN_SCRIPT.search(page)


def packed(page: str, files: Json, results: Json, post: Post) -> str:
    """The page with its figures, their downloads and plotly.js inside it."""

    def inside(link: re.Match[str]) -> str:
        name = unquote(link[3]).removeprefix(post.base)
        if name not in files:
            return link[0]
        is_download = link[2] == "href"  # a browser will not go to a data address, but it saves one
        saved = f' download="{quote(name.rpartition("/")[2])}"' * (is_download and not name.endswith(".csv"))
        return f'{link[1]}="{_address(name, files[name].encode())}"{saved}'

    page = _ADDRESS.sub(inside, page)
    if not (bundle := plotly_js.bundle_for(results["figures"], post.root)):
        return page
    # figures.js asks for no plotly.js once it is defined.
    script = plotly_js.script(bundle, post.root).decode().replace("</script", "<\\/script")
    start = re.search(r"<main\b|<div [^<>]*data-plotly=", page)
    assert start
    return f"{page[: start.start()]}<script>{script}</script>\n{page[start.start() :]}"


def unpacked(working: Snapshot, released: Snapshot, post: Post) -> Snapshot:
    """The packed page as it would be with its files beside it, so that it can be compared with a version."""
    links = {content.replace(b"\r", b""): link for link, (_, content) in released.attachments.items()}
    tree = Tree(working.html)
    for node in tree.css('[src^="data:"]'):
        kind, _, data = (node.attributes["src"] or "").partition(",")
        content = base64.b64decode(data) if kind.endswith("base64") else unquote_to_bytes(data)
        node.attrs["src"] = quote(links.get(content.replace(b"\r", b""), "changed"))
    attachments = {
        link: (name, file.read_bytes() if (file := post.page.parent / link).is_file() else content)
        for link, (name, content) in released.attachments.items()
    }
    return replace(working, html=tree.html or "", attachments=attachments)


def _address(name: str, content: bytes) -> str:
    kind = mimetypes.MimeTypes().guess_type(name)[0]
    return f"data:{kind};charset=utf-8;base64,{base64.b64encode(content).decode()}"
