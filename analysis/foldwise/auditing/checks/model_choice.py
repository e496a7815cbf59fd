"""model-choice: the simplest model that is about as good as the best."""

from functools import partial

from foldwise.auditing.case import Case
from foldwise.auditing.checks.no_signal import ranks_well
from foldwise.auditing.design import ladder
from foldwise.auditing.finding import Check, Finding, Sentence
from foldwise.auditing.output import charts
from foldwise.evaluation.gap import Gap

CODE = "model-choice"


def examine(case: Case) -> Finding:
    by_model, chosen = case.selection.comparison.predictions, case.chosen
    above_chance = {name: each.lead().estimate for name, each in by_model.items()}
    leads = {
        name: Gap(by_model[chosen], each).interval() for name, each in by_model.items() if name != chosen
    }
    ranking = ranks_well(case) if max(above_chance.values()) <= 0 else Sentence()
    useless = max(above_chance.values()) <= 0 and not ranking
    figures = {}
    if leads:
        rival = max(leads, key=above_chance.__getitem__)
        size = leads[rival]
        sentence = Sentence(
            "The simplest model that is about as good as the best is '{chosen}'. Its lead over '{rival}' "
            "is {lead}.",
            {"chosen": chosen, "rival": rival, "lead": size},
        )
        scale = charts.Scale(f"Lead of ‘{chosen}’", 0.0, "row")
        figures["models"] = partial(
            charts.intervals, scale, {f"Over ‘{name}’": each for name, each in leads.items()}, ()
        )
    else:
        size, sentence = (
            case.honest.lead(),
            Sentence("The only model given is '{chosen}'.", {"chosen": chosen}),
        )
    if useless:
        sentence += "But no model scores better than guessing, so none is worth using."
    elif ranking:
        sentence += ranking
    elif (flattery := max(above_chance.values()) - case.honest.lead().estimate) >= case.material:
        words = (
            "The best of the models scores {flattery} better than the score to report, but that may be the "
            "luck of the pick."
        )
        sentence += Sentence(words, {"flattery": float(flattery)})
    remedy = "" if case.bench.own or useless else ladder.as_code(case.bench.models[chosen], case.data)
    return Finding(CODE, "problem" if useless else "ok", sentence, size, remedy, figures=figures)


CHECK = Check(
    CODE,
    examine,
    measure="Lead of the chosen model",
    headings={"problem": "No model is worth using", "ok": "Which model to use"},
    background=(
        "All models met the same folds. Picking the best of several scores rewards luck, so we prefer a "
        "simpler model that is nearly as good. Where the race is close, the score to report repeats that "
        "choice inside every training set."
    ),
    captions={
        "models": (
            "How far the chosen model is ahead of each other one. Lines are 95% intervals, and the dotted "
            "line is a tie."
        )
    },
    remedy_title="The chosen model in scikit-learn",
)
