"""How much of each tier of one document is done. This is a worker's job."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import NamedTuple

from ordcorpus.checks.named_tiers import name_key, tiers_by_key
from ordcorpus.checks.recording_lengths import recording_lengths
from ordcorpus.checks.sources import CheckedSource
from ordcorpus.errors import SourceError
from ordcorpus.formats.speech.recordings import MediaAccess
from ordcorpus.formats.speech.time_origins import on_one_clock
from ordcorpus.ingest.speech.tiers.names import participant
from ordcorpus.model.document import Annotation, Document, Tier
from ordcorpus.model.values import composed

Span = tuple[float, float]


class TierProgress(NamedTuple):
    """None is what cannot be known."""

    tier: str
    annotations: int = 0
    seconds: float | None = 0.0
    annotator: str | None = None
    parent: str | None = None
    done: float | None = None
    """Seconds of the recording or, under a parent tier, annotations of that tier."""
    out_of: float | None = None
    empty: int = 0
    untimed: int = 0
    reached: float | None = None
    participant: str | None = None


@dataclass
class DocumentProgress:
    name: str
    tiers: dict[str, TierProgress] = field(default_factory=dict)
    """By their names' keys."""
    unreadable: dict[Path, str] = field(default_factory=dict)


def progress_of(source: CheckedSource, access: MediaAccess) -> DocumentProgress:
    progress = DocumentProgress(source.name)
    documents: dict[Path, Document] = {}
    for file in source.files:
        try:
            opened = file.transcript(source.importer)
            documents[file.path] = opened.reader.tidied(opened.document(as_it_stands=True))
        except SourceError as error:
            progress.unreadable[file.path] = error.reason
    if progress.unreadable:
        return progress
    documents = dict(zip(documents, on_one_clock(list(documents.values())), strict=True))
    # A TextGrid may cover only a part of its sound, and says which.
    declared = {tier: d.span for d in documents.values() if d.span for tier in d.tiers}
    whole = next((d.span for d in documents.values() if d.span), None)
    if not all(document.span for document in documents.values()):
        lengths = recording_lengths(documents, access).lengths
        whole = (0.0, max(lengths)[0]) if lengths else whole
    for key, tier in tiers_by_key(documents.values()).items():
        progress.tiers[key] = _progress(tier, declared.get(tier, whole))
    return progress


def _length(span: Span | None) -> float | None:
    return round(span[1] - span[0], 6) if span and span[0] < span[1] else None


def _progress(tier: Tier, whole: Span | None) -> TierProgress:
    labelled = tier.labelled()
    known = _with_known_times(tier)
    spans = [(a.start or 0.0, a.end or 0.0) for a in labelled if a in known]
    has_seconds = tier.kind != "point" and bool(spans or not labelled)
    done: float | None = None
    out_of: float | None = None
    if tier.parent:
        filled = {annotation.parent for annotation in labelled} - {None}
        # A time subdivision can have no gaps, so its pauses are empty annotations.
        has_pauses = tier.parent.kind == "time_subdivision"
        due = tier.parent.labelled() if has_pauses else tier.parent.annotations
        done, out_of = len(filled), len(filled.union(due))
    elif tier.kind != "point":
        out_of = _length(whole)
        done = _covered(spans, whole if out_of else None) if has_seconds else None
    return TierProgress(
        composed(tier.name),
        len(labelled),
        _covered(spans, None) if has_seconds else None,
        " ".join(composed(tier.annotator or "").split()) or None,
        composed(tier.parent.name) if tier.parent else None,
        done,
        out_of,
        len(tier.annotations) - len(labelled),
        len(labelled) - len(spans),
        max((end for _, end in spans), default=None),
        name_key(participant(tier) or tier.name.partition("@")[2]) or None,
    )


def _with_known_times(tier: Tier) -> set[Annotation]:
    """Annotations without times of their own count as the run that they form, or as the parent."""
    known = {annotation for annotation in tier.annotations if annotation.timing != "unaligned"}
    runs: dict[tuple[float | None, float | None], list[Annotation]] = defaultdict(list)
    for annotation in tier.annotations:
        if annotation not in known and None not in (annotation.start, annotation.end):
            runs[annotation.start, annotation.end].append(annotation)
    parents = _with_known_times(tier.parent) if runs and tier.parent else set()
    for run in runs.values():
        is_closed = run[0].start_measured and run[-1].end_measured
        known.update(annotation for annotation in run if is_closed or annotation.parent in parents)
    return known


def _covered(spans: Iterable[Span], within: Span | None) -> float:
    """The seconds in at least one of the spans."""
    reach, last = within or (-inf, inf)
    seconds = 0.0
    for start, end in sorted(spans):
        if (end := min(end, last)) > (start := max(start, reach)):
            seconds += end - start
            reach = end
    return round(seconds, 6)
