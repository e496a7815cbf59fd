"""Values in titles and descriptions, which Quarto also shows on other pages without saying whose they are."""

from pathlib import Path

from foldwise.cache.files import Json
from foldwise.publishing.checks.prose import Prose
from foldwise.publishing.project import Post


def front_keys(prose: Prose) -> dict[str, str]:
    """The keys in the front matter that name no post, each with its place."""
    codes = (code for code in prose.shortcodes if code.name == "val" and code.start < prose.body_start)
    return {code.arguments[0]: prose.place(code.start) for code in codes if not code.options}


def shared_values(entries: dict[Post, Json], root: Path) -> tuple[Json, list[str]]:
    """The values that any page may take by key alone; and, with a sidebar, the keys that would be misread."""
    values = {post: entry["inserts"].get("values", {}) for post, entry in entries.items()}
    fronts = {post: entry.get("front", {}) for post, entry in entries.items()}
    has_sidebar = b"sidebar:" in (root / "_quarto.yml").read_bytes()
    shared, problems = {}, []
    for post, keys in fronts.items():
        for key, place in keys.items():
            own = values[post][key]
            rivals = [other for other in values if values[other].get(key, own)["text"] != own["text"]]
            if not any(key in fronts[other] for other in rivals):
                shared[key] = own
            if rivals and has_sidebar:
                problems.append(
                    f"{place}: The sidebar cannot tell this '{key}' from that of {rivals[0].slug}. "
                    f"Write {{{{< val {key} post={post.slug} >}}}}."
                )
    return shared, problems
