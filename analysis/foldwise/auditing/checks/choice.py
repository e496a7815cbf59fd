"""model-choice: the simplest model that is about as good as the best."""

from sklearn import config_context

from foldwise.auditing.bench import Bench
from foldwise.auditing.finding import MATERIAL, Finding, Sentence, span
from foldwise.auditing.gaps import Gap
from foldwise.auditing.selection import Selection
from foldwise.evaluation.predictions import Predictions

CODE = "model-choice"


def model_choice(bench: Bench, selection: Selection, baseline: Predictions) -> Finding:
    comparison = selection.comparison
    by_model, chosen, best = comparison.predictions, comparison.chosen, comparison.best
    rival = best if best != chosen else next(iter(by_model))
    against = baseline if rival == chosen else by_model[rival]
    size = Gap.between(by_model[chosen], against).size
    facts = {
        "chosen": chosen,
        "score": by_model[chosen].pooled(),
        "rival": "baseline" if rival == chosen else rival,
        "rival_score": against.pooled(),
        **span("lead", size),
    }
    versus = "It scores {score} against {rival_score} for '{rival}', a difference of {lead} (95% interval {lead_low} to {lead_high})."
    useless = max(each.pooled() for each in by_model.values()) <= max(baseline.pooled(), bench.data.chance)
    flattery = Gap.between(by_model[best], selection.nested)
    if useless:
        words = (
            "No model beats guessing. The least bad by the one-standard-error rule is '{chosen}'. " + versus
        )
    elif len(by_model) == 1:
        words = "There is one model, '{chosen}'. " + versus
    else:
        words = "Choose '{chosen}', the simplest model within one standard error of the best. " + versus
    if flattery.size.estimate >= MATERIAL:
        facts["flattery"] = flattery.size.estimate
        words += (
            " The best model's own score is {flattery} above the score to report, which allows for choosing."
        )
    with config_context(print_changed_only=True):
        remedy = f"model = {bench.models[chosen].__repr__(N_CHAR_MAX=5000)}" if not bench.own else ""
    return Finding(CODE, "problem" if useless else "ok", Sentence(words, facts), size, remedy)
