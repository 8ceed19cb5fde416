"""The outline of a file of any format, from what its reader yields. It serves to compare."""

from ordcorpus.merging.outline import NO_DETAILS, Details, Outline, OutlineAnnotation, OutlineTier
from ordcorpus.model.document import Annotation, Document, Tier

_TIER_DETAILS = ("participant", "annotator", "type", "language", "vocabulary")


def document_outline(document: Document) -> Outline:
    items = {a: _item(a) for tier in document.tiers for a in tier.annotations}
    for annotation, item in items.items():
        item.parent = items.get(annotation.parent) if annotation.parent else None
    tracks = {
        tier: OutlineTier(
            tier.name, tier.kind, [items[a] for a in tier.annotations], _details(tier)
        )
        for tier in document.tiers
    }
    for tier, track in tracks.items():
        track.parent = tracks[tier.parent] if tier.parent else None
    recordings = ", ".join(link.url or link.relative_url or "" for link in document.media)
    return Outline(list(tracks.values()), {"media": recordings} if recordings else {})


def _item(annotation: Annotation) -> OutlineAnnotation:
    label, bounds = annotation.value, (annotation.start, annotation.end)
    if annotation.timing == "inherited":
        return OutlineAnnotation(label, None, None, bounds, label, NO_DETAILS, is_reference=True)
    start = annotation.start if annotation.start_measured else None
    end = annotation.end if annotation.end_measured else None
    return OutlineAnnotation(label, start, end, bounds, label, NO_DETAILS)


def _details(tier: Tier) -> Details:
    return {name: value for name in _TIER_DETAILS if (value := getattr(tier, name))}
