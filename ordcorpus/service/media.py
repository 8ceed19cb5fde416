"""Which recordings the service may open. A link inside a file reaches nothing else."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from ordcorpus.corpus import Corpus
from ordcorpus.errors import SourceError
from ordcorpus.export.stored import MediaFolders
from ordcorpus.formats.recordings import Recording, confined, find_recording
from ordcorpus.model.document import Media
from ordcorpus.model.sources import home_of
from ordcorpus.model.values import composed
from ordcorpus.service.origins import Origins, origins
from ordcorpus.service.settings import Served


def within_reach(
    served: Served, home: Path | None, *, is_upload: bool
) -> AbstractContextManager[None]:
    """Let links reach the media folder or, if there is none, the files right in `home`."""
    media, beside = served.media, home and home.resolve()
    folders = [own for own in (home, media if is_upload else None) if own]
    if media:
        return confined(lambda path: path.is_relative_to(media), folders)
    return confined(lambda path: path.parent == beside, folders)


def within_reach_of_all(
    served: Served, homes: Iterable[Path | None]
) -> AbstractContextManager[None]:
    if served.media:
        return within_reach(served, None, is_upload=False)
    folders = {home.resolve() for home in set(homes) if home}
    return confined(lambda path: path.parent in folders)


def recording_of(corpus: Corpus, served: Served, document: str) -> Recording | None:
    known = origins(corpus, served)
    if document not in known:
        return None
    [path, *_], _, links = known[document]
    folders = MediaFolders(served.media, (own.paths[0] for own in known.values())).of(path)
    with suppress(SourceError), within_reach(served, home_of(path), is_upload=False):
        return find_recording(path, links, folders)
    return None


def recording_for_upload(
    known: Origins, served: Served, upload: Path, links: Sequence[Media]
) -> Recording | None:
    with (
        suppress(SourceError),
        within_reach(served, home_for_upload(known, upload), is_upload=True),
    ):
        return find_recording(upload, links)
    return None


def namesakes(known: Origins, upload: Path) -> list[str]:
    """The documents whose files are called like an upload."""
    return [name for name, own in known.items() if composed(own.paths[0].stem) == upload.stem]


def home_for_upload(known: Origins, upload: Path) -> Path | None:
    found = namesakes(known, upload)
    return home_of(known[found[0]].paths[0]) if len(found) == 1 else None
