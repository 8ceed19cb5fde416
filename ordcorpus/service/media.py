"""Which recordings the service may open. A link inside a file reaches nothing else."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from urllib.parse import quote, unquote

from ordcorpus.corpus import Corpus
from ordcorpus.errors import SourceError
from ordcorpus.export.stored import Archive, Recordings, archive_of
from ordcorpus.formats.recordings import Recording, confined, find_recording
from ordcorpus.model.document import Media
from ordcorpus.model.values import composed
from ordcorpus.service.settings import Served

_CORRECTED = "ordcorpus-corrected"
_NEW = "ordcorpus-uploaded"


def place_for_upload(scratch: Path, home: Path | None) -> Path:
    """The folder to import an upload from. Its path, which the corpus stores, spells out `home`.

    So a corrected file keeps the recording beside the one that it replaces, and the speaker
    that its folder names.
    """
    if home is None:
        return scratch / _NEW
    return scratch.joinpath(_CORRECTED, quote(home.anchor, safe=""), *home.parts[1:])


def home_of(source: Path) -> Path | None:
    """The folder that a transcript was first imported from, unless it was first uploaded."""
    parts = source.parent.parts
    if _CORRECTED in parts:
        anchor, *rest = parts[parts.index(_CORRECTED) + 1 :]
        return Path(unquote(anchor), *rest)
    return None if _NEW in parts else source.parent


def within_reach(
    served: Served, home: Path | None, *, is_upload: bool
) -> AbstractContextManager[None]:
    """Let links reach the media folder or, if there is none, the files right in `home`."""
    media, beside = served.media, home and home.resolve()
    folders = [own for own in (home, media if is_upload else None) if own]
    if media:
        return confined(lambda path: path.is_relative_to(media), folders)
    return confined(lambda path: path.parent == beside, folders)


def recording_of(corpus: Corpus, served: Served, document: str) -> Recording | None:
    with archive_of(corpus._subject()) as archive:
        if document in archive.transcripts:
            home = home_of(archive.source_of[document].files[0].path)
            with suppress(SourceError), within_reach(served, home, is_upload=False):
                return Recordings(archive, served.media).of(document)
    return None


def recording_for_upload(
    corpus: Corpus, served: Served, upload: Path, links: Sequence[Media]
) -> Recording | None:
    with archive_of(corpus._subject()) as archive:
        home = home_for_upload(archive, upload)
    with suppress(SourceError), within_reach(served, home, is_upload=True):
        return find_recording(upload, links)
    return None


def namesakes(archive: Archive, upload: Path) -> list[str]:
    """The documents whose files are called like an upload."""
    sources = ((name, archive.source_of[name]) for name in sorted(archive.transcripts))
    return [name for name, own in sources if composed(own.files[0].path.stem) == upload.stem]


def home_for_upload(archive: Archive, upload: Path) -> Path | None:
    found = namesakes(archive, upload)
    return home_of(archive.source_of[found[0]].files[0].path) if len(found) == 1 else None
