"""duplicate-rows: copies of a row on both sides of a split."""

from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise.auditing.data.dataset import Dataset, Rows
from foldwise.auditing.design.bench import Bench
from foldwise.auditing.design.gaps import GAP_WORDS, Gap
from foldwise.auditing.design.splits import Scheme
from foldwise.auditing.finding import Finding, Sentence

CODE = "duplicate-rows"
REMEDY = (
    "copies = X.groupby(list(X.columns), dropna=False).ngroup()\n"
    "cv = GroupKFold(n_splits=5, shuffle=True, random_state=0)\n"
    "predicted = cross_val_predict(model, X, y, groups=copies, cv=cv)"
)


def find_copies(data: Dataset) -> Rows | None:
    """A code shared by identical rows, if there are far more than coarse columns give by chance.

    Two men of forty in a table of sex and age are no copies, and a model may learn from one for the other.
    """
    for values in (data.matrix, np.column_stack([data.matrix, data.y])):
        codes = _row_codes(values)
        if (repeats := _repeats(codes)) > 2:
            by_chance = _repeats(_row_codes(np.random.default_rng(0).permuted(values, axis=0)))
            if repeats > 3 * by_chance + 2 and codes.max() >= 10:
                return codes
    return None


def duplicate_rows(bench: Bench, scheme: Scheme, copies: Rows | None, model: str) -> Finding:
    if copies is None:
        repeats = _repeats(_row_codes(np.column_stack([bench.data.matrix, bench.data.y])))
        words = "Rows that repeat an earlier row: {repeats}." + " Chance can explain that." * (repeats > 0)
        return Finding(CODE, "ok", Sentence(words, {"repeats": repeats}))
    careless = scheme.random if bench.data.group is None else replace(scheme, copies=None)
    gap = Gap.between(
        bench.predict(model, bench.splits(careless), careless.units),
        bench.predict(model, bench.splits(scheme), scheme.units),
    )
    verdict = "The higher score rewards remembering rows." if gap.is_problem else gap.verdict
    words = (
        "Rows that repeat an earlier row: {repeats}. The model '{model}' scores {easy} when it may train on "
        f"copies of its test rows, and {{hard}} when it may not: {GAP_WORDS}. {verdict}"
    )
    sentence = Sentence(words, {"repeats": _repeats(copies), "model": model, **gap.facts})
    return Finding(CODE, "problem" if gap.is_problem else "ok", sentence, gap.size, REMEDY)


def _row_codes(values: np.ndarray) -> Rows:
    return pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(values), index=False))[0]


def _repeats(codes: Rows) -> int:
    return len(codes) - int(codes.max()) - 1
