"""Reading sources into batches: small ones in groups, large ones in blocks."""

import pickle
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ordcorpus.errors import SourceError
from ordcorpus.formats.annotation_files import read_annotation_file
from ordcorpus.formats.decoding import TextFile, encoding_note
from ordcorpus.formats.packing import is_packed, open_content
from ordcorpus.formats.recognition import annotated_format, framed_format
from ordcorpus.ingest import records
from ordcorpus.ingest.conllu import conllu_batches
from ordcorpus.ingest.importer import Importer, load_importer
from ordcorpus.ingest.planning import Source, file_kind
from ordcorpus.ingest.running_text import mecab_batches, text_batch, text_batches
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
_USUAL_RATIO = 5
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
    """Whether a file may outgrow a block or a document."""
    most = min(sizes.block_bytes, sizes.document_tokens)
    if source.importer.format == "tiers":
        return False
    if source.size > most or not is_packed(source.files[0].path):
        return source.size > most
    # Groups are made up by the size on disk, so a tightly packed file is read by itself.
    most = min(most, _USUAL_RATIO * source.size)
    try:
        with open_content(source.files[0].path) as content:
            return len(content.read(most + 1)) > most
    except (SourceError, OSError):
        return False


def _groups(sources: dict[int, Source], sizes: Sizes) -> Iterator[dict[int, Source]]:
    """Groups large enough to spread fixed costs, and small enough to keep all workers busy."""
    left = sum(source.size for source in sources.values())
    group: dict[int, Source] = {}
    size = 0
    for number, source in sources.items():
        # They shrink towards the end, so that the workers finish together.
        most = min(max(left // 4, sizes.block_bytes // 8), sizes.block_bytes)
        if group and size + source.size > most:
            yield group
            group, size, left = {}, 0, left - size
        # A worker has no use for the stored documents' names, and there may be very many.
        group[number] = replace(source, replaces=[])
        size += source.size
    if group:
        yield group


def _read_group(sizes: Sizes, sources: dict[int, Source]) -> Delivery:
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
    return list(_streamed(file, importer, sizes, report.notes, map))


def _large_batches(
    source: Source, report: Report, sizes: Sizes, mapper: Mapper, on_read: Callable[[int], None]
) -> Iterator[Batch]:
    if source.importer.format == "warc":
        collection = _collection(source, source.importer, report)
        items = collection.pages(source.files[0].path, on_read)
    else:
        file, importer = _open(source, report, on_read)
        if importer.format not in records.FORMATS:
            return _streamed(file, importer, sizes, report.notes, mapper)
        collection = _collection(source, importer, report)
        items = collection.records(file)
    return collection.batches(items, sizes.block_bytes, sizes.document_tokens, mapper)


def _collection(source: Source, importer: Importer, report: Report) -> records.Collection:
    report.files = source.files
    return records.Collection(importer, source.name, report.notes)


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
            for batch in _large_batches(source, report, sizes, workers.map, on_read):
                batch = _owned(batch, [number] * len(batch.documents))
                _list_names(batch, {number: report})
                pickle.dump(batch, spool, pickle.HIGHEST_PROTOCOL)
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
