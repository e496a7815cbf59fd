"""Turns results into what the shortcodes insert, and the files that go beside the page."""

import json
import posixpath
from pathlib import Path
from typing import Any

from foldwise.cache.files import Json, compact_json, diffable_json
from foldwise.figures import theme
from foldwise.publishing.report import plotly_js, specs
from foldwise.publishing.templating import render

RESULTS_FORMAT = 1


def inserts_of(results: Json, root: Path, folder: str = ".", base: str = "") -> Json:
    """What the shortcodes insert into a page in `folder`. `base` leads from the page to its files."""
    bundle = plotly_js.bundle_for(results["figures"], root)
    script = posixpath.relpath(f"/{plotly_js.FOLDER}/{bundle}", f"/{folder}")
    return {
        "values": {
            key: {"text": each["text"], "exact": _exact(each["value"]), "source": each["source"]}
            for key, each in results["values"].items()
        },
        "tables": {key: _table_html(key, table) for key, table in results["tables"].items()},
        "figures": {
            key: _figure_html(key, figure, script, base) for key, figure in results["figures"].items()
        },
        "excerpts": results["excerpts"],
        "claims": results["claims"],
    }


def files_of(results: Json) -> Json:
    """The files that go beside the page, by name."""
    files = {"results.json": diffable_json(_public(results))}
    for key, figure in results["figures"].items():
        if picture := specs.picture_of(figure["spec"]):
            files[f"figures/{key}.svg"] = specs.svg_of(picture)
        else:
            files[f"figures/{key}.js"] = _figure_script(key, figure["spec"])
        files[f"figures/{key}.csv"] = figure["csv"]
    if "thumbnail" in results:
        files["thumbnail.svg"] = results["thumbnail"]
    return files


def _figure_html(key: str, figure: Json, script: str, base: str) -> str:
    spec = figure["spec"]
    look = {
        "picture": specs.picture_of(spec),
        "headings": specs.headings_of(spec),
        "height": specs.height_of(spec),
    }
    return render("figure.html", key=key, plotly=script, base=base, **look, **figure)


def _figure_script(key: str, spec: Json) -> str:
    """A script and not JSON, so that a page opened from disk can load it."""
    config: Json = {"displaylogo": False, "showSendToCloud": False, "showTips": False}
    config["displayModeBar"] = "hover" if specs.has_toolbar(spec) else False
    if "control" in spec:  # the page then goes back to the control's view, where plotly would pick its own
        config["doubleClick"] = False
    shown = {name: part for name, part in spec.items() if name not in ("essence", "print")} | {
        "layout": specs.styled_layout(spec),
        "dark": spec["dark"] | {colour: theme.DARK[colour] for colour in theme.DISTINCT},
        "page": {"ink": theme.INK, "paper": theme.PAPER, "config": config},
    }
    return f"foldwise.define({json.dumps(key)},{json.dumps(shown, separators=(',', ':'))});\n"


def numeric_columns(table: Json) -> list[bool]:
    return [
        column >= table["labels"] and any(_exact(row[column]) for row in table["rows"])
        for column in range(len(table["columns"]))
    ]


def _table_html(key: str, table: Json) -> str:
    return render("table.html", key=key, exact=_exact, numeric=numeric_columns(table), **table)


def _public(results: Json) -> Json:
    return {
        "format": RESULTS_FORMAT,
        "values": {key: each["value"] for key, each in results["values"].items()},
        "claims": {key: each["holds"] for key, each in results["claims"].items()},
        "tables": {
            key: {"columns": each["columns"], "rows": each["rows"]} for key, each in results["tables"].items()
        },
    }


def _exact(value: Any) -> str:
    """A number unrounded; empty for text, which hides nothing."""
    parts = value if isinstance(value, list) else [value]
    return ", ".join(compact_json(part) for part in parts if type(part) in (int, float))
