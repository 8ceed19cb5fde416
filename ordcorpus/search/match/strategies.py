"""Which of a pattern's matches are hits, given the candidates of a strategy in order of start."""

import numpy as np

from ordcorpus.search.cql.ast import Strategy
from ordcorpus.util.arrays import Ints, changes


def kept_rows(strategy: Strategy, starts: Ints, ends: Ints) -> Ints | slice:
    """Candidates are the shortest match from each start, except for `longest` and `all`."""
    if strategy in ("traditional", "all"):
        return slice(None)
    if (ends[1:] > ends[:-1]).all() and (strategy != "longest" or changes(starts).all()):
        return slice(None)
    if strategy == "standard":
        order = np.argsort(ends, kind="stable")
        return np.sort(order[changes(ends[order])])
    if strategy == "shortest":
        later = np.minimum.accumulate(ends[::-1])[::-1]
        return np.flatnonzero(np.append(ends[:-1] < later[1:], True))
    rows = np.flatnonzero(changes(starts[::-1])[::-1])
    earlier = np.maximum.accumulate(ends[rows])
    return rows[changes(earlier)]
