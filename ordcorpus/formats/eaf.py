"""ELAN annotation files (EAF 2.x and 3.0)."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import cast

from lxml import etree

from ordcorpus.errors import SourceError
from ordcorpus.model.document import Annotation, Document, Media, Tier, TierKind, VocabularyEntry

Element = etree._Element

DEEPEST_TIER = 100

_KINDS: dict[str | None, TierKind] = {
    "Time_Subdivision": "time_subdivision",
    "Included_In": "included_in",
    "Symbolic_Subdivision": "symbolic_subdivision",
    "Symbolic_Association": "symbolic_association",
}
_WHOLE_NUMBER = re.compile(r"\s*([-+]?\d{1,15})(\.0*)?\s*", re.ASCII)


def read_eaf(data: bytes, path: Path) -> Document:
    """Read an ELAN file. Unaligned annotations get no invented times."""
    parser = etree.XMLParser(no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r", line \d+, column \d+$", "", error.msg or "the file is empty")
        raise SourceError(path, f"not well-formed XML: {cause}", error.lineno) from None
    return _EafReader(root, path).document()


class _EafReader:
    def __init__(self, root: Element, path: Path) -> None:
        self.root, self.path = root, path
        if root.tag != "ANNOTATION_DOCUMENT":
            raise self.fault(root, f"not an ELAN file: it starts with <{root.tag}>")
        self.first_slots: dict[Tier, dict[str, Annotation]] = {}
        self.times = {
            self.required(slot, "TIME_SLOT_ID"): self.seconds(slot, "TIME_VALUE")
            for slot in root.iterfind("TIME_ORDER/TIME_SLOT")
        }
        self.slot_order = {slot: number for number, slot in enumerate(self.times)}
        self.earlier = _nearest_times(iter(self.times.items()))
        self.later = _nearest_times(reversed(self.times.items()))

    def fault(self, element: Element, cause: str) -> SourceError:
        return SourceError(self.path, cause, cast("int | None", element.sourceline))

    def required(self, element: Element, attribute: str) -> str:
        value = element.get(attribute)
        if value is None:
            raise self.fault(element, f"<{element.tag}> has no {attribute}")
        return value

    def seconds(self, element: Element, attribute: str) -> float | None:
        value = element.get(attribute)
        if value is None:
            return None
        if not (match := _WHOLE_NUMBER.fullmatch(value)):
            slot = element.get("TIME_SLOT_ID")
            owner = f"time slot {slot}" if slot else attribute
            cause = f"{owner} has the value {value}, which is not a whole number of milliseconds"
            raise self.fault(element, cause)
        return int(match[1]) / 1000

    def document(self) -> Document:
        for header in self.root.iterfind("HEADER"):
            if (units := header.get("TIME_UNITS", "milliseconds")) != "milliseconds":
                raise self.fault(header, f"times are in {units}; save the file again in ELAN")
        media = [
            Media(
                link.get("MEDIA_URL"),
                link.get("RELATIVE_MEDIA_URL"),
                link.get("MIME_TYPE"),
                self.seconds(link, "TIME_ORIGIN") or 0.0,
            )
            for link in self.root.iterfind("HEADER/MEDIA_DESCRIPTOR")
        ]
        return Document(self.tiers(), media, list(self.vocabularies()))

    def tiers(self) -> list[Tier]:
        elements: dict[str, Element] = {}
        for element in self.root.iterfind("TIER"):
            name = self.required(element, "TIER_ID")
            if elements.setdefault(name, element) is not element:
                raise self.fault(element, f'two tiers are named "{name}"')
        parents = {name: _parent_name(element, elements) for name, element in elements.items()}
        graph = {name: [parent] if parent else [] for name, parent in parents.items()}
        try:
            parents_first = list(TopologicalSorter(graph).static_order())
        except CycleError as error:
            name = error.args[1][0]
            raise self.fault(elements[name], f'tier "{name}" is its own ancestor') from None
        types = {
            element.get("LINGUISTIC_TYPE_ID"): element
            for element in self.root.iterfind("LINGUISTIC_TYPE")
        }
        tiers: dict[str | None, Tier] = {}
        for name in parents_first:
            element = elements[name]
            declared = types.get(element.get("LINGUISTIC_TYPE_REF"))
            tiers[name] = self.tier(name, element, declared, tiers.get(parents[name]))
        return [tiers[name] for name in elements]

    def tier(
        self, name: str, element: Element, declared: Element | None, parent: Tier | None
    ) -> Tier:
        aligned = list(element.iter("ALIGNABLE_ANNOTATION"))
        referring = list(element.iter("REF_ANNOTATION"))
        if referring and (aligned or parent is None):
            problem = "also time-aligned ones" if aligned else "no parent tier"
            raise self.fault(element, f'tier "{name}" has reference annotations but {problem}')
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
            raise self.fault(element, f"tiers are nested more than {DEEPEST_TIER} deep")
        if parent and referring:
            tier.annotations = self.referring(tier, parent, referring)
        else:
            tier.annotations = self.aligned(tier, aligned)
        return tier

    def annotation(self, element: Element) -> Annotation:
        identifier = self.required(element, "ANNOTATION_ID")
        label = element[0] if len(element) else element
        if len(label):
            raise self.fault(label, f"annotation {identifier} holds markup; write < as &lt;")
        entry = element.get("CVE_REF")
        return Annotation(label.text or "", None, None, id=identifier, vocabulary_entry=entry)

    def slot(self, tier: Tier, element: Element, attribute: str) -> str:
        slot = self.required(element, attribute)
        if slot not in self.times:
            owner = f'annotation {element.get("ANNOTATION_ID")} on "{tier.name}"'
            raise self.fault(element, f"{owner} names the missing time slot {slot}")
        return slot

    def aligned(self, tier: Tier, elements: list[Element]) -> list[Annotation]:
        slots = {
            self.annotation(element): (
                self.slot(tier, element, "TIME_SLOT_REF1"),
                self.slot(tier, element, "TIME_SLOT_REF2"),
            )
            for element in elements
        }
        self.first_slots[tier] = {first: annotation for annotation, (first, _) in slots.items()}
        chains = self.chains(slots)
        for chain in chains:
            start, end = self.earlier[slots[chain[0]][0]], self.later[slots[chain[-1]][1]]
            for annotation in chain:
                first, last = slots[annotation]
                annotation.start, annotation.end = start, end
                annotation.start_measured = self.times[first] is not None
                annotation.end_measured = self.times[last] is not None
                if not (annotation.start_measured and annotation.end_measured):
                    annotation.timing = "unaligned"
                    # A chain bounds its slots more surely than their order in the file does.
                    if annotation is not chain[0]:
                        self.earlier[first], self.later[first] = start, end
        chains.sort(key=lambda chain: (chain[0].start or 0, self.slot_order[slots[chain[0]][0]]))
        if tier.parent:
            self.adopt(chains, slots, tier.parent)
        return [annotation for chain in chains for annotation in chain]

    def chains(self, slots: dict[Annotation, tuple[str, str]]) -> list[list[Annotation]]:
        """Group the annotations that follow each other through slots without a time."""
        starting = {
            first: annotation
            for annotation, (first, _) in slots.items()
            if self.times[first] is None
        }
        following = {
            annotation: starting[last]
            for annotation, (_, last) in slots.items()
            if last in starting
        }
        return _chains(list(slots), following)

    def adopt(
        self, chains: list[list[Annotation]], slots: dict[Annotation, tuple[str, str]], parent: Tier
    ) -> None:
        """Find the parents of aligned annotations, which a file gives by slots and times alone."""
        by_slot = self.first_slots.get(parent, {})
        starts = [annotation.start or 0.0 for annotation in parent.annotations]
        for chain in chains:
            found = None
            start, end = chain[0].start, chain[0].end
            if start is not None and end is not None:
                middle = (start + end) / 2
                before = bisect_right(starts, middle) - 1
                if before >= 0 and middle <= (parent.annotations[before].end or 0):
                    found = parent.annotations[before]
            for annotation in chain:
                found = annotation.parent = by_slot.get(slots[annotation][0], found)

    def referring(self, tier: Tier, parent_tier: Tier, elements: list[Element]) -> list[Annotation]:
        children: dict[Annotation, list[Annotation]] = defaultdict(list)
        previous_ids = {}
        parents = {annotation.id: annotation for annotation in parent_tier.annotations}
        namesakes = Counter(annotation.id for annotation in parent_tier.annotations)
        for element in elements:
            annotation = self.annotation(element)
            reference = self.required(element, "ANNOTATION_REF")
            if namesakes[reference] != 1:
                cause = (
                    f'annotation {annotation.id} on "{tier.name}" refers to {reference}, which is '
                    f'{"more than once" if namesakes[reference] else "not"} on "{parent_tier.name}"'
                )
                raise self.fault(element, cause)
            children[parents[reference]].append(annotation)
            if previous := element.get("PREVIOUS_ANNOTATION"):
                previous_ids[annotation] = previous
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
                siblings = [link for chain in _chains(siblings, following) for link in chain]
            for child in siblings:
                child.parent, child.start, child.end = parent, parent.start, parent.end
                child.timing = "unaligned" if parent.timing == "unaligned" else "inherited"
                child.start_measured = parent.start_measured and child is siblings[0]
                child.end_measured = parent.end_measured and child is siblings[-1]
            annotations += siblings
        return annotations

    def vocabularies(self) -> Iterator[VocabularyEntry]:
        links = {
            link.get("EXT_REF_ID"): link.get("VALUE") for link in self.root.iterfind("EXTERNAL_REF")
        }
        for vocabulary in self.root.iterfind("CONTROLLED_VOCABULARY"):
            name = self.required(vocabulary, "CV_ID")
            if reference := vocabulary.get("EXT_REF"):
                yield VocabularyEntry(name, external_url=links.get(reference))
            for entry in vocabulary.iterchildren("CV_ENTRY", "CV_ENTRY_ML"):
                # Before EAF 2.8 an entry was its own value, in one language.
                for value in entry.findall("CVE_VALUE") or [entry]:
                    yield VocabularyEntry(
                        name,
                        entry.get("CVE_ID"),
                        value.get("LANG_REF"),
                        value.text,
                        value.get("DESCRIPTION"),
                    )


def _parent_name(tier: Element, tiers: dict[str, Element]) -> str | None:
    """A tier's parent. If a script renamed that, it is the tier that the references lead to."""
    declared = tier.get("PARENT_REF")
    if declared in tiers:
        return declared
    references = {element.get("ANNOTATION_REF") for element in tier.iter("REF_ANNOTATION")}
    for name, other in tiers.items() if references else ():
        if other is not tier and references <= {
            a.get("ANNOTATION_ID") for a in other.iterfind("*/*")
        }:
            return name
    return None


def _nearest_times(slots: Iterator[tuple[str, float | None]]) -> dict[str, float | None]:
    """Each slot's own time, or else the last one met on the way to it."""
    nearest, known = {}, None
    for slot, time in slots:
        known = nearest[slot] = known if time is None else time
    return nearest


def _chains(
    annotations: list[Annotation], following: dict[Annotation, Annotation]
) -> list[list[Annotation]]:
    """Follow links from each annotation that nothing leads to. Even a loop loses none."""
    if not following:
        return [[annotation] for annotation in annotations]
    led_to = set(following.values())
    chains, seen = [], set()
    for head in sorted(annotations, key=led_to.__contains__):
        chain = []
        link: Annotation | None = head
        while link is not None and link not in seen:
            seen.add(link)
            chain.append(link)
            link = following.get(link)
        if chain:
            chains.append(chain)
    return chains
