"""One import, from the user's paths or uploads to a report on each file."""

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from ordcorpus.errors import SourceError, listing
from ordcorpus.index.publishing import current_index, writing
from ordcorpus.ingest.annotating import Annotators
from ordcorpus.ingest.codes.sheet import CodeSheet, read_code_sheet
from ordcorpus.ingest.codes.storing import store_code_sheets
from ordcorpus.ingest.config import Importer
from ordcorpus.ingest.deduplication import Duplicates
from ordcorpus.ingest.discovery import DiscoveredFiles, discover
from ordcorpus.ingest.identity import tombstones
from ordcorpus.ingest.identity.arrivals import Arrival
from ordcorpus.ingest.identity.matching import Answers, SourceMatcher
from ordcorpus.ingest.identity.missing import follow_absent, missing_files
from ordcorpus.ingest.identity.renaming import name_sources
from ordcorpus.ingest.identity.similarity import Similarity
from ordcorpus.ingest.identity.transfers import transfer_documents
from ordcorpus.ingest.importer_files import load_importer, user_keys
from ordcorpus.ingest.loading import Loader
from ordcorpus.ingest.metadata.roster import DocumentRoster
from ordcorpus.ingest.metadata.sheets import SheetImport
from ordcorpus.ingest.mixed_tags import mixed_tagger_notes
from ordcorpus.ingest.options import NO_OPTIONS, ImportOptions, OptionMemory, ReadSettings
from ordcorpus.ingest.outcomes import Outcomes, clash_table
from ordcorpus.ingest.parallel.background import Readers, fingerprinting
from ordcorpus.ingest.parallel.dask_workers import DaskWorkers
from ordcorpus.ingest.parallel.workers import Workers
from ordcorpus.ingest.planning.planner import Planner
from ordcorpus.ingest.planning.plans import ImportPlan
from ordcorpus.ingest.readers.reading import Sizes, reason_for
from ordcorpus.ingest.recognition import why_unread
from ordcorpus.ingest.removal import Removal
from ordcorpus.ingest.taggers import work_factor
from ordcorpus.messages import advise, command
from ordcorpus.model.sources import SourceFile, StoredSource
from ordcorpus.results.result import Result
from ordcorpus.store import history, listings
from ordcorpus.store.connect import transaction
from ordcorpus.store.database import Database
from ordcorpus.store.location import Location
from ordcorpus.store.writer import Writer
from ordcorpus.util.interruption import interruptible
from ordcorpus.util.progress import showing_progress, stage


@dataclass(frozen=True)
class ImportRequest:
    """What `Corpus.add`, or an upload to the service, asks for."""

    paths: Sequence[Path]
    importer: str | Importer | None = None
    options: ImportOptions = NO_OPTIONS
    forget_options: bool = False
    metadata: Sequence[Path] = ()
    speakers: Sequence[Path] = ()
    answers: Answers = field(default_factory=Answers)
    prune: bool = False
    dry_run: bool = False
    sizes: Sizes = field(default_factory=Sizes)
    client: Any = None
    """A Dask client, whose workers are to read the files."""
    is_upload: bool = False
    """Whether the files were sent to the service, so that their paths mean nothing."""
    codes: Sequence[Path] = ()
    coder: str | None = None
    author: str | None = None
    """Who asks, if that is a user of the service."""
    is_from_memory: bool = False
    """Whether the file only holds a program's data. It takes no documents from others."""

    @property
    def sheet_encoding(self) -> str | None:
        """The option describes the files to import, and a sheet only if there are none."""
        return None if self.paths else self.options.encoding

    @property
    def sheets(self) -> list[Path]:
        return [*self.metadata, *self.speakers, *self.codes]


@interruptible()
@showing_progress()
def import_files(location: Location, request: ImportRequest) -> Result:
    """Import in one transaction. A bad file is reported, and the others go in."""
    memory = _memory(request, {})
    Annotators().check(memory.given.applied(memory.importers[0]).stages)
    outcomes = Outcomes(location, dry_run=request.dry_run)
    code_sheets = _read_code_sheets(location, request, outcomes)
    with ExitStack() as stack:
        readers = Readers(
            stack, location, request.sizes, request.client, is_dry_run=request.dry_run
        )
        discovered = hashing = None
        if location.stamp() is None:
            discovered = _discover(request, memory, [])
            if not discovered.importers and not request.sheets:
                # A mistyped path should not leave an empty corpus behind.
                outcomes.refuse(discovered.refused)
                return outcomes.result(discovered.notes())
            # A new corpus needs every file, so work on them may start while its tables are made.
            readers.warm_up(discovered)
            hashing = stack.enter_context(fingerprinting(discovered))
        writer: Writer | None = None
        database: Database | None = None
        if not request.dry_run:
            change = writing(location, request.sizes.partition_tokens, request.author)
            writer = stack.enter_context(change)
            database = writer.database
        elif location.stamp() is not None:
            database = stack.enter_context(transaction(location))
        job = Import(request, database, readers.for_bytes)
        if discovered is None or hashing is None:
            discovered = _discover(request, job.memory, job.stored)
            hashing = stack.enter_context(fingerprinting(discovered))
        with closing(readers):
            return job.run(discovered, hashing.result(), writer, outcomes, code_sheets)


def _read_code_sheets(
    location: Location, request: ImportRequest, outcomes: Outcomes
) -> dict[Path, CodeSheet]:
    """Their columns are told from a concordance's own by what the corpus had before this import."""
    sheets = {}
    for path in request.codes:
        try:
            sheets[path] = read_code_sheet(path, request.sheet_encoding, current_index(location))
        except (SourceError, OSError) as error:
            outcomes.refuse({path: reason_for(error)})
    return sheets


class Import:
    def __init__(
        self,
        request: ImportRequest,
        database: Database | None,
        readers: Callable[[int], Workers | DaskWorkers] = lambda _: Workers(parallel=False),
    ) -> None:
        self._request, self._database, self._readers = request, database, readers
        self.stored = listings.stored_sources(database) if database else []
        self.memory = _memory(request, listings.importer_definitions(database) if database else {})
        self._removed_before = listings.tombstones(database) if database else set()
        self._removed = set(self._removed_before)
        self._similarity = Similarity(database, self.memory, request.sizes, readers)
        self._matcher = SourceMatcher(
            self.stored, self.memory, self._similarity, request.answers, self._removed
        )

    def matched(self, discovered: DiscoveredFiles, files: Sequence[SourceFile]) -> list[Arrival]:
        """Each file with the source that it belongs to, if any, and how it is to be read."""
        self.memory.recognised = discovered.recognised
        self.memory.locate((source, source.files[0].path) for source in self.stored)
        arrivals = [self._arrival(discovered, file) for file in files]
        self._matcher.match(arrivals)
        if self._request.is_upload or not any(a.stored for a in arrivals):
            return self._taken(arrivals, discovered)
        # A new file in a renamed folder gets that folder's options.
        paths = {source: source.files[0].path for source in self.stored}
        paths |= {a.stored: a.path for a in arrivals if a.stored}
        self.memory.locate(paths.items())
        return self._taken(arrivals, discovered)

    def _arrival(self, discovered: DiscoveredFiles, file: SourceFile) -> Arrival:
        path, depth = file.path, discovered.depths.get(file.path, 0)
        is_upload, is_named = self._request.is_upload, path in discovered.named
        settings: ReadSettings | None
        if is_upload:
            settings = self.memory.for_upload(self.stored, path)
        elif source := self._matcher.known.get(path):
            settings = self.memory.for_stored(source, path, depth)
        else:
            settings = self.memory.for_new(path, depth, is_named=is_named)
        settings = settings or ReadSettings(discovered.importers[path], NO_OPTIONS)
        return Arrival(file, settings, is_named, is_upload, depth)

    def _taken(self, arrivals: list[Arrival], discovered: DiscoveredFiles) -> list[Arrival]:
        """Give the new files their settings, and pass over those that their folders do not take."""
        taken = []
        for arrival in arrivals:
            if arrival.is_upload and not arrival.stored and arrival.status is None:
                if arrival.settings.importer.tiers.speaker_from_folder:
                    cause = "this corpus names speakers by folders, and an upload has no folder"
                    arrival.settle("refused", cause)
            elif self.stored and not arrival.stored and not arrival.is_upload:
                path, depth = arrival.path, arrival.folder_depth
                settings = self.memory.for_new(path, depth, is_named=arrival.is_named)
                if settings is None and arrival.is_named:
                    arrival.settle("refused", why_unread(path))
                elif settings is None:
                    discovered.passed_over[path.suffix.lower()] += 1
                    continue
                else:
                    arrival.settings = settings
                    if inherited := self.memory.inherited(settings):
                        arrival.notes.append("read like its folder, with " + inherited)
            taken.append(arrival)
        return taken

    def run(
        self,
        discovered: DiscoveredFiles,
        files: Sequence[SourceFile],
        writer: Writer | None,
        outcomes: Outcomes,
        code_sheets: dict[Path, CodeSheet],
    ) -> Result:
        request, database = self._request, self._database
        arrivals = self.matched(discovered, files)
        planner = Planner(database, self.memory, self._similarity, request.answers, self._removed)
        plans = planner.plan(arrivals)
        displaced = follow_absent(self.stored, arrivals, plans, self._matcher, self.memory)
        if not request.is_from_memory:
            transfer_documents(plans, self.stored, self.memory, self._similarity, self._removed)
        name_sources(plans, self.stored, displaced)
        if database:
            deleted = {d.permanent_id: p.old for p in plans if p.old for d in p.deleted_documents}
            self._removed.update(tombstones.of_rows(database, deleted))
        if writer is None:
            planner.preview(plans)
        roster = DocumentRoster.of(database, self.stored) if database else DocumentRoster()
        duplicates = self._duplicates(plans)
        needs_roster = bool(request.metadata or request.speakers or request.prune)
        loader = Loader(writer, roster, request.sizes, duplicates, fills_roster=needs_roster)
        if writer:
            writer.add_sketches(self._similarity.new_sketches)
        size = sum(plan.source.size for plan in plans if plan.must_read)
        # Of two duplicates, the one that the corpus got first must be read first.
        plans.sort(key=lambda plan: plan.old.id if plan.old else math.inf)
        work = work_factor(name for plan in plans for name in plan.settings.importer.stages) * size
        loader.load(plans, self._readers(work), stage("Importing", size))

        missing = self._missing(discovered, plans)
        for folder in discovered.folders if missing else ():
            discovered.refused.pop(folder, None)
        outcomes.refuse(discovered.refused)
        outcomes.add_arrivals(arrivals)
        unplaced = (a for a in arrivals if not a.stored and a.status in ("held back", "refused"))
        self._prune(missing, any(unplaced) or bool(discovered.refused), writer, roster, outcomes)
        unmatched = self._add_sheets(discovered, plans, roster, writer, outcomes)
        if database and code_sheets:
            coder = request.coder or request.author
            unmatched += store_code_sheets(code_sheets, coder, database, writer, outcomes)
        tables = {"unmatched": pa.Table.from_pylist(unmatched)} if unmatched else {}
        if writer:
            writer.set_tombstones(self._removed_before, self._removed)
        notes = [*discovered.notes(), *loader.notes]
        if self.memory.outdated:
            notes.append(
                f"Stored files keep the importer {listing(sorted(self.memory.outdated))} "
                + advise(
                    "as it was then; add {forget_options:import} to read them by today's.",
                    forget_options=True,
                )
            )
        if writer and size:
            notes += mixed_tagger_notes(writer.database)
        if loader.tiers:
            tables["tiers"] = pa.concat_tables(loader.tiers)
        if planner.clashes:
            tables["clashes"] = clash_table(planner.clashes)
        if duplicates or request.options.drop_duplicates:
            notes.append(f"Duplicates dropped: {loader.dropped}.")
            totals = {name: [number] for name, number in vars(loader.dropped).items()}
            tables["duplicates"] = pa.table(totals)
        return outcomes.result(notes, tables)

    def _duplicates(self, plans: Sequence[ImportPlan]) -> Duplicates | None:
        to_read = [plan for plan in plans if plan.must_read]
        rules = {plan.settings.importer.duplicates for plan in to_read}
        if not any(rule.drop for rule in rules):
            return None
        duplicates = Duplicates(rules)
        if self._database:
            leaving = [d.id for plan in to_read if plan.old for d in plan.old.documents.values()]
            leaving += [document.id for plan in plans for document in plan.given_away]
            duplicates.learn(self._database, leaving)
        return duplicates

    def _missing(
        self, discovered: DiscoveredFiles, plans: Sequence[ImportPlan]
    ) -> dict[StoredSource, list[SourceFile]]:
        if not discovered.folders or not self.stored:
            return {}
        planned = {plan.old: plan for plan in plans}
        absorbed = {plan.absorbed for plan in plans}
        missing = {}
        for source in (source for source in self.stored if source not in absorbed):
            if plan := planned.get(source):
                source = plan.stored_as(source.id, plan.files)
                if plan.given_away and not source.documents:
                    continue
            if files := missing_files(source, discovered.folders, discovered.importers):
                missing[source] = files
        return missing

    def _prune(
        self,
        missing: dict[StoredSource, list[SourceFile]],
        is_doubtful: bool,
        writer: Writer | None,
        roster: DocumentRoster,
        outcomes: Outcomes,
    ) -> None:
        """It is doubtful what is missing while there is a file that could not be placed."""
        pruned = {}
        restored = history.restored_sources(self._database) if self._database and missing else ()
        for source, files in missing.items():
            bases = {last.base for last in source.imported.values()}
            if source.id in restored or any(file.sha256 not in bases for file in files):
                cause = (
                    f"{source.name} has work that was never on disk; "
                    + command("remove", "force", True)
                    + " erases it"
                )
            elif self._request.prune and is_doubtful:
                cause = "nothing is pruned while a new file is refused or held back: it may be this"
            elif not self._request.prune:
                advice = advise("{prune:import} takes it out", prune=True)
                cause = f"the corpus still has {source.name}; " + advice
            else:
                pruned[source.id] = {file.extension for file in files}
                for file in files if writer is None else ():
                    outcomes.add(file.path, "removed", f"took out {source.name}")
                continue
            for file in files:
                outcomes.add(file.path, "missing", cause)
        if writer and pruned:
            chosen = {
                source: [file for file in source.files if file.extension in pruned[source.id]]
                for source in listings.stored_sources(writer.database)
                if source.id in pruned
            }
            memory = _memory(self._request, listings.importer_definitions(writer.database))
            removal = Removal(writer, roster, memory, outcomes)
            self._removed |= removal.row_tombstones(chosen)
            removal.take_out(chosen)

    def _add_sheets(
        self,
        discovered: DiscoveredFiles,
        plans: Sequence[ImportPlan],
        roster: DocumentRoster,
        writer: Writer | None,
        outcomes: Outcomes,
    ) -> list[dict[str, object]]:
        """Store each good sheet's values, and list the rows that matched nothing."""
        request = self._request
        sheets = SheetImport(self._database, writer, roster, request.sheet_encoding, self._removed)
        files = chain(*(s.files for s in self.stored), *(plan.files for plan in plans))
        add_documents = partial(
            sheets.add_documents,
            named=discovered.importers,
            hashes={file.path: file.sha256 for file in files} if request.metadata else {},
            trust_names=request.answers.replace and not request.paths,
        )
        unmatched: list[dict[str, object]] = []
        for add, paths in (
            (add_documents, request.metadata),
            (sheets.add_speakers, request.speakers),
        ):
            for path in paths:
                try:
                    matched = add(path)
                except (SourceError, OSError) as error:
                    outcomes.refuse({path: reason_for(error)})
                    continue
                outcomes.add(path, "imported", matched.message)
                unmatched += [
                    {"file": str(path), "line": n, "key": k} for n, k in matched.unmatched
                ]
        return unmatched


def _memory(request: ImportRequest, definitions: dict[str, str]) -> OptionMemory:
    importer, options = request.importer and load_importer(request.importer), request.options
    keys = user_keys(request.importer) if request.importer else {}
    if importer:
        options = options.naming(importer, keys)
    return OptionMemory(
        options, importer or None, definitions, forget=request.forget_options, user_keys=keys
    )


def _discover(
    request: ImportRequest, memory: OptionMemory, stored: Sequence[StoredSource]
) -> DiscoveredFiles:
    known = cache(lambda: {path: source for source in stored for path in source.imported})

    def importer_at(path: Path) -> Importer | None:
        return memory.importer_of(source) if (source := known().get(path)) else None

    return discover(
        request.paths,
        memory.importers,
        forced=memory.forced,
        skip=request.sheets,
        known=importer_at,
        afresh=request.forget_options,
        may_be_a_pattern=not request.answers.bring_back,
    )
