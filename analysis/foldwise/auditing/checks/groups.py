"""group-leak: what a random split gains from seeing the same people on both sides."""

from foldwise.auditing.dataset import Column
from foldwise.auditing.finding import Finding, Sentence, literal, not_applicable
from foldwise.auditing.gaps import GAP_WORDS, Gap
from foldwise.evaluation.comparison import Comparison
from foldwise.evaluation.predictions import Predictions

CODE = "group-leak"


def group_leak(
    group: Column | None, random: Comparison, grouped: Comparison, honest: Predictions, classifies: bool
) -> Finding:
    if group is None:
        return not_applicable(
            CODE, "Rows are taken to be independent. If several come from one person or site, pass --group."
        )
    facts = {"group": group.name, "groups": group.levels}
    gap = Gap.between(random.predictions[random.chosen], honest)
    opening = "A random split scores {easy}, and holding out whole groups of '{group}' scores {hard}: "
    if not gap.is_problem:
        # A model that the rule passes over may still be the one that the user had in mind.
        by_model = {
            name: Gap.between(random.predictions[name], each) for name, each in grouped.predictions.items()
        }
        if leaking := [name for name in by_model if by_model[name].is_problem]:
            facts["model"] = worst = max(leaking, key=lambda name: by_model[name].size.estimate)
            gap, opening = by_model[worst], "With the model '{model}', a" + opening[1:]
    verdict = "The random score rewards recognising the group." if gap.is_problem else gap.verdict
    splitter = "StratifiedGroupKFold" if classifies else "GroupKFold"
    remedy = (
        f"cv = {splitter}(n_splits={min(5, group.levels)}, shuffle=True, random_state=0)\n"
        f"predicted = cross_val_predict(model, X, y, groups=table[{literal(group.name)}], cv=cv)"
    )
    sentence = Sentence(f"{opening}{GAP_WORDS}. {verdict}", facts | gap.facts)
    return Finding(CODE, "problem" if gap.is_problem else "ok", sentence, gap.size, remedy)
