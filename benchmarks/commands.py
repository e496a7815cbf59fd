"""Each command, from the start of its process to its end. They have no peer, and some have a limit."""

import subprocess
from functools import partial
from pathlib import Path

import eeg_data
from benchmarks import usual_eeg
from benchmarks.case import Case
from benchmarks.untuned import SHAPES, Shape, problem


def run(folder: Path, *command: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"`{' '.join(command)}` failed:\n{done.stderr[-5000:]}")
    return done.stdout


def _table(shape: Shape, folder: Path) -> Path:
    made = problem(shape)
    made.X.assign(y=made.y, person=made.groups).to_parquet(folder / "table.parquet")
    return folder


def _audit_table(name: str, shape: Shape, most_seconds: float | None = None) -> Case:
    return Case(
        f"audit-{name}",
        f"`audit`, {shape.title}",
        partial(_table, shape),
        lambda folder: run(
            folder, "foldwise", "audit", "table.parquet", "--target=y", "--group=person", "--json"
        ),
        most_seconds=most_seconds,
        rounds=1,
        is_command=True,
    )


HELP = Case(
    "help",
    "`foldwise --help`",
    Path,
    lambda folder: run(folder, "foldwise", "--help"),
    most_seconds=0.2,
    is_command=True,
)
AUDITS = [
    _audit_table("usual", Shape("1,000 × 20", 1000, 20, 0, 50), most_seconds=15),
    *(_audit_table(name, shape) for name, shape in SHAPES.items()),
    Case(
        "audit-eegmat",
        "`audit`, 72 EDF files",
        lambda _folder: usual_eeg.paths_of(eeg_data.EEGMAT)[0].parent,
        lambda folder: run(
            folder, "foldwise", "audit", ".", f"--pattern={eeg_data.EEGMAT.pattern}", "--window=10", "--json"
        ),
        most_seconds=45,
        rounds=1,
        is_command=True,
    ),
]


def _starter(folder: Path) -> Path:
    """A site whose one post has a version, and has changed since."""
    run(folder, "foldwise", "init", ".")
    run(folder, "foldwise", "release", "first-post", "-m", "First")
    with (folder / "posts" / "first-post" / "index.qmd").open("a", encoding="utf-8") as page:
        page.write("\nAn afterthought.\n")
    return folder


def _authoring(command: str, *arguments: str) -> Case:
    return Case(
        f"command-{command}",
        f"`{command}`, the starter site",
        Path if command == "init" else _starter,
        lambda folder: run(folder, "foldwise", command, *arguments),
        rounds=1,
        is_command=True,
    )


AUTHORING = [
    _authoring("init", "."),
    _authoring("new", "second-post"),
    _authoring("diff", "first-post"),
    _authoring("release", "first-post", "-m", "Second"),
    _authoring("verify"),
]
