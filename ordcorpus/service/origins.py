"""Where each transcript came from, remembered so that sound and checks need not open the store.

An import locks DuckDB's file for as long as it runs. So one worker reads these facts once for
each revision, and leaves them on a shelf for the others.
"""

import pickle
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ordcorpus.corpus import Corpus
from ordcorpus.errors import UsageError
from ordcorpus.export.stored import Archive
from ordcorpus.ingest.importer import Importer
from ordcorpus.model.document import Media
from ordcorpus.model.sources import SourceFile
from ordcorpus.results.replacing import replacing
from ordcorpus.service.settings import Served
from ordcorpus.store.connect import read_revision, transaction
from ordcorpus.store.listings import media_links


class Origin(NamedTuple):
    paths: list[Path]
    """Its files as they were imported. Of a pair, the ELAN file comes first."""
    importer: Importer
    links: list[Media]


Origins = dict[str, Origin]
"""Those of the documents that came from ELAN and Praat files, by name."""


def origins(corpus: Corpus, served: Served) -> Origins:
    whole = corpus._subject()

    def shelved() -> Origins:
        with suppress(OSError):
            if served.shelf:
                revision, found = pickle.loads(served.shelf.read_bytes())
                if revision == whole.index.manifest.revision:
                    return found
        return stored_origins(served)

    return whole.kept("origins", lambda: shelved() if whole.index.tier_names else {})


def remember(corpus: Corpus, served: Served) -> None:
    origins(corpus, served)


def stored_origins(served: Served) -> Origins:
    """As they are once any import has ended."""
    with transaction(served.location) as database:
        revision, archive = read_revision(database), Archive(database)
        links = media_links(database)
    found = {}
    for name in sorted(archive.transcripts):
        source = archive.source_of[name]
        paths = sorted((own.path for own in source.files), key=lambda own: own.suffix.lower())
        found[name] = Origin(paths, archive.importer_of(name), links[source.documents[name].id])
    if served.shelf:
        # On Windows, a file that another worker is reading cannot be replaced.
        with suppress(OSError, UsageError), replacing(served.shelf) as file:
            pickle.dump((revision, found), file)
    return found


def stored_files(served: Served, document: str) -> list[SourceFile]:
    with transaction(served.location) as database:
        archive = Archive(database)
        return archive.transcript(document).files if document in archive.transcripts else []
