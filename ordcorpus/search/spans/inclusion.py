"""The pairs that share tokens or time: within, overlapping and coinciding."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ordcorpus.index.timeline import FURTHEST, Link
from ordcorpus.search.spans import kinship
from ordcorpus.search.spans.joins import Pairs, holding, meeting
from ordcorpus.search.spans.pairing import (
    Join,
    all_but,
    among,
    are_exact,
    are_linked,
    in_recordings,
    kept_if,
    or_else,
)
from ordcorpus.search.spans.stretches import Annotations, Stretches
from ordcorpus.util.arrays import Ints, Mask

Kind = Callable[[Stretches], Mask]


def _except_words(a: Stretches, b: Stretches, ours: Kind, theirs: Kind, join: Join) -> Pairs:
    """Join all but one kind of words, or of their parts, with another."""
    return all_but(a, a.word_level & ours(a), b, b.word_level & theirs(b), join)


def _lack_own_times(side: Stretches) -> Mask:
    return ~side.own_times


def _has_measured_edges(side: Stretches) -> Mask:
    return side.starts_measured & side.ends_measured


def _timed(side: Stretches) -> Mask:
    """An unknown edge lies days away."""
    return side.highs - side.lows < FURTHEST // 2


def _shared_time(a: Stretches, b: Stretches) -> Ints:
    return np.minimum(a.highs, b.highs) - np.maximum(a.lows, b.lows)


def _point_in(a: Stretches, b: Stretches) -> Mask:
    """Intervals are half-open, so a point on a boundary lies in the later one."""
    return (a.lows == a.highs) & (a.lows >= b.lows) & ((a.lows < b.highs) | (a.lows == b.lows))


def within(inner: Stretches, outer: Stretches, slack: int) -> Pairs:
    def by_tokens(a: Stretches, b: Stretches) -> Pairs:
        for others, rows in holding(b.starts, b.ends - 1, a.starts):
            kept = a.ends.take(rows) <= b.ends.take(others)
            yield (rows, others) if kept.all() else (rows[kept], others[kept])

    def left_open(a: Stretches, b: Stretches) -> Mask:
        return ~or_else(kinship.descends(a, b), a, b, kinship.are_parted)

    yield from kinship.descending(inner, outer)
    linked, exact = are_linked(inner), are_exact(outer)
    for pairs in (
        among(inner, linked, outer, exact, by_tokens),
        all_but(inner, linked, outer, exact, partial(within_in_time, slack=slack)),
    ):
        yield from kept_if(inner, outer, pairs, left_open)


def within_in_time(inner: Stretches, outer: Stretches, slack: int) -> Pairs:
    def join(a: Stretches, b: Stretches) -> Pairs:
        for others, rows in holding(b.lows - slack, b.highs + slack, (a.lows + a.highs) >> 1):
            # How far inside each edge it lies. Without a time, it lies far outside.
            after, before = a.lows[rows] - b.lows[others], b.highs[others] - a.highs[rows]
            inside = np.minimum(after, before) >= -slack
            # Within the tolerance, a short one may lie beside the other and share no time.
            slight = np.flatnonzero(
                inside & (((a.highs - a.lows)[rows] <= slack) | (after < 0) | (before < 0))
            )
            ours, theirs = a[rows[slight]], b[others[slight]]
            inside[slight] &= (_shared_time(ours, theirs) > 0) | _point_in(ours, theirs)
            yield rows[inside], others[inside]

    return among(inner, in_recordings(inner), outer, _has_measured_edges(outer), join)


def coinciding(left: Stretches, right: Stretches, slack: int) -> Pairs:
    def by_tokens(a: Stretches, b: Stretches) -> Pairs:
        return kept_if(a, b, meeting(a.starts, a.ends - 1, b.starts, b.ends - 1), shown_by_tokens)

    def shown_by_tokens(a: Stretches, b: Stretches) -> Mask:
        return _has_some_of(a, b) | _has_some_of(b, a)

    def left_to_time(a: Stretches, b: Stretches) -> Mask:
        share_tokens = (a.starts < b.ends) & (b.starts < a.ends)
        one_speech = (a.persons == b.persons) | a.word_level & b.word_level
        settled = (
            are_linked(a)
            & are_linked(b)
            & np.where(share_tokens, are_exact(a) | are_exact(b), one_speech)
        )
        return ~settled & or_else(a.own_times & b.own_times, a, b, is_no_guess)

    def is_no_guess(a: Stretches, b: Stretches) -> Mask:
        """A phrase's time tells what a word may overlap, but not which are its phones."""
        alike = a.word_level & b.word_level | kinship.in_one_tree(a, b) & ~(
            a.own_times | b.own_times
        )
        return ~alike | _surely_lies_in(a, b, slack) | _surely_lies_in(b, a, slack)

    def left_open(a: Stretches, b: Stretches) -> Mask:
        kin = kinship.descends(a, b) | kinship.descends(b, a)
        return ~or_else(kin, a, b, kinship.are_parted)

    yield from kinship.descending(left, right)
    yield from ((rows, others) for others, rows in kinship.descending(right, left, strictly=True))
    in_time: Join = partial(coinciding_in_time, slack=slack)
    # Times could add nothing to these, and all the words of a phrase would meet each other.
    for ours, theirs in (
        (_lack_own_times, _lack_own_times),
        (are_exact, are_linked),
        (are_linked, are_exact),
    ):
        in_time = partial(_except_words, ours=ours, theirs=theirs, join=in_time)
    for pairs in (
        among(left, are_exact(left), right, are_linked(right), by_tokens),
        among(left, are_linked(left) & ~are_exact(left), right, are_exact(right), by_tokens),
        kept_if(left, right, in_time(left, right), left_to_time),
    ):
        yield from kept_if(left, right, pairs, left_open)


def _has_some_of(a: Stretches, b: Stretches) -> Mask:
    """Of two that share tokens. Only a whole phrase surely has a word that is somewhere in it."""
    has_all = (a.starts <= b.starts) & (b.ends <= a.ends)
    return are_exact(a) & (has_all | (b.links > Link.AMONG.value))


def _surely_lies_in(a: Stretches, b: Stretches, slack: int) -> Mask:
    return _has_measured_edges(b) & (a.lows >= b.lows - slack) & (a.highs <= b.highs + slack)


def coinciding_in_time(left: Stretches, right: Stretches, slack: int) -> Pairs:
    """The pairs that may share time."""

    def share_time(a: Stretches, b: Stretches) -> Mask:
        shared, shorter = _shared_time(a, b), np.minimum(a.highs - a.lows, b.highs - b.lows)
        shares = (shared > slack) | (shared > 0) & (shared == shorter)
        are_timed = _timed(a) & _timed(b) & ~a.are_untimed() & ~b.are_untimed()
        return (shares | _point_in(a, b) | _point_in(b, a)) & are_timed

    def join(a: Stretches, b: Stretches) -> Pairs:
        # Touching is not overlapping, so every interval but a point loses its last tick.
        ours, theirs = (np.maximum(side.lows, side.highs - 1) for side in (a, b))
        return kept_if(a, b, meeting(a.lows, ours, b.lows, theirs), share_time)

    return among(left, in_recordings(left), right, in_recordings(right), join)


def overlapping(left: Stretches, right: Stretches, slack: int) -> Pairs:
    def differ(a: Stretches, b: Stretches) -> Mask:
        if isinstance(a, Annotations) and isinstance(b, Annotations):
            return a.annotations != b.annotations
        other_tokens = (a.starts != b.starts) | (a.ends != b.ends)
        return other_tokens if are_exact(a).all() else other_tokens | (a.lows != b.lows)

    pairs = coinciding(left, right, slack)
    return kept_if(left, right, pairs, differ) if type(left) is type(right) else pairs
