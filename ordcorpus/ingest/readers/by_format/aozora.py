"""Works from Aozora Bunko."""

from collections.abc import Iterable

from ordcorpus.formats.text.aozora import is_aozora, read_aozora
from ordcorpus.formats.text.records import Record
from ordcorpus.ingest.readers.records import RecordReader
from ordcorpus.ingest.readers.texts import TextSource


class AozoraReader(RecordReader):
    title = "Aozora Bunko text"
    recognition_order = 60
    may_be_wrapped = False

    def recognises(self, start: str) -> bool:
        return is_aozora(start)

    def records(self, source: TextSource) -> Iterable[Record]:
        works = read_aozora(source.text)
        source.notes.append("Aozora Bunko's ruby, notes and colophon are left out")
        return works


READER = AozoraReader()
