"""New hits from old: a sample, those with some context, and two lists combined."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from math import isnan, nan
from typing import Literal

import numpy as np

from ordcorpus.errors import UsageError, counted
from ordcorpus.index.regions import Regions
from ordcorpus.search.cql.ast import Expanded
from ordcorpus.search.matches import Matches, context_bounds
from ordcorpus.search.ordering import at_ranks
from ordcorpus.search.plan.binding import Binder
from ordcorpus.search.spans.expanding import expander
from ordcorpus.search.spans.stretches import Annotations, Documents, Pauses, Stretches, TokenRanges
from ordcorpus.search.subcorpus import Boundary, Scope
from ordcorpus.util.arrays import Ints, Mask

Operation = Literal["or", "and", "except"]
HitFilter = Callable[[Matches], Matches]
"""Gives other hits in place of a search's own, such as those of its lemma."""

_NO_RATE = "These hits are only some of the query's, and no random sample, so they give no rate."


@dataclass(frozen=True)
class _Refined(Matches):
    weight: float = 1.0
    redo: Callable[[HitFilter], Matches] | None = None


def weight(hits: Matches) -> float:
    """How many hits in the corpus each of these stands for; NaN if that cannot be told."""
    return hits.weight if isinstance(hits, _Refined) else 1.0


def sampled_share(hits: Matches) -> float:
    """The share of the corpus that a random sample of hits stands on, and 1 for any others."""
    return 1.0 if isnan(weight(hits)) else 1 / weight(hits)


def reread(hits: Matches, reading: HitFilter) -> Matches:
    """Take the same steps again, from another reading of the queries that gave the hits."""
    return hits.redo(reading) if isinstance(hits, _Refined) and hits.redo else reading(hits)


def after_step(
    hits: Matches, step: str, share: float, redo: Callable[[HitFilter], Matches] | None
) -> Matches:
    copied = {field.name: getattr(hits, field.name) for field in fields(Matches)}
    notes = tuple(dict.fromkeys((*hits.notes, _NO_RATE) if isnan(share) else hits.notes))
    return replace(
        _Refined(**copied, weight=share, redo=redo), steps=(*hits.steps, step), notes=notes
    )


def first(hits: Matches, size: int, then: Expanded | None = None) -> Matches:
    is_cut = size < hits.total
    taken = kept = hits.only(at_ranks(hits, np.arange(size)).__getitem__) if is_cut else hits
    if then:
        expand = expander(then, Binder(hits.subcorpus.index, hits.query))
        taken = kept.changed(lambda scope: expand(kept.stretches(scope)), is_plain=False)
    return after_step(taken, f"first {size}", nan if is_cut else weight(hits), None)


def sample(hits: Matches, size: int, seed: int) -> Matches:
    kept, share = hits, weight(hits)
    if size < hits.total:
        ranks = np.random.default_rng(seed).choice(hits.total, size, replace=False)
        note = (
            f"A random sample of {counted(size, 'hit')} from {hits.total:,}: counts are the "
            "sample's, and any rate per million or logDice is an estimate for all the hits."
        )
        kept = replace(hits.only(at_ranks(hits, ranks).__getitem__), notes=(*hits.notes, note))
        share *= hits.total / size if size else nan
    step = f"sample of {size} with seed {seed}"
    return after_step(kept, step, share, lambda reading: sample(reread(hits, reading), size, seed))


def near(
    hits: Matches, others: Matches, left: int, right: int, *, boundary: Boundary, wanted: bool
) -> Matches:
    """The hits that have a token of the others in their windows or, if not `wanted`, have none."""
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

        is_near = met(np.maximum(starts - left, floors), starts)
        is_near |= met(ends, np.minimum(ends + right, ceilings))
        return np.flatnonzero(is_near == wanted)

    def redo(reading: HitFilter) -> Matches:
        return near(reread(hits, reading), others, left, right, boundary=boundary, wanted=wanted)

    kept = hits.only(rows)
    step = f"near {_described(others)}, {left} left and {right} right in the {boundary}"
    share = weight(hits) if weight(others) == 1 else nan
    kept = replace(kept, notes=_notes(hits, others))
    return after_step(kept, step if wanted else f"not {step}", share, redo)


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
    # What a filter leaves of a sample is a sample; a sample added to other hits is none.
    is_even = weight(others) == 1 and (operation != "or" or weight(hits) == 1)
    share = weight(hits) if is_even else nan
    return after_step(
        both,
        f"{operation} {_described(others)}",
        share,
        lambda reading: combined(reread(hits, reading), reread(others, reading), operation),
    )


def _partners(hits: Matches, others: Matches) -> dict[Scope, Scope]:
    ours, theirs = (
        (s.location.name, s.index.manifest.revision, set(s.filters))
        for s in (hits.subcorpus, others.subcorpus)
    )
    if ours != theirs:
        raise UsageError(
            "both lists of hits must come from the same subcorpus, with no import between the "
            "searches; otherwise no rate would have a base"
        )
    return dict(zip(hits.subcorpus.scopes, others.subcorpus.scopes, strict=True))


def _described(hits: Matches) -> str:
    return f"({'; '.join([hits.query, *hits.steps])})" if hits.steps else hits.query


def _notes(hits: Matches, others: Matches) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*hits.notes, *others.notes)))


def _joined(ours: Stretches, theirs: Stretches, operation: Operation) -> Stretches:
    if type(ours) is not type(theirs):
        raise UsageError(
            "these hits are of different kinds, such as words and annotations; compare them with "
            "a relation, such as overlapping or aligned with"
        )
    if operation != "or":
        return ours[np.isin(_identities(ours), _identities(theirs), invert=operation == "except")]
    # Several matches of dependencies may lie at one head, and all of them stay.
    both = ours.followed_by(theirs[np.isin(_identities(theirs), _identities(ours), invert=True)])
    return both[np.argsort(_identities(both), kind="stable")].in_order()


def _identities(stretches: Stretches) -> Ints:
    if isinstance(stretches, TokenRanges):
        return stretches.starts.astype(np.int64) << 32 | stretches.ends
    kind = {Annotations: "annotations", Pauses: "rows", Documents: "documents"}[type(stretches)]
    return getattr(stretches, kind)
