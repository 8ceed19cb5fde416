"""Reading sources into batches: a group of small ones, or a large one in blocks."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from ordcorpus.errors import SourceError, StoreError
from ordcorpus.formats.speech.time_origins import on_one_clock
from ordcorpus.formats.tagged.lines import in_threads
from ordcorpus.ingest.config import Importer
from ordcorpus.ingest.readers.running_text import text_batches
from ordcorpus.ingest.readers.text_blocks import TextBlock
from ordcorpus.ingest.readers.texts import BatchReader, Mappers, TextSource
from ordcorpus.ingest.readers.transcripts import (
    TranscriptFile,
    read_annotation_file,
    without_findings,
)
from ordcorpus.ingest.speech.transcript_batch import speech_batch
from ordcorpus.model.batch import Batch, concatenate, with_columns
from ordcorpus.model.sources import SourceFile
from ordcorpus.util.safe_regex import naming_slow_pattern


@dataclass(frozen=True)
class Sizes:
    """How an import divides its work. Only `document_tokens` has any bearing on results."""

    partition_tokens: int = 8_000_000
    document_tokens: int = 8_000_000
    block_bytes: int = 4 << 20
    parallel_from_bytes: int = 1 << 20


@dataclass(eq=False)
class Source:
    """A file, or a pair of transcripts, that is to be read as one."""

    files: list[SourceFile]
    """A transcript's file may come with its bytes. The others are read from disk."""
    importer: Importer
    name: str = ""

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)


@dataclass
class SourceReport:
    """How reading one source went. Nothing was read if `files` is empty."""

    files: list[SourceFile] = field(default_factory=list)
    refused: dict[Path, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    names: list[str | None] = field(default_factory=list)
    """The ids that its documents have in the file, in order."""


class ReadResult(NamedTuple):
    """Sources read to their ends. A document's `source_id` is its source's key in `reports`."""

    reports: dict[int, SourceReport]
    batches: Iterable[Batch]


def read_group(sizes: Sizes, sources: dict[int, Source]) -> ReadResult:
    """A batch's documents have one language, and their importers name the same annotators."""
    reports = {number: SourceReport() for number in sources}
    by_annotators: dict[tuple[str, ...], dict[int, Source]] = defaultdict(dict)
    for number, source in sources.items():
        by_annotators[source.importer.stages][number] = source
    batches = [
        batch for alike in by_annotators.values() for batch in _read_together(alike, reports, sizes)
    ]
    for batch in batches:
        _list_names(batch, reports)
    return ReadResult(reports, batches)


def _read_together(
    sources: dict[int, Source], reports: dict[int, SourceReport], sizes: Sizes
) -> list[Batch]:
    batches: dict[str | None, list[Batch]] = defaultdict(list)
    # Short texts are tokenised together, whichever files they come from.
    blocks: list[TextBlock] = []
    owners: list[int] = []
    for number, source in sources.items():
        try:
            items = _read_small(source, reports[number], sizes)
        except (SourceError, OSError) as error:
            _refuse(source, reports[number], error)
            continue
        for item in items:
            if isinstance(item, TextBlock):
                blocks.append(item)
                owners.append(number)
            else:
                batches[item.language].append(_owned(item, [number] * len(item.documents)))
    for batch, rows in text_batches(blocks):
        batches[batch.language].append(_owned(batch, [owners[row] for row in rows]))
    return [concatenate(same_language) for same_language in batches.values()]


def _read_small(source: Source, report: SourceReport, sizes: Sizes) -> Sequence[Batch | TextBlock]:
    if source.importer.is_tiered:
        return _read_speech(source, report)
    reader, text = _open(source, report, sizes, Mappers(map, in_threads))
    return reader.read_small(text)


def read_large(
    number: int,
    source: Source,
    sizes: Sizes,
    mappers: Mappers,
    on_read: Callable[[int], None],
    spool: IO[bytes],
) -> tuple[SourceReport, int]:
    """Pickle batches into `spool`, and count them: a fault on the last line must leave no trace."""
    report, batches = SourceReport(), 0
    try:
        reader, text = _open(source, report, sizes, mappers, on_read)
        for batch in reader.batches(text):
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
    source: Source,
    report: SourceReport,
    sizes: Sizes,
    mappers: Mappers,
    on_read: Callable[[int], None] | None = None,
) -> tuple[BatchReader, TextSource]:
    """A file without tiers, and the reader that suits what it turns out to hold."""
    path, importer = source.files[0].path, source.importer
    limits = sizes.block_bytes, sizes.document_tokens
    text = TextSource(path, source.name, importer, report.notes, *limits, mappers, on_read)
    report.files = source.files
    reader = importer.reader
    assert isinstance(reader, BatchReader)
    return reader.reader_for(text), text


def _read_speech(source: Source, report: SourceReport) -> list[Batch]:
    """Read a pair's files apart, so that a bad one leaves its partner alone."""
    documents, importer = {}, source.importer
    for file in sorted(source.files, key=lambda file: file.extension):
        try:
            data = file.content if file.packed else read_transcript(file.path, importer.encoding)
            transcript = TranscriptFile(data, file.path, importer.encoding, report.notes)
            documents[file.path] = transcript.document()
        except SourceError as error:
            if file.packed:
                # Its partner alone must not take the place of a stored pair.
                raise
            report.refused[file.path] = error.reason
        else:
            report.files.append(file if file.packed else SourceFile.holding(file.path, data))
    if not documents:
        return []
    documents = dict(zip(documents, on_one_clock(list(documents.values())), strict=True))
    with naming_slow_pattern(importer.name, report.files[0].path):
        return [speech_batch(documents, importer, report.notes)]


def read_transcript(path: Path, encoding: str | None) -> bytes:
    """A transcript's bytes as they are stored."""
    return without_findings(read_annotation_file(path), path, encoding)


def _owned(batch: Batch, owners: list[int]) -> Batch:
    documents = with_columns(batch.documents, source_id=np.array(owners, np.int32))
    return replace(batch, documents=documents)


def _list_names(batch: Batch, reports: dict[int, SourceReport]) -> None:
    owners, names = (batch.documents[column].to_pylist() for column in ("source_id", "name"))
    for owner, name in zip(owners, names, strict=True):
        reports[owner].names.append(name)


def _refuse(source: Source, report: SourceReport, error: SourceError | OSError) -> None:
    report.files, report.names = [], []
    report.refused |= {file.path: reason_for(error) for file in source.files}


def reason_for(error: SourceError | OSError) -> str:
    return error.reason if isinstance(error, SourceError) else f"cannot be read: {error.strerror}"
