"""TEI-CORPO writes each top tier of an ELAN file as a speaker, be it speech or gestures."""

from collections import defaultdict
from typing import NamedTuple

from ordcorpus.formats.io.xml_files import Element
from ordcorpus.formats.speech.tei_utterances import text_of
from ordcorpus.formats.speech.tier_building import tidy


class SideTier(NamedTuple):
    type: str
    owner: str
    """The `who` of the same person's speech. Without one, the tier may be speech after all."""


def side_tiers(root: Element) -> dict[str, SideTier]:
    """Each `who` that had another type in ELAN than the tier with the most different words."""
    types = {
        tidy(tier.findtext("note[@type='code']")): tidy(tier.findtext("note[@type='subtype']"))
        for tier in root.iterfind("teiHeader//note[@type='TEMPLATE_DESC']/note")
    }
    if len(set(types.values())) < 2:
        return {}
    words: dict[str, set[str]] = defaultdict(set)
    for block in root.iterfind(".//annotationBlock[@who]"):
        if (who := tidy(block.get("who"))) in types:
            words[who].update(word for u in block.iter("u") for word in text_of(u).split())
    people = {
        tidy(alternative.get("type")): tidy(person.findtext("persName"))
        for person in root.iterfind(".//particDesc//person")
        for alternative in person.iterfind("altGrp/alt")
    }
    spoken = types.get(max(words, key=lambda who: len(words[who]), default=""))
    owners = {people[who]: who for who in words if types[who] == spoken and people.get(who)}
    return {
        who: SideTier(types[who], owners.get(people.get(who, ""), ""))
        for who in words
        if types[who] != spoken
    }
