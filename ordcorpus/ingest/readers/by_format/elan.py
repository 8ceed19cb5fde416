"""ELAN's annotation files."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

from lxml import etree

from ordcorpus.formats.io.xml_files import Element, parse_xml
from ordcorpus.formats.speech.eaf import read_eaf
from ordcorpus.formats.speech.eaf_editing import (
    add_slots,
    convert_frames,
    eaf_bytes,
    insert_section,
)
from ordcorpus.formats.speech.findings_tier import FINDINGS_TIER, remove_findings
from ordcorpus.formats.speech.recordings import MediaAccess, linked_recording
from ordcorpus.formats.speech.tier_writing import ConversionLosses
from ordcorpus.formats.speech.time_origins import on_one_clock
from ordcorpus.formats.speech.timelines import for_timeline
from ordcorpus.ingest.readers.transcripts import (
    Stop,
    StopsBetween,
    TranscriptFile,
    TranscriptReader,
    joined,
)
from ordcorpus.model.document import Document, Media, Tier

if TYPE_CHECKING:
    from ordcorpus.merging import Merger

_OPENING = re.compile(r"\s*<(?:[?!]|ANNOTATION_DOCUMENT)")
_SLOT_PREFIX = "findings-ts"


class ElanReader(TranscriptReader):
    """XML names its own encoding, so the user's is not used."""

    title = "ELAN file"
    extensions = (".eaf",)
    partner_extension = ".TextGrid"

    def recognises(self, start: str) -> bool:
        return bool(_OPENING.match(start)) and "<ANNOTATION_DOCUMENT" in start

    def read(self, file: TranscriptFile) -> Document:
        return read_eaf(file.content, file.path)

    def read_as_it_stands(self, file: TranscriptFile) -> Document:
        return read_eaf(file.content, file.path, lenient=True)

    def write(self, document: Document, changes: ConversionLosses) -> bytes:
        from ordcorpus.formats.speech.eaf_writing import write_eaf
        from ordcorpus.ingest.speech.tiers.converted import named_for_elan

        document = for_timeline(document, changes, has_types=True)
        return write_eaf(named_for_elan(document, changes), changes)

    def convert(
        self, files: Sequence[TranscriptFile], added: Sequence[Tier], changes: ConversionLosses
    ) -> bytes:
        from ordcorpus.formats.speech.eaf_writing import eaf_with_tiers

        # By this type an import knows that hits, whatever their tier's name, are no more speech.
        added = [tier if tier.type else replace(tier, type="notes on hits") for tier in added]
        base, *others = files
        if base.reader is not self:
            return super().convert(files, added, changes)
        partners = on_one_clock([file.document() for file in files])[1:] if others else []
        return eaf_with_tiers(base.content, joined(partners, added).tiers, changes)

    def with_findings(
        self, file: TranscriptFile, stops: StopsBetween, access: MediaAccess
    ) -> bytes:
        """The XML is edited in place, so that all else in it stays, sound or not."""
        root = parse_xml(file.content, file.path, keep_comments=True)
        # An annotator may have gone on working in a copy.
        remove_findings(root, file.path)
        convert_frames(root)
        _keep_recordings_in_reach(root, file.path.parent, access)
        _add_findings(root, stops(0, inf))
        return eaf_bytes(root)

    def without_findings(self, file: TranscriptFile) -> bytes:
        root = parse_xml(file.content, file.path, keep_comments=True)
        return eaf_bytes(root) if remove_findings(root, file.path) else file.content

    def merger(self) -> "Merger":
        from ordcorpus.merging.eaf_merger import EafMerger

        return EafMerger()


READER = ElanReader()


def _add_findings(root: Element, stops: list[Stop]) -> None:
    tier = etree.Element("TIER", LINGUISTIC_TYPE_REF=FINDINGS_TIER, TIER_ID=FINDINGS_TIER)
    slots: list[tuple[int, str]] = []
    for number, (start, end, label) in enumerate(stops, 1):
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


def _keep_recordings_in_reach(root: Element, folder: Path, access: MediaAccess) -> None:
    """A relative link leads nowhere from another folder, so the absolute one must be right."""
    for link in root.iterfind("HEADER/MEDIA_DESCRIPTOR"):
        media = Media(link.get("MEDIA_URL"), link.get("RELATIVE_MEDIA_URL"), None, 0)
        if recording := linked_recording(media, folder, access):
            link.set("MEDIA_URL", "file:///" + recording.resolve().as_posix().removeprefix("/"))
