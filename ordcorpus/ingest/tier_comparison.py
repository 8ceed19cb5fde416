"""How two tiers relate in time and wording."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate

import regex

from ordcorpus.language.words import JAPANESE_LETTERS, fold_case
from ordcorpus.model.document import Annotation, Tier

_SAMPLED = 200
_TOLERANCE = 0.002
# Japanese has no spaces, so its tiers are compared character by character.
_UNIT = regex.compile(
    rf"[{JAPANESE_LETTERS}]|[[\p{{L}}\p{{N}}\p{{M}}]--[{JAPANESE_LETTERS}]]+", regex.V1
)


def _units(annotation: Annotation) -> list[str]:
    return _UNIT.findall(fold_case(annotation.value))


def overlap(first: Annotation, second: Annotation) -> float:
    """The seconds that two annotations share; negative if they lie apart."""
    return min(first.end or 0, second.end or 0) - max(first.start or 0, second.start or 0)


def duration(annotation: Annotation) -> float:
    return overlap(annotation, annotation)


class Timeline:
    """A tier's labelled annotations, searchable by time and by parent."""

    def __init__(self, tier: Tier) -> None:
        self.tier = tier
        self.annotations = tier.labelled()
        self._timed = sorted(
            (a for a in self.annotations if a.start is not None and a.end is not None),
            key=lambda annotation: annotation.start or 0,
        )
        self._starts = [annotation.start or 0 for annotation in self._timed]
        self._reach = list(accumulate((annotation.end or 0 for annotation in self._timed), max))

    @cached_property
    def sample(self) -> list[Annotation]:
        """Enough annotations, evenly spread, to judge the tier by."""
        return self.annotations[:: len(self.annotations) // _SAMPLED + 1]

    @cached_property
    def _children(self) -> dict[Annotation | None, list[Annotation]]:
        """Annotations by each of their ancestors."""
        children: dict[Annotation | None, list[Annotation]] = {}
        for annotation in self.annotations:
            ancestor = annotation.parent
            while ancestor:
                children.setdefault(ancestor, []).append(annotation)
                ancestor = ancestor.parent
        return children

    def during(self, other: Annotation) -> list[Annotation]:
        """The annotations that share at least half of their time, or of the other's, with it."""
        first = bisect_right(self._reach, other.start or 0)
        last = bisect_left(self._starts, other.end or 0)
        return [
            own
            for own in self._timed[first:last]
            if 2 * overlap(own, other) >= min(duration(own), duration(other))
        ]

    def belonging_to(self, other: Annotation, tier: Tier) -> list[Annotation]:
        """The annotations tied to one on another tier: by parents if any lead there, or by time."""
        if tier in self.tier.ancestors():
            return self._children.get(other, [])
        if self.tier in tier.ancestors():
            ancestor: Annotation | None = other
            for _ in range(tier.ancestors().index(self.tier) + 1):
                ancestor = ancestor and ancestor.parent
            return [ancestor] if ancestor and ancestor.value.strip() else []
        return self.during(other)

    def best_for(self, other: Annotation, tier: Tier) -> Annotation | None:
        """The annotation tied to another, unless a different label has as good a claim."""
        claims: Counter[str] = Counter()
        candidates = self.belonging_to(other, tier)
        for candidate in candidates:
            claims[candidate.value.strip()] += overlap(candidate, other)  # type: ignore[assignment]
        ranked = claims.most_common(2)
        if not ranked or (len(ranked) == 2 and 2 * ranked[1][1] >= ranked[0][1]):
            return None
        return next(c for c in candidates if c.value.strip() == ranked[0][0])

    def share_during(self, other: "Timeline") -> float:
        """The share of annotations that coincide with one of the other tier's."""
        return _share(bool(other.during(annotation)) for annotation in self.sample)

    def share_repeating(self, other: "Timeline") -> float:
        """The share of this tier's words that the other tier has at the same time."""
        found = total = 0
        spoken: dict[Annotation, set[str]] = {}
        for annotation in self.sample:
            partners = other.during(annotation)
            spoken |= {p: set(_units(p)) for p in partners if p not in spoken}
            units = _units(annotation)
            found += sum(any(unit in spoken[partner] for partner in partners) for unit in units)
            total += len(units)
        return found / total if total else 0

    def share_on_edges(self, other: "Timeline") -> float:
        """The share of annotations that start and end where the other tier's do."""
        ends = sorted(annotation.end or 0 for annotation in other._timed)
        return _share(
            _holds(other._starts, annotation.start or 0) and _holds(ends, annotation.end or 0)
            for annotation in self.sample
        )


def _holds(times: list[float], time: float) -> bool:
    return bisect_left(times, time - _TOLERANCE) < bisect_right(times, time + _TOLERANCE)


def _share(flags: Iterable[bool]) -> float:
    listed = list(flags)
    return sum(listed) / len(listed) if listed else 0
