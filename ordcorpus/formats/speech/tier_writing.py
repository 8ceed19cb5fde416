"""What writing ELAN and Praat files has in common: distinct tier names, and no overlaps."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ordcorpus.errors import UsageError, listing
from ordcorpus.formats.speech.proposed_tiers import PROPOSAL
from ordcorpus.model.document import Annotation, Document, Tier

ESTIMATED = "(estimated times)"
"""In the name of an exported tier whose times were spread evenly."""
SPEECH, NOT_SPEECH = "(speech)", "(not speech)"
"""In the name of an exported tier that an import would otherwise mistake."""
AS_DIVIDED = "(as divided)"
"""In the name of an exported word tier whose every label is one token."""
AS_TRANSCRIBED = "(as transcribed)"
"""In the name of an exported tier on which sil is a word, and no aligner's mark."""
WIDE_AT = "＠"
WITHOUT_LENGTH = "(points)"
"""In the name of the point tier that takes a tier's intervals without length."""
NOTATION = re.compile(r" \(((?:hiat|gat|jefferson|field) transcription)\)")
"""In the name of a TextGrid's tier, for the type that named its notation."""
POINTS = "Praat points"
"""The ELAN type of an exported point tier."""


class ConversionLosses:
    """What a format could not hold, and what was done about it."""

    def __init__(self) -> None:
        self._places: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, change: str, place: str, annotations: int = 0) -> None:
        self._places[change][place] += annotations

    def messages(self) -> list[str]:
        def described(place: str, number: int) -> str:
            return f"{number:,} on {place}" if number else place

        return [
            f"{change}: {listing(described(*item) for item in places.items())}"
            for change, places in self._places.items()
        ]


class UniqueNames:
    """Hands out names that differ, sparing those in `wanted` for their owners.

    >>> names = UniqueNames(taken=["a"], wanted=["a (2)"])
    >>> names.distinct("a"), names.distinct("a (2)")
    ('a (3)', 'a (2)')
    """

    _numbered = "{} ({})"

    def __init__(self, taken: Iterable[str] = (), wanted: Iterable[str] = ()) -> None:
        self._taken, self._wanted = set(taken), set(wanted)
        self._numbers: dict[str, int] = defaultdict(lambda: 1)

    def distinct(self, name: str) -> str:
        given = name
        while given in self._taken or (given != name and given in self._wanted):
            self._numbers[name] += 1
            given = self._numbered.format(name, self._numbers[name])
        self._taken.add(given)
        return given

    def of_tier(self, tier: Tier, usable: str, changes: ConversionLosses) -> str:
        """A distinct name for a tier, from the `usable` form of its own."""
        given = self.distinct(usable)
        if given != tier.name:
            changes.add("tiers renamed", f'"{tier.name}" to "{given}"')
        return given


class UniqueSpeakers(UniqueNames):
    """In a TextGrid, the tier speech@Ann (2) would be more of the first Ann's speech."""

    _numbered = "{} {}"


class PlacedAnnotation(NamedTuple):
    """An annotation with the times that it gets in the file."""

    start: float
    end: float
    annotation: Annotation


def layers(items: Iterable[PlacedAnnotation]) -> list[list[PlacedAnnotation]]:
    """Deal items out to lists without overlaps, each in order of time. Earlier items go first."""
    dealt: list[list[PlacedAnnotation]] = [[]]
    for item in items:
        for layer in dealt:
            place = bisect_left(layer, item.start, key=lambda other: other.start)
            clear_before = place == 0 or layer[place - 1].end <= item.start
            clear_after = place == len(layer) or item.start < layer[place].start >= item.end
            if clear_before and clear_after:
                layer.insert(place, item)
                break
        else:
            dealt.append([item])
    return dealt


def named_layers(
    items: Iterable[PlacedAnnotation], name: str, names: UniqueNames, changes: ConversionLosses
) -> dict[str, list[PlacedAnnotation]]:
    """A tier's items under its name, and those that overlap under further names."""
    first, *others = layers(items)
    tiers = {name: first}
    for layer in others:
        tiers[extra := names.distinct(name)] = layer
        changes.add("overlapping annotations moved to an extra tier", extra, len(layer))
    return tiers


def tier_name(content: str, speaker: str | None) -> str:
    """The last @ of a name tells the speaker, so one within an address is written wide."""
    return f"{content}@{speaker.replace('@', WIDE_AT)}" if speaker else content


def plain_name(name: str) -> str:
    """A tier's name without what an export says of it."""
    for remark in (ESTIMATED, SPEECH, NOT_SPEECH, AS_DIVIDED, AS_TRANSCRIBED, WITHOUT_LENGTH):
        name = name.replace(f" {remark}", "")
    return PROPOSAL.sub("", NOTATION.sub("", name))


def has_estimated_times(tier: Tier) -> bool:
    """Whether its name says that nobody measured its times. Writers keep both as they are."""
    return ESTIMATED in tier.name and tier.parent is None


def measured_start(annotation: Annotation) -> float | None:
    return annotation.start if annotation.start_measured else None


def measured_end(annotation: Annotation) -> float | None:
    return annotation.end if annotation.end_measured else None


def meet_unaligned(first: Annotation, second: Annotation) -> bool:
    """Whether two neighbours divide one stretch at a boundary that has no time."""
    return (
        measured_end(first) is None
        and measured_start(second) is None
        and (first.parent, first.start, first.end) == (second.parent, second.start, second.end)
    )


def parents_first(document: Document, elsewhere: Iterable[Tier] = ()) -> list[Tier]:
    """`elsewhere` has the parents that are in the file which the tiers will join."""
    present = {*document.tiers, *elsewhere}
    for tier in document.tiers:
        if tier.parent and tier.parent not in present:
            raise UsageError(
                f'tier "{tier.name}" lies under "{tier.parent.name}", which is not in the document'
            )
    return sorted(document.tiers, key=lambda tier: len(tier.ancestors()))


def without(forbidden: re.Pattern[str], text: str, place: str, changes: ConversionLosses) -> str:
    cleaned, replaced = forbidden.subn("\ufffd", text)
    if replaced:
        changes.add("characters that the format forbids replaced by \ufffd", place, replaced)
    return cleaned
