"""no-signal: whether the score beats labels that mean nothing, permuted by the unit that carries them."""

import numpy as np
import pandas as pd

from foldwise.auditing.design.bench import Bench
from foldwise.auditing.design.splits import Scheme
from foldwise.auditing.finding import Finding, Sentence, span
from foldwise.evaluation.dataset import Array
from foldwise.evaluation.intervals import Interval
from foldwise.evaluation.permutation import PermutationTest, permutation_test

CODE = "no-signal"
LEVEL = 0.05
LITTLE_VARIATION = 0.25


def null_test(bench: Bench, scheme: Scheme) -> PermutationTest:
    data, rows = bench.data, bench.effort.sample
    y = data.y[rows]
    if scheme.units is not None and _hardly_varies(y, scheme.units[rows], data.classifies):
        # Permuting within groups would move almost nothing, so each group gets one label to trade.
        by_group = pd.Series(y).groupby(scheme.units[rows])
        own = by_group.transform("first" if data.classifies else "mean").to_numpy()
        kept = (y == own) | (not data.classifies)
        rows, y = rows[kept], own[kept]
    cv = None
    if scheme.times is not None:
        cv = [tuple(np.searchsorted(rows, side) for side in split) for split in scheme.cut(rows)]
    return permutation_test(
        bench.linear[1],
        data.matrix[rows],
        y,
        groups=None if scheme.units is None else scheme.units[rows],
        blocks=data.block.codes[rows] if data.block else None,
        cv=cv,
        n_permutations=bench.effort.permutations,
        n_jobs=bench.n_jobs,
    )


def _hardly_varies(y: Array, units: Array, classifies: bool) -> bool:
    labels = pd.get_dummies(y, dtype=float) if classifies else pd.DataFrame(y)
    within = (labels - labels.groupby(units).transform("mean")).var().sum() / labels.var().sum()
    return bool(within < LITTLE_VARIATION)


def no_signal(bench: Bench, test: PermutationTest, honest: Interval) -> Finding:
    chance = bench.data.chance
    size = Interval(
        honest.estimate - chance, honest.low - chance, honest.high - chance, honest.standard_error
    )
    facts = {
        "model": bench.linear[0],
        "score": test.score,
        "null": test.null_mean,
        "permutations": len(test.null_scores),
        "unit": test.unit,
        "p_value": test.p_value,
        **span("lead", size),
    }
    words = (
        "With the real labels {model} scores {score}, against {null} over {permutations} permutations of "
        "{unit} (p = {p_value}). "
    )
    if test.n_rows < len(bench.effort.sample):
        facts["rows"] = test.n_rows
        cut = "each group to one label" if test.unit == "groups" else "blocks to equal length"
        words += f"That test cuts {cut}, which leaves {{rows}} rows. "
    elif test.unit == "groups" and not bench.data.classifies:
        words += "Each group's mean stands for its target in that test. "
    beats_null, beats_chance = test.p_value <= LEVEL, size.low > 0
    lead = "The score to report differs from chance by {lead} (95% interval {lead_low} to {lead_high})"
    if beats_null and size.estimate > 0:
        words += f"{lead}{'.' if beats_chance else ', so the signal is there but may be too weak to use.'}"
    elif beats_null:
        words += f"{lead}, so whatever signal there is does not predict new rows."
    elif beats_chance:
        words += f"{lead}, so there is a signal, though this test of a linear model misses it."
    else:
        words += f"{lead}. Nothing shows that the features predict the target."
    remedy = "score, null, p = permutation_test_score(model, X, y, cv=cv, n_permutations=499)"
    if test.unit != "rows":
        # scikit-learn can permute neither whole groups nor blocks.
        blocks = ", blocks=blocks" * test.unit.startswith("blocks")
        remedy = f"p = foldwise.permutation_test(model, X, y, groups=groups{blocks}).p_value"
    found = beats_chance or (beats_null and size.estimate > 0)
    table = pd.DataFrame({"score": test.null_scores}).rename_axis("permutation")
    return Finding(CODE, "ok" if found else "problem", Sentence(words, facts), size, remedy, table)
