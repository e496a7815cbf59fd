"""The case of predictions that were made elsewhere. Nothing is fitted."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from foldwise.auditing.case import Case
from foldwise.auditing.finding import ends
from foldwise.errors import FoldwiseError
from foldwise.evaluation.answers import Tested
from foldwise.evaluation.given import held_out
from foldwise.evaluation.predictions import Predictions


class _Pooled(Predictions):
    """Even AUC is taken over all rows together, so that anyone can check it against the file."""

    @cached_property
    def tested(self) -> Tested:
        return replace(super().tested, split=None)


@dataclass(frozen=True, eq=False)
class GivenCase(Case):
    @cached_property
    def own(self) -> Predictions:
        data, given, split = self.data, self.data.predicted, self.data.own_split
        assert given
        folds, scored = None, given.made & (split.tested(data.rows) if split else True)
        if split and len(split.splits) > 1:
            folds = np.zeros(data.rows, dtype=np.intp)
            for number, (_, test) in enumerate(split.splits):
                folds[test] = number
        values: dict[str, Any] = {given.kind: given.values}
        made = held_out(
            data.y,
            **values,
            groups=self.scheme.groups,
            times=self.scheme.times,
            folds=folds,
            metric=data.metric,
        )
        made = _Pooled(made.data, made.splits, made.answers, made.metric)
        return data.at_threshold(made if scored.all() else made.where(scored))

    @cached_property
    def honest(self) -> Predictions:
        return self.own

    def refuse_if_reversed(self) -> None:
        """Probabilities that clearly run against the class that was assumed are likely the other one's."""
        data, given = self.data, self.data.predicted
        assert given and data.origin
        if given.kind != "probabilities" or len(given.columns) > 1 or "positive" in data.origin.options:
            return
        auc = self.ranking or self.score
        if (ends(auc) or [1, 1])[1] < 0.5:
            other, assumed = data.classes
            raise FoldwiseError(
                f"'{given.columns[0]}' runs against the class '{assumed}' (AUC {auc.estimate:.3f}), so it "
                f"may be the probability of '{other}' (AUC {1 - auc.estimate:.3f}). Name the class whose "
                "probability it is with --positive."
            )

    @property
    def is_vouched_for(self) -> bool:
        return self.overlap is not None and not self.overlap.flaws
