"""A transcript's notation and language: by its labels or, if they are too few, by its folder's."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ordcorpus.errors import SourceError
from ordcorpus.ingest.config import Importer
from ordcorpus.ingest.importer_files import load_importer, stored_importer
from ordcorpus.ingest.readers.transcripts import TranscriptFile, read_annotation_file
from ordcorpus.ingest.speech.notations import (
    as_recognised,
    declared_notation,
    may_follow,
    notation_of,
    shows_signs,
)
from ordcorpus.ingest.speech.tiers.choice import TierChoice
from ordcorpus.ingest.speech.tiers.roles import choose_roles
from ordcorpus.ingest.speech.tools import tools_of
from ordcorpus.language.scripts import CHINESE, ENGLISH, JAPANESE, recognise_language
from ordcorpus.util.safe_regex import SlowPatternError

_NEIGHBOURS = 7
_RIVALS = {None: ENGLISH, JAPANESE: CHINESE, CHINESE: JAPANESE}
"""What a short text may turn out to be, by what it seems."""


class _Conventions(NamedTuple):
    notation: str | None
    language: str | None


def plain_labels(choices: Sequence[TierChoice], importer: Importer) -> list[str]:
    """A sample of the speech, without the signs of the importer's notation."""
    transcriber, _ = tools_of(importer.definition)
    speech = (choice for choice in choices if choice.role == "speech")
    return [transcriber.without_signs(label) for c in speech for label in c.labels.sample]


def notation_in_folder(
    choices: Sequence[TierChoice], importer: Importer, path: Path
) -> tuple[Importer | None, str]:
    """The file's notation, and what tells it."""
    if declared := declared_notation(choices, importer):
        return declared, "as the file says"
    notation = notation_of(choices, importer)
    # A notation without signs is recognised by little, such as the colon of ye:s.
    if (notation and notation.signs) or not shows_signs(choices, importer):
        return notation, "by its labels"
    name = _usual([other.notation for other in _neighbours(path, importer)])
    if name and (usual := load_importer(name)) != notation and may_follow(choices, importer, usual):
        return usual, "like the files beside it"
    return notation, "by its labels"


def language_in_folder(text: str, importer: Importer, path: Path) -> str | None:
    language = recognise_language(text)
    rival = _RIVALS.get(language)
    if rival is None or recognise_language(text, rival) == language:
        return language
    return recognise_language(text, _usual([n.language for n in _neighbours(path, importer)]))


def _usual(values: list[str | None]) -> str | None:
    """What at least half of the files have."""
    commonest = Counter(filter(None, values)).most_common(1)
    return next((value for value, files in commonest if 2 * files >= len(values)), None)


def _neighbours(path: Path, importer: Importer) -> Iterator[_Conventions]:
    with suppress(OSError):
        folder = path.resolve(strict=True).parent
        for other in _sample(folder, folder.stat().st_mtime_ns, importer.extensions):
            # A file that cannot be read is reported when its own turn comes.
            with suppress(OSError, SourceError, SlowPatternError):
                if other.stem != path.stem and (
                    conventions := _conventions(
                        other, other.stat().st_mtime_ns, importer.definition
                    )
                ):
                    yield conventions


@lru_cache(8)
def _sample(folder: Path, _modified: int, extensions: tuple[str, ...]) -> list[Path]:
    """Transcripts from all over a folder's list."""
    wanted = {extension.lower() for extension in extensions}
    named = (path for path in folder.iterdir() if path.suffix.lower() in wanted)
    files = sorted(path for path in named if not path.name.startswith(".") and path.is_file())
    return files[:: len(files) // _NEIGHBOURS or 1][:_NEIGHBOURS]


@lru_cache(8 * _NEIGHBOURS)
def _conventions(path: Path, _modified: int, definition: str) -> _Conventions | None:
    """None for a file without speech."""
    importer = stored_importer(definition)
    document = TranscriptFile(read_annotation_file(path), path, importer.encoding).document()
    choices = choose_roles([document], importer.tiers, tools_of(definition)[1])
    notation = notation_of(choices, importer)
    if not (labels := plain_labels(choices, as_recognised(importer, notation))):
        return None
    return _Conventions(notation.name if notation else None, recognise_language(" ".join(labels)))
