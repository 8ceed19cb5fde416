"""CHAT transcripts, the format of CLAN, CHILDES and TalkBank, to documents.

A main line is kept as typed, without its time bullets. The importer says what its codes mean.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from textwrap import shorten

from ordcorpus.errors import SourceError, counted
from ordcorpus.formats.speech.chat_headers import describe
from ordcorpus.formats.speech.chat_morphology import analyses_of, pieces_of
from ordcorpus.formats.speech.segments import TimedWord, timed_words, word_tier
from ordcorpus.formats.speech.tier_writing import tier_name
from ordcorpus.model.document import Annotation, Document, Fault, Tier, TierKind, TierRole, Timing

MAIN_LINE = "chat transcription"
"""The type of a tier whose labels are in CHAT's notation."""
IN_CHAT = "(CHAT)"
"""In the name of such a tier in a TextGrid, which has no types."""
DEPENDENT_LINE = "CHAT dependent line"
HEADERS_BEFORE, HEADERS_AFTER = "headers", "closing headers"
"""The tiers with the headers that stand among the utterances, and after the last."""

_LINE_START = re.compile(r"[ \t]*(?:(\*[^\s:*]+|%[\w-]+) ?:|(@[^\W\d][^:\t]*):?)")
# CLAN shows the control character as a dot, and that is what a copied text has.
_BULLET = re.compile(
    r'[\x15•·](?:%(?:snd|mov):"[^"]*"_)?(\d{1,10})_(\d{1,10})-?[\x15•·]|\x15%[^\x15]*\x15'
)
_UNDERLINING = re.compile("\x02[\x01-\x04]")
_TIERS_OF_OUR_OWN = ("speech", "words", "tokens", "morphology", "lemma", "pos", "gem", "headers")
_STRUCTURAL = ("utf8", "begin", "end")


@dataclass(slots=True)
class _Utterance:
    speaker: str
    annotation: Annotation
    line: int
    dependents: dict[str, str] = field(default_factory=dict)
    words: list[TimedWord] = field(default_factory=list)


def is_main_line(tier: Tier) -> bool:
    return tier.type == MAIN_LINE or IN_CHAT in tier.name


def read_chat(text: str, path: Path, notes: list[str]) -> Document:
    if not text.strip():
        raise SourceError(path, "the file is empty")
    document = Document([])
    utterances, headers = _utterances(text, path, document.faults)
    describe(document, headers)
    _place_untimed(utterances)
    tiers: dict[str, _SpeechTiers] = {}
    for utterance in utterances:
        if utterance.speaker not in tiers:
            tiers[utterance.speaker] = _SpeechTiers(
                utterance.speaker, utterance.line, document.faults
            )
        tiers[utterance.speaker].add(utterance)
    document.tiers = [tier for own in tiers.values() for tier in own.tiers.values()]
    if unmatched := [line for own in tiers.values() for line in own.unmatched]:
        notes.append(
            f"no lemmas in {counted(len(unmatched), 'utterance')} whose %mor has another number "
            f"of words, first in line {min(unmatched)}"
        )
    undeclared = (own for speaker, own in tiers.items() if speaker not in document.speaker_fields)
    document.faults += (
        Fault("malformed", f"*{own.speaker} is not among the @Participants", own.first_line)
        for own in undeclared
    )
    return document


def _lines(text: str, path: Path) -> Iterator[tuple[str, str, int]]:
    """Each line's name with its sign, its text with the lines that continue it, and its number."""
    name, parts, first = "", [""], 0
    for number, line in enumerate(_UNDERLINING.sub("", text).split("\n"), 1):
        start = _LINE_START.match(line)
        # An indented @ or * goes on with a comment.
        if start and (line[0] in "*%@" or line.lstrip()[0] == "%" or "\t" in line.strip()):
            if name:
                yield name, " ".join(" ".join(parts).split()), first
            name, parts, first = start[1] or start[2].strip(), [line[start.end() :]], number
        elif line[:1] in ("*", "%") or (not name and line.strip()):
            shown = shorten(line, 40, placeholder="…")
            cause = f'"{shown}" should start with a name and a colon, as in *CHI: or %mor:'
            raise SourceError(path, cause, number)
        else:
            parts.append(line)
    if name:
        yield name, " ".join(" ".join(parts).split()), first


def _utterances(
    text: str, path: Path, faults: list[Fault]
) -> tuple[list[_Utterance], list[tuple[str, str]]]:
    """The utterances, and the headers that precede them all."""
    utterances: list[_Utterance] = []
    opening: list[tuple[str, str]] = []
    waiting: list[str] = []
    gems = _Gems()
    has_end = False
    for signed, value, number in _lines(text, path):
        sign, name = signed[0], signed[1:]
        if sign == "*":
            utterances.append(utterance := _Utterance(name, _timed(value, path, number), number))
            if waiting:
                utterance.dependents[HEADERS_BEFORE], waiting = "\n".join(waiting), []
            if gems.open:
                utterance.dependents["gem"] = gems.open[-1]
        elif sign == "%" and utterances:
            _add_dependent(utterances[-1], name, value)
        elif name.lower() in _STRUCTURAL:
            has_end = name.lower() == "end"
        elif gems.take(name, value) or utterances:
            waiting.append(f"@{name}: {_without_bullets(value)}" if value else f"@{name}")
        else:
            opening.append((name, _without_bullets(value)))
    if waiting and utterances:
        utterances[-1].dependents[HEADERS_AFTER] = "\n".join(waiting)
    if not has_end:
        last = text.rstrip().count("\n") + 1
        faults.append(Fault("malformed", "there is no @End, so the file may be cut off", last))
    return utterances, opening


class _Gems:
    """The named stretches of a transcript: from @Bg to @Eg, or from one @G to the next."""

    def __init__(self) -> None:
        self.open: list[str] = []

    def take(self, header: str, name: str) -> bool:
        if header == "G":
            self.open = [name or "gem"]
        elif header == "Bg":
            self.open.append(name or "gem")
        elif header == "Eg":
            recent = self.open[-8:]
            self.open[-8:] = [gem for gem in recent if gem != name] if name else recent[:-1]
        return header in ("G", "Bg", "Eg")


def _without_bullets(value: str) -> str:
    return " ".join(_BULLET.sub(" ", value).split()) if "_" in value or "\x15" in value else value


def _timed(value: str, path: Path, line: int) -> Annotation:
    label = _without_bullets(value)
    if "\x15" in label:
        raise SourceError(path, "a time bullet is damaged; it holds two numbers: 1500_2750", line)
    bullets = [bullet for bullet in _BULLET.findall(value) if bullet[0]] if label != value else []
    if not bullets:
        return Annotation(label, None, None, "unaligned", False, False)
    return Annotation(label, int(bullets[0][0]) / 1000, int(bullets[-1][1]) / 1000)


def _add_dependent(utterance: _Utterance, name: str, value: str) -> None:
    if name in ("wor", "xwor") and len(parts := _BULLET.split(value)) > 1:
        utterance.words += (
            TimedWord(int(start) / 1000, int(end) / 1000, text.split()[-1].strip("<>"))
            for text, start, end in zip(parts[::3], parts[1::3], parts[2::3], strict=False)
            if start and text.strip()
        )
    elif label := _without_bullets(value):
        # CHAT puts an x before the name of a line that it does not define.
        key = f"%x{name}" if name in _TIERS_OF_OUR_OWN else f"%{name}"
        earlier = utterance.dependents.get(key)
        utterance.dependents[key] = f"{earlier} {label}" if earlier else label


def _place_untimed(utterances: list[_Utterance]) -> None:
    """Bound the utterances without a bullet by their neighbours, and number all in their order."""
    for number, utterance in enumerate(utterances, 1):
        if utterance.words and utterance.annotation.start is None:
            start, end = utterance.words[0].start, utterance.words[-1].end
            utterance.annotation = Annotation(utterance.annotation.value, start, end)
        utterance.annotation.id = f"u{number}"
    annotations = (utterance.annotation for utterance in utterances)
    runs = [list(run) for _, run in groupby(annotations, lambda annotation: annotation.timing)]
    for place, run in enumerate(runs):
        if run[0].timing == "unaligned":
            earliest = runs[place - 1][-1].end if place else None
            after = runs[place + 1][0] if place + 1 < len(runs) else None
            latest = after.start if after else None
            if after and earliest is not None and earliest >= (latest or 0):
                earliest, latest = after.start, after.end
            for annotation in run:
                annotation.start, annotation.end = earliest, latest
    utterances.sort(key=lambda utterance: utterance.annotation.start or 0)


class _SpeechTiers:
    """One speaker's main line, and the tiers under it."""

    def __init__(self, speaker: str, first_line: int, faults: list[Fault]) -> None:
        self.speaker, self.first_line, self._faults = speaker, first_line, faults
        name = tier_name("speech", speaker)
        self._speech = Tier(name, participant=speaker, type=MAIN_LINE, role="speech")
        self.tiers = {"speech": self._speech}
        self.unmatched: list[int] = []
        """The lines of the utterances whose %mor does not fit them."""

    def add(self, utterance: _Utterance) -> None:
        phrase = utterance.annotation
        self._speech.annotations.append(phrase)
        if utterance.words:
            if "words" not in self.tiers:
                self.tiers["words"] = word_tier("words", self._speech)
            self.tiers["words"].annotations += timed_words(phrase, utterance.words)
        for name, value in utterance.dependents.items():
            self._under(name, "other").append(_label(value, phrase))
        if mor := utterance.dependents.get("%mor") or utterance.dependents.get("%xmor"):
            self._add_analyses(utterance, mor)

    def _under(
        self,
        key: str,
        role: TierRole,
        parent: str = "speech",
        kind: TierKind = "symbolic_association",
    ) -> list[Annotation]:
        if key not in self.tiers:
            name, is_line = key.removeprefix("%"), key[0] == "%"
            self.tiers[key] = Tier(
                tier_name(name, self.speaker),
                kind,
                parent=self.tiers[parent],
                participant=self.speaker,
                type=DEPENDENT_LINE if is_line else key,
                role=role,
            )
        return self.tiers[key].annotations

    def _add_analyses(self, utterance: _Utterance, mor: str) -> None:
        phrase, analyses = utterance.annotation, analyses_of(mor)
        pieces, analysed = pieces_of(phrase.value)
        if len(analyses) != len(analysed):
            self.unmatched.append(utterance.line)
            cause = f"%mor has {counted(len(analyses), 'word')} for the {len(analysed)} spoken"
            self._faults.append(
                Fault("malformed", cause, utterance.line, self._speech.name, phrase)
            )
            return
        if not analyses:
            return
        start, end = phrase.start, phrase.end
        timing: Timing = "unaligned" if phrase.timing == "unaligned" else "inherited"
        # The codes are listed too, so that of two equal words the right one gets the analysis.
        tokens = [Annotation(p, start, end, timing, False, False, None, phrase) for p in pieces]
        tokens[0].start_measured, tokens[-1].end_measured = (
            phrase.start_measured,
            phrase.end_measured,
        )
        self._under("tokens", "words", kind="symbolic_subdivision").extend(tokens)
        words = [tokens[place] for place in analysed]
        for (name, role), values in zip(_ANALYSIS_TIERS, zip(*analyses, strict=True), strict=True):
            labelled = zip(values, words, strict=True)
            self._under(name, role, "tokens").extend([_label(v, w) for v, w in labelled if v])


_ANALYSIS_TIERS: tuple[tuple[str, TierRole], ...] = (
    ("morphology", "other"),
    ("lemma", "lemma"),
    ("pos", "pos"),
)


def _label(value: str, parent: Annotation) -> Annotation:
    return Annotation(
        value,
        parent.start,
        parent.end,
        "unaligned" if parent.timing == "unaligned" else "inherited",
        parent.start_measured,
        parent.end_measured,
        None,
        parent,
    )
