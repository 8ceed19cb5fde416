"""Editing a corpus's transcripts, each as a new version."""

from dataclasses import dataclass, replace
from pathlib import Path

from ordcorpus.errors import SourceError, UsageError
from ordcorpus.export.destination import ExportStatus
from ordcorpus.export.editing.edits import Change, Edits, for_editing, is_editable
from ordcorpus.export.speech.stored import Archive, archive_of
from ordcorpus.index.publishing import writing
from ordcorpus.ingest.identity.arrivals import Arrival
from ordcorpus.ingest.loading import Loader
from ordcorpus.ingest.metadata.roster import DocumentRoster
from ordcorpus.ingest.options import NO_OPTIONS, OptionMemory
from ordcorpus.ingest.parallel.workers import Workers
from ordcorpus.ingest.planning.plans import ImportPlan
from ordcorpus.ingest.readers.reading import Sizes
from ordcorpus.model.sources import SourceFile
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.store import listings


@dataclass
class Outcome:
    path: Path
    document: str
    status: ExportStatus
    message: str
    changes: list[Change]
    file: SourceFile | None = None
    """As it is to be stored."""


def edit_stored(subcorpus: Subcorpus, edits: Edits, *, apply: bool) -> list[Outcome]:
    names = subcorpus.whole_document_names().to_pylist()
    if not apply:
        with archive_of(subcorpus, whole_files=True) as archive:
            return [outcome for own in _outcomes(archive, names, edits).values() for outcome in own]
    # The files are read under the same lock as they are changed, so that no upload is lost.
    with writing(subcorpus.location, Sizes().partition_tokens, None) as writer:
        archive = Archive(database := writer.database)
        outcomes = _outcomes(archive, names, edits)
        memory = OptionMemory(NO_OPTIONS, None, listings.importer_definitions(database))
        plans = {
            name: _plan(archive, name, own, memory)
            for name, own in outcomes.items()
            if any(outcome.status == "to change" for outcome in own)
        }
        if plans:
            loader = Loader(writer, DocumentRoster.of(database, archive.sources), Sizes())
            loader.load(list(plans.values()), Workers(parallel=False), lambda _: None)
    for name, plan in plans.items():
        for outcome, arrival in zip(outcomes[name], plan.arrivals, strict=True):
            if arrival.status == "refused":
                outcome.status, outcome.message = "refused", "; ".join(arrival.notes)
            elif outcome.changes:
                outcome.status = "edited"
    return [outcome for own in outcomes.values() for outcome in own]


def _outcomes(archive: Archive, names: list[str], edits: Edits) -> dict[str, list[Outcome]]:
    """The two files of a pair are changed together or not at all."""
    outcomes: dict[str, list[Outcome]] = {}
    for name in sorted(archive.transcripts.intersection(names)):
        files = archive.transcript(name).files
        if not all(map(is_editable, files)):
            cause = "only ELAN and Praat files are edited"
            outcomes[name] = [Outcome(files[0].path, name, "skipped", cause, [])]
            continue
        outcomes[name] = []
        for file in files:
            try:
                edited = edits.applied_to(for_editing(file))
            except SourceError as error:
                outcomes[name] = [Outcome(file.path, name, "refused", error.reason, [])]
                break
            status: ExportStatus = "to change" if edited.changes else "unchanged"
            stored = SourceFile.holding(file.path, edited.content)
            outcomes[name].append(
                Outcome(file.path, name, status, edited.summary, edited.changes, stored)
            )
    of_tables = sorted((archive.recording_places.keys() - archive.transcripts).intersection(names))
    for path, name in {archive.source_of[n].files[0].path: n for n in of_tables}.items():
        cause = "a table is not kept in the corpus; edit the table itself, and import it again"
        outcomes[name] = [Outcome(path, name, "skipped", cause, [])]
    if not outcomes:
        raise UsageError("there is no transcript to edit in this corpus")
    edits.refuse_unknown_tiers()
    return outcomes


def _plan(archive: Archive, name: str, outcomes: list[Outcome], memory: OptionMemory) -> ImportPlan:
    source = archive.source_of[name]
    plan = replace(
        ImportPlan.leaving_as_it_is(source, memory.as_stored(source)),
        files=[outcome.file for outcome in outcomes if outcome.file],
        superseded=listings.files_of(archive.database, source),
        must_read=True,
        action="edited",
        note="; ".join(dict.fromkeys(outcome.message for outcome in outcomes if outcome.changes)),
    )
    for file in plan.files:
        plan.arrivals.append(arrival := Arrival(file, plan.settings))
        arrival.settle("replaced", "")
    return plan
