"""model-choice: the simplest model that is about as good as the best."""

from foldwise.auditing.design import ladder
from foldwise.auditing.design.bench import Bench
from foldwise.auditing.design.gaps import Gap
from foldwise.auditing.design.selection import Selection
from foldwise.auditing.finding import MATERIAL, Fact, Finding, Sentence, span
from foldwise.evaluation.predictions import Predictions

CODE = "model-choice"


def model_choice(bench: Bench, selection: Selection, baseline: Predictions) -> Finding:
    by_model, chosen = selection.comparison.predictions, selection.comparison.chosen
    scores = {name: each.pooled() for name, each in by_model.items()}
    rival = max((name for name in scores if name != chosen), key=scores.__getitem__, default="baseline")
    lead = Gap.between(by_model[chosen], by_model.get(rival, baseline))
    facts: dict[str, Fact] = {"chosen": chosen, "score": lead.easy, "rival": rival, "rival_score": lead.hard}
    useless = max(scores.values()) <= max(baseline.pooled(), bench.data.chance)
    words = ("The rule picks" if useless else "Choose") + (
        " '{chosen}', which scores {score} against {rival_score} for '{rival}': a difference of {lead} "
        "(95% interval {lead_low} to {lead_high}). "
    )
    if len(by_model) == 1:
        words += "It is the only model given."
    else:
        words += "It is the simplest model within one standard error of the best."
    if useless:
        words += " But no model scores above chance, so use none."
    if (flattery := max(scores.values()) - selection.nested.pooled()) >= MATERIAL:
        facts["flattery"] = flattery
        words += (
            " The score to report is {flattery} below the highest of these, because there each fold had to "
            "choose its model without seeing its test rows."
        )
    remedy = "" if bench.own else ladder.as_code(bench.models[chosen], bench.data)
    sentence = Sentence(words, facts | span("lead", lead.size))
    return Finding(CODE, "problem" if useless else "ok", sentence, lead.size, remedy)
