"""From a TextGrid to its outline, and back."""

from pathlib import Path

from ordcorpus.formats.speech.textgrid import read_whole_textgrid
from ordcorpus.formats.speech.textgrid_writing import with_gaps, write_whole_textgrid
from ordcorpus.formats.speech.trigraphs import without_trigraphs
from ordcorpus.merging.outline import NO_DETAILS, Details, Outline, OutlineAnnotation, OutlineTier
from ordcorpus.model.document import Annotation, Document, Tier


def textgrid_outline(data: bytes, path: Path, encoding: str | None) -> Outline:
    whole = read_whole_textgrid(data, path, encoding)
    tracks = [OutlineTier(t.name, t.kind, _items(t), span_details(t.span)) for t in whole.tiers]
    return Outline(tracks, span_details(whole.span), has_tier_order=True, has_bare_boundaries=True)


def span_details(span: tuple[float, float] | None) -> Details:
    start, end = span or (0.0, 0.0)
    return {"xmin": repr(start + 0.0), "xmax": repr(end + 0.0)}


def span_of(details: Details) -> tuple[float, float]:
    return float(details["xmin"]), float(details["xmax"])


def _items(tier: Tier) -> list[OutlineAnnotation]:
    items, other_edges = [], set(tier.span or ())
    gap_edges: set[float] = set()
    for annotation in tier.annotations:
        typed, edges = annotation.value, (annotation.start or 0.0, annotation.end or 0.0)
        if typed or tier.kind == "point":
            label = without_trigraphs(typed) if "\\" in typed else typed
            items.append(OutlineAnnotation(label, *edges, edges, typed, NO_DETAILS))
            other_edges.update(edges)
        else:
            gap_edges.update(edges)
    # People cut a recording up before they transcribe it, so these boundaries are work too.
    items += [OutlineAnnotation("", t, t, (t, t), "", NO_DETAILS) for t in gap_edges - other_edges]
    return sorted(items, key=lambda item: item.bounds)


def textgrid_content(outline: Outline) -> bytes:
    tiers = []
    for track in outline.tracks:
        span = span_of(track.details)
        annotations = [Annotation(item.typed, item.start, item.end) for item in track.items]
        if track.kind == "interval":
            annotations = with_gaps(annotations, span)
        tiers.append(Tier(track.name, track.kind, annotations, span=span))
    return write_whole_textgrid(Document(tiers, span=span_of(outline.details)))
