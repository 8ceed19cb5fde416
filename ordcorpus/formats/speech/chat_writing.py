"""CHAT files for CLAN: each line of speech as an utterance, with its labels as dependent lines."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

import regex

from ordcorpus.formats.speech.chat import (
    DEPENDENT_LINE,
    HEADERS_AFTER,
    HEADERS_BEFORE,
    is_main_line,
)
from ordcorpus.formats.speech.chat_headers import AGE, ID_FIELDS, MONTHS
from ordcorpus.formats.speech.recordings import recording_name
from ordcorpus.formats.speech.spoken import Speech, SpokenLine, SpokenToken, name_lost_links
from ordcorpus.formats.speech.tier_writing import ConversionLosses
from ordcorpus.model.document import Annotation, Document, Tier
from ordcorpus.model.kinds import COUNTED_KINDS, PAUSE, PUNCTUATION

_CODE = re.compile(r"[A-Za-z0-9_]{1,7}")
_NOT_IN_A_WORD = regex.compile(r"[^\p{L}\p{M}\p{N}'’_-]+")
_NOT_IN_A_CODE = re.compile(r"[\[\]<>()]")
_CONTROL = re.compile("[\0-\x1f\x7f\ud800-\udfff]")
_SECONDS = re.compile(r"(\d+)[.,](\d+)")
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
_HEADERS = (
    *("Date", "Location", "Situation", "Activities", "Transcriber", "Transcription", "Types"),
    *("Tape Location", "Time Start", "Time Duration", "Room Layout", "Recording Quality"),
    *("Number", "Warning", "Comment"),
)
_OWN_HEADERS = ("Birth", "Birthplace", "L1")
_THREE_LETTERS = {
    **{"en": "eng", "ru": "rus", "ja": "jpn", "zh": "zho", "de": "deu", "fr": "fra", "es": "spa"},
    **{"it": "ita", "pt": "por", "nl": "nld", "ko": "kor", "uk": "ukr", "pl": "pol", "tr": "tur"},
}


def write_chat(document: Document, speech: Speech, changes: ConversionLosses) -> bytes:
    name_lost_links(document, changes)
    codes = _codes([line.speaker for line in speech.lines], document, changes)
    body = _Body(speech, changes)
    lines = [text for line in speech.lines for text in body.lines_of(line, codes[line.speaker])]
    for tier in (*speech.word_tiers, *speech.other_tiers):
        if lost := sum(annotation not in body.written for annotation in tier.labelled()):
            changes.add("labels that belong to no utterance not kept", tier.name, lost)
    headers = _headers(document, speech, codes, changes)
    return "\n".join([*headers, *lines, "@End", ""]).encode()


def _one_line(text: str) -> str:
    return " ".join(_CONTROL.sub(" ", text).split())


def _codes(
    speakers: list[str | None], document: Document, changes: ConversionLosses
) -> dict[str | None, str]:
    """A code has at most seven Latin letters or digits."""
    names = list(dict.fromkeys([*speakers, *document.speaker_fields])) or [None]
    codes: dict[str | None, str] = {name: name for name in names if name and _CODE.fullmatch(name)}
    taken = set(codes.values())
    free = (code for n in range(1, 2 * len(names) + 1) if (code := f"SP{n}") not in taken)
    for name in names:
        if name not in codes:
            codes[name] = next(free)
            changes.add("speakers given codes", f"{name or 'unknown'} is {codes[name]}")
    return {name: codes[name] for name in names}


def _headers(
    document: Document, speech: Speech, codes: dict[str | None, str], changes: ConversionLosses
) -> Iterator[str]:
    fields = {name: _one_line(value) for name, value in document.fields.items() if value.strip()}
    languages = fields.pop("languages", None) or _language(document, speech, changes)
    corpus = fields.pop("corpus", "corpus")
    people = {
        code: dict(document.speaker_fields.get(name or "", {})) for name, code in codes.items()
    }
    participants, identities = [], []
    for speaker, code in codes.items():
        own = people[code]
        name = own.pop("name", speaker if speaker and speaker != code else "")
        role = own.setdefault("role", "Participant" if speaker else "Unidentified")
        words = (_NOT_IN_A_WORD.sub("_", part).strip("_") for part in (code, name, role))
        participants.append(" ".join(filter(None, words)))
        own.pop("age_months", None)
        if age := AGE.fullmatch(own.get("age", "") + ";" * own.get("age", "").isdecimal()):
            own["age"] = age[1] + ";" + (f"{age[2]:0>2}." if age[2] else "")
            own["age"] += f"{age[3]:0>2}" if age[3] else ""
        own |= {"languages": languages, "corpus": corpus, "code": code}
        cells = (_one_line(own.pop(cell, "")).replace("|", "/") for cell in ID_FIELDS)
        identities.append(f"@ID:\t{'|'.join(cells)}|")
    yield "@UTF8"
    if pid := fields.pop("pid", None):
        yield f"@PID:\t{pid}"
    yield from ("@Begin", f"@Languages:\t{languages}", f"@Participants:\t{', '.join(participants)}")
    yield from identities
    for code, own in people.items():
        for header in _OWN_HEADERS:
            if value := own.pop(header.lower(), None):
                yield f"@{header} of {code}:\t{_dated(_one_line(value))}"
    yield from _media(document, speech, changes)
    for header in _HEADERS:
        if value := fields.pop(header.lower().replace(" ", "_"), None):
            yield f"@{header}:\t{_dated(value)}"
    fields |= {f"{name} of {code}": v for code, own in people.items() for name, v in own.items()}
    for name, value in fields.items():
        changes.add("metadata written as comments", name)
        yield f"@Comment:\t{_one_line(f'{name}: {value}')}"


def _language(document: Document, speech: Speech, changes: ConversionLosses) -> str:
    """CHAT wants the three letters of ISO 639-3, which ELAN has too."""
    declared = [line.tier.language for line in speech.lines]
    declared += [document.fields.get(name) for name in ("recogniser_language", "captions_language")]
    for language in filter(None, [*dict.fromkeys(declared), speech.language]):
        if re.fullmatch("[a-z]{3}", code := _THREE_LETTERS.get(language.split("-")[0], language)):
            return code
    changes.add("language unknown, so that CLAN needs it filled in", "@Languages and @ID")
    return "und"


def _media(document: Document, speech: Speech, changes: ConversionLosses) -> Iterator[str]:
    is_timed = any(_bullet(line.annotation) for line in speech.lines)
    links = [link for link in document.media if recording_name(link)]
    for link in links[1:]:
        changes.add("media links not kept", recording_name(link))
    if links:
        name = _one_line(recording_name(links[0]))
        kind = "video" if (links[0].mime_type or "").startswith("video") else "audio"
        state = "" if is_timed else ", unlinked"
        yield f"@Media:\t{name.rpartition('.')[0] or name}, {kind}{state}"


def _dated(value: str) -> str:
    with suppress(ValueError):
        if (day := date.fromisoformat(value)).isoformat() == value:
            return f"{day.day:02}-{MONTHS[day.month - 1]}-{day.year}"
    return value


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
        text = _one_line(line.annotation.value) if is_chat else self._in_chat(line)
        under = {tier: own for tier, own in line.under.items() if own[0] not in self.written}
        self.written.update(label for own in under.values() for label in own)
        yield from self._headers(under, HEADERS_BEFORE)
        yield f"*{code}:\t{text}{_bullet(line.annotation)}"
        dependents: dict[str, list[str]] = {}
        for tier, labels in under.items():
            if is_chat and tier.type in (*_FROM_MOR, HEADERS_BEFORE, HEADERS_AFTER):
                continue
            if tier is line.tier or (tier in self._word_tiers and labels[0].timing == "aligned"):
                if words := " ".join(filter(None, map(_timed_word, labels))):
                    dependents.setdefault("wor", [words, _terminator_of(text)])
            else:
                values = dependents.setdefault(self._line_name(tier, line.speaker), [])
                values += (_one_line(label.value) for label in labels)
        yield from (f"%{name}:\t{' '.join(values)}" for name, values in dependents.items())
        yield from self._headers(under, HEADERS_AFTER)

    def _headers(self, under: dict[Tier, list[Annotation]], kind: str) -> Iterator[str]:
        for label in (label for tier, own in under.items() if tier.type == kind for label in own):
            for header in filter(None, map(_one_line, label.value.split("\n"))):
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
        pieces, terminator, changed = [], "", set()
        for token in line.tokens:
            if token.kind != PUNCTUATION:
                changed |= {"punctuation left out"} if terminator else set()
                piece, change = _piece(token)
                pieces.append(piece)
                changed.add(change)
                terminator = ""
            elif token.word in _TERMINATORS and not terminator:
                terminator = _TERMINATORS[token.word]
            elif token.word in _COMMAS and pieces and pieces[-1][0].isalnum():
                pieces.append(",")
            else:
                changed.add("punctuation left out")
        for change in sorted(changed - {""}):
            self._changes.add(change, line.tier.name, 1)
        if pieces[-1:] == [","]:
            pieces.pop()
        if not any(piece[0] not in "[(" for piece in pieces):
            pieces.insert(0, "0")
        return " ".join([*pieces, terminator or "."])


def _piece(token: SpokenToken) -> tuple[str, str]:
    """A token in CHAT's notation, and what that changes."""
    if token.kind == PAUSE:
        seconds = _SECONDS.search(token.word)
        return f"({seconds[1]}.{seconds[2]})" if seconds else "(.)", ""
    if token.kind == "unintelligible":
        return "xxx", ""
    word = _NOT_IN_A_WORD.sub("_", token.plain).strip("_-")
    if token.kind == "fragment" and word:
        return f"&+{word}", ""
    # A word that starts with 0 is CHAT's code for one that was not said.
    if token.kind not in COUNTED_KINDS or not word or re.match(r"0(?!\d)", word):
        event = _one_line(_NOT_IN_A_CODE.sub(" ", token.word)) or "mark"
        return f"[^ {event}]", "other marks written as events, such as [^ laughs]"
    if word != token.word:
        return word, "signs within words left out"
    return word, "digits kept, which CLAN's CHECK wants spelled out" * any(map(str.isdigit, word))


def _timed_word(word: Annotation) -> str:
    spelled = _NOT_IN_A_WORD.sub("_", word.value).strip("_-")
    return spelled and spelled + _bullet(word)


def _terminator_of(text: str) -> str:
    return next(
        (piece for piece in reversed(text.split()) if re.fullmatch(r"\+\W+|[.?!]", piece)), "."
    )
