"""Confidence intervals for rates whose hits come in clusters, such as documents."""

from typing import NamedTuple

import numpy as np

from ordcorpus.util.arrays import Floats, Ints

# A lower limit of 1e-23 would only puzzle.
_DECIMALS = 15


class SamplingUnits(NamedTuple):
    """Every cluster of every group, with or without hits."""

    groups: Ints
    sizes: Ints


class UnitCounts(NamedTuple):
    """The clusters in which a rate has hits: the rate's row, the cluster's size, and the hits."""

    rows: Ints
    sizes: Ints
    hits: Ints


def rate_intervals(
    groups: Ints, hits: Ints, clusters: SamplingUnits, cells: UnitCounts, confidence: float
) -> tuple[Floats, Floats]:
    """The limits of hits / size for each row, which names a group and has some hits.

    This is the exact Poisson interval, with hits and size both divided by the design effect: how
    many times the variance between clusters exceeds Poisson's. The variance is the jackknife's,
    which leaves out one cluster at a time. Student's t widens the interval where a few clusters
    hold most of the group. With one cluster, nothing tells how they vary, and the limits are NaN.

    Korn, E. L. and Graubard, B. I. (1998). Confidence intervals for proportions with small
    expected number of positive counts estimated from survey data. Survey Methodology 24, 193-201.
    """
    from scipy.special import gammaincinv, ndtri, stdtrit

    tail, length = (1 - confidence) / 2, groups.max(initial=0) + 1
    sizes = clusters.sizes.astype(np.float64)

    def in_groups(terms: np.ndarray) -> Floats:
        return np.bincount(clusters.groups, terms, length).astype(np.float64)

    with np.errstate(divide="ignore", invalid="ignore"):
        totals, number = in_groups(sizes), in_groups(sizes > 0)[groups]
        total = totals[groups]
        rate = hits / total
        # Take every cluster for empty at first, and then put right those that are not.
        squares = rate**2 * in_groups((sizes / (totals[clusters.groups] - sizes)) ** 2)[groups]
        expected, rest = rate[cells.rows] * cells.sizes, total[cells.rows] - cells.sizes
        corrections = ((cells.hits - expected) ** 2 - expected**2) / rest**2
        variance = (squares + np.bincount(cells.rows, corrections, len(hits))) * (1 - 1 / number)
        freedom = np.maximum(totals**2 / in_groups(sizes**2) - 1, 1)
        widening = (stdtrit(freedom, tail) / ndtri(tail))[groups] ** 2
        # Without hits no clustering shows, but few clusters are still weak evidence.
        effect = np.maximum(np.where(hits > 0, variance * total**2 / hits, 1) * widening, 1)
        low = np.where(hits > 0, gammaincinv(hits / effect, tail), 0)
        high = gammaincinv(hits / effect + 1, 1 - tail)
        scale = np.where(number > 1, effect / total, np.nan)
    return (low * scale).round(_DECIMALS), high * scale
