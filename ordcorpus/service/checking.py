"""Checking files in a worker. An upload is checked as if it were its document's file already."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from ordcorpus.api.corpus import Corpus
from ordcorpus.checks.checking import report_in_corpus, settings_for
from ordcorpus.checks.report import CheckReport
from ordcorpus.checks.rules.one_source import Checked, check_source
from ordcorpus.checks.rules.vocabularies import ExternalVocabularies
from ordcorpus.checks.sources import CheckedSource, File, short_names
from ordcorpus.checks.stored import places_of
from ordcorpus.formats.speech.recordings import NO_ACCESS
from ordcorpus.ingest.config import Importer
from ordcorpus.ingest.identity.matching import Answers
from ordcorpus.ingest.identity.naming import free_name
from ordcorpus.ingest.pipeline import Import, ImportRequest
from ordcorpus.ingest.readers.transcripts import read_annotation_file
from ordcorpus.model.sources import SourceFile
from ordcorpus.service import media
from ordcorpus.service.corrections import as_discovered, refuse_unfit
from ordcorpus.service.origins import origins
from ordcorpus.service.settings import ServedCorpus
from ordcorpus.store import listings
from ordcorpus.store.connect import transaction


class Upload(NamedTuple):
    """A file or a pair, in the place that it would take in the corpus."""

    source: CheckedSource
    document: str | None
    """The one that it corrects."""
    sent: dict[Path, str]
    """The names that the source's files were uploaded under. A stored partner has none."""

    @property
    def names(self) -> dict[Path, str]:
        return {file.path: file.path.name for file in self.source.files} | self.sent


def placed_upload(
    corpus: Corpus, served: ServedCorpus, paths: Sequence[Path], answers: Answers
) -> Upload:
    """Files under their document's own name need no store, which an import may have locked."""
    refuse_unfit(paths)
    known, stem = origins(corpus, served).transcripts, paths[0].stem
    kinds = {path.suffix.lower() for path in paths}
    namesakes = [name for name, origin in known.items() if origin.paths[0].stem == stem]
    if len(namesakes) == 1 and not (answers.new or answers.into):
        origin = known[namesakes[0]]
        if kinds.issuperset(path.suffix.lower() for path in origin.paths):
            return _in_place(paths, namesakes[0], origin.paths, [], origin.importer)
    with transaction(served.location) as database:
        job = Import(ImportRequest(paths, answers=answers, is_upload=True), database)
        arrival = job.matched(*as_discovered(paths))[0]
        if (source := arrival.stored) and job.memory.is_transcript(source):
            [name], files = source.documents, listings.files_of(database, source)
            places = places_of(name, (file.path for file in files))
            return _in_place(paths, name, places, files, job.memory.importer_of(source))
    name = free_name([stem], {name for source in job.stored for name in source.documents})
    places = places_of(name, (Path(path.name) for path in paths))
    return _in_place(paths, name, places, [], arrival.settings.importer)._replace(document=None)


def _in_place(
    paths: Sequence[Path],
    document: str,
    places: Sequence[Path],
    stored: Sequence[SourceFile],
    importer: Importer,
) -> Upload:
    by_kind = {path.suffix.lower(): places[0].with_suffix(path.suffix) for path in paths}
    by_kind |= {place.suffix.lower(): place for place in places}
    contents = {file.extension: file.content for file in stored}
    contents |= {path.suffix.lower(): read_annotation_file(path) for path in paths}
    files = [File(by_kind[kind], contents[kind]) for kind in sorted(by_kind)]
    source = CheckedSource(document, files, importer, sum(map(len, contents.values())))
    return Upload(source, document, {by_kind[path.suffix.lower()]: path.name for path in paths})


def checked_files(corpus: Corpus, served: ServedCorpus, paths: Sequence[Path]) -> CheckReport:
    return checked_upload(corpus, served, placed_upload(corpus, served, paths, Answers()))


def checked_upload(
    corpus: Corpus, served: ServedCorpus, upload: Upload, annotate: Path | None = None
) -> CheckReport:
    """The folder `annotate` gets copies with the findings, under the corpus's names for them."""
    sources, described = [upload.source], origins(corpus, served).described
    checked = checked_within_reach(corpus, served, sources)
    # The copies are for another computer, which is not to learn this one's paths.
    report = report_in_corpus(
        corpus._subject(), sources, checked, described, annotate=annotate, access=NO_ACCESS
    )
    notes = [report.notes[0]]
    for path, name in upload.names.items():
        if path not in upload.sent:
            notes.append(f"It was checked with the corpus's {name}.")
    if upload.document and upload.document not in (Path(n).stem for n in upload.sent.values()):
        notes.append(f"It was taken for a version of {upload.document}.")
    notes += report.unchecked
    facts = {k: v for k, v in report.provenance.items() if k not in ("where", "tokens", "words")}
    provenance = {**facts, "paths": list(upload.sent.values()), "document": upload.document}
    return replace(with_file_names(report, upload.names), provenance=provenance, notes=(*notes,))


def checked_within_reach(
    corpus: Corpus, served: ServedCorpus, sources: Sequence[CheckedSource]
) -> list[Checked]:
    vocabularies = ExternalVocabularies(trusts_links=False)
    return [
        check_source(
            source, settings, media.access_for(corpus, served, source.files[0].path), vocabularies
        )
        for source, settings in zip(sources, settings_for(sources), strict=True)
    ]


def with_file_names(report: CheckReport, names: Mapping[Path, str]) -> CheckReport:
    shown = {short: names[path] for path, short in short_names(report.inputs).items()}
    findings = [finding._replace(file=shown[finding.file]) for finding in report.findings]
    files = pa.array([finding.file for finding in findings], pa.string())
    table = report.table.set_column(report.table.column_names.index("file"), "file", files)
    return replace(report, table=table, findings=findings, inputs=())
