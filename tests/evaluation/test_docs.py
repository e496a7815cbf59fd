import re
from pathlib import Path

import numpy as np
from sklearn.naive_bayes import GaussianNB


def test_the_examples_of_the_librarys_page_run(capsys):
    page = (Path(__file__).parents[2] / "docs" / "library.md").read_text("utf-8")
    groups, y = np.arange(120) // 4, np.arange(120) % 2
    X = np.random.default_rng(0).normal(size=(120, 2)) + y[:, None]
    names = {"X": X, "y": y, "groups": groups, "risk": 1 / (1 + np.exp(-X[:, 0]))}
    names |= dict.fromkeys(["model", "line", "forest"], GaussianNB())
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code.replace("=1000", "=5").replace("=499", "=5"), names)
    assert re.fullmatch(r"0\.\d+ \(0\.\d+ to 0\.\d+\) against 0\.5\n", capsys.readouterr().out)
    assert names["figure"].alt.startswith("Decision curve")
