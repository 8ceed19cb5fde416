"""The start and end of a merged TextGrid and of its tiers."""

from collections.abc import Sequence

from ordcorpus.merging.clashes import SIDES, Clash, merged_details
from ordcorpus.merging.outline import Details, Outline, OutlineAnnotation
from ordcorpus.merging.plan import MergePlan, PlannedTier
from ordcorpus.merging.textgrids import span_details, span_of


def merged_span(plan: MergePlan, outlines: Sequence[Outline]) -> Details:
    """Merge the file's span, and see that no tier is cut short of the other side's work."""
    versions = [outline.details for outline in outlines]
    details, disputed = merged_details(versions, plan.winner)
    if disputed:
        base, stored, incoming = ("{xmin}–{xmax}".format_map(version) for version in versions)
        cause = "both sides changed the TextGrid's start or end"
        plan.clashes.append(Clash("", None, None, base, stored, incoming, cause))
    for tier in plan.tiers:
        # A tier that spanned the whole file goes on doing so, even if only one side has it.
        if all(t.details == o.details for t, o in zip(tier.versions, outlines, strict=True) if t):
            tier.details = details
        if _keep_within(plan, tier):
            details = _union(details, tier.details)
    return details


def _keep_within(plan: MergePlan, tier: PlannedTier) -> bool:
    """Returns whether the tier had to stay longer, for an annotation of the winning side."""
    span, is_longer = span_of(tier.details), False
    for annotation in tier.annotations:
        if not annotation.is_kept or _lies_within(annotation.item, span):
            continue
        sides = ((annotation.versions[side], tier.versions[side]) for side in SIDES)
        if all(_lies_within(item, span_of(t.details)) for item, t in sides if item and t):
            plan.refuse([annotation], "it would lie beyond the tier's new start or end")
            if annotation.is_kept and (track := tier.versions[plan.winner]):
                tier.details, is_longer = _union(tier.details, track.details), True
    return is_longer


def _union(*spans: Details) -> Details:
    starts, ends = zip(*map(span_of, spans), strict=True)
    return span_details((min(starts), max(ends)))


def _lies_within(item: OutlineAnnotation, span: tuple[float, float]) -> bool:
    return span[0] <= (item.start or 0) and (item.end or 0) <= span[1]
