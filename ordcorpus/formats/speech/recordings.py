"""Finding an annotation file's recording on this computer."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ordcorpus.errors import SourceError, listing
from ordcorpus.formats.speech.links import is_elsewhere, spellings
from ordcorpus.messages import advise
from ordcorpus.model.document import Media

_AUDIO = (".wav", ".flac", ".aiff", ".aif", ".ogg", ".mp3", ".m4a", ".opus", ".wma", ".aac")
_VIDEO = (".mp4", ".mov", ".mpg", ".mpeg", ".m4v", ".avi", ".wmv", ".mkv", ".webm", ".mts")
RECORDING_EXTENSIONS = (*_AUDIO, *_VIDEO)


class Recording(NamedTuple):
    path: Path
    time_origin: float
    """The seconds of it that come before the annotations' time 0."""


class MediaAccess(NamedTuple):
    """Which files a transcript's links may lead to. Other people's links must be confined."""

    allows: Callable[[Path], bool]
    """Is asked about a file's real path. A file that it refuses counts as absent."""
    stand_ins: Sequence[Path] = ()
    """Folders in which links are followed too, as if the transcript lay there."""

    def is_file(self, path: Path) -> bool:
        # Unlike Path.is_file, this one is silent on names that the system cannot have.
        return os.path.isfile(path) and self.allows(path.resolve())  # noqa: PTH113

    def starting_points(self, folder: Path) -> list[Path]:
        """An uploaded file has no folder, and the working directory must not pass for one."""
        return [folder, *self.stand_ins] if folder.parts else list(self.stand_ins)


UNRESTRICTED = MediaAccess(lambda _: True)
"""For users' own files on their own computer, and never for the service."""
NO_ACCESS = MediaAccess(lambda _: False)


class MediaFolders:
    """Where in a folder of `media` to look for the recording of each of some transcripts."""

    def __init__(self, media: Path | None, transcripts: Iterable[Path]) -> None:
        self._media = media
        self._namesakes = Counter(path.stem.casefold() for path in transcripts)

    def of(self, transcript: Path) -> list[Path]:
        if self._media is None:
            return []
        # With two transcripts of one name, a recording of that name may be the other's.
        is_unique = self._namesakes[transcript.stem.casefold()] <= 1
        subfolder = self._media / transcript.parent.name
        return [subfolder, self._media] if is_unique else [subfolder]


class FoundRecordings(NamedTuple):
    found: list[Recording]
    absent: list[str]
    """The names of the linked sound files that are not among them."""


def find_recordings(
    source: Path, links: Sequence[Media], folders: Sequence[Path] = (), *, access: MediaAccess
) -> FoundRecordings:
    """Each linked sound file, as when every speaker has a microphone; else `find_recording`'s."""
    starts, found, absent = access.starting_points(source.parent), dict[Path, Recording](), []
    for link in _audio_first(links):
        places = _candidates(None, [link], starts, folders, _AUDIO)
        sounds = (r for r in places if not _is_video(r.path.name))
        readable = (r for r in sounds if access.is_file(r.path) and _has_sound(r.path))
        if recording := next(readable, None):
            found.setdefault(recording.path.resolve(), recording)
        elif recording_name(link).lower().endswith(_AUDIO):
            absent.append(recording_name(link))
    if not found:
        with suppress(SourceError):
            return FoundRecordings(
                [find_recording(source, links, folders, access=access)], absent[1:]
            )
    return FoundRecordings(list(found.values()), absent)


def find_recording(
    source: Path, links: Sequence[Media], folders: Sequence[Path] = (), *, access: MediaAccess
) -> Recording:
    """The first sound file that the links or the source's name lead to; else the first video."""
    starts, unreadable = access.starting_points(source.parent), {}
    for suffixes in (_AUDIO, _VIDEO):
        for candidate in _candidates(source, links, starts, folders, suffixes):
            path = candidate.path
            if _is_video(path.name) == (suffixes is _VIDEO) and access.is_file(path):
                if _has_sound(path):
                    return candidate
                unreadable[path.name] = True
    if unreadable:
        cause = f"cannot read {listing(unreadable)} as audio; put a WAV of that name beside it"
    else:
        names = [name for name in map(recording_name, links) if name] or [f"{source.stem}.wav"]
        cause = f"found no recording {listing(names)}; " + advise("name its folder with {media}")
    raise SourceError(source, cause)


def is_other_recording(first: Path, second: Path) -> bool:
    """Whether two transcripts each have a recording of their name beside them, and these differ."""
    for suffix in RECORDING_EXTENSIONS:
        with suppress(OSError, ValueError):
            return _opening(first.with_suffix(suffix)) != _opening(second.with_suffix(suffix))
    return False


def _opening(recording: Path) -> tuple[int, bytes]:
    with recording.open("rb") as file:
        return recording.stat().st_size, file.read(1 << 16)


def linked_recording(link: Media, folder: Path, access: MediaAccess) -> Path | None:
    """The very file that a link names, be it audio or not."""
    places = _linked_places(link, access.starting_points(folder))
    return next(filter(access.is_file, places), None)


def recording_name(link: Media) -> str:
    return next(iter(_names(link)), "")


def is_remote(link: Media) -> bool:
    """Whether the link leads to another computer, which is never asked."""
    return any(map(is_elsewhere, spellings(link.url)))


def length_of(recording: Path) -> float | None:
    """The seconds of a file's sound; None if it has none that can be read."""
    from ordcorpus.formats.speech.sound import DAMAGE, open_sound

    with suppress(SourceError, OSError, *DAMAGE), open_sound(recording, exact=False) as sound:
        return sound.seconds
    return None


def time_origin(links: Sequence[Media]) -> float:
    """That of the recording which is heard, and which a TextGrid would be made for."""
    return _audio_first(links)[0].time_origin if links else 0.0


def _has_sound(path: Path) -> bool:
    from ordcorpus.formats.speech.sound_decoding import track_of

    return track_of(path) is not None


def _is_video(name: str) -> bool:
    return name.lower().endswith(_VIDEO)


def _audio_first(links: Sequence[Media]) -> list[Media]:
    def rank(link: Media) -> tuple[bool, bool]:
        return _is_video(recording_name(link)), not (link.mime_type or "").startswith("audio")

    return sorted(links, key=rank)


def _candidates(
    source: Path | None,
    links: Sequence[Media],
    starts: list[Path],
    folders: Sequence[Path],
    suffixes: Sequence[str],
) -> Iterator[Recording]:
    links = _audio_first(links)
    for link in links:
        for path in _linked_places(link, starts):
            yield Recording(path, link.time_origin)
    named = [(name, link.time_origin) for link in links for name in _names(link)]
    stems = [(name.rpartition(".")[0], origin) for name, origin in named]
    # A TextGrid links to nothing, and a recording may have been renamed with its ELAN file.
    if source:
        stems.append((source.stem, time_origin(links)))
    for folder in (*starts, *folders):
        for name, origin in named:
            yield Recording(folder / name, origin)
        for stem, origin in stems:
            for suffix in suffixes:
                yield Recording(folder / (stem + suffix), origin)
                yield Recording(folder / (stem + suffix.upper()), origin)


def _linked_places(link: Media, starts: list[Path]) -> list[Path]:
    """Where ELAN looks, in its order."""
    absolute, relative = (
        [place for place in spellings(url) if not is_elsewhere(place)]
        for url in (link.url, link.relative_url)
    )
    if not starts:
        return list(filter(Path.is_absolute, map(Path, absolute + relative)))
    names = _names(link)
    apart = [f"../{folder}/{name}" for folder in ("Media", "media") for name in names]
    return [start / place for start in starts for place in (*absolute, *names, *relative, *apart)]


def _names(link: Media) -> list[str]:
    names = (place.rpartition("/")[2] for place in _targets(link))
    return list(dict.fromkeys(filter(None, names)))


def _targets(link: Media) -> list[str]:
    return [*spellings(link.relative_url), *spellings(link.url)]


def is_recording_name(name: str) -> bool:
    return name.lower().endswith(RECORDING_EXTENSIONS)
