"""A remedy for features that differ more between groups than between labels."""

from typing import Any

import numpy as np
import pandas as pd


def centre_within_groups(X: Any, groups: Any) -> pd.DataFrame:
    """Subtract each group's own mean from its rows.

    No label is used, but a new group must supply a like mix of unlabelled rows before any can be predicted.
    """
    frame = pd.DataFrame(X)
    return frame - frame.groupby(np.asarray(groups)).transform("mean")
