"""What `quarto render` runs before and after it renders the pages."""

import os
import re
import shutil
import sys
from functools import cache, partial
from pathlib import Path

from foldwise.cache.files import Json, compact_json, files_in, read_cached, write, write_if_changed
from foldwise.errors import FoldwiseError
from foldwise.publishing.checks.checks import SHORTCODES, problems
from foldwise.publishing.checks.leftovers import leftovers
from foldwise.publishing.checks.prose import Prose
from foldwise.publishing.project import Post, cache_of, posts_of, shown
from foldwise.publishing.report import plotly_js, studies
from foldwise.publishing.site import preview
from foldwise.publishing.site.extension_files import install_extension
from foldwise.publishing.site.preparing import prepare, write_inserts
from foldwise.publishing.site.titles import shared_values
from foldwise.publishing.versions.store import versions_of

_SLOT = re.compile(r'<div data-foldwise-slot="(\w+)">\s*</div>')


def before_render(root: Path) -> None:
    install_extension(root)
    (cache_of(root) / "inserts").mkdir(parents=True, exist_ok=True)
    previewing = preview.begin(root)
    posts, found = posts_of(root), []
    for outdated in set(files_in(cache_of(root) / "inserts")) - {post.cache("inserts") for post in posts}:
        if outdated.suffix == ".json":
            outdated.unlink(missing_ok=True)
    ready = {}
    for post in posts:
        try:
            if not previewing and _is_hidden_draft(post):
                write_inserts(post, {"skipped": True})
                continue
            ready[post] = prepare(post)
        except FoldwiseError as error:
            found.append(str(error))
            write_inserts(post, {"skipped": True, "error": str(error)})
    shared, ambiguous = shared_values(ready, root)
    # Under preview, a broken post must not stop the pages that list it.
    titles = {"values": shared, "lenient": previewing}
    write_if_changed(cache_of(root) / "titles.json", compact_json(titles).encode())
    if not found:
        found = ambiguous + _problems_of_other_pages(root, posts, list(ready))
    _report(found, previewing)


def after_render(root: Path) -> None:
    output = root / os.environ.get("QUARTO_PROJECT_OUTPUT_DIR", "_site")
    previewing = preview.finish(root)
    found = []
    for page in _listed(root, "OUTPUT"):
        source = (
            (root / page.relative_to(output)).with_suffix(".qmd") if page.is_relative_to(output) else page
        )
        if page.suffix == ".html" and source.is_file():
            left = leftovers(page.read_text(encoding="utf-8"), partial(Prose.read, source, root))
            found += left
            if left and not previewing:
                page.unlink()
    _report(found, previewing)
    _publish_versions(
        {post: entry for post in posts_of(root) if (entry := _publish(post, output))}, root, output
    )


def _publish(post: Post, output: Path) -> Json | None:
    """Put a post's files beside its page. Returns its cache entry, unless the post is not to be seen."""
    folder = output / post.name
    page = folder / "index.html"
    if post.page.is_file():
        html = page.read_text(encoding="utf-8") if page.is_file() else None
        if html is not None and "<body" not in html:  # Quarto empties the page of a draft
            shutil.rmtree(folder)
        if html is None or "data-foldwise-slot" not in html:
            return None
    entry = read_cached(post.cache("pages"))
    if entry and post.page.is_file():
        _write_page(post, folder, entry | {"html": html}, entry["slots"][""], output)
    return entry


def _publish_versions(entries: dict[Post, Json], root: Path, output: Path) -> None:
    released = {post: versions for post in entries if (versions := versions_of(post))}
    if not released:
        return
    from foldwise.publishing.site.archive import Archive

    archive = Archive(root)
    for post, name, page in archive.pages(released):
        folder = output / post.name / name
        _write_page(post, folder, page, entries[post]["slots"][name], output)
        for attachment in page.get("attachments", ()):
            write(folder / attachment, (post.versions / name / attachment).read_bytes())
    archive.copy_libraries(output)


def _write_page(post: Post, folder: Path, page: Json, slots: Json, output: Path) -> None:
    write(folder / "index.html", _SLOT.sub(lambda slot: slots[slot[1]], page["html"]))
    for name, content in page["files"].items():
        write(folder / name, content)
    if page["bundle"]:
        plotly_js.publish(page["bundle"], post.root, output)


def _problems_of_other_pages(root: Path, posts: list[Post], ready: list[Post]) -> list[str]:
    @cache
    def results() -> dict[str, Json]:
        return {post.slug: studies.current(post)["results"] for post in ready if post.is_computed}

    pages = {page for page in _listed(root, "INPUT") if page.suffix in (".qmd", ".md")}
    found = []
    for page in sorted(pages - {post.page for post in posts if post.is_computed}):
        prose = Prose.read(page, root)
        asking = [code for code in prose.shortcodes if code.name in SHORTCODES and "post" not in code.options]
        if asking and page.name == "index.qmd" and page.parent.parent == root / "posts":
            # One message for the missing study, not one for each of its keys.
            study = shown(Post(root, shown(page.parent, root)).study, root)
            found.append(f"{prose.place(asking[0].start)}: No study made this: there is no {study}. Add it.")
        else:
            found += problems(prose, None, results, numbers=page == root / "index.qmd")
    return found


def _is_hidden_draft(post: Post) -> bool:
    """An unfinished draft neither costs time nor holds up the site."""
    return (
        post.page.is_file()
        and bool(Prose.read(post.page, post.root).switch("draft"))
        and not any(b"draft-mode" in path.read_bytes() for path in post.root.glob("_quarto*.yml"))
    )


def _listed(root: Path, side: str) -> list[Path]:
    """The pages that Quarto is rendering. For very large sites it lists them in a file."""
    file = os.environ.get(f"QUARTO_USE_FILE_FOR_PROJECT_{side}_FILES")
    names = (
        Path(file).read_text(encoding="utf-8") if file else os.environ.get(f"QUARTO_PROJECT_{side}_FILES", "")
    )
    return [root / name for name in names.splitlines()]


def _report(found: list[str], previewing: bool) -> None:
    """A problem stops a render, but preview must outlive it."""
    if found and previewing:
        print(*found, sep="\n", file=sys.stderr)
    elif found:
        raise FoldwiseError("\n".join(found), 1)
