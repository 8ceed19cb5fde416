"""FictionBook 2, the usual format of Russian e-books."""

import re

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.decoding import TextFile
from ordcorpus.formats.io.xml_documents import LARGEST_XML, parse_document, root_name
from ordcorpus.formats.io.xml_files import Element, line_of
from ordcorpus.formats.text.document_properties import earliest_year, stated_fields
from ordcorpus.formats.text.element_text import (
    PARAGRAPH,
    TextCollector,
    is_note_marker,
    local_name,
    plain_text,
    standing_for,
    tidy,
)
from ordcorpus.formats.text.records import Record

_ROOT = "FictionBook"
_PARAGRAPHS = "p title subtitle stanza text-author date td th section body empty-line"
_NOTES = ("notes", "comments", "footnotes", "примечания", "комментарии")
_NAME_PARTS = ("first-name", "middle-name", "last-name")
_BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")


def is_fb2(start: str) -> bool:
    return root_name(start) == _ROOT


def read_fb2(file: TextFile) -> Record:
    # Converters often forget to escape an ampersand, and readers' apps show it as it stands.
    markup = _BARE_AMPERSAND.sub("&amp;", _without_pictures(file.read(LARGEST_XML)))
    book = parse_document(markup, file.path)
    if (name := local_name(book.tag)) != _ROOT:
        raise SourceError(file.path, f"this is no FB2: it starts with <{name}>", line_of(book))
    collector = _BookText()
    for body in book.iterchildren("{*}body"):
        if (body.get("name") or "").lower() not in _NOTES:
            collector.add(body, "body")
    return Record(tidy(collector.take()), _fields(book))


def _without_pictures(markup: str) -> str:
    """They follow the last body, and may be larger than a parser takes."""
    first = markup.find("<binary", markup.rfind("</body>"))
    _, end, rest = markup[first:].rpartition("</binary>")
    return markup[:first] + rest if first >= 0 and end else markup


def _fields(book: Element) -> dict[str, str]:
    def stated(name: str, section: str = "title-info") -> list[Element]:
        return book.findall(f"{{*}}description/{{*}}{section}/{{*}}{name}")

    dates = [date.get("value") or plain_text(date) for date in stated("date")]
    return stated_fields(
        {
            "title": map(plain_text, stated("book-title")),
            "author": map(_name, stated("author")),
            "translator": map(_name, stated("translator")),
            "genre": map(plain_text, stated("genre")),
            "series": [series.get("name") for series in stated("sequence")],
            "year": [earliest_year(dates)],
            "keywords": map(plain_text, stated("keywords")),
            "publisher": map(plain_text, stated("publisher", "publish-info")),
            "edition_year": [earliest_year(map(plain_text, stated("year", "publish-info")))],
            "stated_language": map(plain_text, stated("lang")),
            "original_language": map(plain_text, stated("src-lang")),
        }
    )


def _name(person: Element) -> str:
    parts = (plain_text(person.find(f"{{*}}{part}")) for part in _NAME_PARTS)
    return " ".join(parts).strip() or plain_text(person.find("{*}nickname"))


class _BookText(TextCollector):
    around = standing_for(_PARAGRAPHS, PARAGRAPH) | standing_for("v", "\n")
    instead = standing_for("image binary", " ")

    def add(self, element: Element, name: str) -> None:
        if name != "a" or not (element.get("type") == "note" or is_note_marker(element)):
            super().add(element, name)
