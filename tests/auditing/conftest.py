from dataclasses import replace

import pytest

from foldwise.auditing.design.effort import Effort


@pytest.fixture
def little_effort(monkeypatch):
    """The real audit, with one partition, a short null and a short lottery."""
    full = Effort.for_data
    monkeypatch.setattr(
        Effort, "for_data", lambda data: replace(full(data), repeats=1, permutations=49, splits=20)
    )
