"""The occurrences of one collocate, as the windows count them."""

import numpy as np

from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.counting.listed_hits import positions_of, token_ranges
from ordcorpus.analyses.counting.windows import Reach, Windows
from ordcorpus.index.regions import Regions
from ordcorpus.search.matches import Matches
from ordcorpus.search.spans.stretches import Stretches
from ordcorpus.search.subcorpus import Scope
from ordcorpus.util.arrays import ranges


def with_collocate(
    hits: Matches, items: Items, collocate: str, reach: Reach, windows: Windows
) -> Matches:
    """For each token that is counted, the stretch from it to the nearest hit that counts it."""

    def find(scope: Scope) -> Stretches:
        starts, ends = spans = hits.spans(scope)
        if not len(starts):
            return token_ranges(scope, starts, ends)
        lows, highs = reach.edges(scope, spans)
        positions = positions_of(items, [collocate], scope)
        if windows == "surface":
            # A token inside any hit is nobody's collocate.
            positions = positions[~Regions.covering(starts, ends).hold(positions, positions + 1)]
        firsts = positions.searchsorted(np.append(lows, ends))
        counts = np.maximum(positions.searchsorted(np.append(starts, highs)) - firsts, 0)
        owners = np.tile(np.arange(len(starts)), 2).repeat(counts)
        tokens = positions[ranges(firsts, counts)]
        starts, ends = np.minimum(starts[owners], tokens), np.maximum(ends[owners], tokens + 1)
        if windows == "per_hit":
            return token_ranges(scope, starts, ends)
        order = np.lexsort((starts, ends - starts))
        counted_once = (tokens if windows == "surface" else owners)[order]
        kept = order[np.unique(counted_once, return_index=True)[1]]
        return token_ranges(scope, starts[kept], ends[kept])

    return hits.changed(find)
