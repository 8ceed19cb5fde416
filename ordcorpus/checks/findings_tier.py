"""An ELAN file or a TextGrid with one more tier, which holds its findings."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import inf
from pathlib import Path

from lxml import etree

from ordcorpus.checks.findings import Finding
from ordcorpus.formats.speech.eaf import Element, parse_eaf
from ordcorpus.formats.speech.eaf_editing import add_slots, eaf_bytes, insert_section
from ordcorpus.formats.speech.findings_tier import FINDINGS_TIER, remove_findings
from ordcorpus.formats.speech.recordings import MediaAccess, linked_recording
from ordcorpus.formats.speech.textgrid_writing import with_gaps, write_whole_textgrid
from ordcorpus.messages import COMMAND_LINE
from ordcorpus.model.document import Annotation, Document, Media, Tier
from ordcorpus.results.display import printable

Stop = tuple[float, float, str]

_SHORTEST = 0.05
_UNTIMED_LENGTH = 1.0
_SLOT_PREFIX = "findings-ts"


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
        # The copy is passed on to others, so it speaks of the command line, whatever made it.
        said = COMMAND_LINE(finding.message + ". " + finding.mend)
        text = f"{finding.severity.upper()} {finding.rule}{where}: {said}"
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
    span = whole.span or (0, 0)
    marks = [Annotation(label, a, b) for a, b, label in stops(findings, *span) if a != b]
    tier = Tier(FINDINGS_TIER, "interval", with_gaps(marks, span), span=whole.span)
    return write_whole_textgrid(replace(whole, tiers=[*whole.tiers, tier]))


def eaf_with(
    findings: Sequence[Finding], data: bytes, original: Path, access: MediaAccess
) -> bytes:
    """The XML is edited in place, so that all else in it stays, sound or not."""
    root = parse_eaf(data, original, keep_comments=True)
    # An annotator may have gone on working in a copy.
    remove_findings(root, original)
    _keep_recordings_in_reach(root, original.parent, access)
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
    add_slots(root, slots)
    insert_section(root, tier)
    declaration = etree.Element(
        "LINGUISTIC_TYPE",
        {"GRAPHIC_REFERENCES": "false", "LINGUISTIC_TYPE_ID": FINDINGS_TIER},
        TIME_ALIGNABLE="true",
    )
    if root.find(f"LINGUISTIC_TYPE[@LINGUISTIC_TYPE_ID='{FINDINGS_TIER}']") is None:
        insert_section(root, declaration)
    return eaf_bytes(root)


def _keep_recordings_in_reach(root: Element, folder: Path, access: MediaAccess) -> None:
    """A relative link leads nowhere from another folder, so the absolute one must be right."""
    for link in root.iterfind("HEADER/MEDIA_DESCRIPTOR"):
        media = Media(link.get("MEDIA_URL"), link.get("RELATIVE_MEDIA_URL"), None, 0)
        if recording := linked_recording(media, folder, access):
            link.set("MEDIA_URL", "file:///" + recording.resolve().as_posix().removeprefix("/"))
