"""Finding an annotation file's recording on this computer, and its length."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from ordcorpus.model.document import Media

_SOUNDS = (".wav", ".WAV", ".flac", ".aiff")
_FILE_SCHEME = re.compile(r"^file:(//(localhost)?(?=/|\.|[a-z]:))?(/(?=[a-z]:))?", re.IGNORECASE)
_ELSEWHERE = re.compile(r"//|[a-z][\w+.-]+://", re.IGNORECASE)


def _local(url: str | None) -> str:
    return _FILE_SCHEME.sub("", (url or "").strip().replace("\\", "/"))


def recording_name(link: Media) -> str:
    return _local(link.url or link.relative_url).rpartition("/")[2]


def is_remote(link: Media) -> bool:
    """Whether the link leads to another computer, which is never asked."""
    return bool(_ELSEWHERE.match(_local(link.url)))


def linked_recording(link: Media, folder: Path) -> Path | None:
    """Look as ELAN does: by the relative link, the absolute one, and the name beside the file."""
    for place in (_local(link.relative_url), _local(link.url), recording_name(link)):
        for spelling in (place, unquote(place)):
            # Unlike Path.is_file, this one is silent on names that the system cannot have.
            if not _ELSEWHERE.match(spelling) and os.path.isfile(folder / spelling):  # noqa: PTH113
                return folder / spelling
    return None


def recording_beside(path: Path) -> Path | None:
    """A TextGrid links to nothing, and goes with the sound of its own name."""
    return next(filter(Path.is_file, map(path.with_suffix, _SOUNDS)), None)


def length_of(recording: Path) -> float | None:
    """The seconds of a sound file; None for a video, or anything else that cannot be measured."""
    import soundfile

    try:
        return soundfile.info(recording).duration or None
    except soundfile.SoundFileError:
        return None
