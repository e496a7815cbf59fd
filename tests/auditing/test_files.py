"""Awkward tables reach a score, and the report says how they were read."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from xgboost import XGBClassifier

import foldwise
from foldwise.auditing.data.table import table_dataset
from foldwise.auditing.design.own_models import accepting_the_table
from foldwise.evaluation.predictions import cross_predict
from foldwise.inputs.tables import frame_table

pytestmark = pytest.mark.usefixtures("little_effort")
RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(RANDOM.normal(size=(120, 2)).round(2), columns=["a", "b"])
TABLE["y"] = np.where(TABLE["a"] + RANDOM.normal(0, 0.7, 120) > 0, "yes", "no")


def test_far_dates_binary_identifiers_and_serial_dates_give_a_score(tmp_path):
    TABLE.assign(
        end=["9999-12-31", *(f"2024-03-{1 + n % 28:02}" for n in range(119))],
        uuid=[bytes([255, n] * 8) for n in range(120)],
        visit_date=45294 + np.arange(120),
    ).to_parquet(tmp_path / "t.parquet")
    audit = foldwise.audit(tmp_path / "t.parquet", "y", models=RidgeClassifier(), n_jobs=1)
    assert audit.honest_score > 0.65 and "uuid" not in audit.data.features
    assert audit.data.time.name == "visit_date"


def test_a_legacy_encoding_and_repeated_names_are_in_the_report(tmp_path):
    TABLE.set_axis(["Größe", "Größe", "y"], axis=1).to_csv(tmp_path / "t.csv", index=False, encoding="cp1252")
    report = " ".join(
        repr(foldwise.audit(tmp_path / "t.csv", "y", models=RidgeClassifier(), n_jobs=1)).split()
    )
    assert "read as Windows-1252" in report and "'Größe', 'Größe.1'" in report


@pytest.mark.parametrize("picks_columns", [False, True])
@pytest.mark.parametrize(
    "booster",
    [LGBMClassifier(n_estimators=5, verbose=-1), XGBClassifier(n_estimators=5)],
    ids=["lgbm", "xgb"],
)
def test_boosters_score_the_same_whatever_the_columns_are_called(booster, picks_columns):
    scores, split = [], (np.arange(80), np.arange(80, 120))
    for names in (["dose", "distance"], ["dose [mg]", "distance, km"]):
        picker = make_column_transformer(("passthrough", names)).set_output(transform="pandas")
        data = table_dataset(frame_table(TABLE.set_axis([*names, "y"], axis=1), "t"), {"target": "y"})
        model, notes = accepting_the_table(
            "mine", make_pipeline(picker, booster) if picks_columns else booster, data, split
        )
        scores.append(cross_predict(model, data.given, data.y, [split], n_jobs=1).score())
    assert scores[0] == scores[1] > 0.6
    assert "'dose [mg]'" in notes[0]
