"""Finds Quarto and runs it."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

from foldwise.errors import FoldwiseError


def search_path() -> str:
    """PATH, led by this Python's own commands so that the hooks are this foldwise."""
    return os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])


def find_quarto() -> str:
    # Inside a hook, the Quarto that is rendering the site.
    running = os.environ.get("QUARTO_BIN_PATH")
    found = (running and shutil.which("quarto", path=running)) or shutil.which("quarto", path=search_path())
    if not found:
        raise FoldwiseError(
            "Quarto is not installed, and pages cannot be rendered without it. Get it from "
            "https://quarto.org/docs/get-started/, "
            'or with `pip install quarto-cli` (foldwise\'s extra "quarto").'
        )
    return found


def render(root: Path, *arguments: str, quiet: bool = False) -> None:
    """Run `quarto render` in a site. With `quiet`, its output is shown only if it fails."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("QUARTO_PROJECT_", "QUARTO_PROFILE"))
    }
    done = subprocess.run(
        [find_quarto(), "render", *arguments],
        cwd=root,
        env=inherited | {"PATH": search_path()},
        capture_output=quiet,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise FoldwiseError("Quarto could not render the site." + (f"\n{done.stderr}" if quiet else ""), 1)
