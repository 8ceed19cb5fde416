"""Changing an ELAN file's XML in place, so that all else in it stays."""

import re
from collections import deque
from collections.abc import Iterable

from lxml import etree

from ordcorpus.formats.io.xml_files import Element

SECTIONS = (
    *("LICENSE", "HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE"),
    *("CONSTRAINT", "CONTROLLED_VOCABULARY", "LEXICON_REF", "REF_LINK_SET", "EXTERNAL_REF"),
)
"""In the schema's order."""
WHOLE_NUMBER = re.compile(r"\s*([-+]?\d{1,15})(\.0*)?\s*", re.ASCII)

_FRAME_MILLISECONDS = {"PAL-frames": 1000 / 25, "NTSC-frames": 1001 / 30}


def eaf_bytes(root: Element) -> bytes:
    return etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True) + b"\n"


def insert_section(root: Element, element: Element) -> None:
    """Put an element after the others of its kind, where the schema wants it."""
    earlier = SECTIONS[: SECTIONS.index(element.tag) + 1]
    place = max((n for n, child in enumerate(root, 1) if child.tag in earlier), default=0)
    element.tail = "\n    "
    root.insert(place, element)


def convert_frames(root: Element) -> None:
    """Turn times in frames into milliseconds, which is all that ELAN takes them for."""
    header = root.find("HEADER")
    if header is None or not (frame := _FRAME_MILLISECONDS.get(header.get("TIME_UNITS", ""))):
        return
    header.set("TIME_UNITS", "milliseconds")
    for path, attribute in (("TIME_ORDER/TIME_SLOT", "TIME_VALUE"), ("HEADER/*", "TIME_ORIGIN")):
        for element in root.iterfind(path):
            if frames := WHOLE_NUMBER.fullmatch(element.get(attribute, "")):
                element.set(attribute, str(round(int(frames[1]) * frame)))


def add_slots(root: Element, slots: Iterable[tuple[int, str]]) -> None:
    """Add time slots, given as milliseconds and an id, in order of time.

    ELAN sorts slots by time, and those without one by their place. It cannot open a file in which
    the two orders contradict each other.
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

    loose, follows_loose, last_timed = _loose_ends(root), False, None
    for slot in order.findall("TIME_SLOT"):
        if not (time := WHOLE_NUMBER.fullmatch(slot.get("TIME_VALUE", ""))):
            follows_loose |= slot.get("TIME_SLOT_ID") in loose
            continue
        # Only the next time bounds a loose end, so an earlier one must not come between them.
        place = slot
        while waiting and waiting[0][0] < int(time[1]):
            if follows_loose:
                place.addnext(place := next_slot())
            else:
                slot.addprevious(next_slot())
        follows_loose, last_timed = False, place
    while waiting:
        if follows_loose and last_timed is not None:
            last_timed.addprevious(next_slot())
        else:
            order.append(next_slot())


def _loose_ends(root: Element) -> set[str | None]:
    """The slots at which an annotation ends and none starts, or the reverse."""
    annotations = root.findall("TIER/ANNOTATION/ALIGNABLE_ANNOTATION")
    starts, ends = ({a.get(f"TIME_SLOT_REF{edge}") for a in annotations} for edge in (1, 2))
    return starts ^ ends
