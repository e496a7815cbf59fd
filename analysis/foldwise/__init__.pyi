from .auditing.api import audit as audit
from .errors import FoldwiseError as FoldwiseError
from .evaluation.comparison import compare_models as compare_models
from .evaluation.gap import group_gap as group_gap
from .evaluation.lottery import split_lottery as split_lottery
from .evaluation.permutation import permutation_test as permutation_test
from .evaluation.predictions import cross_predict as cross_predict
from .publishing.report.report import Report as Report
