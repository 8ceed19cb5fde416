"""Frequency spectra of many texts at once, and the power laws that describe them.

A measure is an array with a value for each text, NaN where the text is too short for it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ordcorpus.util.arrays import Floats, Ints, changes, edges_of, ranges
from ordcorpus.util.tally import tally

LEAST_TAIL = 50
"""The fewest types that a power law is fitted to."""
_LEAST_POINTS = 3
_STEEPEST = 12
_GOLDEN = (5**0.5 - 1) / 2
_CELLS = 1 << 22


@dataclass(frozen=True)
class Spectra:
    """In text `texts[i]`, `Vm[i]` types occur `m[i]` times. Rows are in order of text and m."""

    size: int
    texts: Ints
    m: Ints
    Vm: np.ndarray

    @classmethod
    def of_frequencies(cls, size: int, texts: Ints, frequencies: Ints) -> "Spectra":
        counted = tally([texts.astype(np.int64), frequencies.astype(np.int64)])
        return cls(size, counted.keys[0], counted.keys[1], counted.counts.astype(np.int64))

    @classmethod
    def of_tokens(cls, tokens: Ints, lengths: Ints) -> "Spectra":
        """The texts stand one after another in `tokens`."""
        counted = tally([np.repeat(np.arange(len(lengths), dtype=np.int32), lengths), tokens])
        return cls.of_frequencies(len(lengths), counted.keys[0], counted.counts)

    @classmethod
    def single(cls, m: ArrayLike, Vm: ArrayLike) -> "Spectra":
        m, Vm = np.asarray(m), np.asarray(Vm)
        return cls(1, np.zeros(len(m), np.int64), m, Vm)

    @cached_property
    def edges(self) -> Ints:
        return edges_of(np.bincount(self.texts, minlength=self.size))

    def __getitem__(self, text: int) -> tuple[Ints, np.ndarray]:
        rows = slice(self.edges[text], self.edges[text + 1])
        return self.m[rows], self.Vm[rows]

    def total(self, values: np.ndarray) -> np.ndarray:
        sums = np.bincount(self.texts, values, self.size)
        return sums.astype(np.int64) if values.dtype.kind in "iub" else sums

    def from_here(self, values: np.ndarray) -> Floats:
        """For each row, the sum over it and its text's later rows."""
        # A running sum through all the texts would lose the digits of the small ones.
        sums, reach = values.astype(float), 1
        while (together := self.texts[reach:] == self.texts[:-reach]).any():
            sums[:-reach] += np.where(together, sums[reach:], 0)
            reach *= 2
        return sums

    @property
    def tokens(self) -> np.ndarray:
        return self.total(self.m * self.Vm)

    @property
    def types(self) -> np.ndarray:
        return self.total(self.Vm)

    @property
    def hapaxes(self) -> np.ndarray:
        return self.total(self.Vm * (self.m == 1))

    @cached_property
    def ranks(self) -> Floats:
        """The last rank of each frequency: how many types are at least so frequent."""
        return self.from_here(self.Vm)


def _moments(spectra: Spectra) -> list[Floats]:
    x, y = np.log(spectra.ranks), np.log(spectra.m)
    return [np.ones(len(x)), x, y, x * x, x * y, y * y]


def _line(sums: list[Floats]) -> tuple[Floats, Floats, Floats]:
    """From sums of `_moments`: the negated slope, R², and the sum of squared residuals."""
    n, x, y, xx, xy, yy = sums
    n = np.where(n < _LEAST_POINTS, np.nan, n)
    xx, xy, yy = xx - x * x / n, xy - x * y / n, yy - y * y / n
    return -xy / xx, xy * xy / (xx * yy), yy - xy * xy / xx


def zipf_slope(spectra: Spectra) -> tuple[Floats, Floats]:
    """Regress ln f on ln rank, with a point for each distinct f: the negated slope, and R².

    Baayen, R. H. (2008). Analyzing Linguistic Data. Cambridge University Press.

    >>> zipf_slope(Spectra.single([1, 2, 4], [2, 1, 1]))[0].round(6).tolist()
    [1.0]
    """
    return _line([spectra.total(values) for values in _moments(spectra)])[:2]


def zipf_regimes(spectra: Spectra) -> tuple[Floats, Floats, Floats]:
    """The two lines that fit the same points best: the slopes of the frequent and the rare types,
    and the last rank of the frequent ones.
    """
    moments = _moments(spectra)
    frequent = [spectra.from_here(values) for values in moments]
    rare = [
        spectra.total(all_)[spectra.texts] - frequent_sum
        for all_, frequent_sum in zip(moments, frequent, strict=True)
    ]
    (head, _, head_misfit), (tail, _, tail_misfit) = _line(frequent), _line(rare)
    head, tail, rank = _at_least(
        spectra.size, spectra.texts, head_misfit + tail_misfit, head, tail, spectra.ranks
    )
    return head, tail, rank


def _at_least(size: int, texts: Ints, cost: Floats, *columns: np.ndarray) -> Floats:
    """The columns' values in each text's cheapest row."""
    rows = np.lexsort((cost, texts))
    rows = rows[changes(texts[rows]) & ~np.isnan(cost[rows])]
    cheapest = np.full((len(columns), size), np.nan)
    cheapest[:, texts[rows]] = [column[rows] for column in columns]
    return cheapest


def pareto_regression(spectra: Spectra) -> Floats:
    """1 less the slope of ln rank on ln f: Zipf's points with their axes swapped."""
    slope, r2 = zipf_slope(spectra)
    return 1 + r2 / slope


def pareto_continuous(spectra: Spectra) -> Floats:
    """1 + V / Σ ln f, which hapaxes inflate. It is here to reproduce van de Camp (2008)."""
    logs = spectra.total(spectra.Vm * np.log(spectra.m))
    return 1 + spectra.types / np.where(logs > 0, logs, np.nan)


class PowerLaws(NamedTuple):
    alpha: Floats
    xmin: Floats
    tail: Floats
    """The number of types from `xmin` up."""
    ks: Floats


def pareto_discrete(spectra: Spectra, xmin: int | None = None) -> PowerLaws:
    """The likeliest exponent of the frequencies from `xmin` up, or from the best-fitting xmin.

    Clauset, A., Shalizi, C. R. & Newman, M. E. J. (2009). Power-law distributions in empirical
    data. SIAM Review 51, 661-703.
    """
    from scipy.special import zeta

    above = spectra.edges[spectra.texts + 1] - np.arange(len(spectra.m))
    may_start = spectra.ranks >= LEAST_TAIL if xmin is None else spectra.m == xmin
    rows = np.flatnonzero(may_start & (above > 1))
    starts, tails = spectra.m[rows], spectra.ranks[rows]
    mean_logs = spectra.from_here(spectra.Vm * np.log(spectra.m))[rows] / tails
    low, high = np.ones(len(rows)), np.full(len(rows), float(_STEEPEST))
    for _ in range(34):
        inner = np.array([high - _GOLDEN * (high - low), low + _GOLDEN * (high - low)])
        left, right = np.log(zeta(inner, starts)) + inner * mean_logs
        low, high = np.where(left < right, low, inner[0]), np.where(left < right, inner[1], high)
    alpha, ks = (low + high) / 2, np.zeros(len(rows))
    blocks = np.flatnonzero(changes(edges_of(above[rows])[:-1] // _CELLS))
    for block in np.split(np.arange(len(rows)), blocks)[1:]:
        sizes = above[rows[block]]
        fit, at = np.repeat(block, sizes), ranges(rows[block], sizes)
        # The two distributions are furthest apart just before or just after an observed frequency.
        whole = np.repeat(zeta(alpha[block], starts[block]), sizes)
        gap = zeta(alpha[fit], spectra.m[at]) / whole - spectra.ranks[at] / tails[fit]
        step = spectra.m[at] ** -alpha[fit] / whole - spectra.Vm[at] / tails[fit]
        ks[block] = np.maximum.reduceat(np.maximum(abs(gap), abs(gap - step)), edges_of(sizes)[:-1])
    return PowerLaws(*_at_least(spectra.size, spectra.texts[rows], ks, alpha, starts, tails, ks))
