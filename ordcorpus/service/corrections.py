"""Importing uploads and restoring versions, in a worker."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ordcorpus.api.corpus import Corpus
from ordcorpus.errors import SourceError, UsageError
from ordcorpus.index.publishing import writing
from ordcorpus.ingest.discovery import DiscoveredFiles, claimant
from ordcorpus.ingest.identity.arrivals import fingerprint
from ordcorpus.ingest.identity.matching import Answers
from ordcorpus.ingest.importer_files import transcript_importers
from ordcorpus.ingest.outcomes import Outcomes
from ordcorpus.ingest.pipeline import Import, ImportRequest
from ordcorpus.ingest.readers.reading import Sizes
from ordcorpus.ingest.readers.transcripts import (
    pair_extensions,
    transcript_readers,
)
from ordcorpus.ingest.restoring import restore
from ordcorpus.ingest.retagging import RetagRequest, retag
from ordcorpus.model.sources import SourceFile, StoredSource
from ordcorpus.results.result import Result
from ordcorpus.service.api.errors import without_places
from ordcorpus.service.settings import ServedCorpus
from ordcorpus.store import history, listings
from ordcorpus.store.database import Database


@dataclass(frozen=True)
class ChangeReport:
    """What came of an upload or another change. The API and the page word its messages."""

    rows: list[dict[str, str]]
    provenance: dict[str, Any]
    document: str | None
    version: int | None = None
    """The document's current one."""
    clashes: list[dict[str, Any]] = field(default_factory=list)
    candidates: list[str] = field(default_factory=list)
    """The documents that it could be a version of, if that is undecided."""
    answers: Answers = field(default_factory=Answers)
    """Those that were followed."""

    @property
    def statuses(self) -> set[str]:
        return {row["status"] for row in self.rows}


def imported(
    corpus: Corpus,
    served: ServedCorpus,
    uploads: Sequence[Path],
    user: str,
    answers: Answers,
    seen_version: int | None = None,
) -> ChangeReport:
    """Add a file or a pair to the corpus, or merge it into the document that it corrects.

    Answers that were given for a `seen_version` overrule no later one.
    """
    refuse_unfit(uploads)
    request, sent = (
        ImportRequest(uploads, answers=answers, author=user, is_upload=True),
        as_discovered(uploads),
    )
    # The document is looked up under the same lock as it is changed.
    with writing(served.location, Sizes().partition_tokens, user) as writer:
        database = writer.database
        job = Import(request, database)
        arrival = job.matched(*sent)[0]
        source = arrival.stored
        if source and not job.memory.is_transcript(source):
            raise UsageError(f'"{source.name}" is a text, and no upload can take its place')
        if source and seen_version not in (None, _version_of(database, source)):
            answers = Answers(into=answers.into)
            job = Import(replace(request, answers=answers), database)
        importer = job.memory.importer_of(source) if source else arrival.settings.importer
        report = job.run(*sent, writer, Outcomes(served.location), code_sheets={})
        others = {other.id for other in job.stored if not source or other.id != source.id}
        source = next((s for s in listings.stored_sources(database) if s.id not in others), None)
        version = _version_of(database, source) if source else None
    return ChangeReport(
        report_rows(report, served),
        {"analysis": "import", "corpus": served.name, "importer": importer.name},
        next(iter(source.documents)) if source else None,
        version,
        report.tables["clashes"].to_pylist() if "clashes" in report.tables else [],
        [] if source else [candidate.name for candidate in arrival.candidates],
        answers,
    )


def restored(
    corpus: Corpus, served: ServedCorpus, document: str, version: int, user: str, seen: int | None
) -> ChangeReport:
    """With the version that the user has `seen`, a later one is not undone unawares."""
    if seen and seen != max(row["version"] for row in corpus.history(document)):
        raise UsageError(f"nothing was restored: {document} has changed since this page was shown")
    report = restore(served.location, document, version, user)
    return ChangeReport(
        report_rows(report, served), {"analysis": "restore", "corpus": served.name}, document
    )


def removed(corpus: Corpus, document: str) -> None:
    """To `remove`, any other name may be a path or a pattern."""
    if document not in corpus._subject().index.catalogue.documents["name"].to_pylist():
        raise UsageError(f'there is no document "{document}"')
    corpus.remove(document, force=True)


def retagged(
    corpus: Corpus, served: ServedCorpus, where: Sequence[str], language: str | None, user: str
) -> ChangeReport:
    names = [row["document"] for row in corpus.where(*where).documents()] if where else None
    request = RetagRequest(language=language, documents=names, author=user, may_start_workers=False)
    report = retag(served.location, request)
    return ChangeReport(
        report_rows(report, served), {"analysis": "retag", "corpus": served.name}, None
    )


def as_discovered(uploads: Sequence[Path]) -> tuple[DiscoveredFiles, list[SourceFile]]:
    """As an import has its files once it has discovered them."""
    importers = dict.fromkeys(uploads, transcript_importers()[0])
    return DiscoveredFiles(importers, named=set(uploads)), list(map(fingerprint, uploads))


def upload_extensions() -> list[str]:
    """Some browsers mind their case, so the usual spelling is listed too."""
    claimed = [e for importer in transcript_importers() for e in importer.extensions]
    usual = [e for reader in transcript_readers() for e in reader.extensions]
    return sorted({*claimed, *usual})


def refuse_unfit(uploads: Sequence[Path]) -> None:
    importers = transcript_importers()
    if other := next((path for path in uploads if not claimant(path, importers)), None):
        endings = sorted({e for i in importers for e in i.extensions})
        raise SourceError(other, f"only transcripts can be uploaded here: {', '.join(endings)}")
    kinds = tuple(sorted(path.suffix.lower() for path in uploads))
    stems = {path.stem for path in uploads}
    if len(stems) != 1 or (len(kinds) > 1 and kinds != pair_extensions(kinds[0])):
        raise UsageError("upload one file, or an ELAN file and the TextGrid of the same name")


def _version_of(database: Database, source: StoredSource) -> int:
    [version] = history.last_versions(database, [source.id]).values()
    return version


def report_rows(report: Result, served: ServedCorpus) -> list[dict[str, str]]:
    rows = list(report)
    for row in rows:
        message = report.messages.get(row["message"], row["message"])
        row.update(file=Path(row["file"]).name, message=without_places(message, served))
    return rows
