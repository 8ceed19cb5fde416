"""The JSON of Whisper and of its relatives, as segments.

Whisper, WhisperX, whisper-timestamped and OpenAI's API list `segments`, whisper.cpp has a
`transcription`, and Hugging Face's pipeline has `chunks`.
"""

import json
import re
from bisect import bisect_right
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any

from ordcorpus.errors import SourceError, counted
from ordcorpus.formats.speech.segments import LATEST_TIME, Segment, TimedWord

_LISTS = ("segments", "transcription", "speakers", "chunks", "words")
_CONTROL_TOKEN = re.compile(r"\[_[A-Z]+_\d*\]|<\|[^|<>]*\|>|\[SPEAKER_TURN\]")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")

_Item = dict[str, Any]


def read_whisper(text: str, path: Path, notes: list[str]) -> tuple[list[Segment], dict[str, str]]:
    """The segments, and what the file says of the whole recording."""
    try:
        whole = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise SourceError(path, f"not valid JSON: {error.msg}", error.lineno) from None
    except (RecursionError, ValueError):
        raise SourceError(path, "its JSON is nested too deeply or has a huge number") from None
    if not isinstance(whole, dict):
        whole = {"segments": whole}
    lists = [name for name in _LISTS if isinstance(whole.get(name), list)]
    if not lists:
        cause = "it has no segments with times; ask the recogniser for them (verbose_json)"
        raise SourceError(path, cause)
    name = next((n for n in lists if any(isinstance(i, dict) for i in whole[n])), lists[0])
    segments, disputed = [], 0
    for number, item in enumerate(whole[name], 1):
        try:
            segment, others = _segment(item)
        except ValueError as error:
            raise SourceError(path, f'item {number} of "{name}" {error}') from None
        disputed += others
        if segment.text:
            segments.append(segment)
    if name == "segments" and "words" in lists and not any(s.words for s in segments):
        segments = _with_words(segments, _words(whole["words"]))
    if disputed:
        notes.append(
            f"{counted(disputed, 'word')} with another speaker than their segment's, "
            "whose speaker was kept"
        )
    return segments, _fields(whole)


def _fields(whole: _Item) -> dict[str, str]:
    result = whole.get("result")
    language = (result if isinstance(result, dict) else whole).get("language")
    return {"recogniser_language": _cleaned(language)} if isinstance(language, str) else {}


def _segment(item: object) -> tuple[Segment, int]:
    """With the number of its words that are given to someone else."""
    if not isinstance(item, dict) or (text := _text(item)) is None:
        raise ValueError("has no text")
    start, end = _times(item)
    if start is None:
        raise ValueError("has no start in seconds")
    listed = item.get("words")
    listed = [word for word in listed if isinstance(word, dict)] if isinstance(listed, list) else []
    voices = Counter(filter(None, map(_speaker, listed)))
    speaker = _speaker(item) or next((name for name, _ in voices.most_common(1)), None)
    words = _words(listed) or _words_of_tokens(item.get("tokens"))
    # A pipeline leaves the end open if the recording stops within a word.
    segment = Segment(start, start if end is None else end, _cleaned(text), speaker, words)
    return segment, voices.total() - voices[speaker or ""]


def _text(item: _Item) -> str | None:
    text = item.get("text", item.get("word"))
    return text if isinstance(text, str) else None


@lru_cache(1 << 14)
def _cleaned(text: str) -> str:
    return " ".join(_LONE_SURROGATE.sub("\ufffd", _CONTROL_TOKEN.sub("", text)).split())


def _speaker(item: _Item) -> str | None:
    if (speaker := item.get("speaker")) is None:
        return None
    return _cleaned(str(speaker)) if isinstance(speaker, str | int) and speaker != "?" else None


def _times(item: _Item) -> tuple[float | None, float | None]:
    if "start" in item:
        return _seconds(item["start"]), _seconds(item.get("end"))
    if isinstance(offsets := item.get("offsets"), dict):
        return _seconds(offsets.get("from"), 1000), _seconds(offsets.get("to"), 1000)
    if isinstance(pair := item.get("timestamp"), list) and len(pair) == 2:
        return _seconds(pair[0]), _seconds(pair[1])
    return None, None


def _seconds(value: Any, per_second: int = 1) -> float | None:
    """Rounded to milliseconds, since a recogniser's sums leave such times as 4.6400000000000001."""
    is_time = type(value) in (float, int) and 0 <= value <= LATEST_TIME * per_second
    return round(value * 1000 / per_second) / 1000 if is_time else None


def _words(items: list[Any]) -> list[TimedWord]:
    """WhisperX gives no times to a word that it cannot spell out, such as a number."""
    words = []
    for item in items:
        if isinstance(item, dict) and (text := _cleaned(_text(item) or "")):
            start, end = _times(item)
            # whisper-timestamped marks a hesitation that the segment's text does not have.
            if start is not None and end is not None and text != "[*]":
                words.append(TimedWord(start, end, text))
    return words


def _words_of_tokens(tokens: object) -> list[TimedWord]:
    """whisper.cpp times the model's pieces of words. One that starts with a space starts a word."""
    words: list[list[TimedWord]] = []
    for token in tokens if isinstance(tokens, list) else ():
        for piece in _words([token]) if isinstance(token, dict) else ():
            if not words or (_text(token) or "").startswith(" "):
                words.append([])
            words[-1].append(piece)
    return [
        TimedWord(pieces[0].start, pieces[-1].end, "".join(piece.text for piece in pieces))
        for pieces in words
    ]


def _with_words(segments: list[Segment], words: list[TimedWord]) -> list[Segment]:
    """The API lists words apart. Each goes to the segment in which its middle lies."""
    segments = sorted(segments, key=lambda segment: segment.start)
    starts = [segment.start for segment in segments]
    shares: list[list[TimedWord]] = [[] for _ in segments]
    for word in words if segments else ():
        shares[max(bisect_right(starts, (word.start + word.end) / 2) - 1, 0)].append(word)
    return [segment._replace(words=own) for segment, own in zip(segments, shares, strict=True)]
