"""One id for a vocabulary entry that both sides added.

ELAN draws a new entry's id at random, and does so for every entry of a file older than EAF 2.8.
"""

from collections.abc import Hashable
from copy import deepcopy
from dataclasses import replace

from ordcorpus.formats.io.xml_files import Element
from ordcorpus.merging.outline import VOCABULARY_LINK, Outline, OutlineAnnotation, OutlineTier


def with_stored_entry_ids(base: Outline, stored: Outline, incoming: Outline) -> Outline:
    """The incoming version, with its new entries named as the stored one names their twins."""
    if base.xml is None or stored.xml is None or incoming.xml is None:
        return incoming
    xml = deepcopy(incoming.xml.getroottree()).getroot()
    known, entries = _entries(base.xml), _entries(xml)
    duplicates = {
        (vocabulary, _values(entry)): name
        for (vocabulary, name), entry in _entries(stored.xml).items()
        if (vocabulary, name) not in known and (vocabulary, name) not in entries
    }
    names = {}
    for (vocabulary, name), entry in entries.items():
        if (vocabulary, name) not in known and (vocabulary, _values(entry)) in duplicates:
            names[vocabulary, name] = duplicates.pop((vocabulary, _values(entry)))
            entry.set("CVE_ID", names[vocabulary, name])
    if not names:
        return incoming
    vocabularies = {
        declared.get("LINGUISTIC_TYPE_ID"): declared.get("CONTROLLED_VOCABULARY_REF", "")
        for declared in xml.iterfind("LINGUISTIC_TYPE")
    }
    tracks: dict[OutlineTier | None, OutlineTier] = {}
    items: dict[OutlineAnnotation | None, OutlineAnnotation] = {}
    for track in incoming.parents_first():
        vocabulary = vocabularies.get(track.details.get("LINGUISTIC_TYPE_REF"), "")
        for item in track.items:
            items[item] = replace(item, parent=items.get(item.parent))
            if duplicate := names.get((vocabulary, item.details.get(VOCABULARY_LINK, ""))):
                items[item].details = {**item.details, VOCABULARY_LINK: duplicate}
        copies = [items[item] for item in track.items]
        tracks[track] = replace(track, items=copies, parent=tracks.get(track.parent))
    return Outline([tracks[track] for track in incoming.tracks], incoming.details, xml)


def _entries(root: Element) -> dict[tuple[str, str], Element]:
    return {
        (vocabulary.get("CV_ID", ""), entry.get("CVE_ID", "")): entry
        for vocabulary in root.iterfind("CONTROLLED_VOCABULARY")
        for entry in vocabulary.iterfind("CV_ENTRY_ML")
    }


def _values(entry: Element) -> Hashable:
    return frozenset((value.get("LANG_REF"), value.text) for value in entry.iterfind("CVE_VALUE"))
