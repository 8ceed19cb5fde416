"""EPUB books: the chapters of the spine, in order."""

import re
from pathlib import Path

from lxml import etree

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.decoding import decode, detect_encoding
from ordcorpus.formats.io.packages import Package, linked_part, part_key
from ordcorpus.formats.io.xml_documents import parse_document
from ordcorpus.formats.io.xml_files import Element
from ordcorpus.formats.text.document_properties import earliest_year, stated_fields
from ordcorpus.formats.text.element_text import (
    PARAGRAPH,
    TextCollector,
    is_note_marker,
    plain_text,
    standing_for,
    tidy,
)
from ordcorpus.formats.text.records import Record

_TYPE = "{http://www.idpf.org/2007/ops}type"
_OPF = "{http://www.idpf.org/2007/opf}"
_ENCRYPTION = "META-INF/encryption.xml"
_PARAGRAPHS = """
    p div h1 h2 h3 h4 h5 h6 li dt dd td th tr caption blockquote pre section article aside header
    footer figure figcaption hr address center body text
"""
_NO_TEXT = "head script style nav rt rp template audio video object title desc del"
_TYPES = """
    toc landmarks page-list pagelist loi lot index noteref backlink pagebreak
    footnote footnotes endnote endnotes rearnote rearnotes
"""
# EPUB 2 has no types, so these are the classes of Project Gutenberg, Pandoc and InDesign.
_CLASSES = "pg-boilerplate pagenum toc footnote footnotes footnote-ref fnanchor _idFootnotes"
_APPARATUS, _APPARATUS_CLASSES = frozenset(_TYPES.split()), frozenset(_CLASSES.split())
_MARKUP = re.compile("html|xml|oeb1")


def read_epub(content: bytes, path: Path) -> Record:
    package = Package(content, path, "EPUB book")
    root_file = package.xml("META-INF/container.xml").find(".//{*}rootfile[@full-path]")
    if root_file is None:
        raise package.damaged("META-INF/container.xml names no book")
    name = linked_part(root_file.get("full-path") or "")
    book = package.xml(name)
    chapters = _chapters(package, book, name)
    if _ENCRYPTION in package:
        # Many free books scramble their fonts, and list only those.
        references = package.xml(_ENCRYPTION).iter("{*}CipherReference")
        encrypted = {part_key(linked_part(link.get("URI") or "")) for link in references}
        if encrypted.intersection(map(part_key, chapters)):
            raise SourceError(path, "its text is locked by DRM, which only its seller's app reads")
    collector = _ChapterText()
    for chapter in chapters:
        if (page := _parsed(package, chapter)) is not None:
            collector.add_content(page)
            collector.pieces.append(PARAGRAPH)
    return Record(tidy(collector.take()), _fields(book))


def _chapters(package: Package, book: Element, origin: str) -> list[str]:
    """Without the tables of contents, and what lies outside the order of reading."""
    items = {item.get("id"): item for item in book.iterfind("{*}manifest/{*}item")}
    contents = {
        linked_part(link, origin)
        for reference in book.iterfind("{*}guide/{*}reference[@type='toc']")
        if "#" not in (link := reference.get("href") or "")
    }
    chapters = []
    for entry in book.iterfind("{*}spine/{*}itemref"):
        if entry.get("linear") == "no":
            continue
        if (item := items.get(entry.get("idref"))) is None:
            raise package.damaged(f'{origin} does not list the chapter "{entry.get("idref")}"')
        if _MARKUP.search(item.get("media-type") or "html"):
            chapters.append(linked_part(item.get("href") or "", origin))
            if "nav" in (item.get("properties") or "").split():
                contents.add(chapters[-1])
    chapters = list(dict.fromkeys(chapters))
    # A book in one file has its contents there too.
    return [chapter for chapter in chapters if chapter not in contents] or chapters


def _parsed(package: Package, name: str) -> Element | None:
    data = package.read(name)
    try:
        text = decode(data, detect_encoding(data, package.path), package.path)
    except SourceError as error:
        raise package.in_part(name, error) from None
    try:
        return parse_document(text, package.path)
    except SourceError as error:
        # Many books hold plain HTML against the standard, and readers' apps show it.
        parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
        page = etree.fromstring(_opened_and_closed(text).encode(), parser) if text else None
        if any(fault.level_name == "FATAL" for fault in parser.error_log):
            raise package.in_part(name, error) from None
        return page


def _opened_and_closed(markup: str) -> str:
    """To HTML, <title/> or <script/> would swallow the rest of the page."""
    return re.sub(r"<(title|script|style)\b[^<>]*/>", "", markup)


def _fields(book: Element) -> dict[str, str]:
    def stated(name: str) -> list[Element]:
        return book.findall(f"{{*}}metadata//{{*}}{name}")

    roles = {m.get("refines"): plain_text(m) for m in stated("meta") if m.get("property") == "role"}
    people: dict[str, list[str]] = {}
    for name, usual in (("creator", "aut"), ("contributor", "")):
        for person in stated(name):
            role = person.get(f"{_OPF}role") or roles.get(f"#{person.get('id')}") or usual
            people.setdefault(role, []).append(plain_text(person))
    dates = [date for date in stated("date") if date.get(f"{_OPF}event") != "modification"]
    return stated_fields(
        {
            "title": map(plain_text, stated("title")[:1]),
            "author": people.get("aut", ()),
            "translator": people.get("trl", ()),
            "publisher": map(plain_text, stated("publisher")),
            "edition_year": [earliest_year(map(plain_text, dates))],
            "keywords": map(plain_text, stated("subject")),
            "stated_language": map(plain_text, stated("language")[:1]),
        }
    )


class _ChapterText(TextCollector):
    around = standing_for(_PARAGRAPHS, PARAGRAPH)
    instead = standing_for(_NO_TEXT, "") | standing_for("br", "\n") | standing_for("math", " ")

    def add(self, element: Element, name: str) -> None:
        if element.keys() and _is_apparatus(element, name):
            self.pieces.append(self.around.get(name, ""))
        else:
            super().add(element, name)


def _is_apparatus(element: Element, name: str) -> bool:
    types = element.get(_TYPE) or element.get("epub:type") or ""
    roles = (element.get("role") or "").replace("doc-", "")
    if not _APPARATUS.isdisjoint(f"{types} {roles}".split()) or element.get("hidden") is not None:
        return True
    if not _APPARATUS_CLASSES.isdisjoint((element.get("class") or "").split()):
        return True
    return name == "a" and "#" in (element.get("href") or "") and is_note_marker(element)
