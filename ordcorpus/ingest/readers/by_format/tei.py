"""Texts in TEI: prose, verse, plays and debates, tokenised or not."""

from collections.abc import Iterator

from ordcorpus.errors import SourceError
from ordcorpus.formats.text.records import Record
from ordcorpus.formats.text.tei import is_tei, read_tei
from ordcorpus.ingest.readers.records import RecordReader
from ordcorpus.ingest.readers.texts import TextSource


class TeiReader(RecordReader):
    title = "TEI text"
    recognition_order = 25
    has_many_documents = True
    gives_tags = True
    marks_paragraphs = True

    def recognises(self, start: str) -> bool:
        return is_tei(start)

    def records(self, source: TextSource) -> Iterator[Record]:
        source.notes.append("TEI, without notes, speakers' labels and stage directions")
        has_text = False
        for record in read_tei(source.text, source.notes):
            if record.text:
                has_text = True
                yield record
            else:
                source.left_out["without text"] += 1
        if not has_text:
            raise SourceError(source.path, "this TEI file has no text in a <body>")


READER = TeiReader()
