"""Finds Quarto and runs it."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from foldwise.errors import FoldwiseError
from foldwise.publishing.workspace import VARIABLE, Workspace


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


def as_web_page(form: str, workspace: Workspace) -> list[str]:
    """Options for an HTML page with its files beside it. A format's own settings would beat those of -M."""
    workspace.put("format", {"format": {form: {"embed-resources": False, "self-contained": False}}})
    return ["--to", form, "--metadata-file", str(workspace.folder / "format.json")]


def render(root: Path, *arguments: str, workspace: Workspace | None = None, profile: bool = True) -> None:
    """Run `quarto render` in a site. Only the studies' progress is shown, unless it fails."""
    unwanted = ("QUARTO_PROJECT_", "QUARTO_USE_FILE_", VARIABLE, *(() if profile else ("QUARTO_PROFILE",)))
    environment = {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}
    environment |= {"PATH": search_path()} | ({VARIABLE: str(workspace.folder)} if workspace else {})
    command, said = [find_quarto(), "render", *arguments], []
    with subprocess.Popen(
        command,
        cwd=root,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        for line in process.stdout or ():
            if line.startswith(("foldwise: running", "foldwise: finished", "foldwise: a step")):
                sys.stderr.write(line)
            else:
                said.append(line)
    if process.returncode:
        raise FoldwiseError(
            "Quarto could not render the site.\n" + "".join(said).partition("Stack trace:")[0], 1
        )
