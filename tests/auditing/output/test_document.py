"""The manual's three ways in, and `--report` with the real Quarto."""

import html
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

import foldwise
from auditing.simulated import independent
from foldwise.cli import main
from foldwise.publishing import quarto
from sites import pdf_text, word_tables, word_text

MANUAL = Path(__file__).parents[3] / "docs" / "audit.md"
SITE = "<b>North</b> {{< env HOME >}} *7*"


@pytest.fixture
def visits(tmp_path, monkeypatch):
    try:
        quarto.find_quarto()
    except foldwise.FoldwiseError:
        pytest.skip("Quarto is not installed")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("foldwise.auditing.keeping.user_cache_path", lambda name: tmp_path / ".cache")
    table, patient = independent(240), np.arange(240) // 4
    return table.assign(
        relapse=1 * (table.pop("y") > 0.5),
        patient=[f"ZQ{700 + each}" for each in patient],
        site=np.where(patient % 2, SITE, "South"),
        fold=patient % 5,
        risk=expit(1.5 * (table["a"] + table["b"]) - 0.8),
    )


def is_in_order(text, *parts):
    places = [text.rindex(part) for part in parts]
    return places == sorted(places)


def test_the_manual_s_three_commands_run(visits, little_effort, capsys):
    features = visits.drop(columns=["fold", "risk"])
    features.to_csv("visits.csv", index=False)
    features[:160].to_csv("train.csv", index=False)
    features[160:].to_csv("test.csv", index=False)
    visits.drop(columns=list("abcd")).to_csv("predictions.csv", index=False)
    before, printed = set(Path().iterdir()), []
    for line in re.search(r"```sh\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1].splitlines():
        assert main([*shlex.split(line, comments=True)[1:], "--jobs", "1"]) == 0
        printed.append(capsys.readouterr().out)
    split, predictions, table = printed
    assert "ok      split-overlap" in split and "South" in predictions and table.startswith("Report AUC")
    assert set(Path().iterdir()) - before - {Path(".cache")} == {Path("audit.html")}

    page = Path("audit.html").read_text(encoding="utf-8")
    text = " ".join(html.unescape(re.sub(r"(?s)<(script|style).*?</\1>|<[^>]+>", "", page)).split())
    assert table.partition(", for")[0] in text and "ZQ7" not in text and "test_document" not in page
    assert is_in_order(text, "An audit cannot see", "For a methods section", "scikit-learn 1.", "TRIPOD+AI")
    markup = re.sub(r"(?s)(<script[^>]*>).*?</script>", r"\1", page)
    assert not re.findall(r'(?:src|href)="(?!data:|#|https://quarto)[^"]{1,80}', markup)


def test_word_and_pdf_hold_the_whole_audit(visits, printer):
    audit = foldwise.audit(visits, "relapse", predictions="risk", fold="fold", by="site", report="audit.docx")
    audit.write("audit.pdf")
    assert sorted(path.name for path in Path().glob("audit*")) == ["audit.docx", "audit.pdf"]
    for text in (word_text("audit.docx"), pdf_text("audit.pdf")):
        assert f"{audit.metrics['brier'].estimate:.3f}" in text and "decision curve" in text
        assert is_in_order(text, "For a methods section", "Software", "REFORMS") and "ZQ7" not in text
    rows = {row[0]: row[1:] for table in word_tables("audit.docx") for row in table}
    assert rows[SITE][:2] == ["120", "30"]
    assert rows["Scores with their uncertainty"][:2] == ["23a", "7b"]
    assert rows["The models, and how one was chosen"][2].startswith("No")
