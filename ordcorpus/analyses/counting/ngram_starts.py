"""Where n-grams start."""

from ordcorpus.analyses.counting.items import NOT_COUNTED
from ordcorpus.util.arrays import Ints, Mask


def ngram_starts(codes: Ints, edges: Ints, length: int) -> Mask:
    """Where so many counted tokens in a row start, with no edge among them.

    The mask ends at the last place from which `length` tokens remain.

    >>> import numpy as np
    >>> ngram_starts(np.array([5, 6, 7, 0, 8, 9]), np.array([0, 2, 6]), 2).tolist()
    [True, False, False, False, True]
    """
    size = max(len(codes) - length + 1, 0)
    continues = codes != NOT_COUNTED
    starts = continues[:size].copy()
    continues[edges[edges < len(codes)]] = False
    for offset in range(1, length):
        starts &= continues[offset : offset + size]
    return starts
