"""Runs studies, and stores what their pages insert. No study's results outlive a render."""

import os
import subprocess
import sys
from typing import Literal

from foldwise.cache.files import Json, compact_json, read_json, write
from foldwise.cache.reads import is_library
from foldwise.publishing.project import Post, shown
from foldwise.publishing.report.presentation import inserts_of
from foldwise.publishing.workspace import Workspace

Mode = Literal["render", "record", "fresh", "raw"]
"""All but "render" record provenance. The last two remember nothing, and "raw" sets `report.raw`."""


def run(posts: list[Post], workspace: Workspace, mode: Mode = "render") -> list[str]:
    """Run these posts' studies, and return their errors."""
    if not posts:
        return []
    for post in posts:
        workspace.forget(post)
    # Python trusts bytecode by its source's size and second, which a quick one-byte edit keeps.
    for folder in {post.study.parent for post in posts}:
        for place, folders, files in os.walk(folder):
            folders[:] = [
                name for name in folders if name[0] != "." and not is_library(f"{place}{os.sep}{name}")
            ]
            for name in files if place.endswith("__pycache__") else ():
                (folder / place / name).unlink(missing_ok=True)
    root = posts[0].root
    command = [
        sys.executable,
        "-P",
        "-m",
        "foldwise.publishing.report.runner",
        str(root),
        str(workspace.folder),
    ]
    environment = os.environ | {"PYTHONHASHSEED": "0"}
    names = [post.name for post in posts]
    subprocess.run([*command, mode, *names], cwd=root, env=environment, stdout=sys.stderr, check=False)
    outcomes = {post: read_json(workspace.outcome(post)) or _stopped(post) for post in posts}
    for post, outcome in outcomes.items():
        place = shown(post.page.parent, root)
        inserts = inserts_of(outcome["results"], root, place, post.base) if "results" in outcome else outcome
        write(workspace.inserts(post), compact_json(inserts))
    return [outcome["error"] for outcome in outcomes.values() if "error" in outcome]


def _stopped(post: Post) -> Json:
    return {"error": f"{shown(post.study, post.root)}:1: The study stopped before it finished."}
