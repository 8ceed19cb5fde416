"""Which words of a corpus are in its main language, told by that language's everyday words."""

from collections.abc import Iterator

import numpy as np

from ordcorpus.util.arrays import Floats, Ints, Mask, edges_of, ranges, run_of

EVERYDAY_WORDS = 50

_BLOCK = 200
_BLOCKS_SAMPLED = 1000
_STRETCHES, _SHORTEST_STRETCH, _LONGEST_STRETCH, _PROPOSED = 15, 100, 1000, 20
_SPECIMEN_BLOCKS = 150
_NATIVE, _ALIEN = 0.5, 0.3
"""Parts of the usual share of everyday words."""


class MainLanguage:
    """`words` has a number for each word of the corpus, and `edges` are those of its documents."""

    def __init__(self, words: Ints, edges: Ints) -> None:
        blocks = words[: len(words) // _BLOCK * _BLOCK].reshape(-1, _BLOCK)
        sample = _spread(blocks, _BLOCKS_SAMPLED) if len(blocks) else words[None]
        everyday, self._usual = (
            _everyday_words(sample, _stretches(words, edges)) if len(words) else (words, 1.0)
        )
        self._edges = edges
        self._is_everyday = np.isin(words, everyday)
        shares = self._is_everyday[: blocks.size].reshape(-1, _BLOCK).mean(1)
        self._is_native = shares >= _NATIVE * self._usual
        surest = _spread(np.flatnonzero(shares >= 0.8 * self._usual), _SPECIMEN_BLOCKS)
        self.specimen = ranges(surest * _BLOCK, np.full(len(surest), _BLOCK))
        """The places of some words that are surely in the main language."""

    def stands_out(self, part: slice, foreign: slice) -> bool:
        """Whether a part of a foreign passage has too many everyday words to belong to it."""
        inside, whole = self._is_everyday[part], self._is_everyday[foreign]
        return bool(inside.sum() >= max(_ALIEN * self._usual, 2 * whole.mean()) * len(inside))

    def native_share(self, starts: Ints, ends: Ints) -> float:
        """The share in the main language of the blocks that some runs of words lie in."""
        blocks = (ranges(starts, ends - starts) // _BLOCK).clip(0, len(self._is_native) - 1)
        return float(self._is_native[blocks].mean()) if len(blocks) and len(self._is_native) else 1

    def wholly_foreign(self) -> Mask:
        """Which documents nearly lack the everyday words, and have hardly a block with them."""
        edges = self._edges
        native = np.diff(edges_of(self._is_native)[edges // _BLOCK])
        everyday, lengths = np.diff(edges_of(self._is_everyday)[edges]), np.diff(edges)
        return (everyday < _ALIEN * self._usual * lengths) & (native * _BLOCK < 0.1 * lengths)


def _spread(rows: Ints, most: int) -> Ints:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(np.int64)]


def _commonest(words: Ints, count: int) -> Ints:
    types, frequencies = np.unique(words, return_counts=True)
    return types[np.argsort(-frequencies, kind="stable")[:count]]


def _stretches(words: Ints, edges: Ints) -> Iterator[Ints]:
    """Samples from all over the corpus, each from one document and so likely in one language."""
    places = np.arange(_STRETCHES) * len(words) // _STRETCHES
    for place, document in zip(places, run_of(edges, places), strict=True):
        start = max(edges[document], place - _LONGEST_STRETCH // 2)
        size = np.clip(edges[document + 1] - start, _SHORTEST_STRETCH, _LONGEST_STRETCH)
        yield words[start : start + size]


def _everyday_words(blocks: Ints, stretches: Iterator[Ints]) -> tuple[Ints, float]:
    """The main language's everyday words, and their usual share of a block.

    The corpus's commonest words would not do: English supplies them even where it is outnumbered by
    Russian. So short stretches propose theirs, and those win that the median block has most of.
    """

    def shares_of(words: Ints) -> Floats:
        return np.isin(blocks, words).mean(1)

    proposed = (_commonest(stretch, _PROPOSED) for stretch in stretches)
    shares = max(map(shares_of, proposed), key=lambda share: (np.median(share), share.mean()))
    typical = shares >= max(np.median(shares), np.quantile(shares, 0.9) / 2)
    everyday = _commonest(blocks[typical], EVERYDAY_WORDS)
    shares = shares_of(everyday)
    return everyday, float(np.median(shares[shares >= _NATIVE * np.median(shares[typical])]))
