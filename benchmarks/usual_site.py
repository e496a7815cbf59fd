"""Turns a rendered copy of the site into its two peers."""

import json
import re
from pathlib import Path

import yaml

_SHORTCODE = re.compile(r"\{\{< (val|tbl|fig|code) (\S+) >\}\}")
_IMPORTS = """
```{python}
import json, numpy, pandas, sklearn.linear_model, sklearn.model_selection
import plotly.graph_objects as go, plotly.io
plotly.io.renderers.default = "notebook"  # plotly.js is in the page, so nothing comes from another host
```
"""


def without_hooks(site: Path) -> None:
    """The shortcodes still find what the last render left for them."""
    settings = yaml.safe_load((site / "_quarto.yml").read_text("utf-8"))
    del settings["project"]["pre-render"], settings["project"]["post-render"]
    (site / "_quarto.yml").write_text(yaml.safe_dump(settings), "utf-8")


def on_jupyter(site: Path) -> None:
    """Values, tables and excerpts become plain text, and each figure a cell that loads and shows it."""
    without_hooks(site)
    settings = yaml.safe_load((site / "_quarto.yml").read_text("utf-8"))
    del settings["filters"]
    (site / "_quarto.yml").write_text(yaml.safe_dump(settings | {"execute": {"echo": False}}), "utf-8")
    for page in [*site.glob("*/index.qmd"), *site.glob("posts/*/index.qmd")]:
        _convert(site, page)


def _convert(site: Path, page: Path) -> None:
    name = page.parent.relative_to(site)
    inserts = json.loads((site / ".foldwise" / "inserts" / f"{name}.json").read_text("utf-8"))

    def expand(match: re.Match[str]) -> str:
        kind, key = match.groups()
        if kind == "val":
            return inserts["values"][key]["text"]
        if kind == "tbl":
            return f"```{{=html}}\n{inserts['tables'][key]}\n```"
        if kind == "code":
            return f"```python\n{inserts['excerpts'][key]['code']}\n```"
        script = (site / "_site" / name / "figures" / f"{key}.js").read_text("utf-8")
        spec = json.loads(script[script.index("{") : script.rindex("}") + 1])
        (page.parent / f"{key}.json").write_text(
            json.dumps({part: spec[part] for part in ("data", "layout")})
        )
        return f'```{{python}}\ngo.Figure(json.load(open("{key}.json"))).show()\n```'

    _, header, prose = _SHORTCODE.sub(expand, page.read_text("utf-8")).split("---\n", 2)
    page.write_text(f"---\n{header}---\n{_IMPORTS if '{python}' in prose else ''}{prose}", "utf-8")
