"""What a CHAT file's headers say of the recording and of its speakers."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from ordcorpus.model.document import Document, Media

ID_FIELDS = (
    *("languages", "corpus", "code", "age", "sex"),
    *("group", "ses", "role", "education", "custom"),
)
MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
AGE = re.compile(r"(\d{1,3});(?:(\d{1,2})(?:\.(\d{1,2})?)?)?")

_FOR_THE_EDITOR = ("font", "window", "color words", "options")
_OF_A_SPEAKER = re.compile(r"(.+) of (\S+)")
_DATE = re.compile(rf"(\d\d?)-({'|'.join(MONTHS)})-(\d{{4}})", re.IGNORECASE)
_DAYS_IN_A_MONTH = 365.25 / 12


def describe(document: Document, headers: Sequence[tuple[str, str]]) -> None:
    """Fill a document's fields, speakers and media from the headers before its first utterance."""
    speakers = document.speaker_fields
    values: dict[str, list[str]] = {}
    for name, value in headers:
        key = name.lower()
        if not value or key in _FOR_THE_EDITOR:
            continue
        if key == "participants":
            for code, *names in filter(None, map(str.split, value.split(","))):
                given = {"name": " ".join(names[:-1]), "role": "".join(names[-1:])}
                speakers.setdefault(code, {}).update(_filled(given))
        elif key == "id":
            fields = _filled(dict(zip(ID_FIELDS, map(str.strip, value.split("|")), strict=False)))
            if corpus := fields.pop("corpus", None):
                values.setdefault("corpus", [corpus])
            fields.pop("languages", None)
            if code := fields.pop("code", ""):
                speakers.setdefault(code, {}).update(fields)
        elif (own := _OF_A_SPEAKER.fullmatch(name)) and own[2] in speakers:
            speakers[own[2]][own[1].lower()] = _dated(value)
        elif key == "media":
            document.media += _media(value)
        else:
            values.setdefault(key.replace(" ", "_"), []).append(_dated(value))
    document.fields |= {name: "; ".join(dict.fromkeys(said)) for name, said in values.items()}
    for fields in speakers.values():
        if age := AGE.fullmatch(fields.get("age", "")):
            years, months, days = (int(part or 0) for part in age.groups())
            fields["age_months"] = f"{12 * years + months + days / _DAYS_IN_A_MONTH:.1f}"


def _filled(fields: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in fields.items() if value}


def _dated(value: str) -> str:
    """17-NOV-2010 as 2010-11-17, and anything else as it is."""
    if written := _DATE.fullmatch(value):
        with suppress(ValueError):
            month = MONTHS.index(written[2].upper()) + 1
            return date(int(written[3]), month, int(written[1])).isoformat()
    return value


def _media(value: str) -> list[Media]:
    """The header has no extension. A recording of the name is found with any."""
    name, *states = (part.strip() for part in next(csv.reader([value])))
    if not name or "missing" in states:
        return []
    suffix, mime_type = (".mp4", "video/mp4") if "video" in states else (".wav", "audio/x-wav")
    return [Media(None, f"./{name}{suffix}", mime_type, 0.0)]
