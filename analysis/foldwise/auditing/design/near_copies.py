"""Rows that lie far closer to each other than the rows around them can explain."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csgraph
from sklearn.neighbors import NearestNeighbors

from foldwise.auditing.data.dataset import Rows

NEIGHBOURS = 10
# A near-copy is at most this share of the way to the tenth neighbour, and this unlikely to be so by chance.
NEAR, UNLIKELY = 0.15, 1e-3


def near_copies(X: pd.DataFrame) -> Rows:
    """A code for each row, which its copies and near-copies share."""
    same = pd.factorize(pd.util.hash_pandas_object(X, index=False))[0]
    distinct = X.iloc[np.unique(same, return_index=True)[1]]
    numbers = distinct.select_dtypes("number")
    # Rows that differ in one or two measurements alone are often close by chance.
    if len(distinct) <= 2 * NEIGHBOURS or (numbers.nunique() > 2 * NEIGHBOURS).sum() < 3:
        return same
    points = ((numbers - numbers.mean()) / numbers.std()).fillna(0).to_numpy()
    distances, nearest = NearestNeighbors(n_neighbors=NEIGHBOURS).fit(points).kneighbors()
    shares = (distances / distances[:, -1:].clip(min=1e-12)).clip(1e-12, 1)
    # In d dimensions, the number of rows within a distance grows as its power d.
    outer = shares[:, NEIGHBOURS // 2 - 1]
    dimensions = min(points.shape[1], np.log(0.5) / min(-1e-9, float(np.median(np.log(outer)))))
    rows, places = np.nonzero((shares < NEAR) & (NEIGHBOURS * shares**dimensions < UNLIKELY))
    links = coo_array((np.ones(len(rows)), (rows, nearest[rows, places])), shape=(len(distinct),) * 2)
    return csgraph.connected_components(links, directed=False)[1][same].astype(np.intp)
