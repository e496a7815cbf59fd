"""Makes `quarto preview` notice studies, data, releases and new pages.

Preview watches the files of extensions, and neither Python nor data. So the first render starts a watcher,
which touches a file in our extension when anything but a page is saved, and which ends when preview does.
Until then, the studies' results stand.
"""

import os
import sys
import time
from pathlib import Path

import psutil

from foldwise.cache.files import Json, read_json, write
from foldwise.publishing.project import Post, cache_of, config_of, is_authored, is_page, pages_of, posts_of
from foldwise.publishing.site.extension_files import extension_of
from foldwise.publishing.workspace import Workspace

# Quarto and editors write these beside a page.
_BY_PRODUCTS = (".html", ".xml", ".quarto_ipynb", ".partial", ".swp", ".swx", ".tmp", ".feed-partial-staged")
_REMINDERS, _PATIENCE = 3, 5


def begin(root: Path, workspace: Workspace, posts: list[Post]) -> bool:
    """Whether this render is a preview's. If so, its watcher is running and outdated results are gone."""
    quarto = _previewing_quarto()
    if quarto is None:
        return False
    _mark(root, "started").write_bytes(b"")
    owner = _mark(root, "owner")
    identity = f"{quarto.pid} {quarto.create_time():.0f}"
    if not owner.is_file() or owner.read_text(encoding="utf-8") != identity:
        import subprocess

        write(owner, identity)
        workspace.clear()
        _stamp(root).touch()
        command = [sys.executable, "-P", "-m", __name__, str(root), str(quarto.pid)]
        subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
    for post in posts:
        outcome = read_json(workspace.outcome(post))
        is_current = outcome and outcome["ran"][0] > _modified(_mark(root, "saved"))
        if not (is_current and post.is_computed and str(post.study) == outcome["study"]):
            workspace.forget(post)
    return True


def is_new(root: Path) -> bool:
    return _modified(_mark(root, "finished")) < _modified(_mark(root, "owner"))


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


def _runs(root: Path) -> list[Json]:
    outcomes = (read_json(Workspace.of_this_render(root).outcome(post)) for post in posts_of(root))
    return [{"read": set(each["read"]), "ran": each["ran"]} for each in outcomes if each]


def _is_input(path: Path, root: Path, runs: list[Json]) -> bool:
    """Whether a saved file may bear on a study or a version: any that no render or study wrote."""
    if any(str(path) in run["read"] for run in runs):
        return True
    if any(start <= _modified(path) <= end for start, end in (run["ran"] for run in runs)):
        return False
    parts = path.relative_to(root).parts
    if not all(map(is_authored, parts[:-1])) or path.name.startswith((".", "#")) or path.name.endswith("~"):
        return False
    if path.is_dir():  # a file saved into a new folder can come before the folder is watched
        return is_authored(path.name) and not any(map(is_page, path.iterdir()))
    was_there = path.exists() or path.suffix == ".py"
    return was_there and not is_page(path) and path.suffix not in _BY_PRODUCTS


def _has_work(quarto: psutil.Process) -> bool:
    try:
        return any(
            child.status() == psutil.STATUS_RUNNING or "hook" in child.cmdline()
            for child in quarto.children()
        )
    except psutil.Error:
        return True


def _touch(path: Path) -> None:
    moment = max(time.time(), _modified(path) + 1)  # preview compares times by the second
    os.utime(path, (moment, moment))


def _watch(root: Path, quarto: psutil.Process) -> None:
    from watchfiles import watch

    from foldwise.publishing.checks.proof import proof_lock

    output = root / os.environ.get("QUARTO_PROJECT_OUTPUT_DIR", "_site")
    busy_at, saved_at, reminders, listed_at, pages = 0.0, 0.0, 0, -1.0, set(pages_of(root))
    runs: list[Json] = []
    outside: dict[Path, float] = {}
    waiting: set[Path] = set()
    for changes in watch(
        root, rust_timeout=500, yield_on_timeout=True, debounce=300, ignore_permission_denied=True
    ):
        if not quarto.is_running() or quarto.status() == psutil.STATUS_ZOMBIE:
            return
        waiting |= {
            Path(name) for _, name in changes if output == root or not Path(name).is_relative_to(output)
        }
        started, finished = (_modified(_mark(root, name)) for name in ("started", "finished"))
        # Only after a render are its by-products gone. One that failed never reports its end.
        busy_at = time.time() if started > finished and _has_work(quarto) else max(busy_at, started)
        if started > finished and time.time() - busy_at < _PATIENCE:
            continue
        with proof_lock(root):  # wait for `release` or `diff`, which renders the same pages
            pass
        if max(started, finished) != listed_at:
            runs, listed_at = _runs(root), max(started, finished)
            read = {Path(name) for run in runs for name in run["read"]}
            outside = {
                path: outside.get(path, _modified(path))
                for path in read
                if not path.resolve().is_relative_to(root)
            }
        moved = {path: now for path, then in outside.items() if (now := _modified(path)) != then}
        outside |= moved
        saved = bool(moved) or any(_is_input(path, root, runs) for path in waiting)
        if (
            any(is_page(path) or path.is_dir() for path in waiting)
            and (now_there := set(pages_of(root))) != pages
        ):
            pages = now_there
            _touch(config_of(root) or root)  # only then does preview look for new pages
        waiting = set()
        if saved:
            saved_at, reminders = time.time(), _REMINDERS
            _mark(root, "saved").write_bytes(b"")
        # Preview forgets a save that falls within a render, or while the browser is reconnecting.
        idle = time.time() - max(started, finished, _modified(_stamp(root))) > 3
        if saved or (reminders > 0 and started < saved_at and idle):
            reminders -= not saved
            _touch(_stamp(root))


if __name__ == "__main__":
    _watch(Path(sys.argv[1]), psutil.Process(int(sys.argv[2])))
