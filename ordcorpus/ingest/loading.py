"""Carrying plans out: reading their files, and handing documents and versions to the store."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import counted, listing
from ordcorpus.ingest.cluster import Cluster
from ordcorpus.ingest.duplicates import Duplicates
from ordcorpus.ingest.naming import free_name, local_name, numbered
from ordcorpus.ingest.plans import Plan
from ordcorpus.ingest.reading import Delivery, Report, Sizes, language_of
from ordcorpus.ingest.renaming import new_document_names
from ordcorpus.ingest.roster import Roster
from ordcorpus.ingest.scheduling import read_sources
from ordcorpus.ingest.workers import Workers
from ordcorpus.language.lemmas import Lemmatiser, has_lemmatiser
from ordcorpus.model.arrays import strings
from ordcorpus.model.batch import Batch, with_columns, without_documents
from ordcorpus.model.progress import Advance
from ordcorpus.model.sources import SourceFile, StoredDocument, StoredSource
from ordcorpus.store import fields, listings
from ordcorpus.store.history import Version, last_versions
from ordcorpus.store.writer import Writer


@dataclass
class Drops:
    """How many duplicates were dropped. A dropped document's sentences are not counted again."""

    documents: int = 0
    sentences: int = 0

    def __str__(self) -> str:
        return f"{counted(self.documents, 'document')} and {counted(self.sentences, 'sentence')}"


class _Identity(NamedTuple):
    name: str | None
    """None for a document that stays out."""
    predecessor: StoredDocument | None = None
    is_changed: bool = True


@dataclass
class _Intake:
    """One source, while its documents come in."""

    plan: Plan
    source_id: int
    files: list[SourceFile]
    identities: Iterator[_Identity]
    words: int = 0
    documents: int = 0
    dropped: Drops = field(default_factory=Drops)
    spared_speech: bool = False
    continued: set[StoredDocument] = field(default_factory=set)

    def notes(self) -> list[str]:
        notes = [counted(self.words, "word")]
        if self.documents != 1:
            notes[0] += f" in {counted(self.documents, 'document')}"
        if self.dropped != Drops():
            notes.append(f"duplicates dropped: {self.dropped}")
        if self.spared_speech:
            notes.append("speech keeps its repetitions")
        return notes


class Loader:
    """Without a writer it only previews."""

    def __init__(
        self,
        writer: Writer | None,
        roster: Roster,
        sizes: Sizes,
        duplicates: Duplicates | None = None,
    ) -> None:
        self._writer, self._roster, self._sizes = writer, roster, sizes
        self._duplicates = duplicates
        self._permanent_ids = writer.permanent_ids if writer else count(-1, -1)
        self._versions: dict[int, int] = {}
        self._taken: set[str] = set()
        self._set_aside: dict[Plan, Roster] = {}
        self._old_names: dict[int, str] = {}
        self._new_names: dict[str, str] = {}
        self._thinned: set[int] = set()
        self.dropped = Drops()
        self.tiers: list[pa.Table] = []

    def load(self, plans: Sequence[Plan], workers: Workers | Cluster, advance: Advance) -> None:
        """Store what the plans say, and add to each arrival's notes how it went."""
        changing = [p for p in plans if p.old and (p.must_read or p.name != p.old.name)]
        for plan in changing:
            sources = [source for source in (plan.old, plan.absorbed) if source]
            documents = {name: d for source in sources for name, d in source.documents.items()}
            self._old_names |= {d.permanent_id: name for name, d in documents.items()}
            self._set_aside[plan] = self._roster.take_out(documents)
        if self._writer:
            ids = [plan.old.id for plan in changing if plan.old]
            self._versions = last_versions(self._writer.database, ids)
        to_read = [plan for plan in plans if plan.must_read and plan.files]
        # The old documents of a file that turns out to be bad will need their names back.
        self._taken = {*self._roster.files, *(plan.name for plan in plans)}
        for plan in changing:
            new_names = new_document_names(plan)
            self._taken.update(new_names.get(name, name) for name in self._set_aside[plan].files)
        self._keep([plan for plan in plans if plan.old and not plan.must_read])
        lemmatiser = Lemmatiser(workers.map)
        for delivery in read_sources([p.source for p in to_read], self._sizes, workers, advance):
            self._store(delivery, to_read, lemmatiser)
        if self._writer:
            self._writer.finish_documents()
            # A file that lost duplicates is read anew by each import, as their originals may go.
            self._writer.mark_incomplete(self._thinned)
            if self._new_names:
                fields.rename_in_speaker_cells(self._writer.database, self._new_names)

    def _keep(self, plans: Sequence[Plan]) -> None:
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
            for name, new in new_names.items():
                document = old.documents[name]
                renamed_rows[document.id] = self._new_names[name] = new
                self._add_version(
                    plan, document.permanent_id, document.words, "renamed", f"was {name}"
                )
            self._save(plan, old.id, plan.files)
        if self._writer:
            self._writer.rename_documents(renamed_rows)

    def _save(self, plan: Plan, source_id: int, files: list[SourceFile]) -> None:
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

    def _store(self, delivery: Delivery, plans: Sequence[Plan], lemmatiser: Lemmatiser) -> None:
        intakes = {}
        for number, report in delivery.reports.items():
            self._report_refusals(plans[number], report)
            if report.files:
                intakes[number] = self._accept(plans[number], report)
            elif plans[number].old:
                self._fall_back(plans[number])
        for batch in delivery.batches:
            self._add(batch, intakes, lemmatiser)
        for number, intake in intakes.items():
            self._close(intake, delivery.reports[number])

    def _fall_back(self, plan: Plan) -> None:
        """A source that could not be read stays, but others may have taken its name and paths."""
        assert plan.old and plan.stored_settings
        kept = Plan.leaving_as_it_is(plan.old, plan.stored_settings)
        kept.name = plan.name
        kept.imported = {
            path: last for path, last in kept.imported.items() if path in plan.imported
        }
        self._set_aside[kept] = self._set_aside.pop(plan)
        self._keep([kept])

    def _report_refusals(self, plan: Plan, report: Report) -> None:
        for arrival in plan.arrivals if report.refused else ():
            cause = report.refused.get(arrival.path)
            if cause or (not report.files and arrival.status != "refused"):
                arrival.notes = []
                arrival.settle("refused", cause or next(iter(report.refused.values())))
                arrival.notes += ["the stored version is kept"] if plan.old else []

    def _accept(self, plan: Plan, report: Report) -> _Intake:
        """Let a source take its old version's place."""
        old, writer = plan.old, self._writer
        if old:
            new_names = new_document_names(plan)
            self._taken -= {new_names.get(name, name) for name in self._set_aside.pop(plan).files}
        self._taken.discard(plan.name)
        identities = self._identities(plan, report)
        self._taken.add(plan.name)
        if len(report.files) > 1:
            names = listing(file.path.name for file in report.files)
            report.notes.append(f"one document from {names}")
        language = plan.settings.importer.language
        if language and not has_lemmatiser(language):
            report.notes.append(f'no lemmas are known for the language "{language}"')
        if writer is None:
            return _Intake(plan, 0, report.files, iter(identities))
        if old is None:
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
        source_id = old.id if old else next(writer.source_ids)
        writer.retire(old.documents.values() if old else ())
        self._save(plan, source_id, report.files)
        return _Intake(plan, source_id, report.files, iter(identities))

    def _identities(self, plan: Plan, report: Report) -> list[_Identity]:
        predecessors, wanted = plan.predecessors, numbered(report.names, plan.name)
        if predecessors is None and plan.old and wanted:
            is_changed = plan.action != "imported"
            first = next(iter(plan.old.documents.values()), None)
            predecessors = {local_name(wanted[0], plan.name): (first, is_changed)} if first else {}
        identities, prefixed = [], []
        for name in wanted:
            local = local_name(name, plan.name) if plan.old else name
            if local in plan.withheld:
                identities.append(_Identity(None))
                continue
            given = free_name([name, f"{plan.name}/{name}"], self._taken)
            identities.append(_Identity(given, *(predecessors or {}).pop(local, ())))
            if given != name:
                prefixed.append(given)
        if prefixed:
            report.notes.append(
                f"ids that the corpus has already became {listing(prefixed, most=3)}"
            )
        return identities

    def _add(self, batch: Batch, intakes: dict[int, _Intake], lemmatiser: Lemmatiser) -> None:
        owners = [intakes[owner] for owner in batch.documents["source_id"].to_pylist()]
        identities = [next(owner.identities) for owner in owners]
        documents = with_columns(batch.documents, name=strings([i.name for i in identities]))
        batch, kept = (
            replace(batch, documents=documents),
            list(zip(owners, identities, strict=True)),
        )
        if documents["name"].null_count:
            batch = without_documents(batch, np.array([i.name is None for i in identities]))
            kept = [pair for pair in kept if pair[1].name is not None]
        if self._duplicates and kept:
            batch, kept = self._thin(batch, self._duplicates, kept)
        if not kept:
            return
        sizes = batch.words_per_document().tolist()
        ids = [self._enrol(*pair, words) for pair, words in zip(kept, sizes, strict=True)]
        self._note_speakers_and_tiers(batch)
        if self._writer:
            documents = with_columns(
                batch.documents,
                source_id=pa.array([owner.source_id for owner, _ in kept], pa.int32()),
                permanent_id=pa.array(ids, pa.int32()),
            )
            entries = lemmatiser.complete(batch.entries, language_of(batch))
            self._writer.add_documents(
                replace(batch, documents=documents, entries=_without_blanks(entries))
            )

    def _enrol(self, intake: _Intake, identity: _Identity, words: int) -> int:
        """Give a document its permanent id, and a version if it is new, changed or renamed."""
        name, before, plan = identity.name or "", identity.predecessor, intake.plan
        permanent_id = before.permanent_id if before else next(self._permanent_ids)
        self._roster.files[name] = [file.path for file in intake.files]
        self._roster.permanent_ids[name] = permanent_id
        intake.words += words
        intake.documents += 1
        if before is None:
            self._add_version(plan, permanent_id, words, "imported", None, intake)
            return permanent_id
        intake.continued.add(before)
        was = self._old_names[permanent_id]
        if was != name:
            self._new_names[was] = name
        renaming = f"was {was}" if was != name and plan.old and plan.old.name != plan.name else None
        if identity.is_changed:
            note = "; ".join(filter(None, (plan.note, renaming))) or None
            self._add_version(plan, permanent_id, words, plan.action, note, intake)
        elif plan.is_read_otherwise:
            note = "; ".join(filter(None, (str(plan.settings.options), renaming))) or None
            self._add_version(plan, permanent_id, words, "reread", note, intake)
        elif renaming:
            self._add_version(plan, permanent_id, words, "renamed", renaming, intake)
        return permanent_id

    def _add_version(
        self,
        plan: Plan,
        permanent_id: int,
        words: int,
        action: str,
        note: str | None,
        intake: _Intake | None = None,
    ) -> None:
        if self._writer is None:
            return
        number = self._versions.get(permanent_id, 0) + 1
        self._writer.history.add_version(Version(permanent_id, number, action, words, note))
        if plan.settings.importer.format == "tiers":
            source_id = intake.source_id if intake else plan.old.id if plan.old else 0
            files = intake.files if intake else plan.files
            self._writer.history.add_version_files(source_id, number, files)

    def _close(self, intake: _Intake, report: Report) -> None:
        plan, notes = intake.plan, [*intake.notes(), *dict.fromkeys(report.notes)]
        gone = set(plan.old.documents.values() if plan.old else ()) - intake.continued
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

    def _thin(
        self, batch: Batch, duplicates: Duplicates, documents: list[tuple[_Intake, _Identity]]
    ) -> tuple[Batch, list[tuple[_Intake, _Identity]]]:
        rules = [owner.plan.settings.importer.duplicates for owner, _ in documents]
        thinned, dropped = duplicates.thinned(batch, rules)
        for (owner, _), gone, sentences, is_speech in zip(documents, *dropped, strict=True):
            owner.dropped.documents += int(gone)
            owner.dropped.sentences += int(sentences)
            owner.spared_speech |= bool(is_speech)
        return thinned, [
            d for d, gone in zip(documents, dropped.documents, strict=True) if not gone
        ]

    def _note_speakers_and_tiers(self, batch: Batch) -> None:
        names = batch.documents["name"].to_pylist()
        for row in batch.detail("speakers").to_pylist():
            self._roster.speakers.setdefault(names[row["document_id"]], []).append(row["speaker"])
        tiers = batch.detail("tiers")
        if len(tiers):
            shown = tiers.select(["file", "name", "role", "speaker", "reason"])
            self.tiers.append(shown.rename_columns({"name": "tier"}))


def _record(source: StoredSource) -> tuple[object, ...]:
    files = {(file.path, file.sha256) for file in source.files}
    return source.name, source.importer_id, source.whole, source.options, files, source.imported


def _without_blanks(entries: pa.Table) -> pa.Table:
    """In the store, an attribute that a token lacks is null."""
    blanked = {
        name: pc.if_else(pc.equal(entries[name], ""), None, entries[name])
        for name in entries.column_names
        if name != "space"
    }
    return with_columns(entries, **blanked)
