"""The tier that `check --annotate` adds to its copies. It is never data."""

from dataclasses import replace
from pathlib import Path

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.xml_files import Element
from ordcorpus.model.document import Document

FINDINGS_TIER = "ordcorpus findings"


def may_have_findings(data: bytes) -> bool:
    """Whether the tier's name occurs at all, in UTF-16 too."""
    return FINDINGS_TIER.encode() in data.replace(b"\0", b"")


def leave_out_findings(document: Document) -> Document:
    """The document without the tier and those that depend on it."""
    tiers = [
        tier
        for tier in document.tiers
        if all(member.name != FINDINGS_TIER for member in (tier, *tier.ancestors()))
    ]
    faults = [fault for fault in document.faults if fault.tier != FINDINGS_TIER]
    return replace(document, tiers=tiers, faults=faults)


def remove_findings(root: Element, path: Path) -> bool:
    """Take the tier out of an ELAN file, with the type and the slots that nothing else uses."""
    tiers = root.findall(f"TIER[@TIER_ID='{FINDINGS_TIER}']")
    if not tiers:
        return False
    if (dependent := root.find(f"TIER[@PARENT_REF='{FINDINGS_TIER}']")) is not None:
        cause = (
            f'tier "{dependent.get("TIER_ID")}" depends on "{FINDINGS_TIER}", which is not kept; '
            "in ELAN, copy it to a tier without a parent, and delete it"
        )
        raise SourceError(path, cause)
    slots = {slot for tier in tiers for slot in _slots_used(tier)}
    for tier in tiers:
        root.remove(tier)
    slots -= _slots_used(root)
    for order in root.findall("TIME_ORDER"):
        for slot in order.findall("TIME_SLOT"):
            if slot.get("TIME_SLOT_ID") in slots:
                order.remove(slot)
    if root.find(f"TIER[@LINGUISTIC_TYPE_REF='{FINDINGS_TIER}']") is None:
        for declared in root.findall(f"LINGUISTIC_TYPE[@LINGUISTIC_TYPE_ID='{FINDINGS_TIER}']"):
            root.remove(declared)
    return True


def _slots_used(element: Element) -> set[str | None]:
    annotations = element.iter("ALIGNABLE_ANNOTATION")
    return {a.get(edge) for a in annotations for edge in ("TIME_SLOT_REF1", "TIME_SLOT_REF2")}
