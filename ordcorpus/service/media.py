"""Which recordings the service may open. A link inside a file reaches nothing else."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path

from ordcorpus.api.corpus import Corpus
from ordcorpus.errors import SourceError
from ordcorpus.export.speech.stored import MediaFolders
from ordcorpus.formats.speech.recordings import Recording, confined, find_recording
from ordcorpus.model.document import Media
from ordcorpus.model.sources import home_of
from ordcorpus.service.origins import origins
from ordcorpus.service.settings import Served

Reach = Callable[[Path], AbstractContextManager[None]]
"""Confines the links of the transcript at a path."""


def reach_in(corpus: Corpus, served: Served) -> Reach:
    def make() -> Reach:
        paths = (origin.paths[0] for origin in origins(corpus, served).transcripts.values())
        return partial(_within_reach, served.media, MediaFolders(served.media, paths))

    return corpus._subject().kept("reach", make)


def _within_reach(
    media: Path | None, folders: MediaFolders, transcript: Path
) -> AbstractContextManager[None]:
    """Let links reach the media folder or, if there is none, the files beside the transcript."""
    if media:
        return confined(lambda path: path.is_relative_to(media), folders.of(transcript))
    beside = home.resolve() if (home := home_of(transcript)) else None
    return confined(lambda path: path.parent == beside)


def recording_of(corpus: Corpus, served: Served, document: str) -> Recording | None:
    if not corpus._subject().index.tier_names:
        return None
    origin = origins(corpus, served).transcripts.get(document)
    return recording_at(corpus, served, origin.paths[0], origin.links) if origin else None


def recording_at(
    corpus: Corpus, served: Served, transcript: Path, links: Sequence[Media]
) -> Recording | None:
    with suppress(SourceError), reach_in(corpus, served)(transcript):
        return find_recording(transcript, links)
    return None
