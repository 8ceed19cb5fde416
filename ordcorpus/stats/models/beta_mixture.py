"""One beta density, or a mixture of two, fitted to counts by size (Turenne 2010).

x = size / the largest size
y = (count − least + 0.001) / (greatest − least + 0.002)
y = A·[p·Beta(x; a1, b1) + (1 − p)·Beta(x; a2, b2)]
"""

from typing import NamedTuple

import numpy as np

from ordcorpus.util.arrays import Floats

MODELS = {"beta": 1, "beta-mixture": 2}
"""Their numbers of components."""
PARAMETERS = {1: ("A", "a", "b"), 2: ("A", "p", "a1", "b1", "a2", "b2")}

_MARGIN = 0.001
# With b up to 1, the density does not fall to zero at the largest size, but leaps or has no value.
_LEAST_A, _LEAST_B, _MOST_SHAPE = 0.01, 1.000001, 2000
_STARTING_PEAKS = (0.1, 0.25, 0.45, 0.7)


class BetaFit(NamedTuple):
    parameters: dict[str, float]
    R2: float
    expected: Floats
    """The fitted curve, as counts again."""


def rescaled(counts: Floats) -> Floats:
    return (counts - counts.min() + _MARGIN) / (np.ptp(counts) + 2 * _MARGIN)


def as_counts(y: Floats, counts: Floats) -> Floats:
    """Undo `rescaled`."""
    return y * (np.ptp(counts) + 2 * _MARGIN) + counts.min() - _MARGIN


def beta_curve(x: Floats, scale: float, *shapes: float) -> Floats:
    """The shapes are a and b, or p, a1, b1, a2 and b2.

    >>> beta_curve(np.array([0.5]), 2, 2, 2).round(6).tolist()
    [3.0]
    """
    from scipy.special import betaln, xlog1py, xlogy

    if len(shapes) > 2:
        p, first, second = shapes[0], shapes[1:3], shapes[3:]
        return beta_curve(x, scale * p, *first) + beta_curve(x, scale * (1 - p), *second)
    a, b = shapes
    return scale * np.exp(xlogy(a - 1, x) + xlog1py(b - 1, -x) - betaln(a, b))


def explained(y: Floats, fitted: Floats) -> float:
    return float(1 - ((y - fitted) ** 2).sum() / ((y - y.mean()) ** 2).sum())


def fit_beta(sizes: Floats, counts: Floats, components: int) -> BetaFit:
    """Least squares from several starts. Sizes must be above 0, and the counts must differ."""
    from scipy.optimize import least_squares

    x, y = sizes / sizes.max(), rescaled(counts)
    area = y.mean()
    wide, narrow = ([(1 + n * at, 1 + n * (1 - at)) for at in _STARTING_PEAKS] for n in (6, 30))
    low, high = [_LEAST_A, _LEAST_B], [_MOST_SHAPE] * 2
    if components == 1:
        starts, bounds = [[area, *shape] for shape in wide + narrow], ([0, *low], [np.inf, *high])
    else:
        starts = [[area, 0.5, *one, *other] for one in narrow for other in wide[1:]]
        # From the best single density, the mixture cannot end up worse than that.
        scale, *single = fit_beta(sizes, counts, 1).parameters.values()
        starts.append([scale, 0.999, *single, *wide[2]])
        bounds = [0, 0, *low, *low], [np.inf, 1, *high, *high]
    fits = (
        least_squares(
            lambda parameters: beta_curve(x, *parameters) - y,
            start,
            bounds=bounds,
            x_scale="jac",
            max_nfev=100,
        )
        for start in starts
    )
    best = min(fits, key=lambda fit: fit.cost).x.tolist()
    if components == 2 and best[2] / best[3] > best[4] / best[5]:
        best = [best[0], 1 - best[1], *best[4:], *best[2:4]]
    fitted = beta_curve(x, *best)
    parameters = dict(zip(PARAMETERS[components], best, strict=True))
    return BetaFit(parameters, explained(y, fitted), as_counts(fitted, counts))
