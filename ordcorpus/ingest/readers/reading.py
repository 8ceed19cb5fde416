"""Reading sources into batches: a group of small ones, or a large one in blocks."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from ordcorpus.errors import SourceError, StoreError
from ordcorpus.formats.io.decoding import TextFile, encoding_note
from ordcorpus.formats.io.requoting import is_requoted
from ordcorpus.formats.io.sniffing import annotated_format, framed_format
from ordcorpus.formats.speech.annotation_files import read_annotation_file, without_findings
from ordcorpus.formats.tagged.lines import LineWindow, in_threads
from ordcorpus.ingest.config import Importer, load_importer
from ordcorpus.ingest.readers import records
from ordcorpus.ingest.readers.conllu import conllu_batches
from ordcorpus.ingest.readers.running_text import mecab_batches, text_batch, text_batches
from ordcorpus.ingest.readers.stitching import stitched
from ordcorpus.ingest.readers.text_blocks import TextBlock, text_blocks
from ordcorpus.ingest.readers.vertical import vertical_batches
from ordcorpus.ingest.speech.transcript_batch import read_tiers, speech_batch
from ordcorpus.language.scripts import JAPANESE
from ordcorpus.model.batch import Batch, concatenate, with_columns
from ordcorpus.model.sources import SourceFile
from ordcorpus.util.parallel import Mapper
from ordcorpus.util.safe_regex import naming_slow_pattern

_RUNNING_TEXT = ("text", "wakati")
_MARKED_UP = {"vertical": vertical_batches, "conllu": conllu_batches}
LINE_FORMATS = (*_MARKED_UP, "mecab")
"""Those with a token on each line."""


@dataclass(frozen=True)
class Sizes:
    """How an import divides its work. Only `document_tokens` has any bearing on results."""

    part_tokens: int = 8_000_000
    document_tokens: int = 8_000_000
    block_bytes: int = 4 << 20
    parallel_from_bytes: int = 1 << 20


@dataclass(eq=False)
class Source:
    """A file, or an ELAN file with its TextGrid, that is to be read as one."""

    files: list[SourceFile]
    """A transcript's file may come with its bytes. The others are read from disk."""
    importer: Importer
    name: str = ""

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)


@dataclass
class Report:
    """How reading one source went. Nothing was read if `files` is empty."""

    files: list[SourceFile] = field(default_factory=list)
    refused: dict[Path, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    names: list[str | None] = field(default_factory=list)
    """The ids that its documents have in the file, in order."""


class Delivery(NamedTuple):
    """Sources read to their ends. A document's `source_id` is its source's key in `reports`."""

    reports: dict[int, Report]
    batches: Iterable[Batch]


class Mappers(NamedTuple):
    """Who works on a file's blocks of running text, and who on its blocks of lines."""

    texts: Mapper
    lines: Mapper


def read_group(sizes: Sizes, sources: dict[int, Source]) -> Delivery:
    reports = {number: Report() for number in sources}
    batches: dict[str | None, list[Batch]] = defaultdict(list)
    # Short texts are tokenised together, whichever files they come from.
    blocks: list[TextBlock] = []
    owners: list[int] = []
    for number, source in sources.items():
        try:
            found = _read_small(source, reports[number], sizes)
        except (SourceError, OSError) as error:
            _refuse(source, reports[number], error)
            continue
        for item in found:
            if isinstance(item, TextBlock):
                blocks.append(item)
                owners.append(number)
            else:
                batches[language_of(item)].append(_owned(item, [number] * len(item.documents)))
    for batch, rows in text_batches(blocks):
        batches[language_of(batch)].append(_owned(batch, [owners[row] for row in rows]))
    joined = [concatenate(same_language) for same_language in batches.values()]
    for batch in joined:
        _list_names(batch, reports)
    return Delivery(reports, joined)


def _read_small(source: Source, report: Report, sizes: Sizes) -> Sequence[Batch | TextBlock]:
    if source.importer.format == "tiers":
        return _read_speech(source, report)
    if source.importer.format == "warc":
        collection = _collection(source, source.importer, report)
        return collection.blocks(collection.pages(source.files[0].path, None))
    file, importer = _open(source, report)
    if importer.format in records.FORMATS:
        collection = _collection(source, importer, report)
        return collection.blocks(collection.records(file))
    if importer.format in _RUNNING_TEXT:
        return list(text_blocks(file, importer, None, report.notes))
    return list(_streamed(file, importer, sizes, report.notes, Mappers(map, in_threads)))


def _large_batches(
    source: Source, report: Report, sizes: Sizes, mappers: Mappers, on_read: Callable[[int], None]
) -> Iterator[Batch]:
    if source.importer.format == "warc":
        collection = _collection(source, source.importer, report)
        items = collection.pages(source.files[0].path, on_read)
    else:
        file, importer = _open(source, report, on_read)
        if importer.format not in records.FORMATS:
            return _streamed(file, importer, sizes, report.notes, mappers)
        collection = _collection(source, importer, report)
        items = collection.records(file)
    return collection.batches(items, sizes.block_bytes, sizes.document_tokens, mappers.texts)


def _collection(source: Source, importer: Importer, report: Report) -> records.Collection:
    report.files = source.files
    return records.Collection(importer, source.name, report.notes)


def read_large(
    number: int,
    source: Source,
    sizes: Sizes,
    mappers: Mappers,
    on_read: Callable[[int], None],
    spool: IO[bytes],
) -> tuple[Report, int]:
    """Pickle batches into `spool`, and count them: a fault on the last line must leave no trace."""
    report, batches = Report(), 0
    try:
        for batch in _large_batches(source, report, sizes, mappers, on_read):
            batch = _owned(batch, [number] * len(batch.documents))
            _list_names(batch, {number: report})
            _spool(batch, spool)
            batches += 1
            del batch
    except (SourceError, OSError) as error:
        _refuse(source, report, error)
        batches = 0
    return report, batches


def _spool(batch: Batch, spool: IO[bytes]) -> None:
    try:
        pickle.dump(batch, spool, pickle.HIGHEST_PROTOCOL)
    except OSError as error:
        raise StoreError(f"cannot write a temporary file: {error.strerror}") from None


def _open(
    source: Source, report: Report, on_read: Callable[[int], None] | None = None
) -> tuple[TextFile, Importer]:
    """A text file, and the importer that suits what it turns out to hold."""
    importer = source.importer
    file = TextFile(source.files[0].path, importer.encoding, on_read, importer.language)
    report.files = source.files
    report.notes += encoding_note(file.encoding)
    if importer.format not in _RUNNING_TEXT or not importer.recognise:
        return file, importer
    found = annotated_format(file.start)
    if found == "mecab":
        report.notes.append("read as the output of MeCab or ChaSen")
        return file, replace(importer, format="mecab", language=importer.language or JAPANESE)
    if found:
        cause = f"its lines are columns, whose tags would be counted as words; use --as {found}"
        raise SourceError(file.path, cause)
    if importer.format == "text" and (framed := framed_format(file.start)):
        importer = replace(importer, format=framed)
        if framed == "jsonl" and not importer.keys.text:
            importer = replace(importer, keys=load_importer(framed).keys)
    return file, importer


def _streamed(
    file: TextFile, importer: Importer, sizes: Sizes, notes: list[str], mappers: Mappers
) -> Iterator[Batch]:
    if importer.format in LINE_FORMATS and is_requoted(file.start):
        notes.append("dropped the quotes that a spreadsheet added; check its numbers and dates")
    if batches := _MARKED_UP.get(importer.format):
        window = LineWindow(file, sizes.block_bytes, sizes.document_tokens, mappers.lines)
        return batches(window, importer, notes)
    blocks: Iterable[Batch]
    if importer.format == "mecab":
        blocks = mecab_batches(file, importer.language, sizes.block_bytes, mappers.lines)
    else:
        texts = text_blocks(file, importer, sizes.block_bytes, notes)
        blocks = mappers.texts(text_batch, ([block] for block in texts))
    return stitched(blocks, sizes.document_tokens, notes)


def _read_speech(source: Source, report: Report) -> list[Batch]:
    """Read a pair's files apart, so that a bad one leaves its partner alone."""
    documents, importer = {}, source.importer
    for file in sorted(source.files, key=lambda file: file.extension):
        try:
            data = file.content if file.packed else read_transcript(file.path, importer.encoding)
            documents[file.path] = read_tiers(data, file.path, importer, report.notes)
        except SourceError as error:
            if file.packed:
                # Its partner alone must not take the place of a stored pair.
                raise
            report.refused[file.path] = error.reason
        else:
            report.files.append(file if file.packed else SourceFile.holding(file.path, data))
    if not documents:
        return []
    with naming_slow_pattern(importer.name, report.files[0].path):
        return [speech_batch(documents, importer, report.notes)]


def read_transcript(path: Path, encoding: str | None) -> bytes:
    """An ELAN or Praat file's bytes as they are stored."""
    return without_findings(read_annotation_file(path), path, encoding)


def _owned(batch: Batch, owners: list[int]) -> Batch:
    documents = with_columns(batch.documents, source_id=np.array(owners, np.int32))
    return replace(batch, documents=documents)


def _list_names(batch: Batch, reports: dict[int, Report]) -> None:
    owners, names = (batch.documents[column].to_pylist() for column in ("source_id", "name"))
    for owner, name in zip(owners, names, strict=True):
        reports[owner].names.append(name)


def _refuse(source: Source, report: Report, error: SourceError | OSError) -> None:
    report.files, report.names = [], []
    report.refused |= {file.path: reason_for(error) for file in source.files}


def reason_for(error: SourceError | OSError) -> str:
    return error.reason if isinstance(error, SourceError) else f"cannot be read: {error.strerror}"


def language_of(batch: Batch) -> str | None:
    """The language of a batch that was just read, in which all documents have the same."""
    return batch.documents["language"][0].as_py()
