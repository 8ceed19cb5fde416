"""How strongly a word is tied to a node or a corpus. `docs/statistics.md` gives the sources."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ordcorpus.util.arrays import Floats, Mask

Measure = Literal[
    "log_dice",
    "mi",
    "mi3",
    "t",
    "z",
    "log_likelihood",
    "dice",
    "delta_p",
    "delta_p_reverse",
    "log_ratio",
    "log_ratio_walter",
    "frequency",
]
"""The measures that need nothing but an item's own table."""
CollocateMeasure = Literal[Measure, "lrc"]
KeynessMeasure = Literal[
    "log_likelihood",
    "log_likelihood_two_term",
    "log_ratio",
    "log_ratio_walter",
    "lrc",
    "simple_maths",
]

ALPHA = 0.05


@dataclass(frozen=True)
class Contingency:
    """Two-by-two tables, one for each collocate, given by a cell and the margins.

    |           | collocate | other | total |
    | in window | o11       | o12   | r1    |
    | outside   | o21       | o22   | r2    |
    | total     | c1        | c2    | n     |

    For keywords, the first row is the target corpus and the second the reference.
    logDice compares with the plain frequencies of node and collocate, which are not margins.
    """

    o11: Floats
    r1: Floats
    c1: Floats
    n: Floats
    f_node: Floats
    f_collocate: Floats

    @classmethod
    def of(
        cls,
        o11: ArrayLike,
        r1: ArrayLike,
        c1: ArrayLike,
        n: ArrayLike,
        f_node: ArrayLike | None = None,
        f_collocate: ArrayLike | None = None,
    ) -> "Contingency":
        plain = (r1 if f_node is None else f_node, c1 if f_collocate is None else f_collocate)
        return cls(*(np.asarray(counts, np.float64) for counts in (o11, r1, c1, n, *plain)))

    @property
    def expected(self) -> Floats:
        return self.r1 * self.c1 / self.n

    @property
    def o12(self) -> Floats:
        return self.r1 - self.o11

    @property
    def o21(self) -> Floats:
        return self.c1 - self.o11

    @property
    def o22(self) -> Floats:
        return self.r2 - self.o21

    @property
    def has_negative_cell(self) -> Mask:
        """Counting a token once for each window that holds it can push O11 past a margin."""
        return (self.o12 < 0) | (self.o21 < 0) | (self.o22 < 0)

    @property
    def c2(self) -> Floats:
        return self.n - self.c1

    @property
    def r2(self) -> Floats:
        return self.n - self.r1


def log_dice(table: Contingency) -> Floats:
    """14 + log2(2·O / (f(node) + f(collocate))), which does not depend on corpus size.

    >>> log_dice(Contingency.of([10], r1=30, c1=[50], n=1000)).tolist()
    [12.0]
    """
    return 14 + np.log2(2 * table.o11 / (table.f_node + table.f_collocate))


def mi(table: Contingency) -> Floats:
    """Pointwise mutual information, log2(O / E)."""
    return np.log2(table.o11 / table.expected)


def mi3(table: Contingency) -> Floats:
    """log2(O³ / E), which favours rare pairs less than MI does."""
    return np.log2(table.o11**3 / table.expected)


def t_score(table: Contingency) -> Floats:
    """(O − E) / √O."""
    return (table.o11 - table.expected) / np.sqrt(table.o11)


def z_score(table: Contingency) -> Floats:
    """(O − E) / √E."""
    return (table.o11 - table.expected) / np.sqrt(table.expected)


def log_likelihood(table: Contingency) -> Floats:
    """G² = 2·Σ O·ln(O / E) over all four cells, with 0·ln 0 = 0; negative where O < E."""
    g11, g21 = _first_column(table)
    t, excess = table, table.o11 - table.expected
    g12 = _g_term(t.o12, -excess, t.r1 * t.c2 / t.n)
    g22 = _g_term(t.o22, excess, t.r2 * t.c2 / t.n)
    # Added in this order, a table and its mirror image tie to the last digit.
    return _signed(g11 + g22 + (g12 + g21), t)


def log_likelihood_two_term(table: Contingency) -> Floats:
    """G² over O11 and O21 alone, as Rayson and Garside have it; negative where O < E."""
    return _signed(np.add(*_first_column(table)), table)


def _g_term(observed: Floats, excess: Floats, expected: Floats) -> Floats:
    """Among billions of tokens O / E is all but 1, and only O − E still has the digits."""
    return np.where(observed > 0, 2 * observed * np.log1p(excess / expected), 0)


def _first_column(t: Contingency) -> tuple[Floats, Floats]:
    excess = t.o11 - t.expected
    return _g_term(t.o11, excess, t.expected), _g_term(t.o21, -excess, t.r2 * t.c1 / t.n)


def _signed(values: Floats, table: Contingency) -> Floats:
    return np.where(table.o11 < table.expected, -1, 1) * np.abs(values)


def dice(table: Contingency) -> Floats:
    """2·O / (R1 + C1)."""
    return 2 * table.o11 / (table.r1 + table.c1)


def delta_p(table: Contingency) -> Floats:
    """ΔP(collocate | node) = O11/R1 − O21/R2."""
    return table.o11 / table.r1 - table.o21 / table.r2


def delta_p_reverse(table: Contingency) -> Floats:
    """ΔP(node | collocate) = O11/C1 − O12/C2, also called Liddell."""
    return table.o11 / table.c1 - table.o12 / table.c2


def log_ratio(table: Contingency) -> Floats:
    """log2((O11/R1) / (O21/R2)), with a zero count taken as 0.5, as Hardie does."""
    inside, outside = (np.where(count > 0, count, 0.5) for count in (table.o11, table.o21))
    return np.log2((inside / table.r1) / (outside / table.r2))


def log_ratio_walter(table: Contingency) -> Floats:
    """The log ratio with 0.5 added to O11, R1, O21 and R2, as Walter does."""
    ratio = ((table.o11 + 0.5) / (table.r1 + 0.5)) / ((table.o21 + 0.5) / (table.r2 + 0.5))
    return np.where(table.r1 * table.r2 > 0, np.log2(ratio), np.nan)


def conservative_log_ratio(table: Contingency, alpha: float, comparisons: int) -> Floats:
    """LRC: the log ratio nearest to 0 in its confidence interval, and 0 if that holds 0.

    The interval is two-sided, at the level `alpha` divided by the number of `comparisons`.
    """
    from scipy.special import betaincinv

    t = table
    sign = np.where(t.o11 * t.r2 >= t.o21 * t.r1, 1, -1)
    # An upper bound is the lower bound with the rows swapped, which spares rounding 1 − alpha.
    pairs = np.where(sign > 0, t.o11 + 1j * t.o21, t.o21 + 1j * t.o11)
    # The quantile is costly, and most words share their pair of counts with many others.
    distinct, numbers = np.unique(pairs, return_inverse=True)
    share = betaincinv(distinct.real, distinct.imag + 1, alpha / 2 / max(comparisons, 1))[numbers]
    bound = np.log2(share / (1 - share)) + sign * np.log2(t.r2 / t.r1)
    return np.where(t.r1 * t.r2 > 0, np.where(bound > 0, sign * bound, 0), np.nan)


def simple_maths(table: Contingency, smoothing: float) -> Floats:
    """The ratio of the two frequencies per million, with `smoothing` added to each."""
    return (1e6 * table.o11 / table.r1 + smoothing) / (1e6 * table.o21 / table.r2 + smoothing)


_OF_OBSERVED_AND_MARGINS: dict[str, Callable[[Contingency], Floats]] = {
    "log_dice": log_dice,
    "mi": mi,
    "mi3": mi3,
    "t": t_score,
    "z": z_score,
    "dice": dice,
    "frequency": lambda table: table.o11,
}


def score(
    measure: CollocateMeasure | KeynessMeasure,
    table: Contingency,
    *,
    alpha: float = ALPHA,
    comparisons: int = 1,
    smoothing: float = 1,
) -> Floats:
    """Apply a measure. Where it is undefined, as when nothing lies outside the windows: NaN.

    A table with a negative cell holds no proportions, so measures of proportions are undefined.
    """
    of_proportions: dict[str, Callable[[Contingency], Floats]] = {
        "log_likelihood": log_likelihood,
        "log_likelihood_two_term": log_likelihood_two_term,
        "delta_p": delta_p,
        "delta_p_reverse": delta_p_reverse,
        "log_ratio": log_ratio,
        "log_ratio_walter": log_ratio_walter,
        "lrc": lambda table: conservative_log_ratio(table, alpha, comparisons),
        "simple_maths": lambda table: simple_maths(table, smoothing),
    }
    with np.errstate(divide="ignore", invalid="ignore"):
        if measure in of_proportions:
            scores = np.where(table.has_negative_cell, np.nan, of_proportions[measure](table))
        else:
            scores = _OF_OBSERVED_AND_MARGINS[measure](table)
    return np.where(np.isfinite(scores), scores, np.nan)
