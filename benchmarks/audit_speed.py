"""`foldwise audit` beside the released 0.1.0, each from the start of its process to its end.

The release is taken from the repository's history, and runs on the libraries that are installed.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil

from benchmarks.case import ROOT

RELEASE = "7aa14dc"
COMMAND = [sys.executable, "-c", "import sys, foldwise.cli as cli; sys.exit(cli.main())", "audit"]


class Job(NamedTuple):
    make: Callable[[], pd.DataFrame]
    times_faster: float | None = None
    """Than the release. None if the release is not run."""
    most_seconds: float = np.inf
    most_bytes: float = np.inf
    options: tuple[str, ...] = ()


def measurements(rows: int, columns: int, *, classes: bool, groups: int = 0) -> pd.DataFrame:
    """The target is partly a bent function of the features, so that no model wins by default."""
    random = np.random.default_rng(rows + columns)
    X = random.normal(size=(rows, columns))
    y = X[:, :5].sum(axis=1) / 2 + 0.5 * X[:, 0] * X[:, 1] + random.normal(size=rows)
    table = pd.DataFrame(X.round(5)).add_prefix("x")
    if groups:
        table["patient"] = person = random.integers(0, groups, rows)
        y += random.normal(size=groups)[person]
        table["x2"] += random.normal(size=groups).round(5)[person]
    return table.assign(y=(y > 0).astype(int) if classes else y)


def everything() -> pd.DataFrame:
    random, table = np.random.default_rng(0), measurements(100_000, 48, classes=True, groups=8000)
    for place in range(8):
        table[f"x{40 + place}"] = np.char.add(
            "kind ", random.choice(list("abcdefghijkl")[: 4 + place], len(table))
        )
    table.loc[random.random(len(table)) < 0.05, ["x3", "x9"]] = np.nan
    return table.assign(
        seen=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 1400, len(table)), "D")
    )


def predictions() -> pd.DataFrame:
    random = np.random.default_rng(0)
    patient = random.integers(0, 50_000, 1_000_000)
    risk = random.beta(1, 4, len(patient)).round(6)
    columns = {"patient": np.char.add("P", patient.astype(str)), "site": patient % 12, "fold": patient % 5}
    return pd.DataFrame(columns).assign(risk=risk, y=1 * (random.random(len(risk)) < risk))


JOBS = {
    "1,000 × 20, a quantity": Job(lambda: measurements(1000, 20, classes=False), 1),
    "1,000 × 20, classes in 50 groups": Job(lambda: measurements(1000, 20, classes=True, groups=50), 1),
    "10,000 × 100, a quantity": Job(lambda: measurements(10_000, 100, classes=False), 2),
    "10,000 × 100, classes in 500 groups": Job(
        lambda: measurements(10_000, 100, classes=True, groups=500), 2
    ),
    "100,000 × 50, with groups, categories and a date": Job(everything, None, 180, 2e9),
    "1,000,000 predictions in 50,000 groups": Job(
        predictions, None, 30, 2e9, ("--predictions=risk", "--fold=fold", "--group=patient", "--by=site")
    ),
}


class Run(NamedTuple):
    """Of the command and its workers together."""

    seconds: float
    processor_seconds: float
    peak_bytes: int
    score: float

    def __str__(self) -> str:
        return (
            f"{self.seconds:.1f} s ({self.processor_seconds:.1f} s of processor time), "
            f"{self.peak_bytes / 1e9:.2f} GB, score {self.score:.3f}"
        )


def run(package: Path, folder: Path, *options: str) -> Run:
    environment = os.environ | {"PYTHONPATH": str(package), "XDG_CACHE_HOME": str(folder)}
    start, peak = time.perf_counter(), 0
    busy: dict[int, float] = {}
    with (folder / "out.json").open("w") as out:
        process = psutil.Popen(
            [*COMMAND, "table.csv", "--target=y", "--json", *options],
            cwd=folder,
            env=environment,
            stdout=out,
            stderr=subprocess.DEVNULL,
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                busy |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            time.sleep(0.05)
    score = json.loads((folder / "out.json").read_bytes())["honest_score"]
    return Run(time.perf_counter() - start, sum(busy.values()), peak, score)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("starts", nargs="*", default=[""], help="run only the jobs whose names start so")
    starts, falls_short = tuple(parser.parse_args().starts), False
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        archive = subprocess.check_output(["git", "archive", RELEASE, "analysis/foldwise"], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        subprocess.run([sys.executable, "-m", "compileall", "-q", folder, ROOT / "analysis"], check=True)
        for title, job in ((title, job) for title, job in JOBS.items() if title.startswith(starts)):
            job.make().to_csv(folder / "table.csv", index=False)
            now = run(ROOT / "analysis", folder, *job.options)
            print(f"{title}\n  now: {now}", flush=True)
            falls_short |= now.seconds > job.most_seconds or now.peak_bytes > job.most_bytes
            if job.times_faster:
                before = run(folder / "analysis", folder)
                print(
                    f"  the release: {before}; {before.seconds / now.seconds:.2f} times as long", flush=True
                )
                falls_short |= before.seconds / now.seconds < job.times_faster
    return int(falls_short)


if __name__ == "__main__":
    sys.exit(main())
