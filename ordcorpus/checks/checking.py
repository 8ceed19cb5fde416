"""`check`, on files and on a corpus."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from ordcorpus.checks import across_sources, copies
from ordcorpus.checks.across_sources import Speakers
from ordcorpus.checks.one_source import Checked, Place, check_source
from ordcorpus.checks.report import Report, report_on
from ordcorpus.checks.settings import Settings, settings_of
from ordcorpus.checks.sources import (
    File,
    Source,
    find,
    partners_beside,
    tier_importer,
    with_partners,
)
from ordcorpus.errors import UsageError
from ordcorpus.formats.recordings import is_confined
from ordcorpus.ingest.importer import Importer, stored_importer
from ordcorpus.ingest.workers import Workers
from ordcorpus.model.arguments import Paths, StrPath, listed, paths_in
from ordcorpus.model.arrays import as_mask
from ordcorpus.model.expressions import naming_slow_pattern
from ordcorpus.search.selection import Selection

_Job = tuple[Source, Settings]

# Starting the workers takes as long as checking this much.
_PARALLEL_FROM_BYTES = 20 << 20
_GROUP_BYTES = 4 << 20


def check(
    *paths: Paths,
    importer: StrPath | Importer | None = None,
    speech_tier: str | Sequence[str] = (),
    encoding: str | None = None,
    tolerance: float | None = None,
    speakers: Paths = (),
    annotate: StrPath | None = None,
) -> Report:
    """Check ELAN and Praat files, folders and patterns, without importing them.

    The result has a row for each finding, and is not `ok` if one is an error. The options are
    those of `ordcorpus check`, and `importer` is its --as.
    """
    given, sheets = paths_in(*paths), paths_in(speakers)
    if not given:
        raise UsageError("name the files or folders to check")
    rules = tier_importer(importer, encoding, listed(speech_tier))
    settings = settings_of(rules, tolerance)
    found = find(given, rules, skip=sheets)
    files = [*found.importers, *partners_beside(list(found.importers))]
    sources = with_partners(files, rules)
    checked = _check_all([(source, settings) for source in sources])
    described = across_sources.speakers_in_sheets(checked, sheets) if sheets else None
    _across(checked, described)
    for path, reason in found.refused.items():
        checked.append(Checked(path.stem, [path.absolute()], settings))
        mend = "Name an ELAN file, a TextGrid, or a folder that holds some."
        checked[-1].add("unreadable", Place(path.absolute()), reason, mend)
    options = {"paths": list(map(str, given)), "importer": rules.name}
    report = report_on(checked, options | {"tolerance": settings.tolerance}, sheets)
    return _annotated(report, sources, checked, annotate)


def check_corpus(
    selection: Selection,
    *,
    importer: StrPath | None = None,
    speech_tier: str | Sequence[str] = (),
    tolerance: float | None = None,
    speakers: Paths = (),
    annotate: StrPath | None = None,
) -> Report:
    """Check the ELAN and Praat files as they were imported, each by its own importer's rules."""
    from ordcorpus.store import fields, listings
    from ordcorpus.store.connect import transaction

    names, sheets = set(selection.whole_document_names().to_pylist()), paths_in(speakers)
    chosen = tier_importer(importer) if importer else None
    jobs: list[_Job] = []
    with transaction(selection.location) as database:
        definitions = listings.importer_definitions(database)

        @cache
        def rules_of(importer_id: str) -> tuple[Importer, Settings] | None:
            own = stored_importer(definitions[importer_id])
            if own.format != "tiers":
                return None
            rules = (chosen or own).with_options(None, own.encoding, (), listed(speech_tier))
            return rules, settings_of(rules, tolerance)

        stored = listings.stored_sources(database)
        for source in stored:
            own_names = [name for name in source.documents if name in names]
            if own_names and (rules := rules_of(source.importer_id)):
                files = [
                    File(file.path, file.content)
                    for file in sorted(
                        listings.files_of(database, source), key=lambda f: f.extension
                    )
                ]
                size = sum(file.size for file in source.files)
                jobs.append((Source(own_names[0], files, rules[0], size), rules[1]))
        in_sheets = fields.described_documents(database)
    if not jobs:
        notes = " ".join(selection.notes)
        raise UsageError(f"there is no ELAN or Praat file to check in this corpus. {notes}".strip())

    jobs.sort(key=lambda job: job[0].name)
    checked = _check_all(jobs)
    if sheets:
        _across(checked, across_sources.speakers_in_sheets(checked, sheets))
    else:
        _across(checked, _described_speakers(selection))
    for document in checked:
        if in_sheets and document.name not in in_sheets:
            message = f'no metadata sheet describes "{document.name}"'
            document.add("missing-metadata", Place(document.paths[0]), message)
    options = {
        **selection.provenance(),
        "importer": ", ".join(sorted({source.importer.name for source, _ in jobs})),
        "tolerance": max(settings.tolerance for _, settings in jobs),
    }
    report = replace(report_on(checked, options, sheets), location=selection.location)
    return _annotated(report, [source for source, _ in jobs], checked, annotate)


def _described_speakers(selection: Selection) -> Speakers | None:
    """Those of whom a sheet has said anything, or None if there has been no such sheet."""
    catalogue = selection.index.catalogue
    if not catalogue.speaker_fields:
        return None
    known = np.any([as_mask(field.is_valid()) for field in catalogue.speaker_fields.values()], 0)
    rows = catalogue.speakers.filter(known)
    documents = catalogue.documents["name"].take(rows["document"])
    return set(zip(documents.to_pylist(), rows["speaker"].to_pylist(), strict=True))


def _check_all(jobs: list[_Job]) -> list[Checked]:
    size = sum(source.size for source, _ in jobs)
    # Another process would follow links that this one may not.
    parallel = len(jobs) > 1 and size >= _PARALLEL_FROM_BYTES and not is_confined()
    with closing(Workers(parallel=parallel)) as workers:
        return [checked for group in workers.map(_check_group, _groups(jobs)) for checked in group]


def _groups(jobs: list[_Job]) -> Iterator[list[_Job]]:
    group, size = [], 0
    for job in jobs:
        group.append(job)
        size += job[0].size
        if size >= _GROUP_BYTES:
            yield group
            group, size = [], 0
    yield group


def _check_group(jobs: list[_Job]) -> list[Checked]:
    checked = []
    for source, settings in jobs:
        with naming_slow_pattern(source.importer.name, source.files[0].path):
            checked.append(check_source(source, settings))
    return checked


def _across(checked: list[Checked], described: Speakers | None) -> None:
    across_sources.tier_names(checked)
    across_sources.unknown_speakers(checked, described)


def _annotated(
    report: Report, sources: list[Source], checked: list[Checked], folder: StrPath | None
) -> Report:
    if folder is None:
        return report
    findings = [finding for document in checked for finding in document.findings]
    return replace(report, notes=(*report.notes, copies.write(sources, findings, Path(folder))))
