"""From a merged outline and its settings to an ELAN file."""

import re
from itertools import count

from lxml import etree

from ordcorpus.formats.io.xml_files import Element
from ordcorpus.formats.speech.eaf_editing import SECTIONS, eaf_bytes
from ordcorpus.merging.eaf_outline import FORMER_ID, MARKUP, RENUMBERED
from ordcorpus.merging.outline import Outline, OutlineAnnotation, OutlineTier
from ordcorpus.merging.settings import AFTER_ROOT, BEFORE_ROOT, COMMENT, TAIL, TEXT, SettingElement
from ordcorpus.merging.time_slots import Slot, TimeOrder

_EDGES = ("TIME_SLOT_REF1", "TIME_SLOT_REF2")
_WITHIN = ("MEDIA_DESCRIPTOR", "LINKED_FILE_DESCRIPTOR", "PROPERTY", "DESCRIPTION", "CV_ENTRY_ML")


def eaf_content(outline: Outline, settings: SettingElement, like: Element) -> bytes:
    """`like` lends its namespace prefixes."""
    root = etree.Element(like.tag, nsmap=like.nsmap)  # type: ignore[arg-type]
    _fill(root, settings)
    if root.find("TIME_ORDER") is None:
        etree.SubElement(root, "TIME_ORDER")
    order = TimeOrder(outline)
    names = {slot: f"ts{number}" for number, slot in enumerate(order.slots, 1)}
    for track in outline.tracks:
        _add_tier(root, track, order, names)
    slots = root.findall("TIME_ORDER")[0]
    for slot, name in names.items():
        time = {} if slot.time is None else {"TIME_VALUE": str(round(slot.time * 1000))}
        etree.SubElement(slots, "TIME_SLOT", {"TIME_SLOT_ID": name, **time, **slot.attributes})
    _number_declarations(root)
    last_id = highest_id([item for track in outline.tracks for item in track.items])
    for counter in root.iterfind("HEADER/PROPERTY[@NAME='lastUsedAnnotationId']"):
        counted = re.fullmatch(r"[0-9]{1,18}", (counter.text or "").strip())
        counter.text = str(max(last_id, int(counted[0]) if counted else 0))
    _sort(root, SECTIONS)
    for section in root.iterchildren("HEADER", "CONTROLLED_VOCABULARY"):
        _sort(section, _WITHIN)
    etree.indent(root, "    ")
    return eaf_bytes(root)


def highest_id(items: list[OutlineAnnotation]) -> int:
    ids = " ".join(item.id or "" for item in items)
    return max(map(int, re.findall(r"\ba([0-9]{1,9})\b", ids)), default=0)


def _nodes(markup: str) -> list[Element]:
    return list(etree.fromstring(f"<nodes>{markup}</nodes>"))


def _fill(element: Element, part: SettingElement) -> None:
    for name, value in part.values.items():
        if name == TEXT:
            element.text = value
        elif name == TAIL:
            element.tail = value
        else:
            element.set(name, value)
    for key, child in part.parts.items():
        if key.tag == COMMENT:
            element.extend(_nodes(child.values[TEXT]))
        elif key.tag not in (BEFORE_ROOT, AFTER_ROOT):
            _fill(etree.SubElement(element, key.tag), child)
    # These are listed from the root outwards, and each is put next to the root.
    for key, child in reversed(part.parts.items()):
        if key.tag == BEFORE_ROOT:
            element.addprevious(*_nodes(child.values[TEXT]))
        elif key.tag == AFTER_ROOT:
            element.addnext(*_nodes(child.values[TEXT]))


def _sort(parent: Element, tags: tuple[str, ...]) -> None:
    """Into the schema's order. What the schema lacks stays after its predecessor."""
    ranks, rank = {}, 0
    for child in parent:
        rank = ranks[child] = tags.index(child.tag) if child.tag in tags else rank
    parent[:] = sorted(ranks, key=ranks.__getitem__)


def _add_tier(root: Element, track: OutlineTier, order: TimeOrder, names: dict[Slot, str]) -> None:
    tier = etree.SubElement(root, "TIER", {k: v for k, v in track.details.items() if " " not in k})
    if track.parent:
        tier.set("PARENT_REF", track.parent.name)
    tier.set("TIER_ID", track.name)
    previous = None
    for item in track.items:
        attributes = {"ANNOTATION_ID": item.id or ""}
        if item.is_reference and item.parent:
            attributes["ANNOTATION_REF"] = item.parent.id or ""
            if previous and previous.parent is item.parent:
                attributes["PREVIOUS_ANNOTATION"] = previous.id or ""
        else:
            first, last = order.edges[item]
            attributes[_EDGES[0]], attributes[_EDGES[1]] = names[first], names[last]
        wrapper = etree.SubElement(tier, "ANNOTATION")
        tag = "REF_ANNOTATION" if item.is_reference else "ALIGNABLE_ANNOTATION"
        element = etree.SubElement(wrapper, tag, attributes)
        etree.SubElement(element, "ANNOTATION_VALUE").text = item.label
        if item.details:
            _add_details(wrapper, item, order)
        previous = item
    for name, markup in track.details.items():
        if name.endswith(MARKUP):
            tier.extend(_nodes(markup))


def _add_details(wrapper: Element, item: OutlineAnnotation, order: TimeOrder) -> None:
    element = wrapper[0]
    holders = {
        "": element,
        "INSIDE": element,
        "ANNOTATION": wrapper,
        "ANNOTATION_VALUE": element[0],
    }
    for detail, value in item.details.items():
        place, _, name = detail.rpartition(" ")
        if place in _EDGES:
            order.edges[item][_EDGES.index(place)].attributes[name] = value
        elif name != MARKUP:
            holders[place].set(name, value)
        elif place in holders:
            holders[place].extend(_nodes(value))
        else:
            for node in _nodes(value):
                wrapper.addprevious(node)


def _number_declarations(root: Element) -> None:
    """Give back the ids that the outline replaced, or new ones where both sides took the same."""
    for tag, (id_attribute, reference) in RENUMBERED.items():
        declarations = root.findall(tag)
        former = {element.get(FORMER_ID) for element in declarations}
        unused = (name for n in count(1) if (name := f"{tag[0].lower()}r{n}") not in former)
        names: dict[str, str] = {}
        taken = set()
        for element in declarations:
            name = element.get(FORMER_ID, "")
            del element.attrib[FORMER_ID]
            taken.add(name := next(unused) if name in taken else name)
            names.setdefault(element.get(id_attribute, ""), name)
            element.set(id_attribute, name)
        for element in root.iterfind(f".//*[@{reference}]") if names else ():
            used = element.get(reference, "").split()
            element.set(reference, " ".join(names.get(name, name) for name in used))
