"""ELAN counts time from a link's time origin, and Praat from the start of the recording."""

from collections.abc import Sequence
from copy import deepcopy

from ordcorpus.formats.speech.recordings import time_origin
from ordcorpus.model.document import Document


def clock_leads(documents: Sequence[Document]) -> list[float]:
    """For each half of a pair, the seconds by which its times run ahead of the ELAN file's."""
    origin = time_origin([link for document in documents for link in document.media])
    if not origin or len(documents) < 2:
        return [0.0] * len(documents)
    known = {item for document in documents if document.media for item in _items(document, 0)}

    def lead(document: Document) -> float:
        # ELAN can export a TextGrid with its own times, too. The shared annotations then show it.
        return max(origin, 0.0, key=lambda seconds: len(known & _items(document, seconds)))

    return [0.0 if document.media else lead(document) for document in documents]


def on_one_clock(documents: Sequence[Document]) -> list[Document]:
    """The halves of a pair, both with the ELAN file's times."""
    leads = clock_leads(documents)
    return [shifted(document, -lead) for document, lead in zip(documents, leads, strict=True)]


def shifted(document: Document, seconds: float) -> Document:
    if not seconds:
        return document

    def later(time: float) -> float:
        return round(time + seconds, 9)

    document = deepcopy(document)
    document.span = document.span and (later(document.span[0]), later(document.span[1]))
    for tier in document.tiers:
        tier.span = tier.span and (later(tier.span[0]), later(tier.span[1]))
        for annotation in tier.annotations:
            annotation.start = None if annotation.start is None else later(annotation.start)
            annotation.end = None if annotation.end is None else later(annotation.end)
    return document


def _items(document: Document, lead: float) -> set[tuple[str, float, float]]:
    return {
        (item.value.strip(), round(item.start - lead, 3), round(item.end - lead, 3))
        for tier in document.tiers
        for item in tier.labelled()
        if item.start is not None and item.end is not None
    }
