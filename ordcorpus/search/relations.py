"""How stretches relate: within, containing, overlapping, aligned, before and after.

Times decide, with a tolerance, and an edge that nobody measured is never taken for one that was.
Shared tokens and ELAN's parent links are surer than times, and decide where both sides have them.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from ordcorpus.index.segment import Segment
from ordcorpus.index.timeline import FURTHEST, MICROSECONDS, Link, on_axis
from ordcorpus.model.arrays import Ints, Mask, as_numpy, edges_of, ranges, sorted_unique
from ordcorpus.search.stretches import Stretches
from ordcorpus.search.syntax import Relation

TOLERANCE = 0.02
"""Seconds by which edges that were set by hand may miss each other and still count as one."""

_PAIRS_AT_A_TIME = 1_000_000


def related(segment: Segment, left: Stretches, right: Stretches, relation: Relation) -> Mask:
    """Which of the left stretches stand in the relation to the right number of the others."""
    partners = np.zeros(len(left), np.int64)
    for rows, _ in related_pairs(segment, left, right, relation):
        partners += np.bincount(rows, minlength=len(left))
    least, most = relation.count
    enough = (partners >= least) & (partners <= (len(right) if most is None else most))
    return enough != relation.negated


def related_pairs(
    segment: Segment, left: Stretches, right: Stretches, relation: Relation
) -> Iterator[tuple[Ints, Ints]]:
    """The rows of the pairs that stand in the relation, a bounded number at a time."""
    kind = relation.kind
    slack = _ticks(TOLERANCE if relation.seconds is None else relation.seconds)
    tolerance = _ticks(TOLERANCE) if kind in ("before", "after") else slack
    by_tokens = kind in ("within", "containing") and all(
        (side.links == Link.EXACT).all() for side in (left, right)
    )
    a, b = _axis(segment, left, by_tokens), _axis(segment, right, by_tokens)
    margin = tolerance * (segment.is_recording[left.documents] & (not by_tokens))
    if kind == "before":
        near = _meeting(a[1] - margin, a[1] + slack, b[0], b[0], left.ends_measured)
    elif kind == "after":
        near = _meeting(a[0] - slack, a[0] + margin, b[1], b[1], left.starts_measured)
    else:
        near = _meeting(a[0] - margin, a[1] + margin, *b, np.ones(len(left), bool))
    for rows, other_rows in near:
        first, second = _Rows(segment, left, a, rows), _Rows(segment, right, b, other_rows)
        holds = _TESTS[kind](first, second, tolerance)
        if relation.speaker:
            known = (first.speakers >= 0) & (second.speakers >= 0)
            holds &= known & ((first.speakers == second.speakers) == (relation.speaker == "same"))
        yield rows[holds], other_rows[holds]


def _ticks(seconds: float) -> int:
    return min(round(MICROSECONDS * seconds), FURTHEST)


def _axis(segment: Segment, side: Stretches, by_tokens: bool) -> tuple[Ints, Ints]:
    """Where stretches lie on one line: by time in recordings, and by position in text."""
    if by_tokens:
        return side.starts, side.ends
    lows = on_axis(side.documents, side.start_times, -1)
    highs = np.maximum(lows, on_axis(side.documents, side.end_times, 1))
    if segment.is_recording.all():
        return lows, highs
    in_text = ~segment.is_recording[side.documents]
    return np.where(in_text, lows + side.starts, lows), np.where(in_text, lows + side.ends, highs)


def _meeting(
    lows: Ints, highs: Ints, other_lows: Ints, other_highs: Ints, wanted: Mask
) -> Iterator[tuple[Ints, Ints]]:
    """The pairs of closed intervals that meet. In each, one starts inside the other."""
    rows = np.flatnonzero(wanted)
    lows, highs = lows[rows], highs[rows]
    for own, other in _holding(lows, highs, other_lows):
        yield rows[own], other
    if other_lows is not other_highs:
        for other, own in _holding(other_lows + 1, other_highs, lows):
            yield rows[own], other


def _holding(lows: Ints, highs: Ints, points: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Each closed interval with each of the points in it."""
    order = np.argsort(points, kind="stable")
    points = points[order]
    if len(points) * 8 < len(lows):
        # Most intervals hold none, and need only one look-up to show it.
        following = np.append(points, np.iinfo(np.int64).max)[np.searchsorted(points, lows)]
        filled = np.flatnonzero(following <= highs)
    else:
        filled = np.arange(len(lows))
    firsts = np.searchsorted(points, lows[filled])
    counts = np.maximum(np.searchsorted(points, highs[filled], side="right") - firsts, 0)
    totals = edges_of(counts)
    cuts = np.searchsorted(totals, np.arange(0, totals[-1], _PAIRS_AT_A_TIME))
    for start, end in pairwise(sorted_unique(cuts, np.array([len(filled)]))):
        own = slice(start, end)
        yield np.repeat(filled[own], counts[own]), order[ranges(firsts[own], counts[own])]


class _Rows:
    """One side of some pairs. It has the columns of `Stretches`, each fetched when first used."""

    def __init__(
        self, segment: Segment, side: Stretches, axis: tuple[Ints, Ints], rows: Ints
    ) -> None:
        self._segment, self._side, self._rows = segment, side, rows
        self.low, self.high = axis[0][rows], axis[1][rows]
        self.has_annotations = bool(side.annotations.max(initial=-1) >= 0)

    def __getattr__(self, name: str) -> Any:
        column = self.__dict__[name] = getattr(self._side, name).take(self._rows)
        return column

    @cached_property
    def exact(self) -> Mask:
        return self.links == Link.EXACT

    @cached_property
    def timed(self) -> Mask:
        return ~np.isnan(self.start_times + self.end_times)

    def tree(self, column: str) -> Ints:
        return as_numpy(self._segment.table("annotations")[column])

    @cached_property
    def node(self) -> Ints:
        return self.tree("node")[self.annotations]


def _descends(a: _Rows, b: _Rows) -> Mask:
    """Whether parent links lead from a to b, or they are the same stretch of one tree."""
    found = np.zeros(len(a.low), bool)
    if not (a.has_annotations and b.has_annotations):
        return found
    rows, nodes, above = np.arange(len(found)), a.node, a.tree("node_above")
    while len(rows):
        found[rows] |= nodes == b.node[rows]
        nodes = above[nodes]
        rows, nodes = rows[nodes >= 0], nodes[nodes >= 0]
    return found


def _shared_time(a: _Rows, b: _Rows) -> Ints:
    return np.minimum(a.high, b.high) - np.maximum(a.low, b.low)


def _point_in(a: _Rows, b: _Rows) -> Mask:
    """Intervals are half-open, so a point on a boundary lies in the later one."""
    return (a.low == a.high) & (a.low >= b.low) & ((a.low < b.high) | (a.low == b.low))


def _share_tokens(a: _Rows, b: _Rows) -> Mask:
    return (a.starts < b.ends) & (b.starts < a.ends)


def _within(a: _Rows, b: _Rows, tolerance: int) -> Mask:
    by_tokens = b.exact & (a.links > Link.NEAR) & (a.starts >= b.starts) & (a.ends <= b.ends)
    if (settled := a.exact & b.exact).all():
        return by_tokens
    by_time = (
        (b.starts_measured & b.ends_measured & a.timed)
        & (a.low >= b.low - tolerance)
        & (a.high <= b.high + tolerance)
        & ((_shared_time(a, b) > 0) | _point_in(a, b))
    )
    return by_tokens | ~settled & (by_time | _descends(a, b))


def _coinciding(a: _Rows, b: _Rows, tolerance: int) -> Mask:
    """Whether two stretches may share time, and nothing surer shows that they follow each other."""
    shared = _shared_time(a, b)
    shorter = np.minimum(a.high - a.low, b.high - b.low)
    in_time = (shared > tolerance) | (shared > 0) & (shared == shorter)
    in_time = (in_time | _point_in(a, b) | _point_in(b, a)) & a.timed & b.timed
    linked = (a.links > Link.NEAR) & (b.links > Link.NEAR)
    in_time &= ~(linked & (a.speakers == b.speakers) & ~_share_tokens(a, b))
    sure = linked & (a.exact | b.exact) & _share_tokens(a, b)
    if a.has_annotations and b.has_annotations:
        roots = a.tree("untimed_root")
        in_time &= (roots[a.annotations] < 0) | (roots[a.annotations] != roots[b.annotations])
        sure |= _descends(a, b) | _descends(b, a)
    return sure | in_time


def _overlapping(a: _Rows, b: _Rows, tolerance: int) -> Mask:
    itself = (a.annotations == b.annotations) & (a.low == b.low) & (a.high == b.high)
    itself &= (a.starts == b.starts) & (a.ends == b.ends) & (a.links == b.links)
    return _coinciding(a, b, tolerance) & ~itself


def _same_edge(a: _Rows, b: _Rows, tolerance: int, *, at_start: bool) -> Mask:
    if at_start:
        same_token, apart = a.starts == b.starts, a.low - b.low
        measured = a.starts_measured & b.starts_measured
    else:
        same_token, apart = a.ends == b.ends, a.high - b.high
        measured = a.ends_measured & b.ends_measured
    same = a.exact & b.exact & same_token | measured & (np.abs(apart) <= tolerance)
    return same | (a.node == b.node) if a.has_annotations and b.has_annotations else same


def _aligned(a: _Rows, b: _Rows, tolerance: int) -> Mask:
    return _same_edge(a, b, tolerance, at_start=True) & _same_edge(a, b, tolerance, at_start=False)


def _before(a: _Rows, b: _Rows, _: int) -> Mask:
    """The distance was settled when the pairs were found."""
    return a.ends_measured & b.starts_measured & (a.low < b.low)


_TESTS: dict[str, Callable[[_Rows, _Rows, int], Mask]] = {
    "within": _within,
    "containing": lambda a, b, tolerance: _within(b, a, tolerance),
    "overlapping": _overlapping,
    "coinciding": _coinciding,
    "aligned": _aligned,
    "starting": lambda a, b, tolerance: _same_edge(a, b, tolerance, at_start=True),
    "ending": lambda a, b, tolerance: _same_edge(a, b, tolerance, at_start=False),
    "before": _before,
    "after": lambda a, b, tolerance: _before(b, a, tolerance),
}
