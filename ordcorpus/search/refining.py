"""New hits from old: a sample, those with some context, and two lists combined."""

from dataclasses import replace
from typing import Literal

import numpy as np

from ordcorpus.errors import UsageError
from ordcorpus.index.regions import Regions
from ordcorpus.model.arrays import Ints, Mask, changes
from ordcorpus.search.matches import Matches, context_bounds
from ordcorpus.search.ordering import at_ranks
from ordcorpus.search.selection import Boundary, Scope
from ordcorpus.search.stretches import Annotations, Documents, Pauses, Stretches, TokenRanges

Operation = Literal["or", "and", "except"]


def _after(hits: Matches, step: str) -> Matches:
    return replace(hits, steps=(*hits.steps, step))


def first(hits: Matches, size: int) -> Matches:
    if size < hits.total:
        hits = hits.only(at_ranks(hits, np.arange(size)).__getitem__)
    return _after(hits, f"first {size}")


def sample(hits: Matches, size: int, seed: int) -> Matches:
    if size < hits.total:
        ranks = np.random.default_rng(seed).choice(hits.total, size, replace=False)
        hits = hits.only(at_ranks(hits, ranks).__getitem__)
    return _after(hits, f"sample of {size} with seed {seed}")


def near(hits: Matches, others: Matches, left: int, right: int, *, boundary: Boundary) -> Matches:
    """The hits that have a token of the others in their windows."""
    partners = _partners(hits, others)

    def rows(scope: Scope) -> Ints:
        starts, ends = hits.spans(scope)
        floors, ceilings = context_bounds(scope.segment, hits.stretches(scope), boundary)
        theirs = Regions(*others.spans(partners[scope]))
        theirs = theirs[np.argsort(theirs.starts, kind="stable")]
        theirs = theirs[theirs.lengths > 0]
        theirs = Regions.covering(theirs.starts, theirs.ends)

        def met(lows: Ints, highs: Ints) -> Mask:
            passed = np.searchsorted(theirs.ends, lows, "right")
            return (lows < highs) & (passed < np.searchsorted(theirs.starts, highs))

        found = met(np.maximum(starts - left, floors), starts)
        found |= met(ends, np.minimum(ends + right, ceilings))
        return np.flatnonzero(found)

    kept = hits.only(rows)
    step = f"near {_described(others)}, {left} left and {right} right in the {boundary}"
    return _after(replace(kept, notes=_notes(hits, others)), step)


def all_but(hits: Matches, some: Matches) -> Matches:
    """The hits that one more step would drop."""
    return replace(combined(hits, some, "except"), steps=(*hits.steps, f"not {some.steps[-1]}"))


def combined(hits: Matches, others: Matches, operation: Operation) -> Matches:
    """Hits are the same if they take the same tokens, or are the same annotation."""
    partners = _partners(hits, others)

    def find(scope: Scope) -> Stretches:
        return _joined(hits.stretches(scope), others.stretches(partners[scope]), operation)

    is_plain = hits.is_plain and (others.is_plain or operation != "or")
    both = hits.changed(find, is_plain=is_plain, notes=_notes(hits, others))
    # Hits of different kinds should be refused on the line that combines them.
    if not (hits.is_plain and others.is_plain):
        _ = both.total
    return _after(both, f"{operation} {_described(others)}")


def _partners(hits: Matches, others: Matches) -> dict[Scope, Scope]:
    own, theirs = (
        (s.location.name, s.index.manifest.revision, set(s.filters))
        for s in (hits.selection, others.selection)
    )
    if own != theirs:
        raise UsageError(
            "both lists of hits must come from the same subcorpus, with no import between the "
            "searches; otherwise no rate would have a base"
        )
    return dict(zip(hits.selection.scopes, others.selection.scopes, strict=True))


def _described(hits: Matches) -> str:
    return f"({'; '.join([hits.query, *hits.steps])})" if hits.steps else hits.query


def _notes(hits: Matches, others: Matches) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*hits.notes, *others.notes)))


def _joined(own: Stretches, theirs: Stretches, operation: Operation) -> Stretches:
    if type(own) is not type(theirs):
        raise UsageError(
            "these hits are of different kinds, such as words and annotations; compare them with "
            "a relation, such as overlapping or aligned with"
        )
    if operation != "or":
        return own[np.isin(_identities(own), _identities(theirs), invert=operation == "except")]
    both = own.followed_by(theirs)
    keys = _identities(both)
    order = np.argsort(keys, kind="stable")
    return both[order[changes(keys[order])]].in_order()


def _identities(found: Stretches) -> Ints:
    if isinstance(found, TokenRanges):
        return found.starts.astype(np.int64) << 32 | found.ends
    kind = {Annotations: "annotations", Pauses: "rows", Documents: "documents"}[type(found)]
    return getattr(found, kind)
