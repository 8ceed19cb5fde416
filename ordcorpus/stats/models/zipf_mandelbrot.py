"""The likeliest Zipf-Mandelbrot law, P(x) ∝ (x + b)^−a, for many lists of ranks at once.

Newton's method runs over ln a and ln(1 + b). A list has no estimate if they run away, by the
rules of `estimation`.
"""

from typing import NamedTuple

import numpy as np

from ordcorpus.stats.models.estimation import LEAST_EFFECT, WALL, UnidentifiedParameterError
from ordcorpus.stats.models.long_sums import classes_up_to, weighted_classes
from ordcorpus.util.arrays import Floats, Ints, Mask, changes, edges_of, ranges

_MOST_STEPS = 200
_TOLERANCE = 1e-5
"""Of the last step. The error after it is about its square."""
_ROUNDING = 1e-13
_RANKS_AT_A_TIME = 30_000


class _Lists(NamedTuple):
    """Ranks less one, with their weights in the sums over the model and over the data."""

    y: Floats
    widths: Floats
    shares: Floats
    lengths: Ints

    def only(self, kept: Mask) -> "_Lists":
        rows = np.repeat(kept, self.lengths)
        return _Lists(self.y[rows], self.widths[rows], self.shares[rows], self.lengths[kept])


def likeliest(counts: Floats) -> Floats:
    """a and b for one list of any length.

    >>> likeliest(3600 / np.arange(2.0, 7) ** 2).round(6).tolist()
    [2.0, 1.0]
    """
    seen, every = weighted_classes(counts / counts.sum()), classes_up_to(len(counts))
    y = np.append(seen.x, every.x) - 1
    widths = np.pad(every.weights, (len(seen.x), 0))
    shares = np.pad(seen.weights, (0, len(every.x)))
    [estimates] = _climbed(_Lists(y, widths, shares, np.array([len(y)])))
    if np.isnan(estimates).any():
        raise UnidentifiedParameterError(["a", "b"])
    return estimates


def likeliest_of_each(counts: Ints, lengths: Ints) -> Floats:
    """A row of a and b, or of NaN, for each of some lists that stand end to end."""
    estimates, edges = np.full((len(lengths), 2), np.nan), edges_of(lengths)
    fitted = np.flatnonzero(lengths > 2)
    blocks = np.flatnonzero(changes(edges[fitted] // _RANKS_AT_A_TIME))
    for block in np.split(fitted, blocks)[1:]:
        sizes = lengths[block]
        block_counts = counts[ranges(edges[block], sizes)]
        shares = block_counts / np.repeat(
            np.add.reduceat(block_counts, edges_of(sizes)[:-1]), sizes
        )
        y = ranges(np.zeros_like(sizes), sizes).astype(float)
        estimates[block] = _climbed(_Lists(y, np.ones(len(y)), shares, sizes))
    return estimates


def _climbed(lists: _Lists) -> Floats:
    estimates = np.full((len(lists.lengths), 2), np.nan)
    going, reached = np.arange(len(estimates)), np.full(len(estimates), -np.inf)
    points, steps = np.tile([0, np.log(2)], (len(estimates), 1)), np.zeros_like(estimates)
    for _ in range(_MOST_STEPS):
        likelihoods, onward, effects = _surveyed(lists, points + steps)
        better = likelihoods >= reached - _ROUNDING
        points[better] += steps[better]
        reached[better] = likelihoods[better]
        steps = np.where(better[:, None], onward, steps / 2)
        adrift = better & ~(effects >= LEAST_EFFECT) | (np.abs(points).max(axis=1) > WALL)
        arrived = better & ~adrift & (np.abs(steps).max(axis=1) < _TOLERANCE)
        estimates[going[arrived]] = np.exp((points + steps)[arrived]) - [0, 1]
        if not (kept := ~(adrift | arrived)).all():
            going, reached, points, steps = going[kept], reached[kept], points[kept], steps[kept]
            lists = lists.only(kept)
        if not len(going):
            break
    return estimates


def _surveyed(lists: _Lists, points: Floats) -> tuple[Floats, Floats, Floats]:
    """For each list: the mean log-likelihood, the next step, and the least effect of any step."""
    firsts = edges_of(lists.lengths)[:-1]

    def total(values: Floats) -> Floats:
        return np.add.reduceat(values, firsts)

    a, base = (np.repeat(parameter, lists.lengths) for parameter in np.exp(points).T)
    # A term's logarithm is its own derivative by ln a, and `lift` is that by ln(1 + b).
    log_terms, far = -a * np.log1p(lists.y / base), lists.y / (lists.y + base)
    lift, terms = a * far, lists.widths * np.exp(log_terms)
    sums = total(terms)
    chances = terms / np.repeat(sums, lists.lengths)
    excess = lists.shares - chances
    by_a, by_b = total(excess * log_terms), total(excess * lift)
    mean_a, mean_b = total(chances * log_terms), total(chances * lift)
    information = _symmetric(
        total(chances * log_terms * log_terms) - mean_a * mean_a,
        total(chances * log_terms * lift) - mean_a * mean_b,
        total(chances * lift * lift) - mean_b * mean_b,
    )
    curvature = information - _symmetric(by_a, by_b, total(excess * lift * far) - by_b)
    sizes, directions = np.linalg.eigh(curvature)
    # Where the likelihood curves upwards, the step still goes uphill.
    along = np.einsum("nij,in->nj", directions, [by_a, by_b]) / np.maximum(np.abs(sizes), 1e-15)
    steps = np.einsum("nij,nj->ni", directions, along.clip(-1, 1))
    effects = np.sqrt(np.linalg.eigvalsh(information)[:, 0].clip(0))
    return by_a + mean_a - np.log(sums), steps, effects


def _symmetric(first: Floats, between: Floats, second: Floats) -> Floats:
    return np.array([[first, between], [between, second]]).transpose(2, 0, 1)
