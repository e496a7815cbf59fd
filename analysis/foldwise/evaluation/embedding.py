"""How features are arranged: as a map, and as the share of their variance that a grouping explains."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from foldwise.cache import memory
from foldwise.evaluation.dataset import Array


def embed(X: Any) -> Array:
    """Two t-SNE coordinates for each row. Neighbours stay neighbours; long distances mean nothing."""
    scaled = scale(np.asarray(X, dtype=float))

    def compute() -> Array:
        from sklearn.manifold import TSNE

        # One thread, since t-SNE magnifies any change in the order of a sum.
        with threadpool_limits(1):
            return TSNE(perplexity=min(30, len(scaled) / 4), max_iter=500, random_state=0).fit_transform(
                scaled
            )

    return memory.recall(("embedding", scaled), compute)


def share_of_variance(X: Any, groups: Any) -> float:
    """The share of the scaled features' variance that lies between the groups' means."""
    scaled = pd.DataFrame(scale(np.asarray(X, dtype=float)))
    return float(scaled.groupby(np.asarray(groups)).transform("mean").var().sum() / scaled.var().sum())
