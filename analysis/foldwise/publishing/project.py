"""Where things are in a site."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from foldwise.cache.files import Json
from foldwise.errors import FoldwiseError, did_you_mean

PAGE_SUFFIXES = (".qmd", ".md", ".ipynb", ".Rmd")
_FRONT_MATTER = re.compile(r"\A\s*^---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*\r?$", re.S | re.M)


@dataclass(frozen=True)
class Post:
    """A page with its study and released versions, any of which may be absent."""

    root: Path
    name: str
    """Its folder in the site: posts/a for posts/a/index.qmd, and also for posts/a.qmd."""

    @property
    def slug(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def folder(self) -> Path:
        return self.root / self.name

    @property
    def versions(self) -> Path:
        return self.folder / "versions"

    @cached_property
    def page(self) -> Path:
        pages = [
            Path(f"{stem}{end}") for stem in (self.folder / "index", self.folder) for end in PAGE_SUFFIXES
        ]
        return next((page for page in pages if page.is_file()), pages[0])

    @property
    def base(self) -> str:
        """The way from the page to its folder, where its figures and versions are published."""
        return "" if self.page.parent == self.folder else f"{self.slug}/"

    @cached_property
    def front_matter(self) -> Json:
        if not self.page.is_file():
            return {}
        text = self.page.read_text(encoding="utf-8-sig", errors="replace")
        if self.page.suffix == ".ipynb":
            text = next((source for kind, source in notebook_cells(text) if kind != "code"), "")
        return front_matter(text)

    @cached_property
    def named_study(self) -> Path | None:
        """The front matter's `study:`, from the page's folder or else from the site's."""
        name = self.front_matter.get("study")
        if not (isinstance(name, str) and name.endswith(".py")):
            return None
        beside = Path(os.path.normpath(self.page.parent / name))
        return (
            beside if name[0] != "/" and beside.is_file() else self.root / os.path.normpath(name.lstrip("/"))
        )

    @property
    def study(self) -> Path:
        return self.named_study or self.root / "analysis" / f"{self.slug.replace('-', '_')}.py"

    @property
    def is_computed(self) -> bool:
        by_its_place = not self.base and self.folder.parent in (self.root, self.root / "posts")
        return bool(self.named_study) or (by_its_place and self.page.is_file() and self.study.is_file())

    @property
    def is_released(self) -> bool:
        return any(any(self.versions.glob(f"v[0-9]*/{name}")) for name in ("manifest.json", "results.json"))


def front_matter(text: str) -> Json:
    match = _FRONT_MATTER.match(text)
    return settings(match[1]) if match else {}


def after_front_matter(text: str) -> str:
    return _FRONT_MATTER.sub("", text)


def settings(text: str | bytes) -> Json:
    """YAML as Quarto takes it. Quarto itself reports any that is invalid."""
    import yaml

    class Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
        """Passes over tags such as knitr's !expr."""

    Loader.add_constructor(None, lambda *_: None)
    try:
        found: Any = yaml.load(text, Loader)
    except (yaml.YAMLError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def notebook_cells(text: str) -> list[tuple[str, str]]:
    """The kind and the source of each cell."""
    try:
        return [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]
    except (ValueError, KeyError, TypeError):
        return []


def cache_of(root: Path) -> Path:
    return root / ".foldwise"


def config_of(root: Path) -> Path | None:
    return next((path for name in ("_quarto.yml", "_quarto.yaml") if (path := root / name).is_file()), None)


def site_settings(root: Path) -> Json:
    """_quarto.yml with the files that it includes and those of the active profiles, merged as Quarto does."""
    config = config_of(root)
    found = settings(config.read_bytes()) if config else {}
    profiles = os.environ.get("QUARTO_PROFILE") or (found.get("profile") or {}).get("default") or ""
    active = re.findall(r"[^\s,]+", " ".join(listed(profiles)))
    names = [f"_quarto-{name}.{end}" for name in reversed(active) for end in ("yml", "yaml")]
    for path in (root / name for name in (*listed(found.get("metadata-files")), *names)):
        found = _merged(found, settings(path.read_bytes())) if path.is_file() else found
    return found


def site_section(root: Path) -> Json:
    """The title and addresses of a book or a website, as text."""
    found = site_settings(root)
    section = found.get("book") or found.get("website") or {}
    return {key: value for key, value in section.items() if isinstance(value, str)}


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return old + new if isinstance(old, list) and isinstance(new, list) else new


def listed(setting: Any) -> list[Any]:
    """A setting that may be absent, one item, a list of items, or a mapping from them."""
    return list(setting) if isinstance(setting, list | dict) else [] if setting is None else [setting]


def output_of(root: Path) -> Path:
    project = site_settings(root).get("project") or {}
    usual = {"book": "_book", "manuscript": "_manuscript", "default": "."}
    return root / (project.get("output-dir") or usual.get(project.get("type", "default"), "_site"))


def html_format(root: Path, post: Post | None = None) -> str:
    """The format in which a post or a site is a web page. That of an extension is called NAME-html."""
    folders = [folder for folder in post.page.parents if folder.is_relative_to(root)] if post else []
    files = [path for folder in folders for path in folder.glob("_metadata.y*ml")]
    levels = [post.front_matter if post else {}, *(settings(path.read_bytes()) for path in files)]
    names = (str(name) for level in (*levels, site_settings(root)) for name in listed(level.get("format")))
    return next((name for name in names if re.fullmatch(r"([\w-]+-)?html[45]?(\+.*)?", name)), "html")


def find_root() -> Path:
    """The site that holds the working folder."""
    start = Path.cwd().resolve()
    for folder in (start, *start.parents):
        if config_of(folder):
            return folder
    raise FoldwiseError(
        "This folder is in no site: there is no _quarto.yml. Make one with `foldwise init DIR`."
    )


def post_at(root: Path, page: str) -> Post:
    """The post of a page, given by its path in the site."""
    path = Path(page)
    is_folder = path.stem == "index" and path.parent.name
    return Post(root, (path.parent if is_folder else path.with_suffix("")).as_posix())


def posts_of(root: Path) -> list[Post]:
    """The pages that have a study or released versions. Others are left to Quarto."""
    folders = list(_folders(root))
    found = {post_at(root, shown(page, root)) for page in _pages_in(folders)}
    found |= {Post(root, shown(folder.parent, root)) for folder, _ in folders if folder.name == "versions"}
    return sorted(
        (post for post in found if post.is_computed or post.is_released), key=lambda post: post.name
    )


def pages_of(root: Path) -> list[Path]:
    return _pages_in(_folders(root))


def _pages_in(folders: Iterable[tuple[Path, list[str]]]) -> list[Path]:
    return [folder / name for folder, files in folders for name in files if is_page(Path(name))]


def _folders(root: Path) -> Iterator[tuple[Path, list[str]]]:
    for place, folders, files in os.walk(root):
        is_closed = "pyvenv.cfg" in files or Path(place).name == "versions"
        folders[:] = [] if is_closed else list(filter(is_authored, folders))
        yield Path(place), files


def is_page(path: Path) -> bool:
    return path.suffix in PAGE_SUFFIXES and is_authored(path.name)


def is_authored(name: str) -> bool:
    """Whether a file or folder of this name may hold pages, and is not output, cache or tooling."""
    return name[0] not in "._" and name not in ("node_modules", "site_libs") and not name.endswith("_files")


def named_post(root: Path, name: str) -> Post:
    """A post by its slug, its folder or its page."""
    posts = posts_of(root)
    known = {post.slug: post for post in posts} | {post.name: post for post in posts}
    known |= {shown(post.page, root): post for post in posts}
    if (name := Path(name).as_posix()) not in known:
        slugs = [post.slug for post in posts]
        raise FoldwiseError(f"No post with a study is named '{name}'. {did_you_mean(name, slugs)}")
    return known[name]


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


def shown(path: Path, root: Path) -> str:
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else path.as_posix()
