"""What becomes of each source once its files are matched: new, unchanged, moved or revised."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.decoding import TextFile
from ordcorpus.ingest.identity.arrivals import Arrival, in_pairs
from ordcorpus.ingest.identity.matching import Answers
from ordcorpus.ingest.identity.relocating import PathTracker
from ordcorpus.ingest.identity.similarity import Similarity
from ordcorpus.ingest.options import OptionMemory, ReadSettings
from ordcorpus.ingest.planning.plans import ImportPlan
from ordcorpus.ingest.planning.texts import TextPlanner
from ordcorpus.ingest.planning.transcripts import TranscriptPlanner
from ordcorpus.ingest.readers.reading import read_transcript
from ordcorpus.ingest.readers.transcripts import pair_extensions
from ordcorpus.merging import Clash
from ordcorpus.model.sources import SourceFile, StoredSource
from ordcorpus.store.database import Database


class Planner:
    def __init__(
        self,
        database: Database | None,
        memory: OptionMemory,
        similarity: Similarity,
        answers: Answers,
        removed: set[str],
    ) -> None:
        self._memory, self._similarity, self._answers = memory, similarity, answers
        self._paths = paths = PathTracker()
        self._transcripts = TranscriptPlanner(database, similarity, answers, paths)
        self._texts = TextPlanner(database, memory, similarity, answers, removed, paths)

    @property
    def clashes(self) -> list[tuple[Path, Clash]]:
        return self._transcripts.clashes

    def plan(self, arrivals: Sequence[Arrival]) -> list[ImportPlan]:
        """In the order of the files."""
        self._paths.expect(arrivals)
        plans = self._grouped([arrival for arrival in arrivals if arrival.status is None])
        revised = [plan for plan in plans if plan.old]
        new = (plan for plan in plans if not plan.old and plan.settings.importer.has_many_documents)
        self._texts.new_files = [plan.arrivals[0] for plan in new]
        self._prepare(revised)
        for plan in revised:
            (self._transcripts if self._is_transcript(plan) else self._texts).revise(plan)
            if self._is_transcript(plan):
                self._read_as_its_format(plan)
            self._conclude(plan)
        self._complete([plan for plan in revised if plan.must_read])
        return plans

    def preview(self, plans: Sequence[ImportPlan]) -> None:
        """A dry run shows the choice of tiers for unchanged files too."""
        unread = [
            p for p in plans if p.old and p.arrivals and not p.must_read and self._is_transcript(p)
        ]
        for plan in unread:
            plan.must_read = True
        self._complete(unread)

    def _grouped(self, arrivals: Sequence[Arrival]) -> list[ImportPlan]:
        plans: dict[StoredSource | Arrival, ImportPlan] = {}
        groups = in_pairs(arrivals)
        fused = {}
        for first, *others in groups:
            for other in others:
                if first.stored and other.stored and _complement(first.stored, other.stored):
                    fused[other.stored] = first.stored
        for group in groups:
            for arrival in group:
                stored = arrival.stored and fused.get(arrival.stored, arrival.stored)
                if arrival.original:
                    plan = plans[arrival.original]
                    arrival.settle("unchanged", f"a copy of {arrival.original.path}")
                    plan.imported[arrival.path] = arrival.as_on_disk
                    continue
                if stored is None:
                    partner = plans.get(group[0]) if not group[0].stored else None
                    plan = plans[arrival] = partner or ImportPlan(
                        [], arrival.settings, [], must_read=True
                    )
                    self._add_new(plan, arrival)
                elif stored not in plans:
                    settings = self._memory.for_stored(stored, arrival.path, arrival.folder_depth)
                    plans[stored] = ImportPlan.leaving_as_it_is(
                        stored, self._memory.as_stored(stored)
                    )
                    plans[stored].settings = settings
                plans[stored or arrival].arrivals.append(arrival)
        for absorbed, stored in fused.items():
            plans[stored].absorbed = absorbed
            plans[stored].files += absorbed.files
            plans[stored].imported |= absorbed.imported
        return list(dict.fromkeys(plans.values()))

    def _add_new(self, plan: ImportPlan, arrival: Arrival) -> None:
        arrival.status = "imported"
        plan.settings = self._fit_for(arrival, plan.settings)
        if not arrival.is_upload:
            plan.files.append(arrival.file)
            plan.imported[arrival.path] = arrival.as_on_disk
            return
        try:
            content = read_transcript(arrival.path, plan.settings.importer.encoding)
            plan.files.append(SourceFile.holding(Path(arrival.path.name), content))
        except SourceError as error:
            arrival.settle("refused", error.reason)

    def _fit_for(self, arrival: Arrival, settings: ReadSettings) -> ReadSettings:
        """A remembered encoding does not hold for a text that has since been saved as Unicode."""
        if arrival.is_transcript or not settings.options.encoding or self._memory.given.encoding:
            return settings
        with suppress(SourceError, OSError):
            file = TextFile(arrival.path)
            if file.encoding.startswith("utf") and not file.start.isascii():
                importer, options = settings
                return ReadSettings(
                    replace(importer, encoding=None), replace(options, encoding=None)
                )
        return settings

    def _is_transcript(self, plan: ImportPlan) -> bool:
        assert plan.old
        return plan.settings.importer.is_tiered and self._memory.is_transcript(plan.old)

    def _prepare(self, plans: Sequence[ImportPlan]) -> None:
        """Fetch and read in bulk what the changed files will be compared with."""
        changed: dict[ImportPlan, list[Arrival]] = defaultdict(list)
        for plan in plans:
            hashes = {file.sha256 for file in plan.files}
            for arrival in plan.arrivals:
                arrival.settings = plan.settings
                if arrival.file.sha256 not in hashes and (
                    not arrival.is_as_last_imported or self._answers.replace
                ):
                    arrival.settings = self._fit_for(arrival, plan.settings)
                    changed[plan].append(arrival)
        transcripts = [plan for plan in changed if self._is_transcript(plan)]
        self._transcripts.fetch(transcripts)
        self._similarity.read(
            a for arrivals in changed.values() for a in arrivals if not a.is_upload
        )
        self._similarity.load_texts(p.old for p in changed if p.old and not self._is_transcript(p))
        self._similarity.of_stored([(p.old, f) for p in transcripts if p.old for f in p.old.files])

    def _read_as_its_format(self, plan: ImportPlan) -> None:
        """Among files of several formats, the one whose content is kept chooses the importer."""
        assert plan.old
        hashes = {file.sha256 for file in plan.files}
        kept = [a for a in plan.arrivals if a.status in ("replaced", "merged")]
        kept = kept or [a for a in plan.arrivals if a.file.sha256 in hashes]
        stored = self._memory.importer_of(plan.old)
        extensions = [kept[-1].path.suffix] if kept else stored.extensions
        first = plan.arrivals[0]
        paths = [first.path.with_name(first.path.stem + extension) for extension in extensions]
        if paths and not any(map(plan.settings.importer.claims, paths)):
            settings = self._memory.for_stored(plan.old, paths[0], first.folder_depth)
            if settings.importer.is_tiered:
                plan.settings = settings

    def _conclude(self, plan: ImportPlan) -> None:
        """Decide whether the source is read anew, and what its history will say."""
        assert plan.old
        old, importer = plan.old, plan.settings.importer
        stored_importer = self._memory.importer_of(old)
        # A stale copy of a text cannot stand for the file that the corpus has.
        is_at_hand = self._is_transcript(plan) or any(
            a.file.sha256 == plan.files[0].sha256 and a.status in ("unchanged", "moved", "replaced")
            for a in plan.arrivals
        )
        if not is_at_hand or all(a.status in ("held back", "refused") for a in plan.arrivals):
            plan.settings = plan.stored_settings or plan.settings
            importer = stored_importer
        plan.is_read_otherwise = is_read_otherwise = importer.id != stored_importer.id
        is_wanted_whole = (
            not old.whole
            and is_at_hand
            and (
                self._is_transcript(plan)
                or importer.duplicates.drop is not None
                or self._texts.brings_back(plan)
            )
        )
        plan.must_read = plan.has_new_content or is_read_otherwise or is_wanted_whole
        if self._is_transcript(plan):
            plan.must_read |= _tells_otherwise(plan, old)
        statuses = {arrival.status for arrival in plan.arrivals}
        if plan.has_new_content:
            plan.action = "merged" if "merged" in statuses else "replaced"
            changing = (a for a in plan.arrivals if a.status in ("replaced", "merged"))
            names = ", ".join(arrival.path.name for arrival in changing)
            is_upload = any(arrival.is_upload for arrival in plan.arrivals)
            plan.note = f"{'uploaded' if is_upload else 'imported'} as {names}" if names else None
        elif is_read_otherwise or is_wanted_whole:
            plan.action, plan.note = "reread", str(plan.settings.options) or None
        if is_read_otherwise or is_wanted_whole or plan.absorbed:
            for arrival in plan.arrivals:
                if arrival.status in ("unchanged", "moved"):
                    arrival.status = "replaced"
                if is_read_otherwise and arrival.status in ("replaced", "merged"):
                    how = plan.settings.options.described() or "no options"
                    arrival.notes.append(f"now read as {importer.name}, with " + how)

    def _complete(self, plans: Sequence[ImportPlan]) -> None:
        """Give stored transcripts their bytes, and the documents of texts their predecessors."""
        was_transcript = [p for p in plans if p.old and self._memory.is_transcript(p.old)]
        self._transcripts.fetch(was_transcript)
        for plan in was_transcript:
            stored = [
                f for s in (plan.old, plan.absorbed) if s for f in self._transcripts.stored_files[s]
            ]
            packed = {file.sha256: file.packed for file in stored}
            plan.superseded = [*stored, *plan.superseded]
            if self._is_transcript(plan):
                plan.files = [replace(f, packed=f.packed or packed[f.sha256]) for f in plan.files]
        texts = {
            plan: next(a for a in plan.arrivals if a.file.sha256 == plan.files[0].sha256)
            for plan in set(plans).difference(was_transcript)
            if not plan.settings.importer.is_tiered and _has_many_documents(plan)
        }
        self._similarity.read(texts.values())
        self._similarity.load_texts(plan.old for plan in texts if plan.old)
        for plan, arrival in texts.items():
            self._texts.trace_documents(plan, arrival)


def _complement(first: StoredSource, second: StoredSource) -> bool:
    """Whether two sources are the halves of one pair."""
    kinds = [file.extension for file in (*first.files, *second.files)]
    return first is not second and tuple(sorted(kinds)) == pair_extensions(kinds[0])


def _tells_otherwise(plan: ImportPlan, old: StoredSource) -> bool:
    """Whether a transcript's new path may give it other fields or another speaker."""
    before, after = ({(f.extension, f.path) for f in files} for files in (old.files, plan.files))
    depth = 2 if plan.settings.importer.tiers.speaker_from_folder else 1
    return {path.parts[-depth:] for _, path in before} != {path.parts[-depth:] for _, path in after}


def _has_many_documents(plan: ImportPlan) -> bool:
    assert plan.old
    return plan.has_new_content or len(plan.old.documents) != 1 or not plan.old.whole
