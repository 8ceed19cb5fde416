"""Straight lines, and the test of whether two power laws have the same exponent."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ordcorpus.stats.models.estimation import FitError


class LinearFit(NamedTuple):
    slope: float
    intercept: float
    points: int
    squared_error: float
    squared_x: float
    """Σ(x − mean)²."""

    @property
    def P(self) -> float | None:
        """Two-sided, against a slope of 0."""
        if (df := self.points - 2) < 1:
            return None
        error = math.sqrt(self.squared_error / df / self.squared_x)
        return _two_sided(self.slope / error, df) if error else 0


def line(x: ArrayLike, y: ArrayLike) -> LinearFit:
    """The least-squares line through points with at least two values of x.

    >>> line([0, 1, 2], [1, 3, 5])[:2]
    (2.0, 1.0)
    """
    x, y = np.asarray(x, float), np.asarray(y, float)
    across, up = x - x.mean(), y - y.mean()
    slope = float(across @ up / (across @ across))
    misfit = float(np.sum((up - slope * across) ** 2))
    return LinearFit(
        slope, float(y.mean() - slope * x.mean()), len(x), misfit, float(across @ across)
    )


class SlopeTest(NamedTuple):
    b1: float
    b2: float
    t: float
    df: int
    P: float


def slope_test(x1: ArrayLike, y1: ArrayLike, x2: ArrayLike, y2: ArrayLike) -> SlopeTest:
    """Compare the slopes of ln y on ln x in two samples, with a pooled variance.

    t = (b1 − b2) / √(s²(1/Sxx1 + 1/Sxx2)),  s² = (SSE1 + SSE2) / (n1 + n2 − 4)
    """
    columns = [np.asarray(column, float) for column in (x1, y1, x2, y2)]
    if any(len(np.unique(x)) < 2 for x in columns[::2]) or min(map(np.min, columns)) <= 0:
        raise FitError("the slope test needs two or more points in each sample, all above 0")
    one, other = (line(np.log(columns[at]), np.log(columns[at + 1])) for at in (0, 2))
    df, misfit = one.points + other.points - 4, one.squared_error + other.squared_error
    if df < 1 or misfit < 1e-24:
        raise FitError("the slope test needs points that scatter around their lines")
    error = math.sqrt(misfit / df * (1 / one.squared_x + 1 / other.squared_x))
    t = (one.slope - other.slope) / error
    return SlopeTest(one.slope, other.slope, t, df, _two_sided(t, df))


def _two_sided(t: float, df: int) -> float:
    return float(2 * special.stdtr(df, -abs(t)))
