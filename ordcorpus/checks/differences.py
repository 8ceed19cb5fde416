"""Two versions of a tier, side by side."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ordcorpus.ingest.speech.tiers.comparison import TierIndex
from ordcorpus.model.document import Annotation, Tier
from ordcorpus.model.values import composed

Pair = tuple[Annotation | None, Annotation | None]


class Difference(NamedTuple):
    kind: Literal["label", "boundary", "only in A", "only in B"]
    a: Annotation | None
    b: Annotation | None


def label_of(annotation: Annotation | None) -> str:
    """A label as it is compared: spacing does not count, and no annotation is the empty label."""
    return composed(" ".join(annotation.value.split())) if annotation else ""


def start_of(pair: Pair) -> float:
    return min((annotation.start or 0 for annotation in pair if annotation), default=0)


def _distance(a: Annotation, b: Annotation) -> float:
    return abs((a.start or 0) - (b.start or 0)) + abs((a.end or 0) - (b.end or 0))


def paired(first: Tier, second: Tier, tolerance: float) -> list[Pair]:
    """Every labelled annotation once, in order of time, with its counterpart if it has one.

    Counterparts share at least half of the shorter one's time, and points lie within the
    tolerance. The pairs whose edges are closest are made first. Subdivisions without times of
    their own are all equally close, and among them equal labels go first.
    """
    ours, theirs = first.labelled(), TierIndex(second)
    rank = {annotation: number for number, annotation in enumerate(theirs.annotations)}

    def candidates(a: Annotation) -> list[Annotation]:
        if a.start is None or a.end is None:
            return []
        if a.start == a.end:
            return theirs.during(Annotation("", a.start - tolerance, a.end + tolerance))
        return theirs.during(a)

    options = sorted(
        (_distance(a, b), label_of(a) != label_of(b), number, rank[b])
        for number, a in enumerate(ours)
        for b in candidates(a)
    )
    partners: dict[int, Annotation] = {}
    free = dict(enumerate(theirs.annotations))
    for _, _, row, other in options:
        if row not in partners and other in free:
            partners[row] = free.pop(other)
    pairs: list[Pair] = [(a, partners.get(number)) for number, a in enumerate(ours)]
    return sorted([*pairs, *((None, b) for b in free.values())], key=start_of)


def edges_apart(a: Annotation, b: Annotation) -> float:
    """The larger distance between two annotations' starts or ends, where both are measured."""
    starts = abs((a.start or 0) - (b.start or 0)) if a.start_measured and b.start_measured else 0.0
    ends = abs((a.end or 0) - (b.end or 0)) if a.end_measured and b.end_measured else 0.0
    return max(starts, ends)


def differences(pairs: list[Pair], tolerance: float) -> Iterator[Difference]:
    for a, b in pairs:
        if a is None or b is None:
            yield Difference("only in A" if a else "only in B", a, b)
            continue
        if label_of(a) != label_of(b):
            yield Difference("label", a, b)
        if edges_apart(a, b) > tolerance:
            yield Difference("boundary", a, b)
