"""EXMARaLDA's basic transcriptions: events between the points of a timeline."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import regex

from ordcorpus.errors import SourceError, counted
from ordcorpus.formats.io.xml_files import Element, line_of
from ordcorpus.formats.speech.tier_building import (
    TierBuilder,
    Timeline,
    notation_type,
    seconds_of,
    stretch,
    tidy,
)
from ordcorpus.formats.speech.tier_writing import UniqueNames, UniqueSpeakers
from ordcorpus.model.document import Annotation, Document, Media, TierRole

_WORD_END = regex.compile(r"(?r)[\p{L}\p{M}][-'’:\[\]]{0,8}\Z")
# In the scripts without spaces, their absence tells nothing.
_WORD_START = regex.compile(
    r"[-'’:\[\]]{0,8}(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}])[\p{L}\p{M}]"
)
_TAG_ROLES: dict[str, TierRole] = {"lemma": "lemma", "pos": "pos"}
_NEARLY_ALL, _FEWEST_WORDS = 0.9, 20
_HEADER = {
    "project": "project-name",
    "title": "transcription-name",
    "convention": "transcription-convention",
    "comment": "comment",
}


@dataclass(slots=True)
class _Event:
    first: int
    last: int
    pieces: list[str]

    @property
    def label(self) -> str:
        return tidy("".join(self.pieces))


@dataclass(eq=False)
class _EventTier:
    name: str
    speaker: str | None
    type: str
    events: list[_Event]


def read_exmaralda(root: Element, path: Path, notes: list[str]) -> Document:
    if root.tag != "basic-transcription":
        cause = f"it starts with <{root.tag}>, and not with EXMARaLDA's <basic-transcription>"
        raise SourceError(path, cause, line_of(root))
    points = root.findall("basic-body/common-timeline/tli")
    places = {point.get("id"): place for place, point in enumerate(points)}
    timeline = Timeline([_time(point, path) for point in points])
    names, people = UniqueSpeakers(), root.findall("head/speakertable/speaker")
    speakers = {
        person.get("id"): names.distinct(tidy(person.findtext("abbreviation") or person.get("id")))
        for person in people
    }
    tiers = _event_tiers(root, places, speakers, path)
    _set_aside_layers(tiers)
    notes += _join_words([tier for tier in tiers if tier.type == "t"])
    fields = _header(root)
    builder = TierBuilder(path)
    _add_events(builder, tiers, timeline, notation_type(fields.get("convention", "")))
    document = builder.document(notes, is_bounded=True)
    document.fields = fields
    document.speaker_fields = {speakers[person.get("id")]: _person(person) for person in people}
    links = (link.get("url") for link in root.iterfind("head/meta-information/referenced-file"))
    document.media = [Media(url, url, None, 0) for url in links if url]
    return document


def _time(point: Element, path: Path) -> float | None:
    """Nobody measured the times that the editor has interpolated."""
    time = point.get("time")
    return seconds_of(time, path, line_of(point)) if time and point.get("type") != "intp" else None


def _event_tiers(
    root: Element, places: dict[str | None, int], speakers: dict[str | None, str], path: Path
) -> list[_EventTier]:
    tiers, names = [], dict[str | None, UniqueNames]()
    elements = root.findall("basic-body/tier")
    # Converted corpora make up a speaker for each layer of tokens, and name it after the layer.
    layers = {element.get("category") for element in elements if element.get("type") == "t"}
    for element in elements:
        category, owner = tidy(element.get("category")) or "tier", element.get("speaker") or None
        speaker = speakers.get(owner, owner) or None
        if speaker in layers:
            speaker = None
        name = names.setdefault(speaker, UniqueNames()).distinct(category)
        events = [_event(event, places, path) for event in element.iterfind("event")]
        events = sorted((e for e in events if e.pieces[0].strip()), key=lambda event: event.first)
        tiers.append(_EventTier(name, speaker, element.get("type", "t"), events))
    return tiers


def _event(element: Element, places: dict[str | None, int], path: Path) -> _Event:
    text = "".join([element.text or "", *(child.tail or "" for child in element)])
    try:
        return _Event(places[element.get("start")], places[element.get("end")], [text])
    except KeyError as error:
        cause = f'an event names the point "{error.args[0] or ""}", which is not in the timeline'
        raise SourceError(path, cause, line_of(element)) from None


def _set_aside_layers(tiers: list[_EventTier]) -> None:
    """A second transcription of the same stretches, as in another spelling, annotates the first."""
    covered: dict[str | None, set[int]] = defaultdict(set)
    for tier in sorted(tiers, key=lambda tier: tier.name.casefold() in _TAG_ROLES):
        if tier.type == "t":
            starts = {event.first for event in tier.events}
            if 2 * len(starts & covered[tier.speaker]) > len(starts):
                tier.type = "a"
            else:
                covered[tier.speaker] |= starts


def _join_words(tiers: list[_EventTier]) -> list[str]:
    """Make one event of those that a word runs through, as where an overlap starts in it.

    A transcriber ends each other event with a space. Files with a token in each event, and those
    converted from ELAN or Praat, have no such spaces, and nothing runs on in them.
    """
    spaces = sum(
        event.pieces[0][-1].isspace() or event.pieces[0][0].isspace()
        for tier in tiers
        for event in tier.events
    )
    runs_on = {
        id(second): first.pieces[0].split()[-1] + "|" + second.pieces[0].split()[0]
        for tier in tiers
        for first, second in pairwise(tier.events)
        if first.last == second.first
        and _WORD_START.match(second.pieces[0])
        and _WORD_END.match(first.pieces[0])
    }
    if not runs_on or spaces < len(runs_on):
        return []
    for tier in tiers:
        joined: list[_Event] = []
        for event in tier.events:
            if id(event) in runs_on:
                joined[-1].last = event.last
                joined[-1].pieces += event.pieces
            else:
                joined.append(event)
        tier.events = joined
    events, example = counted(len(runs_on), "event"), next(iter(runs_on.values()))
    return [f"a word runs on into {events}, as in {example} (if not, type a space between them)"]


def _add_events(
    builder: TierBuilder, tiers: list[_EventTier], timeline: Timeline, notation: str
) -> None:
    def annotation(event: _Event) -> Annotation:
        times = timeline.times[event.first], timeline.times[event.last]
        return timeline.bound(stretch(event.label, *times), event.first, event.last)

    said: dict[tuple[str | None, int, int], Annotation] = {}
    spoken = [(event, tier) for tier in tiers if tier.type == "t" for event in tier.events]
    single = sum(" " not in event.label for event, _ in spoken)
    is_tagged = any(tier.name.casefold() in _TAG_ROLES for tier in tiers)
    are_words = single >= _NEARLY_ALL * len(spoken) and (is_tagged or single >= _FEWEST_WORDS)
    content: TierRole = "words" if are_words else "speech"
    is_alone = len({tier for _, tier in spoken}) == 1
    for event, tier in sorted(spoken, key=lambda pair: pair[0].first):
        # Among others, a tier without a speaker may hold anything, and its name must tell.
        role = content if tier.speaker or is_alone else None
        added = builder.add(annotation(event), tier.name, tier.speaker, role, notation)
        said.setdefault((tier.speaker, event.first, event.last), added)
    for tier in tiers:
        if tier.type == "t":
            continue
        tag_role = _TAG_ROLES.get(tier.name.casefold(), "other")
        parents = [said.get((tier.speaker, event.first, event.last)) for event in tier.events]
        annotations = list(map(annotation, tier.events))
        # Times relate a tier as a whole. Without them, only links can, and every link counts.
        is_linked = all(parents) or any(a.timing == "unaligned" for a in annotations)
        for own, parent in zip(annotations, parents, strict=True):
            if is_linked and parent:
                builder.add_label(parent, tier.name, own.value, tag_role)
            else:
                builder.add(own, tier.name, tier.speaker, "other" if is_linked else tag_role)


def _header(root: Element) -> dict[str, str]:
    fields = {name: root.findtext(f"head/meta-information/{tag}") for name, tag in _HEADER.items()}
    return _filled(fields, root.findall("head/meta-information/ud-meta-information/ud-information"))


def _person(person: Element) -> dict[str, str]:
    def values(path: str, attribute: str) -> str:
        return ", ".join(element.get(attribute, "") for element in person.iterfind(path))

    fields: dict[str, str | None] = {
        "sex": values("sex", "value").replace("u", ""),
        "languages": values("languages-used/language", "lang"),
        "l1": values("l1/language", "lang"),
        "l2": values("l2/language", "lang"),
        "comment": person.findtext("comment"),
    }
    return _filled(fields, person.findall("ud-speaker-information/ud-information"))


def _filled(fields: dict[str, str | None], user_defined: list[Element]) -> dict[str, str]:
    fields |= {tidy(item.get("attribute-name")): item.text for item in user_defined}
    return {name: tidy(value) for name, value in fields.items() if name and tidy(value)}
