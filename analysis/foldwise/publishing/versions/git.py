"""Asks git. An answer is empty if that fails, as where there is no git or no repository."""

import subprocess
from pathlib import Path


def git(folder: Path, *arguments: str) -> str:
    return git_bytes(folder, *arguments).decode(errors="replace").strip()


def git_bytes(folder: Path, *arguments: str) -> bytes:
    try:
        return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return b""
