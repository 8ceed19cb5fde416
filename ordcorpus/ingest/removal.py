"""Taking documents, files and sheets out of a corpus, with every trace of them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ordcorpus.errors import SourceError, UsageError, listing
from ordcorpus.formats.speech.recordings import (
    MediaAccess,
    find_recording,
    is_recording_name,
    recording_name,
)
from ordcorpus.index.catalogue import Appearances
from ordcorpus.index.manifest import read_manifest, unnamed_files
from ordcorpus.index.publishing import writing
from ordcorpus.ingest.added_recordings import AddedRecordings
from ordcorpus.ingest.identity import simhash, tombstones
from ordcorpus.ingest.identity.arrivals import hash_on_disk
from ordcorpus.ingest.identity.naming import local_name
from ordcorpus.ingest.identity.similarity import Similarity
from ordcorpus.ingest.loading import Loader
from ordcorpus.ingest.metadata.roster import DocumentRoster
from ordcorpus.ingest.options import NO_OPTIONS, OptionMemory
from ordcorpus.ingest.outcomes import Outcomes
from ordcorpus.ingest.parallel.workers import Workers
from ordcorpus.ingest.planning.plans import ImportPlan
from ordcorpus.ingest.readers.reading import Sizes
from ordcorpus.ingest.readers.transcripts import read_annotations, reader_of_extension
from ordcorpus.ingest.removal_targets import RemovalTarget, sheet_name, targets
from ordcorpus.messages import advise, command
from ordcorpus.model.sources import SourceFile, StoredSource
from ordcorpus.results.result import Result
from ordcorpus.store import fields, history, listings
from ordcorpus.store.database import Database
from ordcorpus.store.location import Location, no_corpus
from ordcorpus.store.writer import Writer


def remove(location: Location, names: Sequence[str], *, force: bool = False) -> Result:
    """Remove all that is named, or nothing if one name is wrong."""
    if location.stamp() is None:
        raise no_corpus(location)
    outcomes = Outcomes(location)
    with writing(location, Sizes().partition_tokens) as writer:
        database = writer.database
        stored = listings.stored_sources(database)
        chosen, sheets = targets(names, stored, database)
        restored = history.restored_sources(database)
        only_copies = [
            *(
                source.name
                for source, named in chosen.items()
                if source.id in restored
                or not all(_is_on_disk(source, file) for file in _files(source, named))
            ),
            *(sheet_name(sheet) for sheet in sheets if sheet.path and not sheet.path.exists()),
        ]
        if only_copies and not force:
            raise UsageError(
                f"nothing was removed: the corpus holds the only copy of {listing(only_copies)}. "
                + advise("Export what you want to keep, and then give {force}", force=True)
            )
        own_copies = _own_copies(location, database, chosen, stored)
        before = listings.tombstones(database)
        memory = OptionMemory(NO_OPTIONS, None, listings.importer_definitions(database))
        removal = Removal(writer, DocumentRoster.of(database, stored), memory, outcomes)
        traces = removal.row_tombstones(chosen) | removal.content_tombstones(chosen)
        writer.set_tombstones(before, before | traces | removal.take_out(chosen))
        fields.delete_sheets(database, [sheet.id for sheet in sheets])
        for sheet in sheets:
            if sheet.path:
                outcomes.add(sheet.path, "removed", "took out its values")
    for path in own_copies:
        path.unlink(missing_ok=True)
        # A folder may be named after a speaker.
        for parent in path.parents[: path.parents.index(location.files_folder.resolve())]:
            with suppress(OSError):
                parent.rmdir()
    return outcomes.result(_leftovers(location))


def _own_copies(
    location: Location,
    database: Database,
    chosen: Mapping[StoredSource, Collection[RemovalTarget]],
    stored: Sequence[StoredSource],
) -> list[Path]:
    """What was added in the browser with them: their files, and recordings that no other has."""
    if not (folder := location.files_folder.resolve()).is_dir():
        return []
    recordings = _own_recordings(folder, database, chosen, stored)
    # Of a file with many documents, no part can be erased.
    holders = {
        path
        for source, named in chosen.items()
        for path in source.imported
        if path.suffix.lower() in {file.extension for file in _files(source, named)}
    }
    return [p for p in filter(Path.is_file, folder.rglob("*")) if p in holders or p in recordings]


def _own_recordings(
    folder: Path,
    database: Database,
    chosen: Mapping[StoredSource, Collection[RemovalTarget]],
    stored: Sequence[StoredSource],
) -> set[Path]:
    """Those that came with the transcripts that go, or play for them, and serve no other."""
    places = listings.recording_places(database, stored)
    added = AddedRecordings(folder, dict(places.values()))
    going = {name for source, named in chosen.items() for name in _documents(source, named)}

    def in_batch(path: Path, name: str) -> tuple[tuple[str, ...], str]:
        """A batch is a zip file's folder, or that of all files."""
        return path.parent.relative_to(folder).parts[:1], Path(name).stem.casefold()

    batches = defaultdict(set)
    for path in folder.rglob("*"):
        if is_recording_name(path.name):
            batches[in_batch(path, path.name)].add(path)

    def brought(source: StoredSource, document: str) -> set[Path]:
        place, links = places[document]
        return {
            recording
            for path in source.imported
            if path.is_relative_to(folder)
            for name in (path.name, place.name, *map(recording_name, links))
            for recording in batches[in_batch(path, name)]
        }

    def has_another(document: str) -> bool:
        elsewhere = MediaAccess(lambda path: not path.is_relative_to(folder))
        with suppress(SourceError):
            return bool(find_recording(*places[document], access=elsewhere))
        return False

    erased, kept = set[Path](), set[Path]()
    for source in stored:
        for document in source.documents.keys() & places.keys():
            named = added.named_by(places[document][0])
            if document in going:
                erased.update(brought(source, document), named)
            else:
                kept.update(brought(source, document))
                kept.update(named if named and not has_another(document) else ())
    return erased - kept


def _is_on_disk(source: StoredSource, file: SourceFile) -> bool:
    """Whether a stored file, as it is now, was imported from a file that is still as it was."""
    return any(
        last.base == file.sha256 and hash_on_disk(path) == last.sha256
        for path, last in source.imported.items()
    )


def _files(source: StoredSource, chosen: Collection[RemovalTarget]) -> list[SourceFile]:
    named = [file for file in source.files if file in chosen]
    return named if len(named) == len(chosen) else source.files


def _half(source: StoredSource, chosen: Collection[RemovalTarget]) -> SourceFile | None:
    """The file of a pair that goes without its partner."""
    files = [file for file in source.files if file in chosen]
    return files[0] if len(files) == len(chosen) < len(source.files) else None


def _documents(source: StoredSource, chosen: Collection[RemovalTarget]) -> list[str]:
    """The names of those that go."""
    if _half(source, chosen):
        return []
    is_whole = any(file in chosen for file in source.files)
    return [name for name in source.documents if is_whole or name in chosen]


def _leftovers(location: Location) -> list[str]:
    """Windows deletes no file that a program has mapped."""
    if not unnamed_files(location.index_folder, read_manifest(location.index_folder)):
        return []
    return [
        "Another program is using the old index, which still holds the removed words. "
        "The service lets go of it by itself; close any other, and run " + command("verify") + "."
    ]


class Removal:
    def __init__(
        self, writer: Writer, roster: DocumentRoster, memory: OptionMemory, outcomes: Outcomes
    ) -> None:
        self._writer, self._roster, self._memory, self._outcomes = writer, roster, memory, outcomes
        self._similarity = Similarity(
            writer.database, memory, Sizes(), lambda _: Workers(parallel=False)
        )

    def row_tombstones(self, chosen: Mapping[StoredSource, Collection[RemovalTarget]]) -> set[str]:
        """They keep the rows of sheets from going to the next document of the same name."""
        gone = {
            source.documents[name].permanent_id: source
            for source, named in chosen.items()
            for name in _documents(source, named)
        }
        return set(tombstones.of_rows(self._writer.database, gone))

    def content_tombstones(
        self, chosen: Mapping[StoredSource, Collection[RemovalTarget]]
    ) -> set[str]:
        """They tell a whole file that was both renamed and edited."""
        files = [
            (source, file)
            for source, named in chosen.items()
            if len(_documents(source, named)) in (0, len(source.documents))
            for file in _files(source, named)
        ]
        transcripts = [source for source in chosen if self._memory.is_transcript(source)]
        tiers = self._similarity.tier_sketches(transcripts)
        traces: set[str] = set()
        for (source, file), sketch in self._similarity.of_stored(files).items():
            if self._memory.is_transcript(source):
                traces.update(
                    simhash.of_transcript(sketch, tiers[source.id, file.extension].values())
                )
            else:
                has_many = self._memory.importer_of(source).has_many_documents
                traces.update(simhash.of_text(file, sketch, has_many=has_many))
        # A text may also turn up as one of a file's many documents.
        texts = [s for s, _ in files if len(s.documents) == 1 and not self._memory.is_transcript(s)]
        self._similarity.load_texts(texts)
        for source in texts:
            traces.update(simhash.of_documents(source.id, self._similarity.documents_of(source)))
        return traces

    def take_out(self, chosen: Mapping[StoredSource, Collection[RemovalTarget]]) -> set[str]:
        """Erase documents and files, and give the tombstones that would keep them out."""
        writer, widowed = self._writer, []
        traces: set[str] = set()
        writer.erase()
        ids = [d.id for source in chosen for d in source.documents.values()]
        before = [*self._roster.appearances, *listings.participants(writer.database, ids)]
        before += self._earlier_speakers(chosen)
        thinned = {}
        for source, named in chosen.items():
            names = _documents(source, named)
            if half := _half(source, named):
                traces.update(tombstones.of_files(source, half.extension))
                widowed.append(self._without_half(source, half))
                continue
            if len(names) == len(source.documents):
                traces.update(tombstones.of_files(source))
                writer.drop_source(source)
            else:
                thinned[source] = names
            self._roster.take_out(names)
            for file in source.files:
                self._outcomes.add(file.path, "removed", f"took out {listing(names)}")
        traces |= self._thin(thinned)
        Loader(writer, self._roster, Sizes()).load(widowed, Workers(parallel=False), lambda _: None)
        return traces | self._forget_speakers(before)

    def _without_half(self, source: StoredSource, half: SourceFile) -> ImportPlan:
        """The document is read again from the other half's bytes."""
        [partner] = (
            f for f in listings.files_of(self._writer.database, source) if f.path != half.path
        )
        self._writer.history.forget(source, half.extension)
        self._outcomes.add(half.path, "removed", f"{source.name} keeps {partner.path.name}")
        plan = ImportPlan.leaving_as_it_is(source, self._memory.as_stored(source))
        imported = {
            p: last for p, last in source.imported.items() if p.suffix.lower() != half.extension
        }
        reader = reader_of_extension(half.extension)
        note = f"its {reader.title if reader else 'partner'} was removed"
        return replace(
            plan, files=[partner], imported=imported, must_read=True, action="replaced", note=note
        )

    def _thin(self, chosen: Mapping[StoredSource, list[str]]) -> set[str]:
        """Take some of the documents out of files that have many."""
        self._similarity.load_texts(chosen)
        traces: set[str] = set()
        for source, names in chosen.items():
            local = {local_name(name, source.name) for name in names}
            in_file = self._similarity.documents_of(source)
            traces.update(simhash.of_places(source.id, in_file, local))
            documents = [d for d in in_file if d.name in local]
            for document in documents:
                traces.update(tombstones.of_document(source.id, document))
            traces.update(simhash.of_documents(source.id, documents))
            self._writer.drop([source.documents[name] for name in names])
        self._writer.mark_incomplete([source.id for source in chosen])
        return traces

    def _earlier_speakers(self, sources: Iterable[StoredSource]) -> list[tuple[str, str]]:
        """Each (document, speaker) that a sheet's row waits for, and that an earlier file names."""
        database, heard = self._writer.database, Appearances(self._roster.appearances)
        cells = fields.speaker_cells(database)
        waiting = {c.speaker.casefold() for c in cells if not heard.rows(c.speaker, c.documents)}
        pairs = set()
        for source in (source for source in sources if waiting and source.earlier):
            contents = history.Contents(database, source, listings.files_of(database, source))
            encoding = self._memory.importer_of(source).encoding
            for sha256, content in contents.every():
                path = Path(f"earlier{contents.extension(sha256)}")
                with suppress(SourceError):
                    for tier in read_annotations(content, path, encoding).tiers:
                        names = {*tier.name.split("@"), tier.participant or ""}
                        names.update(annotation.value.strip() for annotation in tier.annotations)
                        pairs |= {(source.name, n) for n in names if n.casefold() in waiting}
        return sorted(pairs)

    def _forget_speakers(self, before: Sequence[tuple[str, str]]) -> set[str]:
        """Erase what sheets say of those who were heard before, and now no longer are."""
        earlier, now = Appearances(before), Appearances(self._roster.appearances)
        gone = {name.casefold() for name, _ in before if name not in self._roster.files}
        rows = defaultdict(list)
        for cell in fields.speaker_cells(self._writer.database):
            rows[cell.speaker, cell.documents].append(cell)
        erased = {
            row
            for row in rows
            if (earlier.rows(*row) or row[1].casefold() in gone) and not now.rows(*row)
        }
        if erased:
            kept = [cell for row, cells in rows.items() if row not in erased for cell in cells]
            fields.set_speaker_cells(self._writer.database, kept)
        return {tombstones.of_speaker_row(*row) for row in erased}
