"""Reading sources into batches: small ones in groups, large ones in blocks."""

import pickle
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ordcorpus.errors import SourceError
from ordcorpus.formats.annotation_files import read_annotation_file
from ordcorpus.formats.decoding import TextFile, encoding_note
from ordcorpus.formats.packing import is_packed
from ordcorpus.formats.recognition import annotated_format
from ordcorpus.ingest.conllu import conllu_batches
from ordcorpus.ingest.importer import Importer
from ordcorpus.ingest.planning import Source, file_kind
from ordcorpus.ingest.running_text import mecab_batches, text_batch
from ordcorpus.ingest.speech import read_tiers, speech_batch
from ordcorpus.ingest.stitching import stitched
from ordcorpus.ingest.text_blocks import TextBlock, text_blocks
from ordcorpus.ingest.vertical import vertical_batches
from ordcorpus.ingest.workers import Workers
from ordcorpus.language.lemmas import Mapper
from ordcorpus.language.scripts import JAPANESE
from ordcorpus.model.batch import Batch, concatenate, with_columns
from ordcorpus.model.sources import SourceFile

_RUNNING_TEXT = ("text", "wakati")
_MARKED_UP = {"vertical": vertical_batches, "conllu": conllu_batches}


@dataclass(frozen=True)
class Sizes:
    """How an import divides its work. Only `document_tokens` has any bearing on results."""

    part_tokens: int = 8_000_000
    document_tokens: int = 8_000_000
    block_bytes: int = 4 << 20
    parallel_from_bytes: int = 1 << 20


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


def read_sources(
    sources: list[Source], sizes: Sizes, workers: Workers, advance: Callable[[int], None]
) -> Iterator[Delivery]:
    """Read every source. `advance` hears of the bytes that are done."""
    large = {number for number, source in enumerate(sources) if _is_large(source, sizes)}
    small = {number: source for number, source in enumerate(sources) if number not in large}
    for delivery in workers.map(partial(_read_group, sizes), list(_groups(small, sizes))):
        yield delivery
        advance(sum(sources[number].size for number in delivery.reports))
    for number in sorted(large):
        yield from _read_large(number, sources[number], sizes, workers, advance)


def _is_large(source: Source, sizes: Sizes) -> bool:
    """Whether a file may outgrow a block or a document. A packed one may, whatever its size."""
    return source.importer.format != "tiers" and (
        source.size > min(sizes.block_bytes, sizes.document_tokens)
        or is_packed(source.files[0].path)
    )


def _groups(sources: dict[int, Source], sizes: Sizes) -> Iterator[dict[int, Source]]:
    """Groups large enough to spread fixed costs, and small enough to keep all workers busy."""
    total = sum(source.size for source in sources.values())
    most = min(max(total // 8, sizes.block_bytes // 8), sizes.block_bytes)
    group: dict[int, Source] = {}
    size = 0
    for number, source in sources.items():
        if group and size + source.size > most:
            yield group
            group, size = {}, 0
        # A worker has no use for the stored documents' names, and there may be very many.
        group[number] = replace(source, replaces=[])
        size += source.size
    if group:
        yield group


def _read_group(sizes: Sizes, sources: dict[int, Source]) -> Delivery:
    reports = {number: Report() for number in sources}
    batches: dict[str | None, list[Batch]] = defaultdict(list)
    texts: dict[tuple[str | None, bool], dict[int, TextBlock]] = defaultdict(dict)
    for number, source in sources.items():
        report = reports[number]
        try:
            if source.importer.format == "tiers":
                found = _read_speech(source, report)
            else:
                file, importer = _open(source, report)
                if importer.format in _RUNNING_TEXT:
                    [block] = text_blocks(file, importer, None, report.notes)
                    texts[block.language, block.presegmented][number] = block
                    report.names.append(None)
                    continue
                found = list(_streamed(file, importer, sizes, report.notes, map))
        except (SourceError, OSError) as error:
            _refuse(source, report, error)
            continue
        for batch in found:
            batches[language_of(batch)].append(_owned(batch, number, report))
    for (language, _), blocks in texts.items():
        batch = text_batch(list(blocks.values()))
        owners = np.array(list(blocks), np.int32)
        batches[language].append(
            replace(batch, documents=with_columns(batch.documents, source_id=owners))
        )
    return Delivery(reports, [concatenate(same_language) for same_language in batches.values()])


def _read_large(
    number: int, source: Source, sizes: Sizes, workers: Workers, advance: Callable[[int], None]
) -> Iterator[Delivery]:
    """A fault on the last line must leave no trace, so batches wait on disk until then."""
    report, batches, done = Report(), 0, 0

    def on_read(size: int) -> None:
        nonlocal done
        done += size
        advance(size)

    with tempfile.TemporaryFile() as spool:
        try:
            file, importer = _open(source, report, on_read)
            for batch in _streamed(file, importer, sizes, report.notes, workers.map):
                pickle.dump(_owned(batch, number, report), spool, pickle.HIGHEST_PROTOCOL)
                batches += 1
                del batch
        except (SourceError, OSError) as error:
            _refuse(source, report, error)
            batches = 0
        spool.seek(0)
        yield Delivery({number: report}, (pickle.load(spool) for _ in range(batches)))
    advance(source.size - done)


def _open(
    source: Source, report: Report, on_read: Callable[[int], None] | None = None
) -> tuple[TextFile, Importer]:
    """A text file, and the importer that suits what it turns out to hold."""
    importer = source.importer
    file = TextFile(source.files[0].path, importer.encoding, on_read)
    report.files = source.files
    report.notes += encoding_note(file.encoding)
    found = annotated_format(file.start) if importer.format in _RUNNING_TEXT else None
    if found == "mecab":
        report.notes.append("read as the output of MeCab or ChaSen")
        return file, replace(importer, format="mecab", language=importer.language or JAPANESE)
    if found:
        cause = f"its lines are columns, whose tags would be counted as words; use --as {found}"
        raise SourceError(file.path, cause)
    return file, importer


def _streamed(
    file: TextFile, importer: Importer, sizes: Sizes, notes: list[str], mapper: Mapper
) -> Iterator[Batch]:
    if batches := _MARKED_UP.get(importer.format):
        return batches(file, importer, sizes.block_bytes, sizes.document_tokens, notes)
    blocks: Iterable[Batch]
    if importer.format == "mecab":
        blocks = mecab_batches(file, importer.language, sizes.block_bytes)
    else:
        texts = text_blocks(file, importer, sizes.block_bytes, notes)
        blocks = mapper(text_batch, ([block] for block in texts))
    return stitched(blocks, sizes.document_tokens, notes)


def _read_speech(source: Source, report: Report) -> list[Batch]:
    """Read a pair's files apart, so that a bad one leaves its partner and stored version alone."""
    files = {file_kind(file): file for file in source.stored_files}
    documents = {}
    for file in source.files:
        try:
            data = read_annotation_file(file.path)
            documents[file.path] = read_tiers(data, file.path, source.importer, report.notes)
        except (SourceError, OSError) as error:
            report.refused[file.path] = reason_for(error)
        else:
            files[file_kind(file)] = SourceFile.holding(file.path, data)
    if source.files and not documents:
        return []
    report.files = sorted(files.values(), key=file_kind)
    ordered = {
        file.path: documents.get(file.path)
        or read_tiers(file.content, file.path, source.importer, report.notes)
        for file in report.files
    }
    return [speech_batch(ordered, source.importer, report.notes)]


def _owned(batch: Batch, number: int, report: Report) -> Batch:
    report.names += batch.documents["name"].to_pylist()
    owners = np.full(len(batch.documents), number, np.int32)
    return replace(batch, documents=with_columns(batch.documents, source_id=owners))


def _refuse(source: Source, report: Report, error: SourceError | OSError) -> None:
    report.files, report.names = [], []
    report.refused |= {file.path: reason_for(error) for file in source.files}


def reason_for(error: SourceError | OSError) -> str:
    return error.reason if isinstance(error, SourceError) else f"cannot be read: {error.strerror}"


def language_of(batch: Batch) -> str | None:
    """The language of a batch that was just read, in which all documents have the same."""
    return batch.documents["language"][0].as_py()
