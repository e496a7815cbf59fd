"""The page of an audit. It holds no number, no finding and none of the user's text: only places for them."""

from pathlib import Path

from foldwise.auditing.checks import CHECKS
from foldwise.auditing.finding import calling_rows
from foldwise.errors import FoldwiseError
from foldwise.publishing.templating import render

# Beside a page: checksums of it and its study as they were written, which tell an edit from an earlier run.
RECORD = ".audit.json"


def page_of(day: str, noun: str, *, is_document: bool = False) -> str:
    page = render(
        "page.qmd.jinja", "foldwise.auditing", day=day, checks=CHECKS.values(), is_document=is_document
    )
    return calling_rows(page, noun)


def refuse_outdated(root: Path) -> None:
    """A page of foldwise 0.1 spells out findings in words that no longer fit what the checks measure."""
    for record in sorted(root.glob(f"posts/*/{RECORD}")):
        page = record.with_name("index.qmd")
        if page.is_file() and b".verdict >}}" in page.read_bytes():
            post = page.parent.relative_to(root).as_posix()
            raise FoldwiseError(
                f"{post}/index.qmd was written by an earlier foldwise, whose findings differ. In the site's "
                f"folder, run `foldwise audit --renew {post}`. It writes today's page and keeps a copy of "
                "yours."
            )
