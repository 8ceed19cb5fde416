"""Which tier became which, and which annotation."""

from collections import Counter
from collections.abc import Hashable
from functools import cache
from typing import NamedTuple

from ordcorpus.merging.chain_matching import match_chain
from ordcorpus.merging.outline import Outline, OutlineAnnotation, OutlineTier, by_parent
from ordcorpus.merging.time_matching import match_by_time


class Matching(NamedTuple):
    """Which tier and annotation of the earlier version became which of the later."""

    tracks: dict[OutlineTier, OutlineTier]
    items: dict[OutlineAnnotation, OutlineAnnotation]


def match(before: Outline, after: Outline) -> Matching:
    tracks = _match_tracks(before, after)
    items: dict[OutlineAnnotation, OutlineAnnotation] = {}
    for old, new in tracks.items():
        if old.is_chained or new.is_chained:
            chains = by_parent(new.items)
            for parent, chain in by_parent(old.items).items():
                if parent is None or parent in items:
                    counterpart = None if parent is None else items[parent]
                    items.update(match_chain(chain, chains.get(counterpart, [])))
        elif _places(old) == _places(new):
            items.update(zip(old.items, new.items, strict=True))
        else:
            items |= match_by_time(old.items, new.items)
    return Matching(tracks, items)


def _places(track: OutlineTier) -> list[Hashable]:
    return [(item.bounds, item.label) for item in track.items]


def _match_tracks(before: Outline, after: Outline) -> dict[OutlineTier, OutlineTier]:
    """Match tiers, parents first. A tier that got another parent or kind is another tier."""
    pairs: dict[OutlineTier, OutlineTier] = {}
    old_families, new_families = _families(before), _families(after)
    for (parent, kind), old in old_families.items():
        if parent is None or parent in pairs:
            counterpart = None if parent is None else pairs[parent]
            pairs |= _match_siblings(old, new_families.get((counterpart, kind), []))
    return pairs


def _families(outline: Outline) -> dict[tuple[OutlineTier | None, str], list[OutlineTier]]:
    families: dict[tuple[OutlineTier | None, str], list[OutlineTier]] = {}
    for track in outline.parents_first():
        families.setdefault((track.parent, track.kind), []).append(track)
    return families


def _match_siblings(
    old: list[OutlineTier], new: list[OutlineTier]
) -> dict[OutlineTier, OutlineTier]:
    @cache
    def places(track: OutlineTier) -> Counter[Hashable]:
        return Counter(_places(track))

    @cache
    def labels(track: OutlineTier) -> Counter[str]:
        return Counter(item.label for item in track.items)

    def same_places(a: OutlineTier, b: OutlineTier) -> float:
        return (places(a) & places(b)).total() / max(len(a.items), 1)

    def same_labels(a: OutlineTier, b: OutlineTier) -> float:
        if not (a.items or b.items):
            return float(a.details == b.details)
        return (labels(a) & labels(b)).total() / max(len(a.items), len(b.items))

    pairs: dict[OutlineTier, OutlineTier] = {}

    def pair(options: list[tuple[float, OutlineTier, OutlineTier]], least: float) -> None:
        taken = set(pairs.values())
        for score, a, b in sorted(options, key=lambda option: -option[0]):
            if score >= least and a not in pairs and b not in taken:
                pairs[a] = b
                taken.add(b)

    def free() -> list[tuple[OutlineTier, OutlineTier]]:
        taken = set(pairs.values())
        left = [b for b in new if b not in taken]
        return [(a, b) for a in old if a not in pairs for b in left]

    named: dict[str, list[OutlineTier]] = {}
    for track in new:
        named.setdefault(track.name, []).append(track)
    namesakes = [(a, b) for a in old for b in named.get(a.name, [])]
    if len(old) == len(new) == len(namesakes) == 1:
        return dict(namesakes)
    pair([(1 if _places(a) == _places(b) else same_places(a, b), a, b) for a, b in namesakes], 0.5)
    # Content goes before the name, as two speakers' tiers may have swapped theirs. But a tier
    # that is still there was not renamed to a new one that holds its former annotations.
    old_names = {track.name for track in old}
    swaps = [(a, b) for a, b in free() if a.name not in named or b.name in old_names]
    pair([(same_places(a, b), a, b) for a, b in swaps], 0.5)
    pair([(same_labels(a, b), a, b) for a, b in namesakes if a not in pairs], 0)
    pair([(same_labels(a, b), a, b) for a, b in free()], 0.5)
    return pairs
