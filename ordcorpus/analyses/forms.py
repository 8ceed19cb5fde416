"""What hits look like: their tokens, their labels, and the labels of other tiers at them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.items import spelled
from ordcorpus.errors import UsageError, suggestion
from ordcorpus.index.catalogue import fits
from ordcorpus.index.index import Index
from ordcorpus.index.regions import Regions
from ordcorpus.index.vocabulary import composed_values
from ordcorpus.model.arrays import NO_INTS, edges_of
from ordcorpus.search.relations import related_pairs
from ordcorpus.search.selection import Selection
from ordcorpus.search.stretches import Annotations, Stretches
from ordcorpus.search.syntax import Relation

LABEL = "value"


def tiers_named(index: Index, pattern: str) -> list[str]:
    """The tiers whose names fit, in any case, with * for anything."""
    if found := [name for name in index.tier_names if fits(name, pattern)]:
        return found
    raise UsageError(
        f'unknown tier "{pattern}". {suggestion(pattern, index.tier_names, "This corpus has")}'
    )


def check_form(index: Index, by: str) -> None:
    if by not in (*index.attributes, LABEL) and not any(fits(n, by) for n in index.tier_names):
        advice = suggestion(by, [*index.attributes, *index.tier_names], "This corpus has")
        raise UsageError(f'unknown attribute or tier "{by}". {advice}')


def forms(selection: Selection, found: Stretches, by: str) -> pa.Array:
    """Each hit by a token attribute, by its own label, or by the labels of another tier."""
    if by not in (*selection.index.attributes, LABEL):
        return labels_at(found, tiers_named(selection.index, by))
    labels = _tidy(found.labels())
    own = found.have_own_tokens()
    if by not in selection.index.attributes:
        own, by = own & (found.annotations is None), "word"
    regions = Regions(found.starts, np.where(own, found.ends, found.starts))
    return pc.if_else(own, spelled(selection, found.segment, regions, by), labels)


def labels_at(found: Stretches, tiers: list[str]) -> pa.Array:
    """The labels on some tiers that coincide with each hit, parted by spaces."""
    segment = found.segment
    others: Stretches = Annotations(segment, annotations=segment.annotations_on(tiers))
    others = others[np.isin(others.documents, found.documents)]
    pairs = list(related_pairs(found, others, Relation("coinciding")))
    hits, partners = (np.concatenate([NO_INTS, *(pair[side] for pair in pairs)]) for side in (0, 1))
    labels = _tidy(others[partners[np.lexsort((partners, hits))]].labels())
    edges = edges_of(np.bincount(hits, minlength=len(found)))
    return pc.binary_join(pa.ListArray.from_arrays(edges.astype(np.int32), labels), " ")


def _tidy(labels: pa.Array) -> pa.Array:
    return composed_values(pc.utf8_trim_whitespace(labels.fill_null("")))
