"""Merging two versions of a file that were both made from a third."""

from collections.abc import Sequence
from itertools import count
from typing import Literal, NamedTuple

from ordcorpus.errors import SourceError
from ordcorpus.merging.annotation_merging import plan_annotations
from ordcorpus.merging.clashes import BASE, INCOMING, SIDES, STORED, Clash
from ordcorpus.merging.comparing import differences, is_equivalent
from ordcorpus.merging.constraints import enforce
from ordcorpus.merging.declarations import DELETED, drop_broken_links, keep_declared
from ordcorpus.merging.eaf_content import eaf_content, highest_id
from ordcorpus.merging.matching import match
from ordcorpus.merging.outline import Item, Outline, Track
from ordcorpus.merging.plan import Plan, Planned, PlannedTier, placed
from ordcorpus.merging.settings import Part, merged_settings, settings_of
from ordcorpus.merging.snapshot import Snapshot
from ordcorpus.merging.spans import merged_span
from ordcorpus.merging.textgrids import textgrid_content
from ordcorpus.merging.tier_merging import plan_tiers
from ordcorpus.merging.vocabularies import with_stored_entry_ids


class Merged(NamedTuple):
    content: bytes | None
    """None if there are clashes and no side is preferred."""
    clashes: list[Clash]
    """In order of time. With a preference, these are what the other side lost."""


def merge(
    base: Snapshot,
    stored: Snapshot,
    incoming: Snapshot,
    prefer: Literal["stored", "incoming"] | None = None,
) -> Merged:
    """Keep both sides' changes to `base`. The preferred side wins where they clash."""
    outlines = [base.outline, stored.outline, incoming.outline]
    if is_equivalent(base, stored):
        return Merged(incoming.content, [])
    if is_equivalent(base, incoming) or is_equivalent(stored, incoming):
        return Merged(stored.content, [])

    def unmergeable(cause: str) -> Merged:
        whole = {"stored": stored.content, "incoming": incoming.content, None: None}[prefer]
        return Merged(whole, [Clash("", None, None, None, None, None, cause)])

    if len({outline.xml is None for outline in outlines}) > 1:
        return unmergeable("an ELAN file cannot be merged with a TextGrid")
    outlines[INCOMING] = with_stored_entry_ids(*outlines)
    plan = Plan(INCOMING if prefer == "incoming" else STORED)
    expected, content = _merged(plan, outlines)
    clashes = sorted(plan.clashes, key=lambda clash: (clash.start is not None, clash.start or 0))
    if clashes and prefer is None:
        return Merged(None, clashes)
    result = Snapshot(content, stored.path, stored.encoding)
    if fault := _misreading(expected, result):
        return unmergeable(f"the two sides' changes cannot be written as one file: {fault}")
    return Merged(stored.content if is_equivalent(stored, result) else content, clashes)


def _misreading(expected: Outline, result: Snapshot) -> str | None:
    """The first way in which the written file is not what was planned."""
    try:
        outline = result.outline
    except SourceError as error:
        return error.cause
    for _, change in differences(expected, outline):
        if change.kind not in ("settings", "details"):
            return f'"{change.before or change.after}" on the tier "{change.tier}" would change'
    return None


def _merged(plan: Plan, outlines: Sequence[Outline]) -> tuple[Outline, bytes]:
    matchings = {side: match(outlines[BASE], outlines[side]) for side in SIDES}
    tiers = plan_tiers(plan, outlines, matchings)
    refusals = [r for tier in plan.tiers for r in plan_annotations(plan, tier, matchings)]
    for annotations, cause in refusals:
        plan.refuse(annotations, cause)
    xml = outlines[STORED].xml
    details = merged_span(plan, outlines) if xml is None else {}
    enforce(plan)
    tracks, items = _tracks(plan, tiers)
    outline = Outline(tracks, details, xml)
    if xml is None:
        return outline, textgrid_content(outline)
    _give_ids(items, outlines)
    versions = [_settings(plan, version, items) for version in outlines]
    merged = merged_settings(versions, plan.winner, plan.clashes) or versions[STORED]
    settings = Part(merged.values, dict(merged.parts))
    drop_broken_links(settings)
    keep_declared(outline, settings, versions, plan.clashes)
    return outline, eaf_content(outline, settings, xml)


def _tracks(plan: Plan, order: list[PlannedTier]) -> tuple[list[Track], dict[Planned, Item]]:
    tracks: dict[PlannedTier | None, Track] = {}
    items: dict[Planned, Item] = {}
    ranks: dict[Planned | None, int] = {}
    for tier in plan.tiers:
        kept = [annotation for annotation in tier.annotations if annotation.is_kept]
        if all(annotation.item.span for annotation in kept):
            kept.sort(key=lambda annotation: annotation.item.span or ())
        else:
            kept.sort(key=lambda annotation: ranks.get(annotation.parent, -1))
        for rank, annotation in enumerate(kept):
            item = items[annotation] = placed(annotation.item, annotation.item, annotation.item)
            item.parent = items.get(annotation.parent) if annotation.parent else None
            if item.is_reference and item.parent:
                item.bounds = item.parent.bounds
            ranks[annotation] = rank
        kind, parent = tier.any_version.kind, tracks.get(tier.parent)
        tracks[tier] = Track(tier.name, kind, [items[a] for a in kept], tier.details, parent)
    return [tracks[tier] for tier in order], items


def _give_ids(items: dict[Planned, Item], outlines: Sequence[Outline]) -> None:
    """Stored annotations keep their ids, and the others theirs if nothing has them."""
    everything = [item for outline in outlines for track in outline.tracks for item in track.items]
    unused = (f"a{number}" for number in count(highest_id(everything) + 1))
    taken = set()
    for annotation in sorted(items, key=lambda annotation: annotation.versions[STORED] is None):
        name = (annotation.versions[STORED] or annotation.item).id
        items[annotation].id = next(unused) if not name or name in taken else name
        taken.add(items[annotation].id)


def _settings(plan: Plan, version: Outline, items: dict[Planned, Item]) -> Part:
    names = {}
    for item in (item for track in version.tracks for item in track.items if item.links):
        merged = items.get(plan.planned[item]) if item in plan.planned else None
        names[item.id] = merged.id if merged else DELETED
    if version.xml is None:
        return Part({}, {})
    return settings_of(version.xml, lambda name: names.get(name) or name)
