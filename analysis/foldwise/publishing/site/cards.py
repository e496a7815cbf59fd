"""The picture that social sites show for a link to a post. They take PNG, and not SVG."""

import html
import io
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import quote

from foldwise.cache.files import digest, read_sealed, write, write_sealed
from foldwise.errors import FoldwiseError
from foldwise.publishing.markup import paragraphs
from foldwise.publishing.project import Post, cache_of, site_section
from foldwise.publishing.versions.snapshot import Snapshot

_NAME = "card.png"
_WIDTH, _HEIGHT, _MARGIN = 1200, 630, 70
_PICTURE = (400, 400)
_INK, _SOFT, _ACCENT = "#1f2733", "#4c525c", "#d55e00"
_IMAGE_TAG = re.compile(r'<meta (?:property="og:image[^"]*"|name="twitter:(?:image[^"]*|card)")[^<>]*>\n?')
_USABLE_IMAGE = re.compile(r'<meta property="og:image" content="(?![^"]*\.svg")')


def with_card(page: str, snapshot: Snapshot, post: Post, folder: str, output: Path) -> str:
    """Write a card into the site's `folder`, and name it in the page, unless its author chose a picture."""
    if _USABLE_IMAGE.search(page) or post.front_matter.get("image") is False:
        return page
    site = site_section(post.root)
    summary = snapshot.tree.css_first("#title-block-header .description")
    description = " ".join(paragraphs(summary, lambda _: None)) if summary else ""
    parts = (snapshot.title, description, site.get("title", ""), snapshot.results.get("thumbnail", ""))
    file = cache_of(post.root) / "pictures" / digest(Path(__file__).read_bytes(), *parts)
    if not (card := read_sealed(file)):
        write_sealed(file, card := _drawn(*parts))
    write(output / folder / _NAME, card)
    if address := site.get("site-url"):
        image = f"{address.rstrip('/')}/{quote(folder)}/{_NAME}"
    else:
        image = quote(post.base) * (folder == post.name) + _NAME
    page = _IMAGE_TAG.sub("", page)
    tags = {"og:title": snapshot.title, "og:description": description, "og:image": image}
    tags |= {"og:image:width": str(_WIDTH), "og:image:height": str(_HEIGHT), "og:image:alt": snapshot.title}
    tags |= {"twitter:card": "summary_large_image", "twitter:image": image}
    lines = [
        f'{start} content="{html.escape(content)}">\n'
        for name, content in tags.items()
        if content and (start := f'<meta {"property" if name[:3] == "og:" else "name"}="{name}"') not in page
    ]
    return page.replace("</title>", "</title>\n" + "".join(lines), 1)


def _drawn(title: str, description: str, site: str, thumbnail: str) -> bytes:
    from PIL import Image, ImageDraw

    card = Image.new("RGB", (_WIDTH, _HEIGHT), "white")
    pen = ImageDraw.Draw(card)
    pen.rectangle((0, 0, _WIDTH, 14), _ACCENT)
    room = _WIDTH - 2 * _MARGIN
    if thumbnail:
        picture = Image.open(io.BytesIO(_pixels(thumbnail))).convert("RGBA")
        picture.thumbnail(_PICTURE)
        card.paste(picture, (_WIDTH - _MARGIN - picture.width, (_HEIGHT - picture.height) // 2), picture)
        room -= _PICTURE[0] + 40
    top = _MARGIN + 20
    size = 54 if len(title) < 55 else 42
    for text, font, most, colour in (
        (title, _font("-Bold", size), 4, _INK),
        (description, _font("", 28), 9, _SOFT),
    ):
        step = round(font.size * 1.3)
        for line in _lines(text, font, room, min(most, (_HEIGHT - 2 * _MARGIN + 20 - top) // step)):
            pen.text((_MARGIN, top), line, colour, font)
            top += step
        top += 24
    for line in _lines(site, _font("-Bold", 28), _WIDTH - 2 * _MARGIN, 1):
        pen.text((_MARGIN, _HEIGHT - _MARGIN - 14), line, _ACCENT, _font("-Bold", 28))
    output = io.BytesIO()
    card.save(output, "png")
    return output.getvalue()


def _pixels(svg: str) -> bytes:
    from resvg_py import svg_to_bytes

    try:
        return bytes(svg_to_bytes(svg_string=svg, width=2 * _PICTURE[0], dpi=96))
    except ValueError as error:
        raise FoldwiseError(f"A study's thumbnail is not valid SVG: {error}.", 1) from None


def _font(weight: str, size: int) -> Any:
    """matplotlib's own, so that a card is the same on every machine."""
    from PIL import ImageFont

    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return ImageFont.truetype(Path(spec.origin).parent / f"mpl-data/fonts/ttf/DejaVuSans{weight}.ttf", size)


def _lines(text: str, font: Any, width: int, most: int) -> list[str]:
    """Whole words only, since a number that is cut short would be another number."""
    lines: list[str] = []
    for word in text.split():
        if lines and font.getlength(f"{lines[-1]} {word}") <= width - font.size:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines if len(lines) <= most else [*lines[: most - 1], f"{lines[most - 1]}…"]
