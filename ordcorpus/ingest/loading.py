"""Naming the documents that were read, and handing them to the store."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import counted, listing
from ordcorpus.ingest.cluster import Cluster
from ordcorpus.ingest.duplicates import Duplicates
from ordcorpus.ingest.planning import Source, free_name
from ordcorpus.ingest.reading import Delivery, Report, Sizes, language_of
from ordcorpus.ingest.scheduling import read_sources
from ordcorpus.ingest.workers import Workers
from ordcorpus.language.lemmas import Lemmatiser, has_lemmatiser
from ordcorpus.model.arrays import strings
from ordcorpus.model.batch import Batch, with_columns
from ordcorpus.model.progress import Advance
from ordcorpus.model.sources import StoredSource
from ordcorpus.store.writer import Writer


@dataclass
class Roster:
    """The corpus's documents with their files, and who speaks in them, as an import goes on."""

    files: dict[str, Sequence[Path]] = field(default_factory=dict)
    speakers: dict[str, list[str]] = field(default_factory=dict)

    def drop(self, source: StoredSource) -> None:
        for name in source.documents:
            self.files.pop(name, None)
            self.speakers.pop(name, None)


@dataclass
class Drops:
    """How many duplicates were dropped. A dropped document's sentences are not counted again."""

    documents: int = 0
    sentences: int = 0

    def __str__(self) -> str:
        return f"{counted(self.documents, 'document')} and {counted(self.sentences, 'sentence')}"


@dataclass
class _Tally:
    """What one source has given."""

    words: int = 0
    documents: int = 0
    dropped: Drops = field(default_factory=Drops)
    spared_speech: bool = False

    def notes(self) -> list[str]:
        notes = [counted(self.words, "word")]
        if self.documents != 1:
            notes[0] += f" in {counted(self.documents, 'document')}"
        if self.dropped != Drops():
            notes.append(f"duplicates dropped: {self.dropped}")
        if self.spared_speech:
            notes.append("speech keeps its repetitions")
        return notes


class Loader:
    """Reads sources. Without a writer it only previews them."""

    def __init__(
        self,
        writer: Writer | None,
        roster: Roster,
        sizes: Sizes,
        duplicates: Duplicates | None = None,
    ) -> None:
        self._writer, self._roster, self._sizes = writer, roster, sizes
        self._duplicates = duplicates
        self.dropped = Drops()
        self.thinned: set[int] = set()
        """The ids of the sources that lost duplicates."""
        self.refused: dict[Path, str] = {}
        self.tiers: list[pa.Table] = []

    def load(self, sources: list[Source], workers: Workers | Cluster, advance: Advance) -> None:
        """Read and store the sources, and add to each one's notes how it went."""
        taken = {*self._roster.files, *(source.name for source in sources)}
        lemmatiser = Lemmatiser(workers.map)
        for delivery in read_sources(sources, self._sizes, workers, advance):
            self._store(delivery, sources, taken, lemmatiser)

    def _store(
        self, delivery: Delivery, sources: list[Source], taken: set[str], lemmatiser: Lemmatiser
    ) -> None:
        names: dict[int, Iterator[str]] = {}
        ids: dict[int, int] = {}
        for number, report in delivery.reports.items():
            self.refused |= report.refused
            if report.files:
                ids[number], names[number] = self._accept(sources[number], report, taken)
        tallies = {number: _Tally() for number in ids}
        for batch in delivery.batches:
            owners = batch.documents["source_id"].to_pylist()
            named = strings([next(names[owner]) for owner in owners])
            batch = replace(batch, documents=with_columns(batch.documents, name=named))
            if self._duplicates:
                batch = self._thin(batch, self._duplicates, tallies)
                owners = batch.documents["source_id"].to_pylist()
            for owner, size in zip(owners, batch.words_per_document().tolist(), strict=True):
                tallies[owner].words += size
                tallies[owner].documents += 1
            self._enrol(batch)
            if self._writer and owners:
                source_ids = pa.array([ids[owner] for owner in owners], pa.int32())
                documents = with_columns(batch.documents, source_id=source_ids)
                entries = lemmatiser.complete(batch.entries, language_of(batch))
                self._writer.add_documents(
                    replace(batch, documents=documents, entries=_without_blanks(entries))
                )
        for number, tally in tallies.items():
            source = sources[number]
            notes = dict.fromkeys(delivery.reports[number].notes)
            source.notes = [*tally.notes(), *notes, *source.notes]
            if tally.dropped != Drops():
                self.thinned.add(ids[number])
                self.dropped.documents += tally.dropped.documents
                self.dropped.sentences += tally.dropped.sentences
                if not tally.documents:
                    source.status = "skipped"
                    source.notes = [f"the corpus has all of it; dropped {tally.dropped}"]

    def _thin(self, batch: Batch, duplicates: Duplicates, tallies: dict[int, _Tally]) -> Batch:
        thinned, dropped = duplicates.thinned(batch)
        columns = (batch.documents[name].to_pylist() for name in ("source_id", "name"))
        for owner, name, gone, sentences, is_speech in zip(*columns, *dropped, strict=True):
            tally = tallies[owner]
            tally.dropped.documents += int(gone)
            tally.dropped.sentences += int(sentences)
            tally.spared_speech |= bool(is_speech)
            if gone:
                del self._roster.files[name]
        return thinned

    def _accept(self, source: Source, report: Report, taken: set[str]) -> tuple[int, Iterator[str]]:
        """Let a source take its old version's place: its id, and its documents' names."""
        for stored in source.replaces:
            self._roster.drop(stored)
            taken.difference_update(stored.documents)
        taken.discard(source.name)
        names = _document_names(source, report, taken)
        taken.add(source.name)
        paths = [file.path for file in report.files]
        self._roster.files |= dict.fromkeys(names, paths)
        if len(paths) > 1:
            source.notes.append(f"one document from {listing(path.name for path in paths)}")
        language = source.importer.language
        if language and not has_lemmatiser(language):
            source.notes.append(f'no lemmas are known for the language "{language}"')
        if self._writer is None:
            return 0, iter(names)
        for stored in source.replaces:
            self._writer.retire(stored)
        importer = source.importer
        source_id = self._writer.add_source(
            source.name, importer.id, importer.definition, report.files
        )
        return source_id, iter(names)

    def _enrol(self, batch: Batch) -> None:
        names = batch.documents["name"].to_pylist()
        for row in batch.detail("speakers").to_pylist():
            self._roster.speakers.setdefault(names[row["document_id"]], []).append(row["speaker"])
        tiers = batch.detail("tiers")
        if len(tiers):
            shown = tiers.select(["file", "name", "role", "speaker", "reason"])
            self.tiers.append(shown.rename_columns({"name": "tier"}))


def _document_names(source: Source, report: Report, taken: set[str]) -> list[str]:
    """Documents have their own ids, or else their source's name; namesakes are numbered."""
    wanted = [name or source.name for name in report.names]
    totals, seen = Counter(wanted), dict.fromkeys(wanted, 0)
    names, renamed = [], []
    for name in wanted:
        seen[name] += 1
        if totals[name] > 1:
            name = f"{name}#{seen[name]}"
        names.append(free_name(iter([name, f"{source.name}/{name}"]), taken))
        if names[-1] != name:
            renamed.append(names[-1])
    if renamed:
        source.notes.append(f"ids that the corpus has already became {listing(renamed, most=3)}")
    return names


def _without_blanks(entries: pa.Table) -> pa.Table:
    """In the store, an attribute that a token lacks is null."""
    blanked = {
        name: pc.if_else(pc.equal(entries[name], ""), None, entries[name])
        for name in entries.column_names
        if name != "space"
    }
    return with_columns(entries, **blanked)
