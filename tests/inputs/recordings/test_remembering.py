"""Features are remembered by the bytes that go in, and by nothing else."""

import os
import shutil

import pytest

from foldwise.cache.memory import remembering
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.recordings import recording_features
from inputs.eeg_files import noise, write


class Memo(dict):
    def recall(self, job, compute):
        if job not in self:
            self[job] = compute()
        return self[job]


def read(folder, memo, **settings):
    with remembering(memo):
        return recording_features(folder, None, Recipe(window=4, **settings), labels="task", n_jobs=2)


@pytest.fixture
def root(tmp_path):
    for seed in (1, 2):
        write(tmp_path / f"a/sub-{seed}/eeg/sub-{seed}_task-x_eeg.vhdr", noise(seed))
    return tmp_path / "a"


def test_a_copy_under_other_names_is_not_measured_again(root, tmp_path):
    first = read(root, memo := Memo())
    copy = shutil.copytree(root, tmp_path / "b", copy_function=shutil.copyfile)
    for path in list(copy.rglob("*task-x*")):
        path.rename(path.with_name(path.name.replace("task-x", "task-y")))
    second = read(copy, memo)
    assert len(memo) == 2
    assert second.power.equals(first.power) and set(second.windows["label"]) == {"y"}


@pytest.mark.parametrize("change", ["signal", "calibration", "events", "channels", "recipe"])
def test_any_change_gives_the_new_features_though_sizes_and_dates_stay(root, change):
    before = read(root, memo := Memo())
    header = root / "sub-1/eeg/sub-1_task-x_eeg.vhdr"
    if change in ("signal", "calibration"):
        path = header.with_suffix(".eeg") if change == "signal" else header
        content, times = path.read_bytes(), path.stat()
        path.write_bytes(
            content[12:] + content[:12] if change == "signal" else content.replace(b",0.1,", b",0.2,")
        )
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    elif change == "events":
        (root / "task-x_events.tsv").write_text("onset\tduration\ttrial_type\n0\t1\tBAD\n")
    elif change == "channels":
        (root / "task-x_channels.tsv").write_text("name\tstatus\nFp1\tbad\n")
    settings = {"notch": 50} if change == "recipe" else {}
    after = read(root, memo, **settings)
    assert after.power.equals(read(root, None, **settings).power)
    assert not after.power.equals(before.power)
