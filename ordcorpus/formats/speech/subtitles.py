"""SRT and WebVTT files to segments: the cues' text without markup, each line once, and speakers."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from textwrap import shorten

from ordcorpus.errors import SourceError, counted, listing
from ordcorpus.formats.speech.segments import Segment, TimedWord
from ordcorpus.formats.text.markup import CHARACTER_REFERENCE, with_characters

_CLOCK = r"(?:(\d{1,3}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,3})\d*)?"
# A word processor turns the arrow's hyphens into dashes.
TIMING = re.compile(rf"[ \t]*{_CLOCK}[ \t]*(?:[-–—]+ ?>|→)[ \t]*{_CLOCK}(?=\s|$)")
_LIKE_TIMING = re.compile(
    r"\s*-?\d\S{0,20}\s*-->|.{0,20}-->\s*\d+:\d|\s*\d+:\d\d:\d\d[.,]\d+(?:\s*$|[^<]{0,9}\d:\d\d)"
)
_UNPADDED = re.compile(r"^\d+:\d:\d+\.\d+ -->", re.MULTILINE)
_ASIDE = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_HEADER_FIELD = re.compile(r"^(Kind|Language|Title): *(.+)", re.MULTILINE)

_TAG = re.compile(
    r"<r[tp]>[^<]*(?:</r[tp]>)?|< */? *(?:[ibuscv]|lang|font|ruby|span|em|strong)(?:[.\s][^<>]*)?>"
    r"|\{\\[^{}]*\}|\{/?[ibu]\}|\{[A-Z]:[^{}]*\}",
    re.IGNORECASE,
)
_BREAK = re.compile(r"<br ?/?>|\\[Nh]")
_WORD_TIME = re.compile(rf"<{_CLOCK}>")
MARKUP_START = re.compile(
    f"(?=(?i:{_TAG.pattern})|{_BREAK.pattern}|{_WORD_TIME.pattern}|{CHARACTER_REFERENCE.pattern})."
)
"""The first character of whatever a reader would not take as it stands."""
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?[ \t]+([^<>]*)>")
_PREFIX = re.compile(
    r"(?:[-–—] ?|>>+ ?)?(?:\[(?P<bracketed>[^\[\]]{1,100})\]:"
    r"|[(\[](?P<numbered>(?i:speaker)[ _]?\d+)[)\]]"
    r"|(?P<plain>[^\W\d_][^:：!?\"\[\]]{0,59}?) ?(?::(?=\s|$)|：))\s*"
)
_MOST_WORDS_IN_A_NAME = 3
_NEARLY_ALL = 0.9


@dataclass(slots=True)
class _Line:
    """A line of a cue, or one voice's part of it."""

    text: str
    marked_up: str
    speaker: str | None


@dataclass(slots=True)
class _Cue:
    start: float
    end: float
    lines: list[_Line]


def header_fields(text: str) -> dict[str, str]:
    header = text.lstrip().partition("\n\n")[0] if _is_webvtt(text) else ""
    return {f"captions_{name.lower()}": value for name, value in _HEADER_FIELD.findall(header)}


def read_subtitles(text: str, path: Path, notes: list[str]) -> list[Segment]:
    cues = list(_cues(text, path))
    if not cues and not _is_webvtt(text):
        raise SourceError(path, "it has no line of times such as 00:00:01,000 --> 00:00:03,000")
    cues = _without_highlights(cues)
    if repeated := _drop_rolled_lines(cues):
        notes.append(f"rolling captions: {counted(repeated, 'repeated line')} counted once")
    cues = [cue for cue in cues if cue.lines]
    if names := _take_prefixes(cues):
        notes.append(f"names before a colon taken as speakers: {listing(names)}")
    return [segment for cue in cues for segment in _segments(cue)]


def _is_webvtt(text: str) -> bool:
    return text.lstrip().startswith("WEBVTT")


def _seconds(
    hours: str | None, minutes: str, seconds: str, fraction: str | None, *, unpadded: bool = False
) -> float:
    """Teams pads no number with zeros, so that its 0:0:3.50 is 50 milliseconds past 3 seconds."""
    milliseconds = int((fraction or "0") if unpadded else (fraction or "").ljust(3, "0"))
    return (
        ((int(hours or 0) * 60 + int(minutes)) * 60 + int(seconds)) * 1000 + milliseconds
    ) / 1000


def _cues(text: str, path: Path) -> Iterator[_Cue]:
    lines, is_webvtt = text.split("\n"), _is_webvtt(text)
    unpadded = bool(is_webvtt and _UNPADDED.search(text))
    timings: list[tuple[int, re.Match[str]]] = []
    for number, line in enumerate(lines):
        if ":" not in line:
            continue
        if timing := TIMING.match(line):
            timings.append((number, timing))
        elif _LIKE_TIMING.match(line):
            shown = shorten(line, 60, placeholder="…")
            cause = f'"{shown}" is no line of times such as 00:00:01,000 --> 00:00:03,000'
            raise SourceError(path, cause, number + 1)
    ends = [number for number, _ in timings[1:]] + [len(lines)]
    for (number, timing), end in zip(timings, ends, strict=False):
        body = lines[number + 1 : end]
        if end < len(lines):
            _drop_identifier(body, is_webvtt)
        clocks = timing.groups()
        yield _Cue(
            _seconds(*clocks[:4], unpadded=unpadded),
            _seconds(*clocks[4:], unpadded=unpadded),
            _lines(_without_asides(body) if is_webvtt else body),
        )


def _drop_identifier(body: list[str], is_webvtt: bool) -> None:
    """Take the next cue's number or name off the end of the lines between two lines of times."""
    last = len(body) - 1
    while last > 0 and not body[last].strip():
        last -= 1
    is_adjacent, follows_gap = last == len(body) - 1, last > 0 and not body[last - 1].strip()
    if last <= 0:
        return
    if body[last].strip(" \t\ufeff").isdecimal():
        # In a file with every line doubled, a number stands alone between empty lines.
        stands_apart = follows_gap and any(map(str.strip, body[:last]))
        is_identifier = stands_apart or (is_adjacent and (follows_gap or not is_webvtt))
    else:
        is_identifier = is_webvtt and is_adjacent and not body[last - 1]
    if is_identifier:
        del body[last:]


def _without_asides(body: list[str]) -> Iterator[str]:
    is_aside = follows_gap = False
    for line in body:
        is_aside = bool(_ASIDE.match(line)) if follows_gap else is_aside
        follows_gap = not line.strip()
        if not is_aside:
            yield line


def _lines(body: Iterator[str] | list[str]) -> list[_Line]:
    lines, voice = [], None
    for line in body:
        if not line:
            continue
        for place, part in enumerate(_VOICE.split(line)) if "<v" in line else ((0, line),):
            if place % 2:
                voice = _plain(part) or None
            elif text := _plain(part):
                lines.append(_Line(text, part, voice))
    return lines


def _plain(marked_up: str) -> str:
    text = marked_up
    if "<" in text or "\\" in text or "{" in text:
        text = _BREAK.sub(" ", _TAG.sub("", _WORD_TIME.sub("", text)))
    if "&" in text:
        text = with_characters(text)
    return " ".join(text.split())


def _texts(cue: _Cue) -> list[str]:
    return [line.text for line in cue.lines]


def _without_highlights(cues: list[_Cue]) -> list[_Cue]:
    """Whisper's --highlight_words shows a cue again for each of its words, with that underlined."""

    def underlined_at(cue: _Cue) -> int:
        return "".join(line.marked_up for line in cue.lines).find("<u>")

    kept: list[_Cue] = []
    reached = -1
    for cue in cues:
        place = underlined_at(cue)
        moves_on = reached >= 0 and (place < 0 or place > reached)
        if moves_on and cue.start <= kept[-1].end and _texts(cue) == _texts(kept[-1]):
            kept[-1].end, reached = cue.end, max(reached, place)
        else:
            kept.append(cue)
            reached = place
    return kept


def _drop_rolled_lines(cues: list[_Cue]) -> int:
    """Live and automatic captions scroll: a cue shows the last one's lines above its new one.

    Only where most cues do so, since people repeat themselves too.
    """
    rolled = [0, *(_rolled(_texts(before), _texts(cue)) for before, cue in pairwise(cues))]
    taller = [count for cue, count in zip(cues, rolled, strict=False) if len(cue.lines) > 1]
    has_word_times = any("><c>" in line.marked_up for cue in cues[:20] for line in cue.lines)
    scrolling = sum(map(bool, taller))
    if not (has_word_times or (scrolling > 1 and 2 * scrolling > len(taller))):
        return 0
    for cue, count in zip(cues, rolled, strict=False):
        # A line that is given times for its words is being said now.
        if count and not _WORD_TIME.search(cue.lines[0].marked_up):
            del cue.lines[:count]
    return sum(rolled)


def _rolled(before: list[str], lines: list[str]) -> int:
    """How many of a cue's first lines were the last of the cue before. A screen holds four."""
    most = min(len(before), max(len(lines) - 1, 1), 4)
    return next((count for count in range(most, 0, -1) if before[-count:] == lines[:count]), 0)


def _take_prefixes(cues: list[_Cue]) -> list[str]:
    """Move speakers' names out of the text, and give those that no brackets marked as names."""
    if any(line.speaker for cue in cues for line in cue.lines):
        return []
    prefixes = {
        id(line): prefix
        for cue in cues
        for line in cue.lines
        if (":" in line.text or "：" in line.text or line.text[0] in "[(")
        and (prefix := _PREFIX.match(line.text))
    }
    if not prefixes:
        return []
    openers = [prefixes[id(cue.lines[0])] for cue in cues if id(cue.lines[0]) in prefixes]
    names = _names_among(openers, list(prefixes.values()), cues)
    said: list[str] = []
    for cue in cues:
        speaker = None
        for line in cue.lines:
            prefix = prefixes.get(id(line))
            if prefix and (not prefix["plain"] or prefix["plain"] in names):
                speaker = prefix[prefix.lastgroup or 0].strip()
                line.text = line.text[prefix.end() :]
                said.append(speaker)
            elif line.text.startswith(("-", "–", "—", ">>")):
                speaker = None
            line.speaker = speaker
    # Where a name stands only at a change of speaker, it holds until the next.
    if len(said) > 1 and cues[0].lines[0].speaker and all(a != b for a, b in pairwise(said)):
        for before, line in pairwise(line for cue in cues for line in cue.lines):
            line.speaker = line.speaker or before.speaker
    return sorted(names)


def _names_among(
    openers: list[re.Match[str]], prefixes: list[re.Match[str]], cues: list[_Cue]
) -> set[str]:
    """What stands before a colon may be speech: "Listen: ..."."""
    if any(not prefix["plain"] for prefix in openers):
        return set()
    opening = Counter(prefix["plain"] for prefix in openers)
    short = {
        name
        for prefix in prefixes
        if (name := prefix["plain"]) and len(name.split()) <= _MOST_WORDS_IN_A_NAME
    }
    # A meeting's transcript names the speaker of nearly every cue, however the name is spelled.
    if len(openers) > 1 and 3 * len(openers) > 2 * len(cues):
        is_rule = len(openers) >= _NEARLY_ALL * len(cues)
        return {
            name for name, times in opening.items() if is_rule or times > 1 or not name.islower()
        }
    shouts = all(cue.lines[0].text.isupper() for cue in cues[:20])
    names = {name for name in short if name.isupper() and not shouts}
    recurring = {name for name in short if opening[name] > 1 and not name.islower()}
    first = _PREFIX.match(cues[0].lines[0].text)
    if first and first["plain"] in recurring:
        names |= recurring | {name for name in short if name.istitle() and " " in name}
        # Someone who speaks only once stands between two turns of another.
        named = [prefix["plain"] for prefix in openers if prefix["plain"] in short]
        for before, name, after in zip(named, named[1:], named[2:], strict=False):
            if before == after and before in recurring and name.istitle():
                names.add(name)
    return names


def _segments(cue: _Cue) -> Iterator[Segment]:
    voices: dict[str | None, list[_Line]] = {}
    for line in cue.lines:
        if line.text:
            voices.setdefault(line.speaker, []).append(line)
    for speaker, lines in voices.items():
        text = " ".join([line.text for line in lines])
        words = _timed_words(cue, " ".join([line.marked_up for line in lines]))
        yield Segment(cue.start, cue.end, text, speaker, words if len(voices) == 1 else ())


def _timed_words(cue: _Cue, marked_up: str) -> list[TimedWord]:
    """A time within a cue is the start of what follows it, which lasts until the next."""
    if "<" not in marked_up or len(parts := _WORD_TIME.split(marked_up)) == 1:
        return []
    inner = (_seconds(*parts[place : place + 4]) for place in range(1, len(parts), 5))
    edges = [cue.start, *(min(max(time, cue.start), cue.end) for time in inner), cue.end]
    spans = zip(pairwise(edges), map(_plain, parts[::5]), strict=True)
    return [TimedWord(start, end, text) for (start, end), text in spans if text]
