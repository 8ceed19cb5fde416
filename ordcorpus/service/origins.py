"""Where each transcript came from, remembered so that sound and checks need not open the store.

An import locks DuckDB's file for as long as it runs. So one worker reads these facts once for
each revision, and leaves them on a shelf for the others.
"""

import pickle
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ordcorpus.api.corpus import Corpus
from ordcorpus.checks.stored import Described, places_of
from ordcorpus.errors import UsageError
from ordcorpus.export.speech.stored import Archive
from ordcorpus.ingest.config import Importer
from ordcorpus.model.document import Media
from ordcorpus.results.atomic_files import replacing
from ordcorpus.service.settings import ServedCorpus
from ordcorpus.store.connect import transaction
from ordcorpus.store.listings import media_links


class Origin(NamedTuple):
    paths: list[Path]
    """Where its files count as lying. Of a pair, the ELAN file comes first."""
    importer: Importer
    links: list[Media]


class Origins(NamedTuple):
    revision: str
    transcripts: dict[str, Origin]
    """By the documents' names."""
    described: Described
    tables: dict[str, tuple[Path, list[Media]]]
    """For each document of speech that a table gave, whence its recording is sought."""

    def recording_place(self, document: str) -> tuple[Path, list[Media]] | None:
        origin = self.transcripts.get(document)
        return (origin.paths[0], origin.links) if origin else self.tables.get(document)

    def recording_places(self) -> dict[Path, list[Media]]:
        return dict(filter(None, map(self.recording_place, (*self.transcripts, *self.tables))))


def origins(corpus: Corpus, served: ServedCorpus) -> Origins:
    return corpus._subject().kept("origins", lambda: _shelved(corpus, served) or _read(served))


def renew_shelf(corpus: Corpus, served: ServedCorpus) -> bool:
    """Whether the shelf is rid of all earlier revisions, which may name what was removed."""
    if served.shelf and not _shelved(corpus, served):
        try:
            served.shelf.unlink(missing_ok=True)
        except PermissionError:
            return False
        if corpus._subject().index.has_recordings:
            _read(served)
    return True


def _shelved(corpus: Corpus, served: ServedCorpus) -> Origins | None:
    with suppress(OSError):
        if served.shelf:
            shelved: Origins = pickle.loads(served.shelf.read_bytes())
            if shelved.revision == corpus._subject().index.manifest.revision:
                return shelved
    return None


def _read(served: ServedCorpus) -> Origins:
    with transaction(served.location) as database:
        archive, links, transcripts = Archive(database), media_links(database), {}
        for name in sorted(archive.transcripts):
            source = archive.source_of[name]
            transcripts[name] = Origin(
                places_of(name, (file.path for file in source.files)),
                archive.importer_of(name),
                links[source.documents[name].id],
            )
        tables = {n: place for n, place in archive.recording_places.items() if n not in transcripts}
        current = Origins(archive.revision, transcripts, Described.of(database), tables)
        # While the store is open no removal can commit, so none is undone on the shelf.
        if served.shelf:
            # On Windows, a file that another worker is reading cannot be replaced.
            with suppress(OSError, UsageError), replacing(served.shelf) as file:
                pickle.dump(current, file)
    return current
