"""Carrying plans out: reading their files, and handing documents and versions to the store."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np
import pyarrow as pa

from ordcorpus.errors import counted, listing
from ordcorpus.ingest.annotating import Annotators
from ordcorpus.ingest.deduplication import Duplicates
from ordcorpus.ingest.identity.naming import free_name, local_name, numbered
from ordcorpus.ingest.identity.renaming import new_document_names
from ordcorpus.ingest.intake import Drops, Intake
from ordcorpus.ingest.kept_documents import KeptDocuments
from ordcorpus.ingest.metadata.roster import DocumentRoster
from ordcorpus.ingest.parallel.dask_workers import DaskWorkers
from ordcorpus.ingest.parallel.scheduling import read_sources
from ordcorpus.ingest.parallel.workers import Workers
from ordcorpus.ingest.planning.plans import ImportPlan
from ordcorpus.ingest.readers.reading import ReadResult, Sizes, SourceReport
from ordcorpus.model.batch import Batch, with_columns, without_documents
from ordcorpus.model.codes import Alignment
from ordcorpus.model.sources import SourceFile, StoredDocument, StoredSource
from ordcorpus.store import fields, listings, taggings
from ordcorpus.store.history import Version, last_versions
from ordcorpus.store.writer import Writer
from ordcorpus.util.arrays import as_mask, as_numpy, strings
from ordcorpus.util.progress import Advance


class Loader:
    """Without a writer it only previews."""

    def __init__(
        self,
        writer: Writer | None,
        roster: DocumentRoster,
        sizes: Sizes,
        duplicates: Duplicates | None = None,
        *,
        fills_roster: bool = True,
    ) -> None:
        """What is read joins the roster only with `fills_roster`, at 200 bytes a document."""
        self._writer, self._roster, self._sizes = writer, roster, sizes
        self._duplicates, self._fills_roster = duplicates, fills_roster
        self._permanent_ids = writer.permanent_ids if writer else count(-1, -1)
        self._versions: dict[int, int] = {}
        self._taken: set[str] = set()
        self._set_aside: dict[ImportPlan, DocumentRoster] = {}
        self._old_names: dict[int, str] = {}
        self._new_names: dict[str, str] = {}
        self._thinned: set[int] = set()
        self.dropped = Drops()
        self.notes: list[str] = []
        self.tiers: list[pa.Table] = []

    def load(
        self, plans: Sequence[ImportPlan], workers: Workers | DaskWorkers, advance: Advance
    ) -> None:
        """Store what the plans say, and add to each arrival's notes how it went."""
        changing = [
            p for p in plans if p.old and (p.must_read or p.given_away or p.name != p.old.name)
        ]
        for plan in changing:
            sources = [source for source in (plan.old, plan.absorbed) if source]
            documents = {name: d for source in sources for name, d in source.documents.items()}
            self._old_names |= {d.permanent_id: name for name, d in documents.items()}
            self._roster.take_out(self._old_names[d.permanent_id] for d in plan.given_away)
            staying = (name for name, d in documents.items() if d not in plan.given_away)
            self._set_aside[plan] = self._roster.take_out(staying)
        if self._writer:
            ids = [plan.old.id for plan in changing if plan.old]
            self._versions = last_versions(self._writer.database, ids)
        to_read = [plan for plan in plans if plan.must_read and plan.files]
        # The old documents of a file that turns out to be bad will need their names back.
        self._taken = {*self._roster.files, *(plan.name for plan in plans)}
        for plan in changing:
            new_names = new_document_names(plan)
            self._taken.update(new_names.get(name, name) for name in self._set_aside[plan].files)
        database = self._writer.database if self._writer and to_read else None
        annotators = Annotators(workers.map, taggings.corrections(database) if database else ())
        with closing(KeptDocuments(database, to_read)) as unchanged:
            self._keep([plan for plan in plans if plan.old and not plan.must_read])
            sources_read = read_sources([p.source for p in to_read], self._sizes, workers, advance)
            for delivery in sources_read:
                self._store(delivery, to_read, annotators, unchanged)
        self.notes = annotators.summary()
        if self._writer:
            self._writer.finish_documents()
            # A file that lost duplicates is read anew by each import, as their originals may go.
            self._writer.mark_incomplete(self._thinned)
            if self._new_names:
                fields.rename_in_speaker_cells(self._writer.database, self._new_names)

    def _keep(self, plans: Sequence[ImportPlan]) -> None:
        """Sources whose content stays. Their names, paths and options may change."""
        renamed_rows = {}
        for plan in plans:
            assert plan.old
            old, new_names = plan.old, new_document_names(plan)
            if plan in self._set_aside:
                self._roster.put_in(self._set_aside.pop(plan), new_names)
            paths = tuple(file.path for file in plan.files)
            if {*paths} != {file.path for file in old.files}:
                self._roster.files |= {new_names.get(name, name): paths for name in old.documents}
            if self._writer is None:
                continue
            self._writer.retire(plan.given_away)
            if plan.given_away and len(plan.given_away) == len(old.documents):
                self._writer.drop_source(replace(old, documents={}))
                continue
            for name, new in new_names.items():
                document = old.documents[name]
                renamed_rows[document.id] = self._new_names[name] = new
                self._add_version(
                    plan,
                    document.permanent_id,
                    document.words,
                    "renamed",
                    f"was {name}",
                    plan.files,
                )
            self._save(plan, old.id, plan.files)
        if self._writer:
            self._writer.rename_documents(renamed_rows)

    def _save(self, plan: ImportPlan, source_id: int, files: list[SourceFile]) -> None:
        assert self._writer
        source = plan.stored_as(source_id, files)
        if plan.must_read:
            self._writer.add_importer(source.importer_id, plan.settings.importer.definition)
        if plan.superseded and not plan.must_read and plan.old:
            packed = {
                f.sha256: f.packed for f in listings.files_of(self._writer.database, plan.old)
            }
            source = replace(source, files=[replace(f, packed=packed[f.sha256]) for f in files])
        self._writer.history.keep(source, plan.superseded)
        if plan.old is None or _record(source) != _record(plan.old):
            self._writer.save_source(source, plan.old)

    def _store(
        self,
        delivery: ReadResult,
        plans: Sequence[ImportPlan],
        annotators: Annotators,
        unchanged: KeptDocuments,
    ) -> None:
        intakes = {}
        for number, report in delivery.reports.items():
            self._report_refusals(plans[number], report)
            if report.files:
                intakes[number] = self._accept(plans[number], report)
                importer = plans[number].settings.importer
                report.notes = annotators.noted(report.notes, importer.language, importer.stages)
            elif plans[number].old:
                self._fall_back(plans[number])
        for batch in delivery.batches:
            self._add(batch, intakes, annotators, unchanged)
        for number, intake in intakes.items():
            self._close(intake, delivery.reports[number])

    def _fall_back(self, plan: ImportPlan) -> None:
        """A source that could not be read stays, but others may have taken its name and paths."""
        assert plan.old and plan.stored_settings
        kept = ImportPlan.leaving_as_it_is(plan.old, plan.stored_settings)
        kept.name = plan.name
        kept.imported = {
            path: last for path, last in kept.imported.items() if path in plan.imported
        }
        self._set_aside[kept] = self._set_aside.pop(plan)
        self._keep([kept])

    def _report_refusals(self, plan: ImportPlan, report: SourceReport) -> None:
        for arrival in plan.arrivals if report.refused else ():
            cause = report.refused.get(arrival.path)
            if cause or (not report.files and arrival.status != "refused"):
                arrival.notes = []
                arrival.settle("refused", cause or next(iter(report.refused.values())))
                arrival.notes += ["the stored version is kept"] if plan.old else []

    def _accept(self, plan: ImportPlan, report: SourceReport) -> Intake:
        old, writer = plan.old, self._writer
        if old:
            new_names = new_document_names(plan)
            self._taken -= {new_names.get(name, name) for name in self._set_aside.pop(plan).files}
        self._taken.discard(plan.name)
        names, predecessors = self._names(plan, report)
        self._taken.add(plan.name)
        if len(report.files) > 1:
            pair = listing(file.path.name for file in report.files)
            report.notes.append(f"one document from {pair}")
        paths = tuple(file.path for file in report.files)
        source_id = self._take_place(plan, report, writer) if writer else 0
        return Intake(plan, source_id, report.files, paths, iter(names), predecessors)

    def _take_place(self, plan: ImportPlan, report: SourceReport, writer: Writer) -> int:
        """Store a source in place of its old version, and give its id."""
        old = plan.old
        source_id = old.id if old else next(writer.source_ids)
        if old is None and plan.settings.importer.is_tiered:
            writer.history.add_version_files(source_id, 1, report.files)
            # What is stored of a transcript lacks a findings tier, and a bad half is left out.
            bases = {file.extension: file.sha256 for file in report.files}
            plan.imported = {
                path: last._replace(base=bases[path.suffix.lower()])
                for path, last in plan.imported.items()
                if path.suffix.lower() in bases
            }
        if old and plan.absorbed:
            [document] = old.documents.values()
            self._versions[document.permanent_id] = writer.history.absorb(old, plan.absorbed)
            writer.drop_source(plan.absorbed)
        if old and old.files[0].path.name != report.files[0].path.name:
            outdated = plan.settings.importer.file_name.outdated(
                old.files[0].path, report.files[0].path
            )
            for document in old.documents.values():
                fields.clear_document_cells(writer.database, document.permanent_id, outdated)
        writer.retire(old.documents.values() if old else ())
        self._save(plan, source_id, report.files)
        return source_id

    def _names(
        self, plan: ImportPlan, report: SourceReport
    ) -> tuple[list[str | None], dict[str, tuple[StoredDocument, bool]]]:
        """The documents' names, and by those the stored documents that they continue."""
        wanted, known = numbered(report.names, plan.name), plan.predecessors
        if known is None and plan.old and plan.old.documents and wanted:
            first = next(iter(plan.old.documents.values()))
            known = {local_name(wanted[0], plan.name): (first, plan.action != "imported")}
        names: list[str | None] = []
        predecessors, prefixed = {}, []
        for name in wanted:
            local = local_name(name, plan.name) if known or plan.withheld else name
            if local in plan.withheld:
                names.append(None)
                continue
            names.append(given := free_name((name, f"{plan.name}/{name}"), self._taken))
            if known and local in known:
                predecessors[given] = known.pop(local)
            if given != name:
                prefixed.append(given)
        if prefixed:
            shown = listing(prefixed, most=3)
            report.notes.append(f"ids that the corpus has already became {shown}")
        return names, predecessors

    def _add(
        self,
        batch: Batch,
        intakes: dict[int, Intake],
        annotators: Annotators,
        unchanged: KeptDocuments,
    ) -> None:
        def owners() -> list[Intake]:
            return [intakes[number] for number in as_numpy(batch.documents["source_id"]).tolist()]

        names = strings([next(owner.names) for owner in owners()])
        batch = replace(batch, documents=with_columns(batch.documents, name=names))
        if names.null_count:
            batch = without_documents(batch, as_mask(names.is_null()))
        if self._duplicates and len(batch.documents):
            batch = self._thin(batch, self._duplicates, owners())
        if not (kept := owners()):
            return
        kept_names = batch.documents["name"].to_pylist()
        aligned: dict[int, list[Alignment]] = {}
        if self._writer:
            annotate = partial(annotators.annotate, names=kept[0].plan.settings.importer.stages)
            batch = unchanged.tagged(batch, map(Intake.origin_of, kept, kept_names), annotate)
            origins = map(Intake.origin_of, kept, kept_names)
            aligned = unchanged.aligned(batch, (before for _, before in origins))
        sizes, steps = batch.words_per_document(), map(aligned.get, range(len(kept)))
        ids = np.array(list(map(self._enrol, kept, kept_names, sizes.tolist(), steps)), np.int32)
        self._note_speakers_and_tiers(batch)
        if self._writer:
            is_new = ids >= self._writer.first_new_document
            self._writer.history.add_first_versions(ids[is_new], sizes[is_new])
            source_ids = np.array([owner.source_id for owner in kept], np.int32)
            documents = with_columns(batch.documents, source_id=source_ids, permanent_id=ids)
            self._writer.add_documents(replace(batch, documents=documents))

    def _enrol(self, intake: Intake, name: str, words: int, steps: list[Alignment] | None) -> int:
        """Give a document its permanent id."""
        if name in intake.predecessors:
            permanent_id = self._continue(intake, name, words, steps or [])
        else:
            permanent_id = next(self._permanent_ids)
        if self._fills_roster:
            self._roster.files[name], self._roster.permanent_ids[name] = intake.paths, permanent_id
        intake.words += words
        intake.documents += 1
        return permanent_id

    def _continue(self, intake: Intake, name: str, words: int, steps: list[Alignment]) -> int:
        """Give a stored document a version if it was changed, read otherwise or renamed."""
        plan, (before, is_changed) = intake.plan, intake.predecessors[name]
        intake.continued.add(before)
        was = self._old_names[before.permanent_id]
        if was != name:
            self._new_names[was] = name
        renaming = f"was {was}" if was != name and plan.old and plan.old.name != plan.name else None
        if is_changed:
            action, note = plan.action, plan.note
        elif plan.is_read_otherwise:
            action, note = "reread", str(plan.settings.options)
        elif steps:
            # An id must mean the same tokens for as long as its version is the current one.
            action, note = "reread", None
        else:
            action, note = "renamed" if renaming else "", None
        if action:
            notes = "; ".join(filter(None, (note, renaming))) or None
            self._add_version(plan, before.permanent_id, words, action, notes, intake.files)
        if self._writer and steps:
            number = self._versions[before.permanent_id] + 1
            numbered_steps = (step._replace(version=number) for step in steps)
            self._writer.history.add_alignments(before.permanent_id, numbered_steps)
        return before.permanent_id

    def _add_version(
        self,
        plan: ImportPlan,
        permanent_id: int,
        words: int,
        action: str,
        note: str | None,
        files: Sequence[SourceFile],
    ) -> None:
        if self._writer and plan.old:
            number = self._versions[permanent_id] + 1
            self._writer.history.add_version(Version(permanent_id, number, action, words, note))
            if plan.settings.importer.is_tiered:
                self._writer.history.add_version_files(plan.old.id, number, files)

    def _close(self, intake: Intake, report: SourceReport) -> None:
        plan, notes = intake.plan, [*intake.notes(), *dict.fromkeys(report.notes)]
        expected = {document for document, _ in intake.predecessors.values()}
        expected.update(plan.old.documents.values() if plan.old else ())
        gone = expected - intake.continued - plan.given_away
        if gone:
            notes.append(f"{counted(len(gone), 'document')} no longer in it")
            if self._writer:
                self._writer.drop(gone)
        is_duplicate = intake.dropped != Drops() and not intake.documents
        for arrival in plan.arrivals:
            if is_duplicate:
                arrival.notes = []
                arrival.settle("skipped", f"the corpus has all of it; dropped {intake.dropped}")
            elif arrival.status in ("imported", "replaced", "merged", "restored"):
                arrival.notes = [*notes, *arrival.notes]
        if intake.dropped != Drops():
            self._thinned.add(intake.source_id)
            self.dropped.documents += intake.dropped.documents
            self.dropped.sentences += intake.dropped.sentences

    def _thin(self, batch: Batch, duplicates: Duplicates, owners: list[Intake]) -> Batch:
        rules = [owner.plan.settings.importer.duplicates for owner in owners]
        thinned, dropped = duplicates.thinned(batch, rules)
        for owner, gone, sentences, is_speech in zip(owners, *dropped, strict=True):
            owner.dropped.documents += int(gone)
            owner.dropped.sentences += int(sentences)
            owner.spared_speech |= bool(is_speech)
        return thinned

    def _note_speakers_and_tiers(self, batch: Batch) -> None:
        names = batch.documents["name"].to_pylist()
        for row in batch.detail("speakers").to_pylist() if self._fills_roster else ():
            self._roster.speakers.setdefault(names[row["document_id"]], []).append(row["speaker"])
        tiers = batch.detail("tiers")
        if len(tiers):
            shown = tiers.select(["file", "name", "role", "speaker", "reason"])
            self.tiers.append(shown.rename_columns({"name": "tier"}))


def _record(source: StoredSource) -> tuple[object, ...]:
    files = {(file.path, file.sha256) for file in source.files}
    return source.name, source.importer_id, source.whole, source.options, files, source.imported
