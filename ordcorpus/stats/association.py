"""How strongly a collocate is tied to a node. `docs/statistics.md` gives the sources."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ordcorpus.model.arrays import Floats

Measure = Literal[
    "log_dice", "mi", "mi3", "t", "z", "log_likelihood", "dice", "delta_p", "log_ratio", "frequency"
]


@dataclass(frozen=True)
class Contingency:
    """Two-by-two tables, one for each collocate, given by a cell and the margins.

    |           | collocate | other | total |
    | in window | o11       | o12   | r1    |
    | outside   | o21       | o22   | r2    |
    | total     | c1        | c2    | n     |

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
    def o21(self) -> Floats:
        return self.c1 - self.o11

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
    t, c2 = table, table.n - table.c1
    cells = (
        (t.o11, t.r1 * t.c1),
        (t.r1 - t.o11, t.r1 * c2),
        (t.o21, t.r2 * t.c1),
        (t.r2 - t.o21, t.r2 * c2),
    )
    total = sum(np.where(o > 0, o * np.log(o * t.n / margins), 0) for o, margins in cells)
    return np.where(t.o11 < t.expected, -2, 2) * np.abs(total)


def dice(table: Contingency) -> Floats:
    """2·O / (R1 + C1)."""
    return 2 * table.o11 / (table.r1 + table.c1)


def delta_p(table: Contingency) -> Floats:
    """ΔP(collocate | node) = O11/R1 − O21/R2."""
    return table.o11 / table.r1 - table.o21 / table.r2


def log_ratio(table: Contingency) -> Floats:
    """log2((O11/R1) / (O21/R2)), with a zero count taken as 0.5, as Hardie does."""
    inside, outside = (np.where(count > 0, count, 0.5) for count in (table.o11, table.o21))
    return np.log2((inside / table.r1) / (outside / table.r2))


_MEASURES: dict[Measure, Callable[[Contingency], Floats]] = {
    "log_dice": log_dice,
    "mi": mi,
    "mi3": mi3,
    "t": t_score,
    "z": z_score,
    "log_likelihood": log_likelihood,
    "dice": dice,
    "delta_p": delta_p,
    "log_ratio": log_ratio,
    "frequency": lambda table: table.o11,
}


def score(measure: Measure, table: Contingency) -> Floats:
    """Apply a measure. Where it is undefined, as when nothing lies outside the windows: NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = _MEASURES[measure](table)
    return np.where(np.isfinite(scores), scores, np.nan)
