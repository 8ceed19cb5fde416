"""ELAN files: a new one for a document, or an existing one with further tiers."""

import re
from collections.abc import Sequence

from lxml import etree
from pympi.Elan import to_adocument

from ordcorpus.formats.speech.eaf_editing import (
    add_slots,
    convert_frames,
    eaf_bytes,
    insert_section,
)
from ordcorpus.formats.speech.pympi_objects import EafBuilder, serialised
from ordcorpus.formats.speech.tier_writing import ConversionLosses
from ordcorpus.model.document import Document, Tier

_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"


def write_eaf(document: Document, changes: ConversionLosses) -> bytes:
    built = EafBuilder(document, changes)
    root = to_adocument(built.eaf)
    # pympi-ling has no place for an annotation's link to its vocabulary entry.
    entries = {built.ids[a]: a.vocabulary_entry for a in built.ids if a.vocabulary_entry}
    for element in root.iterfind("TIER/ANNOTATION/*") if entries else ():
        if entry := entries.get(element.get("ANNOTATION_ID")):
            element.set("CVE_REF", entry)
    return serialised(root)


def eaf_with_tiers(data: bytes, tiers: Sequence[Tier], changes: ConversionLosses) -> bytes:
    """Add tiers to a sound ELAN file, and keep everything that it holds.

    Symbolic ones may lie under the file's own tiers, as a reader gives them.
    pympi-ling makes the new tiers. Given the whole file, it would drop the annotations' links
    to vocabularies, languages and external references.
    """
    root = etree.fromstring(data, etree.XMLParser(no_network=True))
    # pympi-ling opens no file without these.
    root.set("VERSION", root.get("VERSION", "3.0"))
    root.set(_SCHEMA, root.get(_SCHEMA, "http://www.mpi.nl/tools/elan/EAFv3.0.xsd"))
    convert_frames(root)
    if tiers:
        _graft(root, tiers, changes)
    return eaf_bytes(root)


def _graft(root: etree._Element, tiers: Sequence[Tier], changes: ConversionLosses) -> None:
    def values(path: str, attribute: str) -> frozenset[str]:
        return frozenset(element.get(attribute, "") for element in root.iterfind(path))

    counters = root.findall("HEADER/PROPERTY[@NAME='lastUsedAnnotationId']")
    used = [
        *values("TIME_ORDER/TIME_SLOT", "TIME_SLOT_ID"),
        *values("TIER/ANNOTATION/*", "ANNOTATION_ID"),
        *(counter.text or "" for counter in counters),
    ]
    built = EafBuilder(
        Document(list(tiers)),
        changes,
        taken_tiers=values("TIER", "TIER_ID"),
        taken_types=values("LINGUISTIC_TYPE", "LINGUISTIC_TYPE_ID"),
        last_id=max(map(int, re.findall(r"[0-9]{1,18}", " ".join(used))), default=0),
    )
    for counter in counters:
        counter.text = str(built.eaf.maxaid - 1)
    new = etree.fromstring(serialised(to_adocument(built.eaf)))
    slots = new.iterfind("TIME_ORDER/TIME_SLOT")
    add_slots(root, [(int(s.get("TIME_VALUE", 0)), s.get("TIME_SLOT_ID", "")) for s in slots])
    needed = {declared.get("CONSTRAINTS") for declared in new.iterfind("LINGUISTIC_TYPE")}
    needed -= values("CONSTRAINT", "STEREOTYPE")
    constraints = [rule for rule in new.iterfind("CONSTRAINT") if rule.get("STEREOTYPE") in needed]
    for section in new.findall("TIER") + new.findall("LINGUISTIC_TYPE") + constraints:
        insert_section(root, section)
