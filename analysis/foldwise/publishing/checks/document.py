"""A page as Pandoc had it, after includes, metadata, shortcodes, code cells and conditional content."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from foldwise.cache.files import Json, read_json
from foldwise.publishing.checks.source import Source
from foldwise.publishing.markup import Tree, remove
from foldwise.publishing.project import Post, post_at
from foldwise.publishing.workspace import Workspace

# What the extension's shortcodes leave, until it has seen whose result is meant.
TOKEN = re.compile("\ue000[^\ue000\ue001]*\ue001")


@dataclass(frozen=True)
class Document:
    root: Path
    page: str
    output: Path
    html: str
    asked: list[Json]
    """Each shortcode's `kind`, `key` and `slug`; the `post` that was meant, and whether it was `found`."""
    unknown_citations: list[str]
    literals: list[str]
    resources: list[str]
    check_numbers: bool
    is_checked: bool
    """False for a page that only shows other pages' titles."""

    @cached_property
    def post(self) -> Post:
        return post_at(self.root, self.page)

    @cached_property
    def source(self) -> Source:
        return Source(self.root / self.page, self.root)

    @cached_property
    def tree(self) -> Tree:
        included = (path.read_text("utf-8", "replace") for path in self.source.included_html)
        tree = Tree(
            TOKEN.sub("•", self.html) + "".join(f'<div data-part="field">{html}</div>' for html in included)
        )
        remove(tree, ".hidden, script, style")
        return tree

    @cached_property
    def written(self) -> str:
        """The page as Quarto wrote it, if that is HTML."""
        is_html = self.output.suffix == ".html" and self.output.is_file()
        return self.output.read_text(encoding="utf-8") if is_html else ""

    @property
    def is_emptied_draft(self) -> bool:
        return bool(self.written) and "<body" not in self.written


def documents_in(workspace: Workspace, root: Path, output: Path) -> list[Document]:
    found = [read_json(path) for path in workspace.documents.glob("*.json")]
    documents = [Document(root, **each | {"output": output / each["output"]}) for each in found]
    return sorted(documents, key=lambda document: document.output)
