"""Figures as pictures, for formats that run no JavaScript."""

import asyncio
import base64
import html
import io
import json
import os
import textwrap
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from foldwise.cache.files import Json, digest, read_sealed, write_sealed
from foldwise.errors import FoldwiseError
from foldwise.figures import theme
from foldwise.publishing.report import specs

Kind = Literal["svg", "png"]

WIDTH = 640
"""Of a plotly figure's picture, in pixels of 1/96 inch: about the text of a page."""
_PNG_SCALE = 2.5
# Several states of one figure must share a page with their caption.
_MOST_HEIGHT = 700
_FONT = "Arial, Liberation Sans, Helvetica, DejaVu Sans, sans-serif"
_LETTERS_IN_LINE, _LINE_HEIGHT = 92, 17


def pictures_for_print(figures: Mapping[str, Json], kind: Kind, cache: Path) -> dict[str, bytes]:
    """The picture of each spec, by its key. A PNG records its resolution, so that Word sizes it rightly.

    A figure with a control shows the states that `Exhibit.in_print` chose, or else its first, each under
    its note. One browser draws all that the folder `cache` lacks; matplotlib figures need none.
    """
    done = {key: _ready_made(each, kind) for key, spec in figures.items() if (each := specs.picture_of(spec))}
    panels = {key: _panels(spec) for key, spec in figures.items() if key not in done}
    # plotly.py's version stands for the plotly.js that draws.
    drawn_by = [kind, str(_PNG_SCALE), metadata.version("plotly")]
    files = {key: cache / digest(*drawn_by, json.dumps(each)) for key, each in panels.items()}
    done |= {key: read_sealed(file) for key, file in files.items()}
    if missing := {key: panels[key] for key in files if not done[key]}:
        with ThreadPoolExecutor(1) as thread:  # in a notebook, this thread already runs an event loop
            drawn = thread.submit(asyncio.run, _draw(missing, kind)).result()
        for key, parts in drawn.items():
            heights = [panel["layout"]["height"] for panel in panels[key]]
            done[key] = _stacked_png(parts) if kind == "png" else _stacked_svg(parts, heights)
            write_sealed(files[key], done[key])
    return {key: done[key] for key in figures}


def can_print() -> bool:
    """Whether Kaleido is installed, and finds a browser."""
    if not find_spec("kaleido"):
        return False
    from choreographer.browsers import Chromium

    browser = os.environ.get("BROWSER_PATH") or Chromium.find_browser(skip_local=False)
    return bool(browser and Path(browser).is_file())


def _ready_made(picture: Json, kind: Kind) -> bytes:
    return specs.svg_of(picture).encode() if kind == "svg" else base64.b64decode(picture["png"])


def _panels(spec: Json) -> list[Json]:
    """The plotly figures that are stacked into the picture: each state that is printed, under its words."""
    headings = [
        f"<b>{html.escape(line, False)}</b>" for text in specs.headings_of(spec) for line in _wrap(text)
    ]
    if not (control := spec.get("control")):
        return [*_words(headings), _panel(spec, specs.height_of(spec))]
    chosen = spec.get("print", [control["start"]])
    height = min(specs.height_of(spec), _MOST_HEIGHT // len(chosen))
    panels = []
    for index in chosen:
        name = ": ".join(filter(None, [control["label"], control["options"][index]]))
        note = f"{control['notes'][index]} {control['warnings'][index] if 'warnings' in control else ''}"
        lines = [f"<b>{html.escape(name, False)}</b>", *(html.escape(line, False) for line in _wrap(note))]
        panels += [*_words(headings + lines), _panel(spec | specs.state_of(spec, index), height)]
        headings = []
    return panels


def _wrap(text: str) -> list[str]:
    return textwrap.wrap(text, _LETTERS_IN_LINE)


def _words(lines: list[str]) -> list[Json]:
    """A strip of its own, because plotly would let a title of several lines run off the top."""
    text = {"text": "<br>".join(lines), "align": "left", "showarrow": False}
    place = {"xref": "paper", "x": 0, "xanchor": "left", "yref": "paper", "y": 0, "yanchor": "bottom"}
    layout = {"annotations": [text | place], "margin": dict.fromkeys("lrtb", 0)}
    layout |= {side: {"visible": False} for side in ("xaxis", "yaxis")}
    return [_panel({"data": [], "layout": layout}, 12 + _LINE_HEIGHT * len(lines))] if lines else []


def _panel(spec: Json, height: float) -> Json:
    layout = specs.styled_layout(spec)
    # Buttons and sliders do nothing on paper.
    layout = {name: part for name, part in layout.items() if name not in ("updatemenus", "sliders")}
    layout["template"]["layout"] |= {"paper_bgcolor": "#ffffff"}
    layout["template"]["layout"]["font"]["family"] = _FONT
    layout |= {"width": WIDTH, "height": height}
    return json.loads(json.dumps({"data": spec["data"], "layout": layout}).replace(theme.PAPER, "#ffffff"))


async def _draw(figures: dict[str, list[Json]], kind: Kind) -> dict[str, list[bytes]]:
    try:
        from kaleido import Kaleido
        from kaleido.errors import BrowserFailedError, ChromeNotFoundError, JavascriptError, KaleidoError
    except ImportError:
        raise FoldwiseError(
            "To put a plotly figure in a PDF or Word file, foldwise needs Kaleido. "
            'Install it with `pip install "kaleido>=1.1"`, which is foldwise\'s extra "print".'
        ) from None
    drawn: dict[str, list[bytes]] = {}
    try:
        # MathJax would be fetched from another host.
        async with Kaleido(mathjax=False) as browser:
            for key, panels in figures.items():
                drawn[key] = []
                for panel in panels:
                    size = {name: panel["layout"][name] for name in ("width", "height")}
                    options = size | {"format": kind, "scale": _PNG_SCALE if kind == "png" else 1}
                    drawn[key].append(await browser.calc_fig(panel, opts=options))
    except (ChromeNotFoundError, BrowserFailedError):
        raise FoldwiseError(
            "To put a plotly figure in a PDF or Word file, Kaleido needs Chrome or Chromium, and could not "
            "start one. Install one, run `kaleido_get_chrome`, or set BROWSER_PATH to the browser's program."
        ) from None
    except (KaleidoError, JavascriptError, TimeoutError) as error:
        which = f"the figure '{list(drawn)[-1]}'" if drawn else "any figure"
        raise FoldwiseError(f"Kaleido could not draw {which}: {error or 'it took too long'}") from None
    return drawn


def _stacked_png(parts: list[bytes]) -> bytes:
    from PIL import Image

    images = [Image.open(io.BytesIO(part)) for part in parts]
    whole = Image.new("RGB", (images[0].width, sum(image.height for image in images)))
    for number, image in enumerate(images):
        whole.paste(image, (0, sum(above.height for above in images[:number])))
    output = io.BytesIO()
    whole.save(output, "png", dpi=(96 * _PNG_SCALE,) * 2)
    return output.getvalue()


def _stacked_svg(parts: list[bytes], heights: list[float]) -> bytes:
    size = f'width="{WIDTH}" height="{sum(heights)}" viewBox="0 0 {WIDTH} {sum(heights)}"'
    groups = (
        f'<g transform="translate(0 {sum(heights[:number])})">{part.decode()}</g>'
        for number, part in enumerate(parts)
    )
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(groups)}</svg>'.encode()
