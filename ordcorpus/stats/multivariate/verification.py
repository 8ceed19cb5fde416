"""Whether a text lies as near to an author's works as they lie to each other.

After Leal & Maspero (2010).
"""

import zlib
from collections.abc import Iterable
from functools import partial
from typing import Literal

import numpy as np

from ordcorpus.util.arrays import Floats, Ints
from ordcorpus.util.parallel import Mapper

Verdict = Literal["accepted", "doubtful", "rejected"]
ACCEPTED_FROM, REJECTED_UP_TO = 0.85, 0.75
FEWEST_CONTROLS, _MOST_ALIKE = 3, 0.1
PIECE = 450
"""Bytes. A compressor would learn a longer piece from the piece itself."""


def ngram_distances(texts: Ints, ngrams: Ints, counts: Ints, size: int, to: int) -> Floats:
    """Distances from each of `size` texts to one of them, from the counts of their n-grams.

        D = Σ ((φ_a − φ_b) / (φ_a + φ_b))² / (|S_a| + |S_b|)

    The sum runs over the n-grams in either set S, and φ is a relative frequency.

    >>> ngram_distances(np.array([0, 1]), np.array([0, 1]), np.array([5, 5]), 2, to=0).tolist()
    [0.0, 1.0]
    """
    shares = counts / np.bincount(texts, counts, size)[texts]
    theirs = np.zeros(ngrams.max() + 1)
    theirs[ngrams[texts == to]] = shares[texts == to]
    theirs = theirs[ngrams]
    types = np.bincount(texts, minlength=size)
    lacking = types[to] - np.bincount(texts, theirs > 0, size)
    sums = np.bincount(texts, ((shares - theirs) / (shares + theirs)) ** 2, size)
    return (sums + lacking) / (types + types[to])


class Compressor:
    """zlib, at its default level, after it has read a text."""

    def __init__(self, text: bytes) -> None:
        self._state = zlib.compressobj()
        self._state.compress(text)
        self._pending = len(self._state.copy().flush())

    def cost(self, other: bytes) -> float:
        """δ: the mean of (z(text + piece) − z(text)) / |piece| over the whole pieces of `other`."""
        starts = range(0, len(other) - PIECE + 1, PIECE)
        added = 0
        for start in starts:
            state = self._state.copy()
            added += (
                len(state.compress(other[start : start + PIECE]) + state.flush()) - self._pending
            )
        return added / (PIECE * len(starts))


def entropic_distances(texts: list[bytes], known: Ints, mapper: Mapper = map) -> Floats:
    """Distances from each text (row) to each known one. With a and a′ the halves of a text,

        Δ = (δ(a, b) − δ(b′, b)) / δ(b′, b) + (δ(b, a) − δ(a′, a)) / δ(a′, a)

    It can be negative. Each text needs at least two pieces.
    """
    firsts = [text[: len(text) // 2] for text in texts]
    seconds = (text[len(text) // 2 :] for text in texts)
    usual = np.array([Compressor(b).cost(a) for a, b in zip(firsts, seconds, strict=True)])
    others = np.setdiff1d(np.arange(len(texts)), known)

    def costs(row: int, of: Iterable[int]) -> list[float]:
        compressor = Compressor(firsts[row])
        return [compressor.cost(firsts[other]) for other in of]

    after_known = np.array(list(mapper(partial(costs, of=range(len(texts))), known))).T
    before_known = np.empty_like(after_known)
    before_known[known] = after_known[known].T
    for row, row_costs in zip(others, mapper(partial(costs, of=known), others), strict=True):
        before_known[row] = row_costs
    return after_known / usual[:, None] + before_known / usual[known] - 2


def vote(distances: Floats, among_known: Floats) -> tuple[float, float]:
    """The share of the known works that lie within the limit of a text, and that limit.

    It is the mean plus the sample standard deviation of the distances between the known works.

    >>> vote(np.array([1, 3, 3.5]), np.array([[0, 1, 2], [1, 0, 3], [2, 3, 0]]))
    (0.6666666666666666, 3.0)
    """
    pairs = among_known[np.triu_indices(len(among_known), 1)]
    limit = float(pairs.mean() + pairs.std(ddof=1))
    return float(np.mean(distances <= limit)), limit


def lies_below(means: Floats, controls: Floats) -> bool:
    """Whether, by each distance, at most a tenth of three or more controls lie as low as a text.

    A text of the controls' kind then passes about one time in ten, however weak the distances are.

    >>> controls = np.array([[2, 5], [3, 6], [4, 7]])
    >>> lies_below(np.array([1, 4]), controls), lies_below(np.array([1, 5]), controls)
    (True, False)
    """
    if len(controls) < FEWEST_CONTROLS:
        return False
    return bool(((controls <= means).mean(axis=0) <= _MOST_ALIKE).all())


def verdict(index: float) -> Verdict:
    if index >= ACCEPTED_FROM:
        return "accepted"
    return "rejected" if index <= REJECTED_UP_TO else "doubtful"
