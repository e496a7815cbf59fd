"""Keeps a page that failed its checks from readers."""

import html
import json
from pathlib import Path

from foldwise.cache.files import files_in, write
from foldwise.publishing.checks.document import Document
from foldwise.publishing.markup import Tree
from foldwise.publishing.project import shown
from foldwise.publishing.versions.snapshot import main_of


def withdraw(pages: list[Path], output: Path, since: float | None) -> None:
    """Take back these pages with their feeds and search entries, and all that was written `since`."""
    fresh = [path for path in files_in(output) if path.stat().st_ctime >= since] if since else []
    for path in (*fresh, *pages, *(page.with_suffix(".xml") for page in pages)):
        path.unlink(missing_ok=True)
    if (search := output / "search.json").is_file():
        gone = {shown(page, output) for page in pages}
        kept = [
            entry for entry in json.loads(search.read_bytes()) if entry["href"].partition("#")[0] not in gone
        ]
        write(search, json.dumps(kept))


def show_problems(document: Document, problems: list[str]) -> None:
    """Under preview, in place of the page's content. A page that only lists a broken post stays."""
    only_lists = any(
        ask["listed"] and not ask["found"] and ask["post"] != document.post.name for ask in document.asked
    )
    if problems and document.written:
        tree = Tree(document.output.read_text(encoding="utf-8"))
        main, text = main_of(tree), html.escape("\n".join(problems))
        notice = (
            f'<p><strong>This page cannot be published yet.</strong></p><pre class="fw-error">{text}</pre>'
        )
        main.inner_html = notice + (main.inner_html or "") * only_lists
        write(document.output, tree.html or "")
