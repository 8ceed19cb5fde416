"""New hits from old: a sample, those with some context, and two lists combined."""

from dataclasses import replace

import numpy as np

from ordcorpus.model.arrays import NO_INTS, edges_of
from ordcorpus.search.matches import Matches


def sample(hits: Matches, size: int, seed: int) -> Matches:
    """Drawn in the order of documents, so that the history of imports plays no part."""
    documents = [hits.documents(scope) for scope in hits.spans]
    kept = np.full(hits.total, size >= hits.total)
    if size < hits.total:
        order = np.argsort(np.concatenate([NO_INTS, *documents]), kind="stable")
        kept[order[np.random.default_rng(seed).choice(hits.total, size, replace=False)]] = True
    edges = edges_of(list(map(len, documents)))
    rows = {
        scope: np.flatnonzero(kept[edges[n] : edges[n + 1]]) for n, scope in enumerate(hits.spans)
    }
    return replace(hits.only(rows), steps=(*hits.steps, f"sample of {size} with seed {seed}"))
