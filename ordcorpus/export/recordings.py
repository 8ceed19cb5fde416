"""Finding a document's recording on this computer."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import soundfile

from ordcorpus.errors import SourceError, listing
from ordcorpus.model.document import Media

_AUDIO = (".wav", ".flac", ".aiff", ".aif", ".ogg", ".mp3")
_FILE_URL = re.compile(r"^file:(//(localhost)?(?=/))?(/(?=[a-z]:))?", re.IGNORECASE)
_ELSEWHERE = re.compile(r"//|[a-z][a-z0-9+.-]+:", re.IGNORECASE)


class Recording(NamedTuple):
    path: Path
    time_origin: float
    """The seconds of it that come before the annotations' time 0."""


def find_recording(source: Path, links: Sequence[Media], folders: Sequence[Path]) -> Recording:
    """The first readable audio that the links or the source's name lead to."""
    unreadable = {}
    for candidate in _candidates(source, links, [source.parent, *folders]):
        with suppress(OSError, ValueError):
            if candidate.path.is_file():
                try:
                    with candidate.path.open("rb") as file:
                        soundfile.info(file)
                    return candidate
                except (soundfile.SoundFileError, OSError):
                    unreadable[candidate.path.name] = True
    if unreadable:
        cause = f"cannot read {listing(unreadable)} as audio; put a WAV of that name beside it"
    else:
        names = [name for link in links for name in _names(link)[:1]] or [f"{source.stem}.wav"]
        cause = f"found no recording {listing(names)}; name its folder with --media"
    raise SourceError(source, cause)


def _candidates(source: Path, links: Sequence[Media], folders: list[Path]) -> Iterator[Recording]:
    links = sorted(links, key=lambda link: not (link.mime_type or "").startswith("audio"))
    for link in links:
        for place in (*_spellings(link.relative_url), *_spellings(link.url)):
            local = _FILE_URL.sub("", place)
            if not _ELSEWHERE.match(local):
                yield Recording(source.parent / local, link.time_origin)
        for name in _names(link):
            yield Recording(source.parent / name, link.time_origin)
    for folder in folders:
        named = [(name, link.time_origin) for link in links for name in _names(link)]
        stems = [(name.rpartition(".")[0], origin) for name, origin in named]
        # A renamed recording stands in for the linked one, as it does in ELAN.
        stems.append((source.stem, links[0].time_origin if links else 0.0))
        for name, origin in named:
            yield Recording(folder / name, origin)
        for stem, origin in stems:
            for suffix in _AUDIO:
                yield Recording(folder / (stem + suffix), origin)
                yield Recording(folder / (stem + suffix.upper()), origin)


def _spellings(url: str | None) -> list[str]:
    """ELAN writes a space as it is, and other programs as %20."""
    return [text.replace("\\", "/") for text in (url, unquote(url))] if url else []


def _names(link: Media) -> list[str]:
    places = (*_spellings(link.relative_url), *_spellings(link.url))
    return list(dict.fromkeys(place.rpartition("/")[2] for place in places))
