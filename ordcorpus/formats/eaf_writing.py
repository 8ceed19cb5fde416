"""ELAN files: a new one for a document, or an existing one with further tiers."""

import re
from collections.abc import Sequence

from lxml import etree
from pympi.Elan import to_adocument

from ordcorpus.formats.fitting import Changes
from ordcorpus.formats.pympi_objects import EafBuilder, serialised
from ordcorpus.model.document import Document, Tier

_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"
_SECTIONS = ("LICENSE", "HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE")


def write_eaf(document: Document, changes: Changes) -> bytes:
    built = EafBuilder(document, changes)
    root = to_adocument(built.eaf)
    # pympi-ling has no place for an annotation's link to its vocabulary entry.
    entries = {built.ids[a]: a.vocabulary_entry for a in built.ids if a.vocabulary_entry}
    for element in root.iterfind("TIER/ANNOTATION/*") if entries else ():
        if entry := entries.get(element.get("ANNOTATION_ID")):
            element.set("CVE_REF", entry)
    return serialised(root)


def eaf_with_tiers(data: bytes, tiers: Sequence[Tier], changes: Changes) -> bytes:
    """Add parentless tiers to a sound ELAN file, and keep everything that it holds.

    pympi-ling makes the new tiers. Given the whole file, it would drop the annotations' links
    to vocabularies, languages and external references.
    """
    root = etree.fromstring(data, etree.XMLParser(no_network=True))
    # pympi-ling opens no file without these.
    root.set("VERSION", root.get("VERSION", "3.0"))
    root.set(_SCHEMA, root.get(_SCHEMA, "http://www.mpi.nl/tools/elan/EAFv3.0.xsd"))
    if tiers:
        _graft(root, tiers, changes)
    return etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True) + b"\n"


def _graft(root: etree._Element, tiers: Sequence[Tier], changes: Changes) -> None:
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
    order = root.find("TIME_ORDER")
    if order is None:
        _insert(root, new.findall("TIME_ORDER"))
    elif len(order) and order[-1].get("TIME_VALUE") is None:
        # A slot without a time is bounded by its neighbours, so it must get no new one.
        order[:0] = new.findall("TIME_ORDER/TIME_SLOT")
    else:
        order.extend(new.findall("TIME_ORDER/TIME_SLOT"))
    _insert(root, new.findall("TIER"))
    _insert(root, new.findall("LINGUISTIC_TYPE"))


def _insert(root: etree._Element, elements: list[etree._Element]) -> None:
    """Put elements of one kind where the schema wants them."""
    earlier = _SECTIONS[: _SECTIONS.index(elements[0].tag) + 1]
    place = max((n for n, child in enumerate(root, 1) if child.tag in earlier), default=0)
    root[place:place] = elements
