"""ELAN annotation files (EAF 2.x and 3.0)."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from operator import lt
from pathlib import Path
from typing import cast

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.xml_files import Element, parse_xml
from ordcorpus.formats.speech.eaf_editing import WHOLE_NUMBER, convert_frames
from ordcorpus.formats.speech.eaf_time_order import Slots, TimeOrder, adopt, linked_chains
from ordcorpus.formats.speech.eaf_vocabularies import external_links, vocabulary_entries
from ordcorpus.model.document import (
    Annotation,
    Document,
    Fault,
    FaultKind,
    Media,
    Tier,
    TierKind,
    VocabularyEntry,
)

DEEPEST_TIER = 100

_KINDS: dict[str | None, TierKind] = {
    "Time_Subdivision": "time_subdivision",
    "Included_In": "included_in",
    "Symbolic_Subdivision": "symbolic_subdivision",
    "Symbolic_Association": "symbolic_association",
}


def read_eaf(data: bytes, path: Path, *, lenient: bool = False) -> Document:
    """Read an ELAN file. Unaligned annotations get no invented times.

    A fault that would lose or misplace an annotation is an error. If `lenient`, it is only listed
    in the document's `faults`, like the harmless ones, and the rest of the file is read.
    """
    return _EafReader(parse_xml(data, path), path, lenient).document()


def read_eaf_elements(
    data: bytes, path: Path
) -> tuple[Document, Element, dict[Annotation, Element], dict[str, float | None]]:
    """A sound file's document, its XML, each annotation's element and each time slot's time."""
    reader = _EafReader(parse_xml(data, path), path, lenient=False)
    elements = reader.elements = {}
    return reader.document(), reader.root, elements, reader.times


class _EafReader:
    def __init__(self, root: Element, path: Path, lenient: bool) -> None:
        self.root, self.path, self.lenient = root, path, lenient
        if root.tag != "ANNOTATION_DOCUMENT":
            raise self.error(root, f"not an ELAN file: it starts with <{root.tag}>")
        convert_frames(root)
        self.faults: list[Fault] = []
        self.first_slots: dict[Tier, dict[str, Annotation]] = {}
        self.elements: dict[Annotation, Element] | None = None
        self.times = self.slot_times()
        self.time_order = TimeOrder(self.times)

    def error(self, element: Element, cause: str) -> SourceError:
        return SourceError(self.path, cause, cast("int | None", element.sourceline))

    def fault(
        self,
        element: Element,
        kind: FaultKind,
        cause: str,
        annotation: Annotation | None = None,
        *,
        harmless: bool = False,
    ) -> None:
        error = self.error(element, cause)
        if not (harmless or self.lenient):
            raise error
        tier = next(element.iterancestors("TIER"), element).get("TIER_ID")
        self.faults.append(Fault(kind, cause, error.line, tier, annotation, not harmless))

    def required(self, elements: list[Element], attribute: str) -> list[str]:
        # Whole columns at a time: a call for each element would be most of the reading time.
        key = attribute.encode()
        values = [element.get(key) for element in elements]
        if None not in values:
            return cast("list[str]", values)
        for element, value in zip(elements, values, strict=True):
            if value is None:
                self.fault(element, "malformed", f"<{element.tag}> has no {attribute}")
        return [value or "" for value in values]

    def slot_times(self) -> dict[str, float | None]:
        orders = self.root.iterchildren("TIME_ORDER")
        slots = [slot for order in orders for slot in order.iterchildren("TIME_SLOT")]
        times = [
            int(value) / 1000
            if (value := slot.get(b"TIME_VALUE")) and value.isdecimal() and len(value) <= 15
            else self.seconds(slot, "TIME_VALUE")
            for slot in slots
        ]
        names = self.required(slots, "TIME_SLOT_ID")
        named = dict(zip(names, times, strict=True))
        if len(named) < len(names):
            for slot, name, time in zip(slots, names, times, strict=True):
                if name and time != named[name]:
                    self.fault(slot, "malformed", f"two time slots are named {name}")
        return named

    def seconds(self, element: Element, attribute: str) -> float | None:
        value = element.get(attribute)
        if value is None:
            return None
        if not (match := WHOLE_NUMBER.fullmatch(value)):
            slot = element.get("TIME_SLOT_ID")
            owner = f"time slot {slot}" if slot else attribute
            cause = f"{owner} has the value {value}, which is not a whole number of milliseconds"
            self.fault(element, "malformed", cause)
            return None
        return int(match[1]) / 1000

    def document(self) -> Document:
        for header in self.root.iterfind("HEADER"):
            if (units := header.get("TIME_UNITS", "milliseconds")) != "milliseconds":
                cause = f"times are in {units}, and not in milliseconds, PAL-frames or NTSC-frames"
                raise self.error(header, cause)
        media = [
            Media(
                link.get("MEDIA_URL"),
                link.get("RELATIVE_MEDIA_URL"),
                link.get("MIME_TYPE"),
                self.seconds(link, "TIME_ORIGIN") or 0.0,
            )
            for link in self.root.iterfind("HEADER/MEDIA_DESCRIPTOR")
        ]
        return Document(self.tiers(), media, list(self.vocabularies()), self.faults)

    def tiers(self) -> list[Tier]:
        listed = self.root.findall("TIER")
        names = dict(zip(listed, self.required(listed, "TIER_ID"), strict=True))
        elements: dict[str, Element] = {}
        for element, name in names.items():
            if elements.setdefault(name, element) is not element:
                self.fault(element, "malformed", f'two tiers are named "{name}"')
        parents = {element: _parent(element, elements) for element in listed}
        graph = {element: [] if up is None else [up] for element, up in parents.items()}
        try:
            parents_first = list(TopologicalSorter(graph).static_order())
        except CycleError as error:
            element = error.args[1][0]
            raise self.error(element, f'tier "{names[element]}" is its own ancestor') from None
        types = {
            element.get("LINGUISTIC_TYPE_ID"): element
            for element in self.root.iterfind("LINGUISTIC_TYPE")
        }
        vocabularies = {cv.get("CV_ID") for cv in self.root.iterfind("CONTROLLED_VOCABULARY")}
        tiers: dict[Element | None, Tier] = {}
        for element in parents_first:
            declared = types.get(element.get("LINGUISTIC_TYPE_REF"))
            tier = self.tier(names[element], element, declared, tiers.get(parents[element]))
            tiers[element] = tier
            if declared is None:
                cause = f'the tier\'s type "{tier.type or ""}" is not declared'
                self.fault(element, "undeclared-type", cause, harmless=True)
            if tier.vocabulary and tier.vocabulary not in vocabularies:
                cause = f'the tier\'s vocabulary "{tier.vocabulary}" is not declared'
                self.fault(element, "undeclared-type", cause, harmless=True)
            if (parent := element.get("PARENT_REF")) and parent not in elements:
                cause = f'the parent tier "{parent}" is not in the file'
                self.fault(element, "dangling-reference", cause, harmless=True)
        return [tiers[element] for element in listed]

    def tier(
        self, name: str, element: Element, declared: Element | None, parent: Tier | None
    ) -> Tier:
        aligned = list(element.iter("ALIGNABLE_ANNOTATION"))
        referring = list(element.iter("REF_ANNOTATION"))
        if referring and (aligned or parent is None):
            problem = "also time-aligned ones" if aligned else "no parent tier"
            cause = f'tier "{name}" has reference annotations but {problem}'
            self.fault(element, "malformed" if aligned else "dangling-reference", cause)
        kind: TierKind = "interval"
        if parent:
            undeclared: TierKind = "symbolic_subdivision" if referring else "included_in"
            constraint = None if declared is None else declared.get("CONSTRAINTS")
            kind = _KINDS.get(constraint, undeclared)
        tier = Tier(
            name,
            kind,
            parent=parent,
            participant=element.get("PARTICIPANT", "").strip() or None,
            annotator=element.get("ANNOTATOR"),
            type=element.get("LINGUISTIC_TYPE_REF"),
            language=element.get("LANG_REF"),
            vocabulary=None if declared is None else declared.get("CONTROLLED_VOCABULARY_REF"),
        )
        if len(tier.ancestors()) > DEEPEST_TIER:
            raise self.error(element, f"tiers are nested more than {DEEPEST_TIER} deep")
        tier.annotations = self.aligned(tier, aligned)
        if parent and referring:
            tier.annotations += self.referring(tier, parent, referring)
        else:
            tier.annotations += self.untimed(referring)
        return tier

    def untimed(self, elements: list[Element]) -> list[Annotation]:
        annotations = []
        identifiers = self.required(elements, "ANNOTATION_ID")
        for element, identifier in zip(elements, identifiers, strict=True):
            label = element[0] if len(element) else element
            if len(label):
                cause = f"annotation {identifier} holds markup; write < as &lt;"
                self.fault(label, "malformed", cause)
            value, entry = label.text or "", element.get(b"CVE_REF")
            annotations.append(
                Annotation(value, None, None, "unaligned", False, False, identifier, None, entry)
            )
        if self.elements is not None:
            self.elements.update(zip(annotations, elements, strict=True))
        return annotations

    def aligned(self, tier: Tier, elements: list[Element]) -> list[Annotation]:
        annotations = self.untimed(elements)
        firsts, lasts = (self.required(elements, f"TIME_SLOT_REF{n}") for n in (1, 2))
        time_of, all_timed = self.times.get, True
        for annotation, first, last in zip(annotations, firsts, lasts, strict=True):
            start = annotation.start = time_of(first)
            end = annotation.end = time_of(last)
            if start is None or end is None:
                all_timed = False
            else:
                annotation.timing = "aligned"
                annotation.start_measured = annotation.end_measured = True
        self.first_slots[tier] = dict(zip(firsts, annotations, strict=True))
        starts = [annotation.start or 0 for annotation in annotations]
        if all_timed and not tier.parent and all(map(lt, starts, starts[1:])):
            return annotations

        slots = dict(zip(annotations, zip(firsts, lasts, strict=True), strict=True))
        if not all_timed:
            self.note_missing_slots(tier, elements, slots)
        chains = self.time_order.chains(slots)
        if tier.parent:
            adopt(chains, slots, tier.parent, self.first_slots.get(tier.parent, {}))
        return [annotation for chain in chains for annotation in chain]

    def note_missing_slots(self, tier: Tier, elements: list[Element], slots: Slots) -> None:
        for element, (annotation, slot_ids) in zip(elements, slots.items(), strict=True):
            if missing := [slot for slot in slot_ids if slot not in self.times]:
                cause = (
                    f'annotation {annotation.id} on "{tier.name}" names the missing time slot '
                    + " and ".join(missing)
                )
                self.fault(element, "dangling-reference", cause, annotation)

    def referring(self, tier: Tier, parent_tier: Tier, elements: list[Element]) -> list[Annotation]:
        children: dict[Annotation, list[Annotation]] = defaultdict(list)
        previous_ids = {}
        parents = {annotation.id: annotation for annotation in parent_tier.annotations}
        namesakes = Counter([annotation.id for annotation in parent_tier.annotations])
        referrers, orphans = self.untimed(elements), []
        tier_ids = {annotation.id for annotation in referrers}
        references = self.required(elements, "ANNOTATION_REF")
        for element, annotation, reference in zip(elements, referrers, references, strict=True):
            if namesakes[reference] != 1:
                cause = (
                    f'annotation {annotation.id} on "{tier.name}" refers to {reference}, which is '
                    f'{"more than once" if namesakes[reference] else "not"} on "{parent_tier.name}"'
                )
                self.fault(element, "dangling-reference", cause, annotation)
                orphans.append(annotation)
                continue
            children[parents[reference]].append(annotation)
            if previous := element.get(b"PREVIOUS_ANNOTATION"):
                previous_ids[annotation] = previous
                if previous not in tier_ids:
                    cause = f"annotation {annotation.id} follows {previous}, which is not there"
                    self.fault(element, "dangling-reference", cause, annotation, harmless=True)
        annotations = []
        for parent in parent_tier.annotations:
            siblings = children.get(parent, [])
            if len(siblings) > 1:
                by_id = {sibling.id: sibling for sibling in siblings}
                following = {
                    by_id[previous_ids[sibling]]: sibling
                    for sibling in siblings
                    if sibling in previous_ids and previous_ids[sibling] in by_id
                }
                siblings = [link for chain in linked_chains(siblings, following) for link in chain]
            for child in siblings:
                child.parent, child.start, child.end = parent, parent.start, parent.end
                child.timing = "unaligned" if parent.timing == "unaligned" else "inherited"
                child.start_measured = parent.start_measured and child is siblings[0]
                child.end_measured = parent.end_measured and child is siblings[-1]
            annotations += siblings
        return annotations + orphans

    def vocabularies(self) -> Iterator[VocabularyEntry]:
        links = external_links(self.root)
        for vocabulary in self.root.iterfind("CONTROLLED_VOCABULARY"):
            [name] = self.required([vocabulary], "CV_ID")
            yield from vocabulary_entries(name, vocabulary, links)


def _parent(tier: Element, tiers: dict[str, Element]) -> Element | None:
    """A tier's parent. If a script renamed that, it is the tier that the references lead to."""
    declared = tier.get("PARENT_REF")
    if declared in tiers:
        return tiers[declared]
    references = {element.get("ANNOTATION_REF") for element in tier.iter("REF_ANNOTATION")}
    for other in tiers.values() if references else ():
        if other is not tier and references <= {
            a.get("ANNOTATION_ID") for a in other.iterfind("*/*")
        }:
            return other
    return None
