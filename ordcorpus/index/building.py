"""Bringing the index up to date with the store."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pyarrow as pa

from ordcorpus.index.catalogue import catalogue_contents
from ordcorpus.index.files import FileRecord, MappedFile, write_file
from ordcorpus.index.index import ALWAYS
from ordcorpus.index.lexicon import lexicon_contents, lexicon_runs
from ordcorpus.index.manifest import Manifest
from ordcorpus.index.segment import Segment
from ordcorpus.index.segment_building import segment_contents
from ordcorpus.index.vocabulary import GrowingVocabulary
from ordcorpus.store import fields, history, listings, taggings
from ordcorpus.store.connect import read_revision
from ordcorpus.store.database import Database
from ordcorpus.store.partitions import Partition, load_partition, partition_versions
from ordcorpus.store.scrubbing import last_erasure
from ordcorpus.util.arrays import Ints
from ordcorpus.util.progress import stage


class IndexBuilder:
    """Writes the files of the next manifest, reusing those of the last that are intact."""

    def __init__(self, folder: Path, last: Manifest | None) -> None:
        self._folder = folder
        self._start_from(last)
        self._threads = ThreadPoolExecutor(2)
        self._building: Future[None] | None = None

    def _start_from(self, last: Manifest | None) -> None:
        folder = self._folder
        vocabularies = _intact(folder, last.vocabularies if last else {})
        if last and len(vocabularies) < len(last.vocabularies):
            # Segments hold ids, which mean nothing without their vocabularies.
            last, vocabularies = None, {}
        self._last = last
        self._segments = _intact(folder, last.segments if last else {})
        self._lexicons = _intact(folder, last.lexicons if last else {})
        self._vocabularies = {
            name: GrowingVocabulary(folder, vocabularies.get(name))
            for name in {*ALWAYS, *vocabularies}
        }

    def add(self, partition: Partition) -> None:
        """Start on a partition's segment, while the caller goes on storing or loading others."""
        self._wait()
        self._building = self._threads.submit(self._build, partition)

    def finish(self, database: Database) -> Manifest:
        """Build whatever is still missing. The manifest has no stamp yet."""
        stage("Indexing")
        self._wait()
        erasure = last_erasure(database)
        if self._last and self._last.erasure != erasure:
            self._start_from(None)
        versions = partition_versions(database)
        missing = {
            id_: version for id_, version in versions.items() if version not in self._segments
        }
        advance = stage("Indexing", len(missing) + 1 if missing else None)
        for part_id, version in missing.items():
            self.add(load_partition(database, part_id, version))
            advance(1)
        self._wait()
        saving = {
            name: self._threads.submit(vocabulary.save)
            for name, vocabulary in self._vocabularies.items()
        }
        segments = {version: self._segments[version] for version in versions.values()}
        lexicons = self._threads.submit(self._lexicons_of, segments)
        revision, last = read_revision(database), self._last
        catalogue = (
            last.catalogue.verified(self._folder) if last and last.revision == revision else None
        )
        if catalogue is None:
            catalogue = write_file(self._folder, stored_catalogue(database))
        return Manifest(
            revision,
            None,
            catalogue,
            {name: saved.result() for name, saved in saving.items()},
            segments,
            lexicons.result(),
            erasure,
        )

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _wait(self) -> None:
        if self._building:
            self._building.result()

    def _build(self, partition: Partition) -> None:
        contents = segment_contents(partition, self._ids)
        self._segments[partition.version] = write_file(self._folder, contents)

    def _lexicons_of(self, records: dict[str, FileRecord]) -> dict[str, FileRecord]:
        segments = {v: Segment(MappedFile(self._folder / r.name)) for v, r in records.items()}
        lexicons = {}
        for run in lexicon_runs(segments):
            lexicons[" ".join(run)] = self._lexicons.get(" ".join(run)) or write_file(
                self._folder, lexicon_contents([segments.pop(version) for version in run])
            )
        return lexicons

    def _ids(self, attribute: str, values: pa.ChunkedArray) -> Ints:
        if attribute not in self._vocabularies:
            self._vocabularies[attribute] = GrowingVocabulary(self._folder, None)
        return self._vocabularies[attribute].ids(values)


def stored_catalogue(database: Database) -> dict[str, Any]:
    documents = listings.documents(database)
    versions = taggings.built_in_versions(documents)
    return catalogue_contents(
        documents.drop_columns("tagging").append_column("tagger_version", versions),
        fields.document_fields(database),
        listings.speakers(database),
        fields.file_speaker_fields(database),
        fields.speaker_fields(database),
        history.identities(database),
    )


def _intact(folder: Path, records: dict[str, FileRecord]) -> dict[str, FileRecord]:
    return {key: now for key, record in records.items() if (now := record.verified(folder))}
