"""Documents to and from pympi-ling's `Eaf`.

Its tables are filled directly: its methods find parents by time, and cannot share a time slot.
"""

import re
from dataclasses import dataclass
from itertools import groupby
from math import inf
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from pympi.Elan import Eaf, to_adocument

from ordcorpus.errors import UsageError
from ordcorpus.formats.speech.eaf import read_eaf
from ordcorpus.formats.speech.tier_writing import (
    POINTS,
    ConversionLosses,
    PlacedAnnotation,
    UniqueNames,
    has_estimated_times,
    measured_end,
    measured_start,
    meet_unaligned,
    named_layers,
    parents_first,
    without,
)
from ordcorpus.model.document import Annotation, Document, Tier

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CONSTRAINTS = {
    "time_subdivision": "Time_Subdivision",
    "included_in": "Included_In",
    "symbolic_subdivision": "Symbolic_Subdivision",
    "symbolic_association": "Symbolic_Association",
}


def from_pympi(eaf: Eaf) -> Document:
    return read_eaf(serialised(to_adocument(eaf)), Path("the pympi.Eaf object"))


def serialised(root: ElementTree.Element) -> bytes:
    text = _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, "unicode"))
    # A bare carriage return would be read back as a line feed.
    return f"<?xml version='1.0' encoding='UTF-8'?>\n{text}\n".replace("\r", "&#13;").encode()


@dataclass(eq=False)
class _Slot:
    milliseconds: int | None
    after: float = -inf
    """For a slot without a time, the milliseconds that it is known to follow."""


class EafBuilder:
    """Makes the `eaf` of a document. The options serve tiers that will join an existing file."""

    def __init__(
        self,
        document: Document,
        changes: ConversionLosses,
        *,
        taken_tiers: frozenset[str] = frozenset(),
        taken_types: frozenset[str] = frozenset(),
        last_id: int = 0,
    ) -> None:
        self.eaf: Any = Eaf(author="", suppress_version_warning=True)
        self.ids: dict[Annotation, str] = {}
        self._changes, self._last_id = changes, last_id
        self._names = UniqueNames(taken_tiers, (tier.name for tier in document.tiers))
        parents = {tier.parent for tier in document.tiers if tier.parent} - set(document.tiers)
        self._in_file = {tier: tier.name for tier in parents if tier.name in taken_tiers}
        self._type_names = UniqueNames(taken_types)
        self._types: dict[tuple[str | None, ...], str] = {}
        self._slots: dict[Annotation, tuple[_Slot, _Slot]] = {}
        self._aligned: list[tuple[str, Annotation]] = []
        self.eaf.tiers.clear()
        self.eaf.linguistic_types.clear()
        self.eaf.header.update(MEDIA_FILE="", TIME_UNITS="milliseconds")
        # With today's date, no two exports of one document would be the same file.
        self.eaf.adocument["DATE"] = "1970-01-01T00:00:00Z"
        self._add_tiers(document)
        self._number_slots()
        self._add_links(document)
        self.eaf.maxaid = last_id + len(self.ids) + 1
        self.eaf.properties = [("lastUsedAnnotationId", self.eaf.maxaid - 1)]

    def _add_tiers(self, document: Document) -> None:
        ordered = parents_first(document, self._in_file)
        names = self._in_file | {
            tier: self._names.of_tier(
                tier, _NOT_IN_XML.sub("\ufffd", tier.name) or "tier", self._changes
            )
            for tier in document.tiers
        }
        parents = {tier.parent for tier in document.tiers}
        written: dict[Tier, list[str]] = {}
        for tier in ordered:
            name, parent = names[tier], names[tier.parent] if tier.parent else None
            written[tier] = [name]
            if self._refers(tier):
                kind = tier.kind if tier.kind.startswith("symbolic") else "symbolic_subdivision"
                self._add_tier(tier, name, parent, _CONSTRAINTS[kind])
                self._add_references(tier, name)
            elif parent or tier in parents or not _has_times(tier):
                kind = "time_subdivision" if tier.kind == "time_subdivision" else "included_in"
                self._add_tier(tier, name, parent, parent and _CONSTRAINTS[kind])
                self._add_linked(tier, name)
            else:
                written[tier] = self._add_independent(tier, name)
        in_order = (name for tier in document.tiers for name in written[tier])
        self.eaf.tiers = {name: (*self.eaf.tiers[name][:3], n) for n, name in enumerate(in_order)}

    def _refers(self, tier: Tier) -> bool:
        """Whether the tier's annotations have no times but their parents'."""
        if tier.parent is None:
            return False
        if any(annotation.timing == "inherited" for annotation in tier.annotations):
            return True
        return tier.kind.startswith("symbolic") and all(
            a.start is None or (a.parent and (a.start, a.end) == (a.parent.start, a.parent.end))
            for a in tier.annotations
        )

    def _add_tier(self, tier: Tier, name: str, parent: str | None, constraint: str | None) -> None:
        declared = POINTS if tier.kind == "point" else tier.type
        key = declared, constraint, tier.vocabulary
        if key not in self._types:
            type_name = self._type_names.distinct(declared or constraint or "default-lt")
            self._types[key] = type_name
            alignable = not (constraint or "").startswith("Symbolic")
            self.eaf.add_linguistic_type(type_name, constraint, alignable)
            self.eaf.linguistic_types[type_name]["CONTROLLED_VOCABULARY_REF"] = tier.vocabulary
        if tier.language:
            self.eaf.add_language(tier.language)
        who = tier.participant and without(_NOT_IN_XML, tier.participant, name, self._changes)
        self.eaf.add_tier(name, self._types[key], parent, None, who, tier.annotator, tier.language)

    def _identify(self, annotation: Annotation, tier: str) -> str:
        identifier = self.ids[annotation] = f"a{self._last_id + len(self.ids) + 1}"
        self.eaf.annotations[identifier] = tier
        return identifier

    def _add_references(self, tier: Tier, name: str) -> None:
        previous: dict[Annotation, str] = {}
        for annotation in tier.annotations:
            parent = annotation.parent
            parent_id = parent and (
                parent.id if tier.parent in self._in_file else self.ids.get(parent)
            )
            if parent is None or not parent_id:
                raise UsageError(
                    f'"{annotation.value}" on tier "{tier.name}" has no parent in the document'
                )
            label = without(_NOT_IN_XML, annotation.value, name, self._changes)
            identifier = self._identify(annotation, name)
            row = parent_id, label, previous.get(parent), None
            self.eaf.tiers[name][1][identifier] = row
            previous[parent] = identifier

    def _add_aligned(self, annotation: Annotation, name: str, first: _Slot, last: _Slot) -> None:
        self._identify(annotation, name)
        self._slots[annotation] = first, last
        self._aligned.append((name, annotation))

    def _add_independent(self, tier: Tier, name: str) -> list[str]:
        placed = [self._placed(annotation, tier, name) for annotation in tier.annotations]
        # What had to be stretched must not push a sound annotation off its tier.
        placed.sort(key=lambda item: (item.end - item.start == 1, item.start))
        tiers = named_layers(placed, name, self._names, self._changes)
        for layer_name, items in tiers.items():
            self._add_tier(tier, layer_name, None, None)
            for start, end, annotation in items:
                self._add_aligned(annotation, layer_name, _Slot(int(start)), _Slot(int(end)))
        return list(tiers)

    def _placed(self, annotation: Annotation, tier: Tier, name: str) -> PlacedAnnotation:
        start, end = annotation.start or 0.0, annotation.end or 0.0
        if end < start:
            self._changes.add("reversed intervals turned round", name, 1)
        first, last = self._milliseconds(name, *sorted((start, end)))
        if first == last:
            what = "points" if tier.kind == "point" else "intervals without length"
            self._changes.add(f"{what} written as intervals of 1 ms", name, 1)
        return PlacedAnnotation(first, max(last, first + 1), annotation)

    def _milliseconds(self, name: str, *times: float) -> list[int]:
        rounded = [round(time * 1000) for time in times]
        if any(abs(time * 1000 - whole) > 1e-4 for time, whole in zip(times, rounded, strict=True)):
            self._changes.add("times rounded to milliseconds", name, 1)
        if min(rounded) < 0:
            self._changes.add("negative times moved to 0", name, 1)
        return [max(whole, 0) for whole in rounded]

    def _add_linked(self, tier: Tier, name: str) -> None:
        """Add a tier whose slots tie it to others: a subdivision is a chain through them."""
        divides, is_estimated = tier.kind == "time_subdivision", has_estimated_times(tier)

        def slot(time: float | None, annotation: Annotation, shared: _Slot | None) -> _Slot:
            value = None if time is None else self._milliseconds(name, time)[0]
            if shared and shared.milliseconds == value:
                return shared
            return _Slot(value, -inf if annotation.start is None else annotation.start * 1000)

        for parent, group in groupby(tier.annotations, lambda annotation: annotation.parent):
            siblings = list(group)
            outer = self._slots.get(parent) if parent and divides else None
            shared, closing = outer or (None, None)
            for annotation, following in zip(siblings, [*siblings[1:], None], strict=True):
                start = annotation.start if is_estimated else measured_start(annotation)
                end = annotation.end if is_estimated else measured_end(annotation)
                first = slot(start, annotation, shared)
                last = slot(end, annotation, None if following else closing)
                self._add_aligned(annotation, name, first, last)
                chained = following and (divides or meet_unaligned(annotation, following))
                shared = last if chained else None

    def _number_slots(self) -> None:
        def place(slot: _Slot) -> float:
            return slot.after + 0.5 if slot.milliseconds is None else slot.milliseconds

        slots = sorted(dict.fromkeys(s for pair in self._slots.values() for s in pair), key=place)
        self.eaf.maxts = self._last_id + len(slots) + 1
        ids = {slot: f"ts{number}" for number, slot in enumerate(slots, self._last_id + 1)}
        self.eaf.timeslots = {ids[slot]: slot.milliseconds for slot in slots}
        for name, annotation in self._aligned:
            first, last = self._slots[annotation]
            label = without(_NOT_IN_XML, annotation.value, name, self._changes)
            self.eaf.tiers[name][0][self.ids[annotation]] = ids[first], ids[last], label, None

    def _add_links(self, document: Document) -> None:
        eaf = self.eaf
        for link in document.media:
            origin = round(link.time_origin * 1000) or None
            eaf.add_linked_file(link.url or "", link.relative_url, link.mime_type or "", origin)
        named = [tier.vocabulary for tier in document.tiers if tier.vocabulary]
        for name in [*(entry.vocabulary for entry in document.vocabularies), *named]:
            eaf.add_controlled_vocabulary(name)
        for number, entry in enumerate(document.vocabularies, 1):
            descriptions, entries, _ = eaf.controlled_vocabularies[entry.vocabulary]
            if entry.external_url:
                eaf.add_external_ref(f"er{number}", "ecv", entry.external_url)
                eaf.controlled_vocabularies[entry.vocabulary] = descriptions, entries, f"er{number}"
            elif entry.entry or entry.value is not None:
                eaf.add_language(language := entry.language or "und")
                values, _ = entries.setdefault(entry.entry or f"cveid{number}", ([], None))
                values.append((entry.value, language, entry.description))
                # ELAN knows a vocabulary's languages by its descriptions, and fails without them.
                if (language, None) not in descriptions:
                    descriptions.append((language, None))


def _has_times(tier: Tier) -> bool:
    return has_estimated_times(tier) or all(map(_is_measured, tier.annotations))


def _is_measured(annotation: Annotation) -> bool:
    return measured_start(annotation) is not None and measured_end(annotation) is not None
