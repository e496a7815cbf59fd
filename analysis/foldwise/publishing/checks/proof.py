"""Renders pages into a scratch folder, for the commands that must see what a reader would get."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from foldwise.cache.files import Json, read_json
from foldwise.errors import FoldwiseError
from foldwise.publishing import quarto
from foldwise.publishing.checks.document import Document, documents_in
from foldwise.publishing.checks.problems import problems_of
from foldwise.publishing.project import Post, cache_of, html_format, shown
from foldwise.publishing.report.studies import Mode
from foldwise.publishing.workspace import Workspace


@dataclass(frozen=True)
class Proof:
    root: Path
    workspace: Workspace
    output: Path

    @cached_property
    def documents(self) -> list[Document]:
        only = self.workspace.request["post"]
        documents = documents_in(self.workspace, self.root, self.output)
        return [document for document in documents if only in (None, document.post.name)]

    def outcome(self, post: Post) -> Json:
        return read_json(self.workspace.outcome(post))

    def check(self) -> None:
        found = [problem for each in self.documents for problem in problems_of(each, self.workspace)]
        if found:
            raise FoldwiseError("\n".join(dict.fromkeys(found)), 1)


def proof_lock(root: Path) -> FileLock:
    """Quarto writes a page beside its source before it moves it, so two renders of it must take turns."""
    return FileLock(cache_of(root) / "proof.lock")


@contextmanager
def proof_of(root: Path, post: Post | None, mode: Mode) -> Iterator[Proof]:
    """Of one post or the whole site. Quarto starts the studies, so they get a render's environment."""
    if post and not post.is_computed:
        raise FoldwiseError(f"{post.slug} has no study, or no page: there is no {_lacking(post)}.", 1)
    cache_of(root).mkdir(exist_ok=True)
    with proof_lock(root), tempfile.TemporaryDirectory(dir=cache_of(root), prefix="proof-") as scratch:
        proof = Proof(root, Workspace(Path(scratch)), Path(scratch) / "site")
        proof.workspace.put("request", {"post": post and post.name, "mode": mode})
        options = [
            *quarto.as_web_page(html_format(root, post), proof.workspace),
            "--output-dir",
            shown(proof.output, root),
        ]
        pages = [shown(post.page, root)] if post else []
        try:
            quarto.render(root, *pages, *options, workspace=proof.workspace)
        except FoldwiseError as error:
            raise FoldwiseError(
                read_json(Path(scratch) / "failure.json").get("error", str(error)), 1
            ) from None
        if post and not proof.documents:
            remedy = (
                "List it under `render:` in _quarto.yml, and run `foldwise init .` to add what is missing."
            )
            raise FoldwiseError(f"Quarto rendered {pages[0]} without foldwise. {remedy}", 1)
        yield proof


def _lacking(post: Post) -> str:
    return shown(post.study if post.page.is_file() else post.page, post.root)
