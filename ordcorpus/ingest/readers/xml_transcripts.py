"""What the readers of transcripts in XML share, if people also write those by hand."""

from ordcorpus.formats.io.decoding import refuse_large
from ordcorpus.formats.io.xml_documents import LARGEST_XML, parse_document
from ordcorpus.formats.io.xml_files import Element
from ordcorpus.ingest.readers.transcripts import TranscriptFile


def root_of(file: TranscriptFile) -> Element:
    refuse_large(file.path, len(file.content), LARGEST_XML)
    return parse_document(file.text(), file.path)
