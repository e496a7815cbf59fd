"""Turns a rendered copy of a site into its peers, none of which uses foldwise's hooks or filters."""

import json
import re
import shutil
from collections.abc import Callable
from pathlib import Path

import yaml

from foldwise.cache.files import Json, read_json
from foldwise.publishing.project import Post, posts_of
from foldwise.publishing.workspace import Workspace

_SHORTCODE = re.compile(r"\{\{< (val|tbl|fig|code) (\S+) >\}\}")
# With this renderer plotly.js is in the page, so nothing comes from another host.
_IMPORTS = """import json, sys, numpy, pandas, sklearn.linear_model, sklearn.model_selection
import plotly.graph_objects as go, plotly.io
plotly.io.renderers.default = "notebook"
"""
_STUDY = """sys.path.insert(0, "analysis")
from foldwise import Report
from {module} import study
report = Report()
study(report)
results = report.results
"""

Writer = Callable[[Post, str, str], str | None]


def as_plain_prose(site: Path) -> None:
    """Values, tables and excerpts are written into the pages, and a figure is a line of text."""
    _convert(site, lambda _: "", lambda _, kind, key: key if kind == "fig" else None)


def on_jupyter(site: Path) -> None:
    """The same, but each figure is a cell that loads and shows it."""

    def figure(post: Post, kind: str, key: str) -> str | None:
        if kind != "fig":
            return None
        script = (site / "_site" / post.name / "figures" / f"{key}.js").read_text("utf-8")
        spec = json.loads(script[script.index("{") : script.rindex("}") + 1])
        (post.folder / f"{key}.json").write_text(
            json.dumps({part: spec[part] for part in ("data", "layout")})
        )
        return _cell(f'go.Figure(json.load(open("{post.name}/{key}.json"))).show()')

    _convert(site, lambda _: _cell(_IMPORTS), figure)


def computing_on_jupyter(site: Path) -> None:
    """Each page runs its study in a cell, and shows the results through cells and inline code."""

    def shown(_: Post, kind: str, key: str) -> str | None:
        return {
            "val": f"`{{python}} results['values']['{key}']['text']`",
            "tbl": _cell(f"pandas.DataFrame(results['tables']['{key}']['text'])"),
            "fig": _cell(f"go.Figure(results['figures']['{key}']['spec']['data']).show()"),
        }.get(kind)

    _convert(site, lambda post: _cell(_IMPORTS + _STUDY.format(module=post.study.stem)), shown)


def _cell(code: str) -> str:
    return f"```{{python}}\n{code}\n```"


def _convert(site: Path, first: Callable[[Post], str], write: Writer) -> None:
    settings = yaml.safe_load((site / "_quarto.yml").read_text("utf-8"))
    del settings["project"]["pre-render"], settings["project"]["post-render"]
    del settings["filters"], settings["shortcodes"]
    settings["project"]["execute-dir"] = "project"
    (site / "_quarto.yml").write_text(yaml.safe_dump(settings | {"execute": {"echo": False}}), "utf-8")
    for post in posts_of(site):
        shutil.rmtree(post.versions, ignore_errors=True)
        inserts = read_json(Workspace.of_this_render(site).inserts(post))
        _, header, prose = post.page.read_text("utf-8").split("---\n", 2)
        header, prose = _expanded(header, post, inserts, None), _expanded(prose, post, inserts, write)
        post.page.write_text(f"---\n{header}---\n\n{first(post)}\n{prose}", "utf-8")


def _expanded(text: str, post: Post, inserts: Json, write: Writer | None) -> str:
    def expand(match: re.Match[str]) -> str:
        kind, key = match.groups()
        if written := write and write(post, kind, key):
            return written
        if kind == "tbl":
            return f"```{{=html}}\n{inserts['tables'][key]}\n```"
        if kind == "code":
            return f"```python\n{inserts['excerpts'][key]['code']}\n```"
        return inserts["values"][key]["text"]

    return _SHORTCODE.sub(expand, text)
