"""Files whose documents come with metadata: e-books, JSON Lines, web pages and their archives."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from ordcorpus.errors import counted
from ordcorpus.formats.io.decoding import TextFile
from ordcorpus.formats.text.aozora import read_aozora
from ordcorpus.formats.text.gutenberg import read_gutenberg
from ordcorpus.formats.text.html import Page, read_html, read_page
from ordcorpus.formats.text.json_lines import read_json_lines
from ordcorpus.formats.text.records import Record
from ordcorpus.formats.text.warc import read_warc
from ordcorpus.ingest.config import Importer
from ordcorpus.ingest.readers.running_text import text_batches
from ordcorpus.ingest.readers.stitching import stitched
from ordcorpus.ingest.readers.text_blocks import TextBlock, whole_block
from ordcorpus.model.batch import Batch
from ordcorpus.model.values import composed
from ordcorpus.util.parallel import Mapper

FORMATS = ("aozora", "gutenberg", "jsonl", "html", "warc")

_Named = tuple[str | None, Record | Page]
# A document costs about as much as this many characters, however short it is.
_DOCUMENT_WEIGHT = 200


@dataclass
class Collection:
    """One file's documents, on their way to becoming batches."""

    importer: Importer
    name: str
    notes: list[str]
    left_out: Counter[str] = field(default_factory=Counter)

    def records(self, file: TextFile) -> Iterable[Record]:
        match self.importer.format:
            case "aozora":
                self.notes.append("Aozora Bunko's ruby, notes and colophon are left out")
                return read_aozora(file)
            case "gutenberg":
                self.notes.append("Project Gutenberg's header and licence are left out")
                return read_gutenberg(file)
            case "jsonl":
                return read_json_lines(file, self.importer.keys, self.notes)
        self.notes.append("the page's main text, without menus and comments")
        return [read_html(file)]

    def pages(self, path: Path, on_read: Callable[[int], None] | None) -> Iterable[Record | Page]:
        return read_warc(path, self.importer.encoding, self.left_out, on_read)

    def blocks(self, items: Iterable[Record | Page]) -> list[TextBlock]:
        """All the documents of a small file."""
        blocks = self._blocks(self._named(items))
        self._note_left_out()
        return blocks

    def batches(
        self, items: Iterable[Record | Page], block_bytes: int, most_tokens: int, mapper: Mapper
    ) -> Iterator[Batch]:
        """The documents of a file of any size. `mapper` may spread the work."""
        work = partial(_read_run, self.importer, most_tokens)
        for batches, done in mapper(work, _runs(self._named(items), block_bytes // 2)):
            self.notes += [note for note in done.notes if note not in self.notes]
            self.left_out += done.left_out
            yield from batches
        self._note_left_out()

    def _named(self, items: Iterable[Record | Page]) -> Iterator[_Named]:
        """Documents without ids are numbered as they stand in the file, if there are several."""
        first = list(islice(rest := iter(items), 2))
        for number, item in enumerate(chain(first, rest), 1):
            own = composed(item.name) if isinstance(item, Record) and item.name else None
            yield own or (f"{self.name}#{number}" if len(first) > 1 else None), item

    def _blocks(self, items: Iterable[_Named]) -> list[TextBlock]:
        blocks = []
        for name, item in items:
            record = read_page(item) if isinstance(item, Page) else item
            if record is None:
                self.left_out["not readable as text"] += 1
            elif self.importer.format == "warc" and not record.text.strip():
                self.left_out["without main text"] += 1
            else:
                fields = {k: composed(value) for k, value in record.fields.items() if value}
                block = whole_block(record.text, self.importer, self.notes)
                blocks.append(replace(block, name=name, fields=fields))
        return blocks

    def _note_left_out(self) -> None:
        if self.left_out:
            reasons = ", ".join(f"{n:,} {reason}" for reason, n in sorted(self.left_out.items()))
            self.notes.append(f"left out {counted(self.left_out.total(), 'record')}: {reasons}")


def _runs(items: Iterable[_Named], most: int) -> Iterator[list[_Named]]:
    run: list[_Named] = []
    size = 0
    for name, item in items:
        run.append((name, item))
        size += _DOCUMENT_WEIGHT + len(item.content if isinstance(item, Page) else item.text)
        if size >= most:
            yield run
            run, size = [], 0
    if run:
        yield run


def _read_run(
    importer: Importer, most_tokens: int, items: list[_Named]
) -> tuple[list[Batch], Collection]:
    """Some documents' batches, and what there is to say of them."""
    collection = Collection(importer, "", [])
    blocks = collection._blocks(items)
    batches = [
        batch for batch, _ in text_batches([b for b in blocks if len(b.text) <= most_tokens])
    ]
    for block in blocks:
        if len(block.text) > most_tokens:
            [(whole, _)] = text_batches([block])
            batches += stitched([whole], most_tokens, collection.notes)
    return batches, collection
