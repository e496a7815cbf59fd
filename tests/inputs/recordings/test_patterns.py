import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.errors import FoldwiseError
from foldwise.inputs.recordings.patterns import find_recordings, match_names


@pytest.mark.parametrize(
    ("pattern", "name", "fields"),
    [
        ("S{subject}/S{subject}R{run}.edf", "S01/S01R04.edf", {"subject": "01", "run": "04"}),
        ("S{subject}/S{subject}R{run}.edf", "S01/S02R04.edf", None),
        ("{subject}_{label}.edf", "s1_eyes_open.edf", {"subject": "s1", "label": "eyes_open"}),
        ("{subject}_{label:rest|task}.edf", "s_1_rest.edf", {"subject": "s_1", "label": "rest"}),
        ("**/{subject} (*)[1].edf", "a/b/Zoë (old)[1].edf", {"subject": "Zoë"}),
        ("{subject}.edf", "a/b.edf", None),
        ("sub-{subject}_ses-{session}_eeg.edf", "sub-01_ses-2_eeg.edf", {"subject": "01", "session": "2"}),
        ("sub-{subject}_task-{label}_eeg.edf", "sub-01_ses-2_task-a_eeg.edf", None),
        ("sub-{subject}_*eeg.edf", "sub-01_ses-2_task-a_eeg.edf", {"subject": "01"}),
    ],
)
def test_fields_are_read_from_the_path(pattern, name, fields):
    assert match_names([name], pattern).get(name) == fields


@settings(derandomize=True, max_examples=50, deadline=None)
@given(*[st.text("ab1 .+([é", min_size=1, max_size=5)] * 2)
def test_fields_survive_being_written_into_a_path(subject, label):
    name = f"{subject}/x_{label}.edf"
    assert match_names([name], "{subject}/x_{label}.edf") == {name: {"subject": subject, "label": label}}


def test_a_reading_that_would_merge_people_is_refused():
    names = [f"{kind}_{n}_{label}.edf" for kind in ("pat", "ctl") for n in "12" for label in ("rest", "task")]
    with pytest.raises(FoldwiseError, match=r"can read .*\{label:rest\|task\}"):
        match_names(names, "{subject}_{label}.edf")


def test_files_come_in_natural_order_and_strays_are_listed(tmp_path):
    for name in ("s10_a.edf", "s2_a.edf", "stray.edf", "._s2_a.edf", "notes.txt"):
        (tmp_path / name).touch()
    found, left_out = find_recordings(tmp_path, "{subject}_{label}.edf")
    assert list(found) == ["s2_a.edf", "s10_a.edf"]
    assert [each.recording for each in left_out] == ["stray.edf"]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("{subject}-{label}.edf", "matches nothing.*for example, 's1_a.edf'"),
        ("{subject.edf", "unpaired brace"),
        ("{subject}_{two words}.edf", "cannot be a field"),
        ("{subject}_{position}.edf", "cannot be a field"),
        ("../{subject}.edf", "Make it relative"),
    ],
)
def test_a_bad_pattern_is_explained(tmp_path, pattern, message):
    (tmp_path / "s1_a.edf").touch()
    with pytest.raises(FoldwiseError, match=message):
        find_recordings(tmp_path, pattern)
