"""Telling a corrected file from another recording's, an emptied or a cut-down one."""

from collections import Counter
from collections.abc import Hashable
from itertools import pairwise

from rapidfuzz.distance import Indel

from ordcorpus.errors import counted, listing
from ordcorpus.merging.outline import OutlineAnnotation, OutlineTier
from ordcorpus.merging.snapshot import Snapshot
from ordcorpus.merging.time_matching import (
    FEWEST_SHIFTED,
    match_by_time,
    offset,
    rigid_shifts,
    shared_time,
    times,
)

FEWEST_SUBSTANTIAL = 5
"""A file with fewer labelled annotations is too small to judge by its labels."""
_MOST_REPEATS = 2
"""A label that a tier has more often says little about which recording this is."""
_LEAST_LIKENESS = 0.6
_MOST_TIERS_NAMED = 5


def loss(before: Snapshot, after: Snapshot) -> str | None:
    """What would be lost if `after` replaced `before`, or None if it may be a correction."""
    old, new = (
        {track: [item for item in track.items if item.label.strip()] for track in s.outline.tracks}
        for s in (before, after)
    )
    total = sum(map(len, old.values()))
    kept = _with_counterparts(old, new)
    if total < FEWEST_SUBSTANTIAL:
        places = {item.bounds for items in new.values() for item in items}
        kept |= {item for items in old.values() for item in items if item.bounds in places}
    if 2 * len(kept) >= total:
        return None
    lost = Counter(track.name for track, items in old.items() for a in items if a not in kept)
    tiers = listing((f"{name} {count:,}" for name, count in lost.items()), _MOST_TIERS_NAMED)
    share = f"{lost.total():,} of its" if kept else "all its" if total > 1 else "its"
    return f"{share} {counted(total, 'annotation')} would be lost ({tiers})"


def _with_counterparts(
    old: dict[OutlineTier, list[OutlineAnnotation]], new: dict[OutlineTier, list[OutlineAnnotation]]
) -> set[OutlineAnnotation]:
    # An annotation may have moved to any tier.
    unchanged = {(item.bounds, item.label) for items in new.values() for item in items}
    sure = {a for items in old.values() for a in items if (a.bounds, a.label) in unchanged}
    likely, telling = set(), set()
    features = {track: _features(items) for track, items in new.items()}
    ranks = {track: rank for tracks in (old, new) for rank, track in enumerate(tracks)}
    for track, items in old.items():
        repeats = Counter(item.label for item in items)
        rare = {item for item in items if repeats[item.label] <= _MOST_REPEATS}
        telling |= rare
        if sure.issuperset(items) or not new:
            continue
        wanted = _features(items)
        likest = max(new, key=lambda t: ((wanted & features[t]).total(), ranks[t] == ranks[track]))
        for candidate in {likest, *(other for other in new if other.name == track.name)}:
            pairs = match_by_time(items, new[candidate])
            alike = {a for a, b in pairs.items() if _are_alike(a.label, b.label)}
            likely |= alike
            sure |= (alike & rare) | _in_step(items, pairs, alike)
    # Speaker codes and phones meet their like by chance, so the other labels must vouch for them.
    return sure | likely if 2 * len(telling & sure) > len(telling) > 0 else sure


def _features(items: list[OutlineAnnotation]) -> Counter[Hashable]:
    return Counter([*(item.label for item in items), *(item.bounds for item in items)])


def _are_alike(a: str, b: str) -> bool:
    """Whether one label may be the other respelled, or a good part of it."""
    shorter, longer = sorted((a.casefold(), b.casefold()), key=len)
    if " " in shorter.strip() and shorter in longer:
        return True
    return Indel.normalized_similarity(shorter, longer) >= _LEAST_LIKENESS


def _in_step(
    items: list[OutlineAnnotation],
    pairs: dict[OutlineAnnotation, OutlineAnnotation],
    alike: set[OutlineAnnotation],
) -> set[OutlineAnnotation]:
    """The annotations whose times are too close to their counterparts' to be chance."""
    exact = rigid_shifts(pairs.items())
    votes = Counter(exact.values())
    steady = {a for a, shift in exact.items() if shift == 0 or votes[shift] >= FEWEST_SHIFTED}
    # Any two recordings that were cut into equal pieces have the same times.
    steps = {offset(a, b) for a, b in pairwise(items)}
    if len(steps) < FEWEST_SHIFTED:
        steady &= alike
    close = [a in alike and _mostly_coincide(a, pairs[a]) for a in items]
    return steady | {a for n, a in enumerate(items) if all(close[max(n - 2, 0) : n + 3])}


def _mostly_coincide(a: OutlineAnnotation, b: OutlineAnnotation) -> bool:
    first, second = times(a), times(b)
    return 2 * shared_time(first, second) >= max(*first, *second) - min(*first, *second)
