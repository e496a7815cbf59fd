"""What every check is given: the bench with its design settled, and the scores that they all start from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from foldwise.auditing.data.dataset import Dataset
from foldwise.auditing.design import ladder
from foldwise.auditing.design.bench import Bench
from foldwise.auditing.design.effort import Effort
from foldwise.auditing.design.overlap import Overlap
from foldwise.auditing.design.selection import Selection, select
from foldwise.auditing.design.splits import FOLDS, Scheme, folds_of_null
from foldwise.auditing.finding import MATERIAL, unit_of
from foldwise.auditing.output.charts import Scale
from foldwise.evaluation.comparison import Comparison
from foldwise.evaluation.intervals import Interval
from foldwise.evaluation.permutation import PermutationTest, permutation_test
from foldwise.evaluation.predictions import Predictions

# Above this many rows, another set of features is tried with the chosen model alone.
COMPARED_ROWS = 5000
OVERLAP = "overlap"


@dataclass(frozen=True, eq=False)
class Case:
    bench: Bench

    @property
    def data(self) -> Dataset:
        return self.bench.data

    @property
    def scheme(self) -> Scheme:
        return self.bench.scheme

    @cached_property
    def selection(self) -> Selection:
        return select(self.bench)

    @cached_property
    def chosen(self) -> str:
        return self.selection.comparison.chosen

    @cached_property
    def honest(self) -> Predictions:
        return self.selection.honest

    @cached_property
    def interval(self) -> Interval:
        return self.honest.interval()

    @property
    def overlap(self) -> Overlap | None:
        return self.bench.settled.get(OVERLAP)

    @cached_property
    def as_given(self) -> Bench:
        """Shuffled folds of the table with its oversampled rows."""
        assert self.data.resampled
        whole = self.data.resampled.whole
        whole = whole.without(
            [name for name in self.bench.settled.get("dropped", ()) if name in whole.features]
        )
        return replace(self.bench.with_data(whole), scheme=Scheme(whole.y), effort=Effort.for_data(whole))

    @cached_property
    def own_selection(self) -> Selection | None:
        """On the user's split. Where that leaks, the model is chosen as carelessly as they would have."""
        if self.overlap is None:
            return None
        if "made" in self.overlap.flaws:
            bench = self.as_given
        else:
            scheme = self.scheme.random if self.overlap.flaws else replace(self.scheme, copies=None)
            if self.overlap.follows_groups:
                scheme = replace(scheme, groups=None)
            bench = replace(self.bench, scheme=scheme)
        assert bench.data.own_split
        return select(bench, bench.data.own_split.splits)

    @cached_property
    def own(self) -> Predictions | None:
        """What the user's own split gives."""
        if self.own_selection is None:
            return None
        own = self.own_selection.honest
        return (
            own.resampling(self.scheme.units, self.scheme.times) if len(own.data) == self.data.rows else own
        )

    @property
    def reports_own(self) -> bool:
        """A split that was only guessed never changes the score."""
        split = self.data.own_split
        return bool(split and not split.guessed and self.overlap and not self.overlap.flaws)

    @property
    def is_for_known_groups(self) -> bool:
        return bool(self.reports_own and self.overlap and self.overlap.follows_groups)

    @property
    def is_vouched_for(self) -> bool:
        return True

    @cached_property
    def reported(self) -> Predictions:
        """The user's own split if it is sound, and otherwise the audit's."""
        return self.own if self.reports_own and self.own else self.honest

    @cached_property
    def score(self) -> Interval:
        return self.interval if self.reported is self.honest else self.reported.interval()

    @cached_property
    def material(self) -> float:
        """The smallest change of the score that matters."""
        return MATERIAL * unit_of(self.honest)

    @cached_property
    def ranking(self) -> Interval | None:
        """The AUC, since another metric could hide that a model ranks well."""
        if self.reported.metric.name == "roc_auc" or not self.reported.supports("roc_auc"):
            return None
        return self.reported.interval("roc_auc")

    @cached_property
    def scale(self) -> Scale:
        label = self.honest.metric.label
        # "Balanced accuracy" loses its capital within a sentence, and "AUC", "R²" and "Brier score" do not.
        is_name = not label[1:2].islower() or label.startswith("Brier")
        return Scale(label if is_name else label.lower(), self.reported.chance(), self.data.noun)

    @cached_property
    def random_comparison(self) -> Comparison:
        units = self.scheme.units
        # As many folds as there are with groups, so that both train on as many rows.
        n_folds = FOLDS if units is None else min(FOLDS, len(np.unique(units)))
        return self.bench.compare(self.scheme.random, self.bench.splits(self.scheme.random, n_folds))

    @cached_property
    def random(self) -> Predictions:
        """What shuffled folds give the model that they would choose."""
        if self.scheme.name == "random":
            return self.honest
        return self.random_comparison.predictions[self.random_comparison.chosen]

    @cached_property
    def null(self) -> PermutationTest:
        data, scheme, rows = self.data, self.scheme, self.bench.effort.sample
        block = data.block.codes if data.block else None
        design: dict[str, Any] = {
            "groups": scheme.groups,
            "blocks": block,
            "copies": scheme.copies,
            "times": scheme.times,
        }
        return permutation_test(
            ladder.least_squares(data)[1],
            data.matrix[rows],
            data.y[rows],
            cv=folds_of_null(scheme, rows),
            n_permutations=self.bench.effort.permutations,
            metric="roc_auc" if data.classifies else "r2",
            n_jobs=self.bench.n_jobs,
            **{name: codes[rows] for name, codes in design.items() if codes is not None},
        )

    def with_other_features(self, data: Dataset, scheme: Scheme | None = None) -> Predictions:
        """What the audit's models make of the same rows with other features."""
        bench = self.bench.with_data(data)
        if data.rows > COMPARED_ROWS and self.chosen in bench.models:
            return bench.predict(self.chosen, scheme)
        comparison = bench.compare(scheme)
        return comparison.predictions[comparison.chosen]
