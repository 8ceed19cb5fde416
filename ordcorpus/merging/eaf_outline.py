"""From an ELAN file to its outline."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lxml import etree

from ordcorpus.formats.io.xml_files import Element, parse_xml
from ordcorpus.formats.speech.eaf import read_eaf_elements
from ordcorpus.merging.outline import NO_DETAILS, Outline, OutlineAnnotation, OutlineTier
from ordcorpus.model.document import Annotation

ANNOTATIONS = ("ALIGNABLE_ANNOTATION", "REF_ANNOTATION")
LINK_ENDS = ("REF1", "REF2", "REFS")
RENUMBERED = {
    "EXTERNAL_REF": ("EXT_REF_ID", "EXT_REF"),
    "LEXICON_REF": ("LEX_REF_ID", "LEXICON_REF"),
}
"""Declarations that ELAN numbers anew at each save: their id, and the attribute that names one."""
FORMER_ID = "former-id"

# A detail is an attribute of the annotation or the tier itself, unless its name says otherwise:
# "ANNOTATION_VALUE X" is the attribute X of that element, and "ANNOTATION <>" is XML within that.
MARKUP = "<>"
_INTERPRETED = {
    *("ANNOTATION_ID", "TIME_SLOT_REF1", "TIME_SLOT_REF2", "ANNOTATION_REF"),
    "PREVIOUS_ANNOTATION",
}
_STRAY_NODES = (
    "TIER/node()[not(self::text() or self::ANNOTATION)]",
    "TIER/ANNOTATION/node()[not(self::text() or self::ALIGNABLE_ANNOTATION|self::REF_ANNOTATION)]",
    "TIER/ANNOTATION/*/node()[not(self::text() or self::ANNOTATION_VALUE)]",
    "TIER/ANNOTATION/*/ANNOTATION_VALUE/comment()",
)


def eaf_outline(data: bytes, path: Path) -> Outline:
    document, root, elements, times = read_eaf_elements(data, path)
    may_have_comments = b"<!--" in data or data.find(b"<?", 8) > 0 or b"\0" in data[:4]
    whole = parse_xml(data, path, keep_comments=True) if may_have_comments else root
    for tree in {root, whole}:
        _name_by_content(tree)
    rarities = _rarities(root, whole)
    links = Counter(
        name
        for link in root.iterfind("REF_LINK_SET/*")
        for end in LINK_ENDS
        for name in link.get(end, "").split()
    )
    has_unaligned_slots = None in times.values()
    items: dict[Annotation | None, OutlineAnnotation] = {}
    tracks = {}
    for tier, tier_element in zip(document.tiers, root.iterfind("TIER"), strict=True):
        for annotation in tier.annotations:
            element = elements[annotation]
            items[annotation] = _item(annotation, element, rarities.get(element))
        details = {name: value for name, value in _attributes(tier_element).items() if value}
        details.pop("TIER_ID", None)
        if tier.parent:
            details.pop("PARENT_REF", None)
        details |= rarities.get(tier_element, {})
        tracks[tier] = OutlineTier(
            tier.name, tier.kind, [items[a] for a in tier.annotations], details
        )
    for tier, track in tracks.items():
        track.parent = tracks[tier.parent] if tier.parent else None
        for annotation, item in zip(tier.annotations, track.items, strict=True):
            item.parent, item.links = items.get(annotation.parent), links.get(item.id or "", 0)
        if has_unaligned_slots:
            _time_chains(track, [elements[annotation] for annotation in tier.annotations], times)
    return Outline(list(tracks.values()), xml=_without_annotations(whole))


def _attributes(element: Element) -> dict[str, str]:
    return {str(name): str(value) for name, value in element.items()}


def _item(
    annotation: Annotation, element: Element, rarities: dict[str, str] | None
) -> OutlineAnnotation:
    label, bounds = annotation.value, (annotation.start, annotation.end)
    details = NO_DETAILS
    if rarities or not _INTERPRETED.issuperset(element.keys()):
        attributes = _attributes(element).items()
        details = {k: v for k, v in attributes if v and k not in _INTERPRETED} | (rarities or {})
    if element.tag == "REF_ANNOTATION":
        return OutlineAnnotation(
            label, None, None, bounds, label, details, annotation.id, None, True
        )
    return OutlineAnnotation(label, *bounds, bounds, label, details, annotation.id)


def _time_chains(
    track: OutlineTier, elements: list[Element], times: dict[str, float | None]
) -> None:
    """The reader gives each link of a chain the whole chain's times; merging needs its own."""
    ends = {element.get("TIME_SLOT_REF2") for element in elements}
    for item, element in zip(track.items, elements, strict=True):
        if not item.is_reference:
            first, last = element.get("TIME_SLOT_REF1", ""), element.get("TIME_SLOT_REF2", "")
            item.start, item.end, item.is_joined = times[first], times[last], first in ends


def _name_by_content(root: Element) -> None:
    for tag, (id_attribute, reference) in RENUMBERED.items():
        names = {}
        for element in root.iterfind(tag):
            attributes = _attributes(element)
            former = attributes.pop(id_attribute, "")
            content = ",".join(value for _, value in sorted(attributes.items()))
            names[former] = quote(content, safe=":/,#")
            element.set(id_attribute, names[former])
            element.set(FORMER_ID, former)
        for element in root.iterfind(f".//*[@{reference}]") if names else ():
            used = element.get(reference, "").split()
            element.set(reference, " ".join(names.get(name, name) for name in used))


def _select(root: Element, xpath: str) -> list[Any]:
    return list(root.xpath(xpath))  # type: ignore[arg-type]


def _rarities(root: Element, whole: Element) -> dict[Element, dict[str, str]]:
    """Comments, unknown elements and unknown attributes, by their annotation or tier."""
    details: dict[Element, dict[str, str]] = defaultdict(dict)
    for owner, name, value in _rare_details(whole):
        details[owner][name] = details[owner].get(name, "") + value
    if whole is root or not details:
        return details
    duplicates = zip(whole.iter("TIER", *ANNOTATIONS), root.iter("TIER", *ANNOTATIONS), strict=True)
    return {duplicate: details[element] for element, duplicate in duplicates if element in details}


def _rare_details(root: Element) -> Iterator[tuple[Element, str, str]]:
    for xpath in _STRAY_NODES:
        for node in _select(root, xpath):
            holder = node.getparent()
            if holder.tag == "TIER":
                wrapper = next(node.itersiblings("ANNOTATION"), None)
            else:
                wrapper = next(node.iterancestors("ANNOTATION"))
            owner = _annotation_in(wrapper, next(node.iterancestors("TIER")))
            place = holder.tag if holder.tag in ("TIER", "ANNOTATION") else "INSIDE"
            markup = etree.tostring(node, encoding="unicode", with_tail=False)
            yield owner, f"{place} {MARKUP}", markup
    for xpath in ("TIER/ANNOTATION[@*]", "TIER/ANNOTATION/*/ANNOTATION_VALUE[@*]"):
        for element in _select(root, xpath):
            wrapper = next(element.iterancestors("ANNOTATION"), element)
            for name, value in element.items():
                yield _annotation_in(wrapper, wrapper), f"{element.tag} {name}", value
    slots = {
        slot.get("TIME_SLOT_ID"): slot
        for slot in _select(root, "TIME_ORDER/TIME_SLOT[count(@*) > 1 + count(@TIME_VALUE)]")
    }
    for element in root.iter("ALIGNABLE_ANNOTATION") if slots else ():
        for edge in ("TIME_SLOT_REF1", "TIME_SLOT_REF2"):
            for name, value in slots[n].items() if (n := element.get(edge)) in slots else ():
                if name not in ("TIME_SLOT_ID", "TIME_VALUE"):
                    yield element, f"{edge} {name}", value


def _annotation_in(wrapper: Element | None, otherwise: Element) -> Element:
    return otherwise if wrapper is None else next(wrapper.iter(*ANNOTATIONS), otherwise)


def _without_annotations(root: Element) -> Element:
    """A copy, so that the large tree can be freed."""
    rest = etree.Element(root.tag, _attributes(root), nsmap=root.nsmap)  # type: ignore[arg-type]
    for comment in reversed(list(root.itersiblings(preceding=True))):
        rest.addprevious(deepcopy(comment))
    for comment in reversed(list(root.itersiblings())):
        rest.addnext(deepcopy(comment))
    for section in root:
        if section.tag == "TIME_ORDER":
            order = etree.SubElement(rest, "TIME_ORDER", _attributes(section))
            others = _select(section, "node()[not(self::text() or self::TIME_SLOT)]")
            order.extend([deepcopy(node) for node in others])
        elif section.tag != "TIER":
            rest.append(deepcopy(section))
    return rest
