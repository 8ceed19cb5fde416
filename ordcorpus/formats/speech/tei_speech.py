"""Transcripts in TEI: those of ISO 24624, and any other whose text is a row of `<u>`."""

from collections.abc import Iterator
from pathlib import Path

from ordcorpus.errors import SourceError, counted
from ordcorpus.formats.io.xml_files import Element, line_of
from ordcorpus.formats.speech.tei_corpo import side_tiers
from ordcorpus.formats.speech.tei_utterances import (
    EVENTS,
    REMARKS,
    Utterance,
    event_of,
    text_of,
)
from ordcorpus.formats.speech.tier_building import (
    DIVIDED,
    TierBuilder,
    notation_type,
    seconds_of,
    stretch,
    tidy,
)
from ordcorpus.formats.speech.tier_writing import UniqueSpeakers
from ordcorpus.formats.text.element_text import local_name
from ordcorpus.formats.text.tei_header import XML_ID, header_fields
from ordcorpus.model.document import Annotation, Document, Fault, Media, TierRole

_UNITS = {"ms": 0.001, "s": 1, "min": 60, "h": 3600}
_TAG_ROLES: dict[str, TierRole] = {"lemma": "lemma", "pos": "pos"}
_WORD_ATTRIBUTES = ("lemma", "pos", "norm", "msd", "ana")
_PROSE = ("p", "l", "ab")
_SETTING = {
    "date": "teiHeader//recording//date",
    "place": "teiHeader//settingDesc//placeName",
    "activity": "teiHeader//setting/activity",
}


def read_tei_speech(root: Element, path: Path, notes: list[str]) -> Document:
    for element in root.iter("{*}*"):
        element.tag = local_name(element.tag)
    if root.find(".//u") is None:
        cause = f"its <{root.tag}> holds no <u>, so it is none of the known kinds of transcript"
        raise SourceError(path, cause)
    reader = _TextReader(root, path)
    for text in root.xpath("//text[not(ancestor::text)]"):  # type: ignore[union-attr]
        reader.add(text)  # type: ignore[arg-type]
    if reader.prose:
        notes.append(f"{counted(reader.prose, 'word')} outside every <u> not counted")
    document = reader.builder.document(notes)
    document.faults, document.speaker_fields = reader.faults, reader.speaker_fields
    links = root.iterfind("teiHeader//recording//media[@url]")
    document.media = [Media(m.get("url"), m.get("url"), m.get("mimeType"), 0) for m in links]
    return document


def _value(element: Element) -> str:
    """What an attribute has in a standard form is taken before the element's text."""
    return (
        element.get("when")
        or element.get("value")
        or " ".join(filter(None, map(tidy, map(str, element.itertext()))))
    )


def _header(tei: Element) -> dict[str, str]:
    """The fields of any TEI text, and those of a recording."""
    fields = header_fields(tei)
    for name, path in _SETTING.items():
        if (element := tei.find(path)) is not None and _value(element):
            fields[name] = _value(element)
    return fields


def _person(person: Element) -> dict[str, str]:
    fields = {name: person.get(name, "") for name in ("sex", "age", "role")}
    for child in person:
        name = {"persName": "name", "note": child.get("type", "note")}.get(child.tag, child.tag)
        if child.tag not in ("idno", "altGrp"):
            fields[name] = fields.get(name) or _value(child)
    return {name: value for name, value in fields.items() if value}


def _pointer(element: Element, attribute: str) -> str:
    return element.get(attribute, "").strip().removeprefix("#")


def _times(timeline: Element, path: Path) -> Iterator[tuple[str, float | None]]:
    """Each point's seconds. The origin is 0, whatever the clock said then."""
    origin, clock = _pointer(timeline, "origin"), 0.0
    times: dict[str, float | None] = {origin: 0.0} if origin else {}
    points = timeline.findall("when")
    bases = {_pointer(point, "since") for point in points}
    time = None
    for point in points:
        name, line = point.get(XML_ID, ""), line_of(point)
        unit = _UNITS.get(point.get("unit") or timeline.get("unit") or "s")
        interval, absolute = point.get("interval", ""), point.get("absolute", "")
        if unit is None:
            raise SourceError(path, f"the timeline's unit is none of {', '.join(_UNITS)}", line)
        if interval not in ("", "unknown", "regular", "irregular"):
            since = _pointer(point, "since")
            base = (
                0.0 if since == name or point is points[0] else times.get(since) if since else time
            )
            time = (
                None if base is None else round(base + unit * seconds_of(interval, path, line), 6)
            )
        elif absolute and "T" not in absolute:
            time = seconds_of(absolute, path, line) * (1 if ":" in absolute else unit)
            clock = time if name == origin else clock
            time -= clock
        else:
            time = 0.0 if name == origin or (name in bases and point is points[0]) else None
        times[name] = time
        yield name, time


class _TextReader:
    def __init__(self, root: Element, path: Path) -> None:
        self.builder, self._path = TierBuilder(path), path
        self.faults: list[Fault] = []
        self.prose = 0
        """The words in paragraphs between the utterances."""
        self.speaker_fields: dict[str, dict[str, str]] = {}
        self._speakers: dict[str, str] = {}
        self._read_people(root)
        self._side_tiers = side_tiers(root)
        self._times: dict[str, float | None] = {}
        self._by_id: dict[str, Annotation] = {}
        self._blocks: dict[Element | None, tuple[str | None, list[Annotation]]] = {}
        conventions = (e.get("ident", "") for e in root.iter("transcriptionDesc"))
        self._notation = notation_type(next(conventions, ""))

    def _read_people(self, root: Element) -> None:
        names = UniqueSpeakers()
        for person in root.iterfind(".//particDesc//person"):
            keys = [person.get(XML_ID), _pointer(person, "sameAs")]
            keys += [alternative.get("type") for alternative in person.iterfind("altGrp/alt")]
            if (known := [key for key in keys if key]) and known[0] not in self._speakers:
                code = tidy(person.get("n") or person.findtext("persName/abbr"))
                # Some projects number their list in n.
                name = names.distinct(code if code and not code.isdecimal() else known[0])
                self._speakers |= dict.fromkeys(known, name)
                self.speaker_fields[name] = _person(person)

    def add(self, text: Element) -> None:
        whole = text.getparent()
        whole = text if whole is None else whole
        self.builder.start_text(_header(whole))
        self._times = {
            name: time for line in whole.iter("timeline") for name, time in _times(line, self._path)
        }
        self._add_divisions(text)
        for group in whole.iter("spanGrp"):
            if next(group.iterancestors("span"), None) is None:
                self._add_spans(group)

    def _time(self, element: Element, attribute: str) -> float | None:
        if not (name := _pointer(element, attribute)):
            return None
        # synch may as well point to another speaker's word.
        if name not in self._times and attribute != "synch":
            cause = f'{attribute} names the point "{name}", which is not in the timeline'
            self.faults.append(Fault("dangling-reference", cause, line_of(element)))
        return self._times.get(name)

    def _edges(self, element: Element) -> tuple[float | None, float | None]:
        return self._time(element, "start" if element.get("start") else "synch"), self._time(
            element, "end"
        )

    def _speaker(self, element: Element) -> str | None:
        """Those who speak in unison are one speaker, named for them all."""
        codes = [code.strip() for code in element.get("who", "").split("#") if code.strip()]
        return "+".join(self._speakers.get(code, code) for code in codes) or None

    def _add_divisions(self, division: Element) -> None:
        for element in division:
            if element.tag == "u":
                self._add_utterance(element, division)
            elif element.tag in EVENTS:
                event = stretch(event_of(element), *self._edges(element))
                self.builder.add(event, "event", self._speaker(element))
            elif element.tag in (*REMARKS, *_PROSE) and element.find(".//u") is None:
                # Some converters keep a division's times in its heading.
                if (label := text_of(element)) and not label.startswith("#"):
                    self.builder.add(stretch(label), "note")
                    self.prose += len(label.split()) if element.tag in _PROSE else 0
            elif element.tag not in ("timeline", "spanGrp"):
                self._add_divisions(element)

    def _add_utterance(self, element: Element, parent: Element) -> None:
        block = parent if parent.tag == "annotationBlock" else element
        speaker = self._speaker(element) or self._speaker(block)
        _, said = self._blocks.setdefault(block, (speaker, []))
        side = self._side_tiers.get(who := tidy(block.get("who")))
        utterance = Utterance(element, self._time)
        if not utterance.phrases:
            return
        first, last = utterance.phrases[0].pieces[0], utterance.phrases[-1].pieces[-1]
        for holder in dict.fromkeys([element, block]):
            start, end = self._edges(holder)
            if first.start is None and not said:
                first.start = start
            if last.end is None and (
                holder is element or next(element.itersiblings("u"), None) is None
            ):
                last.end = end
        for phrase in utterance.phrases:
            times = phrase.pieces[0].start, phrase.pieces[-1].end
            added = stretch(utterance.label(phrase), *times)
            if side:
                owner = self._speakers.get(side.owner, side.owner) or None
                self.builder.add(added, who, owner, "other" if owner else None, side.type)
            else:
                self.builder.add(added, "utterance", speaker, "speech", self._notation)
            said.append(added)
            for name in (element.get(XML_ID, ""), *phrase.ids):
                self._by_id.setdefault(name, added)
            phrase.pieces[0].start = phrase.pieces[-1].end = None
            for piece in phrase.pieces if utterance.has_words else ():
                word = self.builder.add_part(added, "w", piece.text, "words", DIVIDED)
                word.start, word.end = piece.start, piece.end
                if piece.element is not None:
                    self._add_attributes(word, piece.element)

    def _add_attributes(self, word: Annotation, element: Element) -> None:
        self._by_id[element.get(XML_ID, "")] = word
        for name in _WORD_ATTRIBUTES:
            if value := tidy(element.get(name)):
                self.builder.add_label(word, name, value, _TAG_ROLES.get(name, "other"))

    def _add_spans(self, group: Element, above: Annotation | None = None) -> None:
        name = tidy(group.get("type")) or "span"
        for span in group.iterfind("span"):
            label, parts = tidy(span.text), span.findall("span")
            added = self._add_span(span, name, label, above) if label else None
            if parts and (parent := above or self._target(span)):
                for part in parts:
                    self._add_part(part, name, parent)
            for inner in span.iterfind("spanGrp"):
                self._add_spans(inner, added or above)

    def _target(self, span: Element) -> Annotation | None:
        """The word, morpheme or phrase at which a span starts."""
        names = (span.get("from") or span.get("target") or "").replace("#", " ").split()
        return self._by_id.get(names[0]) if names else None

    def _add_part(self, span: Element, name: str, parent: Annotation) -> None:
        """A span in a span is a morpheme, unless it points to one."""
        if target := self._target(span):
            self.builder.add_label(target, name, text_of(span))
        else:
            self._by_id[span.get(XML_ID, "")] = self.builder.add_part(parent, name, text_of(span))

    def _add_span(
        self, span: Element, name: str, label: str, above: Annotation | None
    ) -> Annotation:
        block = next(span.iterancestors("annotationBlock"), None)
        speaker, phrases = self._blocks.get(block, (None, []))
        first, last = self._target(span), self._by_id.get(_pointer(span, "to") or "#")
        if first and last and first is not last:
            start, end = first.start, last.end
        else:
            start, end = (self._times.get(_pointer(span, edge)) for edge in ("from", "to"))
        is_whole = len(phrases) == 1 and (start, end) == (phrases[0].start, phrases[0].end)
        parent = first or above or next(iter(phrases), None)
        if parent and (start is None or end is None or is_whole):
            role = _TAG_ROLES.get(name.casefold(), "other") if first else "other"
            return self.builder.add_label(parent, name, label, role)
        return self.builder.add(stretch(label, start, end), name, speaker)
