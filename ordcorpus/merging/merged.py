"""Merging two versions of a file that were both made from a third."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from ordcorpus.errors import SourceError, listing
from ordcorpus.merging.annotation_merging import plan_annotations
from ordcorpus.merging.clashes import BASE, INCOMING, SIDES, STORED, Clash
from ordcorpus.merging.comparing import differences, is_equivalent
from ordcorpus.merging.constraints import enforce
from ordcorpus.merging.matching import match
from ordcorpus.merging.outline import Outline, OutlineAnnotation, OutlineTier
from ordcorpus.merging.plan import MergePlan, Planned, PlannedTier, placed
from ordcorpus.merging.snapshot import Merger, Snapshot
from ordcorpus.merging.tier_merging import plan_tiers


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

    if len(titles := {side.title for side in (base, stored, incoming)}) > 1:
        return unmergeable(f"files of two formats cannot be merged ({listing(sorted(titles))})")
    if (merger := stored.merger) is None:
        return unmergeable(f"two edited copies of one {stored.title} cannot be merged")
    outlines[INCOMING] = merger.comparable_incoming(outlines)
    plan = MergePlan(INCOMING if prefer == "incoming" else STORED)
    expected, content = _merged(plan, outlines, merger)
    clashes = sorted(plan.clashes, key=lambda clash: (clash.start is not None, clash.start or 0))
    if clashes and prefer is None:
        return Merged(None, clashes)
    result = replace(stored, content=content)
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


def _merged(plan: MergePlan, outlines: Sequence[Outline], merger: Merger) -> tuple[Outline, bytes]:
    matchings = {side: match(outlines[BASE], outlines[side]) for side in SIDES}
    tiers = plan_tiers(plan, outlines, matchings)
    refusals = [r for tier in plan.tiers for r in plan_annotations(plan, tier, matchings)]
    for annotations, cause in refusals:
        plan.refuse(annotations, cause)
    details = merger.merged_details(plan, outlines)
    enforce(plan)
    tracks, items = _tracks(plan, tiers)
    outline = replace(outlines[STORED], tracks=tracks, details=details)
    return outline, merger.content(outline, plan, items, outlines)


def _tracks(
    plan: MergePlan, order: list[PlannedTier]
) -> tuple[list[OutlineTier], dict[Planned, OutlineAnnotation]]:
    tracks: dict[PlannedTier | None, OutlineTier] = {}
    items: dict[Planned, OutlineAnnotation] = {}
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
        tracks[tier] = OutlineTier(tier.name, kind, [items[a] for a in kept], tier.details, parent)
    return [tracks[tier] for tier in order], items
