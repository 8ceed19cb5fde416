"""TEI documents and corpora, in P5 or in the XML of P4."""

from collections.abc import Iterator

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.decoding import TextFile
from ordcorpus.formats.io.xml_documents import LARGEST_XML, parse_document, root_name
from ordcorpus.formats.io.xml_files import Element, line_of
from ordcorpus.formats.text.element_text import local_name
from ordcorpus.formats.text.records import Record
from ordcorpus.formats.text.tei_header import XML_ID, header_fields, person_fields
from ordcorpus.formats.text.tei_text import TeiText

MOST_ATTRIBUTES = 50

_DOCUMENTS = ("TEI", "TEI.2")
_CORPORA = ("teiCorpus", "teiCorpus.2")
_INCLUDE = "{http://www.w3.org/2001/XInclude}include"


def is_tei(start: str) -> bool:
    return root_name(start) in (*_DOCUMENTS, *_CORPORA)


def read_tei(file: TextFile, notes: list[str]) -> Iterator[Record]:
    root = parse_document(file.read(LARGEST_XML), file.path, header_end="</teiHeader>")
    if (name := local_name(root.tag)) not in (*_DOCUMENTS, *_CORPORA):
        raise SourceError(file.path, f"this is no TEI: it starts with <{name}>", line_of(root))
    for include in root.iter(_INCLUDE):
        if not any(local_name(above.tag) == "teiHeader" for above in include.iterancestors()):
            cause = f'text is in other files, such as "{include.get("href")}"; import those instead'
            raise SourceError(file.path, cause, line_of(include))
    for tei, corpus_fields, people in _documents(root, {}, {}):
        if (text := tei.find("{*}text")) is None:
            continue
        record = _record(text, notes)
        attributes = {a for turn in record.turns for t in turn.tokens for a in t.attributes or ()}
        if len(attributes) > MOST_ATTRIBUTES:
            cause = f"its words may have {MOST_ATTRIBUTES} kinds of attribute at most"
            raise SourceError(file.path, cause, line_of(text))
        speakers = {turn.speaker for turn in record.turns}
        yield record._replace(
            fields=corpus_fields | header_fields(tei),
            name=None if tei is root else tei.get(XML_ID) or tei.get("id"),
            speaker_fields={code: people[code] for code in speakers if code in people},
        )


_People = dict[str, dict[str, str]]


def _documents(
    element: Element, corpus_fields: dict[str, str], people: _People
) -> Iterator[tuple[Element, dict[str, str], _People]]:
    """With each comes what the corpora around it say, and the people whom it may refer to."""
    if own := person_fields(element):
        people = people | own
    if local_name(element.tag) in _DOCUMENTS:
        yield element, corpus_fields, people
    elif title := header_fields(element).get("title"):
        corpus_fields = {"collection": title}
    for child in element:
        if local_name(child.tag) in (*_DOCUMENTS, *_CORPORA):
            yield from _documents(child, corpus_fields, people)


def _record(element: Element, notes: list[str]) -> Record:
    text = TeiText(element)
    remarks = ["front and back matter are left out"] if text.has_outer_matter else []
    if text.has_labelled_speakers:
        remarks.append("speeches without who are named by their labels, whose spelling may vary")
    if text.is_tokenised():
        record = Record.of_turns(text.tokenised_turns(), {})
        record = record._replace(marks_sentences=element.find(".//{*}s") is not None)
    else:
        record = Record.of_turns(text.running_turns(), {})
        if text.has_tokens:
            remarks.append("few words are in <w>, so their attributes are left out")
    notes += [remark for remark in remarks if remark not in notes]
    return record
