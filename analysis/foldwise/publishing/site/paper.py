"""Lays out tables and figures for a format that runs no scripts, when the extension's print.lua asks."""

import html
import json
import re
from pathlib import Path

from foldwise.cache.files import Json, digest, read_json, write
from foldwise.errors import FoldwiseError
from foldwise.publishing import printing
from foldwise.publishing.project import Post, cache_of
from foldwise.publishing.report.presentation import numeric_columns
from foldwise.publishing.report.report import KINDS, SHORTCODES
from foldwise.publishing.workspace import Workspace

# Pandoc's writers that keep every picture and table. Others lose some without a word: slides what does
# not fit, and Markdown the pictures' files.
_WHOLE = ("typst", "latex", "docx", "odt", "epub")
_WRITERS = {"fig": _WHOLE, "tbl": (*_WHOLE, "markdown", "commonmark", "gfm")}
_LETTERS_IN_LINE, _GUTTER = 100, 2
_WORD_LINE, _WORD_GUTTER = 420, 11  # points
_PAGE_WIDTH, _PAGE_HEIGHT = 5.6, 7.5  # inches that a picture may take


def answer(root: Path, question: bytes) -> str:
    """For each table and figure that is `asked` for in a `format`, how to show it. Both are JSON."""
    request, workspace = json.loads(question), Workspace.of_this_render(root)
    writer, asked = request["format"], request["asked"]
    for ask in (ask for ask in asked if not writer.startswith(_WRITERS[ask["kind"]])):
        raise FoldwiseError(
            f"The format '{writer}' cannot show the {KINDS[SHORTCODES[ask['kind']]]} "
            f"'{ask['key']}'. Render to html, typst or docx, or leave it out of this format with "
            f'a div marked {{.content-hidden when-format="{writer}"}}.',
            1,
        )
    results = {
        name: read_json(workspace.outcome(Post(root, name)))["results"]
        for name in {ask["post"] for ask in asked}
    }
    records = [(ask["kind"], ask["key"], results[ask["post"]][SHORTCODES[ask["kind"]]]) for ask in asked]
    figures = {key: made[key]["spec"] for kind, key, made in records if kind == "fig"}
    form: printing.Kind = "svg" if writer == "typst" else "png"
    pictures = printing.pictures_for_print(figures, form, cache_of(root) / "pictures")
    return json.dumps(
        [
            _table(key, made[key], writer)
            if kind == "tbl"
            else _figure(made[key], pictures[key], form, workspace.folder / "pictures")
            for kind, key, made in records
        ]
    )


def _figure(figure: Json, content: bytes, form: printing.Kind, folder: Path) -> Json:
    if form == "svg":
        # Not a file: when a page has several formats, Quarto clears its files away before Typst reads them.
        return {"typst": f"#fw-figure({_typst_text(content.decode())}, {_typst_text(figure['alt'])})"}
    from PIL import Image

    file = folder / f"{digest(content)[:16]}.png"
    write(file, content)
    image = Image.open(file)
    inches = min(image.width / image.info["dpi"][0], _PAGE_WIDTH, _PAGE_HEIGHT * image.width / image.height)
    return {"file": str(file), "alt": figure["alt"], "width": f"{inches:.2f}in"}


def _typst_text(text: str) -> str:
    return '"' + " ".join(text.replace("\\", "\\\\").replace('"', '\\"').splitlines()) + '"'


def _table(key: str, table: Json, writer: str) -> Json:
    """Every column gets room for its longest word. The rest of the line goes to those that would wrap."""
    numeric = numeric_columns(table)
    rows = [
        [_kept_whole(text) if is_number else text for text, is_number in zip(row, numeric, strict=True)]
        for row in table["text"]
    ]
    columns = list(zip(table["columns"], *rows, strict=True))
    least = [max(len(word) for text in column for word in text.split(" ")) or 1 for column in columns]
    most = [max(map(len, column)) or 1 for column in columns]
    spare, wanted = _LETTERS_IN_LINE - sum(least) - _GUTTER * len(columns), sum(most) - sum(least)
    share = min(max(spare, 0) / wanted, 1) if wanted else 1
    widths = [_GUTTER + low + share * (high - low) for low, high in zip(least, most, strict=True)]
    header = table["columns"]
    if writer == "docx":
        points = min(10, max(6, (_WORD_LINE - _WORD_GUTTER * len(columns)) / (0.6 * sum(least))))
        header = [_word_run(text, points, "<w:b/>") for text in header]
        rows = [[_word_run(text, points) for text in row] for row in rows]
    return {
        "columns": header,
        "rows": rows,
        "aligns": ["AlignRight" if is_number else "AlignLeft" for is_number in numeric],
        # Quarto gives all columns the same width in Word, if they have none.
        "widths": [0 if share == 1 and writer != "docx" else each / sum(widths) for each in widths],
        "typst": f'#fw-table("{key}", {sum(least)}, {len(columns)})',
    }


def _word_run(text: str, points: float, style: str = "") -> str:
    """At the size of the body's text, Word would break the numbers of a wide table in two."""
    words = html.escape(re.sub(r"[\x00-\x1f]", " ", text))
    look = f'<w:rPr>{style}<w:sz w:val="{int(2 * points)}"/></w:rPr>'
    return f'<w:r>{look}<w:t xml:space="preserve">{words}</w:t></w:r>'


def _kept_whole(number: str) -> str:
    """A number may wrap only before its interval."""
    return number.replace(" ", "\u00a0").replace("\u00a0(", " (") if len(number) < 40 else number
