"""Reading the whole store and index, to find what a query would not notice."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from ordcorpus.errors import StoreError
from ordcorpus.index.building import stored_catalogue
from ordcorpus.index.files import FileRecord, MappedFile
from ordcorpus.index.lexicon import lexicon_contents
from ordcorpus.index.manifest import FILE_NAME, Manifest, read_manifest, sweep
from ordcorpus.index.publishing import (
    UnwritableIndexError,
    current_index,
    finish_removal,
    undisturbed,
)
from ordcorpus.index.segment import Segment
from ordcorpus.index.segment_building import segment_contents
from ordcorpus.index.vocabulary import GrowingVocabulary
from ordcorpus.store import integrity, listings
from ordcorpus.store.connect import read_revision, transaction
from ordcorpus.store.database import Database
from ordcorpus.store.location import Location
from ordcorpus.store.partitions import load_partition, partition_versions
from ordcorpus.util.arrays import Ints
from ordcorpus.util.progress import stage


@dataclass
class Faults:
    store: list[str]
    index: list[str]
    is_read_only: bool = False


def verify(location: Location) -> Faults:
    """A faulty index is rebuilt, unless the store is faulty: it may then hold what that lost."""
    faults, folder = Faults([], []), location.index_folder
    with ExitStack() as stack:
        try:
            stack.enter_context(undisturbed(location))
        except UnwritableIndexError:
            faults.is_read_only = True
        manifest = read_manifest(folder)
        if manifest and not all(record.is_intact(folder) for record in manifest.files()):
            faults.index.append("a file was missing or damaged")
            manifest = None
        try:
            with transaction(location) as database:
                # One that is out of date is no fault, and any query renews it.
                is_current = manifest and manifest.revision == read_revision(database)
                _compare(database, _Shown(folder, manifest if is_current else None), faults)
        except StoreError as error:
            faults.store.append(error.message)
        if faults.is_read_only:
            return faults
        if faults.index and not faults.store:
            (folder / FILE_NAME).unlink()
        elif manifest:
            sweep(folder, manifest)
    if not faults.store:
        current_index(location)
        finish_removal(location)
    return faults


def _compare(database: Database, shown: "_Shown", faults: Faults) -> None:
    versions = partition_versions(database)
    advance = stage("Verifying", len(versions) + 1)
    faults.store.extend([*integrity.key_faults(database), *integrity.file_faults(database)])
    documents = listings.documents(database).sort_by("id")
    faults.index.extend(shown.catalogue_faults(database))
    for part_id, version in versions.items():
        advance(1)
        partition = load_partition(database, part_id, version)
        faults.store.extend(integrity.size_faults(documents, partition))
        if not faults.store and (record := shown.segments.get(version)):
            contents = segment_contents(partition, shown.ids)
            if not shown.file(record).holds(contents):
                faults.index.append(f"part {part_id} differed from the store")
    faults.index.extend(shown.lexicon_faults())


class _Shown:
    """What an intact index shows, if there is one."""

    def __init__(self, folder: Path, manifest: Manifest | None) -> None:
        self._folder, self._manifest = folder, manifest
        self.segments = manifest.segments if manifest else {}
        self._vocabularies: dict[str, GrowingVocabulary] = {}

    def file(self, record: FileRecord) -> MappedFile:
        return MappedFile(self._folder / record.name)

    def ids(self, attribute: str, values: pa.ChunkedArray) -> Ints:
        if attribute not in self._vocabularies:
            record = self._manifest.vocabularies.get(attribute) if self._manifest else None
            self._vocabularies[attribute] = GrowingVocabulary(self._folder, record)
        return self._vocabularies[attribute].ids(values)

    def catalogue_faults(self, database: Database) -> Iterator[str]:
        if self._manifest and not self.file(self._manifest.catalogue).holds(
            stored_catalogue(database)
        ):
            yield "the documents or speakers differed from the store's"

    def lexicon_faults(self) -> Iterator[str]:
        for versions, record in self._manifest.lexicons.items() if self._manifest else ():
            segments = [Segment(self.file(self.segments[version])) for version in versions.split()]
            if not self.file(record).holds(lexicon_contents(segments)):
                yield "a lexicon differed from its parts"
