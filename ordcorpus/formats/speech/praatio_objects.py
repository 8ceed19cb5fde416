"""Documents to and from praatio's `Textgrid`, and TextGrid files."""

import re
from itertools import pairwise
from math import isfinite
from typing import Any

from praatio.textgrid import IntervalTier, PointTier, Textgrid
from praatio.utilities.textgrid_io import getTextgridAsStr

from ordcorpus.errors import counted
from ordcorpus.formats.speech.recordings import time_origin
from ordcorpus.formats.speech.textgrid import without_gaps
from ordcorpus.formats.speech.tier_writing import (
    ESTIMATED,
    WITHOUT_LENGTH,
    ConversionLosses,
    PlacedAnnotation,
    UniqueNames,
    layers,
    measured_end,
    measured_start,
    meet_unaligned,
    named_layers,
    parents_first,
    without,
)
from ordcorpus.formats.speech.time_origins import shifted
from ordcorpus.model.document import Annotation, Document, Tier

_NOT_IN_PRAAT = re.compile("[\0\ud800-\udfff]")
# praatio would take a tier of such a name for the start of the next one.
_CLASS_NAMES = ("IntervalTier", "TextTier")


def from_praatio(grid: Textgrid) -> Document:
    tiers = [
        Tier(
            tier.name,
            "point" if isinstance(tier, PointTier) else "interval",
            # A point is a time and a label; an interval has two times.
            [Annotation(entry[-1], entry[0], entry[-2]) for entry in tier.entries],
        )
        for tier in grid.tiers
    ]
    return without_gaps(Document(tiers, span=(grid.minTimestamp or 0.0, grid.maxTimestamp or 0.0)))


def write_textgrid(document: Document, changes: ConversionLosses) -> bytes:
    grid = to_praatio(document, changes)
    extent = {"xmin": grid.minTimestamp, "xmax": grid.maxTimestamp}
    tiers = [
        {"class": tier.tierType, "name": tier.name, "entries": list(tier.entries), **extent}
        for tier in grid.tiers
    ]
    # In the long form, praatio reads neither a minus sign, nor 5e-05, nor a quote in a mark.
    needs_short = grid.minTimestamp < 0 or any(
        any(0 < time < 1e-4 for time in entry[:-1]) or (len(entry) == 2 and '"' in entry.label)
        for tier in tiers
        for entry in tier["entries"]
    )
    form = "short_textgrid" if needs_short else "long_textgrid"
    text = getTextgridAsStr({**extent, "tiers": tiers}, form, True, minimumIntervalLength=None)
    return text.encode()


def to_praatio(document: Document, changes: ConversionLosses) -> Textgrid:
    _name_what_is_dropped(document, changes)
    if origin := time_origin(document.media):
        later = f"{counted(round(origin * 1000), 'millisecond')} later"
        changes.add("times counted from the start of the recording", later)
        document = shifted(document, origin)
    spans, estimated = _spans(document)
    snap = _Snapper()
    placed = {
        tier: [
            PlacedAnnotation(snap(min(spans[a])), snap(max(spans[a])), a) for a in tier.annotations
        ]
        for tier in document.tiers
    }
    times = [time for items in placed.values() for item in items for time in item[:2]]
    times += [snap(time) for time in document.span or () if isfinite(time)] or [0.0]
    first, last = min(times), max(times)
    grid = Textgrid(first, last if last > first else first + 1)
    names = UniqueNames(_CLASS_NAMES, (tier.name for tier in document.tiers))
    for tier, items in placed.items():
        usable = re.sub(r"[\r\n]+", " ", _NOT_IN_PRAAT.sub("\ufffd", tier.name))
        if tier in estimated and ESTIMATED not in tier.name:
            # The warning must travel with the file, or someone will measure these durations.
            name = names.distinct(f"{usable} {ESTIMATED}")
            changes.add("annotations without times of their own spread evenly", name)
        else:
            name = names.of_tier(tier, usable, changes)
        if turned := sum(spans[a][0] > spans[a][1] for a in tier.annotations):
            changes.add("reversed intervals turned round", name, turned)
        _add_tiers(grid, tier, name, items, names, changes)
    if not document.tiers:
        grid.addTier(IntervalTier("empty", [], grid.minTimestamp, grid.maxTimestamp))
        changes.add("Praat needs a tier, so one was added", "empty")
    return grid


def _add_tiers(
    grid: Textgrid,
    tier: Tier,
    name: str,
    items: list[PlacedAnnotation],
    names: UniqueNames,
    changes: ConversionLosses,
) -> None:
    def add(kind: Any, layer_name: str, layer: list[PlacedAnnotation]) -> None:
        edges = 1 if kind is PointTier else 2
        entries = [(*item[:edges], _label(item.annotation, layer_name, changes)) for item in layer]
        grid.addTier(kind(layer_name, entries, grid.minTimestamp, grid.maxTimestamp))

    gaps = [item for item in items if not item.annotation.value and tier.kind != "point"]
    if gaps and tier.span is None:
        changes.add("empty annotations are now unlabelled intervals", name, len(gaps))
    items = [item for item in items if item.annotation.value or tier.kind == "point"]
    items.sort(key=lambda item: item.start)
    points = [item for item in items if item.start == item.end]
    if tier.kind != "point" or len(points) < len(items):
        intervals = [item for item in items if item.start < item.end]
        tiers = named_layers(intervals, name, names, changes)
        # An unlabelled interval keeps its boundaries if there is room, but earns no extra tier.
        tiers[name] = layers([*tiers[name], *(gap for gap in gaps if gap.start < gap.end)])[0]
        for layer_name, layer in tiers.items():
            add(IntervalTier, layer_name, layer)
        if not points:
            return
        name = names.distinct(f"{name} {WITHOUT_LENGTH}")
        changes.add("intervals without length moved to a point tier", name, len(points))
    for layer_name, layer in named_layers(points, name, names, changes).items():
        add(PointTier, layer_name, layer)


def _label(annotation: Annotation, tier: str, changes: ConversionLosses) -> str:
    label = without(_NOT_IN_PRAAT, annotation.value, tier, changes)
    if label != label.strip():
        changes.add("white space around labels removed", tier, 1)
    if "\r" in label.strip():
        changes.add("carriage returns written as line breaks", tier, 1)
    return re.sub(r"\r\n?", "\n", label.strip())


class _Snapper:
    """Makes one time of those that differ by rounding error, which would else be overlaps."""

    def __init__(self) -> None:
        self._seen: dict[float, float] = {}

    def __call__(self, time: float) -> float:
        key = round(float(time), 9) + 0.0
        return key if key.is_integer() else self._seen.setdefault(key, float(time))


def _spans(document: Document) -> tuple[dict[Annotation, tuple[float, float]], set[Tier]]:
    """Two times for every annotation, and the tiers on which some had to be estimated.

    Neighbours with no time between them get equal shares of their stretch, as ELAN shows them.
    """
    spans: dict[Annotation, tuple[float, float]] = {}
    estimated = set()
    for tier in parents_first(document):
        runs: list[list[Annotation]] = []
        for annotation in tier.annotations:
            if runs and meet_unaligned(runs[-1][-1], annotation):
                runs[-1].append(annotation)
            else:
                runs.append([annotation])
        for run in runs:
            head = run[0]
            start, end = measured_start(head), measured_end(run[-1])
            outer = spans.get(head.parent) if head.parent else None
            if len(run) > 1 or (None in (start, end) and (not outer or tier.parent in estimated)):
                estimated.add(tier)
            if start is None:
                start = outer[0] if outer else head.start or 0.0
            if end is None:
                end = outer[1] if outer else max(head.end or start + len(run), start)
            inner = (round(start + (end - start) * n / len(run), 6) for n in range(1, len(run)))
            spans.update(zip(run, pairwise([start, *inner, end]), strict=True))
            if head.timing == "unaligned":
                estimated.add(tier)
    return spans, estimated


def _name_what_is_dropped(document: Document, changes: ConversionLosses) -> None:
    for tier in document.tiers:
        held = {
            "parents": tier.parent and f"{tier.name} under {tier.parent.name}",
            "tier types": None if tier.type == "default-lt" else tier.type,
            "participants": tier.participant and f"{tier.participant} of {tier.name}",
            "annotators": tier.annotator,
            "languages": tier.language,
            "vocabularies": tier.vocabulary,
        }
        for kind, value in held.items():
            if value:
                changes.add(f"{kind} not kept", value)
        if inherited := sum(a.timing == "inherited" for a in tier.annotations):
            changes.add("inherited times written as the annotations' own", tier.name, inherited)
    for entry in document.vocabularies:
        changes.add("vocabularies not kept", entry.vocabulary)
    for link in document.media:
        name = re.split(r"[/\\]", link.url or link.relative_url or "")[-1]
        changes.add("media links not kept", name)
