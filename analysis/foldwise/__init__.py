"""Honest model evaluation, published as Quarto posts in which no number is typed."""

from typing import TYPE_CHECKING

from foldwise.lazy import lazy_names

if TYPE_CHECKING:
    from foldwise.auditing.api import audit as audit
    from foldwise.errors import FoldwiseError as FoldwiseError
    from foldwise.evaluation.comparison import compare_models as compare_models
    from foldwise.evaluation.gap import group_gap as group_gap
    from foldwise.evaluation.lottery import split_lottery as split_lottery
    from foldwise.evaluation.permutation import permutation_test as permutation_test
    from foldwise.evaluation.predictions import cross_predict as cross_predict
    from foldwise.publishing.report import Report as Report

# Imported on first use, so that the command line and a cached render never load scikit-learn.
_HOMES = {
    "FoldwiseError": "errors",
    "Report": "publishing.report",
    "audit": "auditing.api",
    "compare_models": "evaluation.comparison",
    "cross_predict": "evaluation.predictions",
    "group_gap": "evaluation.gap",
    "permutation_test": "evaluation.permutation",
    "split_lottery": "evaluation.lottery",
}
__all__ = list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)
