"""Changing an ELAN file's XML in place, so that all else in it stays."""

from collections import deque
from collections.abc import Iterable

from lxml import etree

from ordcorpus.formats.io.xml_files import Element

SECTIONS = (
    *("LICENSE", "HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE"),
    *("CONSTRAINT", "CONTROLLED_VOCABULARY", "LEXICON_REF", "REF_LINK_SET", "EXTERNAL_REF"),
)
"""In the schema's order."""


def eaf_bytes(root: Element) -> bytes:
    return etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True) + b"\n"


def insert_section(root: Element, element: Element) -> None:
    """Put an element after the others of its kind, where the schema wants it."""
    earlier = SECTIONS[: SECTIONS.index(element.tag) + 1]
    place = max((n for n, child in enumerate(root, 1) if child.tag in earlier), default=0)
    element.tail = "\n    "
    root.insert(place, element)


def add_slots(root: Element, slots: Iterable[tuple[int, str]]) -> None:
    """Add time slots, given as milliseconds and an id.

    They keep the order of time, but stay clear of slots without one, whose neighbours bound them.
    """
    if root.find("TIME_ORDER") is None:
        insert_section(root, etree.Element("TIME_ORDER"))
    order = root.findall("TIME_ORDER")[0]
    waiting = deque(sorted(slots, key=lambda slot: slot[0]))

    def next_slot() -> Element:
        time, name = waiting.popleft()
        slot = etree.Element("TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(time))
        slot.tail = "\n        "
        return slot

    follows_time, last_safe = True, None
    for slot in order.findall("TIME_SLOT"):
        value = slot.get("TIME_VALUE", "")
        if value.isdecimal() and follows_time:
            last_safe = slot
            while waiting and waiting[0][0] < float(value):
                slot.addprevious(next_slot())
        follows_time = value.isdecimal()
    while waiting:
        if follows_time or last_safe is None:
            order.append(next_slot())
        else:
            last_safe.addprevious(next_slot())
