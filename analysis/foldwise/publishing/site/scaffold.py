"""`foldwise init` and `foldwise new`. Neither overwrites a file."""

import json
from datetime import date
from pathlib import Path

from foldwise.cache.files import files_in, write
from foldwise.cache.reads import PACKAGE
from foldwise.errors import FoldwiseError
from foldwise.publishing.project import Post, new_post, shown
from foldwise.publishing.site.adoption import enlist, require_setup
from foldwise.publishing.site.environment import requirements, with_versions
from foldwise.publishing.templating import render

_STARTER = PACKAGE / "publishing" / "site" / "starter"


def init_site(root: Path, *, first_post: str | None = "first-post") -> Path:
    """Make a site in `root`, with an example post unless `first_post` is None."""
    root = root.resolve()
    if root.exists() and not root.is_dir():
        raise FoldwiseError(f"{root} is a file. Name a folder for the site.")
    # Packaging tools skip hidden files, so the starter spells a leading dot as "dot-".
    files = {
        root / path.relative_to(_STARTER).as_posix().replace("dot-", "."): with_versions(
            path.read_text(encoding="utf-8")
        )
        for path in files_in(_STARTER)
    }
    title = root.name.replace("-", " ").replace("_", " ").strip()
    plain_title = "".join(letter for letter in title if letter.isalnum() or letter == " ").capitalize()
    files[root / "_quarto.yml"] = files[root / "_quarto.yml"].replace(
        "SITE_TITLE", json.dumps(plain_title or "Posts")
    )
    files[root / "requirements.txt"] = requirements()
    ignore = root / ".gitignore"
    ignored = files.pop(ignore)
    if first_post:
        files |= _post_files(new_post(root, first_post))
    create_files(files, root)
    write(ignore, (ignore.read_text(encoding="utf-8").rstrip() + "\n" if ignore.is_file() else "") + ignored)
    for folder in ("analysis", "data", "posts"):
        (root / folder).mkdir(exist_ok=True)
    return root


def add_post(root: Path, slug: str) -> tuple[Post, list[str]]:
    """The post, and a sentence for each change to the site's settings."""
    require_setup(root)
    post = new_post(root, slug)
    create_files(_post_files(post), root)
    return post, enlist(post)


def create_files(files: dict[Path, str], root: Path) -> None:
    """Write all the files or, if any exists, none."""
    if taken := [shown(path, root) for path in files if path.exists()]:
        raise FoldwiseError(
            f"{', '.join(taken)} would be overwritten. Choose another name, or move what is there."
        )
    for path, text in files.items():
        write(path, text)


def _post_files(post: Post) -> dict[Path, str]:
    words = [f"[{word}]{{.lit}}" if word[0].isdigit() else word for word in post.slug.split("-")]
    context = {"post": post, "title": " ".join(words).capitalize(), "today": date.today().isoformat()}
    return {
        post.page: render("new-post.qmd", **context),
        post.study: render("new-study.txt", **context),
    }
