"""Files whose documents come with metadata: e-books, JSON Lines, web pages and their archives."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from ordcorpus.errors import counted
from ordcorpus.formats.text.records import Page, Record
from ordcorpus.ingest.config import Importer
from ordcorpus.ingest.readers.running_text import text_batches
from ordcorpus.ingest.readers.stitching import stitched
from ordcorpus.ingest.readers.text_blocks import TextBlock, whole_block
from ordcorpus.ingest.readers.texts import BatchReader, TextSource
from ordcorpus.language.scripts import recognise_language
from ordcorpus.model.batch import Batch
from ordcorpus.model.values import composed

_Named = tuple[str | None, Record | Page]
# A document costs about as much as this many characters, however short it is.
_DOCUMENT_WEIGHT = 200
_OPENING = 200
"""So many characters of each record tell the language that those too short to tell will have."""


class RecordReader(BatchReader):
    """For a format that holds running text among other things. Each record is a document."""

    may_be_wrapped = True
    """Whether lines may be wrapped at a margin. If not, each line break ends a sentence."""
    marks_paragraphs = False
    """Whether an empty line follows each paragraph, and any other line break is only layout."""

    def records(self, source: TextSource) -> Iterable[Record | Page]:
        """The file's documents. A `Page` leaves the slow work to `extract`."""
        raise NotImplementedError

    def extract(self, item: Record | Page) -> Record | str:
        """A document's text and fields, or why it is left out. This runs in the workers."""
        if isinstance(item, Page):
            raise NotImplementedError
        return item

    def read_small(self, source: TextSource) -> Sequence[Batch | TextBlock]:
        blocks = self._blocks(self._named(source), source.importer, source.notes, source.left_out)
        _note_left_out(source)
        return blocks

    def batches(self, source: TextSource) -> Iterator[Batch]:
        work = partial(self._read_run, source.importer, source.document_tokens)
        runs = _runs(self._named(source), source.block_bytes // 2)
        for batches, notes, left_out in source.mappers.texts(work, runs):
            source.notes += [note for note in notes if note not in source.notes]
            source.left_out += left_out
            yield from batches
        _note_left_out(source)

    def _named(self, source: TextSource) -> Iterator[_Named]:
        """Documents without ids are numbered as they stand in the file, if there are several."""
        first = list(islice(rest := iter(self.records(source)), 2))
        for number, item in enumerate(chain(first, rest), 1):
            name = composed(item.name) if isinstance(item, Record) and item.name else None
            yield name or (f"{source.name}#{number}" if len(first) > 1 else None), item

    def _blocks(
        self, items: Iterable[_Named], importer: Importer, notes: list[str], left_out: Counter[str]
    ) -> list[TextBlock]:
        records = [(name, self.extract(item)) for name, item in items]
        openings = (record.text[:_OPENING] for _, record in records if isinstance(record, Record))
        around = importer.language or recognise_language(" ".join(openings))
        blocks = []
        for name, record in records:
            if isinstance(record, str):
                left_out[record] += 1
                continue
            fields = {k: composed(value) for k, value in record.fields.items() if value}
            block = whole_block(
                record.text,
                importer,
                # The note on a language is about lemmas, and given tokens bring their own.
                [] if record.turns and record.turns[0].tokens else notes,
                may_be_wrapped=self.may_be_wrapped,
                marks_paragraphs=self.marks_paragraphs,
                language_around=around,
            )
            blocks.append(
                replace(
                    block,
                    name=name,
                    fields=fields,
                    turns=record.turns,
                    speaker_fields=record.speaker_fields,
                    marks_sentences=record.marks_sentences,
                )
            )
        return blocks

    def _read_run(
        self, importer: Importer, most_tokens: int, items: list[_Named]
    ) -> tuple[list[Batch], list[str], Counter[str]]:
        """Some documents' batches, with the notes on them and the count of those left out."""
        notes: list[str] = []
        left_out: Counter[str] = Counter()
        blocks = self._blocks(items, importer, notes, left_out)
        batches = [
            batch for batch, _ in text_batches([b for b in blocks if len(b.text) <= most_tokens])
        ]
        for block in blocks:
            if len(block.text) > most_tokens:
                [(whole, _)] = text_batches([block])
                batches += stitched([whole], most_tokens, notes)
        return batches, notes, left_out


def _note_left_out(source: TextSource) -> None:
    if left_out := source.left_out:
        reasons = ", ".join(f"{n:,} {reason}" for reason, n in sorted(left_out.items()))
        source.notes.append(f"left out {counted(left_out.total(), 'record')}: {reasons}")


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
