"""Reads a figure's stored spec, for the page and for print alike. This imports no plotting library."""

import html
import re
from typing import Any

from foldwise.cache.files import Json
from foldwise.figures import theme
from foldwise.figures.exhibit import changed

_HEIGHT = 380


def picture_of(spec: Json) -> Json | None:
    """For a matplotlib figure: its `svg`, its `png` in base 64, and its `width` and `height` in pixels."""
    return spec["data"] if spec.get("kind") == "picture" else None


def svg_of(picture: Json) -> str:
    """A picture with too many marks has no SVG of its own, so its PNG is wrapped in one."""
    size = 'width="{width}" height="{height}"'.format_map(picture)
    box = 'viewBox="0 0 {width} {height}"'.format_map(picture)
    return picture["svg"] or (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} {box}>'
        f'<image {size} href="data:image/png;base64,{picture["png"]}"/></svg>\n'
    )


def headings_of(spec: Json) -> list[str]:
    """The title and subtitle, as plain text."""
    title = spec["layout"].get("title", {})
    texts = (part.get("text") for part in (title, title.get("subtitle", {})))
    return [plain_text(text) for text in texts if text]


def plain_text(label: Any) -> str:
    """A label without the tags that plotly reads in it."""
    words = " ".join(map(str, label)) if isinstance(label, list) else str(label)
    return html.unescape(re.sub(r"</?[a-zA-Z]+[^<>]*>", "", words.replace("<br>", " ")))


def height_of(spec: Json) -> float:
    return spec["layout"].get("height", _HEIGHT)


def has_toolbar(spec: Json) -> bool:
    """plotly's toolbar is for figures that can be dragged, and have no control to fall out of step with."""
    return spec["layout"].get("dragmode") is not False and "control" not in spec


def styled_layout(spec: Json) -> Json:
    """The layout in the site's look, without the title."""
    layout = {name: part for name, part in spec["layout"].items() if name != "title"}
    return layout | {"height": height_of(spec), "template": theme.template(roomy=has_toolbar(spec))}


def state_of(spec: Json, index: int) -> Json:
    """The traces and layout for one option of the control."""
    state = {"data": spec["data"], "layout": spec["layout"]}
    for path, values in spec["control"]["changes"].items():
        state = changed(state, path, values[index])
    return state
