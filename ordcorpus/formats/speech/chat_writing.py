"""CHAT files for CLAN: each line of speech as an utterance, with its labels as dependent lines."""

import re
from collections.abc import Iterator

from ordcorpus.formats.speech.chat import (
    DEPENDENT_LINE,
    HEADERS_AFTER,
    HEADERS_BEFORE,
    is_main_line,
)
from ordcorpus.formats.speech.chat_header_writing import headers_of, speaker_codes
from ordcorpus.formats.speech.chat_words import as_name, in_chat, nearest_spelling, one_line
from ordcorpus.formats.speech.spoken import Speech, SpokenLine, name_lost_links
from ordcorpus.formats.speech.tier_writing import ConversionLosses
from ordcorpus.model.document import Annotation, Document, Tier
from ordcorpus.model.kinds import PUNCTUATION

_TERMINATORS = {
    ".": ".",
    "?": "?",
    "!": "!",
    "。": ".",
    "？": "?",
    "！": "!",
    "…": "+...",
    "...": "+...",
}
_COMMAS = (",", "、", "，")
_FROM_MOR = ("tokens", "morphology", "lemma", "pos", "gem")
"""The types of the tiers that the reader makes of what other lines say."""
_OVERLAP_THAT_CHECK_ALLOWS = 0.5


def write_chat(document: Document, speech: Speech, changes: ConversionLosses) -> bytes:
    name_lost_links(document, changes)
    codes = speaker_codes([line.speaker for line in speech.lines], document, changes)
    body = _Body(speech, changes)
    lines = [text for line in speech.lines for text in body.lines_of(line, codes[line.speaker])]
    for tier in (*speech.word_tiers, *speech.other_tiers):
        if lost := sum(annotation not in body.written for annotation in tier.labelled()):
            changes.add("labels that belong to no utterance not kept", tier.name, lost)
    _name_overlaps(speech, codes, changes)
    is_timed = any(_bullet(line.annotation) for line in speech.lines)
    headers = headers_of(document, speech, codes, changes, is_timed=is_timed)
    return "\n".join([*headers, *lines, "@End", ""]).encode()


def _name_overlaps(speech: Speech, codes: dict[str | None, str], changes: ConversionLosses) -> None:
    ends: dict[str | None, float] = {}
    for line in (line for line in speech.lines if _bullet(line.annotation)):
        if ends.get(line.speaker, 0) - (line.annotation.start or 0) > _OVERLAP_THAT_CHECK_ALLOWS:
            change = "overlaps of one speaker's times kept, which CLAN's CHECK refuses"
            changes.add(change, f"*{codes[line.speaker]}", 1)
        ends[line.speaker] = line.annotation.end or 0


def _bullet(annotation: Annotation) -> str:
    if annotation.timing == "unaligned" or annotation.start is None or annotation.end is None:
        return ""
    start, end = sorted(round(max(time, 0) * 1000) for time in (annotation.start, annotation.end))
    return f" \x15{start}_{max(end, start + 1)}\x15"


class _Body:
    """Writes utterances, and remembers which labels found a place."""

    def __init__(self, speech: Speech, changes: ConversionLosses) -> None:
        self._word_tiers, self._changes = set(speech.word_tiers), changes
        self._names: dict[str, str] = {}
        self.written: set[Annotation] = set()

    def lines_of(self, line: SpokenLine, code: str) -> Iterator[str]:
        is_chat = is_main_line(line.tier)
        text = one_line(line.annotation.value) if is_chat else self._in_chat(line)
        under = {tier: own for tier, own in line.under.items() if own[0] not in self.written}
        self.written.update(label for own in under.values() for label in own)
        yield from self._headers(under, HEADERS_BEFORE)
        yield f"*{code}:\t{text}{_bullet(line.annotation)}"
        dependents: dict[str, list[str]] = {}
        for tier, labels in under.items():
            if is_chat and tier.type in (*_FROM_MOR, HEADERS_BEFORE, HEADERS_AFTER):
                continue
            if tier is line.tier or (tier in self._word_tiers and labels[0].timing == "aligned"):
                if words := " ".join(_timed_words(labels, line)):
                    dependents.setdefault("wor", [words, _terminator_of(text)])
            else:
                values = dependents.setdefault(self._line_name(tier, line.speaker), [])
                values += (one_line(label.value) for label in labels)
        yield from (f"%{name}:\t{' '.join(values)}" for name, values in dependents.items())
        yield from self._headers(under, HEADERS_AFTER)

    def _headers(self, under: dict[Tier, list[Annotation]], kind: str) -> Iterator[str]:
        for label in (label for tier, own in under.items() if tier.type == kind for label in own):
            for header in filter(None, map(one_line, label.value.split("\n"))):
                yield header.replace(": ", ":\t", 1) if header[0] == "@" else f"@Comment:\t{header}"

    def _line_name(self, tier: Tier, speaker: str | None) -> str:
        """CHAT defines its own names. Any other starts with x, and has at most seven letters."""
        content = tier.name.partition("@")[0].replace(speaker or "\0", "")
        if tier.type == DEPENDENT_LINE and re.fullmatch(r"[\w-]+", content):
            return content
        if content not in self._names:
            name = "x" + (re.sub("[^a-z]", "", content.lower())[:6] or "tier")
            is_taken = name in self._names.values() or name in ("xmor", "xwor")
            self._names[content] = f"{name[:4]}{len(self._names)}" if is_taken else name
        place = f"{tier.name} as %{self._names[content]}"
        self._changes.add("tiers written as dependent lines, without their own times", place)
        return self._names[content]

    def _in_chat(self, line: SpokenLine) -> str:
        """An utterance has one terminator, at its end, and no other punctuation than commas."""
        pieces, terminator, loses_punctuation = [], "", False
        for token in line.tokens:
            if token.kind != PUNCTUATION:
                loses_punctuation |= bool(terminator)
                pieces.append(in_chat(token, line.tier.name, self._changes))
                terminator = ""
            elif token.word in _TERMINATORS and not terminator:
                terminator = _TERMINATORS[token.word]
            elif token.word in _COMMAS and pieces and pieces[-1][0].isalnum():
                pieces.append(",")
            else:
                loses_punctuation = True
        if loses_punctuation:
            self._changes.add("punctuation left out", line.tier.name, 1)
        if pieces[-1:] == [","]:
            pieces.pop()
        if not any(piece[0] not in "[(" for piece in pieces):
            pieces.insert(0, "0")
        return " ".join([*pieces, terminator or "."])


def _timed_words(words: list[Annotation], line: SpokenLine) -> Iterator[str]:
    """Spelled as on the main line, if they are there."""
    plain = {token.word: token.plain for token in line.tokens}
    for word in words:
        typed = word.value.strip()
        if spelled := nearest_spelling(plain.get(typed.rstrip(",.?!;:")) or as_name(typed)):
            yield spelled + _bullet(word)


def _terminator_of(text: str) -> str:
    return next(
        (piece for piece in reversed(text.split()) if re.fullmatch(r"\+\W+|[.?!]", piece)), "."
    )
