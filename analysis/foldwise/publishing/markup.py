"""The words and the links of HTML."""

import posixpath
import re
from collections.abc import Callable, Iterator
from urllib.parse import quote, unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser as Tree
from selectolax.lexbor import LexborNode as Node

__all__ = ["Node", "Tree", "css_with_links", "paragraphs", "relink", "remove"]

_INLINE = "a, abbr, b, cite, code, del, em, i, ins, mark, q, s, small, span, strong, sub, sup, u"
_IN_CSS = re.compile(r"""(url\(\s*["']?|@import\s+["'])([^"')]+)""")
_ADDRESSES = ("href", "src", "poster", "data", "data-src", "xlink:href")

Move = Callable[[str], str]


def paragraphs(node: Node, stand_in: Callable[[Node], str | None]) -> list[str]:
    """The text of each block. Where `stand_in` gives a text for an element, that replaces it."""
    inline = {*_INLINE.split(", ")}

    def pieces(parent: Node) -> Iterator[str]:
        for child in parent.iter(include_text=True):
            if child.tag == "-text":
                yield (child.text_content or "").replace("\n", " ")
            elif (text := stand_in(child) if child.is_element_node else "") is not None:
                yield text
            elif child.tag in inline:
                yield from pieces(child)
            else:
                yield from ("\n", *pieces(child), "\n")

    return [text for block in "".join(pieces(node)).split("\n") if (text := " ".join(block.split()))]


def remove(tree: Tree | Node, selector: str) -> None:
    for node in reversed(tree.css(selector)):
        node.decompose(recursive=False)


def relink(tree: Tree | Node, move: Move) -> None:
    """Pass each relative path that the page refers to through `move`."""
    for node in tree.css("*"):
        for name, value in node.attributes.items():
            if value and name in _ADDRESSES:
                node.attrs[name] = _moved(value, move)
            elif value and name == "srcset":
                node.attrs[name] = re.sub(
                    r"(^\s*|,\s+)([^\s,]+)", lambda at: at[1] + _moved(at[2], move), value
                )
            elif value and name == "style":
                node.attrs[name] = css_with_links(value, move)
        if node.tag == "style" and (css := css_with_links(node.text(), move)) != node.text():
            node.inner_html = css


def css_with_links(css: str, move: Move) -> str:
    return _IN_CSS.sub(lambda found: found[1] + _moved(found[2], move), css)


def _moved(address: str, move: Move) -> str:
    if re.match(r"[a-zA-Z][\w+.-]*:|[/#?]", address):
        return address
    parts = urlsplit(address)
    path = posixpath.normpath(unquote(parts.path))
    if (moved := move(path)) == path:
        return address
    return parts._replace(path=quote(moved) + "/" * parts.path.endswith("/")).geturl()
