"""A transcript as it is compared and merged, whichever program saved it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from lxml import etree

from ordcorpus.model.document import TierKind

Details = Mapping[str, str]
"""What a file says of something and we only carry along, by name. Never changed in place."""
NO_DETAILS: Details = {}
VOCABULARY_LINK = "CVE_REF"


@dataclass(slots=True, eq=False)
class OutlineAnnotation:
    """An annotation or, without label and length, a Praat boundary between two empty intervals."""

    label: str
    start: float | None
    end: float | None
    """Its own times in seconds. An unaligned edge and a reference annotation have none."""
    bounds: tuple[float | None, float | None]
    """The nearest known times around it."""
    typed: str
    """The label as the file spells it, with Praat's trigraphs."""
    details: Details
    id: str | None = None
    parent: "OutlineAnnotation | None" = None
    is_reference: bool = False
    is_joined: bool = False
    """Whether it starts at the time slot at which another on its tier ends."""
    links: int = 0
    """How many of ELAN's reference links name it."""

    @property
    def span(self) -> tuple[float, float] | None:
        return None if self.start is None or self.end is None else (self.start, self.end)


@dataclass(eq=False)
class OutlineTier:
    """A tier."""

    name: str
    kind: TierKind
    items: list[OutlineAnnotation]
    details: Details
    parent: "OutlineTier | None" = None

    @cached_property
    def is_chained(self) -> bool:
        """Whether annotations have their place by their order under a parent, and not by time."""
        if self.kind not in ("interval", "point", "included_in"):
            return True
        return any(item.start is None or item.end is None for item in self.items)

    @property
    def depth(self) -> int:
        return self.parent.depth + 1 if self.parent else 0


@dataclass
class Outline:
    tracks: list[OutlineTier]
    details: Details = field(default_factory=dict)
    """A TextGrid's start and end."""
    xml: etree._Element | None = None
    """An ELAN file without its annotations and time slots."""
    has_tier_order: bool = False
    """Whether the order of the tiers is the user's work, as in a TextGrid."""
    has_bare_boundaries: bool = False
    """Whether an item without a label is a boundary between two empty intervals."""

    def parents_first(self) -> list[OutlineTier]:
        return sorted(self.tracks, key=lambda track: track.depth)

    def is_bare_boundary(self, track: OutlineTier, item: OutlineAnnotation) -> bool:
        return self.has_bare_boundaries and track.kind == "interval" and not item.label


def with_times(item: OutlineAnnotation) -> str:
    """A label and its own times, for people to read."""
    if item.is_reference:
        return item.label
    start, end = ("?" if t is None else repr(t).removesuffix(".0") for t in (item.start, item.end))
    times = start if start == end != "?" else f"{start}–{end}"
    return f"{item.label} [{times}]".lstrip()


def by_parent(
    items: Iterable[OutlineAnnotation],
) -> dict[OutlineAnnotation | None, list[OutlineAnnotation]]:
    groups: dict[OutlineAnnotation | None, list[OutlineAnnotation]] = defaultdict(list)
    for item in items:
        groups[item.parent].append(item)
    return groups
