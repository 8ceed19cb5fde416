"""What a TEI `<u>` holds: its words and events, as phrases with whatever times it gives."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import regex

from ordcorpus.formats.io.xml_files import Element
from ordcorpus.formats.speech.tier_building import event_label, phrase_of, tidy
from ordcorpus.formats.text.tei_header import XML_ID

EVENTS = ("pause", "vocal", "incident", "kinesic", "gap")
REMARKS = ("note", "stage", "writing", "desc", "head")

_SILENT = ("spanGrp", "linkGrp", "interpGrp", "fs", "certainty", "shift", "rdg", "figure")
_AS_SAID = ("orig", "sic", "abbr")
_PHRASE_TYPES = ("utterance", "sentence", "intonation-phrase", "contribution")
_SECONDS = re.compile(r"(?:PT)?(\d+(?:\.\d+)?) ?S?", re.IGNORECASE)
_INDENT = re.compile(r"(?<!\s)\s*\n\s*")
_TOKEN = regex.compile(r"\w+(?:[-'’]\w+)*|\S")
"""For what a file has left outside its <w> elements."""


@dataclass(slots=True)
class Piece:
    """A word or an event or, where no words are marked, any run of text."""

    text: str
    element: Element | None = None
    start: float | None = None
    end: float | None = None


@dataclass
class Phrase:
    pieces: list[Piece] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    """Those of the elements that start with it."""


def text_of(element: Element) -> str:
    return tidy("".join(map(str, element.itertext())))


def event_of(element: Element) -> str:
    """A pause as (.) or (1.5), and anything else as [vocal: laughs]."""
    if element.tag == "pause":
        seconds = _SECONDS.fullmatch(element.get("dur") or element.get("dur-iso") or "")
        return f"({seconds[1]})" if seconds else "(.)"
    attributes = (element.get(name) for name in ("desc", "reason", "type", "rend"))
    description = text_of(element) or next(filter(None, attributes), "")
    kind = "gap" if element.tag == "unclear" else element.tag if element.tag in EVENTS else "note"
    return event_label(kind, description)


class Utterance:
    """`time_of` gives the time that an element's attribute points to."""

    def __init__(self, element: Element, time_of: Callable[[Element, str], float | None]) -> None:
        self._time_of = time_of
        self.has_words = element.find(".//w") is not None
        # Segments that leave nothing beside them are its sentences or paragraphs.
        beside = [element.text, *(child.tail for child in element)]
        self._is_segmented = element.find("w") is None and not any(map(tidy, beside))
        self._phrases = [Phrase()]
        self._last: Piece | None = None
        self._next_start: float | None = None
        self._add_content(element)
        self.phrases = [phrase for phrase in self._phrases if phrase.pieces]

    def label(self, phrase: Phrase) -> str:
        texts = [piece.text for piece in phrase.pieces]
        if not self.has_words:
            return tidy("".join(texts))
        joins = [p.element.get("join") if p.element is not None else None for p in phrase.pieces]
        unspaced = {n for n, join in enumerate(joins) if join in ("right", "both")}
        unspaced |= {n - 1 for n, join in enumerate(joins) if join in ("left", "both")}
        return phrase_of(texts, unspaced)

    def _add_content(self, element: Element) -> None:
        self._add_text(element.text)
        for child in element:
            self._add_element(child, element)
            self._add_text(child.tail)

    def _add_element(self, element: Element, parent: Element) -> None:
        tag = element.tag
        if tag in ("w", "pc") and self.has_words:
            if spelling := _spelling(element):
                self._add_timed(spelling, element)
        elif tag in EVENTS or tag in REMARKS or (tag == "unclear" and _is_empty(element)):
            label = event_of(element)
            self._add_timed(label if self.has_words else f" {label} ", element)
        elif tag == "anchor":
            self._add_anchor(self._time_of(element, "synch"))
        elif tag == "choice" and len(element):
            self._add_element(_as_said(element), element)
        elif tag in ("lb", "pb"):
            self._add_text("" if element.get("break") == "no" else " ")
        elif self._is_phrase(element, parent):
            self._add_anchor(self._time_of(element, "start"))
            self._cut()
            self._phrases[-1].ids.append(element.get(XML_ID, ""))
            self._add_content(element)
            self._add_anchor(self._time_of(element, "end"))
            self._cut()
        elif tag not in _SILENT:
            self._add_content(element)

    def _is_phrase(self, element: Element, parent: Element) -> bool:
        if element.tag != "seg":
            return element.tag == "s"
        return element.get("type") in _PHRASE_TYPES or (self._is_segmented and parent.tag == "u")

    def _cut(self) -> None:
        if self._phrases[-1].pieces:
            self._phrases.append(Phrase())

    def _add_anchor(self, time: float | None) -> None:
        if time is not None:
            self._next_start = time
            if self._last and self._last.end is None:
                self._last.end = time

    def _add_timed(self, text: str, element: Element) -> None:
        start = self._time_of(element, "start") if self.has_words else None
        self._add_anchor(start)
        self._add(Piece(text, element))
        if self.has_words:
            self._add_anchor(self._time_of(element, "end"))

    def _add_text(self, text: str | None) -> None:
        if not text:
            return
        if text.isspace():
            if self._last and not self.has_words:
                self._last.text += " "
        elif self.has_words:
            for token in _TOKEN.findall(text):
                self._add(Piece(token))
        else:
            self._add(Piece(text))

    def _add(self, piece: Piece) -> None:
        piece.start, self._next_start = self._next_start, None
        # With no words to take its time, an anchor ends a phrase, unless it stands in a word.
        is_between = self._last and (self._last.text[-1].isspace() or piece.text[0].isspace())
        if piece.start is not None and not self.has_words and is_between:
            self._cut()
        self._phrases[-1].pieces.append(piece)
        self._last = piece


def _is_empty(element: Element) -> bool:
    return not (len(element) or tidy(element.text))


def _as_said(choice: Element) -> Element:
    return next((child for child in choice if child.tag in _AS_SAID), choice[0])


def _spelling(word: Element) -> str:
    """Line breaks around an element in a word only lay out the file."""
    return tidy(_INDENT.sub("", _letters(word)) if len(word) else word.text)


def _letters(element: Element) -> str:
    if element.tag == "choice" and len(element):
        return _letters(_as_said(element))
    if element.tag in (*_SILENT, *EVENTS, *REMARKS):
        return ""
    return "".join([element.text or "", *(_letters(c) + (c.tail or "") for c in element)])
