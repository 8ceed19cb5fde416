"""Placing rows in a few dimensions: rank normalisation, discriminants and classical scaling."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg, special, stats
from scipy.spatial.distance import pdist, squareform

from ordcorpus.stats.multivariate.distances import Scaling
from ordcorpus.util.arrays import Floats, Ints

_NEGLIGIBLE = 1e-9


def rank_normal(values: Floats, others: Floats | None = None) -> Floats:
    """Φ⁻¹(rank/(n + 1)) in each column, with ties averaged (Poddubnyj & Kravcova 2010).

    `others` are placed among the values instead, halfway between the ranks of their neighbours.

    >>> rank_normal(np.array([[70.0], [5.0], [6.0]])).round(2).ravel().tolist()
    [0.67, -0.67, 0.0]
    """
    # Equal shares may differ in their last bits, and must tie all the same.
    known = values.astype(np.float32)
    if others is None:
        return special.ndtri(stats.rankdata(known, axis=0).astype(float) / (len(values) + 1))
    columns = zip(np.sort(known, axis=0).T, others.astype(np.float32).T, strict=True)
    twice = [
        column.searchsorted(new) + column.searchsorted(new, "right") + 1 for column, new in columns
    ]
    return special.ndtri(np.transpose(twice) / 2 / (len(values) + 1))


def correlations(values: Floats, scores: Floats) -> Floats:
    """Pearson's r of each column of `values` with each of `scores`; NaN where one is constant."""
    first, second = (matrix - matrix.mean(axis=0) for matrix in (values, scores))
    with np.errstate(invalid="ignore", divide="ignore"):
        return (
            first.T
            @ second
            / np.outer(*(np.linalg.norm(matrix, axis=0) for matrix in (first, second)))
        )


def critical_correlation(size: int, level: float = 0.05) -> float:
    """The correlation beyond which one over `size` rows is significant, on either side."""
    t = stats.t.isf(level / 2, size - 2)
    return float(t / np.sqrt(size - 2 + t**2))


def signs(columns: Floats) -> Floats:
    """An axis's direction is arbitrary; these turn each so that its extreme is positive."""
    extremes = np.abs(np.nan_to_num(columns)).round(9).argmax(axis=0)
    return np.where(columns[extremes, np.arange(columns.shape[1])] < 0, -1.0, 1.0)


class WilksTests(NamedTuple):
    """Whether the functions from each one on tell the classes apart, with Bartlett's χ²."""

    wilks: Floats
    chi2: Floats
    df: Ints
    P: Floats


@dataclass(frozen=True)
class Discriminants:
    """Fisher's functions, scaled to a variance of 1 within the classes."""

    scaling: Scaling
    weights: Floats
    eigenvalues: Floats
    classes: Ints
    centroids: Floats
    size: int
    variables: int
    """How many independent directions the functions were drawn from."""
    is_reduced: bool
    """Whether those are only the leading principal components."""

    @classmethod
    def of(cls, values: Floats, codes: Ints) -> "Discriminants":
        """Needs more rows than classes, and a column that varies.

        With more directions than n − g, any classes could be split perfectly, so the leading
        principal components stand for the features: half as many as n − g.
        """
        classes, codes, members = np.unique(codes, return_inverse=True, return_counts=True)
        scaling, freedom = Scaling.of(values), len(values) - len(classes)
        # In these coordinates the total scatter is the identity, and no inverse is needed.
        white, lengths, directions = linalg.svd(scaling.z_scores(values), full_matrices=False)
        rank = int((lengths > _NEGLIGIBLE * lengths[0]).sum())
        used = rank if rank <= freedom else max(freedom // 2, 1)
        means = np.zeros((len(classes), used))
        np.add.at(means, codes, white[:, :used] / members[codes, None])
        _, canonical, axes = linalg.svd(means * np.sqrt(members)[:, None], full_matrices=False)
        count = min(used, len(classes) - 1)
        within = np.maximum(1 - canonical[:count] ** 2, _NEGLIGIBLE)
        axes = axes[:count].T * np.sqrt(freedom / within)
        weights = directions[:used].T / lengths[:used] @ axes
        eigenvalues = 1 / within - 1
        return cls(
            scaling, weights, eigenvalues, classes, means @ axes, len(values), used, used < rank
        )

    def scores(self, values: Floats) -> Floats:
        return self.scaling.z_scores(values) @ self.weights

    def predict(self, values: Floats) -> Ints:
        """The class of the nearest centroid: all classes are equally likely beforehand."""
        nearness = self.scores(values) @ self.centroids.T - (self.centroids**2).sum(axis=1) / 2
        return self.classes[nearness.argmax(axis=1)]

    def tests(self) -> WilksTests:
        before, m, g = np.arange(len(self.eigenvalues)), self.variables, len(self.classes)
        logarithms = np.cumsum(np.log1p(self.eigenvalues)[::-1])[::-1]
        chi2, df = (self.size - 1 - (m + g) / 2) * logarithms, (m - before) * (g - before - 1)
        return WilksTests(np.exp(-logarithms), chi2, df, stats.chi2.sf(chi2, df))


def _inner_products(distances: Floats) -> Floats:
    squares = distances**2
    means = squares.mean(axis=0)
    return (means + means[:, None] - means.mean() - squares) / 2


def classical_scaling(distances: Floats, dimensions: int) -> Floats:
    """Coordinates by Torgerson (1952). An axis without a positive eigenvalue is all zeros.

    >>> classical_scaling(np.array([[0.0, 1, 3], [1, 0, 2], [3, 2, 0]]), 1).round(2).tolist()
    [[-1.33], [-0.33], [1.67]]
    """
    last = len(distances) - 1
    wanted = [last - dimensions + 1, last]
    eigenvalues, vectors = linalg.eigh(_inner_products(distances), subset_by_index=wanted)
    eigenvalues[eigenvalues < _NEGLIGIBLE * eigenvalues.max()] = 0
    coordinates = (vectors * np.sqrt(eigenvalues))[:, ::-1]
    return coordinates * signs(coordinates)


def scaling_eigenvalues(distances: Floats) -> Floats:
    """All of them, the largest first."""
    eigenvalues = linalg.eigvalsh(_inner_products(distances))[::-1]
    return np.where(np.abs(eigenvalues) > _NEGLIGIBLE * eigenvalues[0], eigenvalues, 0)


def stress(distances: Floats, coordinates: Floats) -> float:
    """√(Σ(d − d̂)²/Σd²), where d̂ is the distance on the map."""
    given = squareform(distances, checks=False)
    return float(np.linalg.norm(given - pdist(coordinates)) / np.linalg.norm(given))
