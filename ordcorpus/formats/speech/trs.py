"""Transcriber's files: sections of turns, which synchronisation points divide."""

from collections import defaultdict
from pathlib import Path, PureWindowsPath

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.xml_files import Element, line_of
from ordcorpus.formats.speech.tier_building import (
    TierBuilder,
    event_label,
    seconds_of,
    stretch,
    tidy,
)
from ordcorpus.formats.speech.tier_writing import UniqueSpeakers
from ordcorpus.model.document import Document, Media

_EVENT_TYPES = ("noise", "lexical", "pronounce", "language", "entities")
_EXTENTS = {"begin": "{}-", "end": "-{}", "previous": "+{}", "next": "{}+"}
_SPEAKER_FIELDS = {"sex": "type", "dialect": "dialect", "accent": "accent"}
_LONGEST_EXTENSION = 5


def read_trs(root: Element, path: Path, notes: list[str]) -> Document:
    if root.tag != "Trans":
        cause = f"it starts with <{root.tag}>, and not with Transcriber's <Trans>"
        raise SourceError(path, cause, line_of(root))
    episode = _Episode(root, path)
    document = episode.builder.document(notes)
    header = {"transcriber": root.get("scribe")}
    for element in root.iterfind("Episode"):
        header |= {name: element.get(name) for name in ("program", "air_date")}
    document.fields = {name: value for name, value in header.items() if value}
    for person in root.iterfind("Speakers/Speaker"):
        values = {name: person.get(key, "") for name, key in _SPEAKER_FIELDS.items()}
        document.speaker_fields[episode.speakers[person.get("id")]] = {
            name: value for name, value in values.items() if value not in ("", "unknown")
        }
    document.media = _media(root.get("audio_filename", ""), path)
    return document


def _media(name: str, path: Path) -> list[Media]:
    """Transcriber leaves out the extension. A recording of the file's name needs no link."""
    if not name or name == path.stem:
        return []
    suffix = PureWindowsPath(name).suffix
    if not (suffix[1:2].isalpha() and len(suffix) <= _LONGEST_EXTENSION):
        name += ".wav"
    return [Media(name, name, None, 0)]


class _Episode:
    def __init__(self, root: Element, path: Path) -> None:
        self.builder, self._path = TierBuilder(path), path
        names = UniqueSpeakers()
        self.speakers = {
            person.get("id"): names.distinct(tidy(person.get("name")) or person.get("id", ""))
            for person in root.iterfind("Speakers/Speaker")
        }
        for turn in root.iter("Turn"):
            self._add_turn(turn)
        topics = {topic.get("id"): topic.get("desc") for topic in root.iterfind("Topics/Topic")}
        end = None
        for section in root.iter("Section"):
            start, end = self._time(section, "startTime"), self._time(section, "endTime")
            self._add("section", section.get("type"), start, end)
            self._add("topic", topics.get(section.get("topic")), start, end)
        for background in reversed(list(root.iter("Background"))):
            start = self._time(background, "time")
            if background.get("level") != "off":
                self._add("background", background.get("type"), start, end)
            end = start

    def _time(self, element: Element, attribute: str) -> float:
        if (text := element.get(attribute)) is None:
            raise SourceError(self._path, f"<{element.tag}> lacks {attribute}", line_of(element))
        return seconds_of(text, self._path, line_of(element))

    def _add(self, tier: str, label: str | None, start: float, end: float | None) -> None:
        if tidy(label):
            self.builder.add(stretch(tidy(label), start, end), tier)

    def _add_turn(self, turn: Element) -> None:
        speakers = [self.speakers.get(code, code) for code in turn.get("speaker", "").split()]
        start, end = self._time(turn, "startTime"), self._time(turn, "endTime")
        for attribute in ("mode", "fidelity", "channel"):
            self._add(attribute, turn.get(attribute), start, end)
        # In a turn of several, what stands before the first <Who> is nobody's in particular.
        speaker = speakers[0] if len(speakers) == 1 else None
        said: dict[str | None, list[str]] = defaultdict(list, {speaker: [turn.text or ""]})
        for element in turn:
            if element.tag == "Sync":
                time = self._time(element, "time")
                self._add_speech(said, start, time)
                start = time
            elif element.tag == "Who":
                speaker = self._who(element, speakers)
            elif element.tag != "Background":
                said[speaker].append(_event(element))
            if element.tail:
                said[speaker].append(element.tail)
        self._add_speech(said, start, end)

    def _add_speech(self, said: dict[str | None, list[str]], start: float, end: float) -> None:
        for speaker, pieces in said.items():
            if label := tidy(" ".join(pieces)):
                self.builder.add(stretch(label, start, end), "speech", speaker, "speech")
        said.clear()

    def _who(self, element: Element, speakers: list[str]) -> str | None:
        """Transcriber lets a turn have more lines than it has named speakers."""
        return {str(n): name for n, name in enumerate(speakers, 1)}.get(element.get("nb", ""))


def _event(element: Element) -> str:
    description = element.get("desc") or "".join(map(str, element.itertext()))
    if element.tag != "Event":
        return event_label("vocal" if element.tag == "Vocal" else "comment", description)
    kind = element.get("type", "noise")
    extent = _EXTENTS.get(element.get("extent", ""), "{}")
    return event_label(kind if kind in _EVENT_TYPES else "event", extent.format(description))
