"""ELAN's external controlled vocabularies (.ecv), and finding one on this computer."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.archives import member_at
from ordcorpus.formats.io.xml_files import parse_xml
from ordcorpus.formats.speech.eaf_vocabularies import vocabulary_entries
from ordcorpus.formats.speech.links import is_elsewhere, spellings
from ordcorpus.model.document import VocabularyEntry
from ordcorpus.model.sources import home_of

_EXTENSIONS = (".ecv", ".xml")
_MOVED_FOLDERS = 4
"""How many folders up a project may have its top, and how many down its vocabularies."""


def read_ecv(data: bytes, path: Path) -> dict[str, list[VocabularyEntry]]:
    """The file's vocabularies, by their names."""
    root = parse_xml(data, path)
    if root.tag != "CV_RESOURCE":
        raise SourceError(path, "it is no file of ELAN vocabularies")
    named = ((element.get("CV_ID", ""), element) for element in root.iter("CONTROLLED_VOCABULARY"))
    return {name: list(vocabulary_entries(name, element, {})) for name, element in named}


def ecv_name(link: str) -> str:
    """The name of the file that a link leads to.

    >>> ecv_name("https://example.org/cv/hand%20shapes.ecv?raw=true"), ecv_name(r"C:\\cv\\pos.ecv")
    ('hand shapes.ecv', 'pos.ecv')
    """
    return _targets(link)[-1].rpartition("/")[2]


def is_web_address(link: str) -> bool:
    return link.strip().lower().startswith(("http://", "https://", "ftp://"))


def find_ecv(link: str, transcript: Path) -> Path | None:
    """The linked file or a copy of it near the transcript. No other computer is asked."""
    places = _places(link, home_of(transcript))
    return next((p for p in places if p.suffix.lower() in _EXTENSIONS and _is_file(p)), None)


def _targets(link: str) -> list[str]:
    return spellings(link.partition("?")[0] if is_web_address(link) else link)


def _places(link: str, folder: Path | None) -> Iterator[Path]:
    targets = _targets(link)
    for place in (Path(target) for target in targets if not is_elsewhere(target)):
        if folder or place.is_absolute():
            # An archive's members are known only by their plain paths.
            yield Path(os.path.normpath((folder or Path()) / place))
    if folder is None:
        return
    steps = [[s for s in target.split("/") if s not in ("", ".", "..")] for target in targets]
    steps = [path for path in steps if path and ":" not in path[-1]]
    yield from (folder / path[-1] for path in steps)
    # A project that was moved whole keeps the end of the path: ../cv/pos.ecv for D:/x/cv/pos.ecv.
    for above in (folder, *islice(folder.parents, _MOVED_FOLDERS)):
        for depth in range(_MOVED_FOLDERS + 1, 1, -1):
            tails = (path[-depth:] for path in steps if len(path) >= depth)
            yield from (above.joinpath(*tail) for tail in tails if ":" not in "".join(tail))
    yield from (folder.parent / path[-1] for path in steps)


def _is_file(path: Path) -> bool:
    with suppress(SourceError, OSError, ValueError):
        return path.is_file() or member_at(path) is not None
    return False
