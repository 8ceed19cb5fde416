"""Saved web pages."""

from collections.abc import Iterable
from pathlib import Path

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.compression import open_file, size_on_disk
from ordcorpus.formats.text.html import is_html, is_own_page, read_html
from ordcorpus.formats.text.records import Record
from ordcorpus.ingest.readers.records import RecordReader
from ordcorpus.ingest.readers.texts import TextSource

_PAGE_PARTS = ("_files", ".files")


class HtmlReader(RecordReader):
    title = "web page"
    recognition_order = 40
    may_be_wrapped = False

    def recognises(self, start: str) -> bool:
        return is_html(start)

    def is_by_product(self, path: Path) -> bool:
        """Whether a page is a frame that a browser saved with another, or a report of our own."""
        if path.parent.name.endswith(_PAGE_PARTS):
            stem = path.parent.name[: -len(_PAGE_PARTS[0])]
            pages = (path.parent.with_name(stem + suffix) for suffix in (".html", ".htm"))
            if any(size_on_disk(other) is not None for other in pages):
                return True
        try:
            with open_file(path) as file:
                return is_own_page(file.read(2000))
        except (SourceError, OSError):
            return False

    def records(self, source: TextSource) -> Iterable[Record]:
        page = read_html(source.text)
        source.notes.append("the page's main text, without menus and comments")
        return [page]


READER = HtmlReader()
