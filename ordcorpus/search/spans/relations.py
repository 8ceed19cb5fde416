"""How stretches relate: within, containing, overlapping, aligned, before and after.

Times decide, with a tolerance, and an edge that nobody measured is never taken for one that was.
Shared tokens and ELAN's parent links are surer than times, and decide where both sides have them.

So each relation finds its pairs twice, on the line of tokens and on the line of time, and no pair
is given by both.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ordcorpus.index.timeline import FURTHEST, MICROSECONDS, Link
from ordcorpus.search.cql.ast import Relation
from ordcorpus.search.spans.joins import Pairs, holding, meeting
from ordcorpus.search.spans.stretches import Annotations, Stretches
from ordcorpus.util.arrays import Ints, Mask, as_numpy, sorted_unique

TOLERANCE = 0.02
"""Seconds by which edges that were set by hand may miss each other and still count as one."""

PairTest = Callable[[Stretches, Stretches], Mask]


def related(left: Stretches, right: Stretches, relation: Relation, *, by_ends: bool) -> Mask:
    """Which of the left stretches stand in the relation to the right number of the others.

    With `by_ends`, those of the others that end together count as one.
    """
    pairs = related_pairs(left, right, relation)
    if by_ends and relation.count != (1, None):
        keys = sorted_unique(*(rows << 32 | right.ends[others] for rows, others in pairs))
        pairs = iter([(keys >> 32, keys)])
    partners = np.zeros(len(left), np.int64)
    for rows, _ in pairs:
        partners += np.bincount(rows, minlength=len(left))
    least, most = relation.count
    enough = (partners >= least) & (partners <= (len(right) if most is None else most))
    return enough != relation.negated


def related_pairs(left: Stretches, right: Stretches, relation: Relation) -> Pairs:
    def matching_speakers(a: Stretches, b: Stretches) -> Mask:
        return (a.speakers == b.speakers) == (relation.speaker == "same")

    slack = _ticks(TOLERANCE if relation.seconds is None else relation.seconds)

    def join(a: Stretches, b: Stretches) -> Pairs:
        if (relation.kind, relation.speaker) == ("overlapping", "other") and not (
            isinstance(a, Annotations) or isinstance(b, Annotations)
        ):
            # Different speakers share no token, so the line of tokens has nothing to add.
            return _coinciding_in_time(a, b, slack)
        return _RELATIONS[relation.kind](a, b, slack)

    if relation.speaker is None:
        return join(left, right)
    pairs = _among(left, left.speakers >= 0, right, right.speakers >= 0, join)
    return _passing(left, right, pairs, matching_speakers)


def _ticks(seconds: float) -> int:
    return min(round(MICROSECONDS * seconds), FURTHEST)


def _passing(a: Stretches, b: Stretches, pairs: Pairs, test: PairTest) -> Pairs:
    for rows, others in pairs:
        kept = np.flatnonzero(test(a[rows], b[others]))
        yield rows[kept], others[kept]


def _among(
    a: Stretches,
    ours: Mask,
    b: Stretches,
    theirs: Mask,
    join: Callable[[Stretches, Stretches], Pairs],
) -> Pairs:
    """Join only some of each side."""
    if ours.all() and theirs.all():
        yield from join(a, b)
    elif ours.any() and theirs.any():
        rows, others = np.flatnonzero(ours), np.flatnonzero(theirs)
        yield from (
            (rows[paired], others[partners]) for paired, partners in join(a[rows], b[others])
        )


def _turned(pairs: Pairs) -> Pairs:
    return ((others, rows) for rows, others in pairs)


def _exact(side: Stretches) -> Mask:
    return side.links == Link.EXACT.value


def _linked(side: Stretches) -> Mask:
    return side.links > Link.NEAR.value


def _timed(side: Stretches) -> Mask:
    """An unknown edge lies days away."""
    return side.highs - side.lows < FURTHEST // 2


def _in_recordings(side: Stretches) -> Mask:
    recordings = side.segment.is_recording
    return np.ones(len(side), bool) if recordings.all() else recordings[side.documents]


def _descends(a: Stretches, b: Stretches) -> Mask:
    """Whether parent links lead from a to b, or they are the same stretch of one tree."""
    descends = np.zeros(len(a), bool)
    if not (isinstance(a, Annotations) and isinstance(b, Annotations)):
        return descends
    above = as_numpy(a.segment.table("annotations")["node_above"])
    rows, nodes, goals = np.arange(len(a)), as_numpy(a.column("node")), as_numpy(b.column("node"))
    while len(rows):
        descends[rows[nodes == goals[rows]]] = True
        nodes = above[nodes]
        rows, nodes = rows[nodes >= 0], nodes[nodes >= 0]
    return descends


def _or_else(known: Mask, a: Stretches, b: Stretches, test: PairTest) -> Mask:
    """Run a costlier test only on the pairs that are still open."""
    rows = np.flatnonzero(~known)
    known[rows] = test(a[rows], b[rows])
    return known


def _shared_time(a: Stretches, b: Stretches) -> Ints:
    return np.minimum(a.highs, b.highs) - np.maximum(a.lows, b.lows)


def _point_in(a: Stretches, b: Stretches) -> Mask:
    """Intervals are half-open, so a point on a boundary lies in the later one."""
    return (a.lows == a.highs) & (a.lows >= b.lows) & ((a.lows < b.highs) | (a.lows == b.lows))


def _within(inner: Stretches, outer: Stretches, tolerance: int) -> Pairs:
    def by_tokens(a: Stretches, b: Stretches) -> Pairs:
        for others, rows in holding(b.starts, b.ends - 1, a.starts):
            kept = a.ends[rows] <= b.ends[others]
            yield rows[kept], others[kept]

    def by_time(a: Stretches, b: Stretches) -> Pairs:
        measured = b.starts_measured & b.ends_measured
        for others, rows in holding(
            b.lows - tolerance, b.highs + tolerance, (a.lows + a.highs) >> 1
        ):
            # How far inside each edge it lies. Without a time, it lies far outside.
            after, before = a.lows[rows] - b.lows[others], b.highs[others] - a.highs[rows]
            inside = (np.minimum(after, before) >= -tolerance) & measured[others]
            # Within the tolerance, a short one may lie beside the other and share no time.
            slight = np.flatnonzero(
                inside & ((a.highs - a.lows)[rows] <= tolerance) | (after < 0) | (before < 0)
            )
            ours, theirs = a[rows[slight]], b[others[slight]]
            inside[slight] &= (_shared_time(ours, theirs) > 0) | _point_in(ours, theirs)
            doubtful = np.flatnonzero(~inside)
            inside[doubtful] = _descends(a[rows[doubtful]], b[others[doubtful]])
            yield rows[inside], others[inside]

    linked, exact = _linked(inner), _exact(outer)
    yield from _among(inner, linked, outer, exact, by_tokens)
    yield from _among(inner, ~linked, outer, _in_recordings(outer), by_time)
    yield from _among(inner, linked & _in_recordings(inner), outer, ~exact, by_time)


def _coinciding(left: Stretches, right: Stretches, tolerance: int) -> Pairs:
    def by_tokens(a: Stretches, b: Stretches) -> Pairs:
        pairs = meeting(a.starts, a.ends - 1, b.starts, b.ends - 1)
        return _passing(a, b, pairs, lambda a, b: _exact(a) | _exact(b))

    yield from _among(left, _linked(left), right, _linked(right), by_tokens)
    yield from _coinciding_in_time(left, right, tolerance)


def _coinciding_in_time(left: Stretches, right: Stretches, tolerance: int) -> Pairs:
    """The pairs that may share time, where nothing surer shows how they lie."""

    def share_time(a: Stretches, b: Stretches) -> Mask:
        shared, shorter = _shared_time(a, b), np.minimum(a.highs - a.lows, b.highs - b.lows)
        shares = (shared > tolerance) | (shared > 0) & (shared == shorter)
        shares = (shares | _point_in(a, b) | _point_in(b, a)) & _timed(a) & _timed(b)
        if isinstance(a, Annotations) and isinstance(b, Annotations):
            roots = as_numpy(a.column("untimed_root"))
            shares &= (roots < 0) | (roots != as_numpy(b.column("untimed_root")))
            shares = _or_else(shares, a, b, lambda a, b: _descends(a, b) | _descends(b, a))
        return shares

    def left_to_time(a: Stretches, b: Stretches) -> Mask:
        share_tokens = (a.starts < b.ends) & (b.starts < a.ends)
        settled = np.where(share_tokens, _exact(a) | _exact(b), a.speakers == b.speakers)
        return ~(_linked(a) & _linked(b) & settled)

    def by_time(a: Stretches, b: Stretches) -> Pairs:
        # Touching is not overlapping, so every interval but a point loses its last tick.
        ours, theirs = (np.maximum(side.lows, side.highs - 1) for side in (a, b))
        open_pairs = _passing(a, b, meeting(a.lows, ours, b.lows, theirs), left_to_time)
        return _passing(a, b, open_pairs, share_time)

    return _among(left, _in_recordings(left), right, _in_recordings(right), by_time)


def _overlapping(left: Stretches, right: Stretches, tolerance: int) -> Pairs:
    def differ(a: Stretches, b: Stretches) -> Mask:
        if isinstance(a, Annotations) and isinstance(b, Annotations):
            return a.annotations != b.annotations
        other_tokens = (a.starts != b.starts) | (a.ends != b.ends)
        return other_tokens if _exact(a).all() else other_tokens | (a.lows != b.lows)

    pairs = _coinciding(left, right, tolerance)
    return _passing(left, right, pairs, differ) if type(left) is type(right) else pairs


def _sharing_edges(
    left: Stretches, right: Stretches, tolerance: int, edges: tuple[str, ...]
) -> Pairs:
    def position(side: Stretches, edge: str) -> Ints:
        return side.starts if edge == "start" else side.ends

    def time(side: Stretches, edge: str) -> Ints:
        return side.lows if edge == "start" else side.highs

    def same_token(a: Stretches, b: Stretches, edge: str) -> Mask:
        return _exact(a) & _exact(b) & (position(a, edge) == position(b, edge))

    def same_edge(a: Stretches, b: Stretches, edge: str) -> Mask:
        measured = getattr(a, f"{edge}s_measured") & getattr(b, f"{edge}s_measured")
        same = measured & (np.abs(time(a, edge) - time(b, edge)) <= tolerance)
        if isinstance(a, Annotations) and isinstance(b, Annotations):
            same |= as_numpy(a.column("node")) == as_numpy(b.column("node"))
        return _or_else(same, a, b, partial(same_token, edge=edge))

    def by_tokens(a: Stretches, b: Stretches) -> Pairs:
        return holding(position(a, first), position(a, first), position(b, first))

    def by_time(a: Stretches, b: Stretches) -> Pairs:
        near = holding(time(a, first) - tolerance, time(a, first) + tolerance, time(b, first))
        return _passing(a, b, near, lambda a, b: same_edge(a, b, first) & ~same_token(a, b, first))

    first, *others = edges
    for pairs in (
        _among(left, _exact(left), right, _exact(right), by_tokens),
        _among(left, _in_recordings(left), right, _in_recordings(right), by_time),
    ):
        for edge in others:
            pairs = _passing(left, right, pairs, partial(same_edge, edge=edge))
        yield from pairs


def _before(earlier: Stretches, later: Stretches, longest_gap: int) -> Pairs:
    def by_time(a: Stretches, b: Stretches) -> Pairs:
        for rows, others in holding(a.highs - _ticks(TOLERANCE), a.highs + longest_gap, b.lows):
            kept = a.lows[rows] < b.lows[others]
            yield rows[kept], others[kept]

    def by_tokens(a: Stretches, b: Stretches) -> Pairs:
        for rows, others in holding(a.ends, a.ends, b.starts):
            kept = a.documents[rows] == b.documents[others]
            yield rows[kept], others[kept]

    yield from _among(earlier, earlier.ends_measured, later, later.starts_measured, by_time)
    yield from _among(earlier, ~_in_recordings(earlier), later, ~_in_recordings(later), by_tokens)


_RELATIONS: dict[str, Callable[[Stretches, Stretches, int], Pairs]] = {
    "within": _within,
    "containing": lambda left, right, tolerance: _turned(_within(right, left, tolerance)),
    "overlapping": _overlapping,
    "coinciding": _coinciding,
    "aligned": partial(_sharing_edges, edges=("start", "end")),
    "starting": partial(_sharing_edges, edges=("start",)),
    "ending": partial(_sharing_edges, edges=("end",)),
    "before": _before,
    "after": lambda left, right, longest_gap: _turned(_before(right, left, longest_gap)),
}
