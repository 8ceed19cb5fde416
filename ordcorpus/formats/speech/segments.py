"""Timed stretches of speech, as subtitles and recognisers list them, and the tiers they make."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ordcorpus.formats.speech.tier_writing import tier_name
from ordcorpus.model.document import Annotation, Media, Tier

LATEST_TIME = 1e7
"""In seconds: 115 days."""

_NAMED_AFTER_RECORDING = re.compile(
    r"(?P<stem>.+?)(?:(?P<suffix>\.(?:wav|mp3|mp4|m4a|flac|ogg|opus|webm|mkv|mov))(?:\.words)?"
    r"|\.[a-z]{2}(?:-\w+)?|\.transcript)",
    re.IGNORECASE,
)


class TimedWord(NamedTuple):
    start: float
    end: float
    text: str


class Segment(NamedTuple):
    start: float
    end: float
    text: str
    speaker: str | None = None
    words: Sequence[TimedWord] = ()


def tiers_of(segments: Iterable[Segment]) -> list[Tier]:
    """For each speaker a tier of speech and, if any word has times, one of words under it."""
    pairs: dict[str | None, tuple[Tier, Tier]] = {}
    for start, end, text, speaker, timed in sorted(segments, key=lambda segment: segment.start):
        if speaker not in pairs:
            speech = Tier(tier_name("speech", speaker), participant=speaker, role="speech")
            pairs[speaker] = speech, word_tier("words", speech)
        speech, words = pairs[speaker]
        if speech.annotations and (phrase := speech.annotations[-1]).start == start:
            # Two cues that appear together are two lines of one.
            phrase.value, phrase.end = f"{phrase.value} {text}", max(phrase.end or 0.0, end)
        else:
            speech.annotations.append(phrase := Annotation(text, start, end))
        if timed:
            words.annotations += timed_words(phrase, timed)
    return [tier for pair in pairs.values() for tier in pair if tier.annotations]


def word_tier(content: str, speech: Tier) -> Tier:
    who = speech.participant
    return Tier(
        tier_name(content, who), "included_in", parent=speech, participant=who, role="words"
    )


def timed_words(phrase: Annotation, words: Iterable[TimedWord]) -> list[Annotation]:
    """The words that take time, inside their phrase, which is widened where they jut out.

    Aligners give no length to a word that they could not place.
    """
    placed = [
        Annotation(text, start, end, parent=phrase) for start, end, text in words if start < end
    ]
    if placed and phrase.start is not None and phrase.end is not None:
        phrase.start = min(phrase.start, *(word.start or 0.0 for word in placed))
        phrase.end = max(phrase.end, *(word.end or 0.0 for word in placed))
    return placed


def media_by_name(path: Path) -> list[Media]:
    """The recording that a tool named its output after: talk.mp3.json, talk.en.vtt.

    >>> [media_by_name(Path(name))[0].relative_url for name in ("a.mp3.json", "a.en-GB.vtt")]
    ['./a.mp3', './a.wav']
    """
    named = _NAMED_AFTER_RECORDING.fullmatch(path.stem)
    return (
        [Media(None, f"./{named['stem']}{named['suffix'] or '.wav'}", None, 0.0)] if named else []
    )
