"""Which recordings the service may open. A link inside a file reaches nothing else."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ordcorpus.corpus import Corpus
from ordcorpus.errors import SourceError
from ordcorpus.export.stored import archive_of, is_eaf
from ordcorpus.formats.recordings import Recording, find_recording, recording_name
from ordcorpus.model.document import Media
from ordcorpus.service.settings import Served


def recording_of(corpus: Corpus, served: Served, document: str) -> Recording | None:
    """A document's recording: in the media folder or, without one, beside its transcript."""
    with archive_of(corpus._subject()) as archive:
        if document not in archive.transcripts:
            return None
        transcript = archive.transcript(document)
        paths = [archive.source_of[name].files[0].path for name in archive.transcripts]
    source = transcript.files[0].path
    links = transcript.read([file for file in transcript.files if is_eaf(file)]).media
    if served.media is None:
        return _found(source.name, links, [source.parent], source.parent)
    folders = [served.media / source.parent.name]
    if source.resolve().is_relative_to(served.media):
        folders.insert(0, source.parent)
    # With two transcripts of one name, a recording of that name may be the other's.
    if sum(path.stem.casefold() == source.stem.casefold() for path in paths) == 1:
        folders.append(served.media)
    return _found(source.name, links, folders, served.media)


def recording_for_upload(served: Served, name: str, links: Sequence[Media]) -> Recording | None:
    """The recording in the media folder that an uploaded file's links or name lead to."""
    return _found(name, links, [served.media], served.media) if served.media else None


def _found(name: str, links: Sequence[Media], folders: list[Path], root: Path) -> Recording | None:
    root = root.resolve()
    for folder in folders:
        confined = [_confined(link, folder, root) for link in links]
        try:
            recording = find_recording(folder / name, confined)
        except SourceError:
            continue
        if recording.path.resolve().is_relative_to(root):
            return recording
    return None


def _confined(link: Media, folder: Path, root: Path) -> Media:
    """The link with its file's name alone, and its relative path only if that stays inside."""
    name, relative = recording_name(link), (link.relative_url or "").replace("\\", "/")
    is_plain = relative.isprintable() and not {":", "%"} & set(relative)
    stays = is_plain and Path(os.path.normpath(folder / relative)).is_relative_to(root)
    return replace(link, url=name if ":" not in name else "", relative_url=relative * stays or None)
