"""SRT and WebVTT files: a cue for each line of speech."""

import html
from collections import Counter

from ordcorpus.errors import UsageError
from ordcorpus.formats.speech.spoken import Speech, SpokenLine, name_lost_links
from ordcorpus.formats.speech.subtitles import MARKUP_START
from ordcorpus.formats.speech.tier_writing import ConversionLosses
from ordcorpus.model.document import Document
from ordcorpus.model.kinds import PUNCTUATION, SPEECH_KINDS

_SENTENCE_MARKS = (".", "?", "!", ",")


def write_subtitles(
    document: Document, speech: Speech, changes: ConversionLosses, *, as_webvtt: bool
) -> bytes:
    name_lost_links(document, changes)
    for tier in (*speech.word_tiers, *speech.other_tiers):
        changes.add("tiers not kept", tier.name)
    for name in [*document.fields, *(n for own in document.speaker_fields.values() for n in own)]:
        changes.add("metadata not kept", name)
    if speech.lines and all(line.annotation.timing == "unaligned" for line in speech.lines):
        raise UsageError("its speech has no times, which subtitles need")
    shares = Counter(line.annotation for line in speech.lines)

    def text_of(line: SpokenLine) -> str:
        if speech.has_signs:
            return _plain_text(line, changes)
        own_part = "".join(token.word + token.space for token in line.tokens)
        return _one_line(own_part if shares[line.annotation] > 1 else line.annotation.value)

    cues = ["WEBVTT\n"] if as_webvtt else []
    for line in speech.lines:
        start, end = line.annotation.start, line.annotation.end
        if not (text := text_of(line)):
            continue
        if start is None or end is None:
            changes.add("speech before or after all times left out", line.tier.name, 1)
            continue
        if line.annotation.timing == "unaligned":
            changes.add("speech without times shown between its neighbours", line.tier.name, 1)
        start, end = sorted((start, end))
        if as_webvtt:
            voice = f"<v {html.escape(_one_line(line.speaker), False)}>" if line.speaker else ""
            timing = f"{_clock(start, '.')} --> {_clock(end, '.')}"
            cues.append(f"{timing}\n{voice}{_for_webvtt(text)}\n")
        else:
            timing = f"{_clock(start, ',')} --> {_clock(end, ',')}"
            cues.append(f"{len(cues) + 1}\n{timing}\n{_prefix(line.speaker)}{_for_srt(text)}\n")
    return "\n".join(cues).encode()


def _one_line(text: str) -> str:
    return " ".join(text.encode(errors="replace").decode().split())


def _plain_text(line: SpokenLine, changes: ConversionLosses) -> str:
    """A notation's codes would mean nothing to a viewer, and an import would count some."""
    text = ""
    for token in line.tokens:
        if token.kind == PUNCTUATION and token.plain[-1:] in _SENTENCE_MARKS and text:
            text += "…" if token.plain == "+..." else token.plain[-1]
        elif token.kind == "unintelligible":
            text += " [unintelligible]"
        elif token.kind in SPEECH_KINDS and token.kind != "fragment":
            text += " " + token.plain
    if "".join(text.split()) != "".join(line.annotation.value.split()):
        changes.add("the notation's codes left out", line.tier.name, 1)
    return _one_line(text)


def _prefix(speaker: str | None) -> str:
    name = _one_line(speaker or "").replace("[", "(").replace("]", ")")
    return f"[{name}]: " if name else ""


def _for_srt(text: str) -> str:
    """SRT has no escapes of its own, so only what a player would take for markup gets HTML's."""
    return MARKUP_START.sub(lambda sign: f"&#{ord(sign[0])};", text).replace("-->", "--&gt;")


def _for_webvtt(text: str) -> str:
    """Some players take the braces and backslashes of other subtitle formats for markup too."""
    return html.escape(text, quote=False).replace("\\", "&#92;").replace("{", "&#123;")


def _clock(seconds: float, point: str) -> str:
    whole, milliseconds = divmod(round(max(seconds, 0) * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{milliseconds:03}"
