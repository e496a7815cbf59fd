"""Where things are in a site."""

import re
from dataclasses import dataclass
from pathlib import Path

from foldwise.errors import FoldwiseError, did_you_mean

PACKAGE = Path(__file__).resolve().parents[1]
_GENERATED = ("_site", "_extensions", "_freeze", "site_libs", "node_modules", "__pycache__")


@dataclass(frozen=True)
class Post:
    """A folder with an index.qmd, a study, or released versions: posts/<slug>/, or <slug>/ for a page."""

    root: Path
    name: str
    """The folder, from the root of the site."""

    @property
    def slug(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def folder(self) -> Path:
        return self.root / self.name

    @property
    def page(self) -> Path:
        return self.folder / "index.qmd"

    @property
    def study(self) -> Path:
        return self.root / "analysis" / f"{self.slug.replace('-', '_')}.py"

    @property
    def versions(self) -> Path:
        return self.folder / "versions"

    @property
    def is_computed(self) -> bool:
        return self.page.is_file() and self.study.is_file()

    @property
    def is_released(self) -> bool:
        return any(any(self.versions.glob(f"v[0-9]*/{name}")) for name in ("manifest.json", "_post.qmd"))

    def cache(self, kind: str) -> Path:
        return cache_of(self.root) / kind / f"{self.name}.json"


def cache_of(root: Path) -> Path:
    return root / ".foldwise"


def find_root(start: Path | None = None) -> Path:
    """The site that holds `start`, by default the working folder."""
    start = (start or Path.cwd()).resolve()
    for folder in (start, *start.parents):
        if (folder / "_quarto.yml").is_file():
            return folder
    raise FoldwiseError(
        "This folder is in no site: there is no _quarto.yml. Make one with `foldwise init DIR`."
    )


def posts_of(root: Path) -> list[Post]:
    """The posts and pages that have a study or released versions. Others are left to Quarto."""
    folders = sorted([*root.glob("posts/*/"), *root.glob("*/")])
    posts = [
        Post(root, folder.relative_to(root).as_posix()) for folder in folders if folder.name[0] not in "._"
    ]
    return [post for post in posts if post.is_computed or post.is_released]


def chosen_posts(root: Path, slugs: list[str]) -> list[Post]:
    return [computed_post(root, slug) for slug in slugs] or posts_of(root)


def computed_post(root: Path, slug: str) -> Post:
    posts = {post.slug: post for post in posts_of(root) if post.is_computed}
    slug = Path(slug).name
    if slug not in posts:
        raise FoldwiseError(f"No post with a study is named '{slug}'. {did_you_mean(slug, posts)}")
    return posts[slug]


def new_post(root: Path, slug: str) -> Post:
    """The place for a post, if the slug can name both a folder and a Python module."""
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", slug):
        raise FoldwiseError(
            f"'{slug}' cannot name a post. Use lower-case letters, digits and hyphens: my-post."
        )
    from importlib.util import find_spec

    post = Post(root, f"posts/{slug}")
    if not post.study.exists() and (spec := find_spec(post.study.stem)) and spec.origin:
        raise FoldwiseError(f"A study named '{slug}' would hide a Python module. Try '{slug}-post'.")
    return post


def is_generated(path: Path, root: Path) -> bool:
    """Whether a path in the site is output, cache or tooling, and so no input of a study."""
    parts = path.relative_to(root).parts
    return any(part in _GENERATED for part in parts) or any(part[0] == "." for part in parts[:1])


def shown(path: Path, root: Path) -> str:
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else path.as_posix()
