"""One import, from the user's paths to a report on each file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

import pyarrow as pa

from ordcorpus.errors import SourceError
from ordcorpus.formats.packing import file_size
from ordcorpus.index.manifest import SCRATCH
from ordcorpus.index.publishing import writing
from ordcorpus.ingest.cluster import Cluster
from ordcorpus.ingest.discovery import Found, discover
from ordcorpus.ingest.duplicates import Duplicates
from ordcorpus.ingest.importer import BY_EXTENSION, Importer, load_importer
from ordcorpus.ingest.loading import Loader, Roster
from ordcorpus.ingest.metadata import Matched, match_documents, match_speakers
from ordcorpus.ingest.outcomes import Outcomes
from ordcorpus.ingest.planning import Planner, Source, file_kind, fingerprint
from ordcorpus.ingest.reading import LINE_FORMATS, Sizes, reason_for
from ordcorpus.ingest.workers import Workers
from ordcorpus.model.interruption import interruptible
from ordcorpus.model.progress import showing_progress, stage
from ordcorpus.model.sources import SourceFile, StoredSource
from ordcorpus.results.result import Result
from ordcorpus.store import listings
from ordcorpus.store.connect import transaction
from ordcorpus.store.database import Database
from ordcorpus.store.location import Location
from ordcorpus.store.writer import Writer


@dataclass(frozen=True)
class Request:
    """What `Corpus.add` was asked to do."""

    paths: Sequence[Path]
    importer: str | Importer | None = None
    language: str | None = None
    encoding: str | None = None
    columns: Sequence[str] = ()
    speech_tiers: Sequence[str] = ()
    metadata: Sequence[Path] = ()
    speakers: Sequence[Path] = ()
    replace: bool = False
    dry_run: bool = False
    sizes: Sizes = field(default_factory=Sizes)
    drop_duplicates: str | None = None
    client: Any = None
    """A Dask client, whose workers are to read the files."""


@interruptible()
@showing_progress()
def import_files(location: Location, request: Request) -> Result:
    """Import in one transaction. A bad file is reported, and the others go in."""
    importers = [
        load_importer(name).with_options(
            request.language,
            request.encoding,
            request.columns,
            request.speech_tiers,
            request.drop_duplicates,
        )
        for name in ([request.importer] if request.importer else BY_EXTENSION)
    ]
    sheets = [*request.metadata, *request.speakers]
    found = discover(request.paths, importers, forced=bool(request.importer), skip=sheets)
    outcomes = Outcomes(location, dry_run=request.dry_run)
    if not found.importers and not sheets:
        # A mistyped path should not leave an empty corpus behind.
        outcomes.refuse(found.refused)
        return outcomes.result(found.notes())

    with ExitStack() as stack:
        workers, file_sizes = None, _sizes_on_disk(found)
        if location.stamp() is None and not request.client:
            # A new corpus needs every file, so workers may start while its tables are made.
            workers = _workers(stack, file_sizes.values(), request.sizes)
            if any(
                size <= request.sizes.block_bytes
                or found.importers[path].format not in LINE_FORMATS
                for path, size in file_sizes.items()
            ):
                workers.warm_up("ordcorpus.ingest.reading")
        # The files are hashed while the store is being opened.
        hashing = stack.enter_context(_hashing(found, sum(file_sizes.values())))
        writer: Writer | None = None
        database: Database | None = None
        if not request.dry_run:
            writer = stack.enter_context(writing(location, request.sizes.part_tokens))
            database = writer.database
        elif location.stamp() is not None:
            database = stack.enter_context(transaction(location))
        stored = listings.stored_sources(database) if database else []
        roster = _roster(database, stored) if database else Roster()
        sources = _plan(hashing.result(), database, stored, request.replace)
        outcomes.refuse(found.refused)

        # A preview shows the choice of tiers for unchanged files too.
        to_read = [s for s in sources if s.needs_reading or (writer is None and s.replaces)]
        duplicates = _duplicates(importers, to_read, database)
        loader = Loader(writer, roster, request.sizes, duplicates)
        workers = workers or _workers(stack, (source.size for source in to_read), request.sizes)
        with closing(workers), _cluster(request, location) as cluster:
            advance = stage("Importing", sum(source.size for source in to_read))
            loader.load(to_read, cluster or workers, advance)
        for source in sources:
            outcomes.add_source(source, loader.refused)
            if source.status == "moved":
                _move(source, roster, writer)
        if writer:
            writer.finish_documents()
            _mark_thinned(writer, loader.thinned)
        unmatched = _apply_sheets(request, found, roster, writer, outcomes)
    tables = {"tiers": pa.concat_tables(loader.tiers)} if loader.tiers else {}
    notes = found.notes()
    if duplicates or request.drop_duplicates:
        notes.append(f"Duplicates dropped: {loader.dropped}.")
        totals = {name: [number] for name, number in vars(loader.dropped).items()}
        tables["duplicates"] = pa.table(totals)
    return outcomes.result(notes, tables | unmatched)


def _workers(stack: ExitStack, file_sizes: Iterable[int], sizes: Sizes) -> Workers:
    parallel = any(total >= sizes.parallel_from_bytes for total in accumulate(file_sizes))
    return stack.enter_context(closing(Workers(parallel=parallel)))


@contextmanager
def _cluster(request: Request, location: Location) -> Iterator[Cluster | None]:
    if request.client is None or request.dry_run:
        yield request.client and Cluster(request.client, None)
        return
    with TemporaryDirectory(
        prefix=SCRATCH, dir=location.index_folder, ignore_cleanup_errors=True
    ) as scratch:
        yield Cluster(request.client, Path(scratch))


def _sizes_on_disk(found: Found) -> dict[Path, int]:
    sizes = {}
    for path in found.importers:
        with suppress(SourceError, OSError):
            sizes[path] = file_size(path)
    return sizes


def _duplicates(
    importers: Sequence[Importer], to_read: list[Source], database: Database | None
) -> Duplicates | None:
    rules = next((i.duplicates for i in importers if i.duplicates.drop), None)
    duplicates = Duplicates(rules) if rules else None
    if duplicates and database and to_read:
        leaving = [stored for source in to_read for stored in source.replaces]
        duplicates.learn(database, [id_ for old in leaving for id_ in old.documents.values()])
    return duplicates


def _mark_thinned(writer: Writer, source_ids: set[int]) -> None:
    """A file that lost duplicates is read anew by each import, for their originals may be gone."""
    for source in listings.stored_sources(writer.database) if source_ids else ():
        if source.id in source_ids:
            writer.remove(source, [])


def _roster(database: Database, stored: list[StoredSource]) -> Roster:
    roster = Roster()
    names: dict[int, str] = {}
    for source in stored:
        roster.files |= dict.fromkeys(source.documents, tuple(f.path for f in source.files))
        names |= {document_id: name for name, document_id in source.documents.items()}
    for row in listings.speakers(database).to_pylist():
        roster.speakers.setdefault(names[row["document_id"]], []).append(row["speaker"])
    return roster


@contextmanager
def _hashing(found: Found, total_bytes: int) -> Iterator[Future[dict[SourceFile, Importer]]]:
    """Fingerprint the files in a thread, which stops when the import does."""
    advance, stopped = stage("Looking at the files", total_bytes), Event()

    def on_read(size: int) -> None:
        if stopped.is_set():
            raise CancelledError
        advance(size)

    with ThreadPoolExecutor(1) as thread:
        try:
            yield thread.submit(_fingerprinted, found, on_read)
        finally:
            stopped.set()


def _fingerprinted(found: Found, on_read: Callable[[int], None]) -> dict[SourceFile, Importer]:
    importers = {}
    for path, importer in found.importers.items():
        try:
            importers[fingerprint(path, on_read)] = importer
        except (SourceError, OSError) as error:
            found.refused[path] = reason_for(error)
    return importers


def _plan(
    importers: dict[SourceFile, Importer],
    database: Database | None,
    stored: list[StoredSource],
    replace: bool,
) -> list[Source]:
    def with_bytes(source: StoredSource, file: SourceFile) -> SourceFile:
        return listings.stored_file(database, source, file) if database else file

    return Planner(stored, with_bytes, replace_namesakes=replace).plan(importers)


def _move(source: Source, roster: Roster, writer: Writer | None) -> None:
    [stored] = source.replaces
    paths = {file_kind(file): file.path for file in stored.files}
    for file in source.files:
        if writer:
            writer.move_file(stored, paths[file_kind(file)], file.path)
        paths[file_kind(file)] = file.path
    roster.files |= dict.fromkeys(stored.documents, tuple(paths.values()))


def _apply_sheets(
    request: Request, found: Found, roster: Roster, writer: Writer | None, outcomes: Outcomes
) -> dict[str, pa.Table]:
    """Store each good sheet's values, and list the rows that matched nothing."""
    speakers = [(name, speaker) for name, own in roster.speakers.items() for speaker in own]
    unmatched: list[dict[str, object]] = []

    def apply(sheet: Path, match: Callable[[Path, str | None], Matched]) -> Matched:
        try:
            # --encoding describes the files to import, and a sheet only if there are none.
            matched = match(sheet, None if request.paths else request.encoding)
        except (SourceError, OSError) as error:
            outcomes.refuse({sheet: reason_for(error)})
            return Matched()
        if writer:
            writer.note_sheet(sheet.resolve())
        outcomes.add(sheet, "imported", matched.message)
        unmatched.extend({"file": str(sheet), "line": n, "key": k} for n, k in matched.unmatched)
        return matched

    for sheet in request.metadata:
        matched = apply(sheet, partial(match_documents, files=roster.files, named=found.importers))
        if writer:
            writer.set_document_fields(matched.values)
    for sheet in request.speakers:
        matched = apply(sheet, partial(match_speakers, speakers=speakers))
        if writer:
            writer.set_speaker_fields(matched.values)
    return {"unmatched": pa.Table.from_pylist(unmatched)} if unmatched else {}
