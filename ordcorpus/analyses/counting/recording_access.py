"""The one way by which an analysis reaches sound, so that the service can confine or refuse it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from ordcorpus.errors import UsageError
from ordcorpus.formats.speech.recordings import (
    UNRESTRICTED,
    FoundRecordings,
    MediaFolders,
    find_recordings,
)
from ordcorpus.search.subcorpus import Subcorpus

RecordingFinder = Callable[[str], FoundRecordings]
"""From a document's name."""

_confined: ContextVar[Callable[[], RecordingFinder] | None] = ContextVar("confined", default=None)


@contextmanager
def recordings_confined(make_finder: Callable[[], RecordingFinder]) -> Iterator[None]:
    """Within, analyses use this finder, however they are run. Making it may raise a refusal."""
    token = _confined.set(make_finder)
    try:
        yield
    finally:
        _confined.reset(token)


def recording_finder(subcorpus: Subcorpus, media: Path | None) -> RecordingFinder:
    """`media` is a further folder to look in."""
    if make_finder := _confined.get():
        return make_finder()
    from ordcorpus.store import listings
    from ordcorpus.store.connect import read_revision, transaction

    if media and not media.is_dir():
        raise UsageError(f"there is no folder {media} to look for recordings in")
    with transaction(subcorpus.location) as database:
        if read_revision(database) != subcorpus.index.manifest.revision:
            raise UsageError("the corpus has changed since the search; search again")
        places = listings.recording_places(database, listings.stored_sources(database))
    folders = MediaFolders(media, (path for path, _ in places.values()))

    def find(document: str) -> FoundRecordings:
        if document not in places:
            return FoundRecordings([], [])
        path, linked = places[document]
        return find_recordings(path, linked, folders.of(path), access=UNRESTRICTED)

    return find
