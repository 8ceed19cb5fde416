"""How well clusters, or single features, agree with known classes."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from ordcorpus.util.arrays import Floats, Ints


class BestClusters(NamedTuple):
    """For each class, the node of a dendrogram with the highest F."""

    nodes: Ints
    precision: Floats
    recall: Floats
    f: Floats
    overall: float
    """The mean of F, with each class counting for its members (Larsen & Aone 1999)."""


def best_clusters(merges: Floats, codes: Ints) -> BestClusters:
    """`merges` is SciPy's linkage matrix. Rows of the class -1 count for nothing.

    >>> best_clusters(np.array([[0, 1, 1, 2], [2, 3, 2, 3]]), np.array([0, 1, 0])).f.tolist()
    [0.8, 1.0]
    """
    size, labelled = len(codes), np.flatnonzero(codes >= 0)
    held = np.zeros((2 * size - 1, codes.max() + 1), np.int32)
    held[labelled, codes[labelled]] = 1
    for node, (left, right) in enumerate(merges[:, :2].astype(int), size):
        held[node] = held[left] + held[right]
    sizes, members = held.sum(axis=1), held[-1]
    f = 2 * held / (sizes[:, None] + members)
    nodes, classes = f.argmax(axis=0), np.arange(len(members))
    shared, best = held[nodes, classes], f[nodes, classes]
    overall = float(np.average(best, weights=members))
    return BestClusters(nodes, shared / sizes[nodes], shared / members, best, overall)


def information_gain(values: Floats, codes: Ints) -> tuple[float, float]:
    """The most bits that one threshold on a varying feature tells of the class, and the threshold.

    >>> information_gain(np.array([1.0, 2, 4, 9]), np.array([0, 0, 1, 1]))
    (1.0, 3.0)
    """

    def bits(taken: Ints) -> Floats:
        """The entropy of the first 1, 2, ... rows, times their number."""
        order, sizes = np.argsort(taken, kind="stable"), np.arange(1, len(taken) + 1)
        so_far = np.empty(len(taken))
        so_far[order] = sizes - np.searchsorted(taken[order], taken[order])
        within = np.cumsum(xlogy(so_far, so_far) - xlogy(so_far - 1, so_far - 1))
        return (xlogy(sizes, sizes) - within) / np.log(2)

    order = np.argsort(values)
    ordered, below, above = values[order], bits(codes[order]), bits(codes[order][::-1])[::-1]
    cuts = np.flatnonzero(np.diff(ordered))
    gains = np.round(below[-1] - below[cuts] - above[cuts + 1], 9)
    cut = cuts[gains.argmax()]
    return float(gains.max()) / len(values), float(ordered[cut : cut + 2].mean())
