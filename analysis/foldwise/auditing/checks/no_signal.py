"""no-signal: whether the score beats targets that mean nothing, shuffled by the unit that carries them."""

from functools import partial

import pandas as pd

from foldwise.auditing import remedies
from foldwise.auditing.case import Case
from foldwise.auditing.design import ladder
from foldwise.auditing.finding import Check, Finding, Sentence, ends
from foldwise.auditing.output import charts

CODE = "no-signal"
LEVEL = 0.05
UNCLEAR = "There is a signal, but the score is not clearly better than guessing"


def examine(case: Case) -> Finding:
    test, lead = case.null, case.reported.lead()
    sentence = Sentence(
        "The lead of the score to report over guessing is {lead}. In a separate test, {model} on the real "
        "targets was set against {permutations} shuffles of them (p = {p_value}).",
        {
            "lead": lead,
            "model": ladder.least_squares(case.data)[0],
            "permutations": len(test.null_scores),
            "p_value": test.p_value,
            "score": test.score,
            "unit": test.unit,
        },
    )
    beats_null, beats_chance = test.p_value <= LEVEL, _beats_chance(case)
    ranking = Sentence() if beats_chance else ranks_well(case)
    if ranking:
        sentence += ranking
    elif beats_null and beats_chance:
        sentence += "Both show that the features predict the target."
    elif beats_chance:
        sentence += "So there is a signal, though that test of a linear model misses it."
    elif beats_null and lead.estimate > 0:
        sentence += "So the signal is there, but this data cannot show that it is strong enough to use."
    elif beats_null:
        sentence += "So there is some signal, but the score to report does not show it."
    else:
        sentence += "Nothing shows that the features predict the target."
    found = beats_chance or bool(ranking) or (beats_null and lead.estimate > 0)
    table = pd.DataFrame({"score": test.null_scores}).rename_axis("permutation")
    figure = partial(charts.histogram, table["score"], test.metric.label, "Shuffles", [test.score])
    remedy = "" if found else _remedy(case)
    heading = UNCLEAR * (found and not beats_chance)
    return Finding(
        CODE,
        "ok" if found else "problem",
        sentence,
        lead,
        remedy,
        figures={"null": figure},
        table=table,
        heading=heading,
    )


def examine_predictions(case: Case) -> Finding:
    lead = case.reported.lead()
    sentence = Sentence("The score's lead over guessing is {lead}.", {"lead": lead})
    if _beats_chance(case):
        return Finding(CODE, "ok", sentence + "So the predictions go with the target.", lead)
    if ranking := ranks_well(case):
        return Finding(CODE, "ok", sentence + ranking, lead, heading=UNCLEAR)
    is_reversed = len(case.data.classes) == 2 and case.reported.has_probabilities
    is_reversed = is_reversed and case.reported.score("roc_auc") < 0.5
    advice = "If the probabilities are those of the other class, name it with --positive." * is_reversed
    words = "Nothing shows that the predictions go with the target."
    return Finding(CODE, "problem", sentence + words, lead, advice=advice)


def ranks_well(case: Case) -> Sentence:
    """Words for a model that only its threshold, or its confidence, holds back. Empty for any other."""
    if case.ranking is None or (ends(case.ranking) or [0])[0] <= 0.5:
        return Sentence()
    words = "The model does rank the rows, with an AUC of {auc}, which this score alone cannot show."
    return Sentence(words, {"auc": case.ranking})


def _beats_chance(case: Case) -> bool:
    return (ends(case.reported.lead()) or [0])[0] > 0


def _remedy(case: Case) -> str:
    """scikit-learn's own test can shuffle neither whole groups nor stretches of time."""
    scheme = case.scheme
    design = {"groups": scheme.groups, "copies": scheme.copies, "times": scheme.times}
    arguments = "".join(f", {name}={name}" for name, codes in design.items() if codes is not None)
    lines = remedies.dropping(case) + remedies.definitions(case.data, scheme)
    imports = ["import pandas as pd"] * any("pd." in line for line in lines) + [
        "from foldwise import permutation_test"
    ]
    return "\n".join([*imports, "", *lines, f"p = permutation_test(model, X, y{arguments}).p_value"])


CHECK = Check(
    CODE,
    examine,
    measure="Lead over guessing",
    headings={
        "problem": "The score is not clearly better than guessing",
        "ok": "The score is better than guessing",
    },
    background=(
        "Targets that mean nothing can still score well by luck, so a score must beat guessing by more "
        "than luck explains."
    ),
    captions={
        "null": (
            "The line is the quick model's score on the real targets, and the bars are its scores on "
            "shuffled ones. Whatever belongs together was shuffled together."
        )
    },
    remedy_title="How to test another model in the same way",
)
