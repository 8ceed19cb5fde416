"""Which recordings the service may open. A link inside a file reaches nothing else."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ordcorpus.analyses.counting.recording_access import RecordingFinder
from ordcorpus.api.corpus import Corpus
from ordcorpus.errors import SourceError
from ordcorpus.formats.speech.recordings import (
    FoundRecordings,
    MediaAccess,
    MediaFolders,
    Recording,
    find_recording,
    find_recordings,
)
from ordcorpus.ingest.added_recordings import AddedRecordings
from ordcorpus.model.document import Media
from ordcorpus.model.sources import home_of
from ordcorpus.service.api.errors import Refusal
from ordcorpus.service.origins import origins
from ordcorpus.service.settings import ServedCorpus


def access_for(corpus: Corpus, served: ServedCorpus, transcript: Path) -> MediaAccess:
    """Let links reach the media folder or, if there is none, the files beside the transcript.

    What was added in the browser is within every transcript's reach, and is tried last.
    """
    added, media = served.location.files_folder.resolve(), served.media
    beside = home.resolve() if (home := home_of(transcript)) else None

    def allows(path: Path) -> bool:
        is_own = path.is_relative_to(media) if media else path.parent == beside
        return is_own or path.is_relative_to(added)

    stand_ins = _media_folders(corpus, served).of(transcript) if media else []
    return MediaAccess(allows, [*stand_ins, *_added_folders(corpus, served, added, transcript)])


def _added_folders(
    corpus: Corpus, served: ServedCorpus, added: Path, transcript: Path
) -> list[Path]:
    def make() -> AddedRecordings:
        return AddedRecordings(added, origins(corpus, served).recording_places())

    if not added.is_dir():
        return []
    # Adding only recordings makes no new revision, but it does touch the folder.
    key = "added recordings", added.stat().st_mtime_ns
    return corpus._subject().kept(key, make).folders_for(transcript)


def _media_folders(corpus: Corpus, served: ServedCorpus) -> MediaFolders:
    def make() -> MediaFolders:
        return MediaFolders(served.media, origins(corpus, served).recording_places())

    return corpus._subject().kept("media folders", make)


def recording_of(corpus: Corpus, served: ServedCorpus, document: str) -> Recording | None:
    if not corpus._subject().index.has_recordings:
        return None
    place = origins(corpus, served).recording_place(document)
    return recording_at(corpus, served, *place) if place else None


def finder_for(corpus: Corpus, served: ServedCorpus, may_listen: bool) -> RecordingFinder:
    """What the analyses of one request may hear."""
    if not may_listen:
        raise Refusal(403, 'Measuring sound needs the role "listen".')

    def find(document: str) -> FoundRecordings:
        if not (place := origins(corpus, served).recording_place(document)):
            return FoundRecordings([], [])
        return find_recordings(*place, access=access_for(corpus, served, place[0]))

    return find


def recording_at(
    corpus: Corpus, served: ServedCorpus, transcript: Path, links: Sequence[Media]
) -> Recording | None:
    with suppress(SourceError):
        return find_recording(transcript, links, access=access_for(corpus, served, transcript))
    return None
