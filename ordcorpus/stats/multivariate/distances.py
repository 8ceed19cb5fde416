"""Distances between the rows of a table of features: the three Deltas, and plain ones."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ordcorpus.util.arrays import Floats, Mask

Delta = Literal["cosine", "burrows", "eder"]
Distance = Literal["cosine", "burrows", "eder", "euclidean", "manhattan", "canberra"]
DELTAS = ("cosine", "burrows", "eder")


@dataclass(frozen=True)
class Scaling:
    """The means and sample standard deviations of the columns that vary."""

    varying: Mask
    means: Floats
    deviations: Floats

    @classmethod
    def of(cls, values: Floats) -> "Scaling":
        # Equal shares may differ in their last bit, which must not be blown up into a z-score.
        varying = np.ptp(values, axis=0) > 1e-12 * np.abs(values).max(axis=0)
        kept = values[:, varying]
        deviations = kept.std(axis=0, ddof=1) if varying.any() else np.zeros(0)
        return cls(varying, kept.mean(axis=0), deviations)

    def z_scores(self, values: Floats) -> Floats:
        """The z-scores of these or other rows, without the constant columns."""
        return (values[:, self.varying] - self.means) / self.deviations


def distances(values: ArrayLike, distance: Distance = "cosine") -> Floats:
    """The square matrix of distances between rows. The Deltas compare z-scores.

        Burrows = (1/n) Σ |z_a − z_b|
        Eder    = Σ |z_a − z_b| (n − i + 2)/n, for the i-th of n columns, commonest first
        cosine  = 1 − z_a·z_b / (‖z_a‖ ‖z_b‖)

    Burrows (2002), Eder (2017), and Smith & Aldridge (2011), as in stylo.

    >>> distances([[1, 5], [2, 5], [3, 5]], "burrows")[0].tolist()
    [0.0, 1.0, 2.0]
    """
    table = np.asarray(values, float)
    if distance in DELTAS:
        table = Scaling.of(table).z_scores(table)
    matrix = between(table, table, distance)
    matrix = (matrix + matrix.T) / 2
    np.fill_diagonal(matrix, 0)
    return matrix


def between(first: Floats, second: Floats, distance: Distance) -> Floats:
    """Distances from each row of `first` to each of `second`. For a Delta, both hold z-scores."""
    if distance == "cosine":
        return np.clip(1 - _directions(first) @ _directions(second).T, 0, 2)
    from scipy.spatial.distance import cdist

    if distance in DELTAS:
        weights = _weights(first.shape[1], distance)
        return cdist(first * weights, second * weights, "cityblock")
    return cdist(first, second, "cityblock" if distance == "manhattan" else distance)


def delta_terms(first: Floats, second: Floats, delta: Delta) -> Floats:
    """Each column's term in the Delta of two rows of z-scores, or of two tables row by row.

    The terms add up to the distance, except that the cosine's add up to 1 less.

    >>> delta_terms(np.array([[0.0, 1.0]]), np.array([[2.0, 2.0]]), "burrows").tolist()
    [[1.0, 0.5]]
    """
    if delta == "cosine":
        return -_directions(first) * _directions(second)
    return np.abs(first - second) * _weights(first.shape[1], delta)


def _weights(columns: int, delta: Distance) -> Floats:
    shares = np.ones(columns) if delta == "burrows" else columns + 1.0 - np.arange(columns)
    return shares / max(columns, 1)


def _directions(rows: Floats) -> Floats:
    """A row of zeros stays one, and so is at right angles to every row."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)
