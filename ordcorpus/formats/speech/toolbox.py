"""Toolbox's and Shoebox's texts: lines that start with a marker, some of them interlinear.

What a marker means is kept in a project's settings, which seldom come with a text. So it is told
from the usual names, and from how the lines fit under each other.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ordcorpus.errors import SourceError, counted, listing
from ordcorpus.formats.speech.interlinear_lines import cells_of, items_of
from ordcorpus.formats.speech.tier_building import (
    TierBuilder,
    notation_type,
    seconds_of,
    stretch,
    tidy,
)
from ordcorpus.model.document import Annotation, Document, Fault, Media, TierRole

_MARKED_LINE = re.compile(r"\\(\S*)[ \t]?(.*)")
_REFERENCES = ("ref", "rf")
_TRANSCRIPTIONS = ("tx", "t", "gw", "text", "txt", "tv")
_MORPHEMES = ("mb", "m", "mph", "mr", "mrph", "morph")
_GLOSS = re.compile(r"g[a-z]?|m?gl\w*|mg")
_WORD_CLASS = re.compile(r"p|ps|pos")
_TRANSLATION = re.compile(r"f[a-z]?|ft\w*|eng")
_NOTE = re.compile(r"n|nt\w*|notes?|l|lit|com\w*|cmt?|dt|sp")
_STARTS, _ENDS = ("elanbegin", "eudicot0", "audbegin"), ("elanend", "eudicot1", "audend")
_SPEAKERS = ("elanparticipant", "eudicop", "speaker", "spk")
_NOTATION = notation_type("field")
_LINES_TO_JUDGE = 200


class _Line(NamedTuple):
    marker: str
    content: str
    number: int


@dataclass
class _Bundle:
    """A line of words with the lines under it. A long phrase is wrapped into several."""

    words: _Line
    lines: list[_Line] = field(default_factory=list)

    def content(self, marker: str | None) -> str:
        return next((line.content for line in self.lines if line.marker == marker), "")


@dataclass
class _Record:
    lines: list[_Line] = field(default_factory=list)
    """Those before its first bundle."""
    bundles: list[_Bundle] = field(default_factory=list)


_Text = tuple[list[_Line], list[_Record]]


def read_toolbox(text: str, path: Path, notes: list[str]) -> Document:
    lines = _lines(text)
    links = [tidy(line.content) for line in lines if line.marker == "ELANMediaURL"]
    lines = [line for line in lines if not line.marker.startswith(("_", "ELANMedia", "ELANExport"))]
    markers = Counter(line.marker for line in lines)
    morphemes = _first_of(_MORPHEMES, markers)
    words = _first_of(_TRANSCRIPTIONS, markers) or _commonest(
        above.marker for above, line in pairwise(lines) if line.marker == morphemes
    )
    if words is None:
        raise SourceError(path, _why_no_text(markers))
    texts = _texts(lines, words, markers)
    bundles = [bundle for _, records in texts for record in records for bundle in record.bundles]
    reader = _RecordReader(path, bundles, morphemes)
    for header, records in texts:
        reader.builder.start_text(_fields(header))
        for record in records:
            reader.add(record)
    document = reader.builder.document(notes)
    document.faults = reader.faults
    if reader.faults:
        misfits, first = counted(len(reader.faults), "interlinear line"), reader.faults[0].line
        notes.append(f"{misfits} out of alignment and not divided, first at line {first}")
    document.media = [Media(url, None, None, 0) for url in dict.fromkeys(links) if url]
    return document


def _lines(text: str) -> list[_Line]:
    """A line without a marker goes on with the one before it."""
    marked: list[tuple[str, list[str], int]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if match := _MARKED_LINE.match(line.lstrip("\ufeff")):
            marked.append((match[1], [match[2].rstrip()], number))
        elif marked and line.strip():
            marked[-1][1].append(line.strip())
    return [_Line(marker, " ".join(pieces), number) for marker, pieces, number in marked if marker]


def _first_of(names: Iterable[str], markers: Iterable[str]) -> str | None:
    spelled = {marker.lower(): marker for marker in reversed(list(markers))}
    return next((spelled[name] for name in names if name in spelled), None)


def _commonest(markers: Iterable[str]) -> str | None:
    return next((marker for marker, _ in Counter(markers).most_common(1)), None)


def _why_no_text(markers: Counter[str]) -> str:
    if not markers:
        return "no line starts with a marker, so it is none of the known kinds of transcript"
    if "lx" in markers:
        return "it is a Toolbox dictionary, and not a text"
    has = listing(f"\\{marker}" for marker in markers)
    return f"no line is known to hold the words; it has {has}. Rename the right one to \\tx"


def _texts(lines: list[_Line], words: str, markers: Counter[str]) -> list[_Text]:
    """The file's first marker starts each text, unless it is the one that starts each phrase."""
    opening = list(markers)[: list(markers).index(words)]
    known = _first_of(_REFERENCES, markers)
    reference = known or max(opening, key=markers.__getitem__, default=None)
    # One that stands once before many phrases heads the text.
    if not known and reference and markers[reference] == 1 < markers[words]:
        reference = None
    title = opening[0] if opening and opening[0] != reference else None
    texts: list[_Text] = [([], [])]
    is_closed = False
    for line in lines:
        if line.marker == title:
            texts.append(([], []))
        header, records = texts[-1]
        is_words = line.marker == words
        if line.marker == reference or (is_words and (not records or (is_closed and not known))):
            records.append(_Record())
            is_closed = False
        if not records:
            header.append(line)
        elif is_words:
            records[-1].bundles.append(_Bundle(line))
        elif records[-1].bundles:
            records[-1].bundles[-1].lines.append(line)
            is_closed |= bool(_TRANSLATION.fullmatch(line.marker.lower()))
        else:
            records[-1].lines.append(line)
    return texts


def _fields(header: list[_Line]) -> dict[str, str]:
    values: dict[str, list[str]] = defaultdict(list)
    for line in header:
        if label := tidy(line.content):
            values["title" if line is header[0] else line.marker].append(label)
    return {name: "; ".join(labels) for name, labels in values.items()}


def _is_free(marker: str) -> bool:
    name = marker.lower()
    is_prose = _TRANSLATION.fullmatch(name) or _NOTE.fullmatch(name)
    return bool(is_prose) or name in (*_STARTS, *_ENDS, *_SPEAKERS)


def _levels(bundles: list[_Bundle], morphemes: str | None) -> dict[str, str]:
    """For each interlinear marker, whether it labels "words" or "morphemes"."""
    tried, fitting = Counter[str](), Counter[tuple[str, str]]()
    markers = set()
    for bundle in bundles:
        uppers = {"words": bundle.words.content, "morphemes": bundle.content(morphemes)}
        for marker, content, _ in bundle.lines:
            markers.add(marker)
            if not content or tried[marker] == _LINES_TO_JUDGE:
                continue
            # Anything fits under a single item.
            telling = {level: upper for level, upper in uppers.items() if items_of(upper)[1:]}
            tried[marker] += bool(telling)
            for level, upper in telling.items():
                cells = cells_of(upper, content, may_have_gaps=False)
                fitting[marker, level] += bool(cells)
    levels = {}
    for marker in markers:
        by_word, by_morpheme = fitting[marker, "words"], fitting[marker, "morphemes"]
        is_gloss = _GLOSS.fullmatch(marker.lower()) or _WORD_CLASS.fullmatch(marker.lower())
        if not _is_free(marker) and (is_gloss or 2 * max(by_word, by_morpheme) > tried[marker]):
            # A line for morphemes also fits under the words, but not the other way round.
            is_finer = morphemes and 3 * by_morpheme >= 2 * by_word
            levels[marker] = "morphemes" if is_finer else "words"
    return levels


class _RecordReader:
    def __init__(self, path: Path, bundles: list[_Bundle], morphemes: str | None) -> None:
        self.builder, self._path = TierBuilder(path), path
        self.faults: list[Fault] = []
        self._morphemes = morphemes or _dividing_marker(bundles)
        self._levels = _levels(bundles, self._morphemes)
        if self._morphemes:
            self._levels[self._morphemes] = "words"

    def add(self, record: _Record) -> None:
        under = (line for bundle in record.bundles for line in bundle.lines)
        free = [*record.lines, *(line for line in under if line.marker not in self._levels)]
        free = [line for line in free if line.content.strip()]
        label = tidy(" ".join(bundle.words.content for bundle in record.bundles))
        if not (label or free):
            return
        start, end, who = (_take(free, names) for names in (_STARTS, _ENDS, _SPEAKERS))
        times = [t and seconds_of(tidy(t.content), self._path, t.number) for t in (start, end)]
        speaker = tidy(who.content) if who else None
        phrase = self.builder.add(stretch(label, *times), "phrase", speaker, "speech", _NOTATION)
        for bundle in record.bundles:
            self._add_bundle(phrase, bundle)
        for marker, content, _ in free:
            kind = "translation" if _TRANSLATION.fullmatch(marker.lower()) else None
            self.builder.add_label(phrase, marker, tidy(content), type=kind)

    def _add_bundle(self, phrase: Annotation, bundle: _Bundle) -> None:
        add_part, marker = self.builder.add_part, bundle.words.marker
        items = items_of(bundle.words.content)
        parts = {"words": [add_part(phrase, marker, item, "words", "words") for item in items]}
        uppers = {"words": bundle.words.content}
        interlinear = [
            line for line in bundle.lines if line.marker in self._levels and line.content
        ]
        for line in sorted(interlinear, key=lambda line: line.marker != self._morphemes):
            level = self._levels[line.marker]
            # Where the morphemes are missing, their glosses may still fit the words.
            level = level if level in uppers else "words"
            if not (cells := cells_of(uppers[level], line.content)):
                self._add_misfit(phrase, line)
            elif line.marker == self._morphemes:
                uppers["morphemes"] = line.content
                parts["morphemes"] = [
                    add_part(word, line.marker, item, type="morphemes")
                    for word, cell in zip(parts[level], cells, strict=True)
                    for item in cell
                ]
            else:
                self._add_labels(line.marker, parts[level], cells, level)

    def _add_labels(
        self, marker: str, parents: list[Annotation], cells: list[list[str]], level: str
    ) -> None:
        name = marker.lower()
        role: TierRole = "other"
        if level == self._levels[marker] == "words":
            role = "pos" if _WORD_CLASS.fullmatch(name) else role
            role = "lemma" if name in ("lem", "lemma") else role
        kind = "glosses" if _GLOSS.fullmatch(name) else None
        for parent, cell in zip(parents, cells, strict=True):
            if cell:
                self.builder.add_label(parent, marker, " ".join(cell), role, kind)

    def _add_misfit(self, phrase: Annotation, line: _Line) -> None:
        self.builder.add_label(phrase, "misaligned", f"\\{line.marker} {tidy(line.content)}")
        cause = f"the items of \\{line.marker} fit the line above neither by columns nor by number"
        self.faults.append(Fault("malformed", cause, line.number, None, phrase))


def _dividing_marker(bundles: list[_Bundle]) -> str | None:
    """Under another name, the morphemes are the first line under the words, and outnumber them."""
    marker = _commonest(bundle.lines[0].marker for bundle in bundles if bundle.lines)
    if marker is None or _GLOSS.fullmatch(marker.lower()) or marker not in _levels(bundles, None):
        return None
    surplus = (len(items_of(b.content(marker))) - len(items_of(b.words.content)) for b in bundles)
    return marker if any(number > 0 for number in surplus) else None


def _take(lines: list[_Line], markers: tuple[str, ...]) -> _Line | None:
    for number, line in enumerate(lines):
        if line.marker.lower() in markers:
            return lines.pop(number)
    return None
