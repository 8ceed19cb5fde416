"""Speech as a list of lines, which is all that CHAT and subtitles hold."""

from dataclasses import dataclass
from typing import NamedTuple

from ordcorpus.formats.speech.tier_writing import ConversionLosses
from ordcorpus.model.document import Annotation, Document, Tier


class SpokenToken(NamedTuple):
    word: str
    """As it was typed."""
    plain: str
    """Without the signs of its notation."""
    kind: str
    space: str


class SpokenLine(NamedTuple):
    annotation: Annotation
    tier: Tier
    speaker: str | None
    tokens: list[SpokenToken]
    under: dict[Tier, list[Annotation]]
    """The labels of other tiers that belong to it."""


@dataclass
class Speech:
    lines: list[SpokenLine]
    language: str | None
    word_tiers: list[Tier]
    """Those that divide the speech into its words."""
    other_tiers: list[Tier]
    """Those with labels that neither are speech nor name its speakers."""
    has_signs: bool
    """Whether its notation writes signs into and around the words."""


def name_lost_links(document: Document, changes: ConversionLosses) -> None:
    """What neither format has a place for."""
    for entry in document.vocabularies:
        changes.add("vocabularies not kept", entry.vocabulary)
    for link in document.media:
        if link.time_origin:
            changes.add("time origin not kept", f"time 0 lies {link.time_origin} s into the sound")
