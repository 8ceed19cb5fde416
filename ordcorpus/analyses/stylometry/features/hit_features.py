"""Features that count a query's hits, or the labels of a tier."""

import numpy as np
import pyarrow.compute as pc

from ordcorpus.analyses.counting.forms import LABEL, forms, tier_query
from ordcorpus.analyses.counting.hit_tallies import count_hits
from ordcorpus.analyses.stylometry.features.counts import refuse_large_table
from ordcorpus.analyses.stylometry.features.narration import Narration
from ordcorpus.analyses.stylometry.features.rows import FeatureRows
from ordcorpus.search.matches import Matches
from ordcorpus.search.searching import search
from ordcorpus.search.subcorpus import Scope
from ordcorpus.util.arrays import Floats, Ints, as_numpy, encode, flat, strings


def hits_in_rows(rows: FeatureRows, query: str, notes: list[str]) -> Floats:
    hits = search(rows.subcorpus, query)
    notes += hits.notes
    owners, _, counts = _counted(rows, hits, None, notes)
    return np.bincount(owners, counts, len(rows)).astype(float)


def labels_in_rows(rows: FeatureRows, tier: str, notes: list[str]) -> dict[str, Floats]:
    """Each label's count in every row, commonest first."""
    hits = search(rows.subcorpus, tier_query(rows.subcorpus.index, tier))
    owners, labels, counts = _counted(rows, hits, LABEL, notes)
    distinct, numbers = encode(strings(labels))
    refuse_large_table(len(rows), len(distinct))
    table = np.zeros((len(distinct), len(rows)))
    np.add.at(table, (numbers, owners), counts)
    pairs = zip(distinct.to_pylist(), table, strict=True)
    return dict(sorted(pairs, key=lambda pair: (-pair[1].sum(), pair[0])))


def _counted(
    rows: FeatureRows, hits: Matches, by: str | None, notes: list[str]
) -> tuple[Ints, list[str], Ints]:
    """Some rows, each with a form and a count. Whole texts get the numbers of `count --per`."""
    if not rows.fragment and not isinstance(rows.subcorpus, Narration):
        groups, counts, spellings, _ = count_hits(hits, by, rows.per)
        both_labels = (labels.cast("string") for labels in (groups.labels, rows.labels))
        owners = as_numpy(flat(pc.index_in(*both_labels)).fill_null(-1))[counts.groups]
        kept = owners >= 0
        return (
            owners[kept],
            spellings.take(counts.items[kept]).to_pylist(),
            counts.frequencies[kept],
        )
    placed, said = hits.in_text()
    notes += said

    def partial(scope: Scope) -> tuple[Ints, list[str]]:
        piece, stretches = rows.pieces[scope], placed.stretches(scope)
        regions = piece.region_at(stretches.starts)
        inside = stretches.starts < np.append(piece.regions.ends, 0)[regions]
        spellings = forms(rows.subcorpus, stretches[inside], by).to_pylist() if by else []
        return piece.groups[regions[inside]], spellings

    shares = list(rows.subcorpus.map(partial))
    owners = np.concatenate([share_rows for share_rows, _ in shares])
    return (
        owners,
        [form for _, share_forms in shares for form in share_forms],
        np.ones(len(owners), np.int64),
    )
