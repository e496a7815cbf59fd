"""What `quarto render` runs before, during and after its work on the pages."""

import os
import sys
import time
from pathlib import Path

from foldwise.cache.files import compact_json, read_json, write
from foldwise.errors import FoldwiseError
from foldwise.publishing.project import Post, config_of, post_at, posts_of, shown, site_section
from foldwise.publishing.report import studies
from foldwise.publishing.site import preview
from foldwise.publishing.site.adoption import require_checks
from foldwise.publishing.site.extension_files import install_extension
from foldwise.publishing.workspace import VARIABLE, Workspace


def before_render(root: Path) -> None:
    require_checks(root)
    install_extension(root)
    workspace, posts = Workspace.of_this_render(root), posts_of(root)
    pages = _listed(root, "INPUT")
    rendered = {post_at(root, shown(page, root)) for page in pages}
    # A render that foldwise started itself has its workspace already.
    previewing = VARIABLE not in os.environ and preview.begin(root, workspace, posts)
    if VARIABLE not in os.environ and not previewing:
        workspace.clear()
    workspace.prepare_documents()
    request, config = workspace.request, (config_of(root) or root).read_text(encoding="utf-8")
    is_themed = "foldwise/theme.scss" in config
    computed = [post for post in posts if post.is_computed]
    site = {
        "pages": {shown(post.page.with_suffix(""), root): post.name for post in computed},
        "slugs": {name: post.name for post in computed for name in (post.slug, post.name)},
        "released": {shown(post.page, root): True for post in posts if post.is_released},
        "front_page": is_themed and shown(post_at(root, "index.qmd").page, root),
        "everywhere": is_themed or any(not post.page.is_file() for post in posts),
        "needs_icon": is_themed and "favicon" not in config,
        "alone": bool(request.get("post")),
        "address": site_section(root).get("site-url", "").rstrip("/") or False,
        "python": sys.executable,
        "started": time.time(),
    }
    workspace.put("site", site)
    # An unfinished draft neither costs time nor holds up the site.
    if not (previewing or site["alone"] or "draft-mode" in config):
        for post in (post for post in computed if post.front_matter.get("draft") is True):
            write(workspace.inserts(post), compact_json({"skipped": True}))
    is_wanted = preview.is_new(root) if previewing else False
    wanted = [
        post for post in computed if (is_wanted or post in rendered) and not workspace.inserts(post).exists()
    ]
    if os.environ.get("QUARTO_PROJECT_RENDER_ALL"):
        for post in wanted:
            _thaw(post)
    errors = studies.run(wanted, workspace, request.get("mode", "render"))
    if errors and not previewing:
        workspace.put("failure", {"error": "\n".join(errors)})
        raise FoldwiseError("\n".join(errors), 1)


def during_render(root: Path, names: list[str]) -> None:
    """A page has turned out to show values of posts that are not being rendered."""
    studies.run([Post(root, name) for name in names], Workspace.of_this_render(root))


def after_render(root: Path) -> None:
    from foldwise.publishing.checks.document import documents_in
    from foldwise.publishing.checks.problems import problems_of
    from foldwise.publishing.site import borrowers, pages, withdrawal

    workspace = Workspace.of_this_render(root)
    if workspace.request:  # whoever asked for the proof looks at it
        return
    output = _inside(root, os.environ.get("QUARTO_PROJECT_OUTPUT_DIR", "."))
    written, is_whole = _listed(root, "OUTPUT"), bool(os.environ.get("QUARTO_PROJECT_RENDER_ALL"))
    previewing = preview.finish(root)
    documents = documents_in(workspace, root, output)
    found = {index: problems_of(document, workspace) for index, document in enumerate(documents)}
    problems = list(dict.fromkeys(problem for each in found.values() for problem in each))
    site = read_json(workspace.folder / "site.json")
    unseen = {page.with_suffix("") for page in written} - {each.output.with_suffix("") for each in documents}
    problems += [
        f"{page}: Quarto rendered this page without foldwise's filter. Run `foldwise init .` to add it."
        for page in site["pages"]
        if output / page in unseen
    ]
    if not previewing and VARIABLE not in os.environ:
        # Should the hooks be taken out, the next render must not find this one's results.
        workspace.put("site", site | {"is_over": True})
    try:
        if problems and not previewing:
            raise FoldwiseError("\n".join(problems), 1)
        sound = [document for index, document in enumerate(documents) if not found[index]]
        frames = (
            page for page in reversed(written) if page.suffix == ".html" and b"<body" in page.read_bytes()
        )
        pages.publish(posts_of(root), sound, workspace, output, next(frames, None))
    except FoldwiseError as error:
        if not previewing:
            withdrawal.withdraw(
                written, output, since=site["started"] if is_whole and output != root else None
            )
            raise
        problems.append(str(error))
        found = {index: each or [str(error)] for index, each in found.items()}
    if previewing:
        sys.stderr.writelines(f"{problem}\n" for problem in problems)
        for index, document in enumerate(documents):
            withdrawal.show_problems(document, found[index])
    elif not is_whole:
        borrowers.render_outdated(root, workspace, output)


def _thaw(post: Post) -> None:
    """Beside a study's new numbers, cells must be new too, unless the page itself asks to be frozen."""
    execute = post.front_matter.get("execute")
    if "freeze" not in (post.front_matter | (execute if isinstance(execute, dict) else {})):
        frozen = post.root / "_freeze" / shown(post.page.with_suffix(""), post.root)
        for results in frozen.glob("execute-results/*.json"):
            results.unlink()


def _listed(root: Path, side: str) -> list[Path]:
    """The pages that Quarto is rendering. For very large sites it lists them in a file."""
    file = os.environ.get(f"QUARTO_USE_FILE_FOR_PROJECT_{side}_FILES")
    names = (
        Path(file).read_text(encoding="utf-8") if file else os.environ.get(f"QUARTO_PROJECT_{side}_FILES", "")
    )
    return [_inside(root, name) for name in names.splitlines()]


def _inside(root: Path, name: str) -> Path:
    """A path of Quarto's, which may have come to the site through a link."""
    path = Path(os.path.normpath(root / name))
    return path if path.is_relative_to(root) else path.resolve()
