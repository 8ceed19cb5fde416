"""`check`, on files and on a corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ordcorpus.checks import copies
from ordcorpus.checks.options import (
    Annotate,
    AnyImporter,
    Encoding,
    ImporterName,
    SpeakerSheets,
    SpeechTier,
    TextColumn,
    Tolerance,
)
from ordcorpus.checks.report import CheckReport, report_on
from ordcorpus.checks.rules import across_sources
from ordcorpus.checks.rules.across_sources import Speakers
from ordcorpus.checks.rules.one_source import Checked, Place, check_source
from ordcorpus.checks.rules.vocabularies import ExternalVocabularies
from ordcorpus.checks.settings import CheckSettings, settings_of
from ordcorpus.checks.sources import (
    CheckedSource,
    find,
    in_groups,
    in_tables,
    partners_beside,
    tier_importers,
    with_partners,
)
from ordcorpus.checks.stored import Described, stored_transcripts
from ordcorpus.errors import UsageError
from ordcorpus.formats.speech.recordings import UNRESTRICTED, MediaAccess
from ordcorpus.ingest.speech.table_discovery import table_importer
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arguments import Paths, StrPath, listed, paths_in

_Job = tuple[CheckedSource, CheckSettings]


def check(
    *paths: Paths,
    importer: AnyImporter = None,
    speech_tier: SpeechTier = (),
    encoding: Encoding = None,
    tolerance: Tolerance = None,
    speakers: SpeakerSheets = (),
    annotate: Annotate = None,
    text_column: TextColumn = None,
) -> CheckReport:
    """Check transcript files, folders and patterns, without importing them.

    The result has a row for each finding, and is not `ok` if one is an error.

    Args:
        *paths: Files, folders and patterns such as drafts/*.eaf.

    Example:
        >>> report = ordcorpus.check("samples/draft", importer="ord")
        >>> [row["message"] for row in report if row["severity"] == "error"]
        ['"чaй" has the Latin a']
    """
    given, sheets = paths_in(*paths), paths_in(speakers)
    if not given:
        raise UsageError("name the files or folders to check")
    importers = tier_importers(importer, encoding, listed(speech_tier))
    settings = settings_of(importers[0], tolerance)
    discovered = find(given, importers, skip=sheets)
    files = [*discovered.importers, *partners_beside(list(discovered.importers))]
    sources = with_partners(files, importers)
    sources += in_tables(discovered, table_importer(encoding, text_column), importers[0], sheets)
    checked = _check_all(list(zip(sources, settings_for(sources, tolerance), strict=True)))
    described = across_sources.speakers_in_sheets(checked, sheets) if sheets else None
    _across(checked, described)
    for path, reason in discovered.refused.items():
        checked.append(Checked(path.stem, [path.absolute()], settings))
        mend = "Name a transcript, or a folder that holds some."
        checked[-1].add("unreadable", Place(path.absolute()), reason, mend)
    used = sorted({source.importer.name for source in sources}) or [importers[0].name]
    options = {"paths": list(map(str, given)), "importer": ", ".join(used)}
    report = report_on(checked, options | {"tolerance": settings.tolerance}, sheets)
    return _annotated(report, sources, checked, annotate, UNRESTRICTED)


def check_corpus(
    subcorpus: Subcorpus,
    *,
    importer: ImporterName = None,
    speech_tier: SpeechTier = (),
    tolerance: Tolerance = None,
    speakers: SpeakerSheets = (),
    annotate: Annotate = None,
) -> CheckReport:
    """Check the transcripts as they were imported, each by its own importer's rules.

    Example:
        >>> corpus.check().ok
        True
    """
    sheets = paths_in(speakers)
    sources, described = stored_transcripts(subcorpus, importer, listed(speech_tier))
    settings = settings_for(sources, tolerance)
    checked = _check_all(list(zip(sources, settings, strict=True)))
    return report_in_corpus(
        subcorpus, sources, checked, described, sheets, annotate, access=UNRESTRICTED
    )


def settings_for(
    sources: Sequence[CheckedSource], tolerance: float | None = None
) -> list[CheckSettings]:
    importers = {id(source.importer): source.importer for source in sources}
    settings = {key: settings_of(importer, tolerance) for key, importer in importers.items()}
    return [settings[id(source.importer)] for source in sources]


def report_in_corpus(
    subcorpus: Subcorpus,
    sources: Sequence[CheckedSource],
    checked: Sequence[Checked],
    described: Described,
    sheets: Sequence[Path] = (),
    annotate: StrPath | None = None,
    *,
    access: MediaAccess,
) -> CheckReport:
    """Add what the corpus's sheets show of its documents, or of files that would become such."""
    speakers = None
    if sheets:
        speakers = across_sources.speakers_in_sheets(checked, sheets)
    elif described.speakers:
        pairs = [*_appearances(subcorpus), *across_sources.appearances_in(checked)]
        speakers = across_sources.speakers_with_rows(pairs, described.speakers)
    _across(checked, speakers)
    for document in checked:
        if described.documents and document.name not in described.documents:
            message = f'no metadata sheet describes "{document.name}"'
            document.add("missing-metadata", Place(document.paths[0]), message)
    options = {
        **subcorpus.provenance(),
        "importer": ", ".join(sorted({source.importer.name for source in sources})),
        "tolerance": max(document.settings.tolerance for document in checked),
    }
    report = replace(report_on(checked, options, sheets), location=subcorpus.location)
    return _annotated(report, sources, checked, annotate, access)


def _appearances(subcorpus: Subcorpus) -> Iterator[tuple[str, str]]:
    catalogue = subcorpus.index.catalogue
    documents = catalogue.documents["name"].take(catalogue.speakers["document"])
    return zip(documents.to_pylist(), catalogue.speakers["speaker"].to_pylist(), strict=True)


def _check_all(jobs: list[_Job]) -> list[Checked]:
    return in_groups(_check_group, jobs, [source.size for source, _ in jobs])


def _check_group(jobs: list[_Job]) -> list[Checked]:
    vocabularies = ExternalVocabularies(trusts_links=True)
    return [check_source(source, settings, UNRESTRICTED, vocabularies) for source, settings in jobs]


def _across(checked: Sequence[Checked], described: Speakers | None) -> None:
    across_sources.tier_names(checked)
    across_sources.unknown_speakers(checked, described)


def _annotated(
    report: CheckReport,
    sources: Sequence[CheckedSource],
    checked: Sequence[Checked],
    folder: StrPath | None,
    access: MediaAccess,
) -> CheckReport:
    if folder is None:
        return report
    findings = [finding for document in checked for finding in document.findings]
    note = copies.write(sources, findings, Path(folder), access)
    return replace(report, notes=(*report.notes, note))
