"""Counting each distinct sentence once, since text from the web repeats itself."""

from functools import cached_property

import numpy as np

from ordcorpus.errors import counted
from ordcorpus.index.regions import Regions
from ordcorpus.model.arrays import NO_INTS, Ints, edges_of, gather, ranges
from ordcorpus.search.fields import documents_at
from ordcorpus.search.matches import Matches
from ordcorpus.search.selection import Scope, Selection
from ordcorpus.search.stretches import Stretches, TokenRanges
from ordcorpus.stats.tally import tally


class DistinctSentences(Selection):
    """A selection without the sentences that repeat an earlier one, word for word."""

    def __init__(self, whole: Selection) -> None:
        super().__init__(whole.location, whole.index, whole.filters, whole.resources)
        self._whole = whole

    @property
    def takes_whole_documents(self) -> bool:
        return False

    @cached_property
    def scopes(self) -> list[Scope]:
        def partial(scope: Scope) -> tuple[Ints, Ints]:
            starts = scope.sentences.starts
            places = documents_at(self.index, scope.segment, starts) << 32 | starts
            own = tally([_fingerprints(scope)], examples=places)
            return own.keys[0], own.examples

        shares = [(NO_INTS, NO_INTS), *self._whole.map(partial)]
        fingerprints, places = map(np.concatenate, zip(*shares, strict=True))
        firsts = np.sort(tally([fingerprints], examples=places).examples)
        scopes = []
        for scope, (_, own) in zip(self._whole.scopes, shares[1:], strict=True):
            starts = np.sort(np.intersect1d(own, firsts, assume_unique=True) & 0xFFFFFFFF)
            regions = Regions.covering(starts, scope.sentences.ends_at(starts))
            scopes.append(Scope(scope.segment, regions))
        return scopes

    def own(self, hits: Matches) -> tuple[Matches, str]:
        """Those of the whole selection's hits that start in a sentence of this one, and a note."""
        whole = dict(zip(self.scopes, hits.selection.scopes, strict=True))

        def find(scope: Scope) -> Stretches:
            starts, ends = hits.spans(whole[scope])
            kept = scope.sentences.hold(starts, starts + 1)
            # A hit of several sentences may run on into a repeated one.
            ends = np.minimum(ends[kept], scope.turns.ends_at(starts[kept]))
            return TokenRanges(scope.segment, starts=starts[kept], ends=ends)

        kept = hits.changed(find, selection=self, is_plain=True)
        note = f"Left out: {counted(hits.total - kept.total, 'hit')} in repeated sentences."
        return kept, note


def _fingerprints(scope: Scope) -> Ints:
    """For each sentence, the sum of its words' ids, each times a random number for its place.

    Two different sentences get the same 64 bits about once in 10**19 pairs.
    """
    sentences, segment = scope.sentences, scope.segment
    words = gather(segment.ids("word"), segment.entries_in(sentences))
    factors = np.random.PCG64(0).random_raw(sentences.lengths.max(initial=0)).view(np.int64)
    terms = factors.take(ranges(np.zeros(len(sentences), np.int64), sentences.lengths))
    terms *= words
    return np.diff(edges_of(terms)[edges_of(sentences.lengths)])
