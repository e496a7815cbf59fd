"""What a study hands to its page."""

import inspect
import re
import textwrap
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from foldwise.cache.files import Json
from foldwise.cache.memory import recall
from foldwise.cache.reads import PACKAGE, absolute
from foldwise.errors import FoldwiseError, did_you_mean
from foldwise.publishing.project import shown
from foldwise.publishing.report.callers import asking_line
from foldwise.publishing.report.cells import published

KINDS = {"values": "value", "tables": "table", "figures": "figure", "claims": "claim", "excerpts": "excerpt"}
SHORTCODES = {"val": "values", "tbl": "tables", "fig": "figures", "code": "excerpts"}

Result = TypeVar("Result")


class Report:
    """Collects a study's values, tables, figures and claims, each with the line that made it."""

    def __init__(self, root: Path | None = None, *, raw: bool = False, study: Path | None = None) -> None:
        self.root = (root or Path.cwd()).resolve()
        self._study = study
        self.raw = raw
        """True under `foldwise verify --raw`: start from the original files, not from derived ones."""
        self.results: Json = {kind: {} for kind in KINDS}
        self.declared_inputs: list[Path] = []

    def value(self, key: str, value: Any, format: str = "") -> None:
        """A number or text for `{{< val key >}}`. Text is always shown as text."""
        exact, text = published(value, format, f"The value '{key}'")
        self._add("values", key, {"value": exact, "text": text})

    def __contains__(self, key: str) -> bool:
        return key in self.results["values"]

    def __getitem__(self, key: str) -> Any:
        """A value that was reported earlier, unrounded."""
        if key not in self.results["values"]:
            raise FoldwiseError(
                f"No value '{key}' is reported yet. {did_you_mean(key, self.results['values'])}"
            )
        return self.results["values"][key]["value"]

    def table(
        self, key: str, table: Any, formats: str | Mapping[Any, str] = "", *, missing: str | None = None
    ) -> None:
        """A DataFrame or Series for `{{< tbl key >}}`, with one format or one for each column."""
        from foldwise.publishing.report.tables import table_record

        self._add("tables", key, table_record(table, formats, missing, f"The table '{key}'"))

    def figure(
        self, key: str, figure: Any, *, alt: str | None = None, data: Any = None, gaps: bool = False
    ) -> None:
        """A plotly or matplotlib figure for `{{< fig key >}}`. `data` replaces its CSV download."""
        from foldwise.publishing.report.plots import figure_record

        self._add("figures", key, figure_record(figure, alt, data, gaps, f"The figure '{key}'"))

    def claim(self, key: str, holds: Any) -> None:
        """The condition under which a sentence marked `[...]{claim="key"}` is true."""
        if type(holds).__name__ != "bool":
            raise FoldwiseError(
                f"The claim '{key}' is a {type(holds).__name__}. Pass a comparison: True or False."
            )
        self._add("claims", key, {"holds": bool(holds)})

    def excerpt(self, key: str, function: Any) -> None:
        """The source of a function, class or property, for `{{< code key >}}`."""
        function = getattr(function, "fget", function)
        lines, start = inspect.getsourcelines(function)
        source = self._place(Path(inspect.getfile(function)), start)
        self._add("excerpts", key, {"code": textwrap.dedent("".join(lines)).rstrip(), "source": source})

    def code(self, key: str, text: str, language: str = "python") -> None:
        """Code that the study wrote, such as a command for the reader to run, for `{{< code key >}}`."""
        self._add("excerpts", key, {"code": text, "language": language})

    def thumbnail(self, svg: Any) -> None:
        """SVG text or a matplotlib figure: the front page's picture, with `image: thumbnail.svg`."""
        if not isinstance(svg, str):
            from foldwise.publishing.report.plots import thumbnail_svg

            svg = thumbnail_svg(svg)
        self.results["thumbnail"] = svg

    def reads(self, path: str | Path) -> None:
        """Add a file or folder to a release's record of its data, and to what preview watches."""
        self.declared_inputs.append(absolute(self.root / path))

    def cached(self, function: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Result:
        """Call the function, or recall what it returned for the same code and arguments.

        A `Path` counts by its contents. The result must depend on nothing else, such as a database.
        """
        return recall((function, args, kwargs), lambda: function(*args, **kwargs))

    def __reduce__(self) -> NoReturn:
        raise TypeError("it uses the report, to which only the study itself can add")

    def _add(self, kind: str, key: str, record: Json) -> None:
        if not isinstance(key, str) or not re.fullmatch(r"\w[\w.-]*", key, re.ASCII):
            raise FoldwiseError(f"{key!r} cannot be a key. Use letters, digits, '.', '_' and '-'.")
        if earlier := self.results[kind].get(key):
            raise FoldwiseError(
                f"The {KINDS[kind]} '{key}' was already made at {earlier['source']}. Rename one."
            )
        self.results[kind][key] = {"source": self._place(*asking_line(key, self._study))} | record

    def _place(self, path: Path, line: int) -> str:
        # Never a path of the author's machine: this is published.
        base = next((base for base in (self.root, PACKAGE.parent) if path.is_relative_to(base)), path.parent)
        return f"{shown(path, base)}:{line}"
