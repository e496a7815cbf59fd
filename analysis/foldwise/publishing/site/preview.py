"""Makes `quarto preview` notice studies, modules and data.

Preview watches the files of extensions, and neither Python nor data. So the first render starts a watcher,
which touches a file in our extension when anything else is saved, and which ends when preview does.
"""

import os
import sys
import time
from pathlib import Path

import psutil

from foldwise.cache.files import read_cached, write
from foldwise.publishing.project import cache_of, is_generated, posts_of
from foldwise.publishing.site.extension_files import extension_of

# Quarto reloads on these itself, or writes them beside a page while it renders.
_QUARTOS_OWN = (".html", ".xml", ".quarto_ipynb", ".partial", ".swp", ".swx", ".tmp", ".feed-partial-staged")
_REMINDERS = 3


def begin(root: Path) -> bool:
    """Whether this render belongs to a preview; if so, its watcher is running."""
    quarto = _previewing_quarto()
    if quarto is None:
        return False
    _mark(root, "started").write_bytes(b"")
    owner = _mark(root, "owner")
    identity = f"{quarto.pid} {quarto.create_time():.0f}"
    if not owner.is_file() or owner.read_text(encoding="utf-8") != identity:
        import subprocess

        write(owner, identity)
        _stamp(root).touch()
        command = [sys.executable, "-P", "-m", __name__, str(root), str(quarto.pid)]
        subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
    return True


def finish(root: Path) -> bool:
    """Whether the render that is ending belongs to a preview."""
    if _previewing_quarto() is None:
        return False
    _mark(root, "finished").write_bytes(b"")
    return True


def _previewing_quarto() -> psutil.Process | None:
    process: psutil.Process | None = psutil.Process()
    try:
        while process and (process := process.parent()):
            words = [Path(word).name for word in process.cmdline()]
            if "quarto.js" in words:
                return process if words[words.index("quarto.js") + 1 :][:1] == ["preview"] else None
    except psutil.Error:
        pass
    return None


def _mark(root: Path, name: str) -> Path:
    folder = cache_of(root) / "preview"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name


def _stamp(root: Path) -> Path:
    return extension_of(root) / "preview.stamp"


def _modified(path: Path) -> float:
    return path.stat().st_mtime if path.exists() else 0


def _is_input(path: Path, root: Path) -> bool:
    if is_generated(path, root) or path.name.startswith((".", "#")) or path.name.endswith("~"):
        return False
    parts = path.relative_to(root).parts
    if parts[:1] in (("analysis",), ("data",)):
        # A folder counts too: a file saved into a new one can come before the folder is watched.
        return path.suffix not in _QUARTOS_OWN[2:]
    is_page = path.suffix in (".qmd", ".ipynb") and path.name[0] != "_"
    by_products = path.suffix in _QUARTOS_OWN or any(part.endswith("_files") for part in parts)
    return not (is_page or by_products or path.name.startswith("index")) and path.is_file()


def _outside_inputs(root: Path) -> dict[str, float]:
    """The files and folders beyond the site that studies have read, with their times."""
    inputs = [entry["inputs"] for post in posts_of(root) if (entry := read_cached(post.cache("reports")))]
    names = {name for each in inputs for name in (*each["code"], *each["data"], *each["folders"])}
    names |= {name for each in inputs for name in each.get("probed", ())}
    return {name: _modified(Path(name)) for name in names if Path(name).is_absolute()}


def _watch(root: Path, quarto: psutil.Process) -> None:
    from watchfiles import watch

    saved_at, reminders, listed_at = 0.0, 0, -1.0
    outside: dict[str, float] = {}
    for changes in watch(
        root, rust_timeout=500, yield_on_timeout=True, debounce=300, ignore_permission_denied=True
    ):
        if not quarto.is_running() or quarto.status() == psutil.STATUS_ZOMBIE:
            return
        started, finished = (_modified(_mark(root, name)) for name in ("started", "finished"))
        if finished != listed_at:
            outside, listed_at = _outside_inputs(root), finished
        moved = {name: now for name, then in outside.items() if (now := _modified(Path(name))) != then}
        outside |= moved
        saved = bool(moved) or any(_is_input(Path(name), root) for _, name in changes)
        if saved:
            saved_at, reminders = time.time(), _REMINDERS
        # Preview forgets a save that falls within a render, or while the browser is reconnecting.
        idle = started <= finished and time.time() - max(finished, _modified(_stamp(root))) > 3
        missed = reminders > 0 and started < saved_at and idle
        if saved or missed:
            reminders -= not saved
            # Preview compares times by the second.
            moment = max(time.time(), _modified(_stamp(root)) + 1)
            os.utime(_stamp(root), (moment, moment))


if __name__ == "__main__":
    _watch(Path(sys.argv[1]), psutil.Process(int(sys.argv[2])))
