"""Attribution by the chances with which one symbol follows another."""

import numpy as np

from ordcorpus.util.arrays import Floats, Ints


def surprisals(pairs: Floats, firsts: Ints, symbols: int, smoothing: float = 0.5) -> Floats:
    """For each author, a row of `pairs`, what each pair of symbols costs, in nats.

        cost_ij = −ln((Q_ij + s) / (Σ_k Q_ik + s · symbols))

    `firsts` has each column's first symbol. A text goes to the author under whom its pairs cost
    least on average. With s = 0, as in the original, a pair that an author never used costs
    nothing, which favours authors with little text.

    After Khmelev (2000) and Khmelev & Tweedie (2001).

    >>> costs = surprisals(np.array([[3.0, 1.0]]), np.array([0, 0]), 2, smoothing=0)
    >>> np.exp(-costs).round(6).tolist()
    [[0.75, 0.25]]
    """
    totals = (
        np.array([np.bincount(firsts, author)[firsts] for author in pairs]) + smoothing * symbols
    )
    counts = pairs + smoothing
    return np.log(np.divide(totals, counts, out=np.ones_like(counts), where=counts > 0))
