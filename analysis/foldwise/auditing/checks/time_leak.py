"""time-leak: what a random split gains from training on the future."""

from dataclasses import replace

import numpy as np

from foldwise.auditing.data.dataset import Rows
from foldwise.auditing.design.bench import Bench
from foldwise.auditing.design.gaps import GAP_WORDS, Gap
from foldwise.auditing.design.splits import Scheme
from foldwise.auditing.finding import Finding, Sentence, literal, not_applicable
from foldwise.errors import FoldwiseError
from foldwise.evaluation.dataset import Split

CODE = "time-leak"


def time_leak(bench: Bench, scheme: Scheme, model: str) -> Finding:
    time = bench.data.time
    if time is None:
        return not_applicable(
            CODE, "No column gives the time. If the model will predict the future, pass --time."
        )
    forward = bench.splits(replace(scheme, times=time.codes))
    if obstacle := _obstacle(bench, forward, scheme.units):
        if not time.guessed:
            raise FoldwiseError(f"Splits cannot go forward in '{time.name}': {obstacle}. Leave out --time.")
        return not_applicable(CODE, f"Splits cannot go forward in '{{time}}': {obstacle}.", time=time.name)
    gap = Gap.between(
        bench.predict(model, _timeless(forward, bench.rows, scheme), scheme.units),
        bench.predict(model, forward, scheme.units),
        widened=True,
    )
    verdict = "The random score rewards knowing the future." if gap.is_problem else gap.verdict
    words = (
        "Trained on rows from any time, the model '{model}' scores {easy}; trained on as many rows that are "
        f"earlier in '{{time}}', it scores {{hard}}: {GAP_WORDS}. {verdict}"
    )
    remedy = (
        f"order = table[{literal(time.name)}].argsort()\n"
        "scores = cross_val_score(model, X.iloc[order], y.iloc[order], cv=TimeSeriesSplit(n_splits=5)"
        + (', scoring="balanced_accuracy")' if bench.data.classifies else ")")
    )
    sentence = Sentence(words, {"time": time.name, "model": model} | gap.facts)
    return Finding(CODE, "problem" if gap.is_problem else "ok", sentence, gap.size, remedy)


def _obstacle(bench: Bench, forward: list[Split], units: Rows | None) -> str | None:
    if len(forward) < 2:
        return "there are too few distinct times"
    y = bench.data.y
    if not bench.data.classifies:
        return (
            None
            if np.ptp(np.concatenate([y[test] for _, test in forward]))
            else "later rows all have one target"
        )
    tested = np.concatenate([test for _, test in forward])
    for code in range(len(bench.data.classes)):
        periods = sum(bool((y[test] == code).any()) for _, test in forward)
        if periods < 2 or (units is not None and len(np.unique(units[tested][y[tested] == code])) < 2):
            return "a class occurs in too few of the later periods to be scored"
    return None


def _timeless(forward: list[Split], rows: Rows, scheme: Scheme) -> list[Split]:
    """The same test rows and training sizes, from any time. That early folds train on little is no leak."""
    random = np.random.RandomState(0)
    units = rows if scheme.units is None else scheme.units
    splits = []
    for train, test in forward:
        # A period is tested in halves, so that each can be trained on for the other, as in a random split.
        for part in np.array_split(
            random.permutation(test), 2 if scheme.units is None and len(test) > 1 else 1
        ):
            allowed = rows[~np.isin(units, units[part])]
            if scheme.copies is not None:
                allowed = allowed[~np.isin(scheme.copies[allowed], scheme.copies[part])]
            splits.append((np.sort(random.permutation(allowed)[: len(train)]), part))
    return splits
