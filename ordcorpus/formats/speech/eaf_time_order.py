"""What an ELAN file says only through its time slots: order, bounds and parents."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from ordcorpus.model.document import Annotation, Tier

Slots = dict[Annotation, tuple[str, str]]
"""The first and the last time slot of each annotation of a tier."""


class TimeOrder:
    def __init__(self, times: dict[str, float | None]) -> None:
        self._times = times

    @cached_property
    def _places(self) -> dict[str, int]:
        return {slot: number for number, slot in enumerate(self._times)}

    @cached_property
    def _earlier(self) -> dict[str, float | None]:
        return _nearest_times(iter(self._times.items()))

    @cached_property
    def _later(self) -> dict[str, float | None]:
        return _nearest_times(reversed(self._times.items()))

    def chains(self, slots: Slots) -> list[list[Annotation]]:
        """In order of time, the runs that follow each other through slots without a time."""
        starting = {
            first: annotation
            for annotation, (first, _) in slots.items()
            if self._times.get(first) is None
        }
        following = {
            annotation: starting[last]
            for annotation, (_, last) in slots.items()
            if last in starting
        }
        chains = linked_chains(list(slots), following)
        for chain in chains:
            if chain[0].timing != "aligned":
                self._bound(chain, slots)
        place = self._places.get
        return sorted(chains, key=lambda run: (run[0].start or 0, place(slots[run[0]][0], 0)))

    def _bound(self, chain: list[Annotation], slots: Slots) -> None:
        """Give a chain the nearest known times around it. A missing slot gets the other edge's."""
        opening, closing = slots[chain[0]][0], slots[chain[-1]][1]
        start = self._earlier.get(opening, self._later.get(closing))
        end = self._later.get(closing, start)
        for annotation in chain:
            first, last = slots[annotation]
            annotation.start, annotation.end = start, end
            annotation.start_measured = self._times.get(first) is not None
            annotation.end_measured = self._times.get(last) is not None
            # A chain bounds its slots more surely than their order in the file does.
            if annotation is not chain[0]:
                self._earlier[first], self._later[first] = start, end


def adopt(
    chains: list[list[Annotation]], slots: Slots, parent: Tier, by_slot: dict[str, Annotation]
) -> None:
    """Find the parents of aligned annotations. `by_slot` has those by their first slots."""
    starts = [annotation.start or 0.0 for annotation in parent.annotations]
    for chain in chains:
        holder = None
        start, end = chain[0].start, chain[0].end
        if start is not None and end is not None:
            middle = (start + end) / 2
            before = bisect_right(starts, middle) - 1
            if before >= 0 and middle <= (parent.annotations[before].end or 0):
                holder = parent.annotations[before]
        for annotation in chain:
            holder = annotation.parent = by_slot.get(slots[annotation][0], holder)


def _nearest_times(slots: Iterator[tuple[str, float | None]]) -> dict[str, float | None]:
    """Each slot's own time, or else the last one met on the way to it."""
    nearest, known = {}, None
    for slot, time in slots:
        known = nearest[slot] = known if time is None else time
    return nearest


def linked_chains(
    annotations: list[Annotation], following: dict[Annotation, Annotation]
) -> list[list[Annotation]]:
    """Follow links from each annotation that nothing leads to. Even a loop loses none."""
    if not following:
        return [[annotation] for annotation in annotations]
    led_to = set(following.values())
    chains, seen = [], set()
    for head in sorted(annotations, key=led_to.__contains__):
        chain = []
        link: Annotation | None = head
        while link is not None and link not in seen:
            seen.add(link)
            chain.append(link)
            link = following.get(link)
        if chain:
            chains.append(chain)
    return chains
