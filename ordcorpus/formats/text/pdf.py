"""The text of a PDF file, in the order in which the file draws it."""

import re
from itertools import pairwise
from pathlib import Path
from typing import IO
from unicodedata import normalize

from ordcorpus.errors import SourceError, counted, listing
from ordcorpus.formats.text.document_properties import stated_fields
from ordcorpus.formats.text.pdf_pages import Line, PdfPage, read_pages
from ordcorpus.formats.text.records import Record
from ordcorpus.formats.text.running_heads import line_distance, without_running_heads
from ordcorpus.model.values import as_date

_PARAGRAPH_GAP = 1.35
"""Times the usual distance between lines."""
_SHORT_LINE = 0.6
_LIGATURE = re.compile("[\ufb00-\ufb06]")
# TeX's older fonts draw an accent and then its letter.
_LOOSE_ACCENT = re.compile(r"[¨ˆ˜ˇ˘˚˝][^\W\d_]|[´`][aeiouyıAEIOU](?<=\w..)|¸[cC]")
_LATE_ACCENT = re.compile(r"[^\W\d_][¨ˆ˜ˇ˘˚˝¸]|[aeiouyAEIOU][´`](?!(?:s|d|m|ll|re|ve)\b)(?=\w)")
_ANY_ACCENT = re.compile("[¨ˆ˜ˇ˘˚˝´`¸]")
_COMBINING = dict(
    zip("¨ˆ˜ˇ˘˚˝´`¸", "\u0308\u0302\u0303\u030c\u0306\u030a\u030b\u0301\u0300\u0327", strict=True)
)
_UNNAMED = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff]")
"""What stands for a glyph whose font does not say which character it is."""
_CYRILLIC_AS_LATIN = re.compile("[À-ÿ]{4,}")
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
_MATPLOTLIB = b"%PDF-1.4\n%\xac\xdc \xab\xba\n"
_OCR = "recognise its text with an OCR program first"


def is_chart(file: IO[bytes]) -> bool:
    """Whether Matplotlib wrote it, as it does the charts of ordcorpus."""
    return file.read(len(_MATPLOTLIB)) == _MATPLOTLIB


def read_pdf(content: bytes, path: Path, notes: list[str]) -> Record:
    pages, metadata = read_pages(content, path, notes)
    kept = without_running_heads(pages)
    _check_for_scans(pages, kept, path, notes)
    text = _flowing([line for lines in kept for line in lines], line_distance(pages))
    unreadable = len(_UNNAMED.findall(text)) + sum(map(len, _CYRILLIC_AS_LATIN.findall(text)))
    if 5 * unreadable > len(text):
        raise SourceError(path, f"its fonts do not say which letters they show; {_OCR}")
    if sum(map(len, kept)) < sum(len(page.lines) for page in pages):
        notes.append("running heads and page numbers are left out")
    text = _LIGATURE.sub(lambda ligature: normalize("NFKC", ligature[0]), _UNNAMED.sub(" ", text))
    return Record(_with_accents(text), _fields(metadata))


def _check_for_scans(
    pages: list[PdfPage], kept: list[list[Line]], path: Path, notes: list[str]
) -> None:
    pictures = [
        str(number)
        for number, (page, lines) in enumerate(zip(pages, kept, strict=True), 1)
        if page.has_pictures and not lines
    ]
    if 2 * len(pictures) > len(pages):
        share = (
            "it has"
            if len(pictures) == len(pages)
            else f"{len(pictures):,} of its {len(pages):,} pages have"
        )
        raise SourceError(path, f"this is a scan: {share} pictures and no text; {_OCR}")
    if pictures:
        notes.append(
            f"only pictures, and no text, on {counted(len(pictures), 'page')}: {listing(pictures)}"
        )


def _flowing(lines: list[Line], distance: float) -> str:
    """A paragraph ends before a gap or after a short line, unless its sentence plainly goes on."""
    pieces = []
    for line, after in pairwise(lines):
        has_gap = after.depth - line.depth > _PARAGRAPH_GAP * distance
        is_short = len(line.text) < _SHORT_LINE * len(after.text)
        goes_on = after.text[0].islower() or line.text.endswith(("-", ",", "\u00ad"))
        pieces += [line.text, "\n\n" if (has_gap or is_short) and not goes_on else "\n"]
    return "".join([*pieces, lines[-1].text, "\n"]) if lines else ""


def _with_accents(text: str) -> str:
    """Some typesetters draw the accent after its letter. A file has the order that joins more."""
    if not _ANY_ACCENT.search(text):
        return text
    return min(
        _LOOSE_ACCENT.sub(lambda loose: _accented(loose[0][1], loose[0][0]) or loose[0], text),
        _LATE_ACCENT.sub(lambda loose: _accented(loose[0][0], loose[0][1]) or loose[0], text),
        key=len,
    )


def _accented(letter: str, accent: str) -> str | None:
    whole = normalize("NFC", letter.replace("ı", "i") + _COMBINING[accent])
    return whole if len(whole) == 1 else None


def _fields(metadata: dict[str, str]) -> dict[str, str]:
    properties = {
        key.lower(): [metadata[key]] for key in ("Title", "Author", "Subject", "Keywords")
    }
    date = _DATE.match(metadata["CreationDate"])
    created = "-".join(date.groups()) if date else ""
    return stated_fields({**properties, "created": [created if as_date(created) else None]})
