"""The headers of a new CHAT file. A value that CLAN's CHECK would refuse becomes a comment."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from ordcorpus.formats.speech.chat_headers import AGE, ID_FIELDS, MONTHS
from ordcorpus.formats.speech.chat_words import as_name, one_line
from ordcorpus.formats.speech.recordings import recording_name
from ordcorpus.formats.speech.spoken import Speech
from ordcorpus.formats.speech.tier_writing import ConversionLosses
from ordcorpus.model.document import Document

_CODE = re.compile(r"[A-Za-z0-9_]{1,7}")
_PLAIN_WORDS = r"[^\W_][^\s\[\]<>]*(?: \(?[^\W_][^\s\[\]<>]*)*"
_DAY, _CLOCK = r"\d\d-[A-Z]{3}-\d{4}", r"\d\d:\d\d(?::\d\d)?"
_HEADERS = {
    "Date": _DAY,
    **dict.fromkeys(("Location", "Situation", "Activities", "Transcriber"), _PLAIN_WORDS),
    "Transcription": "eye_dialect|partial|full|detailed|coarse|checked|anonymized",
    **dict.fromkeys(("Types", "Tape Location"), _PLAIN_WORDS),
    "Time Start": _CLOCK,
    "Time Duration": rf"{_CLOCK}-{_CLOCK}|\d\d:\d\d:\d\d",
    "Room Layout": _PLAIN_WORDS,
    "Recording Quality": "[1-5]",
    "Number": "[1-5]|more|audience",
    "Warning": _PLAIN_WORDS,
    "Comment": ".+",
}
_OWN_HEADERS = {"Birth": _DAY, "Birthplace": _PLAIN_WORDS, "L1": "[a-z]{3}"}
_ROLES = (
    *("Adult", "Attorney", "Audience", "Boy", "Brother", "Caretaker", "Child", "Doctor"),
    *("Environment", "Father", "Female", "Friend", "Girl", "Grandfather", "Grandmother", "Group"),
    *("Guest", "Host", "Informant", "Investigator", "Justice", "LENA", "Leader", "Male", "Media"),
    *("Member", "Mother", "Narrator", "Nurse", "Other", "Participant", "Partner", "PlayRole"),
    *("Playmate", "Relative", "Sibling", "Sister", "Speaker", "Student", "Subject"),
    *("Target_Adult", "Target_Child", "Teacher", "Teenager", "Text", "Therapist", "Uncertain"),
    *("Unidentified", "Visitor"),
)
_ROLE_BY_FOLDED_NAME = {role.lower(): role for role in _ROLES}
# The numbers are those of ISO 5218, which TEI uses.
_SEXES = {
    **dict.fromkeys(("male", "m", "1"), "male"),
    **dict.fromkeys(("female", "f", "2"), "female"),
}
_SES = re.compile(
    r"(?:(?:White|Black|Latino|Asian|Pacific|Native|Multiple|Unknown|WC|UC|MC|LI)(?:[, ]+|$))+"
)
_THREE_LETTERS = {
    **{"en": "eng", "ru": "rus", "ja": "jpn", "zh": "zho", "de": "deu", "fr": "fra", "es": "spa"},
    **{"it": "ita", "pt": "por", "nl": "nld", "ko": "kor", "uk": "ukr", "pl": "pol", "tr": "tur"},
}


def speaker_codes(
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


def headers_of(
    document: Document,
    speech: Speech,
    codes: dict[str | None, str],
    changes: ConversionLosses,
    *,
    is_timed: bool,
) -> Iterator[str]:
    fields = _on_one_line(document.fields)
    languages = fields.pop("languages", None) or _language(document, speech, changes)
    shared = {"languages": languages, "corpus": fields.pop("corpus", "corpus")}
    people, participants, identities = {}, [], []
    for speaker, code in codes.items():
        own = people[code] = _on_one_line(document.speaker_fields.get(speaker or "", {}))
        name = own.pop("name", speaker if speaker and speaker != code else "")
        cells = {"role": "Participant" if speaker else "Unidentified"} | _take_cells(own)
        participants.append(" ".join(filter(None, (code, as_name(name), cells["role"]))))
        cells |= shared | {"code": code}
        identities.append("".join(cells.get(c, "").replace("|", "/") + "|" for c in ID_FIELDS))
    yield "@UTF8"
    if pid := fields.pop("pid", None):
        yield f"@PID:\t{pid}"
    yield from ("@Begin", f"@Languages:\t{languages}", f"@Participants:\t{', '.join(participants)}")
    yield from (f"@ID:\t{identity}" for identity in identities)
    for code, own in people.items():
        for header, value in _take_headers(own, _OWN_HEADERS):
            yield f"@{header} of {code}:\t{value}"
    yield from _media(document, changes, is_timed=is_timed)
    yield from (f"@{header}:\t{value}" for header, value in _take_headers(fields, _HEADERS))
    fields |= {f"{name} of {code}": v for code, own in people.items() for name, v in own.items()}
    for name, value in fields.items():
        changes.add("metadata written as comments", name)
        yield f"@Comment:\t{one_line(name)}: {value}"


def _on_one_line(fields: dict[str, str]) -> dict[str, str]:
    return {name: line for name, value in fields.items() if (line := one_line(value))}


def _take_headers(fields: dict[str, str], allowed: dict[str, str]) -> Iterator[tuple[str, str]]:
    for header, pattern in allowed.items():
        name = header.lower().replace(" ", "_")
        if re.fullmatch(pattern, value := _dated(fields.get(name, ""))):
            del fields[name]
            yield header, value


def _take_cells(fields: dict[str, str]) -> dict[str, str]:
    """Those of a speaker's fields that @ID has a place for, as it wants them."""
    fields.pop("age_months", None)
    cells = {name: fields.get(name) for name in ("group", "education", "custom")}
    cells["role"] = _ROLE_BY_FOLDED_NAME.get(as_name(fields.get("role", "")).lower())
    cells["sex"] = _SEXES.get(fields.get("sex", "").lower())
    cells["ses"] = fields["ses"] if _SES.fullmatch(fields.get("ses", "")) else None
    if age := AGE.fullmatch(re.sub(r"^(\d+)(?:\.0+)?$", r"\1;", fields.get("age", ""))):
        years, months, days = age.groups()
        cells["age"] = f"{years};" + (f"{months:0>2}." if months else "")
        cells["age"] = f"{cells['age']}{days:0>2}" if days else cells["age"]
    taken = {name: value for name, value in cells.items() if value}
    for name in taken:
        del fields[name]
    return taken


def _language(document: Document, speech: Speech, changes: ConversionLosses) -> str:
    """CHAT wants the three letters of ISO 639-3, which ELAN has too."""
    declared = [line.tier.language for line in speech.lines]
    declared += [document.fields.get(name) for name in ("recogniser_language", "captions_language")]
    for language in filter(None, [*dict.fromkeys(declared), speech.language]):
        if re.fullmatch("[a-z]{3}", code := _THREE_LETTERS.get(language.split("-")[0], language)):
            return code
    changes.add("language unknown, so that CLAN needs it filled in", "@Languages and @ID")
    return "und"


def _media(document: Document, changes: ConversionLosses, *, is_timed: bool) -> Iterator[str]:
    links = [link for link in document.media if recording_name(link)]
    for link in links[1:]:
        changes.add("media links not kept", recording_name(link))
    if links:
        name = one_line(recording_name(links[0]))
        name = name.rpartition(".")[0] or name
        quoted = name if re.fullmatch(r"[\w.-]+", name) else f'"{name}"'
        kind = "video" if (links[0].mime_type or "").startswith("video") else "audio"
        yield f"@Media:\t{quoted}, {kind}{'' if is_timed else ', unlinked'}"


def _dated(value: str) -> str:
    with suppress(ValueError):
        if (day := date.fromisoformat(value)).isoformat() == value:
            return f"{day.day:02}-{MONTHS[day.month - 1]}-{day.year}"
    return value
