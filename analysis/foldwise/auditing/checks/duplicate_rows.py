"""duplicate-rows: copies of a row on both sides of a split."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from foldwise.auditing import remedies
from foldwise.auditing.case import Case
from foldwise.auditing.checks import leaks
from foldwise.auditing.data.dataset import Dataset, Rows, at_least_few
from foldwise.auditing.design.bench import Bench
from foldwise.auditing.finding import Alternative, Check, Finding, Sentence
from foldwise.evaluation.gap import Gap

CODE = "duplicate-rows"
# Fewer distinct rows than this, or than this share of all, are kinds of thing that will come again.
FEWEST_DISTINCT, LEAST_SHARE_DISTINCT = 25, 0.05
# So many copies narrow the interval falsely, even if they do not raise the score.
MANY_COPIES = 0.2


@dataclass(frozen=True, eq=False)
class _Repeats:
    codes: Rows
    are_copies: bool


def keep_together(bench: Bench) -> Bench:
    repeats = _find(bench.data)
    bench = replace(bench, scheme=replace(bench.scheme, copies=None)).noting(CODE, repeats)
    if repeats is None or not repeats.are_copies or bench.data.said.independent:
        return bench
    if _count(repeats.codes) >= MANY_COPIES * bench.data.rows or leaks.is_real(_gap(bench, repeats.codes)[1]):
        return replace(bench, scheme=replace(bench.scheme, copies=repeats.codes))
    return bench


def examine(case: Case) -> Finding:
    data, repeats = case.data, case.bench.settled.get(CODE)
    if repeats is None or not (repeats.are_copies or data.group is None):
        words = "No rows are copies of each other, beyond what the table's few distinct values explain."
        return Finding(
            CODE, "ok", Sentence(words if _count(_codes(data.matrix)) else "No row is a copy of another.")
        )
    model, gap = _gap(case.bench, repeats.codes)
    sentence = Sentence(
        "Of the rows, {repeats} repeat an earlier one. Training on such repeats of the test rows improves "
        "the score of the model '{model}' by {gap}.",
        {"repeats": at_least_few(_count(repeats.codes)), "model": model, "gap": gap.interval()},
    ) + leaks.other_model(case, model)
    figures = {"copy_gap": leaks.figure(case, gap, "Repeats on both sides", "Repeats kept on one side")}
    finding = Finding(
        CODE,
        "ok",
        sentence + leaks.verdict(gap, "The model gains by remembering rows."),
        gap.interval(),
        figures=figures,
    )
    if not leaks.is_real(gap):
        return finding
    if case.scheme.copies is not None:
        return replace(finding, outcome="problem", remedy=remedies.honest_split(case))
    unlike = Sentence("rows unlike any that the model was trained on")
    finding = replace(finding, alternatives=(Alternative("groups", (), unlike, gap.hard.interval()),))
    if data.said.independent:
        return replace(
            finding, sentence=sentence + "The rows were said to be independent, so the score keeps that gain."
        )
    question = (
        "They look like a few kinds of thing, each seen many times, which is fair if the same kinds will "
        "come again. Will the model be used on new kinds?"
    )
    advice = "If so, name a column for the kind with --group. If not, pass --no-group."
    return replace(finding, outcome="check", sentence=sentence + question, advice=advice)


def _gap(bench: Bench, copies: Rows) -> tuple[str, Gap]:
    """With the model that gains the most from copies: the best when they may be on both sides."""
    careless = replace(bench.scheme, copies=None, times=None)
    easy = bench.compare(careless)
    return easy.best, Gap(
        easy.predictions[easy.best], bench.predict(easy.best, replace(careless, copies=copies))
    )


def _find(data: Dataset) -> _Repeats | None:
    """Rows that repeat far more often than with each column shuffled.

    Two men of forty in a table of sex and age are no copies, and a model may learn from one for the other.
    """
    kinds = None
    for values in (data.matrix, np.column_stack([data.matrix, data.y])):
        codes = _codes(values)
        if _count(codes) <= 2:
            break
        if _count(codes) <= 3 * _count(_codes(np.random.default_rng(0).permuted(values, axis=0))) + 2:
            continue
        distinct = int(codes.max()) + 1
        # Measurements this fine do not coincide. Coarse ones do, but then their targets differ.
        is_fine = pd.DataFrame(values).nunique().max() >= distinct / 3
        if distinct >= max(FEWEST_DISTINCT, LEAST_SHARE_DISTINCT * data.rows):
            if (is_fine or _targets_agree(_codes(data.matrix), data)) and not _has_near_misses(values):
                return _Repeats(codes, are_copies=True)
        elif is_fine and distinct >= 10 and values is data.matrix:
            kinds = _Repeats(codes, are_copies=False)
    return kinds


def _has_near_misses(values: np.ndarray) -> bool:
    """Rows that coincide by chance miss each other by one step about as often. Copies do not."""
    frame = pd.DataFrame(values)
    finest = frame.nunique().idxmax()
    step = pd.factorize(frame[finest], sort=True)[0]
    rest = _codes(np.delete(values, finest, axis=1), keep_commonest=True) if values.shape[1] > 1 else 0
    sizes = pd.Series(rest * (step.max() + 3) + step).value_counts()
    beside = sizes.reindex(sizes.index + 1, fill_value=0).to_numpy()
    return bool(np.minimum(sizes, beside).sum() > (sizes - 1).sum() / 3)


def _targets_agree(codes: Rows, data: Dataset) -> bool:
    def mixed(y: np.ndarray) -> int:
        return int((pd.Series(y).groupby(codes).nunique() > 1).sum())

    return mixed(data.y) < 0.05 * mixed(np.random.default_rng(0).permutation(data.y))


def _codes(values: np.ndarray, *, keep_commonest: bool = False) -> Rows:
    """Equal for equal rows, but for one very common row, such as all zeros, which is a kind of its own."""
    hashes = pd.util.hash_pandas_object(pd.DataFrame(values), index=False).to_numpy()
    codes = pd.factorize(hashes)[0]
    sizes = np.bincount(codes)
    if not keep_commonest and sizes.max() > max(10, sizes[sizes > 1].sum() / 2):
        codes = pd.factorize(np.where(codes == sizes.argmax(), -1 - np.arange(len(codes)), codes))[0]
    return codes


def _count(codes: Rows) -> int:
    return len(codes) - int(codes.max()) - 1


CHECK = Check(
    CODE,
    examine,
    measure="Gain from copies on both sides",
    headings={
        "problem": "Copies of rows inflate the score",
        "check": "Will the same kinds of row come again?",
        "ok": "No unfair gain from repeated rows",
    },
    background="A model that has trained on a copy of a test row has only to remember it.",
    captions={
        "copy_gap": f"One model, with and without repeats of its test rows to train on. {leaks.CAPTION}"
    },
)
