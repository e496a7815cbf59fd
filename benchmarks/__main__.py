"""Runs each path beside its peer: `python -m benchmarks [NAME ...] [--write]`."""

import argparse
import os
import platform
import re
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import psutil

from benchmarks.case import ROOT, Case
from benchmarks.cases import LONGEST, TABLES
from benchmarks.harness import Timing, measure
from foldwise.errors import did_you_mean

PAGE = ROOT / "docs" / "performance.md"
HEADER = (
    "| Name | Job | Peer | foldwise | Peer's time | Ratio | Target | Met | First call "
    "| Peak MB, ours / peer | Runs |\n"
    "|---|---|---|--:|--:|--:|--:|---|--:|--:|--:|"
)


def rows_of(case: Case, ours: Timing, peers: list[Timing]) -> list[str]:
    lines = []
    for peer, timing in zip(case.peers, peers, strict=True):
        ratio = timing.seconds / ours.seconds
        name = peer.name + (f", `n_jobs={timing.n_jobs}`" if len(peer.n_jobs) > 1 else "")
        memory = f"{megabytes(ours)} / {megabytes(timing)}"
        cells = [duration(timing), f"{ratio:.2f}×", f"{peer.target:.2g}×", met(ratio >= peer.target)]
        lines.append(
            [name, duration(ours), *cells, f"{timing.first_seconds / ours.first_seconds:.2f}×", memory]
        )
    if not peers:
        limit = case.most_seconds
        target = [f"{limit:g} s", met(ours.seconds <= limit)] if limit else ["", ""]
        lines.append(["", duration(ours), "", "", *target, "", megabytes(ours)])
    return [f"| `{case.name}` | {case.title} | {' | '.join(cells)} | {ours.runs} |" for cells in lines]


def duration(timing: Timing) -> str:
    return f"{timing.seconds * 1000:.0f} ms" if timing.seconds < 1 else f"{timing.seconds:.1f} s"


def megabytes(timing: Timing) -> str:
    """A command can end before its memory is sampled."""
    return f"{timing.peak_bytes / 1e6:.0f}" if timing.peak_bytes else "–"


def met(reached: bool) -> str:
    return "yes" if reached else "**no**"


def machine() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scikit-learn", "mne"))
    return (
        f"{os.cpu_count()} cores ({platform.machine()}), {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()}; Python {platform.python_version()}, {libraries}."
    )


def write(measured: dict[str, list[str]]) -> None:
    """Replaces the rows that were measured, and keeps the rest."""
    page = PAGE.read_text("utf-8")
    blocks = {"machine": machine()}
    for table, cases in TABLES.items():
        rows = [
            row
            for case in cases
            for row in measured.get(case.name) or re.findall(rf"(?m)^\| `{case.name}` \|.*\| \d+ \|$", page)
        ]
        blocks[table] = "\n".join([HEADER, *rows])
    for name, block in blocks.items():
        before, opening, rest = page.partition(f"<!-- {name} -->")
        _, closing, after = rest.partition(f"<!-- /{name} -->")
        if not closing:
            raise SystemExit(f"{PAGE} has lost the markers around '{name}'. Put them back.")
        page = f"{before}{opening}\n{block}\n{closing}{after}"
    PAGE.write_text(page, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"a table ({', '.join(TABLES)}), or part of a case's name")
    parser.add_argument("--all", action="store_true", help=f"also run {', '.join(LONGEST)}")
    parser.add_argument("--write", action="store_true", help="put the results into docs/performance.md")
    arguments = parser.parse_args()
    cases = {case.name: (table, case) for table, each in TABLES.items() for case in each}
    chosen = set() if arguments.names else set(cases) - set(() if arguments.all else LONGEST)
    for word in arguments.names:
        matches = {name for name, (table, _) in cases.items() if word == table or word in name}
        if not matches:
            parser.error(f"No benchmark is named '{word}'. {did_you_mean(word, cases)}")
        chosen |= {word} if word in cases else matches

    print(machine(), HEADER, sep="\n\n")
    with tempfile.TemporaryDirectory(prefix="foldwise-bench-") as scratch:
        for name in filter(chosen.__contains__, cases):
            case = cases[name][1]
            rows = rows_of(case, *measure(case, Path(scratch)))
            print(*rows, sep="\n", flush=True)
            if arguments.write:
                write({name: rows})


if __name__ == "__main__":
    os.environ |= {"TQDM_DISABLE": "1", "MNE_LOGGING_LEVEL": "error"}
    # Users' commands do not compile their source on every start.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # The commands under test are those of this environment, activated or not.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    main()
