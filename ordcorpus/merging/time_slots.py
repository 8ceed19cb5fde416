"""The time slots of a merged ELAN file, and their order."""

from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from math import inf

from ordcorpus.merging.outline import Outline, OutlineAnnotation, OutlineTier, by_parent

_Position = tuple[float, int]
"""A time, and whether just before (-1), at (0) or just after (1) the slots that have it."""


@dataclass(slots=True, eq=False)
class Slot:
    time: float | None
    position: _Position
    """For a slot without a time, at first only where it would like to be."""
    attributes: dict[str, str] = field(default_factory=dict)


class TimeOrder:
    """ELAN knows a subdivision by the slots that it shares with its parent and its neighbours.

    It knows where an unaligned slot lies only by its place among the others.
    """

    def __init__(self, outline: Outline) -> None:
        self.edges: dict[OutlineAnnotation, tuple[Slot, Slot]] = {}
        self._earlier: dict[Slot, list[Slot]] = {}
        for track in outline.parents_first():
            for parent, chain in by_parent(i for i in track.items if not i.is_reference).items():
                self._add_chain(track, chain, self.edges.get(parent) if parent else None)
        self._place_unaligned()
        slots = dict.fromkeys([*self._earlier, *(s for pair in self.edges.values() for s in pair)])
        self.slots = sorted(slots, key=lambda slot: slot.position)

    def _add_chain(
        self, track: OutlineTier, chain: list[OutlineAnnotation], around: tuple[Slot, Slot] | None
    ) -> None:
        def slot(time: float | None, wish: _Position) -> Slot:
            return Slot(time, wish if time is None else (time, 0))

        is_subdivision = track.kind == "time_subdivision"
        previous, closing = around or (None, None)
        for item in chain:
            earliest, latest = item.bounds
            may_share = item.start is None and (item.is_joined or item is chain[0])
            if previous and previous.time == item.start and (is_subdivision or may_share):
                first = previous
                if first.time is None and item is not chain[0]:
                    first.position = (-inf, 1)
            else:
                first = slot(item.start, (-inf if earliest is None else earliest, 1))
            may_share = item is chain[-1] and (is_subdivision or item.end is None)
            if closing and closing.time == item.end and may_share:
                last = closing
            else:
                last = slot(item.end, (inf if latest is None else latest, -1))
            self._follow(previous, first)
            self._follow(first, last)
            self.edges[item], previous = (first, last), last
        self._follow(previous, closing)

    def _follow(self, earlier: Slot | None, later: Slot | None) -> None:
        if earlier and later and earlier is not later and None in (earlier.time, later.time):
            self._earlier.setdefault(later, []).append(earlier)

    def _place_unaligned(self) -> None:
        order = list(TopologicalSorter(self._earlier).static_order())
        self._earlier = {slot: self._earlier.get(slot, []) for slot in order}
        for slot in reversed(order):
            latest = slot.position if slot.time is None else (slot.time, -1)
            for earlier in self._earlier[slot]:
                if earlier.time is None:
                    earlier.position = min(earlier.position, latest)
        for slot in order:
            for earlier in self._earlier[slot] if slot.time is None else ():
                soonest = earlier.position if earlier.time is None else (earlier.time, 1)
                slot.position = max(slot.position, soonest)
