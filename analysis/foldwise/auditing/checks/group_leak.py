"""group-leak: what a random split gains from seeing the same people on both sides."""

import numpy as np

from foldwise.auditing.data.dataset import Dataset
from foldwise.auditing.data.prefixes import group_code
from foldwise.auditing.design.gaps import GAP_WORDS, Gap
from foldwise.auditing.finding import Fact, Finding, Sentence, not_applicable
from foldwise.evaluation.comparison import Comparison
from foldwise.evaluation.predictions import Predictions

CODE = "group-leak"


def group_leak(data: Dataset, random: Comparison, grouped: Comparison, honest: Predictions) -> Finding:
    if data.group is None:
        return not_applicable(
            CODE, "Rows are taken to be independent. If several come from one person or site, pass --group."
        )
    model, gap = random.chosen, Gap.between(random.predictions[random.chosen], honest)
    alike = {name: Gap.between(random.predictions[name], each) for name, each in grouped.predictions.items()}
    facts: dict[str, Fact] = {"group": data.group.name, "chosen": grouped.chosen}
    aside = ""
    # Only one model under both splits is evidence, since the two splits may choose differently by luck.
    # Any model counts: one that the rule passes over may be the one that the user had in mind.
    leaking = [name for name in alike if alike[name].is_problem]
    if gap.is_problem != bool(leaking):
        model = max(leaking, key=lambda name: alike[name].size.estimate, default=model)
        gap, aside = alike[model], " Both scores are those of that one model."
        if model != grouped.chosen:
            facts["chosen_gap"] = alike[grouped.chosen].size.estimate
            aside += " For '{chosen}', the model to choose, the gap is {chosen_gap}."
    elif model != grouped.chosen:
        facts["chosen_gap"] = alike[grouped.chosen].size.estimate
        aside = " Grouped folds choose '{chosen}' instead, whose own gap is {chosen_gap}."
    if np.bincount(data.group.codes).max() > data.rows / 2:
        aside += " One group holds most of the rows, so part of any gap is the cost of training without it."
    verdict = "The random score rewards recognising the group." if gap.is_problem else gap.verdict
    words = (
        "Under a random split the model '{model}' scores {easy}; with whole groups of '{group}' held out, "
        f"the score is {{hard}}: {GAP_WORDS}. {verdict}{aside}"
    )
    splitter = "StratifiedGroupKFold" if data.classifies else "GroupKFold"
    remedy = (
        f"cv = {splitter}(n_splits={min(5, data.group.levels)}, shuffle=True, random_state=0)\n"
        f"predicted = cross_val_predict(model, X, y, groups={group_code(data.group.name)}, cv=cv)"
    )
    sentence = Sentence(words, facts | {"model": model} | gap.facts)
    return Finding(CODE, "problem" if gap.is_problem else "ok", sentence, gap.size, remedy)
