"""What differs between two versions of a file."""

from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ordcorpus.merging.matching import Matching, match
from ordcorpus.merging.outline import Details, Outline, OutlineAnnotation, OutlineTier, with_times
from ordcorpus.merging.settings import differing_settings, settings_of, significant
from ordcorpus.merging.snapshot import Snapshot


class Change(NamedTuple):
    """One difference, at the later version's times if it has the annotation.

    | kind | before and after |
    |---|---|
    | label, added, deleted | the labels |
    | boundary | the label with its times; only the time, between two empty Praat intervals |
    | details | what else an annotation carries, such as its link to a vocabulary |
    | tier added, tier deleted, tier renamed | the names |
    | tier details | a tier's participant, type and so on |
    | tier order | a TextGrid's tier names |
    | settings | a type, a vocabulary entry, a licence and so on; `tier` is empty |
    """

    tier: str
    start: float | None
    end: float | None
    before: str | None
    after: str | None
    kind: str


def changes(before: Snapshot | None, after: Snapshot | None) -> list[Change]:
    """All differences in order of time, after those without one. None is a missing file."""
    old, new = (snapshot.outline if snapshot else Outline([]) for snapshot in (before, after))
    listed = [change for _, change in differences(old, new)]
    if before is None or after is None:
        listed = [change for change in listed if change.kind != "settings"]
    return sorted(listed, key=lambda change: (change.start is not None, change.start or 0))


def distance(a: Snapshot, b: Snapshot) -> tuple[int, int]:
    """How many annotations, tiers and settings differ, and how many words in their labels."""
    if _are_identical(a, b):
        return 0, 0
    subjects, words = set(), 0
    for subject, change in differences(a.outline, b.outline):
        subjects.add(subject)
        if change.kind in ("label", "added", "deleted"):
            old, new = (change.before or "").split(), (change.after or "").split()
            words += Levenshtein.distance(old, new)
    return len(subjects), words


def is_equivalent(a: Snapshot, b: Snapshot) -> bool:
    """Whether nothing that a user made differs."""
    if _are_identical(a, b):
        return True
    if a.merger is None or b.merger is None:
        return False  # They may differ in what their reader passes over.
    if _labelled(a.outline) != _labelled(b.outline):
        return False  # This much is seen without matching.
    return next(differences(a.outline, b.outline), None) is None


def _labelled(outline: Outline) -> set[tuple[str, float | None, float | None]]:
    items = (item for track in outline.tracks for item in track.items)
    return {(item.label, item.start, item.end) for item in items if item.label}


def _are_identical(a: Snapshot, b: Snapshot) -> bool:
    if (a.content, a.encoding) != (b.content, b.encoding):
        return False
    return a.outline is not None  # A bad file is refused even so.


def differences(old: Outline, new: Outline) -> Iterator[tuple[object, Change]]:
    """Each change, with the annotation, tier or setting that it concerns."""
    matching = match(old, new)
    origins = {b: a for a, b in matching.tracks.items()}
    for track in old.tracks:
        if track not in matching.tracks:
            yield track, Change(track.name, None, None, track.name, None, "tier deleted")
            yield from _item_changes(
                old, new, track, OutlineTier(track.name, "interval", [], {}), matching
            )
    for track in new.tracks:
        origin = origins.get(track)
        if origin is None:
            yield track, Change(track.name, None, None, None, track.name, "tier added")
            origin = OutlineTier(track.name, "interval", [], track.details)
        if origin.name != track.name:
            yield track, Change(track.name, None, None, origin.name, track.name, "tier renamed")
        if shown := _differing(origin.details, track.details):
            yield track, Change(track.name, None, None, *shown, "tier details")
        yield from _item_changes(old, new, origin, track, matching)
    if old.has_tier_order and new.has_tier_order:
        kept = [matching.tracks[track] for track in old.tracks if track in matching.tracks]
        if kept != [track for track in new.tracks if track in origins]:
            before, after = (", ".join(t.name for t in outline.tracks) for outline in (old, new))
            yield "order", Change("", None, None, before, after, "tier order")
    for setting in _setting_changes(old, new, matching):
        yield setting, Change("", None, None, *setting, "settings")


def _differing(old: Details, new: Details) -> tuple[str | None, str | None] | None:
    if old == new or (old := significant(old)) == (new := significant(new)):
        return None
    before, after = (
        ", ".join(f"{name}={value}" for name, value in a.items() if b.get(name) != value) or None
        for a, b in ((old, new), (new, old))
    )
    return before, after


def _item_changes(
    old: Outline, new: Outline, origin: OutlineTier, track: OutlineTier, matching: Matching
) -> Iterator[tuple[OutlineAnnotation, Change]]:
    name, kept, deleted = track.name, set(), []
    for a in origin.items:
        if (b := matching.items.get(a)) is None:
            deleted.append(a)
            continue
        kept.add(b)
        if a.label != b.label:
            yield b, Change(name, *b.bounds, a.label, b.label, "label")
        if a.start != b.start or a.end != b.end:
            yield b, Change(name, *b.bounds, with_times(a), with_times(b), "boundary")
        if a.details is not b.details and (shown := _differing(a.details, b.details)):
            yield b, Change(name, *b.bounds, *shown, "details")
    added = [b for b in track.items if b not in kept]
    # A boundary is still there when the interval beside it gets or loses its label.
    edges = {time for b in track.items for time in b.bounds} if deleted else set()
    for a in deleted:
        if not old.is_bare_boundary(origin, a):
            yield a, Change(name, *a.bounds, a.label, None, "deleted")
        elif a.start not in edges:
            yield a, Change(name, *a.bounds, with_times(a), None, "boundary")
    edges = {time for a in origin.items for time in a.bounds} if added else set()
    for b in added:
        if not new.is_bare_boundary(track, b):
            yield b, Change(name, *b.bounds, None, b.label, "added")
        elif b.start not in edges:
            yield b, Change(name, *b.bounds, None, with_times(b), "boundary")


def _setting_changes(
    old: Outline, new: Outline, matching: Matching
) -> Iterator[tuple[str | None, str | None]]:
    if shown := _differing(old.details, new.details):
        yield shown
    later_ids = {a.id: b.id or "" for a, b in matching.items.items() if a.links}
    yield from differing_settings(
        None if old.xml is None else settings_of(old.xml, lambda name: later_ids.get(name, name)),
        None if new.xml is None else settings_of(new.xml, str),
    )
