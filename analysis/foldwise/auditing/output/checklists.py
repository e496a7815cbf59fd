"""Which items of two reporting guidelines an audit answers.

The numbers are those of TRIPOD+AI (Collins and others, BMJ 2024;385:e078378) and of REFORMS (Kapoor and
others, Science Advances 2024;10:eadk3452). The words are ours.
"""

import platform
from importlib import metadata
from typing import TYPE_CHECKING

import pandas as pd

from foldwise.auditing.case import Case
from foldwise.auditing.finding import ends

if TYPE_CHECKING:
    from foldwise.auditing.result import Audit

LIBRARIES = ("foldwise", "scikit-learn", "numpy", "scipy", "pandas")


def versions(case: Case) -> str:
    names = [*LIBRARIES, *["mne"] * (case.data.source != "table")]
    if case.bench.own:
        homes = metadata.packages_distributions()
        parts = (part for model in case.bench.own.values() for part in (model, *_parameters(model)))
        names += [name for part in parts for name in homes.get(type(part).__module__.partition(".")[0], ())]
    listed = ", ".join(f"{name} {metadata.version(name)}" for name in dict.fromkeys(names))
    return f"Python {platform.python_version()} on {platform.system()}, with {listed}."


def checklist(audit: "Audit") -> pd.DataFrame:
    data, case = audit.data, audit.case
    fits, by, sees_split = (
        data.predicted is None,
        data.by is not None,
        data.predicted is None or bool(case.overlap),
    )
    has_risks = audit["calibration"].outcome != "not-applicable"
    unseen = "No: the model was fitted elsewhere"

    def either(holds: object, yes: str, no: str = unseen) -> str:
        return yes if holds else no

    items = [
        (
            "How many cases, and how many with the outcome",
            "21",
            "3d, 3e",
            "Partly: in “What we checked”; add how the outcome was defined",
        ),
        (
            "What was left out, and missing values",
            "11",
            "3f, 4a",
            "Partly: in “Limits”; add how much was missing, and what you removed earlier",
        ),
        (
            "How the data was divided and the model tested",
            "12a",
            "5c",
            either(
                fits,
                "Yes: in the methods paragraph",
                either(sees_split, "Partly: the split is checked; describe it yourself"),
            ),
        ),
        (
            "The models, and how one was chosen",
            "12c",
            "5a, 5d",
            either(fits, "Partly: in the methods paragraph; add your reasons and any tuning"),
        ),
        (
            "Preparation learns from training data alone",
            "–",
            "6a",
            either(fits, "Partly: true within the audit; vouch for earlier steps yourself"),
        ),
        (
            "Related or repeated cases kept on one side",
            "–",
            "6b",
            either(sees_split, "Yes: in the checks of the split", "No: no folds were given"),
        ),
        (
            "No feature gives the outcome away",
            "–",
            "6c",
            either(
                fits and data.source == "table",
                "Partly: features were screened; only you know when each is measured",
                "No: the features were not screened",
            ),
        ),
        (
            "What was done about rare classes",
            "13",
            "–",
            either(
                data.classifies,
                either(fits, "Partly: oversampling was looked for; state what you did, and why"),
                "Does not apply",
            ),
        ),
        (
            "What the model puts out, and its threshold",
            "15",
            "–",
            either(
                data.classifies, "Partly: in “The score in detail”; add why this threshold", "Yes: a quantity"
            ),
        ),
        (
            "The measures of performance",
            "12e",
            "7a",
            either(
                has_risks,
                "Yes: ranking, calibration and net benefit; add why the first suits your aim",
                either(
                    data.classifies,
                    "Partly: calibration and net benefit were not assessed",
                    "Yes: in “The score in detail”; add why the first suits your aim",
                ),
            ),
        ),
        (
            "Scores with their uncertainty",
            "23a",
            "7b",
            either(
                ends(case.score),
                "Yes: with 95% intervals, by the method in the methods paragraph",
                "No: the data is too small for an interval",
            ),
        ),
        (
            "Scores in subgroups, and how sites differ",
            "12d, 23a, 23b",
            "–",
            either(
                by,
                "Partly: each level has its score; their spread is not modelled",
                "No: no subgroups were named",
            ),
        ),
        (
            "Comparison with a baseline",
            "–",
            "5f",
            "Partly: with guessing; add any model that is already in use",
        ),
        (
            "Statistical tests",
            "–",
            "7c",
            either(
                fits and not case.bench.own,
                "Partly: the permutation test is described; add why it suits",
                "No: no test of this model is reported",
            ),
        ),
        (
            "Evidence from other settings",
            "16",
            "8a",
            either(
                data.own_split,
                "Only if your test data comes from elsewhere; say how it differs",
                "No: no separate test data was given",
            ),
        ),
        ("The software", "–", "2c", "Partly: the versions are above; add the hardware"),
    ]
    return pd.DataFrame(
        items, columns=["Topic", "TRIPOD+AI item", "REFORMS item", "Answered here?"]
    ).set_index("Topic")


def _parameters(model: object) -> list[object]:
    return list(model.get_params().values()) if hasattr(model, "get_params") else []
