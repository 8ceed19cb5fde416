"""An ELAN file or a TextGrid with one more tier, which holds its findings."""

import re
from collections import deque
from collections.abc import Sequence
from math import inf
from pathlib import Path

from lxml import etree

from ordcorpus.checks.findings import FINDINGS_TIER, Finding
from ordcorpus.formats.recordings import is_confined, linked_recording
from ordcorpus.model.document import Annotation, Document, Media, Tier
from ordcorpus.results.display import printable

Element = etree._Element
Stop = tuple[float, float, str]

_SHORTEST = 0.05
_UNTIMED_LENGTH = 1.0
_SLOT_PREFIX = "findings-ts"
_BEFORE_TIERS = ("LICENSE", "HEADER", "TIME_ORDER", "TIER")


def stops(findings: Sequence[Finding], first: float = 0, last: float = inf) -> list[Stop]:
    """Places to step through on one tier, in order, between `first` and `last`.

    Findings that start together share one, which ends where the next starts at the latest.
    Those without a time come at the very start.
    """
    timed = []
    for finding in findings:
        times = [time for time in (finding.start, finding.end) if time is not None]
        start, end = (min(times), max(times)) if times else (first, first + _UNTIMED_LENGTH)
        start = max(first, min(start, last - _SHORTEST))
        where = f" on {finding.tier}" if finding.tier else ""
        text = (
            f"{finding.severity.upper()} {finding.rule}{where}: {finding.message}. {finding.mend}"
        )
        timed.append((start, min(last, max(end, start + _SHORTEST)), _writable(text)))
    groups: list[list[Stop]] = []
    for stop in sorted(timed, key=lambda stop: stop[0]):
        if groups and stop[0] - groups[-1][0][0] < _SHORTEST:
            groups[-1].append(stop)
        else:
            groups.append([stop])
    next_starts = [group[0][0] for group in groups[1:]] + [last]
    return [
        (group[0][0], min(limit, max(s[1] for s in group)), " | ".join(s[2] for s in group))
        for group, limit in zip(groups, next_starts, strict=False)
    ]


def _writable(text: str) -> str:
    return re.sub("[\ud800-\udfff\ufffe\uffff]", "\ufffd", printable(text))


def textgrid_with(findings: Sequence[Finding], whole: Document) -> bytes:
    """Every interval is written as it was read, since a library would mend or refuse the faults."""
    first, last = whole.span or (0, 0)
    intervals, reach = [], first
    for start, end, label in [*stops(findings, first, last), (last, last, "")]:
        for interval in (Annotation("", reach, start), Annotation(label, start, end)):
            if interval.start != interval.end:
                intervals.append(interval)
        reach = end
    tiers = [*whole.tiers, Tier(FINDINGS_TIER, "interval", intervals, span=whole.span)]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += [*_fields(0, xmin=first, xmax=last), "tiers? <exists> "]
    lines += [*_fields(0, size=len(tiers)), "item []: "]
    for number, tier in enumerate(tiers, 1):
        is_points, (xmin, xmax) = tier.kind == "point", tier.span or (first, last)
        kind, items = ("TextTier", "points") if is_points else ("IntervalTier", "intervals")
        lines.append(f"    item [{number}]:")
        lines += _fields(2, **{"class": kind}, name=tier.name, xmin=xmin, xmax=xmax)
        lines.append(f"        {items}: size = {len(tier.annotations)} ")
        for place, item in enumerate(tier.annotations, 1):
            lines.append(f"        {items} [{place}]:")
            if is_points:
                lines += _fields(3, number=item.start, mark=item.value)
            else:
                lines += _fields(3, xmin=item.start, xmax=item.end, text=item.value)
    return "\n".join([*lines, ""]).encode()


def _fields(depth: int, **values: str | float | None) -> list[str]:
    def written(value: str | float | None) -> str:
        if isinstance(value, str):
            return '"' + value.replace('"', '""') + '"'
        return repr(value).removesuffix(".0")

    return [f"{'    ' * depth}{name} = {written(value)} " for name, value in values.items()]


def eaf_with(findings: Sequence[Finding], data: bytes, original: Path) -> bytes:
    """The XML is edited in place, so that all else in it stays, sound or not."""
    root = etree.fromstring(data, etree.XMLParser(no_network=True))
    _remove_earlier_findings(root)
    _keep_recordings_in_reach(root, original.parent)
    if root.find("TIME_ORDER") is None:
        _insert_after(root, _BEFORE_TIERS[:2], etree.Element("TIME_ORDER"))
    tier = etree.Element("TIER", LINGUISTIC_TYPE_REF=FINDINGS_TIER, TIER_ID=FINDINGS_TIER)
    slots: list[tuple[int, str]] = []
    for number, (start, end, label) in enumerate(stops(findings), 1):
        first, last = f"{_SLOT_PREFIX}{2 * number - 1}", f"{_SLOT_PREFIX}{2 * number}"
        slots += [(round(start * 1000), first), (round(end * 1000), last)]
        annotation = etree.SubElement(
            etree.SubElement(tier, "ANNOTATION"),
            "ALIGNABLE_ANNOTATION",
            {"ANNOTATION_ID": f"finding{number}", "TIME_SLOT_REF1": first, "TIME_SLOT_REF2": last},
        )
        etree.SubElement(annotation, "ANNOTATION_VALUE").text = label
    etree.indent(tier, "    ", level=1)
    _add_slots(root.findall("TIME_ORDER")[0], slots)
    _insert_after(root, _BEFORE_TIERS, tier)
    declaration = etree.Element(
        "LINGUISTIC_TYPE",
        {"GRAPHIC_REFERENCES": "false", "LINGUISTIC_TYPE_ID": FINDINGS_TIER},
        TIME_ALIGNABLE="true",
    )
    _insert_after(root, (*_BEFORE_TIERS, "LINGUISTIC_TYPE"), declaration)
    return etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True) + b"\n"


def _insert_after(root: Element, tags: Sequence[str], element: Element) -> None:
    place = max((number for number, child in enumerate(root, 1) if child.tag in tags), default=0)
    element.tail = "\n    "
    root.insert(place, element)


def _remove_earlier_findings(root: Element) -> None:
    """An annotator may have gone on working in a copy."""
    for element in root.findall(f"*[@TIER_ID='{FINDINGS_TIER}']") + root.findall(
        f"*[@LINGUISTIC_TYPE_ID='{FINDINGS_TIER}']"
    ):
        root.remove(element)
    for order in root.findall("TIME_ORDER"):
        for slot in order.findall("TIME_SLOT"):
            if slot.get("TIME_SLOT_ID", "").startswith(_SLOT_PREFIX):
                order.remove(slot)


def _keep_recordings_in_reach(root: Element, folder: Path) -> None:
    """A relative link leads nowhere from another folder, so the absolute one must be right."""
    if is_confined():
        # The copy is for another computer, which is not to learn this one's paths.
        return
    for link in root.iterfind("HEADER/MEDIA_DESCRIPTOR"):
        media = Media(link.get("MEDIA_URL"), link.get("RELATIVE_MEDIA_URL"), None, 0)
        if found := linked_recording(media, folder):
            link.set("MEDIA_URL", "file:///" + found.resolve().as_posix().removeprefix("/"))


def _add_slots(order: Element, slots: list[tuple[int, str]]) -> None:
    """Keep the order of time, but stay clear of slots without one: their neighbours bound them."""
    waiting = deque(slots)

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
