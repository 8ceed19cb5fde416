"""Which annotation became which, on a tier whose annotations all have times.

The surest signs go first. What stays unmatched counts as deleted and added, which is the safe
reading: any change to it on the other side is then a clash.
"""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import accumulate, islice

from rapidfuzz.distance import Indel

from ordcorpus.merging.outline import OutlineAnnotation

FEWEST_SHIFTED = 3
"""So many annotations that moved by the same amount were shifted together."""
_MOST_SHIFTS = 20
_MOST_CANDIDATES = 100

TimeSpan = tuple[float, float]
_Key = Callable[[OutlineAnnotation], Hashable]


class IntervalIndex:
    """Finds the spans that touch a stretch of time, even if they overlap each other."""

    def __init__(self, spans: Sequence[TimeSpan]) -> None:
        self.order = sorted(range(len(spans)), key=spans.__getitem__)
        self.spans = [spans[number] for number in self.order]
        self.reach = list(accumulate((end for _, end in self.spans), max))

    def touching(self, span: TimeSpan) -> Iterator[int]:
        place = bisect_left(self.spans, (span[1], float("inf"))) - 1
        while place >= 0 and self.reach[place] >= span[0]:
            if self.spans[place][1] >= span[0]:
                yield self.order[place]
            place -= 1


def times(item: OutlineAnnotation) -> TimeSpan:
    return item.bounds[0] or 0.0, item.bounds[1] or 0.0


def shared_time(a: TimeSpan, b: TimeSpan) -> float:
    return min(a[1], b[1]) - max(a[0], b[0])


def shifted(item: OutlineAnnotation, shift: float = 0.0) -> TimeSpan:
    """Times to the microsecond, since adding a shift is not exact."""
    start, end = times(item)
    return round(start + shift, 6), round(end + shift, 6)


def offset(a: OutlineAnnotation, b: OutlineAnnotation) -> float:
    return round(times(b)[0] - times(a)[0], 6)


def rigid_shifts(
    pairs: Iterable[tuple[OutlineAnnotation, OutlineAnnotation]],
) -> dict[OutlineAnnotation, float]:
    """How far each annotation has moved whose counterpart is just as long."""
    return {a: offset(a, b) for a, b in pairs if shifted(a, offset(a, b)) == shifted(b)}


def match_by_time(
    old: list[OutlineAnnotation], new: list[OutlineAnnotation]
) -> dict[OutlineAnnotation, OutlineAnnotation]:
    matcher = _Matcher(old, new)
    # Of two annotations that are alike in all else, the id tells which is which.
    matcher.pair(lambda item: (item.bounds, item.label, item.id))
    matcher.pair(lambda item: (item.bounds, item.label))
    if matcher.old and matcher.new:
        matcher.pair_shifted()
        matcher.pair(lambda item: item.bounds)
        matcher.pair_overlapping(same_label=True)
    if matcher.old and matcher.new:
        matcher.pair_by_neighbours(old, new)
        matcher.pair_overlapping(same_label=False)
        matcher.pair_moved(old, new)
    return matcher.pairs


class _Matcher:
    def __init__(self, old: list[OutlineAnnotation], new: list[OutlineAnnotation]) -> None:
        self.old, self.new = old, new
        self.pairs: dict[OutlineAnnotation, OutlineAnnotation] = {}

    def add(self, pairs: dict[OutlineAnnotation, OutlineAnnotation]) -> None:
        if pairs:
            self.pairs |= pairs
            taken = set(pairs.values())
            self.old = [item for item in self.old if item not in pairs]
            self.new = [item for item in self.new if item not in taken]

    def pair(self, key: _Key, new_key: _Key | None = None) -> None:
        waiting: dict[Hashable, deque[OutlineAnnotation]] = defaultdict(deque)
        for item in self.new if self.old else ():
            waiting[(new_key or key)(item)].append(item)
        self.add({a: queue.popleft() for a in self.old if (queue := waiting.get(key(a)))})

    def pair_shifted(self) -> None:
        def look(item: OutlineAnnotation) -> Hashable:
            return item.label, round(times(item)[1] - times(item)[0], 6)

        def look_with_step(items: list[OutlineAnnotation]) -> dict[OutlineAnnotation, Hashable]:
            steps = zip(items, [*items[1:], items[-1]], strict=True)
            return {a: (look(a), offset(a, b)) for a, b in steps}

        looks = look_with_step(self.old) | look_with_step(self.new)
        witnesses = _unique_pairs(self.old, self.new, looks.__getitem__)
        witnesses |= _unique_pairs(self.old, self.new, look)
        votes = Counter(offset(a, b) for a, b in witnesses.items())
        shifts = [s for s, count in votes.most_common(_MOST_SHIFTS) if count >= FEWEST_SHIFTED]
        for shift in shifts:
            self.pair_at(shift, lambda item: item.label)
        if shifts and votes[shifts[0]] > len(self.old):
            # Most were shifted, so those that were also relabelled are likely to be there too.
            self.pair(lambda item: item.bounds)
            self.pair_at(shifts[0], lambda item: None)

    def pair_at(self, shift: float, key: _Key) -> None:
        self.pair(lambda a: (shifted(a, shift), key(a)), lambda b: (shifted(b), key(b)))

    def pair_overlapping(self, *, same_label: bool) -> None:
        """The likest labels first, and then the most shared time."""
        timeline, options = IntervalIndex([times(item) for item in self.new]), []
        for number, a in enumerate(self.old):
            for other in islice(timeline.touching(first := times(a)), _MOST_CANDIDATES):
                b = self.new[other]
                second = times(b)
                shared = shared_time(first, second)
                if shared <= 0 or (same_label and a.label != b.label):
                    continue
                shorter = min(first[1] - first[0], second[1] - second[0])
                if same_label or 2 * shared >= shorter:
                    unlikeness = Indel.normalized_distance(a.label, b.label)
                    options.append((unlikeness, -shared, number, other))
        pairs, taken = {}, set()
        for *_, number, other in sorted(options):
            if self.old[number] not in pairs and other not in taken:
                pairs[self.old[number]] = self.new[other]
                taken.add(other)
        self.add(pairs)

    def pair_by_neighbours(
        self, old: list[OutlineAnnotation], new: list[OutlineAnnotation]
    ) -> None:
        """Three labels in a row that each version has once."""
        contexts: dict[OutlineAnnotation, Hashable] = {}
        for items in (old, new):
            labels = [None, *(item.label for item in items), None]
            contexts |= {item: tuple(labels[n : n + 3]) for n, item in enumerate(items)}
        free = {*self.old, *self.new}
        pairs = _unique_pairs(old, new, contexts.__getitem__)
        self.add({a: b for a, b in pairs.items() if a in free and b in free})

    def pair_moved(self, old: list[OutlineAnnotation], new: list[OutlineAnnotation]) -> None:
        """The same label and id after the same matched annotation."""
        anchors: dict[OutlineAnnotation, OutlineAnnotation | None] = {}
        for items, counterparts in ((old, self.pairs), (new, {b: b for b in self.pairs.values()})):
            anchor = None
            for item in items:
                anchor = anchors[item] = counterparts.get(item, anchor)
        self.add(_unique_pairs(self.old, self.new, lambda a: (anchors[a], a.label, a.id)))
        self.add(_unique_pairs(self.old, self.new, lambda a: (a.label, a.id) if a.id else a))


def _unique_pairs(
    old: list[OutlineAnnotation], new: list[OutlineAnnotation], key: _Key
) -> dict[OutlineAnnotation, OutlineAnnotation]:
    def unique(items: list[OutlineAnnotation]) -> dict[Hashable, OutlineAnnotation]:
        keys = [key(item) for item in items]
        counts = Counter(keys)
        return {k: item for k, item in zip(keys, items, strict=True) if counts[k] == 1}

    counterparts = unique(new)
    return {item: counterparts[k] for k, item in unique(old).items() if k in counterparts}
