"""Utterances to turns and sentences."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate
from math import inf

from ordcorpus.formats.speech.untimed import is_untimed
from ordcorpus.ingest.speech.tiers.choice import TierChoice
from ordcorpus.ingest.speech.utterances import Spoken, Utterance
from ordcorpus.model.kinds import COUNTED_KINDS, PAUSE, PUNCTUATION, SPEECH_KINDS


@dataclass
class Turn:
    """One speaker's consecutive speech."""

    speaker: str | None
    utterances: list[Utterance]
    last_with_words: Utterance | None = None
    speaks_until: float = -inf


def turns_of(utterances: list[Utterance], sentence_gap: float) -> list[Turn]:
    """Group utterances, given in order of time. Turns come in order of their starts."""
    _attribute_pauses(utterances)
    speech = _SpeechTimes(utterances)
    turns: list[Turn] = []
    open_turns: dict[object, Turn] = {}
    latest: Utterance | None = None
    for utterance in utterances:
        choice = utterance.choice
        floor = choice.speaker or choice.original or choice
        turn = open_turns.get(floor)
        if turn is None or _ends_before(turn, utterance, latest, speech, sentence_gap):
            turn = open_turns[floor] = Turn(utterance.speaker, [])
            turns.append(turn)
        turn.utterances.append(utterance)
        if utterance.has_words:
            latest = turn.last_with_words = utterance
            turn.speaks_until = max(turn.speaks_until, utterance.annotation.end or 0)
    return turns


def _attribute_pauses(utterances: list[Utterance]) -> None:
    """A pause that names no speaker is that of whoever speaks on both sides of it."""
    speakers: dict[TierChoice, str | None] = {}
    waiting: dict[TierChoice, list[Utterance]] = defaultdict(list)
    for utterance in utterances:
        choice, speaker = utterance.choice, utterance.speaker
        if speaker is None and all(item.token.kind == PAUSE for item in utterance.spoken):
            waiting[choice].append(utterance)
            continue
        for pause in waiting.pop(choice, ()):
            pause.speaker = speaker if speakers.get(choice) == speaker else None
        speakers[choice] = speaker


def _ends_before(
    turn: Turn, utterance: Utterance, latest: Utterance | None, speech: "_SpeechTimes", gap: float
) -> bool:
    """`latest` is the last utterance with words, whoever said it."""
    last = turn.last_with_words
    if utterance.speaker != turn.speaker:
        return True
    if turn.speaker is None and not utterance.choice.holds_single_words:
        return True
    if last is None or not utterance.has_words:
        return False
    if turn.speaker is None and _ends_word_run(last, utterance, gap):
        return True
    if any(is_untimed(said.annotation) for said in (last, latest or last, utterance)):
        return latest is not last
    # The speaker is silent in this gap, so whoever speaks in it is someone else.
    return speech.any_between(turn.speaks_until, utterance.annotation.start or 0)


def _ends_word_run(last: Utterance, utterance: Utterance, gap: float) -> bool:
    """On a word tier, whether a sentence ends between two words."""
    before, after = last.annotation, utterance.annotation
    if before.parent or after.parent:
        return before.parent is not after.parent
    return round((after.start or 0) - (before.end or 0), 6) >= gap


class _SpeechTimes:
    """When anyone says a word."""

    def __init__(self, utterances: list[Utterance]) -> None:
        spoken = [utterance.annotation for utterance in utterances if utterance.has_words]
        self._starts = [annotation.start or 0 for annotation in spoken]
        self._reach = list(accumulate((annotation.end or 0 for annotation in spoken), max))

    def any_between(self, start: float, end: float) -> bool:
        begun = bisect_left(self._starts, end)
        return start < end and begun > 0 and self._reach[begun - 1] > start


def sentences_of_turn(turn: Turn, sentence_gap: float, *, by_marks: bool) -> list[list[Spoken]]:
    """Cut a turn at end marks; without any, at phrases; on a word tier, at silences."""
    sentences: list[list[Spoken]] = [[]]
    last: Utterance | None = None
    for utterance in turn.utterances:
        if by_marks:
            for item in utterance.spoken:
                sentences[-1].append(item)
                if not (item.token.mark and item.token.mark.ends_sentence):
                    continue
                if len(sentences) > 1 and not _holds_speech(sentences[-1]):
                    # "! ?" is one ending, and studies count sentences by their end marks.
                    item.token = item.token._replace(kind=PUNCTUATION, attributes=(), mark=None)
                    sentences[-2] += sentences[-1]
                    sentences.pop()
                sentences.append([])
            continue
        if utterance.has_words:
            single = utterance.choice.holds_single_words
            if last and (not single or _ends_word_run(last, utterance, sentence_gap)):
                sentences.append([])
            last = utterance
        sentences[-1] += utterance.spoken
    # A pause or a laugh after the last end mark is no sentence of its own.
    if len(sentences) > 1 and not any(item.token.kind in COUNTED_KINDS for item in sentences[-1]):
        tail = sentences.pop()
        sentences[-1] += tail
    return sentences


def _holds_speech(sentence: list[Spoken]) -> bool:
    return any(item.token.kind in SPEECH_KINDS for item in sentence)
