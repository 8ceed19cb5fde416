"""Hits in the order of their documents' names, in which the history of imports plays no part."""

import numpy as np

from ordcorpus.search.fields import document_rows
from ordcorpus.search.match.nfa import Spans
from ordcorpus.search.matches import Matches
from ordcorpus.search.spans.stretches import Stretches
from ordcorpus.search.subcorpus import Scope
from ordcorpus.util.arrays import NO_INTS, Ints, changes, edges_of, run_of

_FIRST_TOKENS = 150_000
_GROWTH = 12
_WORTH_PIECES = 5000


def at_ranks(hits: Matches, ranks: Ints) -> dict[Scope, Ints]:
    """Each scope's rows of the hits that have these places in that order."""

    def runs(scope: Scope, _: Spans) -> tuple[Ints, Ints]:
        documents = hits.documents(scope)
        firsts = np.flatnonzero(changes(documents))
        return documents[firsts], np.diff(firsts, append=len(documents))

    shares = list(hits.map(runs))
    documents, counts = (np.concatenate([NO_INTS, *(share[n] for share in shares)]) for n in (0, 1))
    order = np.argsort(documents, kind="stable")
    holders = run_of(edges := edges_of(counts[order]), ranks)
    rows = np.sort(edges_of(counts)[order[holders]] + ranks - edges[holders])
    offsets = edges_of([share_counts.sum() for _, share_counts in shares])
    cuts = np.searchsorted(rows, offsets)
    return dict.fromkeys(hits.subcorpus.scopes, NO_INTS) | {
        s: rows[cuts[n] : cuts[n + 1]] - offsets[n] for n, s in enumerate(hits.scopes)
    }


def opening(hits: Matches, wanted: int) -> list[Stretches]:
    """Some hits, among which are the first `wanted`. It searches no more documents than it must."""
    subcorpus, work = hits.subcorpus, hits.cache.work()
    # There are no more hits than places to start from.
    tokens = max(_FIRST_TOKENS, wanted * subcorpus.tokens_so_far[-1:].sum() // max(work, 1))
    in_pieces = hits.is_local and work > _WORTH_PIECES * len(hits.scopes)
    while True:
        documents = int(np.searchsorted(subcorpus.tokens_so_far, tokens)) + 1
        scopes = [s for s in hits.scopes if subcorpus.index.first_row(s.segment) < documents]

        def early(scope: Scope, documents: int = documents) -> Stretches:
            segment = scope.segment
            if in_pieces and not hits.cache.knows(scope):
                is_early = document_rows(subcorpus.index, segment) < documents
                if not is_early.all():
                    return hits.cache.find(Scope(segment, scope.clip(segment.documents[is_early])))
            stretches = hits.stretches(scope)
            if not len(stretches) or documents >= len(subcorpus.tokens_so_far):
                return stretches
            rows = subcorpus.index.catalogue.document_rows(
                segment.document_ids[stretches.documents]
            )
            return stretches[rows < documents]

        nonempty = [stretches for stretches in map(early, scopes) if len(stretches)]
        if (count := sum(map(len, nonempty))) >= wanted or documents >= len(
            subcorpus.tokens_so_far
        ):
            return nonempty
        tokens *= min(2 * wanted // count, _GROWTH) if count else _GROWTH
