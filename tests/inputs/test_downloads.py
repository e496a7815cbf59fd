import hashlib
import socket

import pytest

from foldwise.errors import FoldwiseError
from foldwise.inputs.downloads import fetch

BODY = bytes(range(256)) * 40
CHECKSUMS = {"S1/a.edf": hashlib.sha256(BODY).hexdigest()}
ADDRESS = "/study/1.0/S1/a.edf"


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_file_is_downloaded_once_with_a_progress_bar(mirror, capsys):
    mirror.files[ADDRESS] = BODY
    assert fetch("study/1.0", CHECKSUMS) == mirror.data / "study/1.0"
    assert (fetch("study/1.0", CHECKSUMS) / "S1/a.edf").read_bytes() == BODY
    assert mirror.requests == [ADDRESS]
    assert "100%" in capsys.readouterr().err


def test_a_broken_transfer_is_tried_again(mirror):
    mirror.files[ADDRESS], mirror.failures = BODY, 2
    assert (fetch("study/1.0", CHECKSUMS) / "S1/a.edf").read_bytes() == BODY
    assert len(mirror.requests) == 3


@pytest.mark.parametrize(
    ("served", "failures"), [(BODY, 99), (BODY[:-1], 0), (b"x" + BODY[1:], 0), (None, 0)], ids=list("abcd")
)
def test_a_truncated_altered_or_absent_download_leaves_nothing_behind(mirror, served, failures):
    mirror.files, mirror.failures = {ADDRESS: served} if served else {}, failures
    with pytest.raises(FoldwiseError, match=r"a\.edf' is missing.*FOLDWISE_DATA.*FOLDWISE_MIRROR"):
        fetch("study/1.0", CHECKSUMS)
    assert files_in(mirror.data) == []


def test_a_file_damaged_on_disk_is_replaced_or_refused(mirror):
    mirror.files[ADDRESS] = BODY
    path = fetch("study/1.0", CHECKSUMS) / "S1/a.edf"
    path.write_bytes(BODY[:100])
    fetch("study/1.0", CHECKSUMS)
    assert path.read_bytes() == BODY

    path.write_bytes(BODY[:100])
    mirror.files.clear()
    with pytest.raises(FoldwiseError, match="does not match its checksum"):
        fetch("study/1.0", CHECKSUMS)


def test_a_server_that_never_answers_is_given_up_on(mirror, monkeypatch):
    monkeypatch.setattr("pooch.downloaders.DEFAULT_TIMEOUT", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as stalled:
        monkeypatch.setenv("FOLDWISE_MIRROR", f"http://127.0.0.1:{stalled.getsockname()[1]}")
        with pytest.raises(FoldwiseError, match="timed out"):
            fetch("study/1.0", CHECKSUMS)
