"""Kohonen's self-organising map, trained in batches on a square grid."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from ordcorpus.util.arrays import Floats, Ints

_ROUNDS = 40
_LAST_RADIUS = 0.6


class MapGrid(NamedTuple):
    """Cells are numbered row by row."""

    cells: Ints
    """Each row's best cell."""
    errors: Floats
    """Each row's distance from that cell's vector."""
    topographic_error: float
    """The share of rows whose two best cells do not touch, even at a corner."""
    borders: Floats
    """Each cell's mean distance from those beside it: the U-matrix."""


def self_organise(values: Floats, side: int) -> MapGrid:
    """The grid starts on the first two principal components, so nothing is random."""
    from sklearn.decomposition import PCA
    from sklearn.metrics import euclidean_distances

    places = np.column_stack(np.divmod(np.arange(side**2), side))
    pca = PCA(min(2, *values.shape), random_state=0).fit(values)
    axes = pca.components_ * np.sqrt(pca.explained_variance_)[:, None]
    vectors = pca.mean_ + (4 * places[:, ::-1][:, : len(axes)] / (side - 1) - 2) @ axes
    apart = cdist(places, places)
    for radius in np.geomspace(side / 2, _LAST_RADIUS, _ROUNDS):
        cells = euclidean_distances(values, vectors, squared=True).argmin(axis=1)
        # Measured from the nearest filled cell, the pull on a far one cannot round to zero.
        squares = apart[:, cells] ** 2
        pull = np.exp((squares.min(axis=1, keepdims=True) - squares) / (2 * radius**2))
        vectors = pull @ values / pull.sum(axis=1, keepdims=True)
    gaps = euclidean_distances(values, vectors)
    best, second = np.argsort(gaps, axis=1, kind="stable")[:, :2].T
    borders = np.mean(cdist(vectors, vectors), axis=1, where=apart == 1)
    return MapGrid(best, gaps.min(axis=1), float((apart[best, second] > 1.5).mean()), borders)
