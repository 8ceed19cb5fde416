"""The files to check, wherever they are kept, and how they are read."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ordcorpus.errors import UsageError
from ordcorpus.formats.speech.annotation_files import read_annotation_file, read_annotations
from ordcorpus.ingest.config import Importer, load_importer
from ordcorpus.ingest.discovery import Found, discover
from ordcorpus.ingest.identity.arrivals import paired
from ordcorpus.model.document import Document
from ordcorpus.model.sources import home_of
from ordcorpus.model.values import composed
from ordcorpus.util.arguments import StrPath

_PARTNER_EXTENSIONS = {".eaf": (".TextGrid", ".textgrid"), ".textgrid": (".eaf", ".EAF")}


@dataclass(frozen=True)
class File:
    """An ELAN or Praat file on disk or, with its `content`, in a corpus."""

    path: Path
    content: bytes | None = None

    def read(self) -> bytes:
        return read_annotation_file(self.path) if self.content is None else self.content


@dataclass(frozen=True)
class Source:
    """A file, or an ELAN file and then its TextGrid, with the name of their document."""

    name: str
    files: list[File]
    importer: Importer
    size: int


def read_as_it_stands(data: bytes, path: Path, encoding: str | None) -> Document:
    """A file with its faults and its unlabelled intervals, but without earlier findings."""
    return read_annotations(data, path, encoding, as_it_stands=True)


def tier_importer(
    name: StrPath | Importer | None, encoding: str | None = None, speech_tiers: Sequence[str] = ()
) -> Importer:
    importer = load_importer(name or "speech")
    if importer.format != "tiers":
        raise UsageError(f'"{importer.name}" is not an importer of ELAN or Praat files')
    return importer.with_options(encoding=encoding, speech_tiers=speech_tiers)


def find(paths: Sequence[Path], importer: Importer, skip: Sequence[Path] = ()) -> Found:
    discovered = discover(paths, [importer], forced=False, skip=skip)
    for path, reason in discovered.refused.items():
        discovered.refused[path] = reason.replace("to import", "to check").removesuffix(
            "; use --as"
        )
    return discovered


def partners_beside(paths: Sequence[Path]) -> list[Path]:
    """The other halves of pairs of which only one file was named."""
    named = {(path.with_suffix(""), path.suffix.lower()) for path in paths}
    partners = []
    for path in paths:
        spellings = _PARTNER_EXTENSIONS.get(path.suffix.lower(), ())
        if spellings and (path.with_suffix(""), spellings[0].lower()) not in named:
            partners += [p for p in map(path.with_suffix, spellings) if p.is_file()][:1]
    return partners


def with_partners(paths: Sequence[Path], importer: Importer) -> list[Source]:
    return [
        Source(composed(pair[0].stem), list(map(File, pair)), importer, sum(map(_size, pair)))
        for pair in paired(paths)
    ]


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def short_names(paths: Sequence[Path]) -> dict[Path, str]:
    """Each path from the folder that all of them share. An upload has only its name."""
    try:
        shared = Path(os.path.commonpath(set(filter(None, map(home_of, paths)))))
    except ValueError:  # There are none, or they are on several drives.
        return {path: path.as_posix().replace(":", "").lstrip("/") for path in paths}
    return {p: p.relative_to(shared).as_posix() if home_of(p) else p.name for p in paths}
