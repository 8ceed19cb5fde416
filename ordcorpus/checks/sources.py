"""The files to check, wherever they are kept, and how they are read."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ordcorpus.errors import SourceError, UsageError
from ordcorpus.ingest.config import Importer
from ordcorpus.ingest.discovery import DiscoveredFiles, claimant, discover
from ordcorpus.ingest.identity.arrivals import paired
from ordcorpus.ingest.importer_files import load_importer, transcript_importers
from ordcorpus.ingest.parallel.workers import Workers
from ordcorpus.ingest.readers.timed_tables import TableTranscript, table_transcripts
from ordcorpus.ingest.readers.transcripts import (
    TranscriptFile,
    read_annotation_file,
    reader_of_extension,
)
from ordcorpus.ingest.recognition import recognised_importer
from ordcorpus.ingest.speech.table_discovery import take_timed_tables
from ordcorpus.messages import edited, without_topic
from ordcorpus.model.sources import home_of
from ordcorpus.model.values import composed
from ordcorpus.util.arguments import StrPath

_Job = TypeVar("_Job")
_Outcome = TypeVar("_Outcome")

# Starting the workers takes as long as checking this much.
_PARALLEL_FROM_BYTES = 20 << 20
_GROUP_BYTES = 4 << 20


@dataclass(frozen=True)
class File:
    """A transcript on disk or, with its `content`, in a corpus."""

    path: Path
    content: bytes | None = None
    rows: TableTranscript | None = None
    """For one recording of a table, which has no bytes of its own."""

    def read(self) -> bytes:
        return read_annotation_file(self.path) if self.content is None else self.content

    def transcript(self, importer: Importer) -> TranscriptFile:
        return self.rows or TranscriptFile(self.read(), self.path, importer.encoding)


@dataclass(frozen=True)
class CheckedSource:
    """A file, or the two of a pair in their order, with the name of their document."""

    name: str
    files: list[File]
    importer: Importer
    size: int


def tier_importer(
    name: StrPath | Importer, encoding: str | None = None, speech_tiers: Sequence[str] = ()
) -> Importer:
    importer = load_importer(name)
    if not importer.is_tiered:
        raise UsageError(f'"{importer.name}" is not an importer of transcripts')
    return importer.with_options(encoding=encoding, speech_tiers=speech_tiers)


def tier_importers(
    name: StrPath | Importer | None, encoding: str | None = None, speech_tiers: Sequence[str] = ()
) -> list[Importer]:
    """The named one, or else all that an import would choose for a transcript."""
    chosen = [name] if name else transcript_importers()
    return [tier_importer(importer, encoding, speech_tiers) for importer in chosen]


def find(
    paths: Sequence[Path],
    importers: Sequence[Importer],
    skip: Sequence[Path] = (),
    *,
    verb: str = "check",
) -> DiscoveredFiles:
    discovered = discover(paths, importers, forced=False, skip=skip)
    for path, reason in discovered.refused.items():
        # No importer would let `check` read a file of another kind.
        cause = without_topic("import options", reason)
        discovered.refused[path] = edited(
            cause, lambda text: text.replace("to import", f"to {verb}")
        )
    return discovered


def partners_beside(paths: Sequence[Path]) -> list[Path]:
    """The other halves of pairs of which only one file was named."""
    named = {(path.with_suffix(""), path.suffix.lower()) for path in paths}
    partners = []
    for path in paths:
        reader = reader_of_extension(path.suffix)
        partner = reader.partner_extension if reader else None
        if partner and (path.with_suffix(""), partner.lower()) not in named:
            spellings = map(path.with_suffix, (partner, partner.lower(), partner.upper()))
            partners += [beside for beside in spellings if beside.is_file()][:1]
    return partners


def with_partners(paths: Sequence[Path], importers: Sequence[Importer]) -> list[CheckedSource]:
    """A partner that no importer claims goes with the file that one does."""
    sources = []
    for pair in paired(paths):
        claimants = filter(None, (claimant(path, importers) for path in pair))
        importer = next(claimants, None) or _by_content(pair[0], importers)
        size = sum(map(_size, pair))
        sources.append(CheckedSource(composed(pair[0].stem), list(map(File, pair)), importer, size))
    return sources


def of_rows(rows: TableTranscript, name: str, importer: Importer) -> CheckedSource:
    size = sum(len(a.value) for tier in rows.rows.tiers for a in tier.annotations)
    return CheckedSource(name, [File(rows.path, rows=rows)], importer, size)


def in_tables(
    discovered: DiscoveredFiles, tables: Importer, rules: Importer, skip: Sequence[Path] = ()
) -> list[CheckedSource]:
    """One for each recording of the tables with times, which are then no longer refused."""
    sources = []
    for path in take_timed_tables(discovered.refused, tables, skip):
        try:
            sources += [of_rows(t, t.name, rules) for t in table_transcripts(path, tables)]
        except SourceError as error:
            discovered.refused[path] = error.reason
    return sources


def _by_content(path: Path, importers: Sequence[Importer]) -> Importer:
    """With the user's options. An importer that the user named is the only one, and takes all."""
    usual = importers[0]
    recognised = recognised_importer(path, is_named=True) if len(importers) > 1 else None
    if recognised and recognised.is_tiered:
        return tier_importer(recognised, usual.encoding, usual.tiers.speech)
    return usual


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def in_groups(
    work: Callable[[list[_Job]], list[_Outcome]], jobs: list[_Job], sizes: list[int]
) -> list[_Outcome]:
    """Do a job for each source, in order. Many bytes are shared out among worker processes."""

    def groups() -> Iterator[list[_Job]]:
        group, held = [], 0
        for job, size in zip(jobs, sizes, strict=True):
            group.append(job)
            held += size
            if held >= _GROUP_BYTES:
                yield group
                group, held = [], 0
        yield group

    parallel = len(jobs) > 1 and sum(sizes) >= _PARALLEL_FROM_BYTES
    with closing(Workers(parallel=parallel)) as workers:
        return [outcome for group in workers.map(work, groups()) for outcome in group]


def short_names(paths: Sequence[Path]) -> dict[Path, str]:
    """Each path from the folder that all of them share. An upload has only its name."""
    try:
        shared = Path(os.path.commonpath(set(filter(None, map(home_of, paths)))))
    except ValueError:  # There are none, or they are on several drives.
        return {path: path.as_posix().replace(":", "").lstrip("/") for path in paths}
    return {p: p.relative_to(shared).as_posix() if home_of(p) else p.name for p in paths}
